use infralint_eval::Project;
use infralint_layout::Settings;

use crate::{Fixture, Mask, Side};

/// Asserts that `hunter` is hidden in every file, and `shown` in none.
#[track_caller]
fn check(fixture: &str) {
    let project = Project::new(Fixture::parse(fixture).snapshot(Side::After), &Settings::default());
    let mask = Mask::of([&project]);
    for path in project.snapshot().files() {
        let file = project.snapshot().read(path).unwrap();
        let (plain, masked) = (file.text(), mask.apply(&file).text().clone());
        assert!(!masked.contains("hunter") && masked.len() == plain.len(), "{masked}");
        assert_eq!(masked.matches("shown").count(), plain.matches("shown").count(), "{masked}");
    }
}

#[test]
fn inputs_of_secret_variables_are_hidden_even_if_misspelt() {
    check(
        r#"
--- main.tf
variable "licence" { sensitive = true }
variable "name" { ephemeral = true }
variable "size" { default = "shown" }
module "m" {
  source   = "./shown"
  licences = "hunter"
}
resource "t_a" "x" { name = "shown" }
--- terraform.tfvars
license = "hunter"
size    = "shown"
--- other.auto.tfvars.json
{"stray": "shown", "name": "hunter"}
--- env/prod/tfvars.json
{"stray": "shown", "license": "hunter"}
--- .github/workflows/ci.yml
env: { TF_VAR_licence: hunter }
"#,
    );
}

#[test]
fn arguments_that_are_made_for_secrets_are_hidden() {
    check(
        r#"
--- main.tf
import {
  to = module.db.random_password.main
  id = "hunter"
}
import {
  to = aws_s3_bucket.logs
  id = "shown"
}
resource "kubernetes_secret" "app" {
  type = "shown"
  data = { any = "%{if true}hunter%{endif}" }
}
resource "helm_release" "app" {
  set_sensitive {
    name  = "shown"
    value = "hunter"
  }
  values   = ["[db]\npassword = hunter\nhost = shown"]
  password = random_password.shown.result # was: --password hunter
}
"#,
    );
}

#[test]
fn a_file_that_does_not_parse_shows_no_default_and_no_secret() {
    check(
        r#"
--- main.tf
variable "shown" {
  default = [
    "hunter",
  ]
  type = list(strin g)
}
resource "t_a" "x" {
  private_key = <<KEY
hunter
KEY
  bucket = "shown
}
--- terraform.tfvars
shown = <<E
hunter
E
other = hunter two
"#,
    );
}

#[test]
fn a_secret_is_hidden_where_another_file_repeats_it() {
    check(
        r#"
--- dev/main.tf
provider "t" {}
resource "t_a" "x" {
  password = "hunter2"
  secret   = "plain"
}
--- prod/main.tf
provider "t" {}
resource "t_a" "x" { note = "shown hunter2" }
"#,
    );
}
