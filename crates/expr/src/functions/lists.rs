//! Functions that take lists apart and put them together.

use rustc_hash::FxHashSet;

use super::arguments::{element_text, wholly_known};
use super::{Arguments, strings};
use crate::error::{Fault, Outcome, check_size};
use crate::types::unify_values;
use crate::value::{Marks, SequenceKind};
use crate::{Data, Symbol, Term, Type, Value};

pub(super) fn length(arguments: &Arguments) -> Outcome<Value> {
    let value = arguments.known(0)?;
    if value.is_unsettled_set() {
        return Err(Fault::Undecided);
    }
    let length = value.len().or_else(|| value.as_str().map(strings::width));
    let length = length.ok_or_else(|| arguments.mismatch(0, "a string or a collection"))?;
    Ok(Value::from(length as u64).taken_from(value))
}

pub(super) fn element(arguments: &Arguments) -> Outcome<Value> {
    let (list, index) = (arguments.ordered(0)?, arguments.present(1)?);
    let items = list.raw_items();
    if items.is_empty() {
        return Err("the list is empty".into());
    }
    let chosen = match index.as_unknown() {
        Some(_) if items.len() == 1 => items[0].clone().taken_from(list),
        Some(_) => Value::chosen_among("element", arguments.values.to_vec(), 0..1),
        None => items[arguments.integer(1)?.rem_euclid(items.len() as i64) as usize].clone().taken_from(list),
    };
    Ok(chosen.selected_by(index))
}

pub(super) fn one(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.sequence(0)?;
    if list.raw_items().len() > 1 {
        return Err("there is more than one element".into());
    }
    Ok(list.items().next().unwrap_or_else(|| Value::from(Data::Null(element_type(list))).taken_from(list)))
}

pub(super) fn slice(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.ordered(0)?;
    let bounds = usize::try_from(arguments.integer(1)?).ok().zip(usize::try_from(arguments.integer(2)?).ok());
    let items = bounds.and_then(|(start, end)| list.raw_items().get(start..end));
    let items = items.ok_or_else(|| format!("the bounds do not fit a list of length {}", list.raw_items().len()))?;
    Ok(like(list, items.to_vec()))
}

pub(super) fn reverse(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.sequence(0)?;
    Ok(like(list, list.raw_items().iter().rev().cloned().collect()))
}

pub(super) fn chunklist(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.list(0, Type::Any)?;
    let size = usize::try_from(arguments.integer(1)?).map_err(|_| arguments.invalid(1, "it must not be negative"))?;
    let chunks = list.raw_items().chunks(if size == 0 { usize::MAX } else { size });
    Ok(Value::list(list.ty(), chunks.map(|chunk| like(&list, chunk.to_vec()))))
}

pub(super) fn compact(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.list(0, Type::String)?;
    let mut kept = Vec::new();
    for item in list.raw_items() {
        if !is_blank(item).ok_or(Fault::Undecided)? {
            kept.push(item.clone());
        }
    }
    Ok(like(&list, kept))
}

/// Whether it is null or an empty string, if that is known.
pub(super) fn is_blank(value: &Value) -> Option<bool> {
    match value.as_unknown() {
        None => Some(value.is_null() || value.as_str() == Some("")),
        Some(_) if value.is_open_object() => Some(false),
        Some(unknown) => value.equals(&"".into()).filter(|_| unknown.is_not_null()),
    }
}

pub(super) fn distinct(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.list(0, Type::Any)?;
    let mut seen = FxHashSet::default();
    let kept: Vec<Value> = list.raw_items().iter().filter(|item| seen.insert(*item)).cloned().collect();
    if kept.len() > 1 {
        wholly_known(&list)?;
    }
    Ok(like(&list, kept))
}

pub(super) fn sort(arguments: &Arguments) -> Outcome<Value> {
    let list = arguments.list(0, Type::String)?;
    let mut items = list.raw_items().to_vec();
    if !matches!(&items[..], [only] if !only.is_null()) {
        items.iter().try_for_each(|item| element_text(item).map(drop))?;
    }
    items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(like(&list, items))
}

pub(super) fn concat(arguments: &Arguments) -> Outcome<Value> {
    check_size(arguments.values.iter().map(Value::size).sum())?;
    arguments.rest(0, |arguments, index| arguments.ordered(index).map(drop))?;
    let is_list = |value: &Value| matches!(value.data(), Data::Sequence(list) if list.kind != SequenceKind::Tuple);
    let lists = arguments.values.iter().all(is_list).then(|| unify_values(arguments.values)).flatten();
    Ok(match lists {
        Some((Type::List(element), lists)) => Value::list(Type::clone(&element), lists.iter().flat_map(Value::items)),
        _ => Value::tuple(arguments.values.iter().flat_map(Value::items)),
    })
}

pub(super) fn flatten(arguments: &Arguments) -> Outcome<Value> {
    let mut flat = Vec::new();
    let marks = flatten_into(arguments.sequence(0)?, &mut flat)?;
    Ok(Value::tuple(flat).marked(marks & Marks::SENSITIVE))
}

/// Gives the marks of the sequences that it went through.
fn flatten_into(sequence: &Value, flat: &mut Vec<Value>) -> Outcome<Marks> {
    let mut marks = sequence.marks();
    for item in sequence.items() {
        if item.is_unsettled_set() || may_turn_out_a_sequence(&item) {
            return Err(Fault::Undecided);
        }
        if item.is_sequence() {
            marks = marks | flatten_into(&item, flat)?;
        } else {
            flat.push(item);
        }
    }
    Ok(marks)
}

/// Whether it is an unknown that might be a tuple, list or set. Providers agree that what identifies a resource is not.
pub(super) fn may_turn_out_a_sequence(value: &Value) -> bool {
    let Some(unknown) = value.as_unknown().filter(|_| !value.is_open_object()) else { return false };
    let is_identity = matches!(unknown.term(), Term::Attribute(base, name)
        if matches!(&**name, "id" | "arn" | "name" | "self_link")
            && base.as_unknown().is_some_and(|base| matches!(base.term(), Term::Symbol(Symbol::Instance(_)))));
    !is_identity && !matches!(unknown.ty(), Type::Bool | Type::Number | Type::String | Type::Map(_) | Type::Object(_))
}

/// Some of the raw elements of `source`, as a tuple if that is one and else as a list.
pub(super) fn like(source: &Value, items: Vec<Value>) -> Value {
    let is_tuple = matches!(source.data(), Data::Sequence(sequence) if sequence.kind == SequenceKind::Tuple);
    if is_tuple { Value::tuple(items) } else { Value::list(element_type(source), items) }.taken_from(source)
}

/// The type of the elements of a list or set. A tuple has `any`.
pub(super) fn element_type(sequence: &Value) -> Type {
    match sequence.data() {
        Data::Sequence(sequence) if let SequenceKind::List(element) | SequenceKind::Set(element) = &sequence.kind => {
            element.clone()
        }
        _ => Type::Any,
    }
}
