//! Functions on sets.

use rustc_hash::FxHashSet;

use super::Arguments;
use super::arguments::wholly_known;
use super::lists::element_type;
use crate::error::{Outcome, check_size};
use crate::types::unify_values;
use crate::value::SequenceKind;
use crate::{Type, Value};

pub(super) fn setunion(arguments: &Arguments) -> Outcome<Value> {
    check_size(arguments.values.iter().map(Value::size).sum::<usize>() / 2)?;
    let sets = sets(arguments)?;
    Ok(Value::sequence(SequenceKind::Set(element_type(&sets[0])), sets.iter().flat_map(Value::items).collect()))
}

pub(super) fn setintersection(arguments: &Arguments) -> Outcome<Value> {
    filter_first(arguments, true)
}

pub(super) fn setsubtract(arguments: &Arguments) -> Outcome<Value> {
    filter_first(arguments, false)
}

/// The elements of the first set that are in each of the others, or in none of them.
fn filter_first(arguments: &Arguments, is_member: bool) -> Outcome<Value> {
    let sets = sets(arguments)?;
    let mut kept: Vec<Value> = wholly_known(&sets[0])?.items().collect();
    for other in &sets[1..] {
        let members: FxHashSet<&Value> = wholly_known(other)?.raw_items().iter().collect();
        kept.retain(|item| members.contains(item) == is_member);
    }
    Ok(Value::sequence(SequenceKind::Set(element_type(&sets[0])), kept))
}

/// The arguments as sets of one type.
fn sets(arguments: &Arguments) -> Outcome<Vec<Value>> {
    let sets = arguments.rest(0, |arguments, index| {
        arguments.known(index)?;
        arguments.converted(index, &Type::set(Type::Any))
    })?;
    Ok(unify_values(&sets).ok_or("the sets must have elements of the same type")?.1)
}

pub(super) fn setproduct(arguments: &Arguments) -> Outcome<Value> {
    let factors = arguments.rest(0, |arguments, index| match arguments.known(index)? {
        set if set.is_set() => Ok(set.clone()),
        _ => arguments.list(index, Type::Any),
    })?;
    let count = factors.iter().fold(1, |count: usize, factor| count.saturating_mul(factor.raw_items().len()));
    let row_size: usize = factors.iter().map(|factor| factor.size() / factor.raw_items().len().max(1)).sum();
    check_size(count.saturating_mul(row_size))?;
    let columns: Vec<Vec<Value>> = factors.iter().map(|factor| factor.items().collect()).collect();
    let row = |number: usize| {
        let mut stride = count;
        Value::tuple(columns.iter().map(|column| {
            stride /= column.len();
            column[number / stride % column.len()].clone()
        }))
    };
    let element = Type::Tuple(factors.iter().map(element_type).collect());
    let kind = if factors.iter().any(Value::is_set) { SequenceKind::Set } else { SequenceKind::List };
    Ok(Value::sequence(kind(element), (0..count).map(row).collect()))
}
