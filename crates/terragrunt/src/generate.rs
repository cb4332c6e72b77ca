//! `generate` blocks, and the files that they add to the module.

use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_expr::{Symbol, Value, constant};
use infralint_module::{Argument, Parsed, Section, is_module_file};
use infralint_scan::{Entry, Location, RepoPath};
use infralint_syntax::Name;

use crate::draft::Draft;
use crate::inputs::Inputs;
use crate::run::Run;
use crate::scope::FileScope;
use crate::values::plain_text;

/// One `generate` block, or one entry of the attribute of that name.
pub(crate) struct Generate {
    /// Its arguments as an object.
    pub(crate) settings: Value,
    draft: Draft,
}

/// A Terraform file that is written beside the module's own.
#[derive(Debug, Clone)]
pub(crate) struct Generated {
    pub(crate) name: RepoPath,
    pub(crate) parsed: Arc<Parsed>,
    text: String,
}

impl Generated {
    /// A module tells override files by the path of their text, which here is the Terragrunt file's.
    pub(crate) fn is_override(&self) -> bool {
        let stem = self.name.as_str().split(".t").next().unwrap_or_default();
        stem == "override" || stem.ends_with("_override")
    }
}

impl PartialEq for Generated {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.text) == (&other.name, &other.text)
    }
}

impl Generate {
    pub(crate) fn declared(scope: &FileScope) -> BTreeMap<Name, Self> {
        let mut declared = BTreeMap::new();
        if let Some(attribute) = scope.argument("generate") {
            let entries = scope.value(attribute.expr());
            scope.run.is_incomplete.update(|was| was || entries.as_unknown().is_some());
            for (label, settings) in entries.entries() {
                let contents = settings.get("contents").unwrap_or_else(Value::null);
                declared
                    .insert(label, Self { draft: Draft::of_value(&contents, &attribute.value_location()), settings });
            }
        }
        for section in scope.sections("generate") {
            let (Some(label), Some(contents)) = (section.label(), section.argument("contents")) else { continue };
            let generate = Self { settings: scope.settings(&section), draft: Draft::render(scope, contents.expr()) };
            declared.insert(label.clone(), generate);
        }
        declared
    }

    /// The name that the file is written under, if it certainly is.
    fn target(&self, run: &Run, working_folders: &[&RepoPath]) -> Option<RepoPath> {
        let setting = |name| self.settings.get(name).filter(|value| !value.is_null());
        let is_disabled = setting("disable").map_or(Some(false), |disable| disable.as_bool());
        if is_disabled == Some(true) {
            return None;
        }
        let Some(path) = setting("path").as_ref().and_then(plain_text).filter(|_| is_disabled.is_some()) else {
            run.is_incomplete.set(true);
            return None;
        };
        let name = RepoPath::new(&path);
        let yields = setting("if_exists").is_some_and(|choice| choice.to_text().as_deref() == Some("skip"));
        let exists = || working_folders.iter().any(|folder| run.entry(&folder.join(&path)) == Entry::File);
        (name.segments().count() == 1 && !(yields && exists())).then_some(name)
    }
}

/// The generated Terraform files, in name order. Generated var-files that load automatically are added to `inputs`.
pub(crate) fn files<'a>(
    run: &Run,
    blocks: impl Iterator<Item = &'a Generate>,
    working_folders: &[&RepoPath],
    inputs: &mut Inputs,
) -> Vec<Generated> {
    let targets: BTreeMap<RepoPath, &Draft> =
        blocks.filter_map(|block| Some((block.target(run, working_folders)?, &block.draft))).collect();
    let mut files = Vec::new();
    for (name, draft) in targets {
        let stem = name.as_str().trim_end_matches(".json");
        let is_var_file = stem == "terraform.tfvars" || stem.ends_with(".auto.tfvars");
        // A run that is given outputs is wanted only for its inputs.
        if !is_var_file && (!is_module_file(&name) || run.outputs_of.is_some()) {
            continue;
        }
        let (parsed, is_whole) = match draft.parse(&name) {
            Ok((parsed, is_whole)) => (Some(parsed), is_whole),
            Err(problem) => {
                run.log.borrow_mut().syntax_problems.extend(draft.is_known().then_some(problem));
                (None, false)
            }
        };
        if is_var_file {
            inputs.is_open |= !is_whole;
            for argument in parsed.iter().flat_map(Parsed::arguments) {
                inputs.set(argument.name().clone(), value_of(argument), argument.location());
            }
        } else {
            run.is_incomplete.update(|was| was || !is_whole);
            files.extend(parsed.map(|parsed| Generated {
                name,
                parsed: Arc::new(parsed),
                text: draft.text().to_owned(),
            }));
        }
    }
    files
}

/// The last `backend` or `cloud` block among the generated files.
pub(crate) fn backend(files: &[Generated]) -> Option<(Name, Value, Location)> {
    let terraform = files.iter().flat_map(|Generated { parsed, .. }| {
        parsed.body.blocks_of("terraform").map(|block| Section::new(&parsed.file, block))
    });
    let nested = terraform.flat_map(|section| section.sections().collect::<Vec<_>>());
    let section = nested.filter(|section| matches!(section.kind(), "backend" | "cloud")).last()?;
    Some((section.label().unwrap_or(&section.block().kind).clone(), to_object(&section), section.header()))
}

fn to_object(section: &Section) -> Value {
    let arguments = section.arguments().map(|argument| (argument.name().clone(), value_of(argument)));
    Value::object(arguments.chain(section.sections().map(|nested| (nested.kind().into(), to_object(&nested)))))
}

fn value_of(argument: Argument) -> Value {
    let value = constant(argument.expr(), argument.file).unwrap_or_else(|_| Value::unknown(Symbol::Failed));
    value.kept_under(argument.name())
}
