//! Which differences a provider sees.

use crate::support::expect;

/// Asserts the action on one resource, where the empty one is none.
#[track_caller]
fn action(kind: &str, body: &str, expected: &str) {
    let (action, causes) =
        expected.split_once(' ').map_or((expected, String::new()), |(it, rest)| (it, format!(" {rest}")));
    let line = format!("{action} {kind}.a{causes}").replace("terraform_data.", "");
    let lines = if expected.is_empty() { vec![] } else { vec![&*line] };
    expect(&format!("resource \"{kind}\" \"a\" {{\n{}\n}}", body.replace("; ", "\n")), &lines);
}

#[test]
fn types_are_converted_except_in_an_attribute_of_any_type() {
    action("random_password", "length = «24|\"24\"»", "");
    action("aws_instance", "vpc_security_group_ids = «[\"a\", \"b\"]|[\"b\", \"a\"]»", "");
    action("terraform_data", "triggers_replace = «24|\"24\"»", "replace for triggers_replace");
    action("terraform_data", "triggers_replace = «[1]|tolist([1])»", "replace for triggers_replace");
}

#[test]
fn defaults_and_zero_values_may_be_written_out() {
    action("random_password", "length = 8; «|special = true»", "");
    action("random_password", "length = 8; «special = false|»", "replace for special");
    action("aws_db_instance", "«|storage_encrypted = false; tags = {}»", "");
}

#[test]
fn what_the_provider_chooses_stays_when_unset_and_is_in_doubt_when_set() {
    action("aws_db_instance", "«multi_az = true|»", "");
    action("aws_subnet", "«|availability_zone = \"eu-west-1a\"»", "replace? for availability_zone");
    action("aws_instance", "«root_block_device { volume_size = 20 }|»", "");
}

#[test]
fn the_providers_own_region_and_tags_count() {
    let text = "provider \"aws\" {\nregion = \"eu-west-1\"\ndefault_tags { tags = { team = \"«a|a»\" } }\n}
resource \"aws_vpc\" \"a\" { «|region = \"eu-west-1\"» }";
    expect(text, &[]);
    expect(&text.replace("«a|a»", "«a|b»"), &["update aws_vpc.a"]);
}

#[test]
fn set_blocks_have_no_order_and_list_blocks_do() {
    let rule = |port| format!("ingress {{ from_port = {port} }}");
    action("aws_security_group", &format!("«{}; {}|{1}; {0}»", rule(80), rule(443)), "");
    action("aws_security_group", &format!("{}; «{}|{}»", rule(80), rule(443), rule(8443)), "update");
    action("aws_instance", "root_block_device { encrypted = «false|true» }", "replace for root_block_device.encrypted");
}

#[test]
fn a_policy_is_compared_by_what_it_says() {
    let old = r#"jsonencode({ Statement = [{ Action = ["a", "b"], Resource = ["*"] }] })"#;
    let new = r#""{ \"Statement\": { \"Resource\": \"*\", \"Action\": [\"b\", \"a\"] } }""#;
    action("aws_iam_policy", &format!("policy = «{old}|{new}»"), "");
    action("aws_iam_policy", &format!("policy = «{old}|{}»", new.replace('b', "c")), "update");
}

#[test]
fn a_policy_may_move_into_a_data_source() {
    let text = r#"
data "aws_iam_policy_document" "a" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ecs"]
    }
  }
}
locals {
  statement = { Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ecs" } }
  policy    = jsonencode({ Version = "2012-10-17", Statement = [local.statement] })
}
resource "aws_iam_role" "a" { assume_role_policy = «local.policy|data.aws_iam_policy_document.a.json» }"#;
    expect(text, &[]);
    expect(&text.replace("[\"ecs\"]", "[\"lambda\"]"), &["update aws_iam_role.a"]);
}

#[test]
fn a_provider_forgives_some_spellings() {
    action("azurerm_resource_group", "location = \"«West Europe|westeurope»\"", "");
    action("aws_route53_zone", "name = \"example.com«|.»\"", "");
    action("google_compute_subnetwork", "network = \"«|projects/acme/global/networks/»main\"", "");
    action("aws_subnet", "«|timeouts { create = \"20m\" }»", "");
}

#[test]
fn a_switch_decides_a_conditional_attribute() {
    action("aws_instance", "user_data = \"«a|b»\"", "update");
    action("aws_instance", "user_data = \"«a|b»\"; user_data_replace_on_change = true", "replace for user_data");
}

#[test]
fn an_unknown_providers_change_may_be_a_replacement() {
    action("acme_ledger", "size = «1|\"1\"»", "");
    let changes = expect(
        "resource \"kubernetes_secret\" \"a\" { data = { dsn = \"«one|two»\" } }",
        &["update? kubernetes_secret.a"],
    );
    assert!(changes[0].may_replace());
    assert_eq!(changes[0].attributes[0].shown(), ["(sensitive)", "(sensitive)"]);
}

#[test]
fn marking_a_variable_sensitive_is_an_update_that_shows_neither_value() {
    let text = "variable \"name\" {\ndefault = \"a\"\n«|sensitive = true»\n}\nresource \"aws_iam_role\" \"a\" { name = var.name }";
    assert_eq!(expect(text, &["update aws_iam_role.a"])[0].attributes[0].shown(), ["(sensitive)", "(sensitive)"]);
}

#[test]
fn the_line_to_blame_is_the_one_that_changed() {
    let text = r#"variable "name" {}
variable "stage" {}
resource "aws_s3_bucket" "a" { bucket = "${var.name}-${var.stage}" }
--- terraform.tfvars
name  = "files"
stage = "«prod|production»""#;
    let changes = expect(text, &["replace aws_s3_bucket.a for bucket"]);
    assert_eq!(changes[0].attributes[0].location.as_ref().unwrap().text(), "\"production\"");
}

#[test]
fn an_engine_may_be_written_in_any_case() {
    action("aws_db_instance", "engine = \"«postgres|Postgres»\"", "");
}

#[test]
fn a_null_keeper_is_recorded_and_replaces_nothing() {
    action("random_id", "«|keepers = {}»", "update");
    action("random_id", "keepers = { a = 1«|, b = null» }", "update");
}

#[test]
fn an_arn_may_stand_for_an_id_that_repeats_it() {
    let text = r#"
resource "aws_secretsmanager_secret" "a" {}
resource "aws_secretsmanager_secret_version" "a" { secret_id = aws_secretsmanager_secret.a.«id|arn» }"#;
    expect(text, &[]);
}
