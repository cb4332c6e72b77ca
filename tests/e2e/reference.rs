//! `rules`, `explain`, `completions`, and the page that is generated from the rules.

use crate::harness::Project;
use crate::projects::SMALL_QUEUE;

#[test]
fn the_rule_reference_is_up_to_date() {
    let generated = Project::new("").run(&["rules", "--format=markdown"]).exits(0).stdout;
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md")).unwrap();
    assert!(page.lines().eq(generated.lines()), "stale: cargo run -q -- rules --format markdown > docs/rules.md");
}

#[test]
fn rules_are_listed_with_the_levels_of_the_project() {
    let project = Project::new(&SMALL_QUEUE.replace("[[custom]]", "rules = { engine = \"off\" }\n[[custom]]"));
    let document = project.run(&["rules", "--format=json"]).exits(0).json();
    let rules = document["rules"].as_array().unwrap();
    let level = |name: &str| &rules.iter().find(|rule| rule["name"] == name).unwrap()["level"];
    assert_eq!([level("syntax-error"), level("shared-state"), level("short-retention")], ["off", "error", "warning"]);
    assert_eq!(rules.len(), infralint::registry().rules().len() + 1);
    project.run(&["rules"]).exits(0).prints("custom\n  short-retention");
}

#[test]
fn a_rule_is_explained_with_its_examples() {
    let project = Project::new("");
    let run = project.run(&["explain", "syntax-error"]).exits(0);
    run.prints("syntax-error (engine, error)").prints("Reported\n\n  main.tf\n    resource").prints("Mended");
    let document = project.run(&["explain", "syntax-error", "--format=json"]).json();
    assert_eq!(document["rules"][0]["bad"][0]["path"], "main.tf");
}

#[test]
fn a_custom_rule_a_family_and_a_typo_are_explained_too() {
    let project = Project::new(SMALL_QUEUE);
    project.run(&["explain", "short-retention"]).exits(0).prints("self.message_retention_seconds >= 3600");
    project.run(&["explain", "engine"]).exits(0).prints("unused-suppression").omits("shared-state");
    project.run(&["explain", "shared-stat"]).exits(2).complains("did you mean `shared-state`?");
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Project::new("").run(&["completions", shell]).exits(0).prints("write-baseline");
    }
}
