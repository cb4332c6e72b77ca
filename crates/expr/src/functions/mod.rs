//! The built-in functions.

use crate::error::Outcome;
use crate::{Files, Value};

/// Calls a built-in function. One that we lack gives unknown.
pub(crate) fn call(name: &str, arguments: &[Value], _files: Option<&Files>) -> Outcome<Value> {
    Ok(Value::applied(name, arguments.iter().cloned()))
}

pub(crate) fn work(_name: &str, arguments: &[Value]) -> usize {
    arguments.len()
}
