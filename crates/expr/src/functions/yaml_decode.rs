//! `yamldecode`, which follows YAML 1.1 in its booleans, dates and merge keys.

use std::sync::LazyLock;

use dashu_int::IBig;
use infralint_syntax::Name;
use regex::Regex;
use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{ScanError, TScalarStyle};

use super::{Arguments, encodings, json};
use crate::error::{Fault, Outcome, check_size};
use crate::secret::object_hiding_secrets;
use crate::{Number, Value, limits};

pub(super) fn yamldecode(arguments: &Arguments) -> Outcome<Value> {
    if let Some(value) = json::encoded_by("yamlencode", &arguments.values[0]) {
        return Ok(value);
    }
    let text = arguments.text(0)?;
    let parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    Decoder { parser, anchors: FxHashMap::default(), size: 0 }.document()
}

struct Decoder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    anchors: FxHashMap<usize, Value>,
    /// The size of all that was decoded so far, with aliases expanded.
    size: usize,
}

impl Decoder<'_> {
    fn document(&mut self) -> Outcome<Value> {
        let mut value = None;
        loop {
            match self.next()? {
                Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => {}
                Event::StreamEnd => return value.ok_or_else(|| "there is no document".into()),
                _ if value.is_some() => return Err("there is more than one document".into()),
                event => value = Some(self.node(event, 0)?),
            }
        }
    }

    fn node(&mut self, event: Event, depth: usize) -> Outcome<Value> {
        let is_leaf = matches!(event, Event::Alias(_) | Event::Scalar(..));
        let (value, anchor) = match event {
            _ if depth > limits::VALUE_DEPTH => return Err(Fault::too_deep()),
            Event::Alias(anchor) => (self.anchors.get(&anchor).ok_or("an alias refers to itself")?.clone(), 0),
            Event::Scalar(text, style, anchor, tag) => (scalar(&text, style, tag.as_ref())?, anchor),
            Event::SequenceStart(anchor, tag) => (self.sequence(tag.as_ref(), depth)?, anchor),
            Event::MappingStart(anchor, tag) => (self.mapping(tag.as_ref(), depth)?, anchor),
            _ => return Err(Fault::Undecided),
        };
        self.size += if is_leaf { value.size() } else { limits::ELEMENT_SIZE };
        check_size(self.size / 2)?;
        value.check_limits()?;
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn sequence(&mut self, tag: Option<&Tag>, depth: usize) -> Outcome<Value> {
        standard_tag(tag, &["seq"])?;
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(Value::tuple(items)),
                event => items.push(self.node(event, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, tag: Option<&Tag>, depth: usize) -> Outcome<Value> {
        standard_tag(tag, &["map"])?;
        let mut entries = Vec::new();
        loop {
            let event = self.next()?;
            if event == Event::MappingEnd {
                return Ok(object_hiding_secrets(entries));
            }
            let is_merge = matches!(&event, Event::Scalar(text, TScalarStyle::Plain, ..) if text == "<<");
            let key = self.node(event, depth + 1)?;
            let value = self.next().and_then(|event| self.node(event, depth + 1))?;
            if is_merge {
                merge_into(&mut entries, &value)?;
            } else {
                entries.push((key.to_text().ok_or_else(|| format!("{} cannot be a key", key.kind()))?, value));
            }
        }
    }

    fn next(&mut self) -> Outcome<Event> {
        self.parser.next_token().map(|(event, _)| event).map_err(|error| refusal(&error))
    }
}

fn merge_into(entries: &mut Vec<(Name, Value)>, source: &Value) -> Outcome<()> {
    let sources = if source.is_sequence() { source.raw_items() } else { std::slice::from_ref(source) };
    if !sources.iter().all(Value::is_mapping) {
        return Err("only mappings can be merged with <<".into());
    }
    entries.extend(sources.iter().flat_map(Value::entries));
    Ok(())
}

/// Terraform's parser is laxer than ours about white space, so a complaint about that settles nothing.
fn refusal(error: &ScanError) -> Fault {
    if ["indent", "tab", "whitespace", "recursion"].iter().any(|topic| error.info().contains(topic)) {
        return Fault::Undecided;
    }
    format!("invalid YAML at line {}", error.marker().line()).into()
}

/// The name of a tag such as `!!str`, which must be among `allowed`.
fn standard_tag<'a>(tag: Option<&'a Tag>, allowed: &[&str]) -> Outcome<Option<&'a str>> {
    match tag {
        None => Ok(None),
        Some(tag) if tag.handle == "tag:yaml.org,2002:" && allowed.contains(&&*tag.suffix) => Ok(Some(&tag.suffix)),
        Some(_) => Err("a tag is not supported".into()),
    }
}

fn scalar(text: &str, style: TScalarStyle, tag: Option<&Tag>) -> Outcome<Value> {
    let is_quoted = matches!(style, TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted);
    match standard_tag(tag, &["str", "bool", "int", "float", "null", "timestamp", "binary"])? {
        Some("binary") => encodings::from_base64(text).map(|_| text.into()),
        Some("str") => Ok(text.into()),
        _ if is_quoted => Ok(text.into()),
        _ => plain_scalar(text),
    }
}

fn plain_scalar(text: &str) -> Outcome<Value> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Number::parse("Inf")?.into(),
        "-.inf" | "-.Inf" | "-.INF" => Number::parse("-Inf")?.into(),
        ".nan" | ".NaN" | ".NAN" => return Err("NaN is not supported".into()),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => text.into(),
        _ => match number(text) {
            Ok(number) if !number.is_infinite() => number.into(),
            // A hash such as 1234e5678 reads as a number that no one meant.
            Err(Fault::Limit(_)) => Value::applied("yamldecode", [text.into()]),
            _ => timestamp(text).map_or_else(|| text.into(), Value::from),
        },
    })
}

fn number(text: &str) -> Outcome<Number> {
    let in_radix = |prefix, radix| {
        let digits = text.strip_prefix(prefix).filter(|digits| digits.chars().all(|digit| digit.is_digit(radix)))?;
        IBig::from_str_radix(digits, radix).ok()
    };
    in_radix("0x", 16).or_else(|| in_radix("0o", 8)).map_or_else(|| Number::parse(text), Number::from_integer)
}

/// A date or a time, in RFC 3339 form.
fn timestamp(text: &str) -> Option<String> {
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let time = r"([Tt ])([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:\.[0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})?";
        Regex::new(&format!("^([0-9]{{4}})-([0-9]{{1,2}})-([0-9]{{1,2}})(?:{time})?$")).ok()
    });
    text.get(4..5).filter(|separator| *separator == "-")?;
    let parts = FORM.as_ref()?.captures(text)?;
    let part = |index| parts.get(index).map(|part| part.as_str());
    // A zone is required after `T`, and not allowed after a space.
    if matches!(part(4), Some("T" | "t")) != part(8).is_some() {
        return None;
    }
    let [year, month, day, hour, minute, second] = [1, 2, 3, 5, 6, 7].map(|index| part(index).unwrap_or("0"));
    let zone = part(8).unwrap_or("Z");
    let text = format!("{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}{zone}");
    super::time::Moment::parse(&text).ok().map(|moment| moment.to_string())
}
