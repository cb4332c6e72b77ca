use infralint_core::{Change, Context, Finding, Metadata, Rule, Severity};
use infralint_expr::Value;
use infralint_layout::Deployment;
use infralint_plan::{Action, Plan, StateChange, changed_line};
use infralint_scan::{Location, Range};

pub(crate) struct StateAddressChanged;

impl Rule for StateAddressChanged {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("state-address-changed", Severity::Error, "A deployment's state address changes.")
            .explained(EXPLANATION, BAD, GOOD)
            .on_changes()
    }

    fn check_change(&self, change: &Change<'_>, context: &mut Context<'_>) {
        let findings = change.prediction.plans.iter().filter_map(|plan| finding(plan, change));
        findings.for_each(|finding| context.report(finding));
    }
}

fn finding(plan: &Plan, change: &Change<'_>) -> Option<Finding> {
    let (base, head) = (plan.predecessor.as_ref()?, plan.head.as_ref()?);
    let StateChange { old, new, setting, .. } = plan.state_change()?;
    let had_objects = !base.instances.is_empty() || base.modules.iter().any(|module| module.opaque.is_some());
    // A deployment that imports all it declares is meant to start from nothing.
    if !had_objects || plan.changes.iter().all(|change| change.action != Action::Create) {
        return None;
    }

    let location = cause(setting, &head.deployment).or_else(|| plan.changes.first()?.location.clone())?;
    let message = format!(
        "the state moves from `{old}` to `{new}`, so Terraform would start from nothing and create everything again"
    );
    let [was_local, is_local] = [base, head].map(|it| it.deployment.remote_backend().is_none());
    let help = match (was_local, is_local) {
        (true, true) => "Move the state file with the root, or give the root a remote backend first.",
        _ => "Restore the old address, or copy the state with `terraform init -migrate-state` before the next plan.",
    };
    // Leaving a local file is the usual way to adopt a backend, and `init` offers to copy it.
    let finding = Finding::new(location, message).help(help).certain(!was_local || is_local);
    let before = base.deployment.backend.iter().filter(|backend| backend.location.path() != finding.location.path());
    let before: Vec<_> = before.map(|backend| backend.location.clone()).collect();
    let finding = before.into_iter().fold(finding, |finding, at| finding.related(at, "the old backend"));
    // A unit's key is usually made from its folder, in a file that did not change.
    let has_moved = base.root() != head.root();
    let units = [(base, change.base, "the unit was here"), (head, change.head, "and has moved here")];
    let places = units.into_iter().filter(|_| has_moved).filter_map(|(evaluation, project, label)| {
        let file = project.snapshot().read(&evaluation.root().join("terragrunt.hcl")).ok()?;
        Some((file.at(Range::default()), label))
    });
    Some(places.fold(finding, |finding, (at, label)| finding.related(at, label)).environment(head))
}

/// The changed setting among those that choose the state, or else the backend's block.
fn cause(setting: Option<[Value; 2]>, new: &Deployment) -> Option<Location> {
    let backend = new.backend.as_ref()?;
    let line = setting.and_then(|[old, new]| {
        // A key that is made from the folder changes though no line does.
        let is_in_block = |place: &Location| place.path() == backend.location.path();
        changed_line(&old, &new).or_else(|| new.origin().hops().into_iter().map(|hop| hop.location).find(is_in_block))
    });
    Some(line.unwrap_or_else(|| backend.location.clone()))
}

const EXPLANATION: &str = "\
Terraform knows its resources only by the state's address. At a new address the state is empty: the plan creates \
everything again, which fails on names that are taken or makes duplicates, and nothing manages the originals.

A root may move to another folder as long as its address stays. Mind addresses that are made from the folder: a local \
state file, and Terragrunt's `path_relative_to_include()`. Where an address is only partly known, it is enough that a known part differs. Going from a local \
file to a remote backend is a warning, since `terraform init` offers to copy the state.";

const BAD: &str = r#"
--- main.tf
resource "aws_s3_bucket" "files" {}
--- before: backend.tf
terraform {
  backend "s3" {
    bucket = "acme-state"
    key    = "prod.tfstate"
  }
}
--- after: backend.tf
terraform {
  backend "s3" {
    bucket = "acme-state"
    key    = "live/prod.tfstate" # <- error: the state moves from `s3://acme-state/prod.tfstate`
  }
}
"#;

const GOOD: &str = r#"
--- before: prod/main.tf
terraform {
  backend "s3" {
    bucket = "acme-state"
    key    = "prod.tfstate"
  }
}
resource "aws_s3_bucket" "files" {}
--- after: live/prod/main.tf
terraform {
  backend "s3" {
    bucket = "acme-state"
    key    = "prod.tfstate"
  }
}
resource "aws_s3_bucket" "files" {}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::*;

    #[test]
    fn a_root_is_known_again_in_another_folder() {
        let (before, after) = GOOD.split_at(GOOD.find("--- after").unwrap());
        expect(
            StateAddressChanged,
            &format!("{before}{}", after.replace("\"acme-state\"", "\"acme-live\" # <- error")),
        );
    }

    #[test]
    fn a_local_state_stays_behind() {
        let fixture = r#"
--- before: prod/main.tf
resource "aws_s3_bucket" "files" {}
--- after: live/prod/main.tf
resource "aws_s3_bucket" "files" {} # <- Move the state file
"#;
        expect(StateAddressChanged, fixture);
    }

    #[test]
    fn adopting_a_backend_is_a_warning() {
        let fixture = r#"
--- prod/main.tf
resource "aws_s3_bucket" "files" {}
--- after: prod/backend.tf
terraform {
  backend "gcs" { bucket = "acme-state" } # <- warning
}
"#;
        expect(StateAddressChanged, fixture);
    }

    #[test]
    fn an_address_that_becomes_partial_is_not_known_to_change() {
        expect(StateAddressChanged, &BAD.replace("key    = \"live/prod.tfstate\" # <-", "#"));
    }

    #[test]
    fn a_known_key_is_enough() {
        let partial =
            BAD.replace("    bucket = \"acme-state\"\n", "").replace("`s3://acme-state/prod.tfstate`", "`s3 { key");
        expect(StateAddressChanged, &partial);
    }

    #[test]
    fn a_unit_that_moves_is_shown_in_both_places() {
        let fixture = r#"
--- root.hcl
remote_state {
  backend = "s3"
  config  = { bucket = "acme-state", key = "${path_relative_to_include()}/state" } # <-
}
--- before: prod/files/terragrunt.hcl
include { path = find_in_parent_folders("root.hcl") }
--- before: prod/files/main.tf
resource "aws_s3_bucket" "files" { bucket = "acme-files" }
--- after: prod/media/terragrunt.hcl
include { path = find_in_parent_folders("root.hcl") }
--- after: prod/media/main.tf
resource "aws_s3_bucket" "files" { bucket = "acme-files" }
"#;
        let findings = expect(StateAddressChanged, fixture);
        let related: Vec<_> = findings[0].related.iter().map(|it| it.location.path().as_str()).collect();
        assert_eq!(related, ["prod/files/terragrunt.hcl", "prod/media/terragrunt.hcl"]);
    }
}
