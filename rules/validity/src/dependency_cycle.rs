use std::collections::BTreeMap;
use std::sync::Arc;

use infralint_core::{Context, Finding, Metadata, Rule, Severity};
use infralint_eval::{Cycle, Edge, Evaluation, Project};
use infralint_module::{Declaration, Reference};
use infralint_scan::Location;
use rayon::prelude::*;

use crate::modules;

/// The most nodes that a message names.
const LONGEST_SHOWN: usize = 6;

pub(crate) struct DependencyCycle;

impl Rule for DependencyCycle {
    fn metadata(&self) -> Metadata<'_> {
        Metadata::new("dependency-cycle", Severity::Error, "Blocks depend on each other in a circle.").explained(
            EXPLANATION,
            BAD,
            GOOD,
        )
    }

    fn check_repository(&self, project: &Project, context: &mut Context<'_>) {
        // The deployments of one root module have one graph, whatever their inputs.
        let mut by_root: BTreeMap<_, Vec<&Evaluation>> = BTreeMap::new();
        for evaluation in project.judged() {
            let root = evaluation.root_module().module.as_ref().map(|module| Arc::as_ptr(module).addr());
            by_root.entry((evaluation.root(), root)).or_default().push(evaluation);
        }
        let searched: Vec<_> = by_root.into_par_iter().map(|(_, all)| (all[0].summary(Found::new), all)).collect();
        for (found, evaluations) in searched {
            for (finding, references) in &found.0 {
                if !evaluations.iter().any(|it| references.iter().any(|at| modules::is_refused_at(it, at))) {
                    context.report(evaluations.iter().copied().fold(finding.clone(), Finding::environment));
                }
            }
        }
    }
}

/// A finding for each cycle, with every reference among the cycle's nodes.
struct Found(Vec<(Finding, Vec<Location>)>);

impl Found {
    fn new(evaluation: &Evaluation) -> Self {
        let graph = evaluation.graph();
        let found = graph.cycles().into_iter().filter_map(|cycle| {
            let edges = cycle.nodes.iter().flat_map(|node| node.dependencies());
            Some((finding(&cycle)?, edges.filter_map(|edge| Some(edge.reference?.location.clone())).collect()))
        });
        Self(found.collect())
    }
}

fn finding(cycle: &Cycle<'_>) -> Option<Finding> {
    let is_whole_module = |edge: &Edge<'_>| edge.to.declaration().is_none();
    let is_explicit = |reference: &Reference| &*reference.part == "depends_on";
    // The easiest edge to remove is a `depends_on`, and then a reference that needs more of a module than it reads.
    let (start, reference) = (cycle.edges.iter().enumerate())
        .filter_map(|(at, edge)| Some((at, edge, edge.reference?)))
        .min_by_key(|(_, edge, it)| (edge.to.module().is_vendored, !is_explicit(it), !is_whole_module(edge)))
        .map(|(at, _, reference)| (at, reference))?;
    let edges: Vec<_> = cycle.edges[start..].iter().chain(&cycle.edges[..start]).collect();
    let first = edges.last()?.to;

    let mut names: Vec<_> = edges.iter().map(|edge| format!("`{}`", edge.to)).collect();
    if names.len() > LONGEST_SHOWN {
        let hidden = LONGEST_SHOWN - 2..names.len() - 1;
        names.splice(hidden.clone(), [format!("{} more", hidden.len())]);
    }
    let message = format!("`{first}` depends on itself, so Terraform cannot plan: it needs {}", names.join(" → "));
    let help = if is_explicit(reference) {
        "Remove this `depends_on`, or name only the resource or output that must come first."
    } else if is_whole_module(edges[0]) {
        "A splat or a computed key waits for the whole module. Name one output of one instance, or split the module."
    } else {
        "Remove one of these references, or move it into a resource of its own that can be created afterwards."
    };
    let finding = Finding::new(reference.location.clone(), message).help(help);
    Some(edges.iter().fold(finding, |finding, edge| {
        match (edge.reference, edge.to.declaration(), edge.to.location()) {
            (Some(reference), ..) => finding.related(reference.location.clone(), format!("this needs `{}`", edge.to)),
            (None, Some(Declaration::Provider(..)), Some(at)) => finding.related(at, "the resource uses this provider"),
            _ => finding,
        }
    }))
}

const EXPLANATION: &str = "\
Terraform orders its work by references, and refuses a configuration in which something must come before itself. Every \
reference counts: one in `depends_on`, in a branch that is not taken, in a block with `count = 0`, or from a resource \
to its provider. `depends_on = [module.a]`, `module.a[*].id` and `module.a[each.key].id` all wait for everything in the \
module, so a cycle often appears only when resources move into one.

A cycle that would have to pass from an input of a module that is not at hand to one of its outputs is not reported. \
One that stops a value from being computed is reported by `evaluation-error`.";

const BAD: &str = r#"
--- prod/main.tf
resource "aws_sqs_queue" "jobs" {
  depends_on = [module.worker] # <- `module.worker.var.queue`
}

module "worker" {
  source = "../modules/worker"
  queue  = aws_sqs_queue.jobs.arn
}
--- modules/worker/main.tf
variable "queue" {}
"#;

const GOOD: &str = r#"
--- prod/main.tf
resource "aws_sqs_queue" "jobs" {}

module "worker" {
  source = "../modules/worker"
  queue  = aws_sqs_queue.jobs.arn
}
--- modules/worker/main.tf
variable "queue" {}
"#;

#[cfg(test)]
mod tests {
    use infralint_core::testing::{check, expect};
    use infralint_core::{Registry, Selection};

    use super::*;

    #[test]
    fn validations_that_name_each_other_are_a_cycle() {
        let fixture = r#"
--- modules/range/main.tf
variable "high" {
  validation { condition = var.high > var.low } # <- `var.low` → `var.high`
}
variable "low" {
  validation { condition = var.low < var.high }
}
"#;
        expect(DependencyCycle, fixture);
        expect(DependencyCycle, &fixture.replace("< var.high", "< 9").replace("# <-", "#"));
    }

    #[test]
    fn a_cycle_of_values_is_reported_once() {
        let mut registry = Registry::engine();
        crate::register(&mut registry);
        for folder in ["prod", "modules/library"] {
            let fixture =
                format!("--- {folder}/main.tf\nlocals {{\na = local.b\nb = local.a\n}}\nresource \"t_a\" \"x\" {{}}");
            let findings = check(&registry, &Selection::default(), &fixture);
            assert_eq!(Vec::from_iter(findings.iter().map(|it| &*it.rule)), ["evaluation-error"]);
        }
    }

    #[test]
    fn a_long_cycle_is_abridged() {
        let block = |at: usize| format!("resource \"t_a\" \"n{at}\" {{ depends_on = [t_a.n{}] }}", (at + 1) % 9);
        let rest: String = (1..9).map(|at| block(at) + "\n").collect();
        expect(DependencyCycle, &format!("--- prod/main.tf\n{} # <- `t_a.n4` → 4 more → `t_a.n0`\n{rest}", block(0)));
    }
}
