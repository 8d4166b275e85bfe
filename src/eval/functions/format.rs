//! `format` and `formatlist`.

use bigdecimal::RoundingMode;
use unicode_segmentation::UnicodeSegmentation;

use super::encoding::to_json;
use super::{Arguments, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::{Kind, Number, Text, Type, Value};

pub(super) fn find(name: &str) -> Option<Function> {
    match name {
        "format" => {
            function(Needs::Structure, 1..=MANY, |a| format(a, &a[0].string()?, &a.values[1..]))
        }
        "formatlist" => function(Needs::Structure, 1..=MANY, formatlist),
        _ => None,
    }
}

fn formatlist(arguments: &Arguments) -> Returned {
    let (layout, values) = (arguments[0].string()?, &arguments.values[1..]);
    // An unknown may be a list of any length.
    if let Some(unknown) = values
        .iter()
        .find(|value| matches!(&value.kind, Kind::Unknown(unknown) if !unknown.is_id()))
    {
        return Err(Stop::expected("a list", unknown));
    }
    let mut lengths = values.iter().filter_map(Value::as_items).map(<[_]>::len);
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err("the lists have different lengths".into());
    }
    let row = |index: usize| {
        let row: Vec<_> = values
            .iter()
            .map(|value| value.as_items().map_or(value, |items| &items[index]).clone())
            .collect();
        let line = format(arguments, &layout, &row)?;
        arguments.charge(row.len() + line.size() / 64)?;
        Ok(line.at(arguments.span))
    };
    Ok(Value::list((0..length).map(row).collect::<Returned<_>>()?))
}

#[derive(Default)]
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// From 1.
    argument: Option<usize>,
    letter: char,
}

fn format(arguments: &Arguments, mut layout: &str, values: &[Value]) -> Returned {
    let (mut text, mut next, mut used) = (Text::default(), 1, 0);
    while let Some((literal, rest)) = layout.split_once('%') {
        text.string.push_str(literal);
        let verb;
        (verb, layout) = parse_verb(rest).ok_or("the format has an incomplete `%`")?;
        if rest.starts_with('%') {
            text.string.push('%');
            continue;
        }
        let position = verb.argument.unwrap_or(next);
        let value = position
            .checked_sub(1)
            .and_then(|index| values.get(index))
            .ok_or("the format needs more values")?;
        (next, used) = (position + 1, used.max(position));
        arguments.reserve(
            text.size().saturating_add(verb.width).saturating_add(verb.precision.unwrap_or(0)),
        )?;
        let summary = value.summary();
        text.mark_secret(summary.has_secret);
        let is_plain = verb.width == 0 && verb.precision.is_none() && verb.flags.is_empty();
        match (&value.kind, summary.unknown) {
            (Kind::String(_) | Kind::Partial(..), _)
                if is_plain && matches!(verb.letter, 's' | 'v') =>
            {
                text.push(value);
            }
            (_, Some(unknown)) => text.push_hole(&unknown),
            _ if summary.has_instance => {
                return Err(Stop::unsupported("the text of a whole resource"));
            }
            _ => text.push_marked(&pad(&verb, render(&verb, value)?), value.origin, true),
        }
    }
    if used < values.len() {
        return Err("the format does not use all its values".into());
    }
    text.string.push_str(layout);
    Ok(text.into())
}

fn parse_verb(text: &str) -> Option<(Verb<'_>, &str)> {
    fn number(text: &str) -> (usize, &str) {
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        (if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }, rest)
    }
    let (flags, rest) =
        text.split_at(text.bytes().take_while(|byte| b"0#-+ ".contains(byte)).count());
    let (width, mut rest) = number(rest);
    let mut verb = Verb { flags, width, ..Verb::default() };
    if let Some((precision, after)) = rest.strip_prefix('.').map(number) {
        (verb.precision, rest) = (Some(precision), after);
    }
    if let Some((argument, after)) = rest.strip_prefix('[').map(number) {
        (verb.argument, rest) = (Some(argument), after.strip_prefix(']')?);
    }
    verb.letter = rest.chars().next()?;
    let rest = &rest[verb.letter.len_utf8()..];
    Some((verb, rest))
}

