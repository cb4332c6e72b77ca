//! Masking a secret literal wherever else it flows.
//!
//! A value put in a `password` argument is masked there as it is evaluated. The variable that carried it may also feed
//! a connection string, so once everything is evaluated the literals behind masked values are masked everywhere.

use infralint_expr::{HopKind, Value};
use infralint_scan::Location;
use rustc_hash::FxHashSet;

/// Masks a value if the name of the argument, variable or local that holds it says that it is a secret.
pub(crate) fn guard(name: &str, value: Value) -> Value {
    if infralint_expr::is_secret_name(name) { mask_text(&value) } else { value }
}

/// Masks the strings in a value. Flags, lengths and nulls give nothing away.
pub(crate) fn mask_text(value: &Value) -> Value {
    value.map_leaves(&mut |leaf| {
        if leaf.as_str().is_some() || leaf.as_unknown().is_some() { leaf.mark_secret() } else { leaf }
    })
}

/// The literals that are, on their own, the value of something masked.
#[derive(Default)]
pub(crate) struct Literals(FxHashSet<Location>);

impl Literals {
    pub(crate) fn collect(&mut self, value: &Value) {
        if !value.has_masked() {
            return;
        }
        match value.to_text() {
            // A flag or a blank that happens to be masked gives nothing away elsewhere.
            Some(text) if text.is_empty() || value.as_bool().is_some() => {}
            Some(text) => self.0.extend(
                (value.origin().writers().into_iter())
                    .filter(|(_, written)| written.to_text().as_ref() == Some(&text))
                    .map(|(location, _)| location),
            ),
            None if value.is_mapping() => value.entries().for_each(|(_, entry)| self.collect(&entry)),
            None if value.is_sequence() => value.items().for_each(|item| self.collect(&item)),
            None => {}
        }
    }

    pub(crate) fn into_locations(self) -> Vec<Location> {
        self.0.into_iter().collect()
    }

    pub(crate) fn mask(&self, value: &mut Value) {
        if self.0.is_empty() {
            return;
        }
        *value = value.map_leaves(&mut |leaf| {
            let is_secret = !leaf.is_masked()
                && leaf
                    .origin()
                    .hops()
                    .iter()
                    .any(|hop| hop.kind == HopKind::Literal && self.0.contains(&hop.location));
            if is_secret { leaf.mark_secret() } else { leaf }
        });
    }
}
