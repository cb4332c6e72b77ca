use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use infralint_core::eval::Project;
use infralint_core::expr::Value;
use infralint_core::scan::{Location, Range};
use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use regex::Regex;

use crate::fixed::{Fixed, by_block, fixed_literals};
use crate::mention::is_prose;
use crate::reach::shared_modules;

/// Anything that has the shape of an id. Each group is named for what it would identify.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r"\b(?<object>(?:ami|vpc|subnet|sg)-(?:[0-9a-f]{17}|[0-9a-f]{8}))\b",
        r"\b(?<subscription>[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})\b",
        r"\b(?<account>[0-9]{12})\b",
        r"(?:\bprojects/|gcr\.io/|pkg\.dev/)(?<project>[a-z][a-z0-9-]+)",
        r"@(?<project_of_address>[a-z][a-z0-9-]+)\.iam\.gserviceaccount\.com",
    ];
    Regex::new(&format!("(?-u){}", parts.join("|"))).expect("the pattern is valid")
});

/// The root variables that hold the account which the root itself acts in.
const ACCOUNT_VARIABLES: [&str; 5] =
    ["account_id", "aws_account_id", "project_id", "gcp_project_id", "subscription_id"];

pub(crate) struct HardcodedIdentifier;

impl Rule for HardcodedIdentifier {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "A module deployed to several environments fixes the id of an account, network or image.";
        Metadata::new("hardcoded-identifier", Severity::Warning, summary).explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        let mut modules = shared_modules(project);
        modules.retain(|_, reach| !reach.folder.is_root);
        let accounts = own_accounts(project);
        let mut literals =
            fixed_literals(project, &modules, |_, _, text| accounts.contains(text) || IDENTIFIER.is_match(text));
        literals.retain(|literal| literal.reaches_several() && !literal.first().path.iter().any(|name| is_prose(name)));

        // One variable mends every use of an id in a module.
        let mut faults: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (literal, id) in by_block(&literals).flat_map(|block| identifiers_in(&block, &accounts)) {
            faults
                .entry((&literal.reach.folder.module.folder, id.location.text().to_owned()))
                .or_default()
                .push((literal, id));
        }
        faults.values().for_each(|places| context.report(finding(places)));
    }
}

struct Identifier {
    location: Location,
    noun: &'static str,
    is_account: bool,
}

