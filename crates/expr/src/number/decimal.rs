//! Reading and writing numbers in decimal.

use std::fmt;

use dashu_int::ops::{DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Float, Form, Number, PRECISION, exponent_limit};
use crate::error::{Fault, Outcome};
use crate::limits;

/// The magnitude of a finite number as `0.digits` times ten to the power `point`. Zero has no digits.
pub(crate) struct Decimal {
    digits: String,
    point: isize,
}

impl Number {
    /// Reads a number as Terraform converts it from a string.
    pub(crate) fn parse(text: &str) -> Outcome<Self> {
        if let Some(small) = text.parse::<i64>().ok().filter(|small| *small != 0 || text == "0") {
            return Ok(small.into());
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let magnitude = match unsigned {
            "Inf" | "inf" => Self(Form::Infinite { is_negative: false }),
            _ => Self::from_float(Decimal::parse(unsigned)?.to_float(PRECISION))?,
        };
        Ok(if text.starts_with('-') { magnitude.negate() } else { magnitude })
    }

    /// Every digit of a finite number.
    pub(crate) fn exact_digits(&self) -> Decimal {
        let float = self.float();
        let significand = float.repr().significand().unsigned_abs();
        let shift = float.repr().exponent();
        match usize::try_from(shift) {
            _ if significand.is_zero() => Decimal::new("", 0),
            Ok(shift) => Decimal::new(&(significand << shift).to_string(), 0),
            Err(_) => Decimal::new(&(significand * UBig::from(5u8).pow(shift.unsigned_abs())).to_string(), shift),
        }
    }

    /// The fewest digits that read back as this finite number.
    pub(crate) fn shortest_digits(&self) -> Decimal {
        let exact = self.exact_digits();
        let Form::Large(float) = &self.0 else { return exact };
        let magnitude = if self.is_negative() { -Float::clone(float) } else { Float::clone(float) };
        let lengths: Vec<isize> = (1..=exact.digits.len().min(PRECISION / 3) as isize).collect();
        let too_short =
            lengths.partition_point(|length| exact.rounded(*length).to_float(float.precision()) != magnitude);
        exact.rounded(too_short as isize + 1)
    }
}

impl Decimal {
    /// The integer `digits` times ten to the power `exponent`.
    fn new(digits: &str, exponent: isize) -> Self {
        let digits = digits.trim_start_matches('0');
        let point = if digits.is_empty() { 0 } else { digits.len() as isize + exponent };
        Self { digits: digits.trim_end_matches('0').to_owned(), point }
    }

    fn parse(text: &str) -> Outcome<Self> {
        let invalid = || Fault::from("a number is required");
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(invalid());
        }
        let exponent: i32 = exponent.parse().map_err(|_| invalid())?;
        let decimal = Self::new(&digits, exponent as isize - fraction.len() as isize);
        if decimal.point.unsigned_abs() > limits::EXPONENT {
            return Err(exponent_limit());
        }
        Ok(decimal.rounded(PRECISION as isize))
    }

    fn to_float(&self, precision: usize) -> Float {
        let integer: UBig = self.digits.parse().unwrap_or_default();
        let exponent = self.point - self.digits.len() as isize;
        let scale = UBig::from(10u8).pow(exponent.unsigned_abs());
        if exponent >= 0 {
            return Float::from(integer * scale).with_precision(precision).value();
        }
        // Spare bits, the last of them set by any remainder, let the quotient be rounded once and rightly.
        let shift = precision + 4 * exponent.unsigned_abs() + 2;
        let (quotient, remainder) = (integer << shift).div_rem(scale);
        let significand = IBig::from(quotient | UBig::from(!remainder.is_zero()));
        Float::from_parts(significand, -(shift as isize)).with_precision(precision).value()
    }

    /// The nearest number with at most `length` digits, a tie going to the even one.
    pub(crate) fn rounded(&self, length: isize) -> Self {
        let Ok(length) = usize::try_from(length) else { return Self::new("", 0) };
        let (kept, dropped) = self.digits.split_at(length.min(self.digits.len()));
        let is_odd = kept.bytes().last().is_some_and(|digit| digit % 2 == 1);
        let carry = dropped > "5" || dropped == "5" && is_odd;
        let kept_value = kept.parse::<UBig>().unwrap_or_default() + UBig::from(carry);
        Self::new(&kept_value.to_string(), self.point - kept.len() as isize)
    }

    /// Without an exponent, with exactly `places` digits after the point, or else as many as it has.
    pub(crate) fn fixed(&self, places: Option<usize>) -> String {
        let places = places.map_or((self.digits.len() as isize - self.point).max(0), |places| places as isize);
        let rounded = self.rounded(self.point + places);
        let mut text: String = (rounded.point.min(1) - 1..rounded.point).map(|index| rounded.digit(index)).collect();
        if places > 0 {
            text.push('.');
            text.extend((rounded.point..rounded.point + places).map(|index| rounded.digit(index)));
        }
        text
    }

    /// As `1.5e+03`, with exactly `places` digits after the point, or else as many as it has.
    pub(crate) fn scientific(&self, places: Option<usize>) -> String {
        let rounded = self.rounded(places.map_or(self.digits.len(), |places| places + 1) as isize);
        let exponent = if rounded.digits.is_empty() { 0 } else { rounded.point - 1 };
        format!("{}e{exponent:+03}", Self { digits: rounded.digits, point: 1 }.fixed(places))
    }

    /// The form of Go's `%g`: scientific once the exponent is below -4 or reaches `threshold`.
    pub(crate) fn general(&self, threshold: usize) -> String {
        let is_plain = self.digits.is_empty() || (-4..threshold as isize).contains(&(self.point - 1));
        if is_plain { self.fixed(None) } else { self.scientific(None) }
    }

    fn digit(&self, index: isize) -> char {
        usize::try_from(index)
            .ok()
            .and_then(|index| self.digits.as_bytes().get(index))
            .map_or('0', |digit| *digit as char)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Form::Small(small) => small.fmt(f),
            Form::Infinite { is_negative } => f.write_str(if is_negative { "-Inf" } else { "+Inf" }),
            _ => write!(f, "{}{}", if self.is_negative() { "-" } else { "" }, self.shortest_digits().fixed(None)),
        }
    }
}
