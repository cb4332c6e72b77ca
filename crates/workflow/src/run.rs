//! What the readers find.

use infralint_scan::{Location, RepoPath};

/// What a project's CI runs.
#[derive(Clone, Debug, Default)]
pub struct Workflows {
    /// By file, then in the order in which they are written.
    pub runs: Vec<Run>,
    /// What could not be read. Each may hide runs.
    pub problems: Vec<Problem>,
}

impl Workflows {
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
    /// What last set the folder: a `working-directory`, a `cd` or a `-chdir`. Otherwise the command.
    pub folder_location: Location,
    /// Whether it also runs in the folders below, as `terragrunt run --all` and `fmt -recursive` do.
    pub is_recursive: bool,
    /// Each `-var-file`, from the project's top, in order. Applying a saved plan has those of the job's `plan`. An
    /// unresolved argument counts as an unresolved var-file, since it may hold one.
    pub var_files: Vec<Setting<RepoPath>>,
    /// Each `-backend-config` of this command, or else of the job's latest `init` in this folder.
    pub backend_configs: Vec<Setting<BackendConfig>>,
    /// The names that it gives with `-var`, sorted. Applying a saved plan has none: see the job's `plan`.
    pub variables: Vec<String>,
    /// The names that `TF_VAR_` variables in force give, sorted.
    pub environment_variables: Vec<String>,
    /// The workspace, if the job selects one.
    pub workspace: Option<Setting<String>>,
    /// The job. `None` for a script read by itself.
    pub job: Option<Job>,
}

impl Run {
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
    /// Where that key is.
    pub location: Location,
    /// The deployment environment that it declares.
    pub environment: Option<Setting<String>>,
}
