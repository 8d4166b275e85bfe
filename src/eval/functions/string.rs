//! String functions.

use std::path::{MAIN_SEPARATOR, Path};

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

use super::gives::{BOOL, STRING, STRINGS};
use super::{Arguments, Effort, Estimate, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::value::Insight;
use crate::eval::{Kind, Text, Type, Unknown, Value};
use crate::limits::ELEMENT_SIZE;
use crate::source::normalize;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    let textual = |arity, run| function(All, arity, STRING, run);
    let trimming = |run| function(Structure, 1..=1, STRING, run);

    Some(match name {
        "lower" => textual(1..=1, |a| {
            Ok(map_case(&a[0].string()?.replace('İ', "i"), char::to_lowercase).into())
        }),
        "upper" => textual(1..=1, |a| Ok(map_case(&a[0].string()?, char::to_uppercase).into())),
        "title" => textual(1..=1, title),
        "trimspace" => trimming(|a| trimmed(&a[0], str::trim)),
        "chomp" => trimming(|a| trimmed(&a[0], |text| text.trim_end_matches(['\r', '\n']))),
        "trim" => textual(2..=2, trim),
        "trimprefix" => textual(2..=2, |a| strip(a, |text, part| text.strip_prefix(part))),
        "trimsuffix" => textual(2..=2, |a| strip(a, |text, part| text.strip_suffix(part))),
        "startswith" => function(Structure, 2..=2, BOOL, starts_with),
        "endswith" => function(All, 2..=2, BOOL, |a| search(a, |text, part| text.ends_with(part))),
        "strcontains" => {
            function(All, 2..=2, BOOL, |a| search(a, |text, part| text.contains(part)))
        }
        "strrev" => {
            textual(1..=1, |a| Ok(a[0].string()?.graphemes(true).rev().collect::<String>().into()))
        }
        "substr" => textual(3..=3, substr),
        "split" => function(All, 2..=2, STRINGS, split).with_estimate(pieces),
        "join" => function(Structure, 2..=MANY, STRING, join)
            .with_effort(Effort::Copy)
            .with_estimate(separators),
        "indent" => textual(2..=2, indent).with_estimate(indentation),
        "basename" => textual(1..=1, |a| Ok(basename(&a[0].string()?).into())),
        "dirname" => textual(1..=1, |a| Ok(dirname(&a[0].string()?).into())),
        _ => return None,
    })
}

/// Go maps each character to exactly one.
fn map_character<I: ExactSizeIterator<Item = char>>(character: char, map: fn(char) -> I) -> char {
    let mut mapped = map(character);
    if mapped.len() == 1 { mapped.next().unwrap_or(character) } else { character }
}

fn map_case<I: ExactSizeIterator<Item = char>>(text: &str, map: fn(char) -> I) -> String {
    text.chars().map(|character| map_character(character, map)).collect()
}

fn title(arguments: &Arguments) -> Returned {
    let mut titled = String::new();
    let mut starts_word = true;
    for character in arguments[0].string()?.chars() {
        if starts_word && matches!(character, 'Ǆ'..='ǌ' | 'Ǳ'..='ǳ' | 'ა'..='ჿ') {
            return Err(Stop::unsupported(
                "`title` of a letter whose title case is not its upper case",
            ));
        }

        titled.push(if starts_word {
            map_character(character, char::to_uppercase)
        } else {
            character
        });
        starts_word = character.is_whitespace()
            || (character.is_ascii() && !character.is_ascii_alphanumeric() && character != '_');
    }
    Ok(titled.into())
}

/// Keeps the marks and holes of what is left.
fn trimmed(value: &Value, trim: fn(&str) -> &str) -> Returned {
    let (Kind::String(text) | Kind::Partial(text, _)) = &value.kind else {
        return Ok(value.string()?.into_owned().into());
    };
    let kept = trim(&text.string);
    let start = offset_in(&text.string, kept);
    let end = start + kept.len();

    // What stands next to a hole may or may not be trimmed.
    if text.holes.iter().any(|&hole| hole <= start || hole >= end) {
        return Err(Stop::expected("a string", Type::is_primitive, value));
    }
    Ok(Value { origin: value.origin, ..text.slice(start..end).into() })
}

fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

fn trim(arguments: &Arguments) -> Returned {
    let cut: FxHashSet<char> = arguments[1].string()?.chars().collect();
    Ok(arguments[0].string()?.trim_matches(|character| cut.contains(&character)).into())
}

