//! Functions on RFC 3339 timestamps.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Arguments;
use crate::Value;
use crate::error::{Fault, Outcome};

/// A time of day somewhere, and how many minutes that place is ahead of UTC.
pub(super) struct Moment {
    local: DateTime,
    offset: i64,
}

pub(super) fn timeadd(arguments: &Arguments) -> Outcome<Value> {
    let moment = Moment::parse(&arguments.text(0)?)?;
    let duration =
        duration(&arguments.text(1)?).ok_or_else(|| arguments.invalid(1, "a duration such as 1h30m is required"))?;
    let local = moment.local.checked_add(duration).map_err(|_| Fault::Undecided)?;
    Ok(Moment { local, ..moment }.to_string().into())
}

pub(super) fn timecmp(arguments: &Arguments) -> Outcome<Value> {
    let (a, b) = (Moment::parse(&arguments.text(0)?)?, Moment::parse(&arguments.text(1)?)?);
    let difference = a.local.duration_since(b.local) - SignedDuration::from_mins(a.offset - b.offset);
    Ok(i64::from(difference.signum()).into())
}

pub(super) fn formatdate(arguments: &Arguments) -> Outcome<Value> {
    let (layout, moment) = (arguments.text(0)?, Moment::parse(&arguments.text(1)?)?);
    let mut text = String::new();
    let mut characters = layout.chars().peekable();
    let mut is_quoted = false;
    while let Some(character) = characters.next() {
        match character {
            '\'' if characters.next_if_eq(&'\'').is_some() => text.push('\''),
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted || !character.is_ascii_alphabetic() => text.push(character),
            letter => {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count();
                text.push_str(&moment.field(letter, count).ok_or("the format has an invalid sequence of letters")?);
            }
        }
    }
    if is_quoted { Err("the format has a quote that is never closed".into()) } else { Ok(text.into()) }
}

impl Moment {
    pub(super) fn parse(text: &str) -> Outcome<Self> {
        Self::read(text).ok_or_else(|| "a timestamp such as 2024-01-31T12:00:00Z is required".into())
    }

    fn read(text: &str) -> Option<Self> {
        let (local, offset) = match text.strip_suffix('Z') {
            Some(local) => (local, 0),
            None => {
                let (local, zone) = text.split_at_checked(text.len().checked_sub(6)?)?;
                let sign = [("+00:00", 1), ("-00:00", -1)].into_iter().find(|(shape, _)| has_shape(zone, shape))?.1;
                let (hours, minutes) = (zone[1..3].parse::<i64>().ok()?, zone[4..].parse::<i64>().ok()?);
                (local, (hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))?)
            }
        };
        let (whole, fraction) = local.split_once('.').unwrap_or((local, "0"));
        let is_strict = has_shape(whole, "0000-00-00T00:00:00") && !whole.ends_with("60");
        if !is_strict || !fraction.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        Some(Self { local: format!("{whole}.{fraction:.9}").parse().ok()?, offset })
    }

    /// What `count` times `letter` stands for in a format.
    fn field(&self, letter: char, count: usize) -> Option<String> {
        let directive = match (letter, count) {
            ('Y', 4) => "%Y",
            ('Y', 2) => return Some(format!("{:02}", self.local.year() % 100)),
            ('M', 4) => "%B",
            ('M', 3) => "%b",
            ('E', 4) => "%A",
            ('E', 3) => "%a",
            ('A', 2) => "%p",
            ('a', 2) => "%P",
            ('Z', 1) if self.offset == 0 => "Z",
            ('Z', 3) if self.offset == 0 => "UTC",
            ('Z', 1 | 5) => return Some(self.zone(":")),
            ('Z', 3 | 4) => return Some(self.zone("")),
            (_, 1 | 2) => return self.number(letter).map(|number| format!("{number:0count$}")),
            _ => return None,
        };
        Some(self.local.strftime(directive).to_string())
    }

    fn number(&self, letter: char) -> Option<i8> {
        Some(match letter {
            'M' => self.local.month(),
            'D' => self.local.day(),
            'h' => self.local.hour(),
            'H' => (self.local.hour() + 11) % 12 + 1,
            'm' => self.local.minute(),
            's' => self.local.second(),
            _ => return None,
        })
    }

    fn zone(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.local.strftime("%Y-%m-%dT%H:%M:%S"), self.field('Z', 1).unwrap_or_default())
    }
}

/// Whether `text` is `shape` with any digit in place of each zero.
fn has_shape(text: &str, shape: &str) -> bool {
    text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(shape.bytes())
}

/// A duration as Go writes it, such as `-1.5h30m`.
fn duration(text: &str) -> Option<SignedDuration> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut total: i64 = 0;
    while rest != "0" || rest.len() + 1 < text.len() {
        let (amount, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale: i64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let amount: f64 = amount.parse().ok()?;
        total = total
            .checked_add((amount as i64).checked_mul(scale)?)?
            .checked_add((amount.fract() * scale as f64).round() as i64)?;
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    Some(SignedDuration::from_nanos(if text.starts_with('-') { -total } else { total }))
}
