//! Comparing the arguments of two instances as their provider would.

use std::collections::BTreeSet;

use infralint_address::Endpoint;
use infralint_catalog::{Attribute, Replacement, Resource, Type};
use infralint_eval::{Instance, language_type};
use infralint_expr::{Symbol, Value};

use super::values::{self, Typing};
use super::{Comparison, Verdict, inherited, json, spellings};
use crate::AttributeChange;

/// Tells which change leaves a value of the head unknown until it is applied, and whether that is certain.
type Awaited<'a> = &'a dyn Fn(&Value) -> Option<(Endpoint, bool)>;

#[derive(Clone, Copy)]
pub(crate) struct Differ<'a> {
    pub(super) comparison: &'a Comparison<'a>,
    awaited: Awaited<'a>,
}

/// The two instances that are being compared.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) differ: Differ<'a>,
    pub(super) schema: &'a Resource,
    /// There is none if the old values come from a state file or an import.
    old: Option<&'a Instance>,
    new: &'a Instance,
}

impl<'a> Differ<'a> {
    pub(crate) fn new(comparison: &'a Comparison<'a>, awaited: Awaited<'a>) -> Self {
        Self { comparison, awaited }
    }

    /// The differences between an instance of the base and `wanted`, the arguments of `new` that count.
    pub(crate) fn instances(self, old: &Instance, new: &Instance, wanted: &Value) -> Vec<AttributeChange> {
        let mut changes = self.arguments(Some(old), &converted(old, new), new, wanted);
        if let (Some((_, before)), Some((name, after))) = (inherited::default_tags(old), inherited::default_tags(new))
            && schema_of(new).is_some_and(|schema| schema.attribute(name).is_some())
            && !new
                .lifecycle
                .ignored
                .0
                .iter()
                .any(|path| path.is_empty() || path[0] == infralint_address::Key::Name(name.into()))
            && changes.iter().all(|change| !matches!(change.path.split('.').next(), Some("tags" | "labels")))
        {
            self.untyped(name, &before, &after, Replacement::No, &mut changes);
        }
        changes
    }

    /// The differences between the attributes of a real object and `wanted`, the arguments of `new` that count.
    pub(crate) fn recorded(self, old: &Value, new: &Instance, wanted: &Value) -> Vec<AttributeChange> {
        self.arguments(None, old, new, wanted)
    }

