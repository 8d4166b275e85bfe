//! Decimal numbers of bounded size.

use std::rc::Rc;

use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};

/// Terraform's 512 bits hold about this many digits.
const DIGITS: u64 = 154;
const LARGEST_EXPONENT: i64 = 1_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(Rc<BigDecimal>);

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self(Rc::new(number.into()))
    }
}

impl Number {
    /// `None` if it is too large or too small to compute with.
    pub fn new(mut decimal: BigDecimal) -> Option<Self> {
        if decimal.digits() > DIGITS {
            decimal = decimal.with_prec(DIGITS);
        }
        (decimal.fractional_digit_count().unsigned_abs() <= LARGEST_EXPONENT as u64).then(|| Self(Rc::new(decimal)))
    }

    /// Whether Terraform takes the text for a number, whatever its size.
    pub fn is_numeric(text: &str) -> bool {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        matches!(unsigned, "Inf" | "inf")
            || (unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok())
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(whole.into());
        }
        Self::new((text.len() <= LARGEST_EXPONENT as usize && Self::is_numeric(text)).then(|| text.parse().ok())??)
    }

    pub fn decimal(&self) -> &BigDecimal {
        &self.0
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.0.is_negative()
    }

    /// The number if it is whole. One too large for an `i64` becomes the largest.
    pub fn to_whole(&self) -> Option<i64> {
        let largest = if self.is_negative() { i64::MIN } else { i64::MAX };
        self.0.is_integer().then(|| self.0.to_i64().unwrap_or(largest))
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0.fractional_digit_count() == 0 {
            self.0.write_plain_string(f)
        } else {
            self.0.normalized().write_plain_string(f)
        }
    }
}
