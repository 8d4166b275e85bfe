//! The bridge to the HCL parser: a copy of the text, equal in length, in the forms that it reads right and fast.
//!
//! | In the source                   | In the copy      | Because the parser                                   |
//! |---------------------------------|------------------|------------------------------------------------------|
//! | comments, breaks inside `()[]`  | blank              | rejects some line breaks that Terraform allows       |
//! | `{ a = 1 }`                     | `[ a , 1 ]`      | rejects a repeated key, and is quadratic in the keys |
//! | `"a${b}"`, heredocs             | `[   b,]`        | misreads escapes, indentation and end markers        |
//! | `1e999`                         | `00000`          | has only `f64`                                       |
//!
//! Offsets hold, so lowering looks at the source to tell these tuples apart.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::problem::{Problem, token_at};
use super::template::Template;
use crate::limits;

pub(super) struct Masked {
    pub text: String,
    /// Strings and heredocs, by the offset of their first byte.
    pub templates: FxHashMap<usize, Template>,
    pub comments: Vec<Range<usize>>,
    /// The attributes and blocks that have their lines to themselves, in the order in which they end.
    pub item_lines: Vec<Range<usize>>,
}

pub(super) fn file(text: &str) -> Result<Masked, Problem> {
    let mut masked = Masker::run(text, |masker| masker.group(Group::File, 0))?;
    // The parser gives no useful place for an error at the very end.
    masked.text.push('\n');
    Ok(masked)
}

/// `text` is in parentheses.
pub(super) fn expression(text: &str) -> Result<Masked, Problem> {
    Masker::run(text, |masker| masker.open(Group::Bracketed(b')')))
}

/// `text` is a template between square brackets.
pub(super) fn bare_template(text: &str) -> Result<Masked, Problem> {
    Masker::run(text, Masker::bare_template)
}

/// Makes a stretch mean nothing. The parser looks at spaces one by one and several times, but skips a comment.
pub(super) fn hide(stretch: &mut [u8]) {
    stretch.fill(b' ');
    if let [_, open, star, _, _, _, _, .., second_star, close] = stretch {
        (*open, *star, *second_star, *close) = (b'/', b'*', b'*', b'/');
    }
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub fn is_name(text: &str) -> bool {
    hcl::edit::Ident::try_new(text).is_ok()
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '\u{300}'..='\u{36f}')
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    File,
    Block,
    Object,
    /// Parentheses, a tuple or a `for`, with its closing byte. Line breaks mean nothing inside.
    Bracketed(u8),
    /// The inside of `${...}` or `%{...}`.
    Sequence,
}

/// How far an attribute or an object item has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Empty,
    Key,
    Equals,
    Value,
}

pub(super) struct Masker<'a> {
    pub source: &'a str,
    pub copy: Vec<u8>,
    pub at: usize,
    pub templates: FxHashMap<usize, Template>,
    depth: usize,
    tokens: usize,
    comments: Vec<Range<usize>>,
    item_lines: Vec<Range<usize>>,
}

impl<'a> Masker<'a> {
    fn run(
        source: &'a str,
        scan: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<Masked, Problem> {
        let (templates, comments, item_lines) = Default::default();
        let mut masker = Masker {
            source,
            copy: source.into(),
            at: 0,
            templates,
            depth: 0,
            tokens: 0,
            comments,
            item_lines,
        };
        scan(&mut masker)?;
        // Only whole characters are overwritten, so nothing is lost here.
        let text = String::from_utf8(masker.copy).unwrap_or_default();
        Ok(Masked {
            text,
            templates: masker.templates,
            comments: masker.comments,
            item_lines: masker.item_lines,
        })
    }

    pub fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Moves on by `length` bytes and leaves spaces in the copy.
    pub fn blank(&mut self, length: usize) {
        self.copy[self.at..self.at + length].fill(b' ');
        self.at += length;
    }

    pub fn name(&self) -> &'a str {
        let rest = self.source.get(self.at..).unwrap_or_default();
        &rest[..rest.find(|c| !is_name_character(c)).unwrap_or(rest.len())]
    }

