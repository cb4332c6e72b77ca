//! `format` and `formatlist`.

use dashu_int::ops::UnsignedAbs;
use unicode_segmentation::UnicodeSegmentation;

use super::arguments::wholly_known;
use super::lists::may_turn_out_a_sequence;
use super::{Arguments, json, strings, text_list};
use crate::error::{Fault, Outcome, check_size};
use crate::operations::concatenate;
use crate::{Data, Number, Type, Value, limits};

enum Piece<'a> {
    Text(&'a str),
    Verb(Verb<'a>),
}

/// `%`, flags, a width, a precision, `[n]` and a letter.
struct Verb<'a> {
    flags: &'a str,
    width: Option<usize>,
    precision: Option<usize>,
    /// Which value it shows, from 0.
    position: usize,
    letter: char,
}

pub(super) fn format(arguments: &Arguments) -> Outcome<Value> {
    let specification = arguments.text(0)?;
    render(&parse(&specification)?, &arguments.values[0], &arguments.values[1..])
}

pub(super) fn formatlist(arguments: &Arguments) -> Outcome<Value> {
    let (specification, values) = (arguments.text(0)?, &arguments.values[1..]);
    if values.iter().any(|value| value.is_unsettled_set() || may_turn_out_a_sequence(value)) {
        return Err(Fault::Undecided);
    }
    let mut lengths = values.iter().filter(|value| value.is_sequence()).filter_map(Value::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err("the lists must have the same length".into());
    }
    let pieces = if length == 0 { Vec::new() } else { parse(&specification)? };
    let mut size = 0;
    let line = |index: usize| {
        let pick = |value: &Value| {
            value.raw_items().get(index).map_or_else(|| value.clone(), |item| item.clone().taken_from(value))
        };
        let line = render(&pieces, &arguments.values[0], &values.iter().map(pick).collect::<Vec<_>>())?;
        size += line.size() + pieces.len();
        check_size(size).map(|()| line)
    };
    Ok(text_list((0..length).map(line).collect::<Outcome<Vec<_>>>()?))
}

fn render(pieces: &[Piece], specification: &Value, values: &[Value]) -> Outcome<Value> {
    let mut parts = Vec::with_capacity(pieces.len());
    let (mut used, mut size) = (0, 0);
    for piece in pieces {
        let part = match piece {
            Piece::Text(text) => Value::from(*text).taken_from(specification),
            Piece::Verb(verb) => {
                used = used.max(verb.position + 1);
                verb.apply(values.get(verb.position).ok_or("there are too few values for the format")?)?
            }
        };
        size += part.size();
        check_size(size)?;
        parts.push(part);
    }
    if used < values.len() {
        return Err("there are too many values for the format".into());
    }
    concatenate(&parts)
}

fn parse(mut rest: &str) -> Outcome<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut position = 0;
    while let Some((text, after)) = rest.split_once('%') {
        pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            pieces.push(Piece::Text("%"));
            rest = after;
            continue;
        }
        let verb = Verb::parse(&mut rest, position)?;
        position = verb.position + 1;
        pieces.push(Piece::Verb(verb));
    }
    pieces.extend((!rest.is_empty()).then_some(Piece::Text(rest)));
    Ok(pieces)
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|character| !wanted(character)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn take(rest: &mut &str, wanted: char) -> bool {
    rest.strip_prefix(wanted).map(|after| *rest = after).is_some()
}

fn take_count(rest: &mut &str) -> Outcome<Option<usize>> {
    match take_while(rest, |character| character.is_ascii_digit()) {
        "" => Ok(None),
        digits => {
            digits.parse().ok().filter(|count| *count <= limits::FORMAT_WIDTH).map(Some).ok_or_else(|| {
                Fault::Limit(format!("a width or precision is past the limit of {}", limits::FORMAT_WIDTH))
            })
        }
    }
}

