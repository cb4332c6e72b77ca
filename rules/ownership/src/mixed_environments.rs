use infralint_catalog::{Role, role};
use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Project};
use infralint_layout::Tier;
use rayon::prelude::*;

use crate::named::{Named, Reader};

pub(crate) struct MixedEnvironments;

impl Rule for MixedEnvironments {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "One state holds stateful resources or workloads of production and of another environment.";
        Metadata::new("mixed-environments", Severity::Warning, summary).explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let reader = Reader::new(project, context.config());
        // A shared root is `environment-resource-in-shared`'s.
        let evaluations: Vec<_> = project.deployed().filter(|it| it.tier() != Some(Tier::Shared)).collect();
        let findings: Vec<_> = evaluations.into_par_iter().filter_map(|it| check(it, &reader)).collect();
        findings.into_iter().for_each(|finding| context.report(finding));
    }
}

fn check(evaluation: &Evaluation, reader: &Reader) -> Option<Finding> {
    let home = evaluation.tier().unwrap_or(Tier::Production);
    let (residents, mut strays): (Vec<Named>, Vec<Named>) =
        reader.named(evaluation).into_iter().partition(|named| named.tier == home);
    let resident = residents.first()?;
    strays.retain(|stray| !reader.is_alike_everywhere(stray));
    let stray = strays.first()?;

    let message = format!(
        "the {} `{}` shares a state with the {} `{}`, so an apply for either would put the other at risk",
        stray.noun(),
        stray.text,
        resident.noun(),
        resident.text
    );
    let finding = Finding::new(stray.location(), message)
        .help(format!(
            "Move what belongs to `{}` to a root of its own, with `removed` and `import`.",
            stray.environment()
        ))
        .instance(evaluation, stray.instance)
        .trail(&stray.name)
        .related(resident.location(), format!("this is named for `{}`", resident.environment()));
    let also = |finding: Finding, other: &Named| {
        finding.related(other.location(), format!("this is named for `{}` too", other.environment()))
    };
    // A central root commonly hands each environment its credentials and its queues.
    let is_handed_out = |stray: &Named| matches!(role(stray.instance.kind()), Some(Role::Secret | Role::Queue));
    let is_central = evaluation.environment().is_none() && strays.iter().all(is_handed_out);
    Some(strays.iter().fold(finding, also).certain(!is_central))
}

const EXPLANATION: &str = "\
A state is the unit of change. While it holds both production's database and dev's, nobody can try a change in dev \
first, a `destroy` meant for dev takes production with it, and whoever may apply dev can read production's secrets.

It goes by the evaluated names of stateful resources and workloads. Words with other meanings, such as `test` and \
`staging`, need support in a name such as `etl-staging` or `smoke-test`: a twin named for production, an input that \
carries the word, or an environment of that name.

It stays quiet on DNS, IAM and state buckets, on block labels alone, on names that span both sides, such as \
`prod-to-staging-sync`, and on a name that every environment has alike, such as `dev-portal`. It is a note where a root \
with no environment holds only secrets or queues for the lower ones.";

const BAD: &str = r#"
--- main.tf
resource "aws_db_instance" "live" {
  identifier = "orders-prod"
}

resource "aws_db_instance" "scratch" {
  identifier = "orders-dev" # <- the database `orders-dev` shares a state with the database `orders-prod`
}
"#;

