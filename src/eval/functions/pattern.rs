//! Regular expressions, and `replace`.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::gives::{SOME_LIST, STRING, UNKNOWN};
use super::go_regex::{Translation, translate};
use super::{Arguments, Estimate, Function, Needs, Returned, Stop, function};
use crate::eval::{Kind, Text, Type, Unknown, Value};
use crate::limits::{self, ELEMENT_SIZE};

/// Compiling costs this much, and `SIZE_STEPS` more for each unit of the pattern's size.
const COMPILING_STEPS: usize = 2_000;
const SIZE_STEPS: usize = 30;
/// A search may try every part of the pattern at every byte. This many tries cost a step.
const TRIES_PER_STEP: usize = 8;
/// The memory of a compiled pattern, and of the automaton that searches build from it.
const COMPILED_BYTES: usize = 1 << 20;
const AUTOMATON_BYTES: usize = 32 << 10;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    Some(match name {
        "replace" => function(Structure, 3..=3, STRING, replace).with_estimate(replacements),
        "regex" => function(All, 2..=2, UNKNOWN, regex),
        "regexall" => function(All, 2..=2, SOME_LIST, |a| Ok(Value::list(matches(a, usize::MAX)?))),
        _ => return None,
    })
}

/// A regular expression as Go reads it.
pub struct GoRegex {
    regex: Regex,
    size: usize,
    is_unbounded: bool,
}

/// The patterns that a template's expressions have compiled, by their text.
#[derive(Default)]
pub struct Patterns(RefCell<FxHashMap<String, Option<Rc<GoRegex>>>>);

impl GoRegex {
    /// `None` if it is too large, or is one that we cannot read. It may still be one of Go's.
    pub fn new(pattern: &str) -> Option<Self> {
        Self::compile(translate(pattern)?)
    }

    fn compile(Translation { pattern, size, is_unbounded }: Translation) -> Option<Self> {
        let mut builder = RegexBuilder::new(&pattern);
        let regex =
            builder.size_limit(COMPILED_BYTES).dfa_size_limit(AUTOMATON_BYTES).build().ok()?;
        if regex.captures_len() > limits::PATTERN_GROUPS + 1 {
            return None;
        }
        Some(Self { regex, size, is_unbounded })
    }

