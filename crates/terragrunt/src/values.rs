//! Making and reading values that may be unknown or secret.

use std::sync::Arc;

use infralint_expr::{Symbol, Value};

/// An unknown that comes from outside the source. Equal descriptions stand for equal values.
pub(crate) fn external(description: impl Into<Arc<str>>) -> Value {
    Value::unknown(Symbol::External(description.into()))
}

/// The text of a value that may be shown and used as a path.
pub(crate) fn plain_text(value: &Value) -> Option<Arc<str>> {
    value.to_text().filter(|_| !value.is_masked())
}
