//! The entries of a job's matrix.

use serde_json::{Map, Value};

use super::expression::{is_unknown, to_text, unknown};

/// GitHub's own limit.
pub(super) const MAX_ENTRIES: usize = 256;

/// How many combinations there may be before `exclude` thins them out.
const MAX_COMBINATIONS: usize = 16 * MAX_ENTRIES;

type Entry = Map<String, Value>;

/// `None` if there are too many. A job without a matrix has one entry.
pub(super) fn entries(matrix: &Value) -> Option<Vec<Value>> {
    let Value::Object(matrix) = matrix else { return Some(vec![matrix.clone()]) };
    let axes: Vec<_> = matrix.iter().filter(|(key, _)| !matches!(key.as_str(), "include" | "exclude")).collect();
    let adjustments = |key| matrix.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let (included, excluded) = (adjustments("include"), adjustments("exclude"));
    let is_adjusted = matrix.len() > axes.len();
    let is_vague = matrix.values().any(|values| !values.is_array())
        || included.iter().any(|entry| !entry.is_object())
        || excluded.iter().any(|entry| entry.as_object().is_none_or(|entry| entry.values().any(is_unknown)));
    if is_adjusted && is_vague {
        return Some(vec![unknown()]);
    }
    if included.len() + excluded.len() > 2 * MAX_ENTRIES {
        return None;
    }
    let mut entries = if axes.is_empty() { Vec::new() } else { product(&axes, MAX_COMBINATIONS)? };
    entries.retain(|entry| !excluded.iter().filter_map(Value::as_object).any(|pattern| has_all(entry, pattern)));
    let combinations = entries.len();
    for addition in included.iter().filter_map(Value::as_object) {
        // It joins each combination whose own values it leaves as they are. Failing that, it stands alone.
        let mut own_values = addition.clone();
        own_values.retain(|key, _| axes.iter().any(|(axis, _)| *axis == key));
        let mut is_placed = false;
        for entry in entries[..combinations].iter_mut().filter(|entry| has_all(entry, &own_values)) {
            entry.extend(addition.clone().into_iter().filter(|(key, _)| !own_values.contains_key(key)));
            is_placed = true;
        }
        if !is_placed {
            entries.push(addition.clone());
        }
    }
    (entries.len() <= MAX_ENTRIES).then(|| entries.into_iter().map(Value::Object).collect())
}

/// Every combination of one value for each axis, or `None` if there are more than `limit`.
pub(crate) fn product(axes: &[(&String, &Value)], limit: usize) -> Option<Vec<Entry>> {
    let mut entries = vec![Entry::new()];
    for (name, values) in axes {
        let values = values.as_array().map_or(std::slice::from_ref(*values), Vec::as_slice);
        if entries.len() * values.len() > limit {
            return None;
        }
        let extended = |entry: Entry| {
            values
                .iter()
                .map(move |value| entry.clone().into_iter().chain([((*name).clone(), value.clone())]).collect())
        };
        entries = entries.into_iter().flat_map(extended).collect();
    }
    Some(entries)
}

fn has_all(entry: &Entry, pattern: &Entry) -> bool {
    pattern.iter().all(|(key, wanted)| match (entry.get(key), wanted) {
        (Some(Value::Object(inner)), Value::Object(wanted)) => has_all(inner, wanted),
        (Some(value @ (Value::Object(_) | Value::Array(_))), _) => value == wanted,
        (Some(value), _) => to_text(value) == to_text(wanted),
        (None, _) => false,
    })
}
