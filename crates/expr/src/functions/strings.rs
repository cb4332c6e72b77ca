//! Functions on strings. Lengths and offsets count grapheme clusters.

use unicode_segmentation::UnicodeSegmentation;

use super::{Arguments, text_list};
use crate::error::{Fault, Outcome, check_size};
use crate::operations::concatenate;
use crate::{Type, Unknown, Value, limits};

pub(super) fn lower(arguments: &Arguments) -> Outcome<Value> {
    // Only the capital I with a dot lowers to two characters, and Go keeps the first.
    Ok(arguments.text(0)?.chars().filter_map(|character| character.to_lowercase().next()).collect::<String>().into())
}

pub(super) fn upper(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.text(0)?.chars().map(capital).collect::<String>().into())
}

pub(super) fn title(arguments: &Arguments) -> Outcome<Value> {
    let text = arguments.text(0)?;
    let separates = |character: char| {
        character.is_whitespace() || character.is_ascii() && !character.is_ascii_alphanumeric() && character != '_'
    };
    let pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    Ok(pairs
        .map(|(before, character)| if separates(before) { capital(character) } else { character })
        .collect::<String>()
        .into())
}

/// Go never turns one character into several.
fn capital(character: char) -> char {
    let mut capitals = character.to_uppercase();
    if capitals.len() == 1 { capitals.next().unwrap_or(character) } else { character }
}

pub(super) fn chomp(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.text(0)?.trim_end_matches(['\r', '\n']).into())
}

pub(super) fn trimspace(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.text(0)?.trim().into())
}

pub(super) fn trim(arguments: &Arguments) -> Outcome<Value> {
    let unwanted: rustc_hash::FxHashSet<char> = arguments.text(1)?.chars().collect();
    Ok(arguments.text(0)?.trim_matches(|character| unwanted.contains(&character)).into())
}

pub(super) fn trimprefix(arguments: &Arguments) -> Outcome<Value> {
    let text = arguments.text(0)?;
    Ok(text.strip_prefix(&*arguments.text(1)?).unwrap_or(&text).into())
}

pub(super) fn trimsuffix(arguments: &Arguments) -> Outcome<Value> {
    let text = arguments.text(0)?;
    Ok(text.strip_suffix(&*arguments.text(1)?).unwrap_or(&text).into())
}

pub(super) fn startswith(arguments: &Arguments) -> Outcome<Value> {
    has_affix(arguments, Unknown::prefix, |text, prefix| text.starts_with(prefix))
}

pub(super) fn endswith(arguments: &Arguments) -> Outcome<Value> {
    has_affix(arguments, Unknown::suffix, |text, suffix| text.ends_with(suffix))
}

/// The known end of a partly known string may be enough to tell.
fn has_affix(arguments: &Arguments, known_end: fn(&Unknown) -> &str, has: fn(&str, &str) -> bool) -> Outcome<Value> {
    let affix = arguments.text(1)?;
    match arguments.values[0].as_unknown().map(known_end) {
        None => Ok(has(&arguments.text(0)?, &affix).into()),
        Some(end) if has(end, &affix) => Ok(true.into()),
        Some(end) if has(&affix, end) => Err(Fault::Undecided),
        Some(_) => Ok(false.into()),
    }
}

pub(super) fn strcontains(arguments: &Arguments) -> Outcome<Value> {
    let wanted = arguments.text(1)?;
    let parts = arguments.values[0].as_unknown().and_then(Unknown::template).unwrap_or_default();
    let is_in_known_part = parts.iter().filter_map(Value::as_str).any(|part| part.contains(&*wanted));
    Ok((is_in_known_part || arguments.text(0)?.contains(&*wanted)).into())
}

pub(super) fn strrev(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.text(0)?.graphemes(true).rev().collect::<String>().into())
}

pub(super) fn substr(arguments: &Arguments) -> Outcome<Value> {
    let (text, offset, length) = (arguments.text(0)?, arguments.integer(1)?, arguments.integer(2)?);
    let start = usize::try_from(offset).unwrap_or_else(|_| width(&text).saturating_sub(offset.unsigned_abs() as usize));
    // Terraform tests for a length of zero only when the offset is not negative.
    let length = usize::try_from(length).ok().filter(|length| *length > 0 || offset >= 0).unwrap_or(usize::MAX);
    Ok(text.graphemes(true).skip(start).take(length).collect::<String>().into())
}

/// How many characters Terraform sees in `text`.
pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() && !text.contains('\r') { text.len() } else { text.graphemes(true).count() }
}

pub(super) fn indent(arguments: &Arguments) -> Outcome<Value> {
    let spaces = usize::try_from(arguments.integer(0)?).map_err(|_| arguments.invalid(0, "it must not be negative"))?;
    let text = arguments.text(1)?;
    check_size(spaces.saturating_mul(text.matches('\n').count().max(1)))?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(spaces))).into())
}

pub(super) fn split(arguments: &Arguments) -> Outcome<Value> {
    let (separator, text) = (arguments.text(0)?, arguments.text(1)?);
    check_size(text.matches(&*separator).count() * limits::ELEMENT_SIZE)?;
    Ok(text_list(text.split(&*separator).filter(|part| !separator.is_empty() || !part.is_empty())))
}

pub(super) fn join(arguments: &Arguments) -> Outcome<Value> {
    let separator = arguments.converted(0, &Type::String)?;
    let lists = arguments.rest(1, |arguments, index| arguments.list(index, Type::String))?;
    let parts: Vec<Value> =
        lists.iter().flat_map(Value::items).flat_map(|item| [separator.clone(), item]).skip(1).collect();
    concatenate(&parts)
}
