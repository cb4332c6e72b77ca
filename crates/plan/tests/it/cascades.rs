//! What one change does to its readers.

use crate::support::expect;

#[test]
fn a_replacement_leaves_computed_attributes_unknown_and_configured_ones_known() {
    let text = r#"
resource "aws_vpc" "a" {
  cidr_block = "10.«0|1».0.0/16"
  tags       = { Name = "main" }
}
resource "aws_subnet" "a" { vpc_id = aws_vpc.a.id }
resource "aws_iam_role" "a" {
  name       = aws_vpc.a.tags.Name
  depends_on = [aws_vpc.a]
}"#;
    let changes = expect(text, &["replace aws_subnet.a for vpc_id", "replace aws_vpc.a for cidr_block"]);
    assert_eq!(changes[0].follows(), [&changes[1].address]);
}

#[test]
fn an_update_keeps_the_id_but_not_the_output() {
    let text = r#"
resource "terraform_data" "a" { input = «1|2» }
resource "terraform_data" "by_id" { triggers_replace = terraform_data.a.id }
resource "terraform_data" "by_output" { triggers_replace = terraform_data.a.output }"#;
    expect(text, &["update a", "replace by_output for triggers_replace"]);
}

#[test]
fn readers_see_an_ignored_value_as_it_was_unless_the_resource_is_replaced() {
    let text = r#"
resource "terraform_data" "a" {
  input            = { size = «1|2» }
  triggers_replace = "same"
  lifecycle { ignore_changes = [input["size"]] }
}
resource "terraform_data" "b" { triggers_replace = terraform_data.a.input.size }"#;
    expect(text, &[]);
    expect(&text.replace("same", "«x|y»"), &["replace a for triggers_replace", "replace b for triggers_replace"]);
}

#[test]
fn an_ignored_reference_does_not_follow_its_target() {
    let text = r#"
resource "terraform_data" "a" { triggers_replace = «1|2» }
resource "terraform_data" "b" {
  triggers_replace = terraform_data.a.id
  lifecycle { ignore_changes = all }
}
resource "terraform_data" "c" { triggers_replace = terraform_data.b.triggers_replace }"#;
    expect(text, &["replace a for triggers_replace"]);
}

#[test]
fn a_trigger_fires_on_an_update_of_what_it_watches() {
    let watcher = |name: &str, watched: &str| {
        format!(
            "resource \"terraform_data\" \"{name}\" {{\nlifecycle {{ replace_triggered_by = [terraform_data.{watched}] }}\n}}\n"
        )
    };
    let watchers = [watcher("b", "a"), watcher("c", "b"), watcher("d", "a.id"), watcher("e", "a.output")].concat();
    let text = format!("resource \"terraform_data\" \"a\" {{ input = «1|2» }}\n{watchers}");
    expect(&text, &["update a", "replace b", "replace c", "replace e"]);
}

#[test]
fn a_data_source_waits_for_a_changing_resource_that_it_names() {
    let text = r#"
resource "aws_sqs_queue" "a" { delay_seconds = «1|2» }
data "aws_iam_policy_document" "a" {
  statement { resources = [aws_sqs_queue.a.arn] }
}
resource "aws_iam_policy" "a" { policy = data.aws_iam_policy_document.a.json }"#;
    expect(text, &["update aws_iam_policy.a", "update aws_sqs_queue.a"]);
}

#[test]
fn pointing_at_another_object_is_a_certain_change() {
    let text = r#"
resource "aws_vpc" "a" {}
resource "aws_vpc" "b" {}
resource "aws_subnet" "a" { vpc_id = aws_vpc.«a|b».id }"#;
    expect(text, &["replace aws_subnet.a for vpc_id"]);
}

#[test]
fn an_id_that_repeats_the_name_may_stand_for_it() {
    let text = r#"
resource "aws_s3_bucket" "a" { bucket = "files" }
resource "aws_s3_bucket_policy" "a" { bucket = aws_s3_bucket.a.«id|bucket» }"#;
    expect(text, &[]);
}
