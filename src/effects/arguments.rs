//! A command's words as text, and as flags and operands.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::known::{self, Role};
use crate::shell::flags::Flags;
pub use crate::shell::flags::is_listed;
use crate::shell::{Command, Word};

/// Stands for text that is unknown, secret or too long to matter.
pub const UNKNOWN: char = '\u{fffd}';

/// A command with the row that describes it, if there is one.
pub struct Invocation {
    /// Without its folder. `python3 -m pip` is `pip`.
    pub program: String,
    pub words: Vec<String>,
    pub row: Option<&'static known::Command>,
}

/// The words of a command after its verbs.
#[derive(Default)]
pub struct Arguments<'w> {
    flags: Flags<'w>,
    pub operands: Vec<&'w str>,
}

static ROWS: LazyLock<FxHashMap<&str, Vec<&known::Command>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for row in known::COMMANDS {
        for program in row.programs.split_whitespace() {
            rows.entry(program).or_default().push(row);
        }
    }
    rows
});

impl Invocation {
    pub fn of(command: &Command) -> Self {
        let first = command.words.first().map(Word::short_text).unwrap_or_default();
        let mut program = without_version(first.rsplit('/').next().unwrap_or_default()).to_owned();
        let mut words: Vec<String> = command.arguments().iter().map(Word::short_text).collect();

        // An init script has the name of its server, and only starts that.
        if first.starts_with("/etc/init.d/") {
            words.insert(0, std::mem::replace(&mut program, "service".into()));
        }

        if program == "python" {
            let flags = words.iter().take_while(|word| word.starts_with('-')).count();
            if flags > 0 && words[flags - 1] == "-m" {
                words.drain(..flags);
            }
            if words.first().is_some_and(|module| module == "pip") {
                program = words.remove(0);
            }
        }

        // tar's first flags need no dash.
        if let ("tar", Some(flags)) = (program.as_str(), words.first_mut())
            && !flags.starts_with('-')
        {
            flags.insert(0, '-');
        }

        let mut rows = ROWS.get(program.as_str()).into_iter().flatten().copied();
        let row = rows.find(|row| row.verbs.is_empty() || Arguments::parse(row, &words).is_some());
        Self { program, words, row }
    }

    pub fn role(&self) -> Option<Role> {
        self.row.map(|row| row.role)
    }

    pub fn arguments(&self) -> Arguments<'_> {
        self.row.and_then(|row| Arguments::parse(row, &self.words)).unwrap_or_default()
    }

    pub fn is_one_of(&self, programs: &str) -> bool {
        is_listed(programs, &self.program)
    }
}

/// Whether one of `words` is in a list, in which `*x` is any word that ends in `x`. A flag may have
/// a value after `=`, and a flag of one letter may stand among others.
pub fn has_any(words: &[String], list: &str) -> bool {
    let is_match = |word: &str, listed: &str| {
        if let Some(end) = listed.strip_prefix('*') {
            return word.ends_with(end);
        }
        match (listed.as_bytes(), word.strip_prefix('-')) {
            ([b'-', letter], Some(letters)) if !letters.starts_with('-') => {
                letters.as_bytes().contains(letter) && !letters.contains(['=', ':'])
            }
            _ => word.split('=').next() == Some(listed),
        }
    };
    words.iter().any(|word| list.split_whitespace().any(|listed| is_match(word, listed)))
}

/// `python3.12` is `python`, and `pip3` is `pip`.
fn without_version(program: &str) -> &str {
    let stem = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if matches!(stem, "python" | "pip") { stem } else { program }
}

impl<'w> Arguments<'w> {
    /// `None` if the row's verbs are not the first operands.
    fn parse(row: &known::Command, words: &'w [String]) -> Option<Self> {
        let takes_value =
            |flag: &str| is_listed(row.value_flags, flag) || is_listed(row.path_flags, flag);
        let flags = Flags::parse(words, takes_value);

        // After `gh repo clone URL --` come flags again, for git.
        let operands = flags.operands.iter().map(|(_, operand)| *operand);
        let operands = operands.take_while(|word| *word == "-" || !word.starts_with('-')).collect();
        let mut arguments = Self { flags, operands };

        let mut verbs = 0;
        for spellings in row.verbs.split_whitespace() {
            let operand = arguments.operands.get(verbs)?;
            spellings.split('|').find(|verb| verb == operand)?;
            verbs += 1;
        }
        arguments.operands.drain(..verbs);
        Some(arguments)
    }

    pub fn has(&self, flags: &str) -> bool {
        self.flags.has(flags)
    }

    pub fn values(&self, flags: &str) -> impl Iterator<Item = &'w str> {
        self.flags.named(flags).filter_map(|flag| flag.value)
    }

    pub fn value(&self, flags: &str) -> Option<&'w str> {
        self.flags.value(flags)
    }
}
