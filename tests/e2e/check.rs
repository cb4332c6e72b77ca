//! What `check` reports, and its exit status.

use crate::harness::Project;

const BROKEN: &str = "--- main.tf\nresource \"terraform_data\" \"a\" {\n  input = = 1\n}\n";

#[test]
fn a_file_that_does_not_parse_is_a_finding_until_it_is_mended() {
    let project = Project::new(BROKEN);
    assert_eq!(project.run(&["--format=json"]).exits(1).findings(), ["syntax-error main.tf:2"]);
    project.run(&["check", "--fail-on=never"]).exits(0).prints("syntax-error");
    project.write("main.tf", project.read("main.tf").replace("= =", "="));
    project.run(&[]).exits(0).omits("syntax-error");
}

#[test]
fn a_folder_without_terraform_cannot_be_checked() {
    Project::new("--- notes.txt\n").run(&[]).exits(2).complains("no Terraform files");
}
