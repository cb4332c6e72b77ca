//! Functions that change a value's type or marks.

use super::Arguments;
use crate::error::{Fault, Outcome};
use crate::{Type, Value};

pub(super) fn to(arguments: &Arguments, ty: Type) -> Outcome<Value> {
    Ok(arguments.values[0].convert(&ty)?)
}

pub(super) fn sensitive(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.values[0].mark_sensitive())
}

pub(super) fn nonsensitive(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.values[0].clone().without_sensitive_mark())
}

pub(super) fn issensitive(arguments: &Arguments) -> Outcome<Value> {
    match &arguments.values[0] {
        // A provider may mark an attribute that we know nothing of.
        value if !value.is_sensitive() && value.as_unknown().is_some() => Err(Fault::Undecided),
        value => Ok(value.is_sensitive().into()),
    }
}

/// Ephemeral values are unknown to us, and so stay as they are.
pub(super) fn ephemeralasnull(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.values[0].clone())
}
