//! Whether a command succeeds, for the few whose status we know or may assume.

use super::pattern::{is_empty, matches};
use super::{Assumptions, Certainty, Guard, Word};

/// What is known of how a statement ends.
#[derive(Clone, Default)]
pub struct Status {
    pub succeeds: Option<bool>,
    /// What its failure, and what its success, says of the commands in it.
    implies: [Vec<Guard>; 2],
}

impl Status {
    pub fn unknown() -> Self {
        Self::default()
    }

    pub fn success() -> Self {
        Self { succeeds: Some(true), ..Self::default() }
    }

    pub fn of_command(command: usize, succeeds: Option<bool>) -> Self {
        let implies = [false, true].map(|succeeded| vec![Guard { command, succeeded }]);
        Self { succeeds, implies }
    }

    pub fn negated(mut self) -> Self {
        self.implies.swap(0, 1);
        Self { succeeds: self.succeeds.map(|succeeds| !succeeds), implies: self.implies }
    }

    /// The status of `self && second`, or of `self || second`.
    pub fn followed_by(self, is_and: bool, second: Self) -> Self {
        let succeeds = match (self.succeeds, second.succeeds) {
            (Some(first), _) if first != is_and => Some(first),
            (Some(_), second) => second,
            (None, second) => second.filter(|second| *second != is_and),
        };
        let mut implies = [Vec::new(), Vec::new()];
        implies[usize::from(is_and)] = [self.guards(is_and), second.guards(is_and)].concat();
        Self { succeeds, implies }
    }

    pub fn guards(&self, succeeded: bool) -> Vec<Guard> {
        self.implies[usize::from(succeeded)].clone()
    }

    /// How surely the branch for one outcome is taken.
    pub fn certainty_of(&self, succeeded: bool) -> Certainty {
        certainty_of(self.succeeds.map(|succeeds| succeeds == succeeded))
    }
}

/// A branch that is not taken is still read, since what rules it out may be only an assumption.
pub fn certainty_of(is_taken: Option<bool>) -> Certainty {
    match is_taken {
        Some(true) => Certainty::Sure,
        None => Certainty::Conditional,
        Some(false) => Certainty::Possible,
    }
}

pub fn succeeds(program: &str, arguments: &[Word], assumptions: &Assumptions) -> Option<bool> {
    match program {
        "true" | ":" | "echo" | "printf" | "cd" | "mkdir" | "sleep" | "set" | "trap" => Some(true),
        "false" => Some(false),
        "command" | "which" | "type" | "hash" => {
            let name = arguments.last()?;
            if assumptions.programs.iter().any(|it| name.is(it)) { Some(true) } else { None }
        }
        "test" => test(arguments, false),
        "[" | "[[" => test(arguments.split_last()?.1, program == "[["),
        _ => None,
    }
}

/// `has_patterns` in `[[`, where the right side of a comparison is one.
fn test(words: &[Word], has_patterns: bool) -> Option<bool> {
    if words.iter().any(|word| word.is("(")) {
        return None;
    }
    let is_or = |word: &Word| word.is("||") || word.is("-o");
    let is_and = |word: &Word| word.is("&&") || (words.len() > 3 && word.is("-a"));

    let all_hold = |words: &[Word]| {
        let failures = words.split(is_and).map(|words| primary(words, has_patterns).map(|it| !it));
        any(failures).map(|fails| !fails)
    };
    any(words.split(is_or).map(all_hold))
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

fn primary(words: &[Word], has_patterns: bool) -> Option<bool> {
    match words {
        [] => Some(false),
        [text] => is_empty(&text.bytes).map(|is_empty| !is_empty),
        [not, rest @ ..] if not.is("!") && rest.len() <= 3 => {
            primary(rest, has_patterns).map(|holds| !holds)
        }
        [flag, text] if flag.is("-n") => is_empty(&text.bytes).map(|is_empty| !is_empty),
        [flag, text] if flag.is("-z") => is_empty(&text.bytes),
        [left, operator, right] => compare(left, &operator.known()?, right, has_patterns),
        _ => None,
    }
}

fn compare(left: &Word, operator: &str, right: &Word, has_patterns: bool) -> Option<bool> {
    let is_equal = || match (left.known(), right.known()) {
        _ if has_patterns || right.is("") => matches(&right.bytes, &left.bytes),
        (Some(left), Some(right)) => Some(left == right),
        _ => None,
    };
    let number = |word: &Word| word.known()?.parse::<i64>().ok();
    let order = || Some(number(left)?.cmp(&number(right)?));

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
