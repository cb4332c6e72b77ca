//! Which files make up a module, and one file once parsed.

use std::sync::Arc;

use infralint_gap::{Gap, GapKind};
use infralint_scan::{Location, RepoPath, SourceFile};
use infralint_syntax::{Body, JsonForm, SyntaxError};

use crate::Argument;

/// A file and its tree. One that could not be read or parsed has an empty body and a problem.
#[derive(Debug)]
pub struct Parsed {
    /// The text.
    pub file: Arc<SourceFile>,
    /// The tree, shared among files with the same text.
    pub body: Arc<Body>,
    /// Why the body is empty, if the file is at fault.
    pub problem: Option<Problem>,
}

impl Parsed {
    /// Parses a file, as JSON if its name says so.
    pub fn new(file: Arc<SourceFile>) -> Self {
        let tree = Form::of(file.path()).parse(file.text());
        Self::from_tree(file, tree)
    }

    /// The top-level attributes, as a var-file has them.
    pub fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        self.body.attributes.iter().map(|attribute| Argument { file: &self.file, attribute })
    }

    pub(crate) fn from_tree(file: Arc<SourceFile>, tree: Tree) -> Self {
        match tree {
            Ok(body) => Self { file, body, problem: None },
            Err(error) => {
                let kind = if error.is_limit { ProblemKind::Limit } else { ProblemKind::Syntax };
                let problem = Problem { kind, location: file.at(error.range), message: error.message.clone() };
                Self { file, body: Arc::default(), problem: Some(problem) }
            }
        }
    }
}

/// Something that stops part of a configuration from being analysed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// Where it is.
    pub location: Location,
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// What is wrong. It quotes no secret.
    pub message: String,
}

impl Problem {
    /// What it leaves unjudged. A refusal leaves nothing: it is the answer.
    pub fn gap(&self) -> Option<Gap> {
        let kind = match self.kind {
            ProblemKind::Syntax => GapKind::Unreadable,
            ProblemKind::Limit => GapKind::Limit,
            ProblemKind::Invalid => return None,
        };
        Some(Gap::at(kind, self.location.clone(), &self.message))
    }
}

/// The sorts of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    /// The file cannot be read or does not parse.
    Syntax,
    /// Terraform would certainly refuse this.
    Invalid,
    /// The input is past one of infralint's limits.
    Limit,
}

pub(crate) type Tree = Result<Arc<Body>, Arc<SyntaxError>>;

/// The grammar that a file is written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Native,
    JsonModule,
    JsonValues,
}

impl Form {
    pub(crate) fn of(path: &RepoPath) -> Self {
        match (path.as_str().ends_with(".json"), is_module_file(path)) {
            (false, _) => Self::Native,
            (true, true) => Self::JsonModule,
            (true, false) => Self::JsonValues,
        }
    }

    pub(crate) fn parse(self, text: &str) -> Tree {
        let tree = match self {
            Self::Native => infralint_syntax::parse(text),
            Self::JsonModule => infralint_syntax::parse_json(text, JsonForm::Module),
            Self::JsonValues => infralint_syntax::parse_json(text, JsonForm::Values),
        };
        tree.map(Arc::new).map_err(Arc::new)
    }
}

/// Whether Terraform or OpenTofu would load this file as part of its folder's module.
pub fn is_module_file(path: &RepoPath) -> bool {
    split_name(path).is_some()
}

/// Whether a build step turns this file into Terraform code or values, as it does `backend.tf.j2`.
pub fn is_template_file(path: &RepoPath) -> bool {
    const ENGINES: [&str; 9] = ["ctmpl", "erb", "gotmpl", "in", "j2", "jinja", "jinja2", "tmpl", "tpl"];
    path.extension().is_some_and(|it| ENGINES.contains(&it))
        && [".tf.", ".tfvars."].iter().any(|it| path.file_name().contains(it))
}

pub(crate) fn is_tofu(path: &RepoPath) -> bool {
    split_name(path).is_some_and(|(_, extension)| extension.starts_with(".tofu"))
}

/// Whether this file amends its module's other files, as `override.tf` does.
pub fn is_override(path: &RepoPath) -> bool {
    split_name(path).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

/// Whether a file is named as a var-file, in either syntax.
pub fn is_var_file(path: &RepoPath) -> bool {
    path.as_str().ends_with(".tfvars") || path.as_str().ends_with(".tfvars.json") || path.file_name() == "tfvars.json"
}

/// Where a var-file comes among those that Terraform loads unasked, if it is one of them. The greater overrides.
pub fn loading_order(path: &RepoPath) -> Option<(bool, &str)> {
    let name = path.file_name();
    let stem = name.strip_suffix(".json").unwrap_or(name);
    let is_auto = stem.ends_with(".auto.tfvars");
    (is_auto || stem == "terraform.tfvars").then_some((is_auto, name))
}

/// The module files among a folder's sorted files, less those that a `.tofu` file of the same name shadows.
pub(crate) fn module_files(mut paths: Vec<RepoPath>) -> Vec<RepoPath> {
    paths.retain(is_module_file);
    let shadowed: Vec<String> = (paths.iter().filter(|path| is_tofu(path)).filter_map(split_name))
        .map(|(stem, extension)| format!("{stem}{}", extension.replace(".tofu", ".tf")))
        .collect();
    paths.retain(|path| !shadowed.iter().any(|name| name == path.file_name()));
    paths
}

fn split_name(path: &RepoPath) -> Option<(&str, &'static str)> {
    let name = path.file_name();
    if name.starts_with('.') {
        return None;
    }
    [".tf", ".tf.json", ".tofu", ".tofu.json"]
        .into_iter()
        .find_map(|extension| Some((name.strip_suffix(extension)?, extension)))
}
