//! `format` and `formatlist`.

use bigdecimal::RoundingMode;
use unicode_segmentation::UnicodeSegmentation;

use super::encoding::{MOST_JSON_GROWTH, to_json};
use super::gives::{STRING, STRINGS};
use super::{Arguments, Effort, Estimate, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::{Kind, Number, Text, Type, Value};
use crate::limits::ELEMENT_SIZE;

/// The places that `%f` writes by default, and the most that we write.
const PLACES: usize = 6;
const MOST_PLACES: usize = 100;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::Structure;
    Some(match name {
        "format" => {
            function(Structure, 1..=MANY, STRING, |a| format(&a[0].string()?, &a.values[1..]))
                .with_estimate(|values| estimate(values, None))
        }
        "formatlist" => function(Structure, 1..=MANY, STRINGS, formatlist)
            .with_estimate(|values| estimate(values, Some(row_count(&values[1..])))),
        _ => return None,
    })
}

#[derive(Default)]
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// The value that it takes, from 1.
    position: usize,
    letter: char,
}

enum Piece<'a> {
    Text(&'a str),
    Verb(Verb<'a>),
    /// A `%` that starts no whole verb.
    Incomplete,
}

fn pieces(mut layout: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut next_position = 1;
    std::iter::from_fn(move || {
        if layout.is_empty() {
            return None;
        }
        if let Some(rest) = layout.strip_prefix("%%") {
            layout = rest;
            return Some(Piece::Text("%"));
        }

        let Some(after_percent) = layout.strip_prefix('%') else {
            let (text, rest) = layout.split_at(layout.find('%').unwrap_or(layout.len()));
            layout = rest;
            return Some(Piece::Text(text));
        };
        let Some((verb, rest)) = parse_verb(after_percent, next_position) else {
            layout = "";
            return Some(Piece::Incomplete);
        };
        layout = rest;
        next_position = verb.position.saturating_add(1);
        Some(Piece::Verb(verb))
    })
}

fn parse_verb(text: &str, position: usize) -> Option<(Verb<'_>, &str)> {
    let flag_count = text.bytes().take_while(|byte| b"0#-+ ".contains(byte)).count();
    let (flags, mut rest) = text.split_at(flag_count);
    let mut verb = Verb { flags, width: take_number(&mut rest), position, ..Verb::default() };

    if let Some(after) = rest.strip_prefix('.') {
        rest = after;
        verb.precision = Some(take_number(&mut rest));
    }
    if let Some(after) = rest.strip_prefix('[') {
        rest = after;
        verb.position = take_number(&mut rest);
        rest = rest.strip_prefix(']')?;
    }

    verb.letter = rest.chars().next()?;
    let rest = &rest[verb.letter.len_utf8()..];
    Some((verb, rest))
}

/// Zero if the text starts with no digit.
fn take_number(text: &mut &str) -> usize {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }
}

impl Verb<'_> {
    fn value<'v>(&self, values: &'v [Value]) -> Option<&'v Value> {
        values.get(self.position.checked_sub(1)?)
    }

    /// Whether it inserts text as it is.
    fn is_plain(&self) -> bool {
        self.width == 0
            && self.precision.is_none()
            && self.flags.is_empty()
            && matches!(self.letter, 's' | 'v')
    }
}

/// A layout may use each value any number of times, and `formatlist` uses the layout for each of
/// its `rows`.
fn estimate(arguments: &[Value], rows: Option<usize>) -> Estimate {
    let layout = arguments[0].text_or_empty();
    let row_count = rows.unwrap_or(1);
    let mut all = Estimate::repeating(row_count, arguments[0].summary().bytes);
    all.steps =
        all.steps.saturating_add(row_count.saturating_mul(arguments.len() + layout.len() / 4));

    for piece in pieces(&layout) {
        let Piece::Verb(verb) = piece else { continue };
        let Some(value) = verb.value(&arguments[1..]) else { break };
        let summary = value.summary();
        let is_spread = rows.is_some() && value.as_items().is_some();
        let uses = if is_spread { 1 } else { row_count };

        let is_copied = verb.is_plain() && value.is_string();
        let effort = if is_copied { Effort::Copy } else { Effort::Scan };
        let is_json = verb.letter == 'q' || (verb.letter == 'v' && !is_copied);
        let text_size = (summary.size - ELEMENT_SIZE).saturating_mul(if is_json {
            MOST_JSON_GROWTH
        } else {
            1
        });
        let padding = verb.width.saturating_add(verb.precision.unwrap_or(0).min(MOST_PLACES));

        all.steps = all.steps.saturating_add(effort.steps(&summary).saturating_mul(uses));
        all.size = all.size.saturating_add(text_size.saturating_mul(uses));
        all.size = all.size.saturating_add(padding.saturating_mul(row_count));
    }
    all
}

fn row_count(values: &[Value]) -> usize {
    values.iter().find_map(Value::as_items).map_or(1, <[_]>::len)
}

fn formatlist(arguments: &Arguments) -> Returned {
    let layout = arguments[0].string()?;
    let values = &arguments.values[1..];
    // An unknown may be a list of any length.
    for value in values {
        if let Kind::Unknown(unknown) = &value.kind
            && !unknown.kind.is_primitive()
        {
            return Err(Stop::Unknown(unknown.derived()));
        }
    }

    let rows = row_count(values);
    if values.iter().filter_map(Value::as_items).any(|items| items.len() != rows) {
        return Err(Stop::invalid("the lists have different lengths"));
    }
    let row = |index: usize| {
        let cell = |value: &Value| value.as_items().map_or(value, |items| &items[index]).clone();
        let cells: Vec<Value> = values.iter().map(cell).collect();
        Ok(format(&layout, &cells)?.at(arguments.span))
    };
    Ok(Value::list((0..rows).map(row).collect::<Returned<_>>()?))
}

