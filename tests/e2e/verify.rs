//! `infralint verify`, on plans recorded from Terraform and OpenTofu.

use std::fs;

use serde_json::json;

use crate::harness::{Project, Run};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/recorded/tests");

fn recording(tool: &str, scenario: &str) -> String {
    format!("{RECORDED}/recordings/{tool}/{scenario}.plan.json")
}

/// Verifies each tool's plan of a scenario, in an empty folder.
fn verify(scenario: &str, options: &[&str]) -> [Run; 2] {
    ["terraform", "tofu"].map(|tool| Project::new("").run(&[&["verify", &recording(tool, scenario)], options].concat()))
}

#[test]
fn a_stateful_replacement_fails_with_the_attribute_that_forces_it() {
    for run in verify("replace", &[]) {
        let run = run.exits(1).prints("-/+ random_password.database is replaced").prints("-> 24 forces replacement");
        run.prints("Failed: 2 stateful resources would be deleted or replaced.").omits("set at").omits("steady");
    }
}

#[test]
fn inside_the_project_it_has_its_source_line() {
    let source = fs::read_to_string(format!("{RECORDED}/scenarios/replace/after/main.tf")).unwrap();
    let project = Project::new(&format!("--- lint.toml\n--- live/prod/main.tf\n{source}"));
    let plan = recording("terraform", "replace");
    project.run(&["verify", &plan]).prints("set at live/prod/main.tf:6:").prints("Plan of live/prod:");

    // Two roots that fit equally well leave the source open, until one is named.
    project.write("live/dev/main.tf", source);
    project.run(&["verify", &plan]).exits(1).omits("set at");
    project.run(&["verify", &plan, "--root", "live/dev"]).prints("set at live/dev/main.tf:6:");
    project.run(&["verify", &plan, "--root", "live/prd"]).exits(2).complains("did you mean `live/prod`?");
}

#[test]
fn a_rename_gets_its_moved_block() {
    for run in verify("rename", &["--format", "json"]) {
        let moves = &run.exits(1).json()["missing_moves"];
        assert_eq!(moves[0]["to"], json!(["random_password.database"]));
        assert!(moves[0]["block"].as_str().unwrap().ends_with("  to   = random_password.database\n}\n"));
    }
}

#[test]
fn drift_is_apart_from_intended_change() {
    for run in verify("drift", &[]) {
        let run = run.exits(0).prints("retention_in_days: 30 -> 7").prints("access was deleted; the plan creates it");
        let (intended, drift) = run.stdout.split_once("Changed outside Terraform").unwrap();
        assert!(intended.contains("terraform_data.label") && !intended.contains("log_group"), "{intended}");
        assert!(drift.contains("audit was changed; the plan changes it back") && !drift.contains("tags"), "{drift}");
    }
}

#[test]
fn strict_passes_only_moves_imports_and_forgets() {
    for (scenario, status) in [("moved", 0), ("import", 0), ("forget", 0), ("drift", 1), ("repeated", 1)] {
        verify(scenario, &[]).into_iter().for_each(|run| drop(run.exits(0)));
        verify(scenario, &["--strict"]).into_iter().for_each(|run| drop(run.exits(status)));
    }
}

#[test]
fn a_plan_that_stopped_at_an_error_does_not_pass() {
    verify("refused", &[]).into_iter().for_each(|run| drop(run.exits(1).prints("planning stopped at an error")));
}

#[test]
fn the_project_says_what_else_is_stateful() {
    let project = Project::new("--- lint.toml\nresources.stateful = [\"terraform_data.broken\"]");
    project.run(&["verify", &recording("tofu", "tainted")]).exits(1).prints("broken is replaced: it is tainted");
}

#[test]
fn secrets_are_masked() {
    for format in ["pretty", "json"] {
        for run in verify("sensitive", &["--format", format]) {
            run.prints("(sensitive)").omits("hush");
        }
    }
}

#[test]
fn every_encoding_and_standard_input_read_the_same() {
    let project = Project::new("");
    let text = fs::read_to_string(recording("terraform", "replace")).unwrap();
    let expected = Run::of(&mut project.command(&["verify", "-"]), &text).exits(1);
    let marked = format!("\u{feff}{}\r\n", text.trim_end());
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &wide] {
        project.write("my plan.json", bytes);
        assert_eq!(project.run(&["verify", "my plan.json"]), expected);
    }
}

#[test]
fn what_is_not_a_plan_is_named() {
    let project = Project::new("");
    project.write("plan.bin", b"PK\x03\x04\xff");
    project.run(&["verify", "plan.bin"]).exits(2).complains("a binary plan").complains("terraform show -json");
    project.run(&["verify", "-"]).exits(2).complains("standard input: it is empty");
    project.run(&["verify", "absent.json"]).exits(2).complains("cannot read absent.json");
}
