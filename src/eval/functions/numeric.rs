//! Numeric functions.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive};

use super::{Arguments, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::convert::number_or_unknown;
use crate::eval::{Number, Value};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::All;
    match name {
        "abs" => function(All, 1..=1, |a| decimal(a[0].number()?.decimal().abs())),
        "signum" => function(All, 1..=1, |a| decimal(BigDecimal::from(a[0].whole()?).signum())),
        "ceil" => function(All, 1..=1, |a| {
            decimal(a[0].number()?.decimal().with_scale_round(0, RoundingMode::Ceiling))
        }),
        "floor" => function(All, 1..=1, |a| {
            decimal(a[0].number()?.decimal().with_scale_round(0, RoundingMode::Floor))
        }),
        "min" => function(All, 1..=MANY, |a| {
            Ok(numbers(a.values)?.into_iter().min().map_or_else(Value::null, Value::from))
        }),
        "max" => function(All, 1..=MANY, |a| {
            Ok(numbers(a.values)?.into_iter().max().map_or_else(Value::null, Value::from))
        }),
        "sum" => function(All, 1..=1, |a| match &numbers(a[0].items()?)?[..] {
            [] => Err("the list is empty".into()),
            terms => decimal(terms.iter().map(Number::decimal).sum()),
        }),
        "pow" => function(All, 2..=2, |a| float(a, f64::powf)),
        "log" => function(All, 2..=2, |a| float(a, |number, base| number.ln() / base.ln())),
        "parseint" => function(All, 2..=2, parseint),
        "range" => function(All, 1..=3, range),
        _ => None,
    }
}

fn decimal(decimal: BigDecimal) -> Returned {
    Ok(number_or_unknown(Number::new(decimal)))
}

fn numbers(values: &[Value]) -> Returned<Vec<Number>> {
    values.iter().map(Value::number).collect()
}

/// Terraform computes these in `f64` too.
fn float(arguments: &Arguments, compute: fn(f64, f64) -> f64) -> Returned {
    let operand = |index: usize| {
        arguments[index].number().map(|number| number.decimal().to_f64().unwrap_or(f64::NAN))
    };
    match compute(operand(0)?, operand(1)?) {
        result if result.is_nan() => Err("the result is not a number".into()),
        // Past this, whole numbers are not exact, and Terraform prints other digits than we would.
        result if result.abs() > 2_f64.powi(53) => Ok(number_or_unknown(None)),
        result => Ok(number_or_unknown(Number::parse(&result.to_string()))),
    }
}

fn parseint(arguments: &Arguments) -> Returned {
    let digits = arguments[0].as_str().ok_or_else(|| Stop::expected("a string", &arguments[0]))?;
    match arguments[1].whole()? {
        base @ 2..=36 if digits.len() <= 1_000 => {
            let parsed = BigInt::parse_bytes(digits.as_bytes(), base as u32)
                .filter(|_| !digits.contains('_'));
            decimal(
                parsed
                    .ok_or_else(|| {
                        format!("{} is no number in base {base}", arguments[0].describe())
                    })?
                    .into(),
            )
        }
        2..=62 => Err(Stop::unsupported("this use of `parseint`")),
        _ => Err("the base must be from 2 to 62".into()),
    }
}

fn range(arguments: &Arguments) -> Returned {
    let (start, end, step) = match &numbers(arguments.values)?[..] {
        [end] => (Number::from(0), end.clone(), None),
        [start, end, step @ ..] => (start.clone(), end.clone(), step.first().cloned()),
        [] => return Err("there is no limit".into()),
    };
    let step = step.unwrap_or_else(|| Number::from(if end < start { -1 } else { 1 }));
    if start != end && (step.is_zero() || step.is_negative() != (end < start)) {
        return Err("the step does not lead from the start to the limit".into());
    }
    let is_rounded = !start.is_small_whole() || !step.is_small_whole();
    let following = |number: &Number| number.combine(&step, |a, b| a + b);
    let is_inside =
        |number: &Number| if step.is_negative() { *number > end } else { *number < end };
    let items: Vec<Value> = std::iter::successors(Some(start), following)
        .take_while(is_inside)
        .take(LONGEST_RANGE + 1)
        .map(Value::from)
        .collect();
    arguments.charge(if is_rounded { items.len() * Number::ROUNDING_STEPS } else { 0 })?;
    if items.len() > LONGEST_RANGE {
        return Err(format!("Terraform allows at most {LONGEST_RANGE} elements").into());
    }
    Ok(Value::list(items))
}
