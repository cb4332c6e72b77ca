use infralint_catalog::{Purpose, Role, guards, markers, role};
use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Instance};
use infralint_expr::Value;
use infralint_layout::Tier;
use infralint_layout::names::{WordList, mentions, without_environment};
use infralint_scan::Location;

use crate::contents::{is_copy, is_filled_by_code, is_named_as_replaceable, is_transient, is_website};
use crate::guards::{is_guarded, is_protected};
use crate::production::{calls_itself_lower, counts_as_production};

/// Types whose data lies in databases that are resources of their own.
const HOSTS: [&str; 3] = ["azurerm_mssql_server", "azurerm_sql_server", "google_spanner_instance"];

/// The checks of Checkov and tfsec for the deletion protection of RDS, and for the backups of a DynamoDB table.
const WAIVERS: [&str; 4] = [
    "checkov:skip=CKV_AWS_139",
    "checkov:skip=CKV_AWS_293",
    "checkov:skip=CKV_AWS_28:",
    "ignore:aws-dynamodb-enable-recovery",
];

const PREVENT_DESTROY: &str = "`lifecycle { prevent_destroy = true }`";

pub(crate) struct UnprotectedStateful;

impl Rule for UnprotectedStateful {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "A production database has no deletion guard, or a production bucket has `force_destroy`.";
        Metadata::new("unprotected-stateful", Severity::Warning, summary).explained(EXPLANATION, BAD, GOOD)
    }

    fn check_deployment(&self, evaluation: &Evaluation, context: &mut Context<'_>) {
        if !counts_as_production(evaluation) {
            return;
        }
        // The guards of other providers are not known, so nothing can be said to lack one.
        for instance in evaluation.instances.iter().filter(|it| infralint_catalog::provider_of(it.kind()).is_some()) {
            let finding = match role(instance.kind()) {
                Some(Role::Database) if is_unprotected_database(evaluation, instance) && can_be_guarded(instance) => {
                    Some(database(instance))
                }
                Some(Role::Bucket) => bucket(instance)
                    .filter(|_| !is_transient(evaluation, instance) && !is_protected(evaluation, instance)),
                _ => None,
            };
            if let Some(finding) = finding {
                let is_certain = !instance.address.is_symbolic()
                    && !is_waived(instance)
                    && !is_named_for_development(instance)
                    && !is_lower_twin(evaluation, instance)
                    && !is_named_as_replaceable(instance)
                    && !is_website(evaluation, instance)
                    && !calls_itself_lower(evaluation, instance)
                    && !is_filled_by_code(evaluation, instance);
                // One root's stores take one decision, and so do the copies of one block in several roots.
                let finding = finding.group(evaluation.root().as_str()).group(instance.address.resource.to_string());
                context.report(finding.instance(evaluation, instance).certain(is_certain));
            }
        }
    }
}

fn database(instance: &Instance) -> Finding {
    let loss = if turned_on(instance, Purpose::SkipFinalSnapshot).is_some() { " with no final snapshot" } else { "" };
    let message = format!("nothing stops an apply from deleting the database `{}`{loss}", instance.address.resource);
    let guards = guards(instance.kind(), instance.provider_major);
    let Some(marker) = guards.first().map(|guard| guard.marker).filter(|marker| !marker.values.is_empty()) else {
        let or_lock = if instance.kind().starts_with("azurerm_") { ", or an `azurerm_management_lock`" } else { "" };
        return Finding::new(instance.location(), message).help(format!("Add {PREVENT_DESTROY}{or_lock}."));
    };
    let on = marker.values[0].parse::<bool>().map_or_else(|_| Value::from(marker.values[0]), Value::from);
    let help = match instance.vendored_by {
        Some(_) => format!("In production, pass the module's input that makes `{} = {on}`.", marker.attribute),
        None => format!("Set `{} = {on}` in production, or add {PREVENT_DESTROY}.", marker.attribute),
    };
    match instance.get(marker.attribute) {
        Some(off) => Finding::new(written_at(instance, &off), message).help(help).trail(&off),
        None => Finding::new(instance.location(), message).help(help),
    }
}

/// A database in a downloaded module can only be guarded through an input.
fn can_be_guarded(instance: &Instance) -> bool {
    let guards = guards(instance.kind(), instance.provider_major);
    let setting = |path| instance.attributes.get(path).or_else(|| instance.get(path));
    let mut settings = guards.iter().filter_map(|guard| setting(guard.marker.attribute));
    instance.vendored_by.is_none() || settings.any(|value| instance.is_settable(&value))
}

