//! Users' text, made safe for a terminal, and colour.

use std::borrow::Cow;

use owo_colors::{OwoColorize, Style};

use crate::diagnostic::words::is_invisible;
use crate::diagnostic::{Diagnostic, Severity};

/// Spells out control characters and the marks that hide or reorder text.
pub fn clean(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }

    let mut cleaned = String::new();
    for character in text.chars() {
        if is_invisible(character) {
            cleaned.extend(character.escape_default());
        } else {
            cleaned.push(character);
        }
    }
    cleaned.into()
}

/// Some helps end in a rule to paste. In any other, a line break is the user's text.
pub fn help_lines(diagnostic: &Diagnostic) -> Option<Vec<Cow<'_, str>>> {
    let help = diagnostic.help.as_ref()?;
    if diagnostic.code.shows_a_rule() {
        return Some(help.split('\n').map(clean).collect());
    }
    Some(vec![clean(help)])
}

/// GitHub Actions takes `##[` anywhere in a line of a job's output for the start of a command.
pub fn without_commands(text: &str) -> String {
    text.replace("##[", "##\\[")
}

/// A file's lines, with their tabs and line ends, and all else as `clean` has it.
pub fn for_terminal(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let stretch = |stretch: &str| {
        let body = stretch.trim_end_matches(['\t', '\n']);
        clean(body).into_owned() + &stretch[body.len()..]
    };
    text.split_inclusive(['\t', '\n']).map(stretch).collect()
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