const GOOD: &str = r#"
--- envs/prod/main.tf
resource "aws_db_instance" "orders" {
  identifier = "orders-prod"
}
--- envs/dev/main.tf
resource "aws_db_instance" "orders" {
  identifier = "orders-dev"
}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::*;

    #[test]
    fn a_module_called_for_another_environment_is_one_fault() {
        expect(
            MixedEnvironments,
            r#"
--- modules/app/main.tf
variable "environment" {}
resource "google_cloud_run_v2_service" "api" { name = "api-${var.environment}" }
resource "google_storage_bucket" "files" { name = "acme-${var.environment}-files" }
--- envs/test/main.tf
module "app" {
  source      = "../../modules/app"
  environment = "test"
}
module "hotfix" {
  source      = "../../modules/app"
  environment = "prod" # <- belongs to `prod`
}
"#,
        );
    }

    #[test]
    fn other_uses_of_the_words_are_left_alone() {
        expect(
            MixedEnvironments,
            r#"
--- envs/prod/main.tf
resource "aws_db_instance" "dev" { identifier = "orders-prod" }
resource "aws_lambda_function" "smoke" { function_name = "smoke-test" }
resource "aws_lambda_function" "sync" { function_name = "prod-to-dev-sync" }
resource "aws_s3_bucket" "etl" { bucket = "acme-etl-staging" }
resource "aws_s3_bucket" "state" { bucket = "acme-tfstate-dev" }
resource "aws_ebs_volume" "scratch" { tags = { Name = "app:/dev" } }
resource "aws_iam_role" "deployer" { name = "deployer-dev" }
resource "aws_route53_zone" "dev" { name = "dev.acme.io" }
"#,
        );
    }

    #[test]
    fn a_workload_named_for_staging_needs_no_such_environment() {
        expect(
            MixedEnvironments,
            r#"
--- envs/prod/main.tf
resource "aws_db_instance" "orders" { identifier = "orders-prod" }
resource "aws_ecs_cluster" "rehearsal" { name = "orders-staging" } # <-
"#,
        );
    }

    #[test]
    fn an_azure_name_needs_no_separator() {
        expect(
            MixedEnvironments,
            r#"
--- envs/prod/main.tf
resource "azurerm_storage_account" "files" { name = "acmefilesprod01" }
resource "azurerm_storage_account" "latest" { name = "acmelatest" }
resource "azurerm_storage_account" "scratch" { name = "acmescratchdev" } # <- belongs to `dev`
--- envs/dev/main.tf
provider "azurerm" {}
--- envs/test/main.tf
provider "azurerm" {}
"#,
        );
    }

    #[test]
    fn staging_may_stand_inside_a_name() {
        let production = "--- envs/prod/main.tf\nresource \"aws_db_instance\" \"a\" { identifier = \"orders-prod\" }\n";
        for stray in [
            r#"resource "aws_s3_bucket" "b" { bucket = "acme-staging-invoices" } # <-"#,
            r#"resource "aws_db_instance" "b" { identifier = "orders-stg-db" } # <-"#,
            r#"resource "aws_sqs_queue" "b" { name = "orders-stage-two" }"#,
        ] {
            expect(MixedEnvironments, &[production, stray].concat());
        }
    }

    #[test]
    fn a_name_that_every_environment_has_belongs_to_none() {
        let fixture = r#"
--- main.tf
variable "environment" {}
resource "aws_s3_bucket" "logs" { bucket = "logs-${var.environment}" }
resource "aws_sqs_queue" "jobs" { name = "dev-portal-jobs" }
--- dev.tfvars
environment = "dev"
--- prod.tfvars
environment = "prod"
"#;
        expect(MixedEnvironments, fixture);
        expect(MixedEnvironments, &fixture.replace("\"dev-portal-jobs\" }", "\"jobs-dev\" } # <-"));
    }

    #[test]
    fn a_declared_environment_counts_as_prod_does() {
        let fixture = r#"
--- lint.toml
[environments]
blue = { tier = "production" }
--- main.tf
resource "aws_db_instance" "live" { identifier = "orders-blue" }
resource "aws_db_instance" "scratch" { identifier = "reports-dev" } # <- `orders-blue`
"#;
        expect(MixedEnvironments, fixture);
    }

    #[test]
    fn a_central_root_with_a_secret_for_each_environment_gets_a_note() {
        let fixture = r#"
--- users/main.tf
resource "aws_secretsmanager_secret" "live" { name = "db-prod" }
resource "aws_secretsmanager_secret" "trial" { name = "db-dev" } # <- note
"#;
        expect(MixedEnvironments, fixture);
    }
}
