use infralint_eval::Project;
use infralint_module::ProblemKind;

use crate::{Context, Metadata, Rule, Severity};

pub(super) struct LimitExceeded;

impl Rule for LimitExceeded {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("limit-exceeded", Severity::Warning, "Something is too large or too deep to analyse.").explained(
            EXPLANATION,
            BAD,
            GOOD,
        )
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        super::report_problems(
            project,
            ProblemKind::Limit,
            "This part is taken as unknown, and the rest is checked. Make it smaller, or exclude it.",
            context,
        );
    }
}

const EXPLANATION: &str = "\
infralint has limits, far above ordinary use, on the size of files and values, on nesting and on the number of \
instances, so that no input can stall a hook or a CI job. What lies past one is unknown, and this finding says so, \
because a part that was not checked must not pass for a clean one.";

const BAD: &str = r#"
--- main.tf
resource "aws_sqs_queue" "shard" {
  count = 2000000000 # <-
}
"#;

const GOOD: &str = r#"
--- main.tf
resource "aws_sqs_queue" "shard" {
  count = 20
}
"#;
