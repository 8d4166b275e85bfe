//! From the parser's tree to our expansions of variables.

use tree_sitter::Node;

use super::lower::Lowering;
use super::lower_word::{bare, expand_tilde};
use super::tree::{Expansion, Operation, Part, Subscript, Written};
use crate::shell::source::{Byte, place, spell};

impl Lowering<'_> {
    /// `$name` or `${...}`. A form that we do not follow is unknown.
    pub(super) fn expansion(&self, node: Node, inner: &[Node], is_quoted: bool) -> Part {
        let inside = match inner {
            [_, name] => std::slice::from_ref(name),
            [_, inside @ .., _] => inside,
            _ => &[],
        };
        let lowered = match inside {
            [name] => self.variable(*name, Operation::None, is_quoted),
            [hash, name] if hash.kind() == "#" => {
                self.variable(*name, Operation::Length, is_quoted)
            }
            [name, operator, ..] if matches!(operator.kind(), ":=" | "=") => {
                Some(Part::Assigns(vec![spell(self.bytes(*name))]))
            }
            [name, operator, operands @ ..] => self
                .operation(node, *operator, operands, is_quoted)
                .and_then(|operation| self.variable(*name, operation, is_quoted)),
            [] => None,
        };
        lowered.unwrap_or(Part::Unknown)
    }

    fn variable(&self, node: Node, operation: Operation, is_quoted: bool) -> Option<Part> {
        if !self.bytes(node).iter().all(|byte| byte.is_known()) {
            return None;
        }
        let (name, index) = match node.kind() {
            "subscript" => (self.field_text(node, "name"), self.field_text(node, "index")),
            "variable_name" | "special_variable_name" => (spell(self.bytes(node)), "0".into()),
            _ => return None,
        };
        let subscript = match (name.as_str(), index.as_str()) {
            ("@", _) | (_, "@") => Subscript::Each,
            ("*", _) | (_, "*") => Subscript::Joined,
            (_, number) => Subscript::One(number.parse().ok()?),
        };
        Some(Part::Variable(Box::new(Expansion { name, subscript, operation, is_quoted })))
    }

    fn operation(
        &self,
        whole: Node,
        operator: Node,
        operands: &[Node],
        is_quoted: bool,
    ) -> Option<Operation> {
        let sign = spell(self.bytes(operator));
        let has_colon = sign.starts_with(':');
        let word = || {
            let mut parts: Vec<Part> =
                operands.iter().flat_map(|part| self.parts(*part, is_quoted)).collect();
            expand_tilde(&mut parts);
            Written { parts, at: self.place(whole) }
        };
        // The grammar does not take patterns apart, so they are read from the text.
        let rest = self.between(operator.end_byte(), whole.end_byte().saturating_sub(1));

        Some(match sign.as_str() {
            ":-" | "-" => Operation::Default { word: word(), has_colon },
            ":+" | "+" => Operation::Alternative { word: word(), has_colon },
            ":?" | "?" => Operation::None,
            "#" | "##" | "%" | "%%" => Operation::Trim {
                pattern: operand(rest)?,
                is_suffix: sign.starts_with('%'),
                is_longest: sign.len() == 2,
            },
            "/" | "//" | "/#" | "/%" => {
                let is_slash =
                    |at: &usize| rest[*at].is(b'/') && (*at == 0 || !rest[at - 1].is(b'\\'));
                let slash = (0..rest.len()).find(is_slash).unwrap_or(rest.len());
                Operation::Replace {
                    pattern: operand(&rest[..slash])?,
                    with: operand(rest.get(slash + 1..).unwrap_or_default())?,
                    mode: sign.as_bytes().get(1).copied(),
                }
            }
            _ => return None,
        })
    }
}

/// A pattern or a replacement that is plain text, one quoted text, or one variable.
fn operand(bytes: &[Byte]) -> Option<Written> {
    let is_special = |byte: &Byte| b"$`'\"".iter().any(|special| byte.is(*special));
    let part = match bytes {
        _ if !bytes.iter().any(is_special) => Part::Text(bare(bytes)),
        [open, inside @ .., close]
            if (open.is(b'\'') || open.is(b'"'))
                && close.value == open.value
                && !inside.iter().any(is_special) =>
        {
            Part::Text(inside.into())
        }
        _ => {
            let text = spell(bytes);
            let name = text.trim_matches('"').strip_prefix('$')?.trim_matches(['{', '}']);
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                return None;
            }
            Part::Variable(Box::new(Expansion {
                name: name.into(),
                subscript: Subscript::One(0),
                operation: Operation::None,
                is_quoted: true,
            }))
        }
    };
    Some(Written { parts: vec![part], at: place(bytes) })
}
