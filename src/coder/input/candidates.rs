//! The values to try for an input, and whether they settle the tests that are made on it.
//!
//! Tests divide an input's values into kinds that no test tells apart. The candidates settle the
//! tests if each kind that a user can choose has a candidate.

use std::collections::BTreeSet;

use bigdecimal::RoundingMode;
use serde_json::{Value as Json, json};

use super::hints::{Position, Tests};
use super::parameter::{Coverage, Kind, Parameter};
use super::{Domain, Reading, Reason};
use crate::diagnostic::SOME_TEXT;
use crate::eval::{Number, Type};
use crate::limits;

/// How each repository that we make up starts.
pub(super) const MADE_UP_URL: &str = "https://github.com/example/";
/// Numbers of cores, or of gigabytes.
const SIZES: [&str; 4] = ["4", "8", "16", "64"];
/// Repositories as people type them. Unlike a letter, each differs from its `basename`.
const REPOSITORIES: [&str; 2] =
    ["https://github.com/example/api.git", "https://github.com/example/web.git"];

/// Whether a value that is tried for a variable is ours, and none that the template tests for.
pub(super) fn is_made_up(tests: &Tests, value: &str) -> bool {
    match Number::parse(value) {
        _ if tests.texts.contains(value) || matches!(value, "true" | "false") => false,
        Some(number) => number.is_negative() && !tests.numbers.contains(&number),
        None => value.contains(SOME_TEXT) || !value.starts_with(['[', '{']),
    }
}

/// The likeliest to show a fault come first, since the first that does is reported.
pub(super) fn of(reading: &Reading, tests: &Tests) -> Vec<String> {
    match &reading.domain {
        Domain::Build | Domain::Fixed | Domain::Untried => Vec::new(),
        Domain::Boolean => booleans(),
        Domain::Text => variable_texts(reading, tests),
        Domain::Number => constants(tests).chain(tests.has_null_test.then(|| "1".into())).collect(),
        Domain::SensitiveText if tests.has_null_test || tests.texts.contains("") => {
            let is_set = reading.value.as_ref().is_some_and(|value| !value.is_empty());
            vec![if is_set { String::new() } else { SOME_TEXT.into() }]
        }
        Domain::SensitiveText => Vec::new(),
        Domain::Collection(value, kind) => variable_collections(value, kind, tests),
        Domain::Parameter(parameter) => {
            let mut values = of_parameter(parameter, tests);
            values.extend(tests.presets.iter().cloned());
            values.retain(|value| parameter.allows(value));
            if parameter.is_import_value("") {
                values.push(String::new());
            }
            values
        }
    }
}

pub(super) fn doubt(reading: &Reading, tests: &Tests) -> Option<Reason> {
    match &reading.domain {
        Domain::Build | Domain::Fixed | Domain::Boolean => None,
        Domain::SensitiveText if tests.len() == 1 && tests.texts.contains("") => None,
        Domain::Untried | Domain::SensitiveText | Domain::Collection(..) => {
            Some(Reason::OnlyConstants)
        }
        Domain::Text | Domain::Number => variable_doubt(tests),
        Domain::Parameter(parameter) => parameter_doubt(parameter, tests),
    }
}

fn of_parameter(parameter: &Parameter, tests: &Tests) -> Vec<String> {
    match parameter.kind {
        Kind::List if parameter.is_multi_select() => selections(parameter, tests),
        _ if parameter.has_options() => parameter.options.clone(),
        Kind::Bool => booleans(),
        Kind::Number => numbers(parameter, tests),
        Kind::String => texts(parameter, tests),
        Kind::List => free_lists(parameter, tests),
    }
}

fn parameter_doubt(parameter: &Parameter, tests: &Tests) -> Option<Reason> {
    if parameter.is_partly_unknown() {
        return Some(Reason::UnknownDefinition);
    }
    if parameter.coverage() != Coverage::Tested || (tests.needs_all && parameter.can_try_all()) {
        return None;
    }

    let longest = match parameter.kind {
        Kind::List => limits::TRIED_LIST_LENGTH,
        _ => limits::TRIED_TEXT_LENGTH,
    };
    if tests.is_overflowing
        || tests.members.len() > limits::SUBSET_ELEMENTS
        || tests.lengths.last().is_some_and(|length| *length >= longest)
    {
        return Some(Reason::TooManyTests);
    }

    if parameter.kind == Kind::String { text_doubt(parameter, tests) } else { None }
}

