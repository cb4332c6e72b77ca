//! The Terraform commands that a project's CI workflows and scripts run.
//!
//! Nothing is executed. Each job is played through on paper: the readers for GitHub Actions, GitLab CI and Atlantis
//! set up its variables and checkout, and a model of the shell follows its scripts. A value that the repository does
//! not decide, such as a secret or a command's output, is unknown, and so is everything computed from it.
//!
//! The grammars are this crate's own. A script must be followed past unknown parts and past what cannot be parsed,
//! to a bounded depth: `brush-parser` stops at the first error and sets no such bound, and `tree-sitter-bash` is 10 MB
//! of generated C. `github-actions-expressions` only parses, and would add six crates to the build in place of a
//! hundred lines that evaluate as they read.

mod atlantis;
mod disk;
mod github;
mod gitlab;
mod make;
mod pipelines;
mod run;
mod runner;
mod script;
mod shell;
mod terraform;
mod text;
mod trace;
mod unmodelled;
mod yaml;

#[cfg(test)]
mod tests;

use infralint_scan::{RepoPath, Snapshot};
use rayon::prelude::*;

pub use pipelines::{PipelineSetting, pipeline_settings};
pub use run::{Assignment, BackendConfig, Job, Problem, Run, Setting, Tool, Workflows};
use runner::{Project, Runner};

/// Reads the project's GitHub Actions workflows, GitLab CI pipeline and Atlantis projects.
///
/// A project that is a subfolder of its repository and has no CI files of its own gets those of the repository,
/// without the runs that lie elsewhere.
pub fn read(snapshot: &Snapshot) -> Workflows {
    let own = Project::new(snapshot, RepoPath::top());
    if !entry_points(&own).is_empty() {
        return read_project(&own);
    }
    let mut workflows = read_project(&Project::new(snapshot, snapshot.repository_root().clone()));
    workflows.runs.retain(|run| run.folder.as_ref().is_none_or(|folder| folder.starts_with(&RepoPath::top())));
    workflows
}

/// The commands in the project's shell scripts and Makefiles, each file taken by itself.
///
/// A script's arguments are unknown, and so is its folder until it changes to one that it can name.
pub fn scripts(snapshot: &Snapshot) -> Vec<Run> {
    let project = Project::new(snapshot, snapshot.repository_root().clone());
    let scripts: Vec<&RepoPath> = snapshot.files().iter().filter(|path| script::may_be_script(path)).collect();
    scripts.par_iter().with_max_len(1).flat_map_iter(|path| play(&project, path, script::read).runs).collect()
}

type Reader = fn(&mut Runner<'_>, &RepoPath);

fn read_project(project: &Project<'_>) -> Workflows {
    let each: Vec<_> = entry_points(project).par_iter().map(|(path, reader)| play(project, path, *reader)).collect();
    let mut all = Workflows::default();
    each.into_iter().for_each(|found| all.add(found));
    all.problems.sort_by(|left, right| (&left.location, &left.message).cmp(&(&right.location, &right.message)));
    all.problems.dedup();
    all
}

fn entry_points(project: &Project<'_>) -> Vec<(RepoPath, Reader)> {
    let snapshot = project.snapshot;
    let workflows = snapshot.files_in(&project.path(github::FOLDER));
    let workflows = workflows.filter(|path| path.as_str().ends_with(".yml") || path.as_str().ends_with(".yaml"));
    let mut found: Vec<(RepoPath, Reader)> = workflows.map(|path| (path.clone(), github::read as Reader)).collect();
    for path in snapshot.files_in(&project.path(".")) {
        match path.file_name() {
            ".gitlab-ci.yml" => found.push((path.clone(), gitlab::read)),
            "atlantis.yaml" => found.push((path.clone(), atlantis::read)),
            _ => {}
        }
    }
    found.retain(|(path, _)| !snapshot.is_excluded(path));
    found
}

fn play(project: &Project<'_>, path: &RepoPath, reader: Reader) -> Workflows {
    let mut runner = Runner::new(project, path);
    reader(&mut runner, path);
    runner.finish()
}
