//! `--staged` and `--hook`.

use std::fs;

use crate::harness::{Project, Run};
use crate::projects::{BROKEN, bucket};

const RENAME: [&str; 1] = ["missing-moved main.tf:1"];

fn committed() -> Project {
    let project = Project::new(&format!("--- main.tf\n{}", bucket("old")));
    project.commit();
    project
}

fn hook(project: &Project, variables: &[(&str, &str)]) -> Run {
    let mut command =
        project.command(&["check", "--hook", "--format=json", "--select=engine,refactoring,stateful-destroy"]);
    Run::of(command.envs(variables.iter().copied()), "")
}

#[test]
fn staged_reads_the_index_and_its_settings() {
    let project = committed();
    project.write("main.tf", BROKEN);
    project.write("lint.toml", "");
    project.run(&["--staged"]).exits(0);
    project.git(&["add", "."]);
    project.write("main.tf", bucket("old"));
    project.write("lint.toml", "exclude = [\"main.tf\"]\n");
    assert_eq!(project.run(&["--staged", "--format=json"]).exits(1).findings(), ["syntax-error main.tf:2"]);
}

#[test]
fn a_hook_judges_the_change_from_head_and_ignores_untracked_files() {
    let project = committed();
    project.write("scratch.tf", BROKEN);
    hook(&project, &[]).exits(0);
    project.write("main.tf", bucket("new"));
    assert_eq!(hook(&project, &[]).exits(1).findings(), RENAME);
}

#[test]
fn a_first_commit_is_checked_without_a_base() {
    let project = Project::new(&format!("--- README.md\n--- main.tf\n{BROKEN}"));
    project.git(&["init", "--quiet"]);
    project.git(&["add", "README.md"]);
    hook(&project, &[]).exits(0);
    project.git(&["add", "main.tf"]);
    assert_eq!(hook(&project, &[]).exits(1).findings(), ["syntax-error main.tf:2"]);
    project.run(&["--staged", "--base=HEAD"]).exits(1);
}

#[test]
fn a_commit_that_only_deletes_is_judged() {
    let project = committed();
    project.write("locals.tf", "locals {}\n");
    project.commit();
    project.git(&["rm", "--quiet", "main.tf"]);
    assert_eq!(hook(&project, &[]).exits(1).findings(), ["stateful-destroy main.tf:1"]);
    project.run(&["--hook", "main.tf"]).exits(1);
}

#[test]
fn a_partly_staged_commit_is_judged_by_the_index_that_git_names() {
    let project = committed();
    project.write("main.tf", bucket("new"));
    project.git(&["add", "."]);
    fs::copy(project.path(".git/index"), project.path(".git/next-index")).unwrap();
    project.git(&["reset", "--quiet"]);
    project.write("main.tf", bucket("new") + "moved {\n  from = aws_s3_bucket.old\n  to   = aws_s3_bucket.new\n}\n");
    hook(&project, &[]).exits(0);
    assert_eq!(hook(&project, &[("GIT_INDEX_FILE", ".git/next-index")]).exits(1).findings(), RENAME);
}

#[test]
fn a_hook_that_fixes_stops_the_commit_until_the_fix_is_staged() {
    let project = committed();
    project.write("main.tf", bucket("new"));
    let arguments = ["--hook", "--fix", "--select=refactoring"];
    project.run(&arguments).exits(1).prints("Fixed 1 finding");
    project.git(&["add", "."]);
    project.run(&arguments).exits(0).omits("Fixed");
}

#[test]
fn a_push_is_judged_by_its_commits_whatever_is_checked_out() {
    let project = committed();
    project.git(&["switch", "--quiet", "--create", "topic"]);
    project.write("main.tf", bucket("new"));
    project.commit();
    let push = [("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "topic")];
    assert_eq!(hook(&project, &push[..1]).findings(), RENAME);
    assert_eq!(hook(&project, &push).findings(), RENAME);
    project.git(&["switch", "--quiet", "main"]);
    assert_eq!(hook(&project, &push).findings(), RENAME);
    Run::of(project.command(&["--hook", "--fix"]).envs(push), "").exits(2).complains("not checked out");
}