impl<'a> Verb<'a> {
    fn parse(rest: &mut &'a str, next_position: usize) -> Outcome<Self> {
        let invalid = || Fault::from("the format has an invalid verb");
        let flags = take_while(rest, |character| "0#-+ ".contains(character));
        let width = take_count(rest)?;
        let precision = if take(rest, '.') { Some(take_count(rest)?.unwrap_or(0)) } else { None };
        let position = match take(rest, '[') {
            true => take_count(rest)?.and_then(|number| number.checked_sub(1)).filter(|_| take(rest, ']')),
            false => Some(next_position),
        };
        let letter = rest.chars().next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter)).ok_or_else(invalid)?;
        *rest = &rest[1..];
        Ok(Self { flags, width, precision, position: position.ok_or_else(invalid)?, letter })
    }

    fn apply(&self, value: &Value) -> Outcome<Value> {
        let is_plain = self.flags.is_empty() && self.width.is_none() && self.precision.is_none();
        let is_verbatim = match self.letter {
            's' => true,
            'v' => value.is_not_null() && value.ty() == Type::String,
            'd' => value.as_unknown().is_some_and(|unknown| *unknown.ty() == Type::Number),
            _ => false,
        };
        if is_plain && is_verbatim {
            return Ok(value.clone());
        }
        match self.text(value) {
            Ok(text) => Ok(Value::from(text).computed_from(std::slice::from_ref(value))),
            Err(Fault::Undecided) => {
                Ok(Value::applied("format", [self.spelling().into(), value.clone()]).typed(Type::String))
            }
            Err(fault) => Err(fault.within(self.spelling())),
        }
    }

    fn text(&self, value: &Value) -> Outcome<String> {
        let converted = |ty: &Type| match wholly_known(value)? {
            value if value.is_null() => Err(Fault::from("null cannot be formatted")),
            value => Ok(value.convert(ty)?),
        };
        let text = |ty: &Type| converted(ty)?.to_text().ok_or(Fault::Undecided);
        match (self.letter, value.data()) {
            ('v', Data::String(text)) if !self.has('#') => Ok(self.pad_text(text)),
            ('v', Data::Number(number)) if !self.has('#') && !number.is_infinite() => {
                Ok(self.pad_text(&format!("{}{}", minus(number), number.shortest_digits().general(GENERAL_DIGITS))))
            }
            ('v', _) => Ok(self.pad_text(&json::encode(value)?)),
            ('t', _) => Ok(text(&Type::Bool)?.to_string()),
            ('s' | 'q', _) => {
                let length = self.precision.filter(|precision| *precision > 0).unwrap_or(usize::MAX);
                let text: String = text(&Type::String)?.graphemes(true).take(length).collect();
                Ok(self.pad_text(&if self.letter == 'q' { json::encode(&text.into())? } else { text }))
            }
            ('b' | 'd' | 'o' | 'x' | 'X', _) => {
                self.integer(converted(&Type::Number)?.as_number().ok_or(Fault::Undecided)?)
            }
            _ => Ok(self.real(converted(&Type::Number)?.as_number().ok_or(Fault::Undecided)?)),
        }
    }

    fn integer(&self, number: &Number) -> Outcome<String> {
        let magnitude = number.to_integer().ok_or("a whole number is required")?.unsigned_abs();
        let (prefix, digits) = match self.letter {
            'b' => ("0b", format!("{magnitude:b}")),
            'o' => ("0", format!("{magnitude:o}")),
            'x' => ("0x", format!("{magnitude:x}")),
            'X' => ("0X", format!("{magnitude:X}")),
            _ => ("", magnitude.to_string()),
        };
        if self.precision == Some(0) && magnitude.is_zero() {
            return Ok(String::new());
        }
        let sign = self.sign(number.is_negative() && !magnitude.is_zero());
        let lead = [sign, if self.has('#') { prefix } else { "" }].concat();
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        Ok(self.pad_number(&lead, &digits, self.has('0') && !self.has('-') && self.precision.is_none()))
    }

    fn real(&self, number: &Number) -> String {
        if number.is_infinite() {
            return self.pad_number("", &number.to_string(), false);
        }
        let digits = match (self.letter, self.precision) {
            ('f', places) => number.exact_digits().fixed(places.or(Some(6))),
            ('e' | 'E', places) => number.exact_digits().scientific(places.or(Some(6))),
            (_, Some(length)) => number.exact_digits().rounded(length.max(1) as isize).general(length.max(1)),
            (_, None) => number.shortest_digits().general(GENERAL_DIGITS),
        };
        let digits = if self.letter.is_ascii_uppercase() { digits.to_ascii_uppercase() } else { digits };
        self.pad_number(self.sign(number.is_negative()), &digits, self.has('0'))
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has('+') => "+",
            () if self.has(' ') => " ",
            () => "",
        }
    }

    fn pad_number(&self, lead: &str, digits: &str, with_zeros: bool) -> String {
        let missing = self.width.unwrap_or(0).saturating_sub(lead.len() + digits.len());
        if with_zeros { [lead, &"0".repeat(missing), digits].concat() } else { self.pad(&[lead, digits].concat(), " ") }
    }

    fn pad_text(&self, text: &str) -> String {
        self.pad(text, if self.has('0') { "0" } else { " " })
    }

    fn pad(&self, text: &str, filler: &str) -> String {
        let padding = filler.repeat(self.width.map_or(0, |width| width.saturating_sub(strings::width(text))));
        if self.has('-') { [text, &padding].concat() } else { padding + text }
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// The verb as it is written, without its position.
    fn spelling(&self) -> String {
        let width = self.width.map(|width| width.to_string()).unwrap_or_default();
        let precision = self.precision.map(|precision| format!(".{precision}")).unwrap_or_default();
        format!("%{}{width}{precision}{}", self.flags, self.letter)
    }
}

/// The exponent from which `%v` and `%g` write a number in scientific form.
const GENERAL_DIGITS: usize = 6;

fn minus(number: &Number) -> &'static str {
    if number.is_negative() { "-" } else { "" }
}
