use infralint_address::Endpoint;
use infralint_catalog::role;
use infralint_core::{Change, Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Import, Instance};
use infralint_identity::is_state_only;
use infralint_migration::{Handover, Heir, Likeness, Transfer};
use infralint_scan::Entry;

use crate::source::own_line;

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
            // An object whose twin appears in another root is for the refactoring rules to judge.
            let is_at_stake = |transfer: &&Transfer<'_>| {
                let address = &transfer.instance.address;
                context.config().is_stateful(address)
                    && !change.prediction.twins().explains(handover.old, &Endpoint::Resource(address.clone()))
            };
            let mut at_stake: Vec<&Transfer<'_>> = handover.transfers.iter().filter(is_at_stake).collect();
            let order = |it: &Instance| (it.address.is_symbolic(), role(it.kind()).is_none(), role(it.kind()));
            at_stake.sort_by_key(|transfer| order(transfer.instance));
            let (orphans, mut declared): (Vec<_>, Vec<_>) = at_stake.into_iter().partition(|it| is_orphan(it));
            let name = handover.old.deployment.name();

            if let Some(first) = orphans.first() {
                // A remote module's resources are not in sight.
                let has_remote = |new: &&Evaluation| new.modules.iter().any(|module| module.opaque.is_some());
                let is_in_sight = is_all_read && !handover.successors.iter().any(has_remote);
                let finding = orphaned(&name, handover.old, &orphans);
                context.report(finding.certain(is_in_sight && !first.instance.address.is_symbolic()));
            } else if context.config().layout.is_legacy(handover.old.root()) {
                let has_begun = has_begun(change, &handover);
                declared.retain(|transfer| awaits_import(change, &handover, transfer, has_begun));
                let finding = not_handed_over(&name, handover.old, &declared);
                finding.into_iter().for_each(|finding| context.report(finding.certain(!has_begun)));
            }
        }
    }
}

/// The base's deployments whose state nothing uses any more, because their root or their file of values is gone.
fn deleted<'a>(change: &Change<'a>) -> Vec<&'a Evaluation> {
    let abandoned = change.prediction.plans.iter().filter(|plan| plan.head.is_none());
    let is_deleted = |old: &&Evaluation| {
        let remaining = change.head.layout().deployments_of(old.root());
        let is_lost = |path| {
            change.base.snapshot().entry(path) == Entry::File && change.head.snapshot().entry(path) == Entry::Missing
        };
        let read_by_unit = old.deployment.unit.iter().flat_map(|unit| &unit.reads);
        let lost_file = old.deployment.var_files.iter().chain(read_by_unit).any(is_lost);
        remaining.is_empty() || lost_file && remaining.iter().all(|it| it.environment != old.deployment.environment)
    };
    abandoned.filter_map(|plan| plan.base.as_deref()).filter(is_deleted).collect()
}

fn is_orphan(transfer: &Transfer<'_>) -> bool {
    match &transfer.heir {
        Heir::None => true,
        Heir::One(owner) => owner.likeness == Likeness::Renamed,
        Heir::Several(_) => false,
    }
}

/// The `import` blocks of a new deployment, with those that the change deletes because they have been applied.
fn imports<'a>(change: &Change<'a>, new: &'a Evaluation) -> impl Iterator<Item = &'a Import> + use<'a> {
    let plan = change.prediction.plans.iter().find(|plan| plan.head.as_deref().is_some_and(|it| std::ptr::eq(it, new)));
    plan.and_then(|plan| plan.base.as_deref()).into_iter().chain([new]).flat_map(|it| &it.imports)
}

/// Whether the source shows that any part of a hand-over was carried out.
fn has_begun<'a>(change: &Change<'a>, handover: &Handover<'a>) -> bool {
    !handover.releases.is_empty() || handover.successors.iter().any(|new| imports(change, new).next().is_some())
}

/// Whether a new root declares the object, and nothing shows that its state has it.
fn awaits_import<'a>(change: &Change<'a>, handover: &Handover<'a>, transfer: &Transfer<'a>, has_begun: bool) -> bool {
    // `terraform state mv` leaves no trace in the source, so it is taken to have been run along with the imports.
    let was_moved = has_begun && is_state_only(transfer.instance.kind());
    transfer.owner().is_some_and(|owner| {
        let is_imported = owner.import.is_some() || imports(change, owner.evaluation).any(|it| it.to == *owner.address);
        !was_moved && !is_imported && !handover.shares_state_with(owner.evaluation)
    })
}

