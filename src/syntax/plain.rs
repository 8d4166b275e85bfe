//! Lines such as `name = "text"` and `id = a.b.c`, which are most of a template.
//!
//! The parser takes some 10,000 instructions for each, so they are hidden from it and lowered straight from the text.

use std::ops::Range;

use super::lower::Lowering;
use super::mask::{Masked, hide};
use super::problem::Problem;
use super::tree::{Attribute, Expr, ExprKind, Step, StepKind};

pub(super) struct PlainLine {
    pub name: Range<usize>,
    value: Range<usize>,
}

/// The masked copy without its plain lines, and those lines in order.
pub(super) fn abridge(source: &str, masked: &Masked) -> (String, Vec<PlainLine>) {
    let (mut copy, mut lines, mut stretches) = (masked.text.clone().into_bytes(), Vec::new(), Vec::new());
    for range in &masked.attribute_lines {
        let Some(line) = PlainLine::find(source, masked, range.clone()) else { continue };
        lines.push(line);
        match stretches.last_mut() {
            Some(Range { end, .. }) if *end + 1 == range.start => *end = range.end,
            _ => stretches.push(range.clone()),
        }
    }
    stretches.into_iter().for_each(|stretch| hide(&mut copy[stretch]));
    (String::from_utf8(copy).unwrap_or_default(), lines)
}

impl PlainLine {
    fn find(source: &str, masked: &Masked, line: Range<usize>) -> Option<Self> {
        let text = masked.text.as_bytes();
        let end_of = |start: usize, goes_on: fn(u8) -> bool| {
            start + text[start..line.end].iter().take_while(|&&byte| goes_on(byte)).count()
        };
        let after_spaces = |at| end_of(at, |byte| byte == b' ');
        let name = after_spaces(line.start);
        let name = name..end_of(name, is_name_byte);
        let equals = after_spaces(name.end);
        if !is_name(&source[name.clone()]) || text[equals] != b'=' {
            return None;
        }
        let start = after_spaces(equals + 1);
        let end = match masked.templates.get(&start) {
            Some(template) => start + masked.text[start..].find(']').filter(|_| template.is_text())? + 1,
            None => Some(end_of(start, |byte| is_name_byte(byte) || byte == b'.'))
                .filter(|&end| is_digits(&source[start..end]) || is_dotted(&source[start..end]))?,
        };
        (after_spaces(end) == line.end).then_some(Self { name, value: start..end })
    }

    pub fn lower(&self, lowering: &Lowering) -> Result<Attribute, Problem> {
        let kind = match (lowering.templates.get(&self.value.start), &lowering.text[self.value.clone()]) {
            (Some(template), _) => template.lower(lowering, Vec::new())?,
            (None, "null") => ExprKind::Null,
            (None, word @ ("true" | "false")) => ExprKind::Bool(word == "true"),
            (None, digits) if is_digits(digits) => ExprKind::Number(digits.into()),
            (None, dotted) => self.reference(lowering, dotted),
        };
        Ok(Attribute {
            name: lowering.text[self.name.clone()].into(),
            name_span: (lowering.locate)(self.name.clone()),
            value: Expr { span: (lowering.locate)(self.value.clone()), kind },
        })
    }

    fn reference(&self, lowering: &Lowering, dotted: &str) -> ExprKind {
        let Some((root, names)) = dotted.split_once('.') else { return ExprKind::Name(dotted.into()) };
        let mut end = self.value.start + root.len();
        let root = Expr { span: (lowering.locate)(self.value.start..end), kind: ExprKind::Name(root.into()) };
        let steps = names.split('.').map(|name| {
            let dot = end;
            end += 1 + name.len();
            Step { span: (lowering.locate)(dot..end), kind: StepKind::Attribute(name.into()) }
        });
        ExprKind::Traversal(Box::new(root), steps.collect())
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && word.bytes().all(is_name_byte)
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_dotted(word: &str) -> bool {
    word.split('.').all(is_name) && !matches!(word.split_once('.'), Some(("true" | "false" | "null", _)))
}
