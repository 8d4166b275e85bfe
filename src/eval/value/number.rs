//! Decimal numbers of bounded size.

use std::rc::Rc;

use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};

use super::float;

const LARGEST_EXPONENT: i64 = 1_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(Rc<BigDecimal>);

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self(Rc::new(number.into()))
    }
}

impl Number {
    /// What one rounded operation costs of the evaluation's budget.
    pub const ROUNDING_STEPS: usize = 200;

    /// `None` if it is too large or too small to compute with.
    pub fn new(mut decimal: BigDecimal) -> Option<Self> {
        if decimal.digits() > *float::DIGITS.end() {
            decimal = decimal.with_prec(*float::DIGITS.end());
        }
        (decimal.fractional_digit_count().unsigned_abs() <= LARGEST_EXPONENT as u64)
            .then(|| Self(Rc::new(decimal)))
    }

    /// Whether Terraform takes the text for a number, whatever its size.
    pub fn is_numeric(text: &str) -> bool {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        // A `p` starts a binary exponent.
        matches!(unsigned, "Inf" | "inf")
            || (unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
                && text.replace(['p', 'P'], "e").parse::<f64>().is_ok())
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(whole.into());
        }
        Self::new(
            (text.len() <= LARGEST_EXPONENT as usize && Self::is_numeric(text))
                .then(|| text.parse().ok())??,
        )
    }

    /// A sum, difference or product, rounded as Terraform rounds it.
    pub fn combine(
        &self,
        other: &Self,
        operate: fn(&BigDecimal, &BigDecimal) -> BigDecimal,
    ) -> Option<Self> {
        if self.is_small_whole() && other.is_small_whole() {
            return Self::new(operate(&self.0, &other.0));
        }
        Self::new(float::shortest(&operate(&float::nearest(&self.0), &float::nearest(&other.0))))
    }

    /// `None` for a division by zero, too.
    pub fn divide(&self, other: &Self) -> Option<Self> {
        if other.is_zero() {
            return None;
        }
        if self.is_small_whole() && other.is_small_whole() && (&*self.0 % &*other.0).is_zero() {
            return Self::new(&*self.0 / &*other.0);
        }
        Self::new(float::shortest(&float::quotient(
            &float::nearest(&self.0),
            &float::nearest(&other.0),
        )))
    }

    /// Arithmetic on two such numbers is cheap, because nothing is rounded.
    pub fn is_small_whole(&self) -> bool {
        self.0.is_integer() && self.0.to_i64().is_some()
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
