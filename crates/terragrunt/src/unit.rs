//! What one unit comes to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use infralint_expr::{Symbol, Value};
use infralint_gap::{Gap, Unmodelled};
use infralint_module::{Modules, Problem, ProblemKind};
use infralint_scan::{Location, RepoPath};
use infralint_syntax::{Name, without_comments};

use crate::arguments::Arguments;
use crate::config::{self, Config};
use crate::generate::{self, Generated, Output};
use crate::run::Run;
use crate::values::plain_text;
use crate::{Dependency, GeneratedFile, Passed, RepeatedLabel, Site, UnitSource, Variables};

/// One folder's Terragrunt configuration, with its includes merged. Two units are equal when they were loaded from the
/// same text and came to the same result.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// The folder where Terragrunt runs. That of a stack's unit exists only once the stack is generated.
    pub folder: RepoPath,
    /// The project's folder that holds its files: the same, or the one that its stack copies.
    pub own_folder: RepoPath,
    /// `terraform.source`. Without one, the unit runs its own folder.
    pub source: Option<(UnitSource, Location)>,
    /// The remote sources from which its stacks take it, or take the stacks that hold it.
    pub stack_sources: Vec<(UnitSource, Location)>,
    /// Whether its own configuration is at hand. If not, it stands for a stack's block, with the values for its inputs.
    pub is_at_hand: bool,
    /// The folder that Terragrunt copies for a local source: the part before `//`, or else all of it.
    pub copied_folder: Option<RepoPath>,
    /// The backend, from `remote_state` or a generated file.
    pub backend: Option<UnitBackend>,
    /// Whether it has a `remote_state` that generates no file, and so needs a `backend` block in the module.
    pub needs_backend_block: bool,
    /// The units that it certainly depends on.
    pub dependencies: Vec<Dependency>,
    /// The files that it certainly generates.
    pub generated_files: Vec<GeneratedFile>,
    /// The labels for which Terragrunt refuses its `generate` blocks.
    pub repeated_labels: Vec<RepeatedLabel>,
    /// Files that do not parse, and expressions that Terragrunt certainly refuses.
    pub problems: Vec<Problem>,
    /// What could not be worked out.
    pub gaps: Vec<Gap>,
    /// Every file and folder that was looked at, found or not, or that may be read, in order.
    pub reads: Vec<RepoPath>,
    /// The files of data that it needs and the project lacks. A build step may write them, so they are no problems.
    pub missing_data: Vec<RepoPath>,
    /// The names that it gives to `get_env`, in order.
    pub variables_read: Vec<Name>,
    /// Whether every included and generated file is known. If not, a backend or provider that seems absent may exist.
    pub is_complete: bool,
    /// Whether `skip` or `exclude` certainly keeps it from being applied.
    pub is_skipped: bool,
    /// Whether it runs only as a copy: a stack has it for a source, or it needs `values` that only a stack supplies.
    pub is_template: bool,
    /// Whether an early hook or `exclude_from_copy` may make the files that Terraform sees differ from the project's.
    pub alters_files: bool,
    /// Whether `terraform_binary` names OpenTofu.
    pub runs_opentofu: bool,
    pub(crate) generated: Vec<Generated>,
    passed: Passed,
    unmodelled: Unmodelled,
    /// The Terraform files that it adds to its source, for when that is not at hand.
    added_files: Unmodelled,
    site: Site,
    variables: Variables,
    texts: BTreeMap<RepoPath, Arc<str>>,
}

/// Where a unit keeps its state.
#[derive(Debug, Clone, PartialEq)]
pub struct UnitBackend {
    /// Such as `s3`.
    pub kind: Name,
    /// Its settings, as an object.
    pub config: Value,
    /// The `remote_state`, or the generated block.
    pub location: Location,
}

impl Unit {
    /// Evaluates the configuration at `site`. `get_env` knows only `variables`.
    pub fn load(modules: &Modules, site: &Site, variables: &Variables) -> Self {
        Self::from_run(&Run::new(modules, site, variables, None), site)
    }

