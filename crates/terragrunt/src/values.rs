//! Making and reading values that may be unknown or secret.

use std::sync::Arc;

use infralint_expr::{Symbol, Unknown, Value, is_secret_name};

/// An unknown that comes from outside the source. Equal descriptions stand for equal values.
pub(crate) fn external(description: impl Into<Arc<str>>) -> Value {
    Value::unknown(Symbol::External(description.into()))
}

/// The text of a value that may be shown and used as a path.
pub(crate) fn plain_text(value: &Value) -> Option<Arc<str>> {
    value.to_text().filter(|_| !value.is_masked())
}

/// Masks text, even partly known, whose name says that it is a secret.
pub(crate) fn hide_secret(name: &str, value: Value) -> Value {
    let is_partly_known = value.as_unknown().and_then(Unknown::template).is_some();
    let has_text = is_partly_known || value.as_str().is_some_and(|text| !text.is_empty());
    if has_text && is_secret_name(name) { value.mark_secret() } else { value }
}
