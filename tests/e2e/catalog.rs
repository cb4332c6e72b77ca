use serde_json::json;

use crate::harness::{Project, Run};

fn catalog(arguments: &[&str]) -> Run {
    Project::new("").run(&[&["catalog"], arguments].concat())
}

#[test]
fn a_type_is_shown_by_what_changing_each_argument_does() {
    let expected = "\
terraform_data: terraform 1.15

Forces replacement
  triggers_replace  any

Updates in place
  input  any
";
    assert_eq!(catalog(&["terraform_data"]).exits(0).stdout, expected);
}

#[test]
fn notes_give_defaults_conditions_and_blocks() {
    catalog(&["google_compute_disk", "aws_vpc", "aws_security_group"])
        .exits(0)
        .prints(", stateful (disk)\n")
        .prints("number, computed when unset; replaces on a decrease\n")
        .prints("bool, default true\n")
        .prints("unordered, computed when absent\n");
}

#[test]
fn with_no_type_the_text_lists_providers_and_the_json_holds_every_type() {
    catalog(&[]).exits(0).prints("1 type in 1.15\n").prints("\n  azurerm ");
    let document = catalog(&["--format=json"]).exits(0).json();
    assert_eq!(document["version"], 1);
    assert_eq!(document["resources"]["null_resource"]["forces_replacement"], json!(["triggers"]));
    assert_eq!(document["resources"]["google_sql_database_instance"]["stateful"], true);
}

#[test]
fn json_holds_just_the_named_types() {
    let resources = &catalog(&["--format=json", "aws_vpc"]).exits(0).json()["resources"];
    assert_eq!(resources.as_object().unwrap().len(), 1);
    assert_eq!(resources["aws_vpc"]["may_force_replacement"], json!(["instance_tenancy"]));
    assert_eq!(resources["aws_vpc"]["defaults"]["enable_dns_support"], true);
}

#[test]
fn the_major_version_changes_the_answer() {
    let answer = |major| {
        let document = catalog(&["aws_db_instance", "--format=json", "--major", major]).exits(0).json();
        let entry = &document["resources"]["aws_db_instance"];
        let release = entry["provider_version"].as_str().unwrap().chars().next().unwrap();
        (release, entry["forces_replacement"].as_array().unwrap().contains(&json!("identifier")))
    };
    assert_eq!(["3", "4", "5", "6"].map(answer), [('4', true), ('4', true), ('5', false), ('6', false)]);
}

#[test]
fn an_unknown_type_gets_the_nearest_name_or_the_providers_held() {
    let run = catalog(&["aws_vpc", "aws_s3_buckt"]).exits(2).complains("did you mean `aws_s3_bucket`?");
    assert_eq!(run.stdout, "");
    catalog(&["github_repository"]).exits(2).complains("it holds the types of aws, azurerm, google");
    catalog(&["\u{1b}[2J"]).exits(2).omits("\u{1b}");
}