    /// Passes spaces and comments, and line breaks too if they mean nothing.
    pub fn skip_space(&mut self, with_breaks: bool) -> Result<(), Problem> {
        loop {
            let start = self.at;
            let length = match self.rest() {
                rest @ [b' ', ..] => {
                    self.at += rest.iter().take_while(|&&byte| byte == b' ').count();
                    continue;
                }
                [b'\t', ..] | [b'\r', b'\n', ..] => 1,
                [b'\n', ..] if with_breaks => 1,
                [b'#', ..] | [b'/', b'/', ..] => {
                    self.source[start..].lines().next().map_or(1, str::len)
                }
                [b'/', b'*', ..] => match self.source[start + 2..].find("*/") {
                    Some(end) => end + 4,
                    None => {
                        return Err(Problem::new(start..start + 2, "this comment is never closed"));
                    }
                },
                _ => return Ok(()),
            };
            if matches!(self.rest()[0], b'#' | b'/') {
                self.comments.push(start..start + length);
            }
            hide(&mut self.copy[start..start + length]);
            self.at += length;
        }
    }

    /// Scans from an opening bracket to just after its partner.
    fn open(&mut self, mut group: Group) -> Result<(), Problem> {
        let opening = self.at;
        self.at += 1;
        if group == Group::Object {
            self.skip_space(true)?;
            if self.name() == "for" {
                group = Group::Bracketed(b'}');
            }
        }
        self.group(group, opening)?;
        if group == Group::Object {
            (self.copy[opening], self.copy[self.at]) = (b'[', b']');
        }
        self.at += 1;
        Ok(())
    }

