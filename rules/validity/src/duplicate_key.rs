use std::collections::BTreeMap;

use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Evaluation, Project};
use infralint_module::{Module, Parsed};
use infralint_scan::RepoPath;
use infralint_syntax::{Expr, ExprKind};
use rustc_hash::FxHashMap;

use crate::modules;

pub(crate) struct DuplicateKey;

impl Rule for DuplicateKey {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new(
            "duplicate-key",
            Severity::Warning,
            "A map or object has one key twice, so the first value is lost.",
        )
        .explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        for used in modules::used(project) {
            let found =
                used.module.summary(|module: &Module| Found(module.files.iter().flat_map(|it| search(it)).collect()));
            found.0.iter().for_each(|finding| context.report(used.attribute(finding.clone())));
        }
        let mut readers: BTreeMap<RepoPath, Vec<&Evaluation>> = BTreeMap::new();
        for evaluation in project.deployed() {
            modules::input_files(project, evaluation)
                .for_each(|path| readers.entry(path).or_default().push(evaluation));
        }
        for (path, readers) in readers {
            for finding in search(&project.modules().parse(&path)) {
                let text = finding.location.text().to_owned();
                context.report(readers.iter().copied().fold(finding.group(text), Finding::environment));
            }
        }
    }
}

struct Found(Vec<Finding>);

fn search(parsed: &Parsed) -> Vec<Finding> {
    let mut findings = Vec::new();
    // The walk meets `object(…)` just before its argument.
    let mut follows_type = false;
    parsed.body.walk(&mut |expr| {
        let opens_type = matches!(&expr.kind, ExprKind::Call(call) if &*call.name == "object");
        let is_type = std::mem::replace(&mut follows_type, opens_type);
        let ExprKind::Object(entries) = &expr.kind else { return };
        let mut latest = FxHashMap::default();
        for entry in entries {
            let Some(key) = literal_key(&entry.0) else { continue };
            findings.extend(latest.insert(key, entry).map(|earlier| finding(parsed, key, [earlier, entry], is_type)));
        }
    });
    findings
}

fn literal_key(key: &Expr) -> Option<&str> {
    match &key.kind {
        // In JSON, this key holds a comment.
        ExprKind::String(text) if &**text == "//" => None,
        ExprKind::String(text) | ExprKind::Number(text) => Some(text),
        _ => None,
    }
}

/// Code without the spaces that lie outside its quotes.
fn unspaced(code: &str) -> String {
    let stretches = code.split_inclusive('"').zip([false, true].into_iter().cycle());
    stretches.flat_map(|(text, is_quoted)| text.chars().filter(move |it| is_quoted || !it.is_whitespace())).collect()
}

fn finding(parsed: &Parsed, key: &str, [earlier, later]: [&(Expr, Expr); 2], is_type: bool) -> Finding {
    let at = |expr: &Expr| parsed.file.at(expr.range);
    let is_same = unspaced(at(&earlier.1).text()) == unspaced(at(&later.1).text());
    let (severity, effect) = match parsed.file.path().extension() {
        Some("json") => (Severity::Error, "which Terraform refuses in JSON"),
        _ if is_type => (Severity::Error, "which Terraform refuses in a type"),
        _ if is_same => (Severity::Note, "with the same value"),
        _ => (Severity::Warning, "so its first value is lost"),
    };
    Finding::new(at(&later.0), format!("the key `{}` is written twice, {effect}", key.escape_debug()))
        .help("Remove one of the entries, or give this one the key that was meant.")
        .related(at(&earlier.0), "it is first written here")
        .severity(severity)
}

const EXPLANATION: &str = "\
Terraform takes the last entry for a key and says nothing of the others. An entry that was copied and not renamed \
replaces the original: a rule, a permission or a disk disappears, or takes another's settings. The rule reads modules, \
var-files and the `terragrunt.hcl` of each unit. Two entries with the same value lose nothing and get a note. In JSON \
and in a type, Terraform refuses a repeated key, so there it is an error.";

const BAD: &str = r#"
--- main.tf
variable "disks" {}
--- prod.tfvars
disks = {
  ledger = 900
  ledger = 50 # <- first value is lost
}
"#;

const GOOD: &str = r#"
--- main.tf
variable "disks" {}
--- prod.tfvars
disks = {
  ledger  = 900
  scratch = 50
}
"#;

#[test]
fn quoted_and_bare_keys_are_one_and_computed_keys_are_not_judged() {
    let fixture = r#"
--- prod/main.tf
resource "t_a" "x" {}
variable "a" { type = object({ size = number, size = string }) } # <- error
locals {
  a = { name = 1, "name" = 2 } # <- warning
  b = { 80 = [1], "80" = [ 1 ] } # <- note
  d = { run = "rm a b", run = "rm ab" } # <- warning
  c = { (var.a) = 1, (var.a) = 2, Name = 3, name = { name = 4 } }
}
--- dev/terragrunt.hcl
terraform { source = "acme/app/aws" }
inputs = { size = 1, size = 2 } # <- warning
"#;
    infralint_core::testing::expect(DuplicateKey, fixture);
}
