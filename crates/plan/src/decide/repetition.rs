//! What `count` and `for_each` have to do with an object's fate.

use infralint_address::{Endpoint, Key};
use infralint_eval::{Evaluation, Instance};
use infralint_expr::{Term, Value};
use infralint_module::Section;
use infralint_scan::Location;

use super::Round;
use crate::compare::{includes, keys};
use crate::moves::Placed;
use crate::object::Object;
use crate::path::{self, Step};
use crate::{Action, Cause, Change, Refusal, RefusalKind, Verdict, blame};

impl Round<'_> {
    /// For an object whose keys are unknown on both sides, the `count` or `for_each` that may now give others, and
    /// whether it may only add some.
    pub(super) fn changed_repetition(&self, placed: &Placed, wanted: Object) -> Option<(Location, bool)> {
        let old: Vec<_> =
            unknown_repetitions(self.subject.base?, placed.object).iter().map(|(it, _)| keys(it)).collect();
        let is_same = |old: &Value, new: &Value| self.comparison.values(old, new) == Verdict::Same;
        let changed = unknown_repetitions(self.head, wanted).into_iter().filter_map(|(value, block)| {
            let new = keys(value);
            let is_kept = old.iter().any(|old| is_same(old, &new));
            (!is_kept).then(|| Some((repetition_of(block)?, old.iter().any(|old| includes(&new, old, &is_same)))))?
        });
        changed.min_by_key(|(_, only_adds)| *only_adds)
    }

    /// The `count` or `for_each` that leaves out an instance of a block that is still declared, or the line it is from.
    pub(super) fn repetition_against(&self, path: &[Step]) -> Option<Location> {
        self.subject.configuration.block(path)?;
        let is_present = |depth: &usize| match path::address(&path[..=*depth]) {
            Endpoint::Module(module) => self.head.module(&module).is_some(),
            Endpoint::Resource(_) => false,
        };
        let block = &path[..=(0..path.len()).find(|depth| !is_present(depth))?];
        if let Some(known) = self.repetitions.borrow().get(&unkeyed(block)) {
            return Some(known.clone());
        }
        let written = repetition_of(self.subject.configuration.block(block)?)?;
        let values =
            self.subject.base.and_then(|base| repetition_value(base, block)).zip(repetition_value(self.head, block));
        let location = values.and_then(|(old, new)| blame::changed_line(old, new)).unwrap_or(written);
        self.repetitions.borrow_mut().insert(unkeyed(block), location.clone());
        Some(location)
    }

    /// Whether every unknown `count` of an object of the base only turns it on or off.
    pub(super) fn is_switched(&self, object: Object) -> bool {
        let is_flag = |branch: &Value| matches!(branch.to_text().as_deref(), Some("0" | "1"));
        let is_switch = |count: &Value| match count.as_unknown().map(|unknown| unknown.term()) {
            Some(Term::Apply(name, operands)) => &**name == "?:" && operands[1..].iter().all(is_flag),
            _ => false,
        };
        self.subject
            .base
            .is_some_and(|base| unknown_repetitions(base, object).iter().all(|(count, _)| is_switch(count)))
    }
}

/// Instances that may be left out are lost, however those that stay are updated or moved. Readers see only the ones
/// that stay, so this is settled after everything that follows from them.
pub(super) fn at_worst(change: Change) -> Change {
    match (change.action, &change.cause) {
        (Action::Update | Action::Move, Some(Cause::Repetition(_))) => Change { action: Action::Delete, ..change },
        _ => change,
    }
}

/// Each `count` or `for_each` that needs an object which `changes`, in address order, have yet to make.
pub(super) fn unknown_keys(head: &Evaluation, changes: &[Change]) -> Vec<Refusal> {
    let is_made = |instance: &Instance| {
        let address = Endpoint::Resource(instance.address.clone());
        let change = changes.binary_search_by(|change| change.address.cmp(&address)).map(|index| &changes[index]);
        change.is_ok_and(|change| change.is_certain && matches!(change.action, Action::Create | Action::Replace))
    };
    let refusals = head.pending_repetitions(&is_made).into_iter().filter_map(|pending| {
        let message = format!("a key here is not known until `{}` is created", pending.awaits?.address);
        Some(Refusal::new(RefusalKind::UnknownKeys, pending.argument.location(), message))
    });
    refusals.collect()
}

fn unkeyed(block: &[Step]) -> Endpoint {
    path::address(block).block()
}

/// The value of a block's `count` or `for_each`.
fn repetition_value<'a>(evaluation: &'a Evaluation, block: &[Step]) -> Option<&'a Value> {
    let address = unkeyed(block);
    evaluation.switched_off.get(&address).or_else(|| match address {
        Endpoint::Resource(it) => evaluation.instances_of(&it.module, &it.resource).first()?.repetition.value(),
        Endpoint::Module(call) => {
            let first = evaluation.modules.get(evaluation.modules.partition_point(|module| module.address < call))?;
            let is_of_call = path::blocks(&path::of(&Endpoint::Module(first.address.clone()))) == path::blocks(block);
            first.repetition.value().filter(|_| is_of_call)
        }
    })
}

/// Each unknown `count` or `for_each` on the way to an object, with its block.
fn unknown_repetitions<'a>(evaluation: &'a Evaluation, object: Object<'a>) -> Vec<(&'a Value, &'a Section)> {
    let (module, own) = match object {
        _ if !object.is_symbolic() => return Vec::new(),
        Object::Instance(it) => (
            &it.address.module,
            it.repetition.value().filter(|_| it.address.key == Key::Unknown).zip(Some(&it.section)),
        ),
        Object::Opaque(module) => (&module.address, None),
        Object::Recorded(_) => return Vec::new(),
    };
    let calls = module
        .ancestors()
        .filter(|address| address.steps().last().is_some_and(|step| step.key == Key::Unknown))
        .filter_map(|address| evaluation.module(&address))
        .filter_map(|module| Some((module.repetition.value()?, &module.call.as_ref()?.section)));
    own.into_iter().chain(calls).collect()
}

fn repetition_of(block: &Section) -> Option<Location> {
    let enabled = || Some(block.lifecycle()?.argument("enabled")?.location());
    block.argument("count").or(block.argument("for_each")).map(|argument| argument.location()).or_else(enabled)
}
