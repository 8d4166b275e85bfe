//! String functions.

use unicode_segmentation::UnicodeSegmentation;

use super::{Arguments, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::{Kind, Text, Value};
use crate::limits::ELEMENT_SIZE;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    match name {
        "lower" => function(All, 1..=1, |a| {
            Ok(map_case(&a[0].string()?.replace('İ', "i"), char::to_lowercase).into())
        }),
        "upper" => {
            function(All, 1..=1, |a| Ok(map_case(&a[0].string()?, char::to_uppercase).into()))
        }
        "title" => function(All, 1..=1, title),
        "trimspace" => function(Structure, 1..=1, |a| trimmed(&a[0], str::trim)),
        "chomp" => function(Structure, 1..=1, |a| {
            trimmed(&a[0], |text| text.trim_end_matches(['\r', '\n']))
        }),
        "trim" => function(All, 2..=2, |a| {
            let cut: std::collections::BTreeSet<char> = a[1].string()?.chars().collect();
            Ok(a[0].string()?.trim_matches(|c| cut.contains(&c)).into())
        }),
        "trimprefix" => function(All, 2..=2, |a| {
            let text = a[0].string()?;
            Ok(text.strip_prefix(&a[1].string()?).unwrap_or(&text).into())
        }),
        "trimsuffix" => function(All, 2..=2, |a| {
            let text = a[0].string()?;
            Ok(text.strip_suffix(&a[1].string()?).unwrap_or(&text).into())
        }),
        "startswith" => {
            function(Structure, 2..=2, |a| search(a, |text, part| text.starts_with(part)))
        }
        "endswith" => function(Structure, 2..=2, |a| search(a, |text, part| text.ends_with(part))),
        "strcontains" => {
            function(Structure, 2..=2, |a| search(a, |text, part| text.contains(part)))
        }
        "strrev" => function(All, 1..=1, |a| {
            Ok(a[0].string()?.graphemes(true).rev().collect::<String>().into())
        }),
        "substr" => function(All, 3..=3, substr),
        "split" => function(All, 2..=2, split),
        "join" => function(Structure, 2..=MANY, join),
        "indent" => function(All, 2..=2, indent),
        "basename" => function(All, 1..=1, |a| Ok(basename(&a[0].string()?).into())),
        "dirname" => function(All, 1..=1, |a| Ok(dirname(&a[0].string()?).into())),
        _ => None,
    }
}

/// Go maps each character to exactly one.
fn map_case<I: ExactSizeIterator<Item = char>>(text: &str, map: fn(char) -> I) -> String {
    let one = |character| {
        Some(map(character)).filter(|mapped| mapped.len() == 1).and_then(|mut mapped| mapped.next())
    };
    text.chars().map(|character| one(character).unwrap_or(character)).collect()
}

fn title(arguments: &Arguments) -> Returned {
    let (mut titled, mut starts_word) = (String::new(), true);
    for character in arguments[0].string()?.chars() {
        match starts_word {
            true if matches!(character, 'Ǆ'..='ǌ' | 'Ǳ'..='ǳ' | 'ა'..='ჿ') => {
                return Err(Stop::unsupported(
                    "`title` of a letter whose title case is not its upper case",
                ));
            }
            true => {
                titled.push_str(&map_case(character.encode_utf8(&mut [0; 4]), char::to_uppercase))
            }
            false => titled.push(character),
        }
        starts_word = character.is_whitespace()
            || (character.is_ascii() && !character.is_ascii_alphanumeric() && character != '_');
    }
    Ok(titled.into())
}

/// Keeps the marks and holes of what is left.
fn trimmed(value: &Value, trim: fn(&str) -> &str) -> Returned {
    let (Kind::String(text) | Kind::Partial(text, _)) = &value.kind else {
        return Ok(value.string()?.into());
    };
    let kept = trim(&text.string);
    let start = kept.as_ptr().addr() - text.string.as_ptr().addr();
    // What stands next to a hole may or may not be trimmed.
    if text.holes.iter().any(|&hole| hole <= start || hole >= start + kept.len()) {
        return Err(Stop::expected("a string", value));
    }
    let result = Value::from(text.slice(start..start + kept.len()));
    Ok(Value { origin: value.origin, ..result })
}

fn search(arguments: &Arguments, test: fn(&str, &str) -> bool) -> Returned {
    arguments.evaluator.note_comparison(&arguments[0], &arguments[1]);
    match arguments.values.iter().find_map(Value::as_unknown) {
        // Terraform may know how an unknown string starts.
        Some(unknown) => Ok(unknown.inconclusive().into()),
        None => Ok(test(&arguments[0].string()?, &arguments[1].string()?).into()),
    }
}

fn substr(arguments: &Arguments) -> Returned {
    let (text, offset, length) =
        (arguments[0].string()?, arguments[1].whole()?, arguments[2].whole()?);
    // From a negative offset, Terraform takes a length of 0 to mean the rest.
    let length = if offset < 0 && length == 0 { -1 } else { length };
    let offset = if offset < 0 {
        offset.saturating_add(text.graphemes(true).count() as i64)
    } else {
        offset
    };
    let taken = usize::try_from(length).unwrap_or(usize::MAX);
    arguments.charge(text.len() / ELEMENT_SIZE)?;
    Ok(text
        .graphemes(true)
        .skip(usize::try_from(offset).unwrap_or(0))
        .take(taken)
        .collect::<String>()
        .into())
}

fn split(arguments: &Arguments) -> Returned {
    let (separator, text) = (arguments[0].string()?, arguments[1].string()?);
    arguments.reserve(text.matches(&separator).count().saturating_mul(ELEMENT_SIZE))?;
    let parts = text.split(&separator).filter(|part| !separator.is_empty() || !part.is_empty());
    // A line of a file is best shown where it stands in that file.
    let source = if let Kind::String(source) = &arguments[1].kind {
        source.sole_mark().map(|_| source)
    } else {
        None
    };
    let located = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let part = source
            .map_or_else(|| part.into(), |source| source.slice(start..start + part.len()).into());
        Value { origin: arguments[1].origin, ..part }
    };
    Ok(Value::list(parts.map(located).collect()))
}

fn join(arguments: &Arguments) -> Returned {
    let separator = arguments[0].string()?;
    let (mut text, mut is_first) = (Text::default(), true);
    for list in &arguments.values[1..] {
        for item in list.items()? {
            text.string.push_str(if std::mem::take(&mut is_first) { "" } else { &separator });
            if !text.push(item) {
                return Err(Stop::expected("a string", item));
            }
            arguments.reserve(text.size())?;
        }
    }
    Ok(text.into())
}

fn indent(arguments: &Arguments) -> Returned {
    let text = arguments[1].string()?;
    let width = usize::try_from(arguments[0].whole()?).map_err(|_| "the width is negative")?;
    arguments.reserve(width.saturating_mul(text.matches('\n').count() + 1))?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(width))).into())
}

fn basename(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next() {
        _ if path.is_empty() => ".",
        Some("") | None => "/",
        Some(name) => name,
    }
}

fn dirname(path: &str) -> String {
    let folder = path.rfind('/').map_or("", |slash| &path[..=slash]);
    let clean = crate::source::normalize(std::path::Path::new(folder));
    if clean.as_os_str().is_empty() {
        ".".into()
    } else {
        clean.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}
