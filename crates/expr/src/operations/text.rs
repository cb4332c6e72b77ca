//! Joining strings, some of which may be unknown.

use crate::error::{Outcome, check_size};
use crate::{Data, Type, Value};

/// The parts as one string. However the joining is spelt, the same parts give the same term.
pub(crate) fn concatenate(parts: &[Value]) -> Outcome<Value> {
    if let Some(part) = parts.iter().find(|part| part.is_null() || part.len().is_some()) {
        return Err(format!("{} cannot be part of a string", part.kind()).into());
    }
    check_size(parts.iter().fold(0, |size: usize, part| size.saturating_add(part.size())))?;
    if parts.iter().all(Value::is_wholly_known) {
        return Ok(join_known(parts));
    }
    let mut flat = Vec::with_capacity(parts.len());
    for part in parts {
        match part.as_unknown().and_then(|unknown| unknown.template()) {
            Some(inner) => flat.extend(inner.iter().map(|piece| piece.clone().taken_from(part))),
            None if part.as_str() == Some("") => {}
            None => flat.push(part.clone()),
        }
    }
    let runs = flat.chunk_by(|a, b| a.is_wholly_known() && b.is_wholly_known());
    let pieces: Vec<Value> =
        runs.map(|run| if run[0].is_wholly_known() { join_known(run) } else { run[0].clone() }).collect();
    if let [only] = &pieces[..] {
        return Ok(only.clone().typed(Type::String).not_null());
    }
    Ok(Value::template(pieces).computed_from(parts))
}

fn join_known(parts: &[Value]) -> Value {
    if let [only] = parts
        && only.as_str().is_some()
    {
        return only.clone();
    }
    let mut text = String::with_capacity(parts.iter().filter_map(Value::as_str).map(str::len).sum());
    for part in parts {
        match part.data() {
            Data::String(piece) => text.push_str(piece),
            _ => text.push_str(&part.to_text().unwrap_or_default()),
        }
    }
    Value::from(text).computed_from(parts)
}
