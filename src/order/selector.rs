//! The syntax of a selector: an HCL traversal of one of three forms.
//!
//! <https://github.com/coder/coder/tree/main/provisioner/terraform/scriptorder/selector.go>

use std::ops::Range;

use crate::coder::SCRIPT;
use crate::eval::Number;
use crate::source::Span;
use crate::syntax::{self, Placement, is_name_character};
use crate::terraform::{Key, Mode};

#[derive(Debug, PartialEq, Eq)]
pub struct Selector<'a> {
    /// `Module` or `Resource`.
    pub mode: Mode,
    pub name: &'a str,
    pub key: Key,
    /// Where the name, and what is between the brackets, stand in the text.
    pub name_range: Range<usize>,
    pub key_range: Range<usize>,
}

/// A position in a selector's text. Spaces and comments may stand between any two tokens.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Selector<'a> {
    /// `written` is any span; parsing a quoted key needs one.
    pub fn parse(text: &'a str, written: Span) -> Option<Self> {
        let mut cursor = Cursor { text, at: 0 };
        let mode = match &text[cursor.name()?] {
            SCRIPT => Mode::Resource,
            "module" => Mode::Module,
            _ => return None,
        };
        cursor.take('.')?;
        let name_range = cursor.name()?;

        let mut key = Key::None;
        let mut key_range = text.len()..text.len();
        if mode == Mode::Resource && cursor.take('[').is_some() {
            (key, key_range) = cursor.key(written)?;
            cursor.take(']')?;
        }

        if !cursor.skip().is_empty() {
            return None;
        }
        Some(Self { mode, name: &text[name_range.clone()], key, name_range, key_range })
    }

    pub fn is_name(text: &str) -> bool {
        Cursor { text, at: 0 }.name() == Some(0..text.len())
    }

    pub fn kind(&self) -> &'static str {
        if self.mode == Mode::Module { "module" } else { SCRIPT }
    }

    /// The address of the block that it names.
    pub fn address(&self) -> String {
        [self.kind(), ".", self.name].concat()
    }
}

impl<'a> Cursor<'a> {
    /// Passes over spaces and comments, and returns the rest of the text.
    fn skip(&mut self) -> &'a str {
        loop {
            let rest = &self.text[self.at..];
            self.at += match rest.as_bytes() {
                [b' ' | b'\t' | b'\n', ..] | [b'\r', b'\n', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] if let Some(length) = rest[2..].find("*/") => length + 4,
                _ => return rest,
            };
        }
    }

    fn advance(&mut self, length: usize) -> Range<usize> {
        self.at += length;
        self.at - length..self.at
    }

    fn take(&mut self, wanted: char) -> Option<()> {
        self.skip().strip_prefix(wanted)?;
        self.at += 1;
        Some(())
    }

    fn name(&mut self) -> Option<Range<usize>> {
        let rest = self.skip();
        if !rest.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return None;
        }
        let length = rest.find(|next| !is_name_character(next)).unwrap_or(rest.len());
        Some(self.advance(length))
    }

    fn key(&mut self, written: Span) -> Option<(Key, Range<usize>)> {
        if self.skip().starts_with('"') { self.quoted_key(written) } else { self.index() }
    }

    fn quoted_key(&mut self, written: Span) -> Option<(Key, Range<usize>)> {
        let rest = self.skip();
        let mut is_escaped = false;
        let length = rest[1..].find(|character| {
            let closes = character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            closes
        })?;

        let inside = &rest[1..length + 1];
        let key = if inside.contains(['\\', '{', '\n']) {
            let quoted = &rest[..length + 2];
            syntax::parse_expression(quoted, Placement::Within(written)).ok()?.as_str()?.into()
        } else {
            inside.into()
        };
        Some((Key::Name(key), self.advance(length + 2)))
    }

    fn index(&mut self) -> Option<(Key, Range<usize>)> {
        let rest = self.skip();
        let is_of_number = |next: char| next.is_ascii_digit() || ".eE+-".contains(next);
        let number = &rest[..rest.find(|next| !is_of_number(next)).unwrap_or(rest.len())];
        if !number.starts_with(|first: char| first.is_ascii_digit()) || number.ends_with('.') {
            return None;
        }

        let index = Number::parse(number)?.to_whole()?;
        Some((Key::Index(index.try_into().ok()?), self.advance(number.len())))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::source::Sources;

    fn canonical(text: &str) -> Option<String> {
        let span = Sources::default().add(Path::new("a"), Path::new("a"), Vec::new()).span(0..0);
        Selector::parse(text, span)
            .map(|selector| format!("{}{}", selector.address(), selector.key))
    }

    #[test]
    fn any_spelling_of_the_three_forms_is_a_selector() {
        for (text, address) in [
            ("module.a-b", "module.a-b"),
            (" coder_script /* x */ . é\n[ 01 ] # y", "coder_script.é[1]"),
            ("coder_script.a[1e1]", "coder_script.a[10]"),
            (r#"coder_script.a["\u0061\"]\\"]"#, r#"coder_script.a["a\"]\\"]"#),
            (r#"coder_script.a["$${b}"]"#, r#"coder_script.a["$${b}"]"#),
        ] {
            assert_eq!(canonical(text).as_deref(), Some(address));
        }
    }

    #[test]
    fn nothing_else_is() {
        for text in [
            "module.a[0]",
            "coder_script.a[-1]",
            "coder_script.a[1.5]",
            "coder_script.a[0][0]",
            "coder_script.a[*]",
            "coder_script.0",
            "(module.a)",
            "module.a /*",
            r#"coder_script.a["${b}"]"#,
        ] {
            assert_eq!(canonical(text), None, "{text}");
        }
    }
}
