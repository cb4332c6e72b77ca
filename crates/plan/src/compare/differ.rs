//! Listing the differences between two instances.

use infralint_address::Endpoint;
use infralint_catalog::Replacement;
use infralint_eval::Instance;
use infralint_expr::{Value, paired_entries};

use super::attributes::Pair;
use super::blocks::projected;
use super::values::{self, Typing};
use super::{Comparison, Verdict, inherited};
use crate::AttributeChange;

/// Tells which change leaves a value of the head unknown until it is applied, and whether that is certain.
type Awaited<'a> = &'a dyn Fn(&Value) -> Option<(Endpoint, bool)>;

#[derive(Clone, Copy)]
pub(crate) struct Differ<'a> {
    pub(super) comparison: &'a Comparison<'a>,
    awaited: Awaited<'a>,
}

impl<'a> Differ<'a> {
    pub(crate) fn new(comparison: &'a Comparison<'a>, awaited: Awaited<'a>) -> Self {
        Self { comparison, awaited }
    }

    /// The differences between an instance of the base and `wanted`, the arguments of `new` that count.
    pub(crate) fn instances(self, old: &Instance, new: &Instance, wanted: &Value) -> Vec<AttributeChange> {
        let is_untouched = |old: &Value, new: &Value| {
            self.comparison.symbols.are_untouched_throughout(old, new) && !self.is_awaited(new)
        };
        let had = converted(old, new);
        // A change leaves most instances as they were.
        let mut changes =
            if is_untouched(&had, wanted) { Vec::new() } else { self.arguments(Some(old), &had, new, wanted) };
        if let (Some((_, before)), Some((name, after))) = (inherited::default_tags(old), inherited::default_tags(new))
            && new.schema().is_some_and(|schema| schema.attribute(name).is_some())
            && !is_untouched(&before, &after)
            && !new.lifecycle.ignored.covers(name)
            && changes.iter().all(|change| !matches!(change.path.split('.').next(), Some("tags" | "labels")))
        {
            self.untyped(name, &before, &after, Replacement::No, &mut changes);
        }
        changes
    }

    /// The differences between two values of a root's output, where types count.
    pub(crate) fn outputs(
        self,
        name: &str,
        old: &Value,
        new: &Value,
        is_marked_otherwise: bool,
    ) -> Vec<AttributeChange> {
        let symbols = &self.comparison.symbols;
        let typing = if symbols.evaluations().0.is_some() { Typing::Exact } else { Typing::Loose };
        let compare = |old: &Value, new: &Value| {
            self.comparison.judge(old, new, |old, new| values::compare(old, new, typing, symbols))
        };
        let mut changes = Vec::new();
        self.report(name, old, new, Replacement::No, &compare, &mut changes);
        if is_marked_otherwise && changes.iter().all(|change| !change.is_certain) {
            let marked = change(name, old, new, Verdict::Different, Replacement::No);
            changes.push(AttributeChange { is_only_marked: true, ..marked });
        }
        changes
    }

    /// The differences between the attributes of a real object and `wanted`, the arguments of `new` that count.
    pub(crate) fn recorded(self, old: &Value, new: &Instance, wanted: &Value) -> Vec<AttributeChange> {
        self.arguments(None, old, new, wanted)
    }

    fn arguments(self, old: Option<&Instance>, had: &Value, new: &Instance, wanted: &Value) -> Vec<AttributeChange> {
        let mut changes = Vec::new();
        match new.schema() {
            Some(schema) => Pair { differ: self, schema, old, new }.body("", had, wanted, &mut changes),
            None => {
                // Without a schema, what a state has and the configuration lacks is taken to be the provider's own.
                for (name, before, after) in
                    paired_entries(had, wanted).filter(|(.., after)| old.is_some() || !after.is_null())
                {
                    let before = if old.is_some() { before } else { projected(&before, &after) };
                    self.untyped(&name, &before, &after, Replacement::Unknown, &mut changes);
                }
            }
        }
        changes
    }

    pub(super) fn is_awaited(self, value: &Value) -> bool {
        (self.awaited)(value).is_some()
    }

    /// Compares two values of which no schema tells anything.
    pub(super) fn untyped(
        self,
        path: &str,
        old: &Value,
        new: &Value,
        forces: Replacement,
        changes: &mut Vec<AttributeChange>,
    ) {
        let compare = |old: &Value, new: &Value| self.comparison.values(old, new);
        self.report(path, old, new, forces, &compare, changes);
    }

    /// Adds the difference between two values, if there is one. That of two maps or single blocks is told key by key.
    pub(super) fn report(
        self,
        path: &str,
        old: &Value,
        new: &Value,
        forces: Replacement,
        compare: &dyn Fn(&Value, &Value) -> Verdict,
        changes: &mut Vec<AttributeChange>,
    ) {
        let awaited = (self.awaited)(new);
        let verdict = match &awaited {
            Some((_, true)) => Verdict::Different,
            Some((_, false)) => compare(old, new).max(Verdict::Maybe),
            None => compare(old, new),
        };
        if verdict == Verdict::Same {
            return;
        }
        let only_item = |value: &Value| value.items().next().filter(|_| value.len() == Some(1));
        let (before, after) = only_item(old).zip(only_item(new)).unwrap_or_else(|| (old.clone(), new.clone()));
        if before.is_mapping() && after.is_mapping() && !before.is_masked() && !after.is_masked() {
            let first = changes.len();
            for (key, old, new) in paired_entries(&before, &after) {
                self.untyped(&format!("{path}.{key}"), &old, &new, forces, changes);
            }
            changes[first..].iter_mut().for_each(|change| change.is_certain &= verdict == Verdict::Different);
            if changes[first..].iter().any(|change| change.is_certain || verdict == Verdict::Maybe) {
                return;
            }
            changes.truncate(first);
        }
        let awaits = awaited.map(|(address, _)| address);
        changes.push(AttributeChange { awaits, ..change(path, old, new, verdict, forces) });
    }
}

pub(crate) fn change(path: &str, old: &Value, new: &Value, verdict: Verdict, forces: Replacement) -> AttributeChange {
    // One side of a secret tells too much about the other.
    let is_secret = old.has_masked() != new.has_masked() || old.is_masked() != new.is_masked();
    let [old, new] = [old, new].map(|value| if is_secret { hidden(value) } else { value.clone() });
    let path = path.to_owned();
    AttributeChange {
        path,
        old,
        new,
        is_certain: verdict == Verdict::Different,
        is_only_marked: false,
        forces,
        awaits: None,
        location: None,
        parts: Vec::new(),
    }
}

/// The old arguments in the new type's terms, where a move changes the type.
fn converted(old: &Instance, new: &Instance) -> Value {
    let Some(triggers) =
        old.get("triggers").filter(|_| (old.kind(), new.kind()) == ("null_resource", "terraform_data"))
    else {
        return old.attributes.clone();
    };
    let as_text = |(name, value): (_, Value)| (name, value.to_text().map_or(value, Value::from));
    let triggers = if triggers.is_mapping() { Value::object(triggers.entries().map(as_text)) } else { triggers };
    Value::object([("triggers_replace".into(), triggers)])
}

pub(super) fn hide(change: &mut AttributeChange) {
    (change.old, change.new) = (hidden(&change.old), hidden(&change.new));
}

fn hidden(value: &Value) -> Value {
    if value.is_null() { value.clone() } else { value.mark_secret() }
}
