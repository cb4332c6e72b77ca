use infralint_address::Key;
use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::Project;
use infralint_module::{Access, Declaration, Module, Reference, Version};

use crate::modules;

pub(crate) struct InstanceKeyMismatch;

impl Rule for InstanceKeyMismatch {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "A reference lacks the index that its block needs, or has one that it cannot have.";
        Metadata::new("instance-key-mismatch", Severity::Error, summary).explained(EXPLANATION, BAD, GOOD)
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        for used in modules::used(project) {
            let found = used.module.summary(Found::new);
            for finding in found.0.iter().filter(|finding| !used.is_refused_at(&finding.location)) {
                if !used.predates(Version::new(0, 12)) {
                    context.report(used.attribute(finding.clone().since(Version::new(0, 12))));
                }
            }
        }
    }
}

struct Found(Vec<Finding>);

impl Found {
    fn new(module: &Module) -> Self {
        Self(module.references().all().filter_map(|(reference, _)| judge(module, reference)).collect())
    }
}

fn judge(module: &Module, reference: &Reference) -> Option<Finding> {
    let (target, first) = (reference.declaration()?, reference.steps.first()?);
    let is_resource = match target {
        // An entry of `replace_triggered_by` is an address, which is not checked like an expression.
        Declaration::Resource(_) if &*reference.part != "lifecycle" => true,
        Declaration::Call(_) if !reference.is_guarded && &*reference.part != "depends_on" => false,
        _ => return None,
    };
    let section = module.section(target)?;
    let repetition = section.argument("count").or(section.argument("for_each"));
    let (message, help) = match (first, repetition.map(|argument| &**argument.name())) {
        (Access::Attribute(name), Some("count")) => (
            format!("`{target}` has `count`, so Terraform refuses a reference to it without an index"),
            format!("Write `{target}[0].{name}`, or `one({target}[*].{name})` if the count may be zero."),
        ),
        (Access::Attribute(name), Some(_)) if is_resource => (
            format!("`{target}` has `for_each`, so Terraform refuses a reference to it without a key"),
            format!("Write `{target}[KEY].{name}`, or loop over its instances with `for`."),
        ),
        (Access::Index(key), None) if matches!(key, Key::Index(_)) || is_resource && *key != Key::Unknown => (
            format!("`{target}` has neither `count` nor `for_each`, so Terraform refuses an index on it"),
            "Remove the index.".to_owned(),
        ),
        _ => return None,
    };
    let declared = repetition.map_or_else(|| section.header(), |argument| argument.location());
    let finding = Finding::new(reference.location.clone(), message).help(help).related(declared, "it is declared here");
    Some(finding.certain(!reference.is_in_dynamic))
}

const EXPLANATION: &str = "\
Adding `count` to a resource, so that only some environments have it, changes how every reference to it is written. So \
does removing it. Terraform checks this before it evaluates anything: `try`, a branch that is not taken and \
`count = 0` excuse nothing, and it makes no difference what the count comes to. In a `dynamic` block it is a \
warning, because that fails only once it makes a block.

Where the mistake also stops a value from being computed, `evaluation-error` reports it.";

const BAD: &str = r#"
--- prod/main.tf
variable "has_alarms" {}

resource "aws_sns_topic" "alarms" {
  count = var.has_alarms ? 1 : 0
}

output "topic" {
  value = try(aws_sns_topic.alarms.arn, null) # <- `aws_sns_topic.alarms[0].arn`
}
"#;

const GOOD: &str = r#"
--- prod/main.tf
variable "has_alarms" {}

resource "aws_sns_topic" "alarms" {
  count = var.has_alarms ? 1 : 0
}

output "topic" {
  value = one(aws_sns_topic.alarms[*].arn)
}
"#;

#[test]
fn each_kind_of_block_has_its_form() {
    let fixture = r#"
--- prod/main.tf
variable "n" {}
resource "t_a" "single" {}
resource "t_a" "nested" {
  dynamic "rule" {
    for_each = []
    content { id = t_a.single[0].id } # <- warning
  }
}
resource "t_a" "keyed" { for_each = var.n }
module "counted" {
  source = "acme/m/t"
  count  = var.n
}
module "keyed" {
  source   = "acme/m/t"
  for_each = var.n
}
locals {
  a = t_a.single[0].id # <- neither
  b = t_a.keyed.first.id # <- without a key
  c = module.counted.id # <- without an index
  d = [t_a.single[*].id, t_a.single[var.n], t_a.keyed["a"].id, module.keyed.first.id, try(module.counted.id, 1)]
}
"#;
    infralint_core::testing::expect(InstanceKeyMismatch, fixture);
}