    /// The pattern in the syntax of the `regex` crate.
    pub fn translation(&self) -> &str {
        self.regex.as_str()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    fn search_steps(&self, length: usize) -> usize {
        let tries = self.size.saturating_mul(length + 1);
        tries.saturating_mul(1 + self.regex.captures_len() / 8) / TRIES_PER_STEP
    }

    /// Visits up to `most` matches, and pays for each search before it starts.
    fn each_match(
        &self,
        arguments: &Arguments,
        text: &str,
        most: usize,
        visit: &mut dyn FnMut(Captures) -> Returned<()>,
    ) -> Returned<()> {
        arguments.pay(Estimate::steps(self.search_steps(text.len())))?;
        for (index, found) in self.regex.captures_iter(text).take(most).enumerate() {
            let rest = text.len() - found.get_match().end();
            visit(found)?;

            // The next search may go again over text that this one has looked at.
            let again = if self.is_unbounded { rest / 8 } else { rest.min(self.size) };
            if index + 1 < most {
                arguments.pay(Estimate::steps(4 + self.search_steps(again)))?;
            }
        }
        Ok(())
    }
}

fn compiled(arguments: &Arguments, text: &str) -> Returned<Rc<GoRegex>> {
    let mut patterns = arguments.evaluator.context.patterns.0.borrow_mut();
    if !patterns.contains_key(text) {
        let translation = translate(text);
        let size = translation.as_ref().map_or(0, |translation| translation.size);
        arguments.pay(Estimate::steps(COMPILING_STEPS + SIZE_STEPS * size + 2 * text.len()))?;
        patterns.insert(text.to_owned(), translation.and_then(GoRegex::compile).map(Rc::new));
    }
    patterns[text].clone().ok_or_else(|| Stop::unsupported("this regular expression"))
}

fn regex(arguments: &Arguments) -> Returned {
    matches(arguments, 1)?.pop().ok_or_else(|| Stop::invalid("the pattern does not match"))
}

fn matches(arguments: &Arguments, most: usize) -> Returned<Vec<Value>> {
    let text = arguments[1].string()?;
    let pattern = compiled(arguments, &arguments[0].string()?)?;
    let names: Vec<&str> = pattern.regex.capture_names().flatten().collect();
    if !names.is_empty() && names.len() + 1 != pattern.regex.captures_len() {
        return Err(Stop::invalid("a pattern cannot have both named and unnamed groups"));
    }

    let mut values = Vec::new();
    pattern.each_match(arguments, &text, most, &mut |found| {
        let names_size: usize = names.iter().map(|name| 4 * ELEMENT_SIZE + name.len()).sum();
        let group_size = 4 * ELEMENT_SIZE + found.get_match().len();
        arguments.pay(Estimate::repeating(1, found.len() * group_size + names_size))?;
        values.push(match_value(&found, &names));
        Ok(())
    })?;
    Ok(values)
}

fn match_value(found: &Captures, names: &[&str]) -> Value {
    if found.len() == 1 {
        return found.get_match().as_str().into();
    }

    let groups = found.iter().skip(1).map(|group| match group {
        Some(group) => group.as_str().into(),
        None => Value::null().declared_as(|| Type::String),
    });
    if names.is_empty() {
        return Value::tuple(groups.collect());
    }
    Value::object(names.iter().map(|&name| name.to_owned()).zip(groups).collect())
}

/// The regular expression in an argument of `replace` such as `"/a+/"`.
fn between_slashes(wanted: &str) -> Option<&str> {
    wanted.strip_prefix('/')?.strip_suffix('/')
}

fn replacements(values: &[Value]) -> Estimate {
    let wanted = values[1].text_or_empty();
    if between_slashes(&wanted).is_some() {
        return Estimate::default();
    }
    let count = values[0].text_or_empty().matches(&*wanted).count();
    Estimate::repeating(count, values[2].size() - ELEMENT_SIZE + size_of::<usize>())
}

fn replace(arguments: &Arguments) -> Returned {
    let wanted = arguments[1].string()?;
    if let Kind::Partial(text, unknown) = &arguments[0].kind
        && wanted.chars().count() == 1
        && let Ok(replacement) = arguments[2].string()
    {
        let count = text.string.matches(&*wanted).count();
        arguments.pay(Estimate::repeating(count, replacement.len()))?;
        return Ok(replace_between_holes(text, unknown, &wanted, &replacement));
    }

    let text = arguments[0].string()?;
    match between_slashes(&wanted) {
        Some(pattern) => replace_matches(arguments, &text, pattern),
        None => replace_plain(arguments, &text, &wanted),
    }
}

fn replace_matches(arguments: &Arguments, text: &str, pattern: &str) -> Returned {
    let replacement = arguments[2].string()?;
    let references = replacement.matches('$').count();

    let mut result = String::new();
    let mut copied = 0;
    compiled(arguments, pattern)?.each_match(arguments, text, usize::MAX, &mut |found| {
        let whole = found.get_match().range();
        let mut estimate = Estimate::repeating(references, whole.len());
        estimate.size = estimate.size.saturating_add(replacement.len());
        arguments.pay(estimate)?;

        result.push_str(&text[copied..whole.start]);
        found.expand(&replacement, &mut result);
        copied = whole.end;
        Ok(())
    })?;
    Ok((result + &text[copied..]).into())
}

/// One character cannot reach into a hole. That is how scripts are rid of carriage returns.
fn replace_between_holes(text: &Text, unknown: &Unknown, wanted: &str, with: &str) -> Value {
    let (mut result, hole) = (Text::default(), Rc::new(unknown.opaque()));
    let mut copied = 0;
    for &at in &text.holes {
        result.string += &text.string[copied..at].replace(wanted, with);
        result.push_hole(&hole);
        copied = at;
    }
    result.string += &text.string[copied..].replace(wanted, with);
    result.without_planned_prefix().into()
}

/// An unknown replacement leaves holes, and the text between them stays known.
fn replace_plain(arguments: &Arguments, text: &str, wanted: &str) -> Returned {
    let source = &arguments[0];
    let replacement = arguments[2].of_any_type();
    let is_late = replacement.as_unknown().is_some_and(|unknown| unknown.is_after_apply);
    if let Err(stop @ Stop::Invalid(_)) = replacement.string() {
        return Err(stop);
    }

    if !text.contains(wanted) && !is_late && matches!(source.kind, Kind::String(_)) {
        return Ok(Value { input: None, ..source.clone() });
    }
    if replacement.as_unknown().is_none() || !text.contains(wanted) {
        return Ok(text.replace(wanted, &replacement.string()?).into());
    }

    let mut result = Text::default();
    for (index, kept) in text.split(wanted).enumerate() {
        if index > 0 {
            result.push(replacement);
        }
        result.string.push_str(kept);
    }
    Ok(result.without_planned_prefix().into())
}
