//! `jsonencode` and `jsondecode`.

use jsonc_parser::ast;

use super::Arguments;
use crate::error::{Fault, Outcome, check_size};
use crate::secret::object_hiding_secrets;
use crate::{Data, Number, Term, Value, limits};

pub(super) fn jsonencode(arguments: &Arguments) -> Outcome<Value> {
    encode(&arguments.values[0]).map(Value::from)
}

pub(super) fn encode(value: &Value) -> Outcome<String> {
    let mut text = String::new();
    write(super::arguments::wholly_known(value)?, &mut text)?;
    Ok(text)
}

fn write(value: &Value, text: &mut String) -> Outcome<()> {
    match value.data() {
        Data::Null(_) => text.push_str("null"),
        Data::Number(number) if number.is_infinite() => return Err("JSON has no infinity".into()),
        Data::String(string) => write_string(string, text),
        Data::Sequence(sequence) => {
            text.push('[');
            for (index, item) in sequence.items.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write(item, text)?;
            }
            text.push(']');
        }
        Data::Mapping(mapping) => {
            text.push('{');
            for (index, (key, value)) in mapping.entries.iter().enumerate() {
                text.extend((index > 0).then_some(','));
                write_string(key, text);
                text.push(':');
                write(value, text)?;
            }
            text.push('}');
        }
        _ => text.push_str(&value.to_text().ok_or(Fault::Undecided)?),
    }
    Ok(())
}

/// Like Go, this also escapes what is special in HTML.
fn write_string(string: &str, text: &mut String) {
    text.push('"');
    for character in string.chars() {
        match character {
            '"' | '\\' => text.extend(['\\', character]),
            '\n' => text.push_str("\\n"),
            '\r' => text.push_str("\\r"),
            '\t' => text.push_str("\\t"),
            '\x08' => text.push_str("\\b"),
            '\x0c' => text.push_str("\\f"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                text.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => text.push(character),
        }
    }
    text.push('"');
}

pub(super) fn jsondecode(arguments: &Arguments) -> Outcome<Value> {
    if let Some(value) = encoded_by("jsonencode", &arguments.values[0]) {
        return Ok(value);
    }
    let text = arguments.text(0)?;
    // One parser is strict, and the other keeps every digit of a number.
    serde_json::from_str::<serde::de::IgnoredAny>(&text).map_err(|error| format!("invalid JSON: {error}"))?;
    check_size(text.matches(',').count().saturating_mul(limits::ELEMENT_SIZE / 2))?;
    let document = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
    decode(&document.ok().and_then(|document| document.value).ok_or(Fault::Undecided)?, 0)
}

fn decode(json: &ast::Value, depth: usize) -> Outcome<Value> {
    Ok(match json {
        _ if depth > limits::VALUE_DEPTH => return Err(Fault::too_deep()),
        ast::Value::NullKeyword(_) => Value::null(),
        ast::Value::BooleanLit(truth) => truth.value.into(),
        ast::Value::NumberLit(number) => Number::parse(number.value)?.into(),
        ast::Value::StringLit(text) => (*text.value).into(),
        ast::Value::Array(array) => {
            Value::tuple(array.elements.iter().map(|item| decode(item, depth + 1)).collect::<Outcome<Vec<_>>>()?)
        }
        ast::Value::Object(object) => {
            let entry = |entry: &ast::ObjectProp| Ok((entry.name.as_str().into(), decode(&entry.value, depth + 1)?));
            object_hiding_secrets(object.properties.iter().map(entry).collect::<Outcome<_>>()?)
        }
    })
}

/// What decoding gives back, if `text` is what `encoder` made of a partly known collection.
pub(super) fn encoded_by(encoder: &str, text: &Value) -> Option<Value> {
    match text.as_unknown()?.term() {
        Term::Apply(name, operands) if &**name == encoder => {
            operands.first().filter(|value| value.len().is_some()).map(untyped)
        }
        _ => None,
    }
}

fn untyped(value: &Value) -> Value {
    match value.data() {
        Data::Sequence(_) if !value.is_unsettled_set() => Value::tuple(value.items().map(|item| untyped(&item))),
        Data::Mapping(_) => Value::object(value.entries().map(|(key, value)| (key, untyped(&value)))),
        Data::Null(_) => Value::null(),
        Data::Sequence(_) => Value::applied("tolist", [value.clone()]),
        _ => value.clone(),
    }
}
