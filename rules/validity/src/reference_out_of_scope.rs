use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::Project;
use infralint_module::{Declaration, Module, Reference, Target, Version};

use crate::modules;

/// The nested blocks of a resource in which `self` may be used.
const SELF_PARTS: [&str; 3] = ["connection", "lifecycle", "provisioner"];

pub(crate) struct ReferenceOutOfScope;

impl Rule for ReferenceOutOfScope {
    fn metadata(&self) -> Metadata<'_> {
        let summary = "`each`, `count` or `self` is used where it does not exist.";
        Metadata::new("reference-out-of-scope", Severity::Error, summary).explained(EXPLANATION, BAD, GOOD)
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
        let references = module.references();
        let held = references.declarations().iter().enumerate().flat_map(|(position, holder)| {
            references.held_by(position).filter_map(move |(reference, _)| {
                // Terraform evaluates a call's arguments, and a `dynamic` block's content, only for what they make.
                let is_certain = !matches!(holder, Declaration::Call(_)) && !reference.is_in_dynamic;
                let block = format!("{} {holder}", module.folder);
                Some(judge(module, holder, reference)?.certain(is_certain).group(block))
            })
        });
        Self(held.collect())
    }
}

fn judge(module: &Module, holder: &Declaration, reference: &Reference) -> Option<Finding> {
    let (word, argument, names): (_, _, &[&str]) = match reference.target {
        Target::Count => ("count", "count", &["index"]),
        Target::Each => ("each", "for_each", &["key", "value"]),
        Target::Itself if !matches!(holder, Declaration::Resource(_)) || !SELF_PARTS.contains(&&*reference.part) => {
            let message = "`self` exists only in a resource's provisioners, connection and postconditions";
            return Some(
                Finding::new(reference.location.clone(), message).help("Use a local value for what is shared."),
            );
        }
        Target::Itself | Target::Declared(_) => return None,
    };
    let name = reference.steps.first()?.name()?;
    let has = |argument| module.section(holder).is_some_and(|section| section.argument(argument).is_some());
    let (message, help) = if !has(argument) {
        let help = match word {
            "count" if has("for_each") => "The block has `for_each`: use `each.key` or `each.value`.".to_owned(),
            "each" if has("count") => "The block has `count`: use `count.index`.".to_owned(),
            _ => format!("Add `{argument}` to the block. Inside a `dynamic` block, use that block's own name."),
        };
        (format!("`{holder}` has no `{argument}`, so `{word}.{name}` does not exist in it"), help)
    } else if ["count", "for_each"].contains(&&*reference.part) {
        (
            format!("`{word}.{name}` does not exist until `{argument}` is worked out"),
            "Use the collection itself.".to_owned(),
        )
    } else if !names.contains(&&**name) {
        (format!("`{word}` has no attribute `{name}`"), format!("Did you mean `{word}.{}`?", names.last()?))
    } else {
        return None;
    };
    Some(Finding::new(reference.location.clone(), message).help(help))
}

const EXPLANATION: &str = "\
`each` exists only in a block with `for_each`, `count.index` only in one with `count`, and `self` only in provisioners, \
connections and postconditions. One is easily left behind when a block changes from `count` to `for_each`, or when an \
expression moves to a local value. Terraform refuses it even under `try`, in a branch that is not taken and in a \
resource with no instance. In a module call or a `dynamic` block it is a warning, because those fail only once they \
make something.

Where the mistake also stops a value from being computed, `evaluation-error` reports it.";

const BAD: &str = r#"
--- prod/main.tf
variable "queues" {}

resource "aws_sqs_queue" "this" {
  for_each = var.queues
  name     = "jobs-${count.index}" # <- `each.key`
}
"#;

const GOOD: &str = r#"
--- prod/main.tf
variable "queues" {}

resource "aws_sqs_queue" "this" {
  for_each = var.queues
  name     = "jobs-${each.key}"
}
"#;

#[test]
fn a_block_with_no_instance_is_judged_too() {
    let fixture = r#"
--- prod/main.tf
resource "t_a" "x" {
  for_each = {}
  a        = each.name # <- `each.value`
  b        = self.id # <- provisioners
  c        = [for count in each.value : count.total]
  provisioner "local-exec" { command = self.id }
}
"#;
    infralint_core::testing::expect(ReferenceOutOfScope, fixture);
}
