//! Values that could not be evaluated. They look alike in both revisions, whatever became of their code.

use infralint_eval::Evaluation;
use infralint_expr::{Symbol, Value};
use infralint_gap::Gap;
use infralint_scan::Location;

use super::{Sides, fingerprint, gap};
use crate::compare::digest;

pub(super) fn gaps(sides: &Sides) -> Vec<Gap> {
    let failure = first_failure(sides).filter(|_| code(sides.base.evaluation) != code(sides.head.evaluation));
    let describe = |(what, at)| gap(at, format!("a value of {what} cannot be evaluated, so it may change unseen"));
    failure.map(describe).into_iter().collect()
}

/// The first thing of both revisions that holds such a value.
fn first_failure(sides: &Sides) -> Option<(String, Location)> {
    let has_failed = |value: &Value| value.has_symbol(&mut |symbol| *symbol == Symbol::Failed);
    let head = sides.head.evaluation;
    let mut instances = sides.kept_instances().map(|(_, new)| new).chain(&head.data);
    if let Some(it) = instances.find(|it| has_failed(&it.attributes) || it.repetition.value().is_some_and(has_failed)) {
        return Some((format!("`{}`", it.address), it.location()));
    }
    let call = sides.kept_modules().map(|(_, new)| new).find(|it| {
        it.repetition.value().is_some_and(has_failed) || it.opaque.is_some() && it.variables.values().any(has_failed)
    });
    if let Some((module, call)) = call.and_then(|module| Some((module, module.call.as_ref()?))) {
        return Some((format!("`{}`", module.address), call.section.header()));
    }
    let (name, _) = head.outputs.iter().find(|(_, value)| has_failed(value))?;
    Some((format!("the output `{name}`"), head.root_module().module.as_ref()?.outputs.get(name)?.header()))
}

/// A digest of all that values are made from, in whatever order and files it is written.
fn code(evaluation: &Evaluation) -> u64 {
    let mut sum = digest(&evaluation.root_module().variables);
    for instance in &evaluation.modules {
        let files = instance.module.iter().flat_map(|module| &module.files);
        for block in files.flat_map(|parsed| &parsed.body.blocks) {
            sum = sum.wrapping_add(match &*block.kind {
                "import" | "moved" | "removed" | "terraform" => 0,
                "locals" => (block.body.attributes.iter())
                    .map(|local| fingerprint::of_attribute(local, instance))
                    .fold(0, u64::wrapping_add),
                _ => fingerprint::of_block(block, instance),
            });
        }
    }
    sum
}
