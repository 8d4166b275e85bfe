//! From the parser's tree to our words, with quotes and escapes removed.

use std::ops::Range;

use tree_sitter::Node;

use super::lower::{Lowering, changed_by_arithmetic, children};
use super::tree::{Part, Written};
use crate::shell::source::{Byte, Kind, spell, with_escapes};

/// What a backslash escapes in double quotes and in a heredoc. Outside quotes it escapes all.
const IN_QUOTES: &[u8] = b"$`\"\\\n";
const IN_HEREDOC: &[u8] = b"$`\\\n";

impl Lowering<'_> {
    pub(super) fn has_line_break(&self, before: Node, after: Node) -> bool {
        let gap = self.between(before.end_byte(), after.start_byte());
        let is_break = |(index, byte): (usize, &Byte)| {
            byte.is(b'\n') && !gap[..index].last().is_some_and(|earlier| earlier.is(b'\\'))
        };
        gap.iter().enumerate().any(is_break)
            || self.bytes(after).first().is_some_and(|byte| byte.is(b'\n'))
    }

    pub(super) fn words(&self, nodes: &[Node]) -> Vec<Written> {
        // The grammar ends a word at a continuation, and the shell does not.
        let touch = |a: &Node, b: &Node| match self.between(a.end_byte(), b.start_byte()) {
            [slash, line_break] => slash.is(b'\\') && line_break.is(b'\n'),
            _ => false,
        };
        let word = |nodes: &[Node]| {
            let mut parts: Vec<Part> =
                nodes.iter().flat_map(|node| self.parts(*node, false)).collect();
            if self.bytes(nodes[0]).first().is_some_and(|byte| byte.is(b'~')) {
                expand_tilde(&mut parts);
            }
            let at = self.place(nodes[0]).start..self.place(nodes[nodes.len() - 1]).end;
            Written { parts, at }
        };
        nodes.chunk_by(touch).map(word).collect()
    }

    /// The words of `[ ... ]` or `[[ ... ]]`, brackets and operators included.
    pub(super) fn test_words(&self, node: Node) -> Vec<Written> {
        if node.kind() != "test_command" && !node.kind().ends_with("_expression") {
            return self.words(&[node]);
        }

        let mut parts = children(node);
        // In a test, the grammar takes the `~` of a path for an operator.
        if let [tilde, rest] = parts[..]
            && tilde.kind() == "~"
            && tilde.end_byte() == rest.start_byte()
        {
            let mut words = self.deeper(|| self.test_words(rest)).unwrap_or_default();
            if let Some(first) = words.first_mut() {
                first.at.start = self.place(tilde).start;
                first.parts.insert(0, Part::Text(self.bytes(tilde).into()));
                expand_tilde(&mut first.parts);
            }
            return words;
        }

        parts.retain(|part| part.kind() != "comment");
        let inner = || parts.iter().flat_map(|part| self.test_words(*part)).collect();
        self.deeper(inner).unwrap_or_default()
    }

    pub(super) fn heredoc(&self, parts: &[Node]) -> Option<Written> {
        let find = |kind: &str| parts.iter().copied().find(|part| part.kind() == kind);
        let (marker, body) = (find("heredoc_start")?, find("heredoc_body")?);

        let is_literal = spell(self.bytes(marker)).contains(['\'', '"', '\\']);
        let parts = if is_literal {
            vec![Part::Text(self.bytes(body).into())]
        } else {
            self.interpolated(body, body.byte_range(), IN_HEREDOC)
        };
        Some(Written { parts, at: self.place(body) })
    }

    pub(super) fn parts(&self, node: Node, is_quoted: bool) -> Vec<Part> {
        self.deeper(|| self.lower_parts(node, is_quoted)).unwrap_or_default()
    }

    fn lower_parts(&self, node: Node, is_quoted: bool) -> Vec<Part> {
        let inner = children(node);
        let (start, end) = (node.start_byte(), node.end_byte());

        let part = match node.kind() {
            "command_name" | "concatenation" | "translated_string" => {
                return inner.iter().flat_map(|part| self.parts(*part, is_quoted)).collect();
            }
            "string" => {
                return self.interpolated(node, start + 1..end.saturating_sub(1), IN_QUOTES);
            }
            "raw_string" => Part::Text(self.between(start + 1, end - 1).into()),
            "ansi_c_string" => Part::Text(with_escapes(self.between(start + 2, end - 1))),
            "simple_expansion" | "expansion" => self.expansion(node, &inner, is_quoted),
            "command_substitution" => Part::Output { statement: self.sequence(&inner), is_quoted },
            "process_substitution" => Part::Process(self.sequence(&inner)),
            "ERROR" => Part::Output { statement: self.statement(node), is_quoted },
            "word" | "number" | "test_operator" | "extglob_pattern" if inner.is_empty() => {
                Part::Text(bare(self.bytes(node)))
            }
            _ if !node.is_named() => Part::Text(bare(self.bytes(node))),
            "arithmetic_expansion" => Part::Assigns(changed_by_arithmetic(self.bytes(node))),
            _ => Part::Unknown,
        };
        vec![part]
    }

    /// The text in `range`, around the expansions among the children of `node`.
    fn interpolated(&self, node: Node, range: Range<usize>, escaped: &[u8]) -> Vec<Part> {
        let mut parts = Vec::new();
        let add_text = |parts: &mut Vec<Part>, start: usize, end: usize| {
            if start < end {
                parts.push(Part::Text(unescape(self.between(start, end), escaped)));
            }
        };

        let mut at = range.start;
        for inner in children(node) {
            if !inner.is_named() || inner.kind().ends_with("_content") {
                continue;
            }
            // The grammar counts the blanks before an expansion as part of it.
            let bytes = self.bytes(inner).iter();
            let blanks = bytes.take_while(|byte| byte.value.is_ascii_whitespace()).count();
            add_text(&mut parts, at, inner.start_byte() + blanks);
            parts.extend(self.parts(inner, true));
            at = inner.end_byte();
        }
        add_text(&mut parts, at, range.end);

        // `""` is a word, though `"$@"` may be none.
        if parts.is_empty() {
            parts.push(Part::Text(Vec::new()));
        }
        parts
    }
}

