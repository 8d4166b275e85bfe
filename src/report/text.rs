//! Users' text, made safe to show and fitted to its room, and colour.

use std::borrow::Cow;

use owo_colors::{OwoColorize, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::diagnostic::words::is_invisible;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::secrets;

const RULE_OPENING: &str = "rule {\n";

/// Hides secrets, spells out control characters and the marks that hide or reorder text, and breaks
/// up what a CI runner would take for a command. All text of users goes through here to be shown.
pub fn clean(text: &str) -> Cow<'_, str> {
    match secrets::hide(text) {
        Cow::Borrowed(text) => escaped(text),
        Cow::Owned(hidden) => escaped(&hidden).into_owned().into(),
    }
}

fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) && !is_command(text) {
        return text.into();
    }

    let second_colon = leading_colons(text).map(|at| at + 1);
    let mut cleaned = String::new();
    for (at, character) in text.char_indices() {
        if is_invisible(character) {
            cleaned.extend(character.escape_default());
        } else if opens_command(text, at) || second_colon == Some(at) {
            cleaned.extend(['\\', character]);
        } else {
            cleaned.push(character);
        }
    }
    cleaned.into()
}

/// Whether a CI runner that finds this line in a job's output may obey it.
/// <https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-commands>
pub fn is_command(line: &str) -> bool {
    leading_colons(line).is_some() || line.match_indices('[').any(|(at, _)| opens_command(line, at))
}

fn leading_colons(line: &str) -> Option<usize> {
    let code = line.trim_start();
    code.starts_with("::").then_some(line.len() - code.len())
}

/// Whether `at` is the bracket of a command that GitHub, Azure Pipelines or TeamCity takes from
/// anywhere in a line.
pub(super) fn opens_command(text: &str, at: usize) -> bool {
    text.as_bytes()[at] == b'['
        && ["##", "##vso", "##teamcity"].iter().any(|mark| text[..at].ends_with(mark))
}

/// Some helps end in a rule to paste. In any other, a line break is the user's text.
pub fn help_lines(diagnostic: &Diagnostic) -> Option<Vec<Cow<'_, str>>> {
    let help = diagnostic.help.as_ref()?;
    if diagnostic.code.shows_a_rule() || help.contains(RULE_OPENING) {
        return Some(help.split('\n').map(clean).collect());
    }
    Some(vec![clean(help)])
}

/// A file's lines, with their tabs and line ends, and no other control character.
pub fn for_terminal(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let stretch = |stretch: &str| {
        let body = stretch.trim_end_matches(['\t', '\n']);
        escaped(body).into_owned() + &stretch[body.len()..]
    };
    text.split_inclusive(['\t', '\n']).map(stretch).collect()
}

/// Printable text that XML allows, with its middle cut out if it takes more columns than `longest`.
pub fn fit(text: &str, longest: usize) -> String {
    let text = clean(text).replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff");
    if text.width() <= longest && text.len() <= 8 * longest {
        return text;
    }

    let within = |characters: &mut dyn Iterator<Item = char>, mut room: usize| -> Vec<char> {
        let fits = |character: &char| {
            let left = room.checked_sub(character.width().unwrap_or(0).max(1));
            left.map(|left| room = left).is_some()
        };
        characters.take_while(fits).collect()
    };
    let head = within(&mut text.chars(), longest / 2);
    let tail = within(&mut text.chars().rev(), longest - longest / 2 - 1);
    head.iter().chain(&['…']).chain(tail.iter().rev()).collect()
}

/// A heading and its lines. Those past the first `most` are counted.
pub fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = (lines.len() > most).then(|| format!("  and {} more", lines.len() - most));
    let lines = std::iter::once(heading.to_owned()).chain(lines.take(most)).chain(rest);
    Vec::from_iter(lines).join("\n")
}

/// Fills text up to a number of terminal columns.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

/// A code span is the one place where Markdown, HTML, mentions and links all mean nothing. It is
/// fenced by more backticks than the text has in a row.
/// <https://spec.commonmark.org/0.31.2/#code-spans>
pub fn code_span(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Whether output is in colour.
#[derive(Clone, Copy)]
pub struct Palette {
    pub is_colored: bool,
}

impl Palette {
    pub const PLAIN: Self = Self { is_colored: false };

    pub fn paint(self, text: impl std::fmt::Display, style: Style) -> String {
        if self.is_colored { text.style(style).to_string() } else { text.to_string() }
    }

    pub fn bold(self, text: impl std::fmt::Display) -> String {
        self.paint(text, Style::new().bold())
    }

    pub fn severity(self, text: impl std::fmt::Display, severity: Severity) -> String {
        self.paint(text, style_of(severity))
    }

    /// Such as `error[cycle]`.
    pub fn heading(self, Diagnostic { severity, code, .. }: &Diagnostic) -> String {
        self.severity(format_args!("{}[{code}]", severity.name()), *severity)
    }
}

pub fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => Style::new().red().bold(),
        Severity::Warning => Style::new().yellow().bold(),
        Severity::Note => Style::new().cyan().bold(),
    }
}
