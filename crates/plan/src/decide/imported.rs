//! Objects that an `import` block adopts.

use infralint_eval::{Import, Instance};
use infralint_expr::Value;

use super::kept::settle;
use super::{Round, ignored};
use crate::compare::Differ;
use crate::{Action, Change};

impl Round<'_> {
    /// A real object is taken to match its configuration, unless its provider has nothing but the id to go by.
    pub(super) fn import(&self, change: &mut Change, import: &Import, instance: &Instance) {
        (change.action, change.is_imported) = (Action::Import, true);
        let Some(imported) = imported_attributes(import, instance) else { return };
        let awaited = |value: &Value| self.awaited(value);
        let wanted = ignored::held_back(&imported, instance);
        settle(change, Differ::new(&self.comparison, &awaited).recorded(&imported, instance, &wanted));
    }
}

/// What such a provider puts in the state. Whatever is not listed has its default.
fn imported_attributes(import: &Import, instance: &Instance) -> Option<Value> {
    match instance.kind() {
        "random_password" | "random_string" => {
            let length = import.id.as_str().map(|id| Value::from(id.len() as u64));
            Some(Value::object([("length".into(), length.or_else(|| instance.get("length"))?)]))
        }
        "terraform_data" => Some(Value::object([])),
        _ => None,
    }
}
