//! The catalogue's values and conditions as HCL expressions.

use crate::diagnostic::words::quote;

const SSH_ADDRESS: &str = "git@github.com:owner/repository.git";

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
        let mut alternatives = condition.rsplit(" or ");
        let mut any = self.conjunction(alternatives.next()?)?;
        for tests in alternatives {
            any = format!("({} ? true : {any})", self.conjunction(tests)?);
        }
        Some(any)
    }

    fn conjunction(&self, tests: &str) -> Option<String> {
        let mut tests = tests.rsplit(" and ");
        let mut all = self.test(tests.next()?)?;
        for test in tests {
            all = format!("({} ? {all} : false)", self.test(test)?);
        }
        Some(all)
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

        let matches = |pattern: &str| format!("can(regex(\"{pattern}\", {subject}))");

        Some(match state {
            "empty" => format!("{not}try(length({subject}) == 0, {})", self.unknown),
            "null" => format!("{not}orderlint::is_null({subject})"),
            // Text that we do not know is taken to be some text.
            "blank" => {
                let surely = if not.is_empty() { "" } else { "!orderlint::surely" };
                format!("{surely}(orderlint::is_null({subject}) ? true : {subject} == \"\")")
            }
            // The comparison has a parameter tried with an address such as people write.
            "ssh" => {
                format!("{not}({subject} == \"{SSH_ADDRESS}\" || {})", matches("^(git@|ssh://)"))
            }
            "a-page" => format!("{not}{}", matches("/tree/|[?#]")),
            "wordlike" => format!("{not}{}", matches("^[A-Za-z0-9]")),
            _ => format!("{not}({subject} == {})", self.value(state)?),
        })
    }
}

/// Text with each `{slot}` as an interpolation.
pub(super) fn text(written: &str) -> Option<String> {
    let mut parts = written.split('{');
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let (inside, rest) = part.split_once('}')?;
        text += &format!("${{{}}}{rest}", slot(inside)?);
    }
    Some(text)
}

/// `input`, `input/-2` (a segment of a path, from its end), `input/repository` (the name in a git
/// address), `call.output` or `call.output/0` (an element).
fn slot(inside: &str) -> Option<String> {
    let (name, index) = match inside.split_once('/') {
        Some((name, index)) => (name, Some(index)),
        None => (inside, None),
    };

    Some(match (name.contains('.'), index) {
        (false, None) => format!("var.{name}"),
        (false, Some("repository")) => {
            let before = |text, end| format!("split(\"{end}\", {text})[0]");
            let address =
                ["?", "#", "/-/tree/", "/tree/"].into_iter().fold(format!("var.{name}"), before);
            format!("replace(basename({address}), \".git\", \"\")")
        }
        (false, Some(index)) => {
            let from_end = index.strip_prefix('-')?.parse::<usize>().ok()?.checked_sub(1)?;
            format!("reverse(split(\"/\", var.{name}))[{from_end}]")
        }
        (true, None) => format!("module.{name}"),
        (true, Some(index)) => format!("module.{name}[{index}]"),
    })
}
