use infralint_eval::Project;
use infralint_module::ProblemKind;

use crate::{Context, Metadata, Rule, Severity};

pub(super) struct SyntaxError;

impl Rule for SyntaxError {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new(super::SYNTAX_ERROR, Severity::Error, "A file cannot be read or does not parse.").explained(
            EXPLANATION,
            BAD,
            GOOD,
        )
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        super::report_problems(
            project,
            ProblemKind::Syntax,
            "Mend the file. Until then, nothing that it declares is checked.",
            context,
        );
    }
}

const EXPLANATION: &str = "\
Terraform stops at a file that does not parse. infralint goes on with the others, but withholds every finding that \
rests on something being absent from that module, so one typo never looks like a mass deletion.";

const BAD: &str = r#"
--- main.tf
resource "aws_s3_bucket" "logs" {
  bucket = "acme-logs
}
"#;

const GOOD: &str = r#"
--- main.tf
resource "aws_s3_bucket" "logs" {
  bucket = "acme-logs"
}
"#;
