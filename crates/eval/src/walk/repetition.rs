//! `count`, `for_each` and OpenTofu's `enabled`.

use infralint_address::{Endpoint, Key};
use infralint_expr::{Type, Value};
use infralint_module::{Argument, Section};

use super::scope::Place;
use crate::Repetition;

/// One instance of a block.
#[derive(Clone)]
pub(super) enum Each {
    Single,
    Index(u64),
    Entry(Value, Value),
    /// Any of the instances of this unknown `count` or `for_each`.
    Symbolic(Value),
}

impl Each {
    pub(super) fn key(&self) -> Key {
        match self {
            Self::Single => Key::None,
            Self::Index(index) => Key::Index(*index),
            Self::Entry(key, _) => key.to_text().map_or(Key::Unknown, Key::Name),
            Self::Symbolic(_) => Key::Unknown,
        }
    }

    pub(super) fn is_symbolic(&self) -> bool {
        matches!(self, Self::Symbolic(_))
    }

    /// `count.index`, `each.key` or `each.value`.
    pub(super) fn get(&self, root: &str, name: &str) -> Option<Value> {
        match (self, root, name) {
            (Self::Index(index), "count", "index") => Some((*index).into()),
            (Self::Entry(key, _), "each", "key") => Some(key.clone()),
            (Self::Entry(_, value), "each", "value") => Some(value.clone()),
            (Self::Symbolic(all), ..) => Some(Value::applied(&format!("{root}.{name}"), [all.clone()])),
            _ => None,
        }
    }
}

/// A block's instances.
pub(super) struct Expansion {
    pub(super) repetition: Repetition,
    pub(super) instances: Vec<Each>,
    is_switch: bool,
}

impl Expansion {
    /// Which instance has this known key. Instances are in key order.
    pub(super) fn position(&self, key: &Key) -> Option<usize> {
        self.instances.binary_search_by(|each| each.key().cmp(key)).ok().filter(|_| *key != Key::Unknown)
    }

    /// What a reference to the whole block gives, from the value of each instance.
    pub(super) fn gather(&self, mut values: Vec<Value>) -> Value {
        match (&self.repetition, &self.instances[..]) {
            (_, [Each::Symbolic(all)]) => Value::applied("instances", [all.clone(), values.swap_remove(0)]),
            (_, [Each::Single]) => values.swap_remove(0),
            _ if self.is_switch => Value::null(),
            (Repetition::ForEach(_), instances) => {
                Value::object(instances.iter().zip(values).filter_map(|(each, value)| match each.key() {
                    Key::Name(name) => Some((name, value)),
                    _ => None,
                }))
            }
            _ => Value::tuple(values),
        }
    }
}

impl Place<'_> {
    /// The instances of a resource, module or import block. Where they cannot be listed there is one symbolic instance.
    pub(super) fn expand(self, section: &Section, address: impl FnOnce() -> Endpoint) -> Expansion {
        let lifecycle = section.lifecycle();
        let enabled = lifecycle.as_ref().and_then(|lifecycle| lifecycle.argument("enabled"));
        let (repetition, instances) = if let Some(count) = section.argument("count") {
            if let Some(for_each) = section.argument("for_each") {
                self.refuse(for_each.location(), "a block cannot have both `count` and `for_each`".to_owned());
            }
            let value = self.walk.keep(self.value_of(count));
            (Repetition::Count(value.clone()), self.indexes(count, &value))
        } else if let Some(for_each) = section.argument("for_each") {
            let value = self.walk.keep(self.value_of(for_each));
            (Repetition::ForEach(value.clone()), self.entries(for_each, &value))
        } else if let Some(enabled) = enabled {
            let value = self.value_of(enabled);
            let is_on = value.convert(&Type::Bool).ok().and_then(|value| value.as_bool());
            (Repetition::Count(value), is_on.map(|is_on| if is_on { vec![Each::Single] } else { Vec::new() }))
        } else {
            (Repetition::Single, Some(vec![Each::Single]))
        };
        if let Some(value) = repetition.value().filter(|_| instances.as_ref().is_some_and(Vec::is_empty)) {
            self.walk.switched_off.borrow_mut().insert(address(), value.clone());
        }
        let symbolic = || repetition.value().cloned().map(Each::Symbolic).into_iter().collect();
        Expansion { instances: instances.unwrap_or_else(symbolic), repetition, is_switch: enabled.is_some() }
    }

    fn indexes(self, count: Argument<'_>, value: &Value) -> Option<Vec<Each>> {
        if value.as_unknown().is_some() {
            return None;
        }
        let digits = value.convert(&Type::Number).ok().and_then(|number| number.to_text());
        let Some(digits) = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())) else {
            self.refuse(
                count.value_location(),
                format!("`count` must be a whole number, zero or more, but is {value}"),
            );
            return None;
        };
        let total = digits.parse().unwrap_or(usize::MAX);
        self.walk.admit(total, &count.location()).then(|| (0..total as u64).map(Each::Index).collect())
    }

    fn entries(self, for_each: Argument<'_>, value: &Value) -> Option<Vec<Each>> {
        // Terraform refuses sensitive keys, and they would be printed in addresses.
        if value.as_unknown().is_some() || value.is_sensitive() {
            return None;
        }
        let refuse = |found: &str| {
            self.refuse(
                for_each.value_location(),
                format!("`for_each` must be a map or a set of strings, but is {found}"),
            );
            None
        };
        if !value.is_mapping() && !value.is_sequence() {
            return refuse(&value.to_string());
        } else if value.items().any(|item| item.as_unknown().is_some() || item.is_masked()) {
            return None;
        } else if value.items().next().is_some() && !value.is_set() {
            return refuse("a list; wrap it in `toset()`");
        } else if value.items().any(|item| item.as_str().is_none()) {
            return refuse("a set of other values");
        }
        let entries = || pairs(value).into_iter().map(|(key, entry)| Each::Entry(key, entry)).collect();
        self.walk.admit(value.len()?, &for_each.location()).then(entries)
    }
}

/// The keys and elements of a known collection, as `for` gives them.
pub(super) fn pairs(all: &Value) -> Vec<(Value, Value)> {
    if all.is_mapping() {
        return all.entries().map(|(key, entry)| (Value::from(key).taken_from(all), entry)).collect();
    }
    all.items()
        .zip(0_u64..)
        .map(|(item, index)| (if all.is_set() { item.clone() } else { index.into() }, item))
        .collect()
}
