//! Making one value from another, part by part.

use infralint_syntax::Name;

use super::{Data, Term, Unknown, Value};
use crate::operations;

impl Value {
    /// The same structure, with everything that is not a known collection passed through `change`. Each leaf is given
    /// as it was put in, without the marks and hops of the collections around it.
    pub fn map_leaves(&self, change: &mut dyn FnMut(Self) -> Self) -> Self {
        if self.len().is_none() {
            change(self.clone())
        } else {
            self.map_children(&mut |child| child.map_leaves(change))
        }
    }

    /// Calls `visit` with everything that is not a known collection, and the keys that lead to it, without indexes.
    pub fn for_each_leaf(&self, visit: &mut dyn FnMut(&[Name], &Self)) {
        fn descend(value: &Value, path: &mut Vec<Name>, visit: &mut dyn FnMut(&[Name], &Value)) {
            if value.is_mapping() {
                for (name, entry) in value.entries() {
                    path.push(name);
                    descend(&entry, path, visit);
                    path.pop();
                }
            } else if value.is_sequence() {
                value.items().for_each(|item| descend(&item, path, visit));
            } else {
                visit(path, value);
            }
        }
        descend(self, &mut Vec::new(), visit);
    }

    /// Replaces each unknown for whose term `replace` has a value, outermost first, and works out again whatever was
    /// computed from it.
    pub fn substitute(&self, replace: &mut dyn FnMut(&Term) -> Option<Self>) -> Self {
        if self.is_wholly_known() {
            return self.clone();
        }
        let Some(unknown) = self.as_unknown() else { return self.map_children(&mut |child| child.substitute(replace)) };
        let replaced = replace(unknown.term()).or_else(|| with_operands_replaced(unknown.term(), replace));
        let known = unknown.known.as_ref().map(|known| known.substitute(replace));
        let value = replaced.map_or_else(|| self.clone(), |replaced| in_place_of(replaced, unknown));
        let value = known.into_iter().fold(value, Self::with_known);
        self.with_data(value.data).marked(value.marks)
    }

    fn map_children(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let changed = match &self.data {
            Data::Sequence(sequence) => {
                Self::sequence(sequence.kind.clone(), sequence.items.iter().map(change).collect())
            }
            Data::Mapping(mapping) => {
                let entries = mapping.entries.iter().map(|(key, value)| (key.clone(), change(value)));
                Self::mapping(mapping.element.clone(), entries.collect())
            }
            _ => return self.clone(),
        };
        changed.taken_from(self)
    }
}

/// What `term` comes to once its operands are rewritten, if any of them changes.
fn with_operands_replaced(term: &Term, replace: &mut dyn FnMut(&Term) -> Option<Value>) -> Option<Value> {
    let mut has_changed = false;
    let mut noting = |term: &Term| replace(term).inspect(|_| has_changed = true);
    let operands: Vec<Value> = term.operands().iter().map(|operand| operand.substitute(&mut noting)).collect();
    has_changed.then(|| operations::recompute(term, operands))
}

/// A conversion leaves an unknown's term alone, so what replaces the unknown has yet to undergo it.
fn in_place_of(replacement: Value, unknown: &Unknown) -> Value {
    let converted = replacement.convert(unknown.ty()).unwrap_or(replacement);
    if unknown.is_not_null() { converted.not_null() } else { converted }
}
