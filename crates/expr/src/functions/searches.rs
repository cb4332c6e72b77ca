//! Functions that look for something in a list, or among their arguments.

use rustc_hash::FxHashSet;

use super::Arguments;
use super::arguments::wholly_known;
use super::lists::{is_blank, like};
use crate::error::{Fault, Outcome};
use crate::types::unify_values;
use crate::{Type, Value};

pub(super) fn contains(arguments: &Arguments) -> Outcome<Value> {
    let (list, wanted) = (arguments.known(0)?, arguments.present(1)?);
    if !list.is_sequence() {
        return Err(arguments.mismatch(0, "a list, set or tuple"));
    }
    any(list.raw_items().iter().map(|item| item.equals(wanted))).map(Value::from)
}

pub(super) fn alltrue(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.list(0, Type::Bool)?;
    any(list.raw_items().iter().map(|item| truth(item).map(|truth| !truth))).map(|has_false| (!has_false).into())
}

pub(super) fn anytrue(arguments: &Arguments) -> Outcome<Value> {
    any(arguments.list(0, Type::Bool)?.raw_items().iter().map(truth)).map(Value::from)
}

fn truth(item: &Value) -> Option<bool> {
    item.as_bool().or(item.is_null().then_some(false))
}

/// One verdict that is true outweighs any that are unknown.
fn any(verdicts: impl Iterator<Item = Option<bool>>) -> Outcome<bool> {
    let mut answer = Ok(false);
    for verdict in verdicts {
        match verdict {
            Some(true) => return Ok(true),
            Some(false) => {}
            None => answer = Err(Fault::Undecided),
        }
    }
    answer
}

pub(super) fn index(arguments: &Arguments) -> Outcome<Value> {
    let (list, wanted) = (arguments.ordered(0)?, arguments.present(1)?);
    for (index, item) in list.raw_items().iter().enumerate() {
        if item.equals(wanted).ok_or(Fault::Undecided)? {
            return Ok((index as u64).into());
        }
    }
    Err(format!("the list does not hold {wanted}").into())
}

pub(super) fn matchkeys(arguments: &Arguments) -> Outcome<Value> {
    let values = arguments.list(0, Type::Any)?;
    let key_lists = arguments.rest(1, |arguments, index| wholly_known(&arguments.list(index, Type::Any)?).cloned())?;
    let (_, key_lists) = unify_values(&key_lists).ok_or("the keys and those searched for must have the same type")?;
    if values.len() != key_lists[0].len() {
        return Err("there must be as many keys as values".into());
    }
    let wanted: FxHashSet<&Value> = key_lists[1].raw_items().iter().collect();
    let pairs = key_lists[0].raw_items().iter().zip(values.raw_items());
    Ok(like(&values, pairs.filter(|(key, _)| wanted.contains(key)).map(|(_, value)| value.clone()).collect()))
}

pub(super) fn coalesce(arguments: &Arguments) -> Outcome<Value> {
    let (_, values) = unify_values(arguments.values).ok_or("all arguments must have the same type")?;
    first_filled("coalesce", values, is_blank)
}

pub(super) fn coalescelist(arguments: &Arguments) -> Outcome<Value> {
    for (index, value) in arguments.values.iter().enumerate() {
        if !matches!(value.ty(), Type::List(_) | Type::Tuple(_)) && value.as_unknown().is_none() {
            return Err(arguments.mismatch(index, "a list or tuple"));
        }
    }
    let is_empty = |value: &Value| value.as_unknown().is_none().then(|| value.raw_items().is_empty());
    first_filled("coalescelist", arguments.values.to_vec(), is_empty)
}

/// The first value that is not empty. An unknown that is the only candidate must be it, or Terraform would fail.
fn first_filled(name: &str, values: Vec<Value>, is_empty: fn(&Value) -> Option<bool>) -> Outcome<Value> {
    let mut candidates = Vec::new();
    for value in values {
        match is_empty(&value) {
            Some(true) => {}
            None => candidates.push(value),
            Some(false) => {
                candidates.push(value);
                break;
            }
        }
    }
    if candidates.len() > 1 {
        return Ok(Value::applied(name, candidates).not_null());
    }
    candidates.pop().map(Value::not_null).ok_or_else(|| "every argument is null or empty".into())
}
