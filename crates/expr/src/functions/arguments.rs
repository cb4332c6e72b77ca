//! A function's view of its arguments.

use std::sync::Arc;

use crate::error::{Fault, Outcome};
use crate::{Files, Number, Type, Value};

pub(super) struct Arguments<'a> {
    pub(super) values: &'a [Value],
    pub(super) files: Option<&'a Files>,
}

impl Arguments<'_> {
    /// What `get` gives for each argument from `start` on.
    pub(super) fn rest<T>(&self, start: usize, get: impl Fn(&Self, usize) -> Outcome<T>) -> Outcome<Vec<T>> {
        (start..self.values.len()).map(|index| get(self, index)).collect()
    }

    /// An argument that is not null, though it may be unknown.
    pub(super) fn present(&self, index: usize) -> Outcome<&Value> {
        let value = &self.values[index];
        if value.is_null() { Err(self.invalid(index, "it must not be null")) } else { Ok(value) }
    }

    /// An argument that is neither null nor unknown, though it may hold unknowns.
    pub(super) fn known(&self, index: usize) -> Outcome<&Value> {
        let value = self.present(index)?;
        if value.as_unknown().is_some() { Err(Fault::Undecided) } else { Ok(value) }
    }

    /// An argument that is not null, converted to `ty`. It may be unknown.
    pub(super) fn converted(&self, index: usize, ty: &Type) -> Outcome<Value> {
        self.present(index)?.convert(ty).map_err(|problem| self.invalid(index, &problem))
    }

    pub(super) fn text(&self, index: usize) -> Outcome<Arc<str>> {
        self.converted(index, &Type::String)?.to_text().ok_or(Fault::Undecided)
    }

    pub(super) fn number(&self, index: usize) -> Outcome<Number> {
        self.converted(index, &Type::Number)?.as_number().cloned().ok_or(Fault::Undecided)
    }

    pub(super) fn integer(&self, index: usize) -> Outcome<i64> {
        self.number(index)?.as_i64().ok_or_else(|| self.invalid(index, "a whole number of at most 64 bits is required"))
    }

    /// A list, whose elements may be unknown.
    pub(super) fn list(&self, index: usize, element: Type) -> Outcome<Value> {
        Some(self.converted(index, &Type::list(element))?).filter(Value::is_sequence).ok_or(Fault::Undecided)
    }

    /// A tuple, list or set, whose length and order are known.
    pub(super) fn sequence(&self, index: usize) -> Outcome<&Value> {
        match self.known(index)? {
            value if value.is_unsettled_set() => Err(Fault::Undecided),
            value if value.is_sequence() => Ok(value),
            _ => Err(self.mismatch(index, "a list, set or tuple")),
        }
    }

    /// A tuple or list.
    pub(super) fn ordered(&self, index: usize) -> Outcome<&Value> {
        let value = self.known(index)?;
        if value.is_sequence() && !value.is_set() { Ok(value) } else { Err(self.mismatch(index, "a list or tuple")) }
    }

    /// An object or map.
    pub(super) fn mapping(&self, index: usize) -> Outcome<&Value> {
        let value = self.known(index)?;
        if value.is_mapping() { Ok(value) } else { Err(self.mismatch(index, "a map or object")) }
    }

    pub(super) fn mismatch(&self, index: usize, wanted: &str) -> Fault {
        self.invalid(index, &format!("{wanted} is required, not {}", self.values[index].kind()))
    }

    pub(super) fn invalid(&self, index: usize, problem: &str) -> Fault {
        if self.values.len() == 1 { problem.into() } else { format!("argument {}: {problem}", index + 1).into() }
    }
}

/// `value`, if nothing in it is unknown.
pub(super) fn wholly_known(value: &Value) -> Outcome<&Value> {
    if value.is_wholly_known() { Ok(value) } else { Err(Fault::Undecided) }
}

/// An element of a list of strings.
pub(super) fn element_text(element: &Value) -> Outcome<Arc<str>> {
    wholly_known(element)?.to_text().ok_or_else(|| "an element is null, where a string is required".into())
}
