//! What the readers find.

use std::collections::BTreeSet;

use infralint_gap::Unmodelled;
use infralint_scan::{Location, RepoPath};

/// What a project's CI runs.
#[derive(Clone, Debug, Default)]
pub struct Workflows {
    /// By file, then in the order in which they are written.
    pub runs: Vec<Run>,
    /// What could not be read. Each may hide runs.
    pub problems: Vec<Problem>,
    /// The paths that the project lacks and at which a job puts a checkout or a copy.
    pub placed: BTreeSet<RepoPath>,
}

impl Workflows {
    pub(crate) fn add(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.problems.extend(other.problems);
        self.placed.extend(other.placed);
    }

    /// Whether CI may apply a folder that no run names. If so, nothing can be concluded from a folder's absence.
    pub fn may_apply_elsewhere(&self) -> bool {
        !self.problems.is_empty() || self.runs.iter().any(|run| run.may_apply() && run.folder.is_none())
    }
}

/// A workflow, or part of one, that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Where.
    pub location: Location,
    /// Why.
    pub message: String,
    /// Whether it is past a stated limit, rather than invalid.
    pub is_limit: bool,
}

/// One Terraform, OpenTofu or Terragrunt command, for one job and one entry of its matrix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// The program.
    pub tool: Tool,
    /// Such as `apply` or `state mv`. Empty if unknown, as for a Terraform workflow of another repository.
    pub subcommand: String,
    /// The words after the subcommand. They may hold secrets.
    pub arguments: Vec<Setting<String>>,
    /// The command.
    pub location: Location,
    /// Where it runs. `None` if that cannot be resolved, lies outside the repository, or is a missing folder that the
    /// job may create or test for. So a folder that is named here and missing from the snapshot is a fault.
    pub folder: Option<RepoPath>,
    /// The deepest folder that it is known to run in or below. `None` if it runs outside the repository.
    pub under: Option<RepoPath>,
    /// What last set the folder: a `working-directory`, a `cd` or a `-chdir`. Otherwise the command.
    pub folder_location: Location,
    /// Whether it also runs in the folders below, as `terragrunt run --all` and `fmt -recursive` do.
    pub is_recursive: bool,
    /// Each `-var-file`, from the project's top, in order. Applying a saved plan has those of the job's `plan`. An
    /// unresolved argument counts as an unresolved var-file, since it may hold one.
    pub var_files: Vec<Setting<RepoPath>>,
    /// Each `-backend-config` of this command, or else of the job's latest `init` in this folder.
    pub backend_configs: Vec<Setting<BackendConfig>>,
    /// Each `-var` whose name is known, in order.
    pub variables: Vec<Assignment>,
    /// The `TF_VAR_` variables in force, sorted. For Terragrunt, which can read any variable, all of them.
    pub environment: Vec<Assignment>,
    /// Whether it applies a saved plan, which has its inputs from an earlier `plan`.
    pub has_saved_plan: bool,
    /// Its other options and variables that can affect a plan.
    pub unmodelled: Unmodelled,
    /// The workspace, if the job selects one.
    pub workspace: Option<Setting<String>>,
    /// The job. `None` for a script read by itself.
    pub job: Option<Job>,
}

impl Run {
    /// What it sets Terraform's variables to with `TF_VAR_`, by their own names.
    pub fn environment_inputs(&self) -> impl Iterator<Item = (&str, &Assignment)> {
        self.environment.iter().filter_map(|given| Some((given.name.strip_prefix("TF_VAR_")?, given)))
    }

    /// The names of the variables that it sets, with `-var` or `TF_VAR_`.
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|given| &*given.name).chain(self.environment_inputs().map(|(name, _)| name))
    }

    /// Whether it changes infrastructure: `apply` or `destroy`.
    pub fn applies(&self) -> bool {
        matches!(self.subcommand.as_str(), "apply" | "destroy")
    }

    /// Whether it applies, or its subcommand is unknown.
    pub fn may_apply(&self) -> bool {
        self.applies() || self.subcommand.is_empty()
    }

    /// Whether it treats its folder as a root with a state, as `fmt`, `validate` and `init` need not.
    pub fn deploys(&self) -> bool {
        self.applies() || matches!(self.subcommand.as_str(), "plan" | "refresh" | "import")
    }
}

/// A value that a command is given under a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// The name.
    pub name: String,
    /// The value. It may be a secret.
    pub value: Setting<String>,
    /// A digest of the value or, if that is unknown, of the expressions that give it.
    pub digest: u64,
    /// How many of the command's var-files it overrides: those before a `-var`, and none for a variable of the job.
    pub var_files_before: usize,
}

/// A program that applies Terraform configurations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    /// `terraform`.
    Terraform,
    /// `tofu`.
    OpenTofu,
    /// `terragrunt`.
    Terragrunt,
}

/// Something that a workflow sets, and where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting<T> {
    /// `None` if it cannot be resolved.
    pub value: Option<T>,
    /// Where it is written.
    pub location: Location,
}

/// The argument of a `-backend-config`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BackendConfig {
    /// A file, from the project's top.
    File(RepoPath),
    /// `key=value`.
    Pair {
        /// The backend's argument.
        key: String,
        /// `None` if it cannot be resolved. It may be a secret.
        value: Option<String>,
    },
}

/// A job of a workflow, or a project of Atlantis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    /// Its key in the workflow. For a job of a reusable workflow, that of the job that calls it.
    pub name: String,
    /// The name under which GitHub shows it, as written.
    pub title: Option<String>,
    /// Where that key is.
    pub location: Location,
    /// The deployment environment that it declares.
    pub environment: Option<Setting<String>>,
}