fn format(layout: &str, values: &[Value]) -> Returned {
    let mut text = Text::default();
    let mut used = 0;
    for piece in pieces(layout) {
        match piece {
            Piece::Text(literal) => text.string.push_str(literal),
            Piece::Incomplete => return Err(Stop::invalid("the format has an incomplete `%`")),
            Piece::Verb(verb) => {
                let value = verb.value(values);
                let value = value.ok_or_else(|| Stop::invalid("the format needs more values"))?;
                used = used.max(verb.position);
                insert(&mut text, &verb, value)?;
            }
        }
    }

    if used < values.len() {
        return Err(Stop::invalid("the format does not use all its values"));
    }
    Ok(text.without_planned_prefix().into())
}

fn insert(text: &mut Text, verb: &Verb, value: &Value) -> Returned<()> {
    let summary = value.summary();
    text.mark_secret(summary.has_secret);

    if verb.is_plain() && value.is_string() {
        text.push(value);
    } else if let Some(unknown) = summary.unknown {
        text.push_hole(&unknown);
    } else if summary.has_instance {
        return Err(Stop::unsupported("the text of a whole resource"));
    } else {
        text.push_marked(&pad(verb, render(verb, value)?), value.origin, true);
    }
    Ok(())
}

fn render(verb: &Verb, value: &Value) -> Returned<String> {
    let is_alternate = verb.flags.contains('#');
    match (verb.letter, &value.kind) {
        ('v', Kind::String(text)) if !is_alternate => Ok(text.string.clone()),
        ('v', Kind::Number(number)) if !is_alternate => render_shortest(number),
        ('v', _) => Ok(to_json(value)),
        (_, Kind::Null) => Err(Stop::invalid("a null cannot be formatted")),
        ('s', _) => clipped(verb, value),
        ('q', _) => Ok(to_json(&clipped(verb, value)?.into())),
        ('t', _) => Ok(value.convert(&Type::Bool)?.string()?.into_owned()),
        ('d' | 'b' | 'o' | 'x' | 'X', _) if verb.precision.is_none() && !is_alternate => {
            render_whole(verb, value)
        }
        ('f', _) if verb.precision < Some(MOST_PLACES) => render_fixed(verb, &value.number()?),
        ('d' | 'b' | 'o' | 'x' | 'X' | 'f' | 'e' | 'E' | 'g' | 'G', _) => {
            Err(Stop::unsupported("this number format"))
        }
        (letter, _) => Err(Stop::invalid(format!("`%{letter}` is no format verb"))),
    }
}

fn clipped(verb: &Verb, value: &Value) -> Returned<String> {
    let text = value.string()?;
    match verb.precision {
        None | Some(0) => Ok(text.into_owned()),
        Some(most) => Ok(text.graphemes(true).take(most).collect()),
    }
}

fn render_shortest(number: &Number) -> Returned<String> {
    // Outside this range Go writes an exponent.
    let size = Number::new(number.decimal().abs());
    if number.is_zero() || (size >= Number::parse("0.0001") && size < Some(1_000_000.into())) {
        return Ok(number.to_string());
    }
    Err(Stop::unsupported("`%v` of a very large or small number"))
}

fn render_whole(verb: &Verb, value: &Value) -> Returned<String> {
    value.whole()?;
    let (whole, _) = value.number()?.decimal().with_scale(0).into_bigint_and_exponent();
    let digits = match verb.letter {
        'b' => whole.to_str_radix(2),
        'o' => whole.to_str_radix(8),
        'd' => whole.to_str_radix(10),
        'x' => whole.to_str_radix(16),
        _ => whole.to_str_radix(16).to_uppercase(),
    };
    Ok(signed(verb, digits))
}

fn render_fixed(verb: &Verb, number: &Number) -> Returned<String> {
    let places = verb.precision.unwrap_or(PLACES) as i64;
    let round = |mode| number.decimal().with_scale_round(places, mode);

    // Terraform rounds a binary number, which may lie on either side of a decimal tie.
    let rounded = round(RoundingMode::HalfUp);
    if rounded != round(RoundingMode::HalfDown) {
        return Err(Stop::unsupported("this rounding"));
    }
    let sign = if number.is_negative() { "-" } else { "" };
    Ok(signed(verb, format!("{sign}{}", rounded.abs().to_plain_string())))
}

fn signed(verb: &Verb, digits: String) -> String {
    match ['+', ' '].into_iter().find(|&sign| verb.flags.contains(sign)) {
        Some(sign) if !digits.starts_with('-') => format!("{sign}{digits}"),
        _ => digits,
    }
}

fn pad(verb: &Verb, text: String) -> String {
    if verb.width == 0 || verb.letter == 't' {
        return text;
    }

    let is_number = !matches!(verb.letter, 's' | 'q' | 'v');
    let is_left = verb.flags.contains('-');
    let has_zeros = verb.flags.contains('0');
    let filler = if has_zeros && !(is_left && is_number) { "0" } else { " " };
    let padding = filler.repeat(verb.width.saturating_sub(text.graphemes(true).count()));
    if is_left {
        return text + &padding;
    }

    // Zeros go between a number's sign and its digits.
    let sign = usize::from(is_number && has_zeros && text.starts_with(['-', '+', ' ']));
    [&text[..sign], &padding, &text[sign..]].concat()
}