fn render(verb: &Verb, value: &Value) -> Returned<String> {
    let clipped = || {
        value.string().map(|text| {
            text.graphemes(true)
                .take(verb.precision.filter(|&most| most > 0).unwrap_or(usize::MAX))
                .collect::<String>()
        })
    };
    match (verb.letter, &value.kind) {
        ('v', Kind::String(text)) if !verb.flags.contains('#') => Ok(text.string.clone()),
        ('v', Kind::Number(number)) if !verb.flags.contains('#') => {
            let size = Number::new(number.decimal().abs());
            // Outside this range Go writes an exponent.
            let is_plain = number.is_zero()
                || (size >= Number::parse("0.0001") && size < Some(1_000_000.into()));
            is_plain
                .then(|| number.to_string())
                .ok_or_else(|| Stop::unsupported("`%v` of a very large or small number"))
        }
        ('v', _) => Ok(to_json(value)),
        (_, Kind::Null) => Err("a null cannot be formatted".into()),
        ('s', _) => clipped(),
        ('q', _) => Ok(to_json(&clipped()?.into())),
        ('t', _) => value.convert(&Type::Bool)?.string(),
        ('d' | 'b' | 'o' | 'x' | 'X', _)
            if verb.precision.is_none() && !verb.flags.contains('#') =>
        {
            value.whole()?;
            let (whole, _) = value.number()?.decimal().with_scale(0).into_bigint_and_exponent();
            let digits = whole.to_str_radix(match verb.letter {
                'b' => 2,
                'o' => 8,
                'd' => 10,
                _ => 16,
            });
            Ok(signed(verb, if verb.letter == 'X' { digits.to_uppercase() } else { digits }))
        }
        ('f', _) if verb.precision < Some(100) => {
            let (number, places) = (value.number()?, verb.precision.unwrap_or(6) as i64);
            let round = |mode| number.decimal().with_scale_round(places, mode);
            // Terraform rounds a binary number, which may lie on either side of a decimal tie.
            let is_tie = round(RoundingMode::HalfUp) != round(RoundingMode::HalfDown);
            let sign = if number.is_negative() { "-" } else { "" };
            (!is_tie)
                .then(|| {
                    signed(
                        verb,
                        format!("{sign}{}", round(RoundingMode::HalfEven).abs().to_plain_string()),
                    )
                })
                .ok_or_else(|| Stop::unsupported("this rounding"))
        }
        ('d' | 'b' | 'o' | 'x' | 'X' | 'f' | 'e' | 'E' | 'g' | 'G', _) => {
            Err(Stop::unsupported("this number format"))
        }
        (letter, _) => Err(format!("`%{letter}` is no format verb").into()),
    }
}

fn signed(verb: &Verb, digits: String) -> String {
    let sign =
        ['+', ' '].into_iter().find(|&sign| verb.flags.contains(sign) && !digits.starts_with('-'));
    sign.into_iter().chain(digits.chars()).collect()
}

fn pad(verb: &Verb, text: String) -> String {
    if verb.width == 0 || verb.letter == 't' {
        return text;
    }
    let is_number = !matches!(verb.letter, 's' | 'q' | 'v');
    let (is_left, has_zeros) = (verb.flags.contains('-'), verb.flags.contains('0'));
    let filler = if has_zeros && !(is_left && is_number) { "0" } else { " " };
    let padding = filler.repeat(verb.width.saturating_sub(text.graphemes(true).count()));
    let sign = usize::from(is_number && has_zeros && text.starts_with(['-', '+', ' ']));
    if is_left { text + &padding } else { [&text[..sign], &padding, &text[sign..]].concat() }
}
