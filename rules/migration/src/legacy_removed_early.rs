use infralint_core::eval::Evaluation;
use infralint_core::{Change, Context, Finding, Metadata, Rule, Severity};
use infralint_migration::{Handover, Heir, Likeness};

pub(crate) struct LegacyRemovedEarly;

impl Rule for LegacyRemovedEarly {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new(
            "legacy-removed-early",
            Severity::Error,
            "A root is deleted while stateful resources of its state have no new owner.",
        )
        .explained(EXPLANATION, BAD, GOOD)
        .on_changes()
    }

    fn check_change(&self, change: &Change<'_>, context: &mut Context<'_>) {
        let remaining: Vec<&Evaluation> = change.head.deployed().map(|it| &**it).collect();
        let is_all_read = remaining.iter().all(|evaluation| evaluation.is_complete());
        for handover in Handover::between(&deleted(change), &remaining) {
            // A remote module's resources are not in sight.
            let has_remote = |new: &&Evaluation| new.modules.iter().any(|module| module.opaque.is_some());
            let is_certain = is_all_read && !handover.successors.iter().any(has_remote);
            for transfer in &handover.transfers {
                let (instance, root) = (transfer.instance, handover.old.root());
                let has_owner = match &transfer.heir {
                    Heir::None => false,
                    Heir::One(owner) => owner.likeness != Likeness::Renamed,
                    Heir::Several(owners) => owners.iter().any(|owner| owner.likeness != Likeness::Renamed),
                };
                if has_owner || !context.config().is_stateful(&instance.address) {
                    continue;
                }
                let message = format!(
                    "`{root}` is deleted, but no root declares or imports its `{}`, which would be left with nothing \
                     to manage it.",
                    instance.address.resource
                );
                let call = handover.old.calls_to(&instance.address.module).last().map(|call| call.section.header());
                let finding = Finding::new(call.unwrap_or_else(|| instance.location()), message)
                    .help("Restore the root until a new one has imported the resource, or destroy it there first.")
                    .subject(format!("{root} {}", instance.address.resource))
                    .certain(is_certain && !instance.address.is_symbolic());
                context.report(finding.instance(handover.old, instance));
            }
        }
    }
}

/// The base's deployments whose root is gone, and whose state no other root carries on with.
fn deleted<'a>(change: &Change<'a>) -> Vec<&'a Evaluation> {
    let abandoned = change.prediction.plans.iter().filter(|plan| plan.head.is_none());
    let old = abandoned.filter_map(|plan| plan.base.as_deref());
    old.filter(|old| change.head.layout().deployments_of(old.root()).is_empty()).collect()
}

const EXPLANATION: &str = "\
Deleting a root's folder destroys nothing, and no plan shows it. The database and its state live on, unpatched and \
billed, until someone takes them for leftovers.

Any deleted root counts, whether or not it is marked as legacy. The rule is quiet on a root that only moves folder with \
its state, and on resources that a remaining root declares under the same name or imports. A resource without a name, \
such as a key, counts as owned when a root of its environment has a counterpart for it.";

const BAD: &str = r#"
--- before: platform/main.tf
resource "aws_s3_bucket" "exports" { # <-
  bucket = "acme-exports"
}
--- live/prod/main.tf
resource "aws_sqs_queue" "jobs" {
  name = "jobs"
}
"#;

const GOOD: &str = r#"
--- before: platform/main.tf
resource "aws_s3_bucket" "exports" {
  bucket = "acme-exports"
}
--- live/prod/main.tf
resource "aws_s3_bucket" "exports" {
  bucket = "acme-exports"
}

import {
  to = aws_s3_bucket.exports
  id = "acme-exports"
}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::LegacyRemovedEarly;

    #[test]
    fn a_counterpart_owns_only_what_has_no_name_and_is_of_its_environment() {
        expect(
            LegacyRemovedEarly,
            r#"
--- before: old/prod/main.tf
resource "aws_s3_bucket" "exports" { bucket = "acme-exports" } # <- error
resource "aws_kms_key" "main" {}
resource "aws_kms_key" "audit" {} # <- error
resource "aws_iam_role" "app" { name = "app" }
--- live/prod/main.tf
resource "aws_s3_bucket" "exports" { bucket = "acme-reports" }
resource "aws_kms_key" "main" {}
--- live/dev/main.tf
resource "aws_kms_key" "audit" {}
"#,
        );
    }

    #[test]
    fn quiet_on_a_root_that_moves_with_its_state() {
        let backend = "terraform {\n  backend \"gcs\" { bucket = \"state\" }\n}";
        let bucket = r#"resource "google_storage_bucket" "a" { name = "acme" }"#;
        expect(
            LegacyRemovedEarly,
            &format!("--- before: a/main.tf\n{backend}\n{bucket}\n--- after: b/main.tf\n{backend}\n"),
        );
    }

    #[test]
    fn a_remote_module_in_the_successor_makes_it_doubtful() {
        expect(
            LegacyRemovedEarly,
            r#"
--- before: store/main.tf
resource "aws_s3_bucket" "exports" { bucket = "acme-exports" } # <- warning
--- live/prod/store/main.tf
module "exports" { source = "acme/bucket/aws" }
"#,
        );
    }
}
