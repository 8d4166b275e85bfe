//! Decimal numbers of bounded size.

use std::cmp::Ordering;
use std::rc::Rc;

use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};

use super::{Unknown, Value, float};
use crate::eval::Type;

const LARGEST_EXPONENT: usize = 1_000;
/// Every whole number of this many digits fits an `i64`.
const SMALL_DIGITS: usize = 18;
/// What a digit or a place adds to the cost of computing with a number.
const DIGIT_STEPS: usize = 2;

#[derive(Clone, Debug)]
pub struct Number {
    decimal: Rc<BigDecimal>,
    /// Its digits and places, or zero if it is a whole number that fits an `i64`.
    length: usize,
}

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Self { decimal: Rc::new(number.into()), length: 0 }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.decimal == other.decimal
    }
}

impl Eq for Number {}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.decimal.cmp(&other.decimal)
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
        let places = usize::try_from(decimal.fractional_digit_count().unsigned_abs()).ok()?;
        if places > LARGEST_EXPONENT {
            return None;
        }

        match decimal.to_i64() {
            Some(whole) if decimal.is_integer() => Some(whole.into()),
            _ => {
                Some(Self { length: decimal.digits() as usize + places, decimal: Rc::new(decimal) })
            }
        }
    }

    pub fn or_unknown(number: Option<Self>) -> Value {
        match number {
            Some(number) => number.into(),
            None => {
                let unknown =
                    Unknown::because("a number is infinite, or too large to compute with");
                unknown.of_type(Type::Number).into()
            }
        }
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// The steps that computing with it takes.
    pub fn weight(&self) -> usize {
        if self.is_small_whole() { 1 } else { Self::ROUNDING_STEPS + DIGIT_STEPS * self.length }
    }

    /// The weight of the number that text may spell, judged without reading it as one.
    pub fn parsing_steps(text: &str) -> usize {
        let is_in_numbers = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        if text.len() > LARGEST_EXPONENT || !text.bytes().all(is_in_numbers) {
            return 0;
        }
        if unsigned.len() <= SMALL_DIGITS && unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
            return 0;
        }
        if !Self::is_numeric(text) {
            return 0;
        }

        let exponent = text.split(['e', 'E']).nth(1).and_then(|digits| digits.parse().ok());
        let places = exponent.map_or(0, isize::unsigned_abs).min(LARGEST_EXPONENT);
        Self::ROUNDING_STEPS + DIGIT_STEPS * (text.len() + places)
    }

    /// Whether Terraform may take the text for a number. Text that is too long to be one of ours is
    /// not read.
    pub fn is_numeric(text: &str) -> bool {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return matches!(unsigned, "Inf" | "inf");
        }

        // A `p` starts a binary exponent.
        text.len() > LARGEST_EXPONENT || text.replace(['p', 'P'], "e").parse::<f64>().is_ok()
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(whole.into());
        }
        if text.len() > LARGEST_EXPONENT || !Self::is_numeric(text) {
            return None;
        }
        Self::new(text.parse().ok()?)
    }

    /// A sum, difference or product, rounded as Terraform rounds it.
    pub fn combine(
        &self,
        other: &Self,
        operate: fn(&BigDecimal, &BigDecimal) -> BigDecimal,
    ) -> Option<Self> {
        if self.is_small_whole() && other.is_small_whole() {
            return Self::new(operate(&self.decimal, &other.decimal));
        }
        Self::new(float::shortest(&operate(
            &float::nearest(&self.decimal),
            &float::nearest(&other.decimal),
        )))
    }

    /// `None` for a division by zero, too.
    pub fn divide(&self, other: &Self) -> Option<Self> {
        if other.is_zero() {
            return None;
        }
        if self.is_small_whole()
            && other.is_small_whole()
            && (&*self.decimal % &*other.decimal).is_zero()
        {
            return Self::new(&*self.decimal / &*other.decimal);
        }
        Self::new(float::shortest(&float::quotient(
            &float::nearest(&self.decimal),
            &float::nearest(&other.decimal),
        )))
    }

    /// Arithmetic on two such numbers is cheap, because nothing is rounded.
    pub fn is_small_whole(&self) -> bool {
        self.length == 0
    }

    pub fn decimal(&self) -> &BigDecimal {
        &self.decimal
    }

    pub fn is_zero(&self) -> bool {
        self.decimal.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.decimal.is_negative()
    }

    /// The number if it is whole. One too large for an `i64` becomes the largest.
    pub fn to_whole(&self) -> Option<i64> {
        let largest = if self.is_negative() { i64::MIN } else { i64::MAX };
        if !self.decimal.is_integer() {
            return None;
        }
        Some(self.decimal.to_i64().unwrap_or(largest))
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.decimal.fractional_digit_count() == 0 {
            self.decimal.write_plain_string(f)
        } else {
            self.decimal.normalized().write_plain_string(f)
        }
    }
}
