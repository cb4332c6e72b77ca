use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Project};
use infralint_plan::{Refusal, RefusalKind, refusals};
use rayon::prelude::*;

pub(crate) struct InvalidMoved;

impl Rule for InvalidMoved {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("invalid-moved", Severity::Error, "Terraform would refuse a `moved` block.").explained(
            EXPLANATION,
            BAD,
            GOOD,
        )
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let evaluations: Vec<_> = project.judged().collect();
        let findings = evaluations.par_iter().flat_map_iter(|evaluation| {
            refusals(project, evaluation).into_iter().filter_map(|refusal| finding(refusal, evaluation))
        });
        findings.collect::<Vec<_>>().into_iter().for_each(|finding| context.report(finding));
    }
}

fn finding(refusal: Refusal, evaluation: &Evaluation) -> Option<Finding> {
    let finding = Finding::new(refusal.location, format!("Terraform refuses to plan: {}", refusal.message));
    let other = if refusal.kind == RefusalKind::MovedStillDeclared { "declared here" } else { "the other move" };
    let finding = refusal.other.into_iter().fold(finding, |finding, location| finding.related(location, other));
    Some(finding.help(advice(refusal.kind)?).environment(evaluation))
}

/// What to do about a refusal, if it is about a `moved` block.
pub(crate) fn advice(kind: RefusalKind) -> Option<&'static str> {
    Some(match kind {
        RefusalKind::MoveAddress => "Give `from` and `to` an address each, such as `aws_subnet.private[\"a\"]`.",
        RefusalKind::MoveToNothing => {
            "To stop managing the object and keep it, write a `removed` block with the same `from` and \
             `lifecycle { destroy = false }`. To destroy it, delete this block."
        }
        RefusalKind::MoveToItself => "Put the old address in `from`, or delete the block.",
        RefusalKind::MoveBetweenKinds => "Name the same kind of thing at both ends, such as `module.net.aws_vpc.main`.",
        RefusalKind::UnrelatedType => {
            "Let go of the object with a `removed` block, and adopt it with an `import` block."
        }
        RefusalKind::MovedStillDeclared => {
            "Check that `from` is the old address and `to` the new. If the old name is back in use, delete this block."
        }
        RefusalKind::TwoDestinations => "Keep one of the two, or chain them: the second starts where the first ends.",
        RefusalKind::TwoSources => "Chain them: move the older address to the newer, and that one to the target.",
        RefusalKind::MoveCycle => "Keep only the moves that lead to the addresses which are declared now.",
        _ => return None,
    })
}

const EXPLANATION: &str = "\
`terraform plan` stops on a `moved` block whose `to` is empty or `null`, whose source is still declared, or that turns \
a resource into a module or an unrelated type. It also stops on two blocks with one source or one target, and on a \
cycle. Some of these show only in the environments whose inputs still declare the source.

Changes of type that a provider supports, and those of providers that the catalogue lacks, are left alone.";

const BAD: &str = r#"
--- main.tf
moved {
  from = aws_security_group.legacy
  to   = null # <- write a `removed` block
}
"#;

const GOOD: &str = r#"
--- main.tf
removed {
  from = aws_security_group.legacy

  lifecycle {
    destroy = false
  }
}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::InvalidMoved;

    #[test]
    fn names_the_environments_that_still_declare_the_source() {
        let findings = expect(
            InvalidMoved,
            r#"
--- main.tf
variable "queues" {}

resource "aws_sqs_queue" "this" { for_each = toset(var.queues) }

moved {
  from = aws_sqs_queue.this["jobs"] # <- still declared
  to   = aws_sqs_queue.this["tasks"]
}
--- dev.tfvars
queues = ["tasks"]
--- prod.tfvars
queues = ["jobs"]
"#,
        );
        assert!(findings[0].environments.iter().map(|name| &**name).eq(["prod"]));
    }

    #[test]
    fn judges_a_module_that_nothing_calls() {
        expect(
            InvalidMoved,
            r#"
--- modules/queue/main.tf
resource "aws_sqs_queue" "this" {}
resource "terraform_data" "hook" {}

moved {
  from = aws_sns_topic.this
  to   = aws_sqs_queue.this # <- cannot turn
}
moved {
  from = null_resource.hook
  to   = terraform_data.hook
}
"#,
        );
    }
}
