use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Project};
use infralint_layout::{Deployment, StateAddress, Tier, names};
use infralint_scan::Location;

pub(crate) struct SharedState;

impl Rule for SharedState {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("shared-state", Severity::Error, "Two deployments have one state address.").explained(
            EXPLANATION,
            BAD,
            GOOD,
        )
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let mut users: BTreeMap<&StateAddress, Vec<&Arc<Evaluation>>> = BTreeMap::new();
        for evaluation in project.deployed().filter(|evaluation| evaluation.deployment.backend.is_some()) {
            if let Some(state) = &evaluation.deployment.state {
                users.entry(state).or_default().push(evaluation);
            }
        }
        for (state, mut users) in users.into_iter().filter(|(_, users)| users.len() > 1) {
            users.sort_by_cached_key(|user| claim(&user.deployment, state));
            if let Some(finding) = finding(state, &users) {
                context.report(finding);
            }
        }
    }
}

/// How good a claim a deployment has to the state. The weakest is the likely copy.
fn claim(deployment: &Deployment, state: &StateAddress) -> (bool, usize, bool) {
    let address = state.to_string();
    let is_named = |name: &str| !names::mentions_of(&address, name).is_empty();
    (
        deployment.environment.as_ref().is_some_and(|environment| is_named(&environment.name)),
        deployment.root.segments().filter(|folder| address.contains(folder)).count(),
        deployment.tier() == Some(Tier::Production),
    )
}

fn finding(state: &StateAddress, users: &[&Arc<Evaluation>]) -> Option<Finding> {
    let (copy, owner) = (&users.first()?.deployment, &users.last()?.deployment);
    let others = match users.len() {
        2 => format!("{} and {}", described(copy), described(owner)),
        count => format!("{}, {} and {} more", described(copy), described(owner), count - 2),
    };
    let message = format!("{others} share the state `{state}`, so applying one destroys what the other created");
    let finding = Finding::new(setting(copy)?, message)
        .help("Give each deployment a state of its own. If both were applied, split the state before the next apply.");
    Some(users.iter().fold(finding, |finding, user| {
        let source = user.deployment.unit.as_ref().and_then(|unit| Some(unit.source.as_ref()?.1.clone()));
        let message = format!("{} uses it", described(&user.deployment));
        let places = setting(&user.deployment).into_iter().chain(source);
        places.fold(finding.environment(user), |finding, place| finding.related(place, &message))
    }))
}

/// Where the state's name is written.
fn setting(deployment: &Deployment) -> Option<Location> {
    let backend = deployment.backend.as_ref()?;
    let in_backend =
        |place: &Location| place.path() == backend.location.path() || deployment.backend_files.contains(place.path());
    let hops = backend.naming_setting().map(|(_, value)| value.origin().hops()).unwrap_or_default();
    Some(hops.into_iter().map(|hop| hop.location).find(in_backend).unwrap_or_else(|| backend.location.clone()))
}

fn described(deployment: &Deployment) -> String {
    let is_told_by_path = deployment.environment.is_none() || deployment.root.as_str().contains(&*deployment.label);
    match is_told_by_path {
        false if deployment.root.is_top() => format!("`{}`", deployment.label),
        true => format!("`{}`", deployment.root),
        false => format!("`{}` in {}", deployment.root, deployment.label),
    }
}

const EXPLANATION: &str = "\
Terraform destroys whatever is in the state and not in the code. When a root is copied and its key is not changed, the \
first apply of the copy deletes or rewrites everything that the original created.

Only fully known addresses are compared, with their workspace and prefix. Where one root serves several var-files from \
one backend block, its operators are taken to select workspaces by hand, unless `[[deployments]]` spells them out.";

const BAD: &str = r#"
--- dev/backend.tf
terraform {
  backend "gcs" {
    bucket = "acme-state"
    prefix = "prod" # <- `dev` and `prod` share
  }
}
--- prod/backend.tf
terraform {
  backend "gcs" {
    bucket = "acme-state"
    prefix = "prod"
  }
}
"#;

const GOOD: &str = r#"
--- dev/backend.tf
terraform {
  backend "gcs" {
    bucket = "acme-state"
    prefix = "dev"
  }
}
--- prod/backend.tf
terraform {
  backend "gcs" {
    bucket = "acme-state"
    prefix = "prod"
  }
}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::*;

    #[test]
    fn points_at_the_backend_file_that_was_copied() {
        let fixture = r#"
--- main.tf
terraform {
  backend "s3" { bucket = "acme-state" }
}
variable "size" {}
--- env/dev.tfvars
size = 1
--- env/dev.tfbackend
key = "dev.tfstate"
--- env/prod.tfvars
size = 2
--- env/prod.tfbackend
key = "dev.tfstate" # <- error
"#;
        assert_eq!(expect(SharedState, fixture)[0].environments.len(), 2);
    }

    #[test]
    fn one_backend_block_for_two_var_files_counts_only_when_declared() {
        let fixture = r#"
--- main.tf
terraform {
  backend "gcs" { bucket = "acme-state" } # <-
}
variable "size" {}
--- dev.tfvars
size = 1
--- prod.tfvars
size = 2
"#;
        expect(SharedState, &fixture.replace("# <-", ""));
        let declared = ["dev", "prod"].map(|name| format!("[[deployments]]\nroot = '.'\nenvironment = '{name}'\n"));
        expect(SharedState, &format!("{fixture}--- lint.toml\n{}", declared.concat()));
    }

    #[test]
    fn a_copied_service_that_no_job_applies_yet_gets_a_warning() {
        let root = |service: &str, name: &str, mark: &str| {
            let backend = format!("backend \"s3\" {{\nbucket = \"acme\"\nkey = \"api/{name}\" {mark}\n}}");
            format!("--- {service}/{name}/main.tf\nterraform {{\n{backend}\n}}\n")
        };
        let roots = ["dev", "prod"].map(|name| root("api", name, "") + &root("web", name, "# <- warning")).concat();
        expect(
            SharedState,
            &format!("{roots}--- .gitlab-ci.yml\napply: {{script: [terraform -chdir=api/prod apply]}}\n"),
        );
    }

    #[test]
    fn placeholders_are_no_address() {
        expect(SharedState, &BAD.replace("acme-state", "UPDATE_ME").replace("# <-", "#"));
    }
}
