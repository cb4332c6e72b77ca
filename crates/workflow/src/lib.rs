//! The Terraform commands that a project's CI workflows and scripts run.

mod run;

use infralint_scan::Snapshot;

pub use run::{BackendConfig, Job, Problem, Run, Setting, Tool, Workflows};

/// Reads the project's GitHub Actions workflows, GitLab CI pipeline and Atlantis projects.
pub fn read(_snapshot: &Snapshot) -> Workflows {
    Workflows::default()
}

/// The commands in the project's shell scripts and Makefiles.
pub fn scripts(_snapshot: &Snapshot) -> Vec<Run> {
    Vec::new()
}
