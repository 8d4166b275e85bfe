//! Numeric functions.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};

use super::gives::{NUMBER, NUMBERS};
use super::{Arguments, Estimate, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::{Number, Type, Value};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;
/// Longer text is a number that is too large to compute with.
const MOST_DIGITS: usize = 1_000;

pub(super) fn find(name: &str) -> Option<Function> {
    let numeric = |arity, run| function(Needs::All, arity, NUMBER, run);
    Some(match name {
        "abs" => numeric(1..=1, |a| decimal(a[0].number()?.decimal().abs())),
        "signum" => numeric(1..=1, |a| decimal(BigDecimal::from(a[0].whole()?).signum())),
        "ceil" => numeric(1..=1, |a| round(&a[0], RoundingMode::Ceiling)),
        "floor" => numeric(1..=1, |a| round(&a[0], RoundingMode::Floor)),
        "min" => {
            numeric(1..=MANY, |a| Ok(Number::or_unknown(numbers(a.values)?.into_iter().min())))
        }
        "max" => {
            numeric(1..=MANY, |a| Ok(Number::or_unknown(numbers(a.values)?.into_iter().max())))
        }
        "sum" => numeric(1..=1, sum),
        "pow" => numeric(2..=2, |a| float(a, f64::powf)),
        "log" => numeric(2..=2, |a| float(a, |number, base| number.ln() / base.ln())),
        "parseint" => numeric(2..=2, parseint),
        "range" => function(Needs::All, 1..=3, NUMBERS, range).with_estimate(rounded_steps),
        _ => return None,
    })
}

fn decimal(decimal: BigDecimal) -> Returned {
    Ok(Number::or_unknown(Number::new(decimal)))
}

fn numbers(values: &[Value]) -> Returned<Vec<Number>> {
    values.iter().map(Value::number).collect()
}

fn round(value: &Value, mode: RoundingMode) -> Returned {
    decimal(value.number()?.decimal().with_scale_round(0, mode))
}

fn sum(arguments: &Arguments) -> Returned {
    let terms = numbers(arguments[0].items()?)?;
    let Some((first, rest)) = terms.split_first() else {
        return Err(Stop::invalid("the list is empty"));
    };
    let add = |total: Number, term| total.combine(term, |a, b| a + b);
    Ok(Number::or_unknown(rest.iter().try_fold(first.clone(), add)))
}

/// Terraform computes these in `f64` too.
fn float(arguments: &Arguments, compute: fn(f64, f64) -> f64) -> Returned {
    let operand = |index: usize| {
        arguments[index].number().map(|number| number.decimal().to_f64().unwrap_or(f64::NAN))
    };
    let result = compute(operand(0)?, operand(1)?);
    if result.is_nan() {
        return Err(Stop::invalid("the result is not a number"));
    }

    // Past this, whole numbers are not exact, and Terraform prints other digits than we would.
    let is_exact = result.abs() <= 2_f64.powi(53);
    Ok(Number::or_unknown(if is_exact { Number::parse(&result.to_string()) } else { None }))
}

fn parseint(arguments: &Arguments) -> Returned {
    let text = &arguments[0];
    let digits =
        text.as_str().ok_or_else(|| Stop::expected("a string", Type::is_primitive, text))?;
    let base = match arguments[1].whole()? {
        base @ 2..=36 if digits.len() <= MOST_DIGITS => base as u32,
        2..=62 => return Err(Stop::unsupported("this use of `parseint`")),
        _ => return Err(Stop::invalid("the base must be from 2 to 62")),
    };

    match BigInt::parse_bytes(digits.as_bytes(), base) {
        Some(number) if !digits.contains('_') => decimal(number.into()),
        _ => Err(Stop::invalid(format!("{} is no number in base {base}", text.describe()))),
    }
}

/// The start, the limit and the step of a range.
fn bounds(values: &[Value]) -> Returned<[Number; 3]> {
    let given = numbers(values)?;
    let (start, end) = match &given[..] {
        [end] => (Number::from(0), end.clone()),
        [start, end, ..] => (start.clone(), end.clone()),
        [] => return Err(Stop::invalid("there is no limit")),
    };
    let step = given.get(2).cloned().unwrap_or(Number::from(if end < start { -1 } else { 1 }));
    Ok([start, end, step])
}

/// Each element is rounded and compared, which takes long if a bound is no small whole number.
fn rounded_steps(values: &[Value]) -> Estimate {
    let Ok(bounds) = bounds(values) else { return Estimate::default() };
    let [start, end, step] =
        bounds.each_ref().map(|bound| bound.decimal().to_f64().unwrap_or(f64::NAN));

    // A step that is lost in rounding leads nowhere, and runs into the limit.
    let is_moving = start + step != start;
    let length = if is_moving {
        ((end - start) / step).min(LONGEST_RANGE as f64) as usize
    } else {
        LONGEST_RANGE
    };
    let weight: usize = bounds.iter().map(|bound| bound.weight() - 1).sum();
    Estimate::steps(length * (1 + weight))
}

fn range(arguments: &Arguments) -> Returned {
    let [start, end, step] = bounds(arguments.values)?;
    if start != end && (step.is_zero() || step.is_negative() != (end < start)) {
        return Err(Stop::invalid("the step does not lead from the start to the limit"));
    }

    let following = |number: &Number| number.combine(&step, |a, b| a + b);
    let is_inside =
        |number: &Number| if step.is_negative() { *number > end } else { *number < end };
    let numbers = std::iter::successors(Some(start), following).take_while(is_inside);
    let items: Vec<Value> = numbers.take(LONGEST_RANGE + 1).map(Value::from).collect();
    if items.len() > LONGEST_RANGE {
        return Err(Stop::invalid(format!("Terraform allows at most {LONGEST_RANGE} elements")));
    }
    Ok(Value::list(items))
}
