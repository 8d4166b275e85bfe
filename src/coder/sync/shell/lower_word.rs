//! From the parser's tree to our words, with quotes and escapes removed.

use std::ops::Range;

use tree_sitter::Node;

use super::lower::{Lowering, children};
use super::tree::{Part, Statement, Word};
use super::{Byte, HOLE, string};

/// What a backslash escapes in double quotes and in a heredoc. Outside quotes it escapes everything.
const IN_QUOTES: &[u8] = b"$`\"\\\n";
const IN_HEREDOC: &[u8] = b"$`\\\n";

impl Lowering<'_> {
    /// Where a node is in the script.
    pub(super) fn place(&self, node: Node) -> Range<usize> {
        let bytes = self.bytes(node);
        bytes
            .first()
            .zip(bytes.last())
            .map_or(0..0, |(first, last)| first.at as usize..last.at as usize + 1)
    }

    pub(super) fn has_line_break(&self, before: Node, after: Node) -> bool {
        let gap = string(self.between(before.end_byte(), after.start_byte())).replace("\\\n", "");
        gap.contains('\n') || self.bytes(after).first().is_some_and(|byte| byte.value == b'\n')
    }

    pub(super) fn words(&self, nodes: &[Node]) -> Vec<Word> {
        // The grammar ends a word at a continuation, and the shell does not.
        let touch =
            |a: &Node, b: &Node| string(self.between(a.end_byte(), b.start_byte())) == "\\\n";
        let word = |nodes: &[Node]| Word {
            parts: nodes.iter().flat_map(|node| self.parts(*node, false)).collect(),
            at: self.place(nodes[0]).start..self.place(nodes[nodes.len() - 1]).end,
        };
        nodes.chunk_by(touch).map(word).collect()
    }

    /// The words of `[ ... ]` or `[[ ... ]]`, brackets and operators included.
    pub(super) fn test_words(&self, node: Node) -> Vec<Word> {
        if node.kind() != "test_command" && !node.kind().ends_with("_expression") {
            return self.words(&[node]);
        }
        let inner = || children(node).into_iter().flat_map(|part| self.test_words(part)).collect();
        self.deeper(inner).unwrap_or_default()
    }

    pub(super) fn heredoc(&self, parts: &[Node]) -> Option<Word> {
        let find = |kind: &str| parts.iter().copied().find(|part| part.kind() == kind);
        let (marker, body) = (find("heredoc_start")?, find("heredoc_body")?);
        let parts = match string(self.bytes(marker)).contains(['\'', '"', '\\']) {
            true => vec![Part::Text(self.bytes(body).into())],
            false => self.interpolated(body, body.byte_range(), IN_HEREDOC),
        };
        Some(Word { parts, at: self.place(body) })
    }

    fn parts(&self, node: Node, is_quoted: bool) -> Vec<Part> {
        self.deeper(|| self.lower_parts(node, is_quoted)).unwrap_or_default()
    }

    fn lower_parts(&self, node: Node, is_quoted: bool) -> Vec<Part> {
        let (bytes, inner) = (self.bytes(node), children(node));
        let (start, end) = (node.start_byte(), node.end_byte());
        let variable =
            |name: &Node, default| match self.bytes(*name).iter().all(|byte| byte.is_known()) {
                true => Part::Variable { name: string(self.bytes(*name)), default, is_quoted },
                false => Part::Unknown,
            };
        match (node.kind(), &inner[..]) {
            ("command_name" | "concatenation" | "translated_string", _) => {
                inner.iter().flat_map(|part| self.parts(*part, is_quoted)).collect()
            }
            ("raw_string", _) => vec![Part::Text(self.between(start + 1, end - 1).into())],
            ("ansi_c_string", _) if bytes.iter().all(|byte| byte.value != b'\\') => {
                vec![Part::Text(self.between(start + 2, end - 1).into())]
            }
            ("string", _) => self.interpolated(node, start + 1..end.saturating_sub(1), IN_QUOTES),
            ("simple_expansion", [_, name]) | ("expansion", [_, name, _])
                if name.kind().ends_with("variable_name") =>
            {
                vec![variable(name, None)]
            }
            ("expansion", [_, name, operator, default @ .., _]) if operator.kind() == ":-" => {
                let parts = default.iter().flat_map(|part| self.parts(*part, true)).collect();
                vec![variable(name, Some(Word { parts, at: self.place(node) }))]
            }
            ("command_substitution" | "process_substitution", _) => {
                vec![Part::Output(self.sequence(&inner))]
            }
            // An array may hold a command, which we cannot follow.
            ("array" | "ansi_c_string", _) if super::mentions_sync(&string(bytes)) => {
                vec![Part::Output(Statement::Unreadable(bytes.into()))]
            }
            ("ERROR", _) => vec![Part::Output(self.statement(node))],
            ("word" | "number" | "test_operator" | "extglob_pattern" | "regex", []) => {
                vec![bare(bytes)]
            }
            _ if !node.is_named() => vec![bare(bytes)],
            _ => vec![Part::Unknown],
        }
    }

    /// The text in `range`, around the expansions among the children of `node`.
    fn interpolated(&self, node: Node, range: Range<usize>, escaped: &[u8]) -> Vec<Part> {
        let text = |start, end| Part::Text(unescape(self.between(start, end), Some(escaped)));
        let (mut parts, mut at) = (Vec::new(), range.start);
        for inner in children(node)
            .into_iter()
            .filter(|inner| inner.is_named() && !inner.kind().ends_with("_content"))
        {
            // The grammar counts the blanks before an expansion as part of it.
            let blanks = self
                .bytes(inner)
                .iter()
                .take_while(|byte| byte.value.is_ascii_whitespace())
                .count();
            parts.push(text(at, inner.start_byte() + blanks));
            parts.extend(self.parts(inner, true));
            at = inner.end_byte();
        }
        parts.push(text(at, range.end));
        parts
    }
}

/// A word without quotes, which is unknown if the shell may expand it as a pattern.
fn bare(bytes: &[Byte]) -> Part {
    let is_pattern = bytes.iter().any(|byte| b"*?{".contains(&byte.value));
    match is_pattern && bytes.iter().all(|byte| byte.value != HOLE) {
        true => Part::Unknown,
        false => Part::Text(unescape(
            &bytes[bytes.iter().take_while(|byte| byte.value == b'\n').count()..],
            None,
        )),
    }
}

fn unescape(bytes: &[Byte], escaped: Option<&[u8]>) -> Vec<Byte> {
    let mut plain = Vec::with_capacity(bytes.len());
    let mut rest = bytes.iter().copied().peekable();
    while let Some(byte) = rest.next() {
        let is_escaped = |next: &Byte| {
            byte.value == b'\\' && escaped.is_none_or(|only| only.contains(&next.value))
        };
        match rest.next_if(is_escaped) {
            Some(next) => plain.extend((next.value != b'\n').then_some(next)),
            None => plain.push(byte),
        }
    }
    plain
}
