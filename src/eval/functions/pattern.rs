//! Regular expressions. Like Go's, those of `regex_lite` take `\w`, `\d` and `\b` to be ASCII.

use regex_lite::{Captures, Regex, RegexBuilder};

use super::{Arguments, Function, Needs, Returned, Stop, function, go_regex};
use crate::eval::{Kind, Text, Value};

pub(super) fn find(name: &str) -> Option<Function> {
    match name {
        "replace" => function(Needs::Structure, 3..=3, replace),
        "regex" => function(Needs::Structure, 2..=2, |a| {
            Ok(matches(a, 1)?.pop().ok_or("the pattern does not match")?)
        }),
        "regexall" => {
            function(Needs::Structure, 2..=2, |a| Ok(Value::list(matches(a, usize::MAX)?)))
        }
        _ => None,
    }
}

/// A pattern that we cannot compile may still be one of Go's.
fn compile(arguments: &Arguments, pattern: &str, text: &str) -> Returned<Regex> {
    let regex = go_regex::respell(pattern)
        .and_then(|pattern| RegexBuilder::new(&pattern).size_limit(1 << 18).build().ok())
        .ok_or_else(|| Stop::unsupported("this regular expression"))?;
    arguments.charge(20 + pattern.len() + search_cost(pattern, text.len()))?;
    Ok(regex)
}

/// A search takes time in proportion to the text and to the compiled pattern, which counted repeats enlarge.
fn search_cost(pattern: &str, length: usize) -> usize {
    let repeats = pattern
        .split('{')
        .skip(1)
        .flat_map(|rest| rest.split('}').next())
        .flat_map(|range| range.rsplit(',').find_map(|n| n.parse().ok()));
    let size = repeats
        .fold(pattern.len() + 1, |size: usize, repeat: usize| size.saturating_mul(repeat.max(1)))
        .min(1 << 13);
    size.saturating_mul(length) / 32
}

/// Each match may be followed by a search through all the rest.
fn charge_rescan(arguments: &Arguments, text: &str, found: &Captures) -> Returned<()> {
    arguments.charge(4 + (text.len() - found.get(0).map_or(0, |whole| whole.end())) / 32)
}

fn matches(arguments: &Arguments, most: usize) -> Returned<Vec<Value>> {
    let pattern = arguments[0].string()?;
    // The words of a pattern such as `^(go|rust)` are what its input is being compared with.
    if arguments[1].input.is_some() {
        let words = pattern.trim_start_matches("(?i)").split(['|', '(', ')', '^', '$']);
        let words = words.filter(|word| {
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_:/@ ".contains(c))
        });
        words.for_each(|word| arguments.evaluator.note_comparison(&arguments[1], &word.into()));
    }
    let text = arguments[1].string()?;
    let regex = compile(arguments, &pattern, &text)?;
    let names: Vec<_> = regex.capture_names().skip(1).flatten().collect();
    if !names.is_empty() && names.len() + 1 != regex.captures_len() {
        return Err("a pattern cannot have both named and unnamed groups".into());
    }
    let one = |found: Captures| {
        charge_rescan(arguments, &text, &found)?;
        arguments.charge(found.iter().flatten().map(|group| 1 + group.len() / 64).sum())?;
        let mut groups =
            found.iter().map(|group| group.map_or_else(Value::null, |group| group.as_str().into()));
        let whole = groups.next().unwrap_or_else(Value::null);
        Ok(match found.len() {
            1 => whole,
            _ if names.is_empty() => Value::tuple(groups.collect()),
            _ => Value::object(names.iter().map(|name| name.to_string()).zip(groups).collect()),
        })
    };
    regex.captures_iter(&text).take(most).map(one).collect()
}

fn replace(arguments: &Arguments) -> Returned {
    let wanted = arguments[1].string()?;
    let Some(pattern) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return replace_plain(arguments, &wanted);
    };
    let (text, replacement) = (arguments[0].string()?, arguments[2].string()?);
    let (mut result, mut copied) = (String::new(), 0);
    for found in compile(arguments, pattern, &text)?.captures_iter(&text) {
        let whole = found.get(0).map_or(0..0, |whole| whole.range());
        charge_rescan(arguments, &text, &found)?;
        arguments.reserve(
            result
                .len()
                .saturating_add(replacement.matches('$').count().saturating_mul(whole.len())),
        )?;
        result.push_str(&text[copied..whole.start]);
        found.expand(&replacement, &mut result);
        copied = whole.end;
    }
    Ok((result + &text[copied..]).into())
}

/// An unknown replacement leaves holes, and the text between them stays known.
fn replace_plain(arguments: &Arguments, wanted: &str) -> Returned {
    let text = arguments[0].string()?;
    let (source, replacement) = (&arguments[0], &arguments[2]);
    if replacement.as_unknown().is_none() {
        let replacement = replacement.string()?;
        return match text.matches(wanted).count() {
            0 if matches!(source.kind, Kind::String(_)) => {
                Ok(Value { input: None, ..source.clone() })
            }
            count => arguments
                .reserve(count.saturating_mul(replacement.len()))
                .map(|()| text.replace(wanted, &replacement).into()),
        };
    }
    let mut result = Text::default();
    for (index, kept) in text.split(wanted).enumerate() {
        if index > 0 {
            result.push(replacement);
        }
        result.string.push_str(kept);
        arguments.reserve(result.size())?;
    }
    Ok(result.into())
}