    /// Scans up to the byte that closes `group`.
    pub fn group(&mut self, group: Group, opening: usize) -> Result<(), Problem> {
        if self.depth > limits::NESTING {
            return Err(Problem::too_deep(opening));
        }
        self.depth += 1;
        let has_items = matches!(group, Group::File | Group::Block | Group::Object);
        let (mut item, mut open_conditionals) = (Item::Empty, 0_usize);
        // The parser would take the name from the next line, and Terraform does not.
        let mut ends_in_dot = false;
        let mut line_start = (group == Group::File).then_some(0);
        loop {
            self.skip_space(!has_items)?;
            match (self.rest(), group) {
                ([], Group::File)
                | ([b'}', ..], Group::Block | Group::Sequence)
                | ([b'~', b'}', ..], Group::Sequence) => break,
                ([byte, ..], Group::Bracketed(closing)) if *byte == closing => break,
                ([byte @ (b'\n' | b',' | b'}'), ..], Group::Object) => {
                    match (item, byte) {
                        (Item::Key, _) => return Err(self.expected("`=` after the key")),
                        (Item::Equals, _) | (Item::Empty, b',') => {
                            return Err(self.expected("a value"));
                        }
                        (_, b'}') => break,
                        (Item::Value, _) => self.copy[self.at] = b',',
                        (Item::Empty, _) => {}
                    }
                    (self.at, item, open_conditionals) = (self.at + 1, Item::Empty, 0);
                }
                ([b'\n', ..], _) if ends_in_dot => {
                    return Err(self.expected("a name after the dot"));
                }
                ([b'\n', ..], _) => {
                    self.item_lines.extend(
                        line_start.filter(|_| item != Item::Empty).map(|start| start..self.at),
                    );
                    (self.at, item, line_start) = (self.at + 1, Item::Empty, Some(self.at + 1));
                }
                ([b')' | b']' | b'}', ..], Group::File) | ([b')' | b']', ..], Group::Block) => {
                    return Err(Problem::new(self.at..self.at + 1, "this bracket closes nothing"));
                }
                ([] | [b')' | b']' | b'}', ..], _) => return Err(self.unclosed(group, opening)),
                ([b',', ..], Group::Sequence) => return Err(self.expected("`}`")),
                ([b'<' | b'>' | b'!' | b'=', b'=', ..] | [b':', b':', ..], _)
                    if item != Item::Empty =>
                {
                    self.at += 2
                }
                ([b'=', ..], _) | ([b':', ..], Group::Object)
                    if has_items && item == Item::Key && open_conditionals == 0 =>
                {
                    if group == Group::Object {
                        self.copy[self.at] = b',';
                    }
                    (self.at, item) = (self.at + 1, Item::Equals);
                }
                ([byte, ..], _) => {
                    let in_header = has_items
                        && group != Group::Object
                        && matches!(item, Item::Empty | Item::Key);
                    if in_header && item == Item::Empty {
                        self.require_name()?;
                    }
                    match byte {
                        b'?' if item == Item::Key => open_conditionals += 1,
                        b':' if item == Item::Key => {
                            open_conditionals = open_conditionals.saturating_sub(1)
                        }
                        _ => {}
                    }
                    ends_in_dot = *byte == b'.';
                    self.token(in_header)?;
                    item = if matches!(item, Item::Empty | Item::Key) {
                        Item::Key
                    } else {
                        Item::Value
                    };
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn token(&mut self, in_header: bool) -> Result<(), Problem> {
        self.tokens += usize::from(!self.rest().starts_with(b","));
        if self.tokens > limits::TOKENS {
            return Err(Problem::too_long(self.source.floor_char_boundary(self.at)));
        }
        match self.rest() {
            [b'{', ..] => self.open(if in_header { Group::Block } else { Group::Object })?,
            [b'[', ..] => self.open(Group::Bracketed(b']'))?,
            [b'(', ..] => self.open(Group::Bracketed(b')'))?,
            [b'"', ..] => self.quoted(in_header)?,
            [b'<', b'<', ..] => self.heredoc()?,
            [b'0'..=b'9', ..] => self.number(),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', rest @ ..] => {
                self.at += 1 + rest.iter().take_while(|&&byte| is_name_byte(byte)).count();
            }
            _ => self.at = self.source.ceil_char_boundary(self.at + 1),
        }
        Ok(())
    }

    fn number(&mut self) {
        let digits = |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let rest = self.rest();
        let mut length = digits(rest);
        // After a dot, digits are an index.
        if !self.source[..self.at].ends_with('.') {
            if let [b'.', b'0'..=b'9', ..] = rest[length..] {
                length += 1 + digits(&rest[length + 1..]);
            }
            match rest[length..] {
                [b'e' | b'E', b'0'..=b'9', ..] => length += 1 + digits(&rest[length + 1..]),
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                    length += 2 + digits(&rest[length + 2..])
                }
                _ => {}
            }
            self.copy[self.at..self.at + length].fill(b'0');
        }
        self.at += length;
    }

    fn require_name(&self) -> Result<(), Problem> {
        match self.rest() {
            rest if rest.starts_with(b"<<<<<<<") => {
                Err(Problem::new(self.at..self.at + 7, "the file has an unresolved merge conflict"))
            }
            _ if self.source[self.at..].starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                Ok(())
            }
            _ => Err(self.expected("an argument or a block")),
        }
    }

    pub fn expected(&self, what: &str) -> Problem {
        let (range, found) = token_at(self.source, self.at);
        Problem::new(range, format!("expected {what}, found {found}"))
    }

    fn unclosed(&self, group: Group, opening: usize) -> Problem {
        let range = opening..opening + if group == Group::Sequence { 2 } else { 1 };
        let what = if group == Group::Block {
            "block".into()
        } else {
            format!("`{}`", &self.source[range.clone()])
        };
        Problem::new(range, format!("this {what} is never closed")).help(match group {
            Group::Bracketed(b')') => "add the missing `)`",
            Group::Bracketed(b']') => "add the missing `]`",
            _ => "add the missing `}`",
        })
    }
}
