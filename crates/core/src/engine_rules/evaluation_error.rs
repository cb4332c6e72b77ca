use infralint_eval::Project;
use infralint_module::ProblemKind;

use crate::{Context, Metadata, Rule, Severity};

pub(super) struct EvaluationError;

impl Rule for EvaluationError {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("evaluation-error", Severity::Error, "Terraform would certainly refuse to plan a deployment.")
            .explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        super::report_problems(project, ProblemKind::Invalid, "Mend this first: `terraform plan` stops here.", context);
    }
}

const EXPLANATION: &str = "\
`terraform validate` checks one folder without its inputs, so it misses a map key that only production lacks, a value \
that fails its validation, or a reference that a refactoring left behind in a module. infralint evaluates every \
deployment with its own inputs.

It stays quiet where the refusal is not certain: under an unknown condition or `count`, in a module with a file that \
does not parse, on a file that a build step may write, and where a root variable with a blank default may be set by CI.";

const BAD: &str = r#"
--- main.tf
variable "environment" {}

locals {
  sizes = { dev = "db.t3.micro" }
  size  = local.sizes[var.environment] # <-
}
--- dev.tfvars
environment = "dev"
--- prod.tfvars
environment = "prod"
"#;

const GOOD: &str = r#"
--- main.tf
variable "environment" {}

locals {
  sizes = { dev = "db.t3.micro", prod = "db.r6g.large" }
  size  = local.sizes[var.environment]
}
--- dev.tfvars
environment = "dev"
--- prod.tfvars
environment = "prod"
"#;
