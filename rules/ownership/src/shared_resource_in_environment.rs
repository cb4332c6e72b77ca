use std::sync::Arc;

use infralint_catalog::Role;
use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Instance, Project, Reference, Referent, Sought, environments_overlap};
use infralint_identity::own_environment;
use infralint_layout::{Tier, names};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const HELP: &str = "Move it to a shared root, with `removed` and `import`, or give each environment its own.";

pub(crate) struct SharedResourceInEnvironment;

/// A registry, zone or network and the deployment that creates it.
struct Facility<'a> {
    owner: &'a Evaluation,
    instance: &'a Instance,
    role: Role,
}

impl Rule for SharedResourceInEnvironment {
    fn metadata(&self) -> Metadata<'_> {
        let summary =
            "An environment's root owns a shared-only resource, or one that another environment uses by name.";
        Metadata::new("shared-resource-in-environment", Severity::Warning, summary).explained(EXPLANATION, BAD, GOOD)
    }

    fn check_deployment(&self, evaluation: &Evaluation, context: &mut Context<'_>) {
        let listed = &context.config().shared_only;
        if listed.is_empty() || own_environment(evaluation).is_none() {
            return;
        }
        let finding = |location, name: String| {
            Finding::new(location, format!("`{name}` is shared-only in `lint.toml`, but an environment would own it"))
                .help("Move it to a shared root, with `removed` and `import`, and read it from there.")
        };
        let modules = evaluation.modules.iter().filter(|it| listed.matches_module(&it.address));
        for module in modules.filter(|it| !it.address.is_symbolic()) {
            let is_outermost = module.address.parent().is_some_and(|caller| !listed.matches_module(&caller));
            if let Some(call) = module.call.as_ref().filter(|_| is_outermost) {
                context.report(finding(call.section.header(), module.address.to_string()));
            }
        }
        for instance in evaluation.instances.iter().filter(|it| !it.address.is_symbolic()) {
            if listed.matches(&instance.address) && !listed.matches_module(&instance.address.module) {
                let name = instance.address.resource.to_string();
                context.report(finding(instance.location(), name).instance(evaluation, instance));
            }
        }
    }

    fn prepare(&self, evaluation: &Evaluation) {
        if own_environment(evaluation).is_some() {
            evaluation.index_references();
        }
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let facilities = facilities_by_name(project);
        let sought = Sought::new(facilities.keys());
        let users: Vec<_> = project.deployed().filter(|it| own_environment(it).is_some()).collect();
        let check = |user: &Arc<Evaluation>| {
            user.references_to(&sought)
                .iter()
                .filter_map(|it| borrowed(user, it, facilities.get(bare(&it.name))?))
                .collect::<Vec<_>>()
        };
        if !facilities.is_empty() {
            let findings: Vec<_> = users.into_par_iter().with_max_len(8).flat_map_iter(check).collect();
            findings.into_iter().for_each(|finding| context.report(finding));
        }
    }
}

/// A zone's name may end in a dot.
fn bare(name: &str) -> &str {
    name.trim_end_matches('.')
}

fn facilities_by_name(project: &Project) -> FxHashMap<String, Vec<Facility<'_>>> {
    let mut facilities: FxHashMap<String, Vec<Facility>> = FxHashMap::default();
    for owner in project.deployed() {
        for instance in &owner.instances {
            if let Some(role @ (Role::Registry | Role::DnsZone | Role::Network)) =
                infralint_catalog::role(instance.kind())
                && let Some(name) = instance.given_name().and_then(|name| name.to_text())
            {
                facilities.entry(bare(&name).to_owned()).or_default().push(Facility { owner, instance, role });
            }
        }
    }
    facilities
}

/// The finding, if `reference` can only mean what another environment owns.
fn borrowed(user: &Evaluation, reference: &Reference, namesakes: &[Facility]) -> Option<Finding> {
    let ours = own_environment(user)?;
    let is_foreign = |facility: &Facility| {
        !facility.instance.address.is_symbolic()
            && !facility.owner.deployment.is_legacy
            && own_environment(facility.owner).is_some_and(|theirs| !environments_overlap(ours, theirs))
    };
    let candidates: Vec<(&Facility, Option<bool>)> = (namesakes.iter())
        .filter(|facility| reference.is_for(facility.role))
        .map(|facility| (facility, reference.reaches(user, facility.instance)))
        .filter(|(_, reaches)| *reaches != Some(false))
        .map(|(facility, reaches)| is_foreign(facility).then_some((facility, reaches)))
        .collect::<Option<_>>()?;
    // With no proof of one account, the user could have a namesake from a module that is not at hand.
    let is_sole = || {
        reference.referent != Referent::Unstated
            && candidates.len() == 1
            && user.modules.iter().all(|it| it.opaque.is_none())
    };
    let (facility, _) = candidates.iter().find(|(_, reaches)| *reaches == Some(true) || is_sole())?;
    // The apex is production's by nature, and the others hang their records or subdomains on it.
    let is_delegation = facility.role == Role::DnsZone
        && (facility.owner.tier() == Some(Tier::Production) || user.instances.iter().any(Instance::delegates_a_zone));
    let is_made_for_user = !names::mentions_of(&reference.name, ours).is_empty();
    if is_delegation || is_made_for_user || !user.is_complete() {
        return None;
    }

    let Facility { owner, instance, role } = facility;
    let (noun, name, theirs) = (role.noun(), instance.given_name()?, own_environment(owner)?);
    let message = format!(
        "`{theirs}` owns the {noun} {name}, which `{ours}` uses by name and would lose if `{theirs}` were rebuilt"
    );
    let finding = Finding::new(instance.location(), message).help(HELP).instance(owner, instance).environment(user);
    let finding = finding.related(reference.location(user)?, format!("`{ours}` names it here"));
    let Some(holder) = reference.instance(user) else { return Some(finding) };
    Some(finding.instance(user, holder))
}

