//! Lines such as `name = "text"` and `id = a.b.c`, and the blocks that have no others: most of a template.
//!
//! The parser takes thousands of instructions for each, so they are hidden from it and lowered straight from the text.

use std::ops::Range;

use super::lower::Lowering;
use super::mask::{Masked, hide, is_name_byte};
use super::problem::Problem;
use super::tree::{Attribute, Block, Body, Expr, ExprKind, Step, StepKind};

pub(super) struct Plain {
    /// From the start of its first line to the end of its last.
    pub lines: Range<usize>,
    name: Range<usize>,
    rest: Rest,
}

enum Rest {
    Value(Range<usize>),
    Block { labels: Vec<Range<usize>>, items: Vec<Plain>, end: usize },
}

/// The masked copy without its plain items, and those items in order.
pub(super) fn abridge(source: &str, masked: &Masked) -> (String, Vec<Plain>) {
    let mut found = Vec::new();
    for lines in &masked.item_lines {
        let plain = Scan { source, masked, lines: lines.clone() }.item(&mut found);
        found.extend(plain);
    }
    let mut copy = masked.text.clone().into_bytes();
    for run in found.chunk_by(|a, b| is_blank(&masked.text[a.lines.end..b.lines.start])) {
        hide(&mut copy[run[0].lines.start..run[run.len() - 1].lines.end]);
    }
    (String::from_utf8(copy).unwrap_or_default(), found)
}

struct Scan<'a> {
    source: &'a str,
    masked: &'a Masked,
    lines: Range<usize>,
}

impl Scan<'_> {
    /// `found` ends with the plain items inside this one, which a plain block takes for its own.
    fn item(&self, found: &mut Vec<Plain>) -> Option<Plain> {
        let start = self.after_spaces(self.lines.start);
        let name = start..self.end_of(start, is_name_byte);
        let next =
            Some(self.after_spaces(name.end)).filter(|_| is_name(&self.source[name.clone()]))?;
        let rest = if self.has(next, b'=') {
            self.value(self.after_spaces(next + 1))
        } else {
            self.block(next, found)
        };
        Some(Plain { lines: self.lines.clone(), name, rest: rest? })
    }

    fn value(&self, start: usize) -> Option<Rest> {
        let end = match self.masked.templates.get(&start) {
            Some(template) => {
                start + self.masked.text[start..].find(']').filter(|_| template.is_text())? + 1
            }
            None => Some(self.end_of(start, |byte| is_name_byte(byte) || byte == b'.')).filter(
                |&end| is_digits(&self.source[start..end]) || is_dotted(&self.source[start..end]),
            )?,
        };
        (self.after_spaces(end) == self.lines.end).then_some(Rest::Value(start..end))
    }

    fn block(&self, mut at: usize, found: &mut Vec<Plain>) -> Option<Rest> {
        let mut labels = Vec::new();
        while self.has(at, b'"') {
            let end = Some(self.end_of(at + 1, is_name_byte)).filter(|&end| self.has(end, b'"'))?;
            labels.push(at + 1..end);
            at = self.after_spaces(end + 1);
        }
        let first = found.partition_point(|item| item.lines.start < at);
        let mut gap = Some(at + 1).filter(|_| self.has(at, b'{'))?;
        for item in &found[first..] {
            gap = Some(item.lines.end)
                .filter(|_| is_blank(&self.masked.text[gap..item.lines.start]))?;
        }
        let closing = self.end_of(gap, |byte| byte == b' ' || byte == b'\n');
        let is_whole = self.has(closing, b'}') && self.after_spaces(closing + 1) == self.lines.end;
        is_whole.then(|| Rest::Block { labels, items: found.split_off(first), end: closing + 1 })
    }

    fn has(&self, at: usize, byte: u8) -> bool {
        self.masked.text.as_bytes().get(at) == Some(&byte)
    }

    fn end_of(&self, start: usize, goes_on: impl Fn(u8) -> bool) -> usize {
        let rest = self.masked.text.as_bytes().get(start..self.lines.end).unwrap_or_default();
        start + rest.iter().position(|&byte| !goes_on(byte)).unwrap_or(rest.len())
    }

    fn after_spaces(&self, start: usize) -> usize {
        self.end_of(start, |byte| byte == b' ')
    }
}

impl Plain {
    pub fn add_to(&self, body: &mut Body, lowering: &Lowering) -> Result<(), Problem> {
        let (name, locate) = (lowering.text[self.name.clone()].into(), lowering.locate);
        match &self.rest {
            Rest::Value(range) => {
                let value =
                    Expr { span: locate(range.clone()), kind: value(lowering, range.clone())? };
                body.attributes.push(Attribute {
                    name,
                    name_span: locate(self.name.clone()),
                    value,
                });
            }
            Rest::Block { labels, items, end } => body.blocks.push(Block {
                kind: name,
                labels: labels.iter().map(|label| lowering.text[label.clone()].into()).collect(),
                header: locate(
                    self.name.start..labels.last().map_or(self.name.end, |label| label.end + 1),
                ),
                span: locate(self.name.start..*end),
                body: lowering.finish(Body::default(), &mut &items[..], *end)?,
            }),
        }
        Ok(())
    }
}

fn value(lowering: &Lowering, range: Range<usize>) -> Result<ExprKind, Problem> {
    if let Some(template) = lowering.templates.get(&range.start) {
        return template.lower(lowering, Vec::new());
    }
    let word = &lowering.text[range.clone()];
    let Some((root, names)) = word.split_once('.') else {
        return Ok(match word {
            "null" => ExprKind::Null,
            "true" | "false" => ExprKind::Bool(word == "true"),
            _ if is_digits(word) => ExprKind::Number(word.into()),
            _ => ExprKind::Name(word.into()),
        });
    };
    let mut end = range.start + root.len();
    let root =
        Expr { span: (lowering.locate)(range.start..end), kind: ExprKind::Name(root.into()) };
    let steps = names.split('.').map(|name| {
        let dot = end;
        end += 1 + name.len();
        Step { span: (lowering.locate)(dot..end), kind: StepKind::Attribute(name.into()) }
    });
    Ok(ExprKind::Traversal(Box::new(root), steps.collect()))
}

fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| byte == b' ' || byte == b'\n')
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.bytes().all(is_name_byte)
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_dotted(word: &str) -> bool {
    word.split('.').all(is_name)
        && !matches!(word.split_once('.'), Some(("true" | "false" | "null", _)))
}