fn strip(arguments: &Arguments, strip: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Returned {
    let text = arguments[0].string()?;
    Ok(strip(&text, &arguments[1].string()?).unwrap_or(&text).into())
}

fn search(arguments: &Arguments, test: fn(&str, &str) -> bool) -> Returned {
    Ok(test(&arguments[0].string()?, &arguments[1].string()?).into())
}

/// Terraform may know how an unknown string starts.
fn starts_with(arguments: &Arguments) -> Returned {
    let part = arguments[1].string()?;
    if let Kind::Partial(text, _) = &arguments[0].kind {
        let known = text.planned_prefix();
        if known.len() >= part.len() && !part.is_empty() {
            return Ok(known.starts_with(&*part).into());
        }
    }
    if let Some(unknown) = arguments[0].as_unknown()
        && (unknown.insight != Insight::Nothing || part.is_empty())
    {
        return Err(Stop::Unknown(unknown.inconclusive()));
    }
    Ok(arguments[0].string()?.starts_with(&*part).into())
}

fn substr(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    let mut offset = arguments[1].whole()?;
    let mut length = usize::try_from(arguments[2].whole()?).unwrap_or(usize::MAX);
    if offset < 0 {
        offset = offset.saturating_add(text.graphemes(true).count() as i64);
        // From a negative offset, Terraform takes a length of 0 to mean the rest.
        if length == 0 {
            length = usize::MAX;
        }
    }

    let skipped = usize::try_from(offset).unwrap_or(0);
    Ok(text.graphemes(true).skip(skipped).take(length).collect::<String>().into())
}

fn pieces(values: &[Value]) -> Estimate {
    let count = values[1].text_or_empty().matches(&*values[0].text_or_empty()).count();
    Estimate::repeating(count, ELEMENT_SIZE)
}

fn split(arguments: &Arguments) -> Returned {
    let separator = arguments[0].string()?;
    let text = arguments[1].string()?;

    // A line of a file is best shown where it stands in that file.
    let source = match &arguments[1].kind {
        Kind::String(source) if source.sole_mark().is_some() => Some(source),
        _ => None,
    };
    let located = |part: &str| {
        let start = offset_in(&text, part);
        let value = match source {
            Some(source) => source.slice(start..start + part.len()).into(),
            None => part.into(),
        };
        Value { origin: arguments[1].origin, ..value }
    };

    let parts = text.split(&*separator).filter(|part| !separator.is_empty() || !part.is_empty());
    Ok(Value::list(parts.map(located).collect()))
}

fn separators(values: &[Value]) -> Estimate {
    let count = values[1..].iter().filter_map(Value::as_items).map(<[_]>::len).sum();
    Estimate::repeating(count, values[0].summary().bytes)
}

fn join(arguments: &Arguments) -> Returned {
    let separator = arguments[0].string()?;
    let lists = arguments.values[1..].iter().map(|list| match list.as_unknown() {
        Some(unknown) if unknown.is_after_apply => Err(Stop::Unknown(Unknown::opaque(unknown))),
        _ => list.items(),
    });

    let mut text = Text::default();
    for (index, item) in lists.collect::<Returned<Vec<_>>>()?.into_iter().flatten().enumerate() {
        if index > 0 {
            text.string.push_str(&separator);
        }
        if !text.push(item) {
            return Err(Stop::expected("a string", Type::is_primitive, item));
        }
    }
    Ok(text.without_planned_prefix().into())
}

fn indentation(values: &[Value]) -> Estimate {
    let width = values[0].whole().ok().and_then(|width| usize::try_from(width).ok());
    Estimate::repeating(values[1].text_or_empty().matches('\n').count() + 1, width.unwrap_or(0))
}

fn indent(arguments: &Arguments) -> Returned {
    let text = arguments[1].string()?;
    let width = usize::try_from(arguments[0].whole()?);
    let width = width.map_err(|_| Stop::invalid("the width is negative"))?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(width))).into())
}

fn basename(path: &str) -> &str {
    if path.is_empty() {
        return ".";
    }
    match path.trim_end_matches('/').rsplit('/').next() {
        Some("") | None => "/",
        Some(name) => name,
    }
}

fn dirname(path: &str) -> String {
    let folder = path.rfind('/').map_or("", |slash| &path[..=slash]);
    let clean = normalize(Path::new(folder));
    if clean.as_os_str().is_empty() {
        return ".".into();
    }
    clean.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
