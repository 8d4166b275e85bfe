//! Runs the parser, and lowers what it gives.

use std::ops::Range;

use shuck_ast::Span;
use shuck_parser::parser::{ParseResult, Parser, ShellDialect, ShellProfile};

use super::mask::{for_parser, without_stray_braces};
use super::tree::{Form, Statement};
use crate::limits;
use crate::shell::Dialect;
use crate::shell::source::{Byte, place};

/// The parser may use 1.5 MiB of stack before it gives up.
const PARSER_STACK: usize = 1792 << 10;
/// The parser's limits have no error type of their own, only these words in their messages.
const LIMIT_WORDS: [&str; 3] = ["too deep", "too long", "fuel"];

pub struct Parsed {
    pub program: Statement,
    /// The spans of its comments.
    pub comments: Vec<Range<usize>>,
    /// The offsets of each `$$NAME` and `$$(` that the shell expands.
    pub doubled_dollars: Vec<usize>,
}

/// Turns the parser's tree into ours.
pub(super) struct Lowering<'t> {
    pub bytes: &'t [Byte],
    /// What the parser was given, with one character for each of `bytes`.
    pub text: &'t str,
    pub dialect: Dialect,
    pub depth: usize,
    pub comments: Vec<Range<usize>>,
    pub doubled_dollars: Vec<usize>,
    /// The first fault that the parser let through and the shell does not.
    pub fault: Option<(Range<usize>, String)>,
    pub is_too_deep: bool,
}

/// The steps that parsing takes. The parser reads a nested expansion once for each level, and
/// may read a `$(...)` twice for each `${...}` around it. Inside a `${` that it finds unclosed, every
/// level of any kind multiplies its work by about 1.7.
pub fn cost(bytes: &[Byte]) -> usize {
    // What would close each construct that is open. Quotes count only inside an expansion.
    let mut open: Vec<u8> = Vec::new();
    let (mut braces, mut reads, mut before) = (0_usize, 0_usize, 0);

    // Only the last byte of each run can open or close something.
    let is_mark =
        |byte: &Byte| matches!(byte.value, b'\\' | b'{' | b'}' | b'(' | b')' | b'"' | b'\'');
    for run in bytes.split_inclusive(is_mark) {
        let [plain @ .., Byte { value, .. }] = run else { continue };
        let value = *value;
        before = plain.last().map_or(before, |last| last.value);

        let doublings = match braces {
            0 => 0,
            _ => braces.max(open.len() * 3 / 4),
        };
        let reads_of_a_byte = 16 + open.len() + (1 << doublings.min(30));
        reads = reads.saturating_add(run.len().saturating_mul(reads_of_a_byte));
        match (before, value) {
            (b'\\', _) => {}
            _ if open.last() == Some(&value) => braces -= usize::from(open.pop() == Some(b'}')),
            (b'$', b'{') => {
                open.push(b'}');
                braces += 1;
            }
            (b'$', b'(') => open.push(b')'),
            (_, b'(') if open.last() == Some(&b')') => open.push(b')'),
            (_, b'"' | b'\'') if open.last().is_some_and(|last| b")}".contains(last)) => {
                open.push(value)
            }
            _ => {}
        }
        before = if before == b'\\' { 0 } else { value };
    }
    20 + reads / 128
}

/// `None` if the text is nested too deeply.
pub fn parse(bytes: &[Byte], dialect: Dialect) -> Option<Parsed> {
    parse_at_depth(bytes, dialect, 0)
}

pub(super) fn parse_at_depth(bytes: &[Byte], dialect: Dialect, depth: usize) -> Option<Parsed> {
    stacker::maybe_grow(PARSER_STACK, 2 * PARSER_STACK, || {
        let mut text = for_parser(bytes);
        let mut result = run_parser(&text);

        // The parser takes the brace of `${name}}` or `a}` for the end of a group.
        if !result.diagnostics.is_empty()
            && let Some(masked) = without_stray_braces(&text)
        {
            (result, text) = (run_parser(&masked), masked);
        }

        let mut messages = result.diagnostics.iter().map(|found| found.message.as_str());
        if messages.any(|message| LIMIT_WORDS.iter().any(|words| message.contains(words))) {
            return None;
        }

        let mut lowering = Lowering {
            bytes,
            text: &text,
            dialect,
            depth,
            comments: Vec::new(),
            doubled_dollars: Vec::new(),
            fault: None,
            is_too_deep: false,
        };
        let mut statements = lowering.statements(&result.file.body);

        let refusal = result.diagnostics.first();
        let refusal = refusal.map(|found| (lowering.span(found.span), found.message.clone()));
        let faults = refusal.into_iter().chain(lowering.fault.take());
        if let Some((span, message)) = faults.min_by_key(|(span, _)| span.start) {
            lowering.end_at_fault(&mut statements, span, &message);
        }

        let program = Statement { form: Form::Sequence(statements), span: 0..bytes.len() };
        let Lowering { comments, doubled_dollars, is_too_deep, .. } = lowering;
        if is_too_deep { None } else { Some(Parsed { program, comments, doubled_dollars }) }
    })
}

/// shuck's POSIX mode refuses what dash only fails to find, such as `[[`. So dash's own refusals are
/// found while lowering.
fn run_parser(text: &str) -> ParseResult {
    let (profile, fuel) = (ShellProfile::native(ShellDialect::Bash), 1000 + 4 * text.len());
    Parser::with_limits_and_profile(text, limits::SHELL_NESTING, fuel, profile).parse()
}

impl Lowering<'_> {
    pub fn span(&self, span: Span) -> Range<usize> {
        let end = span.end.offset().min(self.bytes.len());
        span.start.offset().min(end)..end
    }

    pub fn slice(&self, span: &Range<usize>) -> &[Byte] {
        self.bytes.get(span.clone()).unwrap_or_default()
    }

    pub fn written(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// The place of a span in the source.
    pub fn at(&self, span: &Range<usize>) -> Range<usize> {
        match self.slice(span) {
            [] => {
                let near = self.bytes.get(span.start).or(self.bytes.last());
                near.map_or(0..0, |near| near.at as usize..near.at as usize)
            }
            bytes => place(bytes),
        }
    }

    pub fn refuse(&mut self, span: Range<usize>, message: impl Into<String>) {
        if self.fault.as_ref().is_none_or(|(first, _)| span.start < first.start) {
            self.fault = Some((span, message.into()));
        }
    }

    /// Notes syntax that bash has and dash refuses.
    pub fn needs_bash(&mut self, span: Range<usize>, what: &str) {
        if self.dialect == Dialect::Dash {
            self.refuse(span, format!("dash has no {what}"));
        }
    }

    /// The next index that is in no blank, separator or comment.
    pub fn skip_blanks(&self, from: usize) -> usize {
        let mut rest = self.text.get(from..).unwrap_or_default();
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\n', ';', '&']);
            let Some(comment) = rest.strip_prefix('#') else { return self.text.len() - rest.len() };
            rest = comment.split_once('\n').map_or("", |(_, later)| later);
        }
    }

    /// Runs one more level of lowering, unless that is too deep.
    pub fn deeper<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= limits::SHELL_NESTING {
            self.is_too_deep = true;
            return None;
        }
        self.depth += 1;
        let lowered = stacker::maybe_grow(256 << 10, 1 << 20, || lower(self));
        self.depth -= 1;
        Some(lowered)
    }
}
