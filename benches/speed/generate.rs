//! A healthy repository of any size.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// Each has a root in every environment, and reads the state of that environment's first.
    pub(crate) services: usize,
    pub(crate) environments: usize,
    /// How many queues and buckets each root has.
    pub(crate) instances: usize,
}

const MODULE: &str = r#"variable "environment" { type = string }
variable "name" { type = string }
variable "upstream" { type = string }
variable "shards" { type = number }

locals {
  prefix = "acme-${var.name}-${var.environment}"
  tags   = { Environment = var.environment, Upstream = var.upstream }
}

resource "aws_sqs_queue" "shard" {
  count = var.shards
  name  = format("%s-%03d", local.prefix, count.index)
  tags  = merge(local.tags, { Shard = count.index })
}

resource "aws_s3_bucket" "shard" {
  for_each = { for queue in aws_sqs_queue.shard : queue.name => queue.arn }
  bucket   = each.key
  tags     = merge(local.tags, { Queue = each.value })

  lifecycle {
    prevent_destroy = true
  }
}

output "prefix" { value = local.prefix }
"#;

const ROOT: &str = r#"terraform {
  backend "s3" {
    bucket       = "acme-state"
    key          = "ENVIRONMENT/SERVICE.tfstate"
    use_lockfile = true
  }
}

variable "shards" { type = number }

data "terraform_remote_state" "first" {
  backend = "s3"
  config  = { bucket = "acme-state", key = "ENVIRONMENT/service0.tfstate" }
}

module "service" {
  source      = "../../../modules/service"
  environment = "ENVIRONMENT"
  name        = "SERVICE"
  shards      = var.shards
  upstream    = data.terraform_remote_state.first.outputs.prefix
}

output "prefix" { value = module.service.prefix }
"#;

/// A git repository with everything committed.
pub(crate) fn repository(size: Size) -> TempDir {
    let top = TempDir::new().unwrap();
    let write = |folder: &str, name: &str, text: &str| {
        fs::create_dir_all(top.path().join(folder)).unwrap();
        fs::write(top.path().join(folder).join(name), text).unwrap();
    };
    write("modules/service", "main.tf", MODULE);
    for environment in (1..size.environments).map(|number| format!("dev{number}")).chain(["prod".to_owned()]) {
        for service in (0..size.services).map(|number| format!("service{number}")) {
            let folder = format!("live/{environment}/{service}");
            write(&folder, "main.tf", &ROOT.replace("ENVIRONMENT", &environment).replace("SERVICE", &service));
            write(&folder, "terraform.tfvars", &format!("shards = {}\n", size.instances));
        }
    }
    for step in
        ["init --quiet", "add --all", "-c user.name=Bench -c user.email=bench@example.com commit --quiet -m Base"]
    {
        assert!(Command::new("git").args(step.split(' ')).current_dir(&top).status().unwrap().success());
    }
    top
}
