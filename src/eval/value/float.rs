//! Terraform's arithmetic, which is binary and has 512 bits: `1 / 3 * 3` is 1, and `1.1 * 3` is not
//! quite 3.3.

use bigdecimal::num_bigint::{BigInt, BigUint};
use bigdecimal::{BigDecimal, One, Zero};

const BITS: i64 = 512;
/// Every decimal of the first length survives a trip through 512 bits, and the last length names
/// every float.
pub const DIGITS: std::ops::RangeInclusive<u64> = 153..=156;

/// The float nearest to a decimal, written out exactly.
pub fn nearest(decimal: &BigDecimal) -> BigDecimal {
    quotient(decimal, &BigDecimal::one())
}

/// The float nearest to `a / b`, written out exactly. `b` is not zero.
pub fn quotient(a: &BigDecimal, b: &BigDecimal) -> BigDecimal {
    let scale = a.fractional_digit_count().max(b.fractional_digit_count());
    let whole = |decimal: &BigDecimal| decimal.with_scale(scale).into_bigint_and_exponent().0;
    let (a_sign, a) = whole(a).into_parts();
    let (b_sign, b) = whole(b).into_parts();
    if a.is_zero() {
        return BigDecimal::zero();
    }

    // Find the power of two that gives the quotient exactly `BITS` bits.
    let scaled =
        |shift: i64| if shift < 0 { (a.clone(), &b << -shift) } else { (&a << shift, b.clone()) };
    let mut shift = BITS - (a.bits() as i64 - b.bits() as i64);
    let (top, bottom) = scaled(shift);
    if top >= bottom << BITS {
        shift -= 1;
    }

    // Round a tie to the even neighbour.
    let (top, bottom) = scaled(shift);
    let mut mantissa = &top / &bottom;
    let twice_rest = (&top % &bottom) << 1_u8;
    if twice_rest > bottom || (twice_rest == bottom && mantissa.bit(0)) {
        mantissa += 1_u8;
    }

    // Dividing by 2^n is multiplying by 5^n and moving the point by n places.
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
    let magnitude = float.abs();

    let mut candidates = DIGITS.map(|digits| magnitude.with_prec(digits));
    let shortest = candidates.find(|candidate| nearest(candidate) == magnitude);
    let shortest = shortest.unwrap_or(magnitude).normalized();
    if float < BigDecimal::zero() { -shortest } else { shortest }
}