fn bucket(instance: &Instance) -> Option<Finding> {
    let (argument, value) = turned_on(instance, Purpose::ForceDestroy).filter(|(_, on)| instance.is_settable(on))?;
    let message =
        format!("`{argument}` lets an apply delete the bucket `{}` with all that it holds", instance.address.resource);
    let help = "Turn it off in production, so that only an empty bucket can be deleted.";
    Some(Finding::new(written_at(instance, &value), message).help(help).trail(&value))
}

/// Whether it is a database of lasting records that nothing guards.
pub(crate) fn is_unprotected_database(evaluation: &Evaluation, instance: &Instance) -> bool {
    role(instance.kind()) == Some(Role::Database)
        && !HOSTS.contains(&instance.kind())
        && !is_copy(instance)
        && !is_transient(evaluation, instance)
        && !is_guarded(evaluation, instance)
}

/// Whether a comment in its block or just above shows that someone has already decided against a guard or a backup.
fn is_waived(instance: &Instance) -> bool {
    let block = instance.section.location();
    let above = block.file.text()[..block.range.start as usize].lines().rev();
    let mut texts = above.take_while(|line| line.starts_with(['#', '/'])).chain([block.text()]);
    texts.any(|text| WAIVERS.iter().any(|waiver| text.contains(waiver)))
}

/// Whether its name ends in a lower environment's. `staging` and `test` do not count, as they are steps of pipelines too.
fn is_named_for_development(instance: &Instance) -> bool {
    let Some(name) = instance.given_name().and_then(|name| name.to_text()) else { return false };
    let last = mentions(&name).pop().filter(|word| word.range.end == name.len());
    last.is_some_and(|word| WordList::DEVELOPMENT.has(word.name))
}

/// Whether its name is that of a production store of its type, but for a lower environment.
fn is_lower_twin(evaluation: &Evaluation, instance: &Instance) -> bool {
    let stem_in = |tier, it: &Instance| {
        let name = it.given_name()?.to_text()?;
        let word = mentions(&name).pop().filter(|word| word.tier == tier)?;
        Some(without_environment(&name, word.name))
    };
    let mut peers = evaluation.instances.iter().filter(|it| it.kind() == instance.kind());
    stem_in(Tier::NonProduction, instance)
        .is_some_and(|stem| peers.any(|peer| stem_in(Tier::Production, peer).as_ref() == Some(&stem)))
}

/// The argument that is known to turn this on.
fn turned_on(instance: &Instance, purpose: Purpose) -> Option<(&'static str, Value)> {
    markers(instance.kind(), purpose).iter().find_map(|marker| {
        let value = instance.get(marker.attribute)?;
        marker.is_on(&value.to_text()?).then_some((marker.attribute, value))
    })
}

/// The literal that a value is a copy of, or else the argument that computes it.
fn written_at(instance: &Instance, value: &Value) -> Location {
    match &value.origin().writers()[..] {
        [(location, written)] if written.to_text() == value.to_text() && location.is_ours() => location.clone(),
        _ => instance.location_of(value),
    }
}

const EXPLANATION: &str = "\
A rename without `moved`, a `count` that turns to zero, or a changed immutable argument all plan a deletion, and in a long \
plan it is easily approved. A guard makes it fail instead: the database's own deletion protection, `prevent_destroy`, or an \
Azure lock. A bucket refuses to be deleted while it holds objects, unless `force_destroy` is on; \
`prevent_destroy` does not make up for that, as it is gone once the block is renamed or removed.

A guard that the service enforces counts too, such as MFA delete, a retention policy or an object lock in compliance \
mode. So does a guard on a part of the store, such as a lock on one of a server's databases.

The rule covers production, shared roots and roots with no environment, each with its own inputs. It stays quiet where \
the provider protects by default or the setting is unknown, and on replicas, tables of locks, data that expires within \
90 days, buckets labelled as caches or as holding builds, and what a remote module gives no input for. It is a note \
for what Terraform itself fills, for a database whose block tells Checkov or tfsec to skip a like check, for a name \
that ends in `dev` or the like, for the staging twin of a production store, for a bucket that serves a website or is \
labelled as holding logs or a built site, and in a root with no environment that is named as one for tests, or whose \
own variable or a module's names a lower environment.";

