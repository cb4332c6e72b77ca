//! Searching a value without copying what is passed over.

use infralint_syntax::Name;

use super::{Marks, Value};
use crate::Origin;

/// A value inside another, borrowed. Taking an element out of a collection adds to its history, which allocates. A
/// search walks over parts instead, and makes a [`Value`] only of what it finds.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    value: &'a Value,
    whole: Option<&'a Part<'a>>,
}

impl<'a> Part<'a> {
    /// The whole of a value.
    pub fn of(value: &'a Value) -> Self {
        Self { value, whole: None }
    }

    /// The part without the marks and hops of the collections around it. Test this, and show [`Self::to_value`].
    pub fn bare(&self) -> &'a Value {
        self.value
    }

    /// The part with the marks and hops of the collections around it.
    pub fn to_value(&self) -> Value {
        let (marks, origin) = self.history();
        Value { data: self.value.data.clone(), marks, origin }
    }

    fn history(&self) -> (Marks, Origin) {
        let (marks, origin) = self.whole.map(Self::history).unwrap_or_default();
        (self.value.marks | marks, self.value.origin.clone().inside(&origin))
    }

    /// Something that this part holds, such as an operand.
    pub fn inner<'b>(&'b self, value: &'b Value) -> Part<'b> {
        Part { value, whole: Some(self) }
    }

    /// Like [`Value::items`].
    pub fn items(&self) -> impl Iterator<Item = Part<'_>> {
        self.value.raw_items().iter().map(|item| self.inner(item))
    }

    /// Like [`Value::entries`].
    pub fn entries(&self) -> impl Iterator<Item = (&Name, Part<'_>)> {
        self.value.raw_entries().iter().map(|(key, entry)| (key, self.inner(entry)))
    }

    /// The known entry under `key`.
    pub fn get(&self, key: &str) -> Option<Part<'_>> {
        self.value.raw_get(key).map(|entry| self.inner(entry))
    }

    /// Calls `visit` with everything that is not a known collection, and the keys that lead to it, without indexes.
    pub fn for_each_leaf(&self, visit: &mut dyn FnMut(&[Name], Part<'_>)) {
        self.descend(&mut Vec::new(), visit);
    }

    fn descend(&self, path: &mut Vec<Name>, visit: &mut dyn FnMut(&[Name], Part<'_>)) {
        if self.value.is_mapping() {
            for (name, entry) in self.entries() {
                path.push(name.clone());
                entry.descend(path, visit);
                path.pop();
            }
        } else if self.value.is_sequence() {
            self.items().for_each(|item| item.descend(path, visit));
        } else {
            visit(path, *self);
        }
    }
}
