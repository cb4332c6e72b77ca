//! Functions on numbers.

use dashu_int::IBig;

use super::Arguments;
use super::arguments::wholly_known;
use crate::error::{Fault, Outcome};
use crate::number::exponent_limit;
use crate::{Number, Type, Value, limits};

/// Terraform's own bound on `range`.
const LONGEST_RANGE: usize = 1024;

pub(super) fn abs(arguments: &Arguments) -> Outcome<Value> {
    let number = arguments.number(0)?;
    Ok(if number.is_negative() { number.negate() } else { number }.into())
}

pub(super) fn ceil(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.number(0)?.ceiling().into())
}

pub(super) fn floor(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.number(0)?.floor().into())
}

pub(super) fn signum(arguments: &Arguments) -> Outcome<Value> {
    Ok(arguments.integer(0)?.signum().into())
}

pub(super) fn log(arguments: &Arguments) -> Outcome<Value> {
    Number::from_f64(arguments.number(0)?.to_f64().ln() / arguments.number(1)?.to_f64().ln()).map(Value::from)
}

pub(super) fn pow(arguments: &Arguments) -> Outcome<Value> {
    Number::from_f64(power(arguments.number(0)?.to_f64(), arguments.number(1)?.to_f64())).map(Value::from)
}

/// Go multiplies out the whole part of the exponent by squaring, and so rounds differently from `powf`.
fn power(base: f64, exponent: f64) -> f64 {
    let expected = base.powf(exponent);
    if !expected.is_normal() || exponent.abs() > f64::from(u16::MAX) {
        return expected;
    }
    let (whole, fraction) = match (exponent.abs().trunc(), exponent.abs().fract()) {
        (whole, fraction) if fraction > 0.5 => (whole + 1.0, fraction - 1.0),
        parts => parts,
    };
    let mut result = match fraction {
        0.0 => 1.0,
        _ if exponent.abs() == 0.5 => base.sqrt(),
        _ => (fraction * base.ln()).exp(),
    };
    let (mut square, mut remaining) = (base, whole as u32);
    while remaining > 0 {
        result *= if remaining % 2 == 1 { square } else { 1.0 };
        (square, remaining) = (square * square, remaining / 2);
    }
    if exponent < 0.0 { result.recip() } else { result }
}

pub(super) fn max(arguments: &Arguments) -> Outcome<Value> {
    arguments.rest(0, Arguments::number)?.into_iter().max_by(Number::compare).map(Value::from).ok_or(Fault::Undecided)
}

pub(super) fn min(arguments: &Arguments) -> Outcome<Value> {
    arguments.rest(0, Arguments::number)?.into_iter().min_by(Number::compare).map(Value::from).ok_or(Fault::Undecided)
}

pub(super) fn sum(arguments: &Arguments) -> Outcome<Value> {
    let items = wholly_known(arguments.sequence(0)?)?.raw_items();
    if items.is_empty() {
        return Err("an empty list has no sum".into());
    }
    let total = items.iter().try_fold(Number::from(0_i64), |total, item| {
        total.add(item.convert(&Type::Number)?.as_number().ok_or("an element is null")?)
    });
    total.map(Value::from)
}

pub(super) fn parseint(arguments: &Arguments) -> Outcome<Value> {
    let text = arguments.known(0)?.as_str().ok_or_else(|| arguments.mismatch(0, "a string"))?;
    let base = arguments.integer(1)?;
    if !(2..=62).contains(&base) {
        return Err(arguments.invalid(1, "the base must be from 2 to 62"));
    }
    let invalid = || Fault::from(format!("the string is not an integer in base {base}"));
    let digits = Some(text.strip_prefix(['+', '-']).unwrap_or(text)).filter(|digits| !digits.is_empty());
    if text.len() > 4 * limits::EXPONENT {
        return Err(exponent_limit());
    }
    let magnitude = digits.ok_or_else(invalid)?.chars().try_fold(IBig::ZERO, |total, character| {
        // Past base 36, capitals are digits of their own.
        let offset = if base > 36 && character.is_ascii_uppercase() { 26 } else { 0 };
        let digit = character.to_digit(36).map(|digit| i64::from(digit) + offset).filter(|digit| *digit < base);
        digit.map(|digit| total * base + digit).ok_or_else(invalid)
    })?;
    Number::from_integer(if text.starts_with('-') { -magnitude } else { magnitude }).map(Value::from)
}

pub(super) fn range(arguments: &Arguments) -> Outcome<Value> {
    let numbers = arguments.rest(0, Arguments::number)?;
    let (mut next, end) = match &numbers[..] {
        [start, end, ..] => (start.clone(), end),
        _ => (Number::from(0_i64), &numbers[0]),
    };
    let step =
        numbers.get(2).cloned().unwrap_or_else(|| Number::from(if end.compare(&next).is_lt() { -1_i64 } else { 1 }));
    let direction = if step.is_negative() { std::cmp::Ordering::Greater } else { std::cmp::Ordering::Less };
    if next.compare(end) == direction.reverse() {
        return Err("the step leads away from the end".into());
    }
    let mut items = Vec::new();
    while next.compare(end) == direction {
        if items.len() == LONGEST_RANGE {
            return Err(format!("it would give more than {LONGEST_RANGE} numbers").into());
        }
        let following = next.add(&step)?;
        items.push(std::mem::replace(&mut next, following).into());
    }
    Ok(Value::list(Type::Number, items))
}