const BAD: &str = r#"
--- main.tf
variable "protected" {}

resource "aws_db_instance" "orders" {
  deletion_protection = var.protected
}
--- dev.tfvars
protected = false
--- prod.tfvars
protected = false # <-
"#;

const GOOD: &str = r#"
--- main.tf
variable "protected" {}

resource "aws_db_instance" "orders" {
  deletion_protection = var.protected
}
--- dev.tfvars
protected = false
--- prod.tfvars
protected = true
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::expect;

    use super::UnprotectedStateful;

    #[test]
    fn databases_and_buckets_are_found_in_each_cloud() {
        let fixture = r#"
--- prod/main.tf
resource "aws_rds_cluster" "main" { skip_final_snapshot = true } # <- with no final snapshot
resource "google_sql_database_instance" "main" {
  deletion_protection = false # <- Set `deletion_protection = true`
}
--- prod/reports/main.tf
resource "azurerm_postgresql_flexible_server" "main" {} # <- azurerm_management_lock
resource "aws_db_instance" "waived" { # <- note
  #checkov:skip=CKV_AWS_293: restored from a dump every night
}
#tfsec:ignore:aws-dynamodb-enable-recovery
resource "aws_dynamodb_table" "settings" {} # <- note
resource "google_storage_bucket" "main" {
  force_destroy = true # <-
  lifecycle { prevent_destroy = true }
}
"#;
        expect(UnprotectedStateful, fixture);
    }

    #[test]
    fn a_root_for_tests_gets_a_note() {
        let root = |name, level| {
            format!(
                "--- {name}/main.tf\nprovider \"aws\" {{}}\nresource \"aws_db_instance\" \"main\" {{}} # <- {level}\n"
            )
        };
        expect(UnprotectedStateful, &root("system-tests", "note"));
        expect(UnprotectedStateful, &root("test-results", "warning"));
    }

    #[test]
    fn guarded_and_replaceable_ones_are_left_alone() {
        let fixture = r#"
--- prod/main.tf
variable "protected" {}
resource "aws_db_instance" "unknown" { deletion_protection = var.protected }
resource "aws_db_instance" "replica" { replicate_source_db = aws_db_instance.unknown.arn }
resource "aws_rds_cluster" "secondary" { global_cluster_identifier = "orders" }
resource "aws_dynamodb_table" "locks" { hash_key = "LockID" }
resource "aws_s3_bucket" "plain" {}
resource "google_firestore_database" "abandoned_by_default" {}
resource "aws_s3_bucket" "build_cache" { force_destroy = true }
resource "google_sql_database_instance" "by_default" {}
resource "azurerm_mssql_server" "main" {}
resource "azurerm_mssql_database" "main" { server_id = azurerm_mssql_server.main.id }
resource "azurerm_management_lock" "main" { scope = azurerm_mssql_server.main.id }
--- dev/main.tf
resource "aws_db_instance" "main" {}
"#;
        expect(UnprotectedStateful, fixture);
    }

    #[test]
    fn the_stores_of_one_root_are_one_finding() {
        let fixture = r#"
--- prod/main.tf
resource "aws_db_instance" "orders" {} # <- 2 more like it
resource "aws_db_instance" "users" {}
resource "aws_s3_bucket" "invoices" { force_destroy = true }
"#;
        expect(UnprotectedStateful, fixture);
    }

    #[test]
    fn a_table_that_terraform_fills_gets_a_note() {
        let fixture = r#"
--- prod/main.tf
resource "aws_dynamodb_table" "orders" { name = "orders" } # <- warning
resource "aws_dynamodb_table" "countries" { name = "countries" } # <- note
resource "aws_dynamodb_table_item" "norway" { table_name = aws_dynamodb_table.countries.name }
"#;
        expect(UnprotectedStateful, fixture);
    }

    #[test]
    fn guards_of_the_service_and_of_a_part_count() {
        let fixture = r#"
--- prod/main.tf
resource "aws_s3_bucket" "audit" {
  bucket        = "audit"
  force_destroy = true # MARK
}
resource "aws_s3_bucket_versioning" "audit" {
  bucket = aws_s3_bucket.audit.id
  versioning_configuration { mfa_delete = "Enabled" }
}
--- prod/ledger/main.tf
resource "google_storage_bucket" "ledger" {
  force_destroy = true
  retention_policy { retention_period = 86400 }
}
resource "azurerm_postgresql_flexible_server" "main" {}
resource "azurerm_postgresql_flexible_server_database" "orders" {
  server_id = azurerm_postgresql_flexible_server.main.id
  lifecycle { prevent_destroy = true }
}
resource "azurerm_cosmosdb_account" "main" { name = "shop" }
resource "azurerm_cosmosdb_sql_database" "carts" { account_name = azurerm_cosmosdb_account.main.name }
resource "azurerm_management_lock" "carts" { scope = azurerm_cosmosdb_sql_database.carts.id }
resource "aws_db_instance" "kept" {
  lifecycle { destroy = false }
}
"#;
        expect(UnprotectedStateful, fixture);
        expect(UnprotectedStateful, &fixture.replace("Enabled", "Disabled").replace("MARK", "<-"));
    }

    #[test]
    fn data_is_disposable_if_all_of_it_expires_soon() {
        let fixture = r#"
--- prod/main.tf
resource "aws_dynamodb_table" "main" { name = "cron-locks" }
resource "azurerm_cosmosdb_account" "session_cache_account" {}
resource "aws_db_instance" "leases" {} # <- warning
resource "aws_s3_bucket" "exports" { force_destroy = true } # MARK
resource "aws_s3_bucket_lifecycle_configuration" "exports" {
  bucket = aws_s3_bucket.exports.id
  rule {
    status = "Enabled"
    filter {}
    expiration { days = 30 }
  }
}
resource "aws_s3_bucket" "site" { force_destroy = true } # <- note
resource "aws_s3_object" "page" {
  for_each = fileset(path.module, "dist/**")
  bucket   = aws_s3_bucket.site.id
  source   = each.value
}
"#;
        expect(UnprotectedStateful, fixture);
        for (old, new) in [("30", "3650"), ("filter {}", "filter { prefix = \"tmp/\" }"), ("Enabled", "Disabled")] {
            expect(UnprotectedStateful, &fixture.replace(old, new).replace("MARK", "<- warning"));
        }
    }

    #[test]
    fn a_store_named_for_development_gets_a_note() {
        let fixture = r#"
--- prod/main.tf
resource "aws_dynamodb_table" "trial" { name = "orders-dev" } # <- note
resource "aws_dynamodb_table" "portal" { name = "dev-portal" } # <- warning
--- prod/shop/main.tf
resource "aws_db_instance" "live" { identifier = "shop-prod-db" } # <- warning
resource "aws_db_instance" "trial" { identifier = "shop-staging-db" } # <- note
"#;
        expect(UnprotectedStateful, fixture);
    }

    #[test]
    fn a_bucket_of_logs_or_of_a_built_site_gets_a_note() {
        for (label, level) in [
            ("cdn_logs", "note"),
            ("website_bucket", "note"),
            ("audit_logs", "warning"),
            ("website_uploads", "warning"),
        ] {
            let bucket = format!("resource \"aws_s3_bucket\" \"{label}\" {{ force_destroy = true }}");
            expect(UnprotectedStateful, &format!("--- prod/main.tf\n{bucket} # <- {level}\n"));
        }
    }

    #[test]
    fn a_bucket_that_serves_a_website_gets_a_note() {
        let fixture = r#"
--- prod/main.tf
resource "aws_s3_bucket" "www" { force_destroy = true } # <- note
resource "aws_s3_bucket_website_configuration" "www" { bucket = aws_s3_bucket.www.id }
resource "aws_s3_bucket" "client" { force_destroy = true } # <- note
resource "aws_cloudfront_distribution" "client" {
  default_root_object = "index.html"
  origin { domain_name = aws_s3_bucket.client.bucket_regional_domain_name }
}
resource "aws_s3_bucket" "invoices" { force_destroy = true } # <- warning
resource "aws_cloudfront_distribution" "invoices" {
  default_root_object = ""
  origin { domain_name = aws_s3_bucket.invoices.bucket_regional_domain_name }
}
"#;
        expect(UnprotectedStateful, fixture);
    }

    #[test]
    fn a_module_that_is_called_for_a_lower_environment_gets_a_note() {
        let fixture = r#"
--- modules/db/main.tf
variable "environment" {}
resource "aws_db_instance" "main" {} # <- note
--- infra/main.tf
module "trial" {
  source      = "../modules/db"
  environment = "staging"
}
"#;
        expect(UnprotectedStateful, fixture);
        expect(UnprotectedStateful, &fixture.replace("staging", "prod").replace("note", "warning"));
    }
}
