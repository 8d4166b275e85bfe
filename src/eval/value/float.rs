//! Terraform's arithmetic, which is binary and has 512 bits: `1 / 3 * 3` is 1, and `1.1 * 3` is not quite 3.3.

use bigdecimal::num_bigint::{BigInt, BigUint};
use bigdecimal::{BigDecimal, One, Zero};

const BITS: i64 = 512;
/// Every decimal of the first length survives a trip through 512 bits, and the last length names every float.
pub const DIGITS: std::ops::RangeInclusive<u64> = 153..=156;

/// The float nearest to a decimal, written out exactly.
pub fn nearest(decimal: &BigDecimal) -> BigDecimal {
    quotient(decimal, &BigDecimal::one())
}

/// The float nearest to `a / b`, written out exactly. `b` is not zero.
pub fn quotient(a: &BigDecimal, b: &BigDecimal) -> BigDecimal {
    let scale = a.fractional_digit_count().max(b.fractional_digit_count());
    let [(a_sign, a), (b_sign, b)] =
        [a, b].map(|x| x.with_scale(scale).into_bigint_and_exponent().0.into_parts());
    if a.is_zero() {
        return BigDecimal::zero();
    }
    let scaled =
        |shift: i64| if shift < 0 { (a.clone(), &b << -shift) } else { (&a << shift, b.clone()) };
    let mut shift = BITS - (a.bits() as i64 - b.bits() as i64);
    let (top, bottom) = scaled(shift);
    shift -= i64::from(top >= bottom << BITS);
    let (top, bottom) = scaled(shift);
    let (mut mantissa, twice_rest) = (&top / &bottom, (&top % &bottom) << 1_u8);
    if twice_rest > bottom || (twice_rest == bottom && mantissa.bit(0)) {
        mantissa += 1_u8;
    }
    let digits = if shift < 0 {
        mantissa << -shift
    } else {
        mantissa * BigUint::from(5_u8).pow(shift as u32)
    };
    BigDecimal::new(BigInt::from_biguint(a_sign * b_sign, digits), shift.max(0))
}

/// The shortest decimal that stands for the float nearest to `exact`.
pub fn shortest(exact: &BigDecimal) -> BigDecimal {
    let float = nearest(exact);
    let mut candidates = DIGITS.map(|digits| float.abs().with_prec(digits));
    let size = candidates
        .find(|candidate| nearest(candidate) == float.abs())
        .unwrap_or_else(|| float.abs());
    if float < BigDecimal::zero() { -size } else { size }.normalized()
}