    fn arguments(self, old: Option<&Instance>, had: &Value, new: &Instance, wanted: &Value) -> Vec<AttributeChange> {
        let mut changes = Vec::new();
        match schema_of(new) {
            Some(schema) => Pair { differ: self, schema, old, new }.body("", had, wanted, &mut changes),
            None => {
                // Without a schema, what a state has and the configuration lacks is taken to be the provider's own.
                for (name, before, after) in
                    entries(had, wanted).filter(|(.., after)| old.is_some() || !after.is_null())
                {
                    let before = if old.is_some() { before } else { super::blocks::projected(&before, &after) };
                    self.untyped(&name, &before, &after, Replacement::Unknown, &mut changes);
                }
                changes.iter_mut().filter(|change| may_be_sensitive(new.kind(), &change.path)).for_each(hide);
            }
        }
        changes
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
    fn report(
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
            for (key, old, new) in entries(&before, &after) {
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

impl Pair<'_> {
    /// Compares the contents of a resource, or of one nested block. `prefix` ends in a dot unless it is empty.
    pub(super) fn body(self, prefix: &str, old: &Value, new: &Value, changes: &mut Vec<AttributeChange>) {
        for (name, old, new) in entries(old, new) {
            let path = format!("{prefix}{name}");
            if let Some(block) = self.schema.block(&path) {
                self.blocks(&path, block, &old, &new, changes);
            } else if let Some(attribute) = self.schema.attribute(&path) {
                self.attribute(&path, attribute, &old, &new, changes);
            } else if self.old.is_some() || !new.is_null() {
                self.differ.untyped(&path, &old, &new, self.schema.replacement(&path), changes);
            }
        }
    }

    pub(super) fn is_recorded(self) -> bool {
        self.old.is_none()
    }

    fn attribute(
        self,
        path: &str,
        attribute: &Attribute,
        old: &Value,
        new: &Value,
        changes: &mut Vec<AttributeChange>,
    ) {
        let is_providers_choice = attribute.is_computed && attribute.default.is_none();
        let is_unset = |value: &Value| value.is_null() || self.schema.unset_is_zero() && value.as_str() == Some("");
        if attribute.is_write_only || attribute.is_computed_only() || is_providers_choice && is_unset(new) {
            return;
        }
        let fallback = self.old.and_then(|old| inherited::fallback(old, path)).filter(|_| is_providers_choice);
        let default = attribute.default.as_ref().map(Value::from_json);
        let before = if old.is_null() { fallback.or(default.clone()).unwrap_or_else(Value::null) } else { old.clone() };
        let after = if new.is_null() { default.unwrap_or_else(Value::null) } else { new.clone() };

        // What the provider chose may be just what is now written. What a state has unasked may be its choice too.
        let is_open = if self.is_recorded() {
            new.is_null() && attribute.ty != Type::Dynamic
        } else {
            is_providers_choice && is_unset(&before)
        };
        let compare = |old: &Value, new: &Value| match self.compare(path, attribute, old, new) {
            Verdict::Same if is_open && !self.is_recorded() && new.len() != Some(0) => Verdict::Maybe,
            Verdict::Different if is_open => Verdict::Maybe,
            verdict => verdict,
        };
        let first = changes.len();
        self.differ.report(path, &before, &after, self.forces(attribute, &before, &after), &compare, changes);

        if changes.len() == first && !self.is_recorded() && !attribute.is_sensitive && is_marked_otherwise(old, new) {
            changes.push(AttributeChange {
                is_only_marked: true,
                ..change(path, old, new, Verdict::Different, Replacement::No)
            });
        }
        changes[first..].iter_mut().filter(|_| attribute.is_sensitive).for_each(hide);
    }

    fn compare(self, path: &str, attribute: &Attribute, old: &Value, new: &Value) -> Verdict {
        let symbols = &self.differ.comparison.symbols;
        let typing = match attribute.ty {
            Type::Dynamic => Typing::Exact,
            _ => Typing::Loose,
        };
        let ty = language_type(&attribute.ty);
        let kind = self.schema.kind();
        let normalised = |value: &Value| {
            let value = ty.as_ref().and_then(|ty| value.convert(ty).ok()).unwrap_or_else(|| value.clone());
            if self.schema.unset_is_zero() && is_zero(&value) {
                Value::null()
            } else {
                spellings::canonical(kind, path, value)
            }
        };
        self.differ.comparison.judge(old, new, |old, new| {
            let (old, new) = (normalised(old), normalised(new));
            match values::compare(&old, &new, typing, symbols) {
                Verdict::Same => Verdict::Same,
                _ if spellings::is_same_link(kind, path, &old, &new) => Verdict::Same,
                verdict => json::compare(kind, path, &old, &new, symbols).unwrap_or(verdict),
            }
        })
    }

    fn forces(self, attribute: &Attribute, old: &Value, new: &Value) -> Replacement {
        if let Some(switch) = attribute.switch() {
            return match self.new.get(switch).map_or(Some("false".into()), |switch| switch.to_text()).as_deref() {
                Some("true") => Replacement::Yes,
                Some(_) => Replacement::No,
                None => Replacement::Conditional,
            };
        }
        // The recorded cases know an unknown value only as one that is set.
        let text = |value: &Value| (!value.is_null()).then(|| value.to_text().unwrap_or_else(|| "?".into()));
        attribute.judge(text(old).as_deref(), text(new).as_deref())
    }
}

pub(super) fn change(path: &str, old: &Value, new: &Value, verdict: Verdict, forces: Replacement) -> AttributeChange {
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
    }
}

fn schema_of(instance: &Instance) -> Option<&'static Resource> {
    infralint_catalog::resource(instance.kind(), instance.provider_major)
}

/// Each name of two objects, with its value in both.
pub(super) fn entries(old: &Value, new: &Value) -> impl Iterator<Item = (infralint_syntax::Name, Value, Value)> {
    let names: BTreeSet<_> = old.entries().chain(new.entries()).map(|(name, _)| name).collect();
    names.into_iter().map(move |name| {
        let [old, new] = [old, new].map(|object| object.get(&name).unwrap_or_else(Value::null));
        (name, old, new)
    })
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

/// Whether a value gained or lost Terraform's sensitive mark. What a provider marks is not known here.
fn is_marked_otherwise(old: &Value, new: &Value) -> bool {
    old.has_sensitive() != new.has_sensitive()
        && !new.is_null()
        && new.symbols().iter().all(|symbol| matches!(symbol, Symbol::Input(_)))
}

/// A guess at what a provider that the catalogue does not hold would hide.
fn may_be_sensitive(kind: &str, path: &str) -> bool {
    let argument = path.split('.').next().unwrap_or(path);
    argument.contains("sensitive")
        || kind.contains("secret") && !matches!(argument, "metadata" | "name" | "path" | "type")
}

fn hide(change: &mut AttributeChange) {
    (change.old, change.new) = (hidden(&change.old), hidden(&change.new));
}

fn hidden(value: &Value) -> Value {
    if value.is_null() { value.clone() } else { value.mark_secret() }
}

fn is_zero(value: &Value) -> bool {
    value.len() == Some(0)
        || value.as_bool() == Some(false)
        || value.as_str() == Some("")
        || *value == Value::from(0_u64)
}
