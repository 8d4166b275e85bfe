//! From the parser's words to ours, with quotes and escapes removed.
//!
//! Text is taken from the source and not from the parser, so that each byte keeps its place.

use std::ops::Range;

use shuck_ast::{self as ast, HeredocBodyPart, PatternPart, WordPart, WordPartNode};

use super::parse::{Lowering, parse_at_depth};
use super::tree::{Part, Statement, Written};
use crate::shell::source::{Byte, Kind, made_up, with_escapes, with_patterns};

/// What a backslash escapes in each place. Outside quotes it escapes all:
/// <https://www.gnu.org/software/bash/manual/html_node/Quoting.html>.
const IN_QUOTES: &[u8] = b"$`\"\\\n";
const IN_HEREDOC: &[u8] = b"$`\\\n";
const IN_BACKTICKS: &[u8] = b"$`\\";

impl Lowering<'_> {
    pub fn words(&mut self, words: &[ast::Word]) -> Vec<Written> {
        words.iter().map(|word| self.word(word)).collect()
    }

    pub fn word(&mut self, word: &ast::Word) -> Written {
        self.word_within(word, false)
    }

    pub fn word_within(&mut self, word: &ast::Word, is_quoted: bool) -> Written {
        let span = self.span(word.span);
        let at = self.at(&span);

        // The parser makes some words up, such as the `1` of `2>&1`.
        if span.is_empty() {
            return Written::text(made_up(&word.render(self.text), Kind::Plain, at.start), at);
        }

        let mut parts = Vec::with_capacity(word.parts.len());
        self.parts(&word.parts, is_quoted, &mut parts);
        if self.written(&span).starts_with('~') {
            expand_tilde(&mut parts);
        }
        Written { parts, at }
    }

    /// The value of `name=value`, in which a wildcard is plain text.
    pub fn assigned_word(&mut self, word: &ast::Word) -> Written {
        let mut written = self.word(word);
        for part in &mut written.parts {
            if let Part::Text { bytes, .. } = part
                && bytes.iter().any(|byte| byte.kind == Kind::Pattern)
            {
                *bytes = bytes.iter().map(|byte| byte.without_pattern()).collect();
            }
        }
        written
    }

    pub fn pattern(&mut self, pattern: &ast::Pattern) -> Written {
        let mut parts = Vec::new();
        for part in &pattern.parts {
            match &part.kind {
                PatternPart::Word(word) => self.parts(&word.parts, false, &mut parts),
                PatternPart::Group { .. } => parts.push(Part::Unknown { is_quoted: false }),
                PatternPart::CharClass(_) if self.written(&self.span(part.span)).contains('$') => {
                    parts.push(Part::Unknown { is_quoted: false });
                }
                _ => parts.push(self.bare(&self.span(part.span))),
            }
        }
        Written { parts, at: self.at(&self.span(pattern.span)) }
    }

    fn parts(&mut self, written: &[WordPartNode], is_quoted: bool, parts: &mut Vec<Part>) {
        for part in written {
            let span = self.span(part.span);
            let is_single_quoted = matches!(part.kind, WordPart::SingleQuoted { .. });
            if self.written(&span).starts_with("${")
                && !is_single_quoted
                && !self.text[span.start..].contains('}')
            {
                self.refuse(span.start..span.start + 2, "this `${` is never closed");
            }

            let lowered = match &part.kind {
                WordPart::Literal(_) if is_quoted => self.quoted(&span, IN_QUOTES),
                WordPart::Literal(_) => self.bare(&span),
                WordPart::SingleQuoted { .. } if is_quoted => self.quoted(&span, IN_QUOTES),
                WordPart::SingleQuoted { dollar, .. } => {
                    let start = span.start + 1 + usize::from(*dollar);
                    let inner = self.slice(&(start..span.end.saturating_sub(1)));
                    let bytes = if *dollar { with_escapes(inner).into() } else { inner.into() };
                    Part::Text { bytes, is_quoted: true }
                }
                WordPart::DoubleQuoted { parts: inner, .. } => {
                    self.deeper(|lowering| lowering.parts(inner, true, parts));
                    if !inner.is_empty() {
                        continue;
                    }
                    Part::Text { bytes: [].into(), is_quoted: true }
                }
                _ if self.follows_dollar(&span) => Part::Unknown { is_quoted },
                WordPart::CommandSubstitution { body, .. } => {
                    Part::Output { statement: self.substitution(body, span), is_quoted }
                }
                WordPart::ProcessSubstitution { body, is_input } => {
                    self.needs_bash(span.clone(), "process substitution");
                    Part::Process { statement: self.substitution(body, span), is_input: *is_input }
                }
                WordPart::ArithmeticExpansion { expression_ast, .. } => {
                    Part::Arithmetic(self.arithmetic(expression_ast.as_deref(), &span))
                }
                other => self.expansion(other, &span, is_quoted),
            };
            parts.push(lowered);
        }
    }

    /// Whether an expansion is the rest of a `$$NAME`, which is then noted.
    pub fn follows_dollar(&mut self, span: &Range<usize>) -> bool {
        let Some(first) = span.start.checked_sub(1) else { return false };
        let is_doubled = self.written(&(first..span.start)) == "." && self.bytes[first].is(b'$');
        if is_doubled {
            self.doubled_dollars.push(self.bytes[first].at as usize);
        }
        is_doubled
    }

    pub fn heredoc(&mut self, heredoc: &ast::Heredoc) -> Written {
        let is_literal = heredoc.body.mode == ast::HeredocBodyMode::Literal;

        let mut parts = Vec::new();
        for part in &heredoc.body.parts {
            let span = self.span(part.span);
            parts.push(match &part.kind {
                HeredocBodyPart::Literal(_) => {
                    let mut bytes = self.slice(&span).to_vec();
                    if heredoc.delimiter.strip_tabs {
                        let mut is_indent = self.written(&(0..span.start)).ends_with('\n');
                        bytes.retain(|byte| {
                            is_indent = byte.is(b'\n') || (is_indent && byte.is(b'\t'));
                            !is_indent || byte.is(b'\n')
                        });
                    }
                    let bytes = if is_literal { bytes } else { unescape(&bytes, IN_HEREDOC) };
                    Part::Text { bytes: bytes.into(), is_quoted: true }
                }
                _ if self.follows_dollar(&span) => Part::Unknown { is_quoted: true },
                HeredocBodyPart::Variable(name) => self.variable(name, &span, true),
                HeredocBodyPart::Parameter(parameter) => self.parameter(parameter, &span, true),
                HeredocBodyPart::CommandSubstitution { body, .. } => {
                    // The shell parses this only when it gets here, and then goes on.
                    let fault = self.fault.take();
                    let statement = self.substitution(body, span);
                    self.fault = fault;
                    Part::Output { statement, is_quoted: true }
                }
                HeredocBodyPart::ArithmeticExpansion { expression_ast, .. } => {
                    Part::Arithmetic(self.arithmetic(expression_ast.as_deref(), &span))
                }
            });
        }
        Written { parts, at: self.at(&self.span(heredoc.body.span)) }
    }

    /// The parser gives an empty body for text that it refuses, and misses the escapes that
    /// backticks have. Such text is parsed on its own.
    fn substitution(&mut self, body: &ast::StmtSeq, span: Range<usize>) -> Statement {
        let has_backticks = self.written(&span).starts_with('`');
        let inner = span.start + 2 - usize::from(has_backticks)..span.end.saturating_sub(1);
        let has_escapes = has_backticks && self.written(&inner).contains('\\');
        if !body.is_empty() && !has_escapes {
            return self.sequence(body);
        }

        let bytes = unescape(self.slice(&inner), if has_backticks { IN_BACKTICKS } else { b"" });
        // Each level would parse all those inside it again.
        let depth = self.depth + crate::limits::SHELL_NESTING / 8;
        let parsed = self.deeper(|lowering| parse_at_depth(&bytes, lowering.dialect, depth));
        match parsed.flatten() {
            Some(parsed) => Statement { span, ..parsed.program },
            None => {
                self.is_too_deep = true;
                self.unreadable(span)
            }
        }
    }

    fn quoted(&self, span: &Range<usize>, escaped: &[u8]) -> Part {
        let bytes = self.slice(span);
        let has_escapes = self.written(span).contains('\\');
        let bytes = if has_escapes { unescape(bytes, escaped).into() } else { bytes.into() };
        Part::Text { bytes, is_quoted: true }
    }

    /// Text outside quotes, in which the shell may expand patterns.
    fn bare(&self, span: &Range<usize>) -> Part {
        let bytes = self.slice(span);
        if !self.written(span).contains(['\\', '*', '?', '[', '{', '(']) {
            return Part::Text { bytes: bytes.into(), is_quoted: false };
        }

        let marked = with_patterns(bytes, true);
        let mut text = Vec::with_capacity(bytes.len());
        let mut rest = marked.into_iter();
        while let Some(byte) = rest.next() {
            if byte.is(b'\\') {
                text.extend(rest.next().filter(|next| !next.is(b'\n')).map(Byte::without_pattern));
            } else {
                text.push(byte);
            }
        }
        Part::Text { bytes: text.into(), is_quoted: false }
    }
}

/// Makes a leading `~` stand for the home folder.
fn expand_tilde(parts: &mut [Part]) {
    if let Some(Part::Text { bytes, is_quoted: false }) = parts.first_mut()
        && let [tilde, rest @ ..] = &bytes[..]
    {
        let is_own = rest.first().is_none_or(|next| next.is(b'/'));
        let kind = if is_own { Kind::Environment } else { Kind::Unknown };
        *bytes = [Byte { kind, ..*tilde }].iter().chain(rest).copied().collect();
    }
}

fn unescape(bytes: &[Byte], escaped: &[u8]) -> Vec<Byte> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut rest = bytes.iter().copied().peekable();
    while let Some(byte) = rest.next() {
        let is_escaped = |next: &Byte| escaped.iter().any(|value| next.is(*value));
        match if byte.is(b'\\') { rest.next_if(is_escaped) } else { None } {
            Some(next) if next.is(b'\n') => {}
            Some(next) => text.push(next),
            None => text.push(byte),
        }
    }
    text
}