/// Makes a leading `~` stand for the home folder.
pub(super) fn expand_tilde(parts: &mut [Part]) {
    if let Some(Part::Text(text)) = parts.first_mut()
        && let [tilde, rest @ ..] = &mut text[..]
        && tilde.is(b'~')
    {
        let is_own = rest.first().is_none_or(|next| next.is(b'/'));
        tilde.kind = if is_own { Kind::Environment } else { Kind::Unknown };
    }
}

/// Text outside quotes, in which the shell may expand patterns.
pub(super) fn bare(bytes: &[Byte]) -> Vec<Byte> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut rest = bytes.iter().copied().skip_while(|byte| byte.is(b'\n'));
    while let Some(byte) = rest.next() {
        if byte.is(b'\\') {
            text.extend(rest.next().filter(|next| !next.is(b'\n')));
        } else if byte.kind == Kind::Plain && b"*?{}".contains(&byte.value) {
            text.push(Byte { kind: Kind::Pattern, ..byte });
        } else {
            text.push(byte);
        }
    }
    text
}

fn unescape(bytes: &[Byte], escaped: &[u8]) -> Vec<Byte> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut rest = bytes.iter().copied().peekable();
    while let Some(byte) = rest.next() {
        let is_escaped = |next: &Byte| byte.is(b'\\') && escaped.iter().any(|it| next.is(*it));
        match rest.next_if(is_escaped) {
            Some(next) if next.is(b'\n') => {}
            Some(next) => text.push(next),
            None => text.push(byte),
        }
    }
    text
}
