//! `test`, `[`, `[[` and `grep -q`, where their words are known:
//! <https://www.gnu.org/software/bash/manual/html_node/Bash-Conditional-Expressions.html>.

use regex::RegexBuilder;

use super::builtins::texts;
use super::flags::{Flags, is_listed};
use super::pattern::{is_empty, matches};
use super::reader::Reader;
use super::source::{Kind, spell};
use super::{Dialect, Word};

/// Longer texts are not held against a pattern.
const MOST_COMPARISONS: usize = 1 << 12;
/// What it costs to compile and run a regular expression.
const REGEX_STEPS: usize = 2_000;

impl Reader<'_> {
    pub fn test(&self, program: &str, arguments: &[Word]) -> Option<bool> {
        // dash has neither `[[` nor `==`, but another `sh` may.
        let needs_bash = program == "[[" || arguments.iter().any(|word| word.is("=="));
        if needs_bash && self.context.dialect == Dialect::Dash {
            return None;
        }
        if !arguments.iter().all(|word| word.is_one_field) {
            return None;
        }

        let words = match (program, arguments.split_last()) {
            ("test", _) => arguments,
            ("[[", Some((_, words))) => return primary(words, true),
            (_, Some((last, words))) if last.is("]") => words,
            _ => return None,
        };
        if words.len() <= 3 {
            return primary(words, false);
        }

        let all_hold = |words: &[Word]| {
            let holds = words.split(|word| word.is("-a")).map(|words| match words {
                [] => None,
                _ => primary(words, false),
            });
            any(holds.map(|holds| holds.map(|holds| !holds))).map(|fails| !fails)
        };
        any(words.split(|word| word.is("-o")).map(all_hold))
    }

    /// `echo "$MODE" | grep -q PATTERN`, which is how plain `sh` holds text against a pattern.
    pub fn grep(&mut self, arguments: &[Word]) -> Option<bool> {
        let (input, position) = self.path.state.input.clone()?;
        let words = texts(arguments);
        let flags = Flags::parse(&words, |_| false);

        let [(index, pattern)] = flags.operands[..] else { return None };
        let is_followed =
            flags.has("-q") && flags.all.iter().all(|flag| is_listed("-q -E -F -i -x", &flag.name));
        let is_known = arguments[index].known().as_deref() == Some(pattern)
            && input.len() <= MOST_COMPARISONS
            && input.iter().all(|byte| byte.is_known());

        // Only these mean the same to grep and to Rust's regular expressions.
        let special = if flags.has("-E") { "^$.*|()+?" } else { "^$.*" };
        let is_shared =
            |c: char| c.is_ascii_alphanumeric() || " _-/=:,".contains(c) || special.contains(c);
        if !is_followed
            || !is_known
            || !pattern.chars().all(is_shared)
            || pattern.contains("(?")
            || !self.spend(REGEX_STEPS)
        {
            return None;
        }

        let pattern = if flags.has("-F") { regex::escape(pattern) } else { pattern.into() };
        let pattern = if flags.has("-x") { format!("^(?:{pattern})$") } else { pattern };
        let regex = RegexBuilder::new(&pattern)
            .case_insensitive(flags.has("-i"))
            .size_limit(1 << 16)
            .build()
            .ok()?;

        self.take_input();
        Some(spell(&input[position..]).lines().any(|line| regex.is_match(line)))
    }
}

/// Whether any of several things holds, some of which may be unknown.
pub fn any(outcomes: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for outcome in outcomes {
        match outcome {
            Some(true) => return Some(true),
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

/// `has_patterns` in `[[`, where the right side of a comparison is one.
fn primary(words: &[Word], has_patterns: bool) -> Option<bool> {
    match words {
        [] => Some(false),
        [text] => is_empty(&text.bytes).map(|is_empty| !is_empty),
        [flag, text] if flag.is("-n") => is_empty(&text.bytes).map(|is_empty| !is_empty),
        [flag, text] if flag.is("-z") => is_empty(&text.bytes),
        [left, operator, right] if !left.is("!") => {
            compare(left, &operator.short_text(), right, has_patterns)
        }
        [not, rest @ ..] if not.is("!") && rest.len() <= 3 => {
            primary(rest, has_patterns).map(|holds| !holds)
        }
        _ => None,
    }
}

fn compare(left: &Word, operator: &str, right: &Word, has_patterns: bool) -> Option<bool> {
    let is_failure = |word: &Word| matches!(&word.bytes[..], [only] if only.kind == Kind::Failure);
    let is_equal = || match (left.known(), right.known()) {
        (Some(left), Some(right)) => Some(left == right),
        _ if right.is("") => is_empty(&left.bytes),
        _ if left.is("") && !has_patterns => is_empty(&right.bytes),
        _ if has_patterns && left.size() * right.size() <= MOST_COMPARISONS => {
            matches(&right.bytes, &left.bytes)
        }
        _ => None,
    };

    // `[[` reads a leading zero as octal, and `[` does not.
    let number = |word: &Word| {
        let text = word.short_text();
        text.parse::<i64>().ok().filter(|number| number.to_string() == text)
    };
    let order = || match is_failure(left) && right.is("0") {
        true => Some(std::cmp::Ordering::Greater),
        false => Some(number(left)?.cmp(&number(right)?)),
    };

    Some(match operator {
        "=" | "==" => is_equal()?,
        "!=" => !is_equal()?,
        "-eq" => order()?.is_eq(),
        "-ne" => order()?.is_ne(),
        "-lt" => order()?.is_lt(),
        "-le" => order()?.is_le(),
        "-gt" => order()?.is_gt(),
        "-ge" => order()?.is_ge(),
        _ => return None,
    })
}