    /// The same unit, where `get_env` also knows `variables`. Those that it knew already stay as they are.
    pub fn with_variables(&self, modules: &Modules, mut variables: Variables) -> Self {
        variables.extend(self.variables.clone());
        Self::load(modules, &self.site, &variables)
    }

    /// The same unit, where `get_env` gives `value` for `name` whatever it gave before.
    pub fn with_variable(&self, modules: &Modules, name: &str, value: &str) -> Self {
        let mut variables = self.variables.clone();
        variables.insert(name.to_owned(), value.into());
        Self::load(modules, &self.site, &variables)
    }

    /// What it was loaded from.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The `unit` block that generates it, if a stack does.
    pub fn stack_block(&self) -> Option<&Location> {
        self.site.stack.as_ref().map(|stack| &stack.location)
    }

    /// What it passes to Terraform, with the outputs of dependencies unknown.
    pub fn passed(&self) -> &Passed {
        &self.passed
    }

    /// Like [`Self::passed`], given each dependency's outputs as an object.
    pub fn passed_with(&self, modules: &Modules, outputs_of: &dyn Fn(&Dependency) -> Value) -> Passed {
        if !self.dependencies.iter().any(|dependency| dependency.reads_outputs) {
            return self.passed.clone();
        }
        Self::from_run(&Run::new(modules, &self.site, &self.variables, Some(outputs_of)), &self.site).passed
    }

    /// What can affect its plan and is not modelled. If its module is not evaluated, the files that it adds are too.
    pub fn unmodelled(&self, is_module_evaluated: bool) -> Unmodelled {
        let mut unmodelled = self.unmodelled.clone();
        if !is_module_evaluated {
            unmodelled.extend(&self.added_files);
        }
        unmodelled
    }

