//! Making one value from another, part by part.

use infralint_syntax::Name;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Data, Part, Term, Unknown, Value};
use crate::operations;

impl Value {
    /// The same structure, with everything that is not a known collection passed through `change`. Each leaf is given
    /// as it was put in, without the marks and hops of the collections around it.
    pub fn map_leaves(&self, change: &mut dyn FnMut(Self) -> Self) -> Self {
        if self.len().is_none() {
            change(self.clone())
        } else {
            self.with_children(self.children().map(|child| child.map_leaves(change)).collect()).taken_from(self)
        }
    }

    /// Calls `visit` with everything that is not a known collection, and the keys that lead to it, without indexes.
    pub fn for_each_leaf(&self, visit: &mut dyn FnMut(&[Name], &Self)) {
        Part::of(self).for_each_leaf(&mut |path, leaf| visit(path, &leaf.to_value()));
    }

    /// Whether any of the leaves that [`Self::map_leaves`] would give passes `test`.
    pub fn has_leaf(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        if self.len().is_none() { test(self) } else { self.children().any(|child| child.has_leaf(test)) }
    }

    /// Whether any string that it is certain to hold passes `test`. Unlike a walk over its leaves, this allocates nothing.
    pub fn holds_text(&self, test: &impl Fn(&str) -> bool) -> bool {
        self.as_str().is_some_and(test) || self.children().chain(self.carried()).any(|part| part.holds_text(test))
    }

    /// Replaces each unknown for whose term `replace` has a value, outermost first, and works out again whatever was
    /// computed from it. A part that is shared is visited once.
    pub fn substitute(&self, replace: &mut dyn FnMut(&Term) -> Option<Self>) -> Self {
        Substitution { replace, done: FxHashMap::default() }.apply(self).unwrap_or_else(|| self.clone())
    }

    /// The same kind of collection with other elements, and without this one's marks and history.
    fn with_children(&self, children: Vec<Self>) -> Self {
        match &self.data {
            Data::Sequence(sequence) => Self::sequence(sequence.kind.clone(), children),
            Data::Mapping(mapping) => {
                let keys = mapping.entries.iter().map(|(key, _)| key.clone());
                Self::mapping(mapping.element.clone(), keys.zip(children).collect())
            }
            other => other.clone().into(),
        }
    }
}

/// Each of its steps gives `None` for what stays as it is.
struct Substitution<'a> {
    replace: &'a mut dyn FnMut(&Term) -> Option<Value>,
    done: FxHashMap<*const (), Option<Value>>,
}

impl Substitution<'_> {
    fn apply(&mut self, value: &Value) -> Option<Value> {
        let identity = match &value.data {
            _ if value.is_wholly_known() => return None,
            Data::Sequence(sequence) => Arc::as_ptr(sequence).cast(),
            Data::Mapping(mapping) => Arc::as_ptr(mapping).cast(),
            Data::Unknown(unknown) => Arc::as_ptr(unknown).cast(),
            _ => return None,
        };
        if !self.done.contains_key(&identity) {
            let result = match value.as_unknown() {
                Some(unknown) => self.unknown(value, unknown),
                None => self.each(value.children().collect()).map(|children| value.with_children(children)),
            };
            self.done.insert(identity, result);
        }
        let result = self.done[&identity].clone()?;
        Some(if value.len().is_some() {
            result.taken_from(value)
        } else {
            value.with_data(result.data).marked(result.marks)
        })
    }

    fn unknown(&mut self, value: &Value, unknown: &Unknown) -> Option<Value> {
        let term = unknown.term();
        let replaced = (self.replace)(term)
            .or_else(|| Some(operations::recompute(term, self.each(term.operands().iter().collect())?)));
        let known = unknown.known().and_then(|known| self.apply(known));
        if replaced.is_none() && known.is_none() {
            return None;
        }
        let result = replaced.map_or_else(|| value.data.clone().into(), |replaced| in_place_of(replaced, unknown));
        Some(known.or_else(|| unknown.known().cloned()).into_iter().fold(result, Value::with_known))
    }

    fn each(&mut self, parts: Vec<&Value>) -> Option<Vec<Value>> {
        let results: Vec<_> = parts.iter().map(|part| self.apply(part)).collect();
        let has_changed = results.iter().any(Option::is_some);
        has_changed
            .then(|| results.into_iter().zip(parts).map(|(new, old)| new.unwrap_or_else(|| old.clone())).collect())
    }
}

/// A conversion leaves an unknown's term alone, so what replaces the unknown has yet to undergo it.
fn in_place_of(replacement: Value, unknown: &Unknown) -> Value {
    let converted = replacement.convert(unknown.ty()).unwrap_or(replacement);
    if unknown.is_not_null() { converted.not_null() } else { converted }
}
