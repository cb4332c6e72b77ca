//! Unset variables, data sources, unknown keys and remote modules.

use crate::support::{expect, moved};

#[test]
fn equal_computations_on_an_unknown_are_the_same() {
    let bucket = |name: &str| format!("variable \"env\" {{}}\nresource \"aws_s3_bucket\" \"a\" {{ bucket = {name} }}");
    expect(&bucket(r#"«"logs-${var.env}"|format("%s-%s", "logs", var.env)»"#), &[]);
    expect(&bucket(r#""«logs|files»-${var.env}""#), &["replace aws_s3_bucket.a for bucket"]);
    expect(&bucket(r#""logs-«prod|${var.env}»""#), &["replace? aws_s3_bucket.a for bucket"]);
}

#[test]
fn a_data_source_is_known_by_its_arguments() {
    let text = r#"
data "aws_ami" "«a|b»" { name_regex = "debian" }
resource "aws_instance" "a" { ami = data.aws_ami.«a|b».id }"#;
    expect(text, &[]);
    expect(&text.replace("debian", "«debian|ubuntu»"), &["replace? aws_instance.a for ami"]);
}

#[test]
fn the_current_region_is_the_providers() {
    let text = r#"
provider "aws" { region = "eu-west-1" }
data "aws_region" "here" {}
resource "aws_s3_bucket" "a" { bucket = "logs-«eu-west-1|${data.aws_region.here.region}»" }"#;
    expect(text, &[]);
}

#[test]
fn an_edit_beside_what_is_read_through_an_unknown_is_no_change() {
    let text = r#"
variable "env" {}
variable "zones" {}
locals {
  sizes = { dev = { range = "10.0.0.0/16", note = "«a|b»" } }
  zones = { for zone in var.zones : zone => { name = zone, note = "«a|b»" } }
}
resource "aws_vpc" "a" {
  count      = var.env == "dev" ? 1 : 0
  cidr_block = local.sizes[var.env].range
  tags       = { note = "«a|b»" }
}
resource "aws_subnet" "a" {
  for_each          = local.zones
  vpc_id            = aws_vpc.a[0].id
  availability_zone = each.value.name
}
resource "aws_route_table" "a" { vpc_id = one(aws_vpc.a[*].id) }"#;
    expect(text, &["update? aws_vpc.a[*]"]);
}

#[test]
fn unknown_keys_move_as_a_whole_and_may_go_when_their_expression_changes() {
    let block = "variable \"a\" {}\nvariable \"b\" {}\nresource \"terraform_data\" \"NAME\" { KEYS }\n";
    let text = |name: &str, keys: &str| block.replace("NAME", name).replace("KEYS", keys);
    let whole = moved("terraform_data.a", "terraform_data.b");
    expect(&format!("{}«|{whole}»", text("«a|b»", "for_each = var.a")), &["move b[*] from a[*]"]);
    expect(&text("a", "for_each = var.«a|b»"), &["delete? a[*]"]);
    expect(&text("a", "«for_each = toset([\"x\"])|count = var.a»"), &["delete a[\"x\"]", "create? a[*]"]);
    expect(&text("a", "«count = var.a ? 1 : 0|»"), &["move a from a[*]"]);
}

#[test]
fn an_instance_that_may_be_kept_among_unknown_keys_still_fires_triggers() {
    let text = r#"
variable "n" {}
resource "terraform_data" "a" {
  count = «1|var.n»
  input = «1|2»
}
resource "terraform_data" "b" {
  lifecycle { replace_triggered_by = [terraform_data.a] }
}"#;
    expect(text, &["delete? a[0]", "update? a[*]", "replace? b"]);
}

#[test]
fn an_update_or_a_move_does_not_hide_that_unknown_keys_may_go() {
    let updated = r#"
variable "on" {}
resource "terraform_data" "a" {
  count = var.on ? «2|1» : 0
  input = «1|2»
}
resource "terraform_data" "b" {
  lifecycle { replace_triggered_by = [terraform_data.a] }
}"#;
    expect(updated, &["delete? a[*]", "replace? b"]);
    let renamed = "variable \"on\" {}\nresource \"terraform_data\" \"«a|b»\" { count = var.on ? «2|1» : 0 }\n";
    expect(&format!("{renamed}«|{}»", moved("terraform_data.a", "terraform_data.b")), &["delete? b[*] from a[*]"]);
}

#[test]
fn adding_to_unknown_keys_destroys_nothing() {
    let text = r#"
variable "names" {}
resource "aws_ecr_repository" "a" {
  for_each = toset(concat(var.names, ["api"«|, "web"»]))
  name     = each.key
}
resource "aws_ecr_repository_policy" "a" { repository = aws_ecr_repository.a["api"].id }"#;
    expect(text, &["create? aws_ecr_repository.a[*]"]);
    expect(&text.replace("«|, \"web\"»", "«, \"web\"|»"), &["delete? aws_ecr_repository.a[*]"]);
}

const REMOTE: &str = "module \"vpc\" {\nsource = \"acme/vpc/aws\"\nversion = \"1.0.0\"\ncidr = \"10.0.0.0/16\"\n}
resource \"aws_subnet\" \"a\" { vpc_id = module.vpc.id }\n";

#[test]
fn a_remote_call_is_seen_to_change_move_or_go() {
    expect(&REMOTE.replace("1.0.0", "«1|2».0.0"), &["update? module.vpc"]);
    expect(&REMOTE.replace("10.0", "10.«0|1»"), &["update? module.vpc"]);
    let renamed = REMOTE.replace("\"vpc\"", "\"«vpc|net»\"").replace("module.vpc", "module.«vpc|net»");
    expect(&renamed, &["create module.net", "delete module.vpc", "replace? aws_subnet.a for vpc_id"]);
    expect(&format!("{renamed}«|{}»", moved("module.vpc", "module.net")), &["move module.net from module.vpc"]);
}

#[test]
fn moves_into_and_out_of_a_remote_module_are_taken_at_their_word() {
    let inside = "module.vpc.aws_vpc.this[0]";
    let into = format!("{REMOTE}«resource \"aws_vpc\" \"a\" {{}}|{}»", moved("aws_vpc.a", inside));
    expect(&into, &["move? module.vpc.aws_vpc.this[0] from aws_vpc.a"]);
    let out = format!("{REMOTE}«|resource \"aws_vpc\" \"a\" {{}}\n{}»", moved(inside, "aws_vpc.a"));
    expect(&out, &["move? aws_vpc.a from module.vpc.aws_vpc.this[0]"]);
}

#[test]
fn a_source_with_credentials_is_masked() {
    let text = "module \"a\" { source = \"git::https://bot:hunter2@example.com/a.git?ref=«v1|v2»\" }";
    assert_eq!(expect(text, &["update? module.a"])[0].attributes[0].shown(), ["(sensitive)", "(sensitive)"]);
}

#[test]
fn an_unknown_alone_never_makes_a_difference_certain() {
    let with = |resource: &str| {
        format!("variable \"a\" {{}}\nvariable \"b\" {{}}\nresource \"aws_vpc\" \"a\" {{}}\n{resource}")
    };
    let tagged = |tag: &str| with(&format!("resource \"aws_sqs_queue\" \"a\" {{ tags = {{ a = 1«|, b = {tag}» }} }}"));
    expect(&tagged("var.a"), &["update? aws_sqs_queue.a"]);
    expect(&tagged("aws_vpc.a.id"), &["update aws_sqs_queue.a"]);

    let allowing = |actions: &str| {
        with(&format!(
            "resource \"aws_iam_policy\" \"a\" {{ policy = jsonencode({{ Statement = [{{ Action = [{actions}] }}] }}) }}"
        ))
    };
    for actions in [r#""a", "b", "c", var.«a|b»"#, r#""a", "b", «"c"|var.a»"#, r#""a"«|, var.a»"#] {
        expect(&allowing(actions), &["update? aws_iam_policy.a"]);
    }
    expect(&allowing(r#""a", "b"«|, "c"»"#), &["update aws_iam_policy.a"]);
}