fn variable_doubt(tests: &Tests) -> Option<Reason> {
    let is_only_compared = tests.len() == tests.texts.len() + tests.numbers.len();
    if is_only_compared && !tests.is_overflowing { None } else { Some(Reason::OnlyConstants) }
}

/// Both sides of each test.
fn variable_texts(reading: &Reading, tests: &Tests) -> Vec<String> {
    let mut values: Vec<String> = constants(tests).collect();
    values.extend(tests.searches.iter().map(|(_, text)| text.clone()));
    values.extend(tests.regexes.values().filter_map(|regex| regex.samples.first()).cloned());
    values.extend(of_tested_lengths(tests));

    let is_tested = tests.has_null_test || tests.len() > tests.numbers.len();
    let is_a_switch = tests.texts.contains("true") && tests.texts.contains("false");
    let has_ordinary = reading.value.as_ref().is_some_and(|value| is_ordinary(tests, value));
    if is_tested && !is_a_switch && !has_ordinary {
        values.push(SOME_TEXT.into());
    }
    values
}

/// Empty and not; with and without each element that is looked for; and with each switch turned.
fn variable_collections(value: &Json, kind: &Type, tests: &Tests) -> Vec<String> {
    let mut values = Vec::new();
    if [json!([]), json!({})].contains(value) {
        values.push(example(kind));
    } else if !tests.lengths.is_empty() {
        values.push(if value.is_array() { json!([]) } else { json!({}) });
    }

    for member in &tests.members {
        let mut other = value.clone();
        match &mut other {
            Json::Array(items) if items.contains(&json!(member)) => {
                items.retain(|item| item != member);
            }
            Json::Array(items) => items.push(json!(member)),
            Json::Object(fields) if fields.contains_key(member) => drop(fields.remove(member)),
            _ => other[member] = example(kind.element().unwrap_or(kind)),
        }
        values.push(other);
    }

    for (name, field) in value.as_object().into_iter().flatten().take(limits::SUBSET_ELEMENTS) {
        let turned = match field {
            Json::Bool(is_on) => json!(!is_on),
            _ if field == "" => json!(SOME_TEXT),
            _ => continue,
        };
        let mut other = value.clone();
        other[name] = turned;
        values.push(other);
    }
    values.iter().map(Json::to_string).collect()
}

/// A value in which nothing is empty or off.
fn example(kind: &Type) -> Json {
    match kind {
        Type::Bool => json!(true),
        Type::Number => json!(1),
        Type::List(element) | Type::Set(element) => json!([example(element)]),
        Type::Map(element) => json!({ SOME_TEXT: example(element) }),
        Type::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), example(&field.kind))).collect()
        }
        _ => json!(SOME_TEXT),
    }
}

fn booleans() -> Vec<String> {
    vec!["true".into(), "false".into()]
}

/// The texts that an input is compared with, and the numbers at and around those.
fn constants(tests: &Tests) -> impl Iterator<Item = String> {
    tests.texts.iter().cloned().chain(tests.numbers.iter().flat_map(at_and_around))
}

fn at_and_around(number: &Number) -> impl Iterator<Item = String> + use<> {
    let above = Number::new(number.decimal().with_scale_round(0, RoundingMode::Floor) + 1);
    let below = Number::new(number.decimal().with_scale_round(0, RoundingMode::Ceiling) - 1);
    [Some(number.clone()), above, below].into_iter().flatten().map(|number| number.to_string())
}

