//! `--fix` and `--diff`.

use crate::harness::Project;
use crate::projects::bucket;

const CHANGE: [&str; 2] = ["--base=HEAD", "--select=refactoring"];

/// A bucket renamed in `folder`, whose files end with `rest` and have these line endings.
fn renamed(folder: &str, rest: &str, newline: &str) -> Project {
    let project = Project::new("");
    let write = |label| project.write(&format!("{folder}/main.tf"), (bucket(label) + rest).replace('\n', newline));
    project.write(&format!("{folder}/lint.toml"), "");
    write("old");
    project.commit();
    write("new");
    project
}

fn with<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [arguments, &CHANGE].concat()
}

#[test]
fn fixes_are_written_and_what_remains_is_reported() {
    let project = renamed(".", "", "\n");
    project.run(&CHANGE).exits(1).prints("`--fix` can mend 1 finding");
    let run = project.run(&with(&["--fix", "--format=json"])).exits(0);
    assert_eq!((run.findings().len(), &run.json()["summary"]["fixed"]), (0, &1.into()));
    project.run(&CHANGE).exits(0);
}

#[test]
fn the_patch_writes_nothing_and_applies_to_the_same_result() {
    let earlier_move = "\nmoved {\n  from = aws_s3_bucket.first\n  to   = aws_s3_bucket.old\n}";
    let cases =
        [("a", "", "\n"), ("d'été 1", earlier_move, "\r\n"), ("b", "locals {\n  token = \"k7Qz-vX93mWp\"\n}\n", "\n")];
    for (folder, rest, newline) in cases {
        let (patched, fixed) = (renamed(folder, rest, newline), renamed(folder, rest, newline));
        let patch = patched.run(&with(&[folder, "--diff"])).exits(1).prints("+moved {").omits("k7Qz").stdout;
        patched.run(&with(&[folder])).exits(1);
        patched.write(".git/fix.patch", patch);
        patched.git(&["apply", ".git/fix.patch"]);

        fixed.run(&with(&[folder, "--fix"])).exits(0).prints("Fixed 1 finding in `");
        let tree = |project: &Project| [&["add", "--all"][..], &["write-tree"]].map(|step| project.git(step));
        assert_eq!(tree(&patched), tree(&fixed), "{folder}");
    }
}

#[test]
fn only_findings_in_the_given_paths_are_fixed() {
    let project = renamed("top", "", "\n");
    project.write("top/other/main.tf", "");
    project.run(&with(&["top/other", "--fix"])).exits(0);
    project.run(&with(&["top"])).exits(1);
}

#[test]
fn fixing_needs_the_working_tree_and_a_base() {
    let project = renamed(".", "", "\n");
    project.run(&["--fix", "--staged"]).exits(2).complains("cannot be used with");
    project.run(&["--fix", "--select=refactoring"]).exits(0).complains("such as `--base HEAD`");
}

#[test]
fn a_fix_that_was_left_out_is_not_offered_again() {
    let project = Project::new("");
    let write = |label: &str, production: &str| {
        let body = "bucket = var.name\nlifecycle { prevent_destroy = true }";
        project.write(
            "main.tf",
            format!("variable \"name\" {{}}\nresource \"aws_s3_bucket\" \"{label}\" {{\n{body}\n}}\n"),
        );
        project.write("dev.tfvars", "name = \"acme-dev\"");
        project.write("prod.tfvars", format!("name = \"{production}\""));
    };
    write("old", "acme-prod");
    project.commit();
    // Once it is moved, production's bucket would have to be replaced, which its guard forbids.
    write("new", "acme-live");
    project.run(&CHANGE).exits(1).prints("can mend");
    project.run(&with(&["--fix"])).exits(1).prints("missing-moved").omits("can mend");
}
