//! The catalogue's values and conditions as HCL expressions.

use crate::diagnostic::words::quote;

pub(super) struct Expressions {
    /// What stands wherever the facts say `?` or `maybe`.
    pub unknown: String,
}

impl Expressions {
    pub fn new(title: &str) -> Self {
        let reason = format!("it depends on more of {title} than the built-in catalogue holds");
        let remedy = "run `orderlint fetch`, so that its source is read";
        Self { unknown: format!("orderlint::unknown({}, {})", quote(&reason), quote(remedy)) }
    }

    pub fn value(&self, word: &str) -> Option<String> {
        Some(match word {
            "?" => self.unknown.clone(),
            // As a hook, it is work that makes no sync call.
            "given" => "\"$WORK\"".into(),
            "empty" => "[]".into(),
            "filled" => "[null]".into(),
            _ if word.starts_with('{') => slot(word.strip_prefix('{')?.strip_suffix('}')?)?,
            // With a second part, the result is text even if all of it is one slot.
            _ if word.starts_with("\"{") => format!("\"${{\"\"}}{}", text(&word[1..])?),
            _ => text(word)?,
        })
    }

    /// Conditionals, unlike `&&` and `||`, do not fail in a test that is not reached.
    pub fn condition(&self, condition: &str) -> Option<String> {
        let all = |tests: &str| {
            let tests = tests.rsplit(" and ").map(|test| self.test(test));
            tests.reduce(|rest, test| Some(format!("({} ? {} : false)", test?, rest?)))?
        };
        condition
            .rsplit(" or ")
            .map(all)
            .reduce(|rest, all| Some(format!("({} ? true : {})", all?, rest?)))?
    }

    fn test(&self, test: &str) -> Option<String> {
        if test == "maybe" {
            return Some(self.unknown.clone());
        }
        let (name, state) = test.split_once(" is ")?;
        let (not, state) = state.strip_prefix("not ").map_or(("", state), |state| ("!", state));
        let subject = match name.strip_prefix("workspace.") {
            Some(attribute) => format!("data.coder_workspace.me.{attribute}"),
            None => format!("var.{name}"),
        };
        Some(match state {
            "empty" => format!("{not}try(length({subject}) == 0, {})", self.unknown),
            "null" => format!("{not}orderlint::is_null({subject})"),
            "wordlike" => format!("{not}can(regex(\"^[A-Za-z0-9]\", {subject}))"),
            _ => format!("{not}({subject} == {})", self.value(state)?),
        })
    }
}

/// Text with each `{slot}` as an interpolation.
pub(super) fn text(written: &str) -> Option<String> {
    let mut parts = written.split('{');
    let first = parts.next()?.to_owned();
    parts.try_fold(first, |text, part| {
        let (inside, rest) = part.split_once('}')?;
        Some(format!("{text}${{{}}}{rest}", slot(inside)?))
    })
}

/// `input`, `input/-2` (a segment of a path, from its end), `call.output` or `call.output/0` (an
/// element).
fn slot(inside: &str) -> Option<String> {
    let (name, index) =
        inside.split_once('/').map_or((inside, None), |(name, index)| (name, Some(index)));
    Some(match (name.contains('.'), index) {
        (false, None) => format!("var.{name}"),
        (false, Some(index)) => {
            let from_end = index.strip_prefix('-')?.parse::<usize>().ok()?.checked_sub(1)?;
            format!("reverse(split(\"/\", var.{name}))[{from_end}]")
        }
        (true, None) => format!("module.{name}"),
        (true, Some(index)) => format!("module.{name}[{index}]"),
    })
}