fn numbers(parameter: &Parameter, tests: &Tests) -> Vec<String> {
    let width = if tests.needs_all { limits::WIDE_RANGE } else { limits::NARROW_RANGE };
    let bounds = parameter.min.into_iter().chain(parameter.max);
    let others = [0, 1, 2].into_iter().chain(parameter.range(width).into_iter().flatten());

    let mut values: Vec<String> = bounds.map(|bound| bound.to_string()).collect();
    values.extend(constants(tests));
    values.extend(others.map(|number| number.to_string()));

    // What is computed from a size mostly grows with it, and is then compared with a bound.
    if tests.needs_all && !tests.is_counted {
        values.extend(SIZES.map(String::from));
    }

    // The last `count.index` is one less than the `count`.
    if let Some(largest) = tests.numbers.last().filter(|_| tests.is_counted) {
        values.extend(Number::new(largest.decimal() + 2).map(|number| number.to_string()));
    }

    // Only a fraction lies between two constants that are close.
    for (lower, upper) in tests.numbers.iter().zip(tests.numbers.iter().skip(1)) {
        if upper.decimal() - lower.decimal() <= 1 {
            let middle = Number::new((lower.decimal() + upper.decimal()).half());
            values.extend(middle.map(|number| number.to_string()));
        }
    }
    values
}

fn texts(parameter: &Parameter, tests: &Tests) -> Vec<String> {
    let mut values: Vec<String> = constants(tests).collect();

    for (search, text) in &tests.searches {
        let longer =
            if *search == Position::Suffix { format!("x{text}") } else { format!("{text}x") };
        values.extend([text.clone(), longer]);
    }
    for regex in tests.regexes.values() {
        values.extend(regex.samples.iter().cloned());
    }
    values.push(String::new());

    // Some text that no test singles out. The default may be one.
    if let Some(regex) = &parameter.regex {
        values.extend(regex.samples.iter().cloned());
    }
    if !parameter.default.as_ref().is_some_and(|default| is_ordinary(tests, default)) {
        let mut others = made_up("xy0-").take(limits::COMPARED_VALUES);
        values.extend(others.find(|text| is_ordinary(tests, text)));
    }
    if tests.needs_all {
        values.push(REPOSITORIES[0].into());
        let (words, separators): (Vec<&str>, Vec<&str>) = tests
            .pieces
            .iter()
            .map(String::as_str)
            .partition(|piece| piece.contains(char::is_alphanumeric));
        for separator in separators {
            values.extend(words.iter().chain(&["y"]).map(|word| format!("x{separator}{word}")));
        }
        values.extend(words.into_iter().map(String::from));
    }
    values.extend(of_tested_lengths(tests));

    // These equal a constant only once they are folded.
    if tests.is_folded {
        for text in &tests.texts {
            values.extend([text.to_uppercase(), text.to_lowercase(), format!("{text} ")]);
        }
    }
    values
}

fn is_ordinary(tests: &Tests, text: &str) -> bool {
    !text.is_empty() && !tests.texts.contains(text) && !outcomes(tests, text).contains(&true)
}

fn of_tested_lengths(tests: &Tests) -> impl Iterator<Item = String> {
    let lengths = tests.lengths.iter().filter(|length| **length < limits::TRIED_TEXT_LENGTH);
    let around = lengths.flat_map(|length| [*length, length + 1, length.saturating_sub(1)]);
    around.map(|length| "x".repeat(length))
}

/// Each of the characters, then each of them twice, and so on without end.
fn made_up(characters: &str) -> impl Iterator<Item = String> {
    (1..).flat_map(move |times| characters.chars().map(move |one| one.to_string().repeat(times)))
}

/// What each search and each regular expression makes of a text.
fn outcomes(tests: &Tests, text: &str) -> Vec<bool> {
    let searches = tests.searches.iter().map(|(search, wanted)| search.finds(wanted, text));
    searches.chain(tests.regexes.values().map(|regex| regex.accepts(text))).collect()
}

fn text_doubt(parameter: &Parameter, tests: &Tests) -> Option<Reason> {
    let mut others = texts(parameter, tests);
    others.extend(parameter.default.clone());
    others.retain(|text| parameter.allows(text) && !tests.texts.contains(text));

    // A number that the `regex` refuses may have stood for larger ones that it accepts.
    let mut numbers = tests.numbers.iter().flat_map(at_and_around);
    if others.is_empty() || numbers.any(|text| !text.starts_with('-') && !parameter.allows(&text)) {
        return Some(Reason::NoSample);
    }

    let count = tests.searches.len() + tests.regexes.len();
    let is_free = parameter.regex.is_none();
    let is_settled = if tests.lengths.is_empty() {
        // A text that starts with one constant, and goes on with none, stands for all such texts.
        let are_all =
            |kind| tests.searches.iter().filter(|search| search.0 == kind).count() == count;
        let seen: BTreeSet<_> = others.iter().map(|text| outcomes(tests, text)).collect();
        (is_free && (are_all(Position::Prefix) || are_all(Position::Suffix)))
            || seen.len().ilog2() as usize == count
    } else {
        is_free && count == 0
    };

    if is_settled { None } else { Some(Reason::CombinedTests) }
}