    fn from_run(run: &Run, site: &Site) -> Self {
        let stand_in = uncopied(site);
        let is_at_hand = stand_in.is_none();
        let config = stand_in.unwrap_or_else(|| config::load(run, &run.config_in(run.unit)).0);
        let own_folder = run.original(run.unit);
        let source = config.source.as_ref().map(|(value, at)| (UnitSource::of(run, value), at.clone()));
        if let Some((value, at)) = config.source.as_ref().filter(|(value, _)| is_at_hand && plain_text(value).is_none())
        {
            run.keep_to_compare("the source, which is not wholly known,", value, at);
        }

        let mut working_folders = vec![run.unit];
        let mut copied_folder = None;
        if let Some((UnitSource::Local(folder), _)) = &source {
            working_folders.push(folder);
            copied_folder = config.source.as_ref().and_then(|(value, _)| copied_part(run, value));
        }
        config.others.record(run, &working_folders);
        let arguments = Arguments::of(run, &config.extra_arguments, &working_folders);
        let mut output = Output::of(run, &config.generate, &working_folders);
        let backend = merge_backends(generate::backend(&output.module_files), config.remote_state.as_ref(), run);
        let mut needs_backend_block = false;
        if let Some((settings, at)) = &config.remote_state {
            let setting = |name| settings.get(name).filter(|value| !value.is_null());
            needs_backend_block = setting("generate").is_none() && setting("config").is_some();
            output.files.extend(setting("generate").and_then(|it| GeneratedFile::of(run, &it, at, &working_folders)));
            setting("encryption").inspect(|it| run.keep_to_compare("the encryption of `remote_state`", it, at));
        }
        if let Some((UnitSource::Remote(_) | UnitSource::Unknown, at)) = &source {
            for parsed in &run.modules.load(&own_folder).files {
                let what = format!("the unit's `{}`", parsed.file.path().file_name());
                output.unread.add(what, without_comments(parsed.file.text()), at);
            }
        }

        let runs_opentofu = config.others.name_opentofu();
        let alters_files = config.others.alter_files();
        let mut inputs = config.inputs;
        inputs.is_open |= arguments.is_open || output.is_open;
        let passed = Passed {
            inputs: inputs.passed(run),
            env_vars: arguments.env_vars,
            generated: output.var_files,
            command_line: arguments.command_line,
        };

        let mut dependencies = run.dependencies.take();
        let mut folders: BTreeSet<_> = dependencies.iter().map(|dependency| dependency.folder.clone()).collect();
        dependencies.extend(config.ordering.into_iter().filter(|listed| folders.insert(listed.folder.clone())));
        run.is_template.update(|is_template| is_template || site.is_template);
        let mut record = run.take_record();
        let is_stack_whole = site.stack.as_ref().is_none_or(|stack| stack.record.gaps.is_empty());
        // What is not evaluated of its stack may give it what it seems to lack.
        record.problems.retain(|problem| is_stack_whole || problem.kind != ProblemKind::Invalid);
        site.stack.iter().for_each(|stack| record.extend(&stack.record));
        Self {
            folder: run.unit.clone(),
            own_folder,
            source,
            stack_sources: record.remote_sources.into_iter().map(|(at, source)| (source, at)).collect(),
            is_at_hand,
            copied_folder,
            backend,
            needs_backend_block,
            dependencies,
            generated_files: output.files,
            repeated_labels: config.repeated_labels,
            problems: record.problems.into_iter().collect(),
            gaps: record.gaps.into_iter().collect(),
            reads: record.reads.into_iter().collect(),
            variables_read: run.variables_read.take().into_iter().collect(),
            missing_data: run.missing_data.take().into_iter().collect(),
            is_complete: !run.is_incomplete.get() && is_stack_whole && is_at_hand,
            is_skipped: config.is_skipped || config.is_excluded == Some(true),
            is_template: run.is_template.get(),
            alters_files,
            runs_opentofu,
            generated: output.module_files,
            passed,
            unmodelled: record.unmodelled,
            added_files: output.unread,
            site: site.clone(),
            variables: run.variables.clone(),
            texts: record.texts,
        }
    }
}

/// The configuration of a stack's unit whose files are not at hand: an unknown source, with the values for inputs.
fn uncopied(site: &Site) -> Option<Config> {
    let stack = site.stack.as_ref()?;
    let copy = stack.copies.get(&site.folder).filter(|copy| copy.original.is_none())?;
    let source = Some((Value::unknown(Symbol::Failed), stack.location.clone()));
    let mut config = Config { source, ..Config::default() };
    copy.values.iter().for_each(|values| config.inputs.add_value(values, &stack.location));
    Some(config)
}

fn copied_part(run: &Run, source: &Value) -> Option<RepoPath> {
    let text = plain_text(source)?;
    let path = text.trim_start_matches("file://").split('?').next()?;
    Some(run.original(&run.resolve(run.unit, path.split("//").next()?)?))
}

/// Unless it generates its own file, `remote_state` is passed to `init`, where it completes a generated backend block.
fn merge_backends(
    generated: Option<UnitBackend>,
    remote_state: Option<&(Value, Location)>,
    run: &Run,
) -> Option<UnitBackend> {
    let Some((remote_state, location)) = remote_state else { return generated };
    let Some(kind) = remote_state.get("backend").and_then(|kind| kind.to_text()) else {
        run.is_incomplete.set(true);
        run.give_up(location, "the kind of backend is not known");
        run.keep_to_compare("`remote_state`", remote_state, location);
        return generated;
    };
    let mut config = remote_state.get("config").filter(|config| !config.is_null()).unwrap_or_else(|| Value::object([]));
    if let Some(partial) = generated.filter(|partial| partial.kind == kind && config.len().is_some()) {
        config = Value::object(partial.config.entries().chain(config.entries()).collect::<BTreeMap<_, _>>());
    }
    Some(UnitBackend { kind, config, location: location.clone() })
}