const EXPLANATION: &str = "\
The first environment usually creates the image registry, the DNS zone and the network, and the second borrows them by \
name. Nothing records the debt, so `terraform destroy` in dev deletes the images that production runs.

It fires when an environment's root creates a registry, zone or network that another environment looks up, or names in \
an image address or resource path, without creating one itself. It also fires on anything that \
`[resources] shared-only` in `lint.toml` lists.

It stays quiet on a registry for each environment, on separate accounts, on production's zone, and on a zone that is \
looked up to delegate a subdomain.";

const BAD: &str = r#"
--- live/dev/main.tf
resource "aws_ecr_repository" "api" { # <- `dev` owns the registry "api", which `prod` uses by name
  name = "api"
}
--- live/prod/main.tf
data "aws_ecr_repository" "api" {
  name = "api"
}
"#;

const GOOD: &str = r#"
--- live/shared/main.tf
provider "aws" {}

resource "aws_ecr_repository" "api" {
  name = "api"
}
--- live/prod/main.tf
data "aws_ecr_repository" "api" {
  name = "api"
}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::*;

    #[test]
    fn images_networks_and_zones_are_borrowed_by_name() {
        expect(
            SharedResourceInEnvironment,
            r#"
--- live/dev/main.tf
provider "google" { project = "acme" }
resource "google_artifact_registry_repository" "jobs" { repository_id = "jobs" } # <- registry
resource "google_compute_network" "core" { name = "core" } # <- network
resource "azurerm_container_registry" "main" { name = "acmeimages" } # <- registry
resource "aws_route53_zone" "main" { name = "acme.io" } # <- DNS zone
resource "google_compute_network" "unused" { name = "api" }
--- live/prod/main.tf
provider "google" { project = "acme" }
resource "google_compute_instance" "app" {
  hostname = "api"
  network_interface { network = "core" }
  metadata = { first = "us-docker.pkg.dev/acme/jobs/a", second = "acmeimages.azurecr.io/b:1" }
}
data "aws_route53_zone" "main" { name = "acme.io." }
"#,
        );
    }

    #[test]
    fn own_copies_other_accounts_and_delegation_are_left_alone() {
        expect(
            SharedResourceInEnvironment,
            r#"
--- live/prod/main.tf
provider "google" { project = "acme-prod" }
resource "aws_route53_zone" "main" { name = "acme.io" }
resource "aws_ecr_repository" "api" { name = "api" }
resource "google_compute_network" "core" { name = "core" }
resource "aws_ecr_repository" "for_qa" { name = "qa-api" }
--- live/qa/main.tf
data "aws_ecr_repository" "api" { name = "qa-api" }
--- live/dev/images/main.tf
resource "aws_ecr_repository" "api" { name = "api" }
--- live/dev/app/main.tf
provider "google" { project = "acme-dev" }
data "google_compute_network" "core" { name = "core" }
data "aws_ecr_repository" "api" { name = "api" }
data "aws_route53_zone" "parent" { name = "acme.io" }
resource "aws_route53_zone" "own" { name = "dev.acme.io" }
--- live/prod/delegation.tf
data "aws_route53_zone" "dev" { name = "dev.acme.io" }
resource "aws_route53_record" "delegation" {
  type    = "NS"
  records = data.aws_route53_zone.dev.name_servers
}
"#,
        );
    }

    #[test]
    fn listed_resources_and_modules_belong_in_a_shared_root() {
        expect(
            SharedResourceInEnvironment,
            r#"
--- lint.toml
[resources]
shared-only = ["aws_ecr_*", "module.oidc"]
--- live/shared/main.tf
provider "aws" {}
resource "aws_ecr_repository" "api" {}
--- live/dev/main.tf
resource "aws_ecr_repository" "api" {} # <- shared-only
module "oidc" { source = "acme/oidc/aws" } # <- `module.oidc`
"#,
        );
    }
}