/// Made of repositories if the default has some. Otherwise of letters, and of repositories too
/// where the elements are taken apart.
fn free_lists(parameter: &Parameter, tests: &Tests) -> Vec<String> {
    let letters = || made_up("abcdefghijklmnopqrstuvwxyz");
    let others = letters().map(|name| format!("{MADE_UP_URL}{name}.git"));
    let repositories = REPOSITORIES.into_iter().map(String::from).chain(others);

    let default = parameter.default.as_deref().unwrap_or("[]");
    if default.contains("://") || default.contains("git@") {
        return lists(tests, repositories);
    }
    let mut values = lists(tests, letters());
    if tests.needs_all && !default.contains('"') {
        values.extend(lists(tests, repositories));
    }
    values
}

/// Each set of the tested elements, with enough `others` to reach each length that is tested.
fn lists(tests: &Tests, others: impl Iterator<Item = String>) -> Vec<String> {
    let beyond = 1 + usize::from(tests.is_counted);
    let longest = tests.lengths.last().map_or(0, |length| length.saturating_add(beyond));
    let others = others.filter(|other| !tests.members.contains(other));
    let others: Vec<String> = others.take(longest.clamp(2, limits::TRIED_LIST_LENGTH)).collect();

    let mut lists = Vec::new();
    for subset in subsets(&tests.members.iter().collect::<Vec<_>>()) {
        for count in 0..=others.len() {
            lists.push(subset.iter().copied().chain(&others[..count]).collect::<Vec<_>>());
        }
    }
    lists.sort_by_key(Vec::len);

    lists.iter().map(|list| as_json(list)).chain(tests.texts.iter().cloned()).collect()
}

fn selections(parameter: &Parameter, tests: &Tests) -> Vec<String> {
    let options: Vec<&String> = parameter.options.iter().collect();
    let mut values: Vec<String> = subsets(&options).iter().map(|list| as_json(list)).collect();

    if parameter.coverage() == Coverage::Tested {
        values.extend(lists(tests, parameter.options.iter().cloned()));
        values.sort_by_key(String::len);
    } else if tests.needs_all && parameter.can_try_all() {
        values.extend(arrangements(&options).iter().map(|list| as_json(list)));
    } else if tests.needs_all {
        let reversed = subsets(&options.iter().rev().copied().collect::<Vec<_>>());
        values.extend(reversed.iter().filter(|list| list.len() == 2).map(|list| as_json(list)));
    }
    values
}

/// Smallest first. Of too many elements it gives none, each, each pair, and all.
fn subsets<'a>(elements: &[&'a String]) -> Vec<Vec<&'a String>> {
    let is_small = elements.len() <= limits::SUBSET_ELEMENTS;
    let mut subsets = vec![Vec::new()];

    for element in elements {
        let has_room = subsets.len() < limits::STARTS;
        let largest = if is_small { usize::MAX } else { usize::from(has_room) };
        let extended = subsets.iter().filter(|subset| subset.len() <= largest);
        let extended: Vec<_> = extended.map(|subset| [subset, &[*element][..]].concat()).collect();
        subsets.extend(extended);
    }
    if !is_small {
        subsets.push(elements.to_vec());
    }

    subsets.sort_by_key(Vec::len);
    subsets
}

/// Every subset in every order, smallest first.
fn arrangements<'a>(elements: &[&'a String]) -> Vec<Vec<&'a String>> {
    let mut lists = vec![Vec::new()];
    let mut next = 0;
    while let Some(list) = lists.get(next).cloned() {
        for element in elements.iter().filter(|element| !list.contains(*element)) {
            lists.push([&list[..], &[*element]].concat());
        }
        next += 1;
    }
    lists
}

fn as_json(list: &[&String]) -> String {
    Json::from_iter(list.iter().map(|item| item.as_str())).to_string()
}
