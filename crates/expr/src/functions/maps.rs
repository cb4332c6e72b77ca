//! Functions on maps and objects.

use std::collections::BTreeMap;

use infralint_syntax::Name;

use super::arguments::{element_text, wholly_known};
use super::{Arguments, text_list};
use crate::error::{Outcome, check_size};
use crate::secret::object_hiding_secrets;
use crate::value::Marks;
use crate::{Data, Term, Type, Value, operations};

pub(super) fn keys(arguments: &Arguments) -> Outcome<Value> {
    let mapping = arguments.mapping(0)?;
    let keys = mapping.raw_entries().iter().map(|(key, _)| Value::from(key.clone()));
    Ok(if element_type(mapping).is_some() { text_list(keys) } else { Value::tuple(keys) }.taken_from(mapping))
}

pub(super) fn values(arguments: &Arguments) -> Outcome<Value> {
    let mapping = arguments.mapping(0)?;
    let values = mapping.children().cloned();
    let list = match element_type(mapping) {
        Some(element) => Value::list(element.clone(), values),
        None => Value::tuple(values),
    };
    Ok(list.taken_from(mapping))
}

pub(super) fn lookup(arguments: &Arguments) -> Outcome<Value> {
    let (mapping, key) = (arguments.present(0)?, arguments.converted(1, &Type::String)?);
    if !mapping.is_mapping() && mapping.as_unknown().is_none() {
        return Err(arguments.mismatch(0, "a map or object"));
    }
    let Some(default) = arguments.values.get(2) else { return operations::index(mapping, &key) };
    let default = default.convert(element_type(mapping).unwrap_or(&Type::Any));
    let default = default.map_err(|_| arguments.invalid(2, "the default must have the type of the map's elements"))?;
    let found = match key.as_str().map(|key| mapping.raw_get(key)) {
        Some(Some(value)) => value.clone().taken_from(mapping),
        Some(None) if mapping.is_mapping() => default.selected_by(mapping),
        None if mapping.len() == Some(0) => default.selected_by(mapping),
        _ => Value::chosen_among("lookup", vec![mapping.clone(), key.clone(), default], [0, 2]),
    };
    Ok(found.selected_by(&key))
}

pub(super) fn merge(arguments: &Arguments) -> Outcome<Value> {
    let values = arguments.values;
    check_size(values.iter().map(Value::size).sum::<usize>() / 2)?;
    // Terraform stops checking types at the first argument that has none.
    let checked = values.iter().take_while(|value| value.as_unknown().is_none() && !value.is_bare_null()).count();
    for (index, value) in values.iter().enumerate() {
        let is_fit = value.is_mapping() || value.is_null() || value.as_unknown().is_some();
        if !is_fit && (index < checked || value.len() != Some(0)) {
            return Err(arguments.mismatch(index, "a map or object"));
        }
    }
    let Some(last_unknown) = values.iter().rposition(|value| value.as_unknown().is_some()) else {
        let element = values.first().and_then(|first| element_type(first));
        let element = element.filter(|element| values.iter().all(|value| element_type(value) == Some(element)));
        return Ok(Value::mapping(element.cloned(), values.iter().flat_map(Value::entries).collect()));
    };
    // Whatever comes before an unknown may be overridden by it.
    let known = Value::object(values[last_unknown..].iter().flat_map(Value::entries));
    Ok(Value::applied("merge", layers(values)).with_known(known))
}

/// The operands of an unknown merge, in one form however the calls were nested or the known entries split.
fn layers(values: &[Value]) -> Vec<Value> {
    let mut flat = Vec::new();
    for value in values {
        match value.as_unknown().map(|unknown| unknown.term()) {
            Some(Term::Apply(name, inner)) if &**name == "merge" => {
                flat.extend(inner.iter().map(|layer| layer.clone().marked(value.marks())));
            }
            None if value.raw_entries().is_empty() => {}
            _ => flat.push(value.clone()),
        }
    }
    let join = |run: &[Value]| match run {
        [only] => only.clone(),
        _ => Value::object(run.iter().flat_map(Value::entries)),
    };
    flat.chunk_by(|a, b| a.is_mapping() && b.is_mapping()).map(join).collect()
}

pub(super) fn zipmap(arguments: &Arguments) -> Outcome<Value> {
    let (keys, values) = (arguments.list(0, Type::String)?, arguments.ordered(1)?);
    if keys.len() != values.len() {
        return Err("there must be as many keys as values".into());
    }
    let names = keys.raw_items().iter().map(element_text).collect::<Outcome<Vec<_>>>()?;
    let object = object_hiding_secrets(names.into_iter().zip(values.items()).collect());
    let result = match values.ty() {
        Type::List(element) => Value::mapping(Some(Type::clone(&element)), object.raw_entries().to_vec()),
        _ => object,
    };
    Ok(result.marked(keys.deep_marks() | values.marks() & Marks::SENSITIVE))
}

pub(super) fn transpose(arguments: &Arguments) -> Outcome<Value> {
    let lists = Type::list(Type::String);
    let mapping = arguments.converted(0, &Type::map(lists.clone()))?;
    let mut transposed: BTreeMap<Name, Vec<Name>> = BTreeMap::new();
    for (key, list) in wholly_known(&mapping)?.raw_entries() {
        if list.is_null() {
            return Err("a list is null".into());
        }
        for item in list.raw_items() {
            transposed.entry(element_text(item)?).or_default().push(key.clone());
        }
    }
    Ok(Value::mapping(Some(lists), transposed.into_iter().map(|(key, keys)| (key, text_list(keys))).collect()))
}

/// The type of the elements of a map, even a null one.
fn element_type(value: &Value) -> Option<&Type> {
    match value.data() {
        Data::Mapping(mapping) => mapping.element.as_ref(),
        Data::Null(Type::Map(element)) => Some(element),
        _ => None,
    }
}