/// One finding for a root, which names the first of its `orphans`.
fn orphaned(name: &str, old: &Evaluation, orphans: &[&Transfer<'_>]) -> Finding {
    let message = format!(
        "`{name}` is deleted, but no root declares or imports its {}, which nothing would manage any more",
        first_or_others(orphans)
    );
    finding(old, orphans, message)
        .help("Restore it until a new root has imported what it holds, or destroy that there first.")
}

fn not_handed_over(name: &str, old: &Evaluation, declared: &[&Transfer<'_>]) -> Option<Finding> {
    let owner = declared.first()?.owner()?;
    let new = owner.evaluation.root();
    let message = format!(
        "`{name}` is deleted, but nothing has imported or released its {}, which `{new}` would create anew",
        first_or_others(declared)
    );
    let finding = finding(old, declared, message).help(
        "Restore it and follow the steps of `infralint migration`. If a plan of the new root already shows no changes, \
         take this root off `[migration] legacy` in `lint.toml`, or allow this rule.",
    );
    let places = owner.instance.iter().map(|instance| instance.location());
    Some(places.fold(finding, |finding, place| finding.related(place, format!("`{new}` declares it"))))
}

fn finding(old: &Evaluation, transfers: &[&Transfer<'_>], message: String) -> Finding {
    let finding = Finding::new(own_line(old, transfers[0].instance), message).subject(old.root().as_str());
    transfers.iter().fold(finding, |finding, transfer| finding.instance(old, transfer.instance))
}

fn first_or_others(transfers: &[&Transfer<'_>]) -> String {
    let first = &transfers[0].instance.address;
    match transfers {
        [_] => format!("`{first}`"),
        [_, other] => format!("`{first}` or `{}`", other.instance.address),
        _ => format!("`{first}` or {} more stateful resources", transfers.len() - 1),
    }
}

const EXPLANATION: &str = "\
Deleting a root's folder destroys nothing, and no plan shows it. The database and its state live on, unpatched and \
billed, until someone takes them for leftovers.

Any deleted root counts, whether or not it is marked as legacy, and so does an environment whose var-file is deleted. \
The rule is quiet on a root that only moves folder with its state, and on resources that a remaining root declares under \
the same name or imports. A resource without a name, such as a key, counts as owned when a root of its environment has \
a counterpart for it.

For a root that is still marked as legacy, a declaration elsewhere is not enough: the new root must import the object, \
before or in this change, or carry on with the old state. That is a warning if other objects were imported or released.";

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
resource "aws_s3_bucket" "exports" { bucket = "acme-exports" } # <- `aws_s3_bucket.exports` or `aws_kms_key.audit`,
resource "aws_kms_key" "main" {}
resource "aws_kms_key" "audit" {}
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
    fn a_legacy_root_needs_an_import_and_not_just_a_declaration() {
        let declared = |mark: &str| {
            format!(
                "resource \"aws_s3_bucket\" \"files\" {{ bucket = \"acme-files\" }} {mark}\n\
                 resource \"random_password\" \"db\" {{ length = 24 }}\n"
            )
        };
        let check = |old: &str, mark: &str, more: &str| {
            let (before, after) = (declared(mark), declared(""));
            let fixture = format!("--- before: {old}/main.tf\n{before}--- live/prod/main.tf\n{after}{more}");
            expect(LegacyRemovedEarly, &fixture);
        };
        let import = "import {\n  to = aws_s3_bucket.files\n  id = \"acme-files\"\n}\n";
        check("legacy", "# <- error: `legacy` is deleted, but nothing has imported", "");
        check("legacy", "", import);
        check("legacy", "", &format!("--- before: live/prod/imports.tf\n{import}"));
        check("platform", "", "");
    }

    #[test]
    fn an_environment_goes_with_its_var_file() {
        expect(
            LegacyRemovedEarly,
            r#"
--- app/main.tf
variable "environment" {}
resource "aws_s3_bucket" "exports" { bucket = "acme-${var.environment}" } # <- `app:qa` is deleted
--- app/dev.tfvars
environment = "dev"
--- app/prod.tfvars
environment = "prod"
--- before: app/qa.tfvars
environment = "qa"
"#,
        );
    }

    #[test]
    fn an_environment_goes_with_the_file_that_its_unit_reads() {
        expect(
            LegacyRemovedEarly,
            r#"
--- app/terragrunt.hcl
inputs = read_terragrunt_config("../vars/${get_env("ENV")}.hcl").locals
--- app/main.tf
variable "name" {}
resource "aws_s3_bucket" "exports" { bucket = var.name } # <- `app:prod` is deleted
--- vars/dev.hcl
locals { name = "acme-dev" }
--- before: vars/prod.hcl
locals { name = "acme-prod" }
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
