//! Attributes and indexes.

use infralint_address::quote;
use infralint_syntax::Name;

use crate::error::Outcome;
use crate::{Data, Type, Value};

/// `base.name`.
pub(crate) fn attribute(base: &Value, name: &Name) -> Outcome<Value> {
    match base.raw_get(name) {
        Some(value) => Ok(value.clone().taken_from(base)),
        None if base.as_unknown().is_some() => Ok(base.unknown_attribute(name.clone())),
        None if base.is_mapping() => Err(format!("there is no attribute {}", quote(name)).into()),
        None => Err(format!("{} has no attributes, so it has no {}", base.kind(), quote(name)).into()),
    }
}

/// `collection[key]`.
pub(crate) fn index(collection: &Value, key: &Value) -> Outcome<Value> {
    let is_indexable = collection.len().is_some() && !collection.is_set() || collection.as_unknown().is_some();
    if !is_indexable {
        return Err(format!("{} cannot be indexed", collection.kind()).into());
    }
    let element = match (collection.data(), key.data()) {
        (_, Data::Null(_) | Data::Sequence(_) | Data::Mapping(_)) => {
            return Err(format!("{} cannot be an index", key.kind()).into());
        }
        (_, Data::Unknown(_)) => unknown_element(collection, key),
        (Data::Sequence(_), _) => position(collection, key)?,
        (Data::Unknown(_), Data::String(name)) if !key.is_masked() => attribute(collection, name)?,
        _ => match key.to_text().and_then(|name| collection.raw_get(&name).cloned()) {
            Some(value) => value.taken_from(collection),
            None if collection.is_mapping() => return Err(format!("there is no element with the key {key}").into()),
            None => unknown_element(collection, key),
        },
    };
    Ok(element.selected_by(key))
}

fn position(sequence: &Value, key: &Value) -> Outcome<Value> {
    let number = key.convert(&Type::Number).map_err(|problem| format!("invalid index: {problem}"))?;
    let position = number.as_number().and_then(|number| usize::try_from(number.as_i64()?).ok());
    let items = sequence.raw_items();
    match position.and_then(|position| items.get(position)) {
        Some(item) => Ok(item.clone().taken_from(sequence)),
        None => Err(format!("there is no element {key} in {} of length {}", sequence.kind(), items.len()).into()),
    }
}

/// Its data comes from the collection alone: the key only selects.
fn unknown_element(collection: &Value, key: &Value) -> Value {
    let ty = collection.as_unknown().and_then(|unknown| unknown.ty().element()).cloned().unwrap_or(Type::Unknown);
    Value::chosen_among("[]", vec![collection.clone(), key.clone()], 0..1).typed(ty)
}
