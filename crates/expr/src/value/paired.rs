//! Two values side by side.

use std::collections::BTreeSet;

use infralint_syntax::Name;

use super::Value;

/// Each name of two objects or maps, in order, with its value in both. That is null where one lacks the name.
pub fn paired_entries<'a>(old: &'a Value, new: &'a Value) -> impl Iterator<Item = (Name, Value, Value)> {
    let names: BTreeSet<_> = old.raw_entries().iter().chain(new.raw_entries()).map(|(name, _)| name).collect();
    names.into_iter().map(move |name| {
        let [old, new] = [old, new].map(|object| object.get(name).unwrap_or_else(Value::null));
        (name.clone(), old, new)
    })
}