fn finding(places: &[(&Fixed<'_>, Identifier)]) -> Finding {
    let (literal, id) = &places[0];
    let (argument, block) = (literal.first().argument(), literal.first().consumer.name());
    let message = format!("`{argument}` of `{block}` is tied to one {} wherever this module is deployed", id.noun);
    let finding = Finding::new(id.location.clone(), message)
        .help("Take the id as a variable that each environment sets, or look it up with a data source.");
    literal.cite(places.iter().fold(finding, |finding, (_, other)| finding.related(other.location.clone(), "and here")))
}

fn identifiers_in<'a, 'b>(block: &[&'a Fixed<'b>], accounts: &BTreeSet<Arc<str>>) -> Vec<(&'a Fixed<'b>, Identifier)> {
    let found = block.iter().flat_map(|literal| identifiers(literal, accounts).into_iter().map(|id| (*literal, id)));
    let mut found: Vec<_> = found.collect();
    // A block that lists the project's accounts, such as a registry's policy, is about all of them.
    let listed: BTreeSet<_> = found.iter().filter(|(_, id)| id.is_account).map(|(_, id)| id.location.text()).collect();
    if listed.len() > 1 {
        found.retain(|(_, id)| !id.is_account);
    }
    found
}

fn identifiers(literal: &Fixed<'_>, accounts: &BTreeSet<Arc<str>>) -> Vec<Identifier> {
    let (location, used) = (&literal.location, literal.first());
    // A project's id is often the product's name too, so it counts only where a project is expected.
    let takes_project = used.path.last().is_some_and(|name| name.ends_with("project") || name.ends_with("project_id"));
    if takes_project && accounts.contains(&used.text) && location.text() == format!("\"{}\"", used.text) {
        let inside_quotes = Range::new(location.range.start as usize + 1, location.range.end as usize - 1);
        return vec![Identifier { location: location.file.at(inside_quotes), noun: "project", is_account: true }];
    }
    let identifier = |found: regex::Captures<'_>| {
        let (group, id) = IDENTIFIER.capture_names().flatten().find_map(|group| Some((group, found.name(group)?)))?;
        let noun = match (group, id.as_str().split_once('-')) {
            ("object", Some((_, digits))) if digits.trim_start_matches('0').is_empty() => return None,
            ("object", Some(("ami", _))) => "machine image",
            ("object", Some(("vpc", _))) => "VPC",
            ("object", Some(("subnet", _))) => "subnet",
            ("object", _) => "security group",
            _ if !accounts.contains(id.as_str()) => return None,
            _ => group.split('_').next()?,
        };
        let start = location.range.start as usize;
        let location = location.file.at(Range::new(start + id.start(), start + id.end()));
        used.text.contains(id.as_str()).then_some(Identifier { location, noun, is_account: group != "object" })
    };
    IDENTIFIER.captures_iter(location.text()).filter_map(identifier).collect()
}

/// The accounts, projects and subscriptions that the project's deployments act in.
fn own_accounts(project: &Project) -> BTreeSet<Arc<str>> {
    let accounts = project.deployed().flat_map(|evaluation| {
        let variables = ACCOUNT_VARIABLES.iter().filter_map(|name| evaluation.root_module().variables.get(*name));
        evaluation.providers.iter().filter_map(|provider| provider.account()).chain(variables.cloned())
    });
    accounts.filter_map(|account: Value| account.to_text()).collect()
}

const EXPLANATION: &str = "\
An account, project, subscription, VPC, subnet or security group belongs to one environment, and a machine image to one \
region. With its id in a shared module, the other environments either fail to apply or, worse, reach into that one.

An account, project or subscription counts only if a provider or an `account_id`, `project_id` or `subscription_id` input \
shows that this repository deploys to it, so vendors' accounts are left alone. So are roots, lookup tables, and policies \
that list several of the repository's accounts.";

const BAD: &str = r#"
--- modules/app/main.tf
resource "aws_instance" "app" {
  subnet_id = "subnet-0b7e41c95d3a28f60" # <-
}
--- dev/main.tf
module "app" {
  source = "../modules/app"
}
--- prod/main.tf
module "app" {
  source = "../modules/app"
}
"#;

const GOOD: &str = r#"
--- modules/app/main.tf
variable "subnet_id" {}

resource "aws_instance" "app" {
  subnet_id = var.subnet_id
}
--- dev/main.tf
module "app" {
  source    = "../modules/app"
  subnet_id = "subnet-04c2d9e7a1f38b655"
}
--- prod/main.tf
module "app" {
  source    = "../modules/app"
  subnet_id = "subnet-0b7e41c95d3a28f60"
}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::HardcodedIdentifier;
    use crate::deployed_twice;

    #[test]
    fn the_projects_own_ids_are_found_in_each_cloud() {
        let body = r#"
resource "aws_db_instance" "main" { monitoring_role_arn = "arn:aws:iam::271828182845:role/m" } # <- one account
resource "aws_instance" "main" { ami = "ami-0c55b159cbfafe1f0" } # <- one machine image
resource "aws_instance" "second" { ami = "ami-0c55b159cbfafe1f0" }
resource "google_storage_bucket" "main" { project = "shop-271828182845" } # <- one project
resource "google_project_iam_member" "main" { member = "ci@shop-481516234200.iam.gserviceaccount.com" } # <- one project
resource "azurerm_role_assignment" "main" {
  scope = "/subscriptions/5d1c0a7e-3b42-4f69-9c18-271828182845" # <- one subscription
}"#;
        expect(HardcodedIdentifier, &deployed_twice(body));
    }

    #[test]
    fn vendors_tables_and_lists_of_accounts_are_left_alone() {
        let body = r#"
data "aws_ami" "ubuntu" { owners = ["099720109477"] }
resource "aws_instance" "main" { subnet_id = { dev = "subnet-0a1b2c3d", prod = "subnet-4e5f6a7b" }[var.environment] }
resource "aws_ecr_repository_policy" "main" { policy = jsonencode({ AWS = ["271828182845", "481516234200"] }) }
resource "google_compute_disk" "main" { image = "projects/debian-cloud/global/images/debian-12" }
resource "azurerm_role_assignment" "main" { role_definition_id = "b24988ac-6180-42a0-ab88-20f7382dd24c" }"#;
        expect(HardcodedIdentifier, &deployed_twice(body));
    }
}
