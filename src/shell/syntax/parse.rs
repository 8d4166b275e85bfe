//! Runs the parser, and decides whether what it refuses is a fault of the script.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use shuck_ast::Span;
use shuck_parser::parser::{ParseResult, Parser, ShellDialect, ShellProfile};

use super::tree::{Form, Statement};
use crate::limits;
use crate::shell::flags::is_listed;
use crate::shell::source::{Byte, Kind, place, spell};
use crate::shell::{Dialect, SyntaxError};

/// The parser may use 1.5 MiB of stack before it gives up.
const PARSER_STACK: usize = 1792 << 10;
/// The parser's limits have no error type of their own, only these words in their messages.
const LIMIT_WORDS: [&str; 3] = ["too deep", "too long", "fuel"];
/// The reserved words with which no command starts.
const CLOSING_WORDS: &str = "then else elif fi do done in esac } ]]";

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
/// may read a `$(...)` twice for each `${...}` around it.
pub fn cost(bytes: &[Byte]) -> usize {
    // What would close each construct that is open. Quotes count only inside an expansion.
    let mut open: Vec<u8> = Vec::new();
    let (mut braces, mut reads, mut before) = (0_u32, 0_usize, 0);

    // Only the last byte of each run can open or close something.
    let is_mark =
        |byte: &Byte| matches!(byte.value, b'\\' | b'{' | b'}' | b'(' | b')' | b'"' | b'\'');
    for run in bytes.split_inclusive(is_mark) {
        let [plain @ .., Byte { value, .. }] = run else { continue };
        let value = *value;
        before = plain.last().map_or(before, |last| last.value);

        let reads_of_a_byte = 16 + open.len() + (1 << braces.min(30));
        reads = reads.saturating_add(run.len().saturating_mul(reads_of_a_byte));
        match (before, value) {
            (b'\\', _) => {}
            _ if open.last() == Some(&value) => braces -= u32::from(open.pop() == Some(b'}')),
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

/// Masks each brace that is part of a word and has no partner. `None` if there is none.
fn without_stray_braces(text: &str) -> Option<String> {
    let mut masked = text.as_bytes().to_vec();
    let mut open = Vec::new();
    for (index, value) in text.bytes().enumerate() {
        let (before, after) = (masked[..index].last().copied(), masked.get(index + 1).copied());
        let is_alone = before.is_none_or(ends_word) && after.is_none_or(ends_word);
        let is_quoted =
            before == Some(b'\\') || (before == after && matches!(after, Some(b'"' | b'\'')));
        match value {
            b'{' if !is_alone && !is_quoted => open.push(index),
            b'}' if !is_alone && open.is_empty() => masked[index] = b'.',
            b'}' => _ = open.pop(),
            _ => {}
        }
    }
    for index in open.into_iter().filter(|index| !text[..*index].ends_with('$')) {
        masked[index] = b'.';
    }
    String::from_utf8(masked).ok().filter(|masked| masked != text)
}

fn ends_word(value: u8) -> bool {
    b" \t\n;&|()<>".contains(&value)
}

/// All that is special to a shell is ASCII. What is not known is a letter, so that it is a word or
/// a part of one. So is the first dollar of `$$NAME`, which makes the parser tell us whether the
/// shell would expand the rest.
fn for_parser(bytes: &[Byte]) -> String {
    let character = |byte: &Byte| match byte.value {
        _ if !byte.is_known() && byte.kind != Kind::Pattern => b'x',
        0 | 0x80.. => b'.',
        value => value,
    };
    let mut text: Vec<u8> = bytes.iter().map(character).collect();

    let pairs: Vec<usize> = memchr::memmem::find_iter(&text, "$$").collect();
    let assigned = LazyCell::new(|| assigned_names(bytes));
    for index in pairs {
        // `$$_log` and `$$$NAME` are how people do use the process id, unless `_log` is a variable.
        let (before, rest) = (index.checked_sub(1).map(|at| bytes[at]), &bytes[index + 2..]);
        let is_doubled = match rest.first().filter(|next| next.is_known()).map(|next| next.value) {
            _ if before.is_some_and(|before| before.is(b'\\') || before.is(b'$')) => false,
            Some(b'_') => rest
                .split(|byte| !is_in_name(byte))
                .next()
                .is_some_and(|name| assigned.contains(&spell(name))),
            next => next.is_some_and(|next| next.is_ascii_alphabetic() || b"({".contains(&next)),
        };
        if is_doubled {
            text[index] = b'.';
        }
    }
    String::from_utf8(text).unwrap_or_default()
}

/// The words that stand before `=`.
fn assigned_names(bytes: &[Byte]) -> FxHashSet<String> {
    let words = bytes.split_inclusive(|byte| !is_in_name(byte)).filter_map(<[Byte]>::split_last);
    words.filter(|(end, _)| end.is(b'=')).map(|(_, name)| spell(name)).collect()
}

fn is_in_name(byte: &Byte) -> bool {
    byte.value.is_ascii_alphanumeric() || byte.value == b'_'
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

    /// A shell runs its script line by line, up to the first line that it cannot parse.
    fn end_at_fault(&self, statements: &mut Vec<Statement>, span: Range<usize>, message: &str) {
        let line_start = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        statements.retain(|statement| statement.span.end <= line_start);

        let start = statements.last().map_or(0, |last| last.span.end);
        let unread = &self.bytes[start..];
        let error = (self.is_proven(&span) && self.is_shells_too(&span, message)).then(|| {
            // Where the text ends too early, the place to look is where the statement starts.
            let is_unclosed =
                message.starts_with("expected '") && span.end >= self.text.trim_end().len();
            let first = self.skip_blanks(start);
            let first_line = self.text[first..].find('\n').map_or(self.text.len(), |at| first + at);
            let span = if is_unclosed || span.is_empty() { first..first_line } else { span };

            let message = message.trim_start_matches("syntax error: ").into();
            SyntaxError { at: self.at(&span), message, dialect: self.dialect }
        });

        let form = Form::Unreadable(unread.into(), error);
        statements.push(Statement { form, span: start..self.bytes.len() });
    }

    /// Unknown text can bring a keyword where a command may start, and a quote anywhere.
    fn is_proven(&self, fault: &Range<usize>) -> bool {
        let lines = self.bytes.split_inclusive(|byte| byte.is(b'\n'));
        let mut line_start = 0;
        for line in lines {
            let is_at_fault = line_start <= fault.end && fault.start < line_start + line.len();
            line_start += line.len();

            let mut before = b';';
            for byte in line.iter().filter(|byte| !byte.value.is_ascii_whitespace()) {
                if byte.is_hole() && (is_at_fault || b";&|".contains(&before)) {
                    return false;
                }
                before = byte.value;
            }
        }
        self.dialect != Dialect::Other
    }

    /// The parser reserves more words than the shells do, and in more places. A word is reserved only
    /// where a command starts: <https://www.gnu.org/software/bash/manual/html_node/Reserved-Words.html>.
    fn is_shells_too(&self, fault: &Range<usize>, message: &str) -> bool {
        let (before, rest) = self.text.split_at(fault.start);
        let before = before.rsplit('\n').next().unwrap_or(before);
        let rest = rest.split('\n').next().unwrap_or(rest);

        let word =
            rest.split(|next| u8::try_from(next).is_ok_and(ends_word)).next().unwrap_or(rest);
        let command = before.rsplit([';', '&', '|']).next().unwrap_or(before);
        let is_in_dash = self.dialect == Dialect::Dash;
        let has_test = [before, rest].iter().any(|text| text.contains("[[") || text.contains("]]"));

        match message.trim_start_matches("syntax error: ") {
            text if text.starts_with("dash") => true,
            // For dash, `[[` is a command like any other.
            text if is_in_dash && (has_test || text.contains("conditional")) => false,
            _ if word.starts_with(['"', '\'', '`', '$']) => true,
            "expected command after !" => is_in_dash || is_listed(CLOSING_WORDS, word),
            _ if word.is_empty() || word.starts_with('#') => true,
            "expected word" => false,
            "expected 'do'" => word != "{",
            text if text.starts_with("expected command") => {
                let starts_command =
                    command.bytes().last().is_none_or(ends_word) && !command.contains('=');
                is_listed(CLOSING_WORDS, word) && starts_command && !self.has_split_word()
            }
            _ => true,
        }
    }

    /// The parser does not join a reserved word that goes on in the next line.
    fn has_split_word(&self) -> bool {
        let is_letter = |next: char| next.is_ascii_lowercase();
        let mut sides = self.text.split("\\\n").zip(self.text.split("\\\n").skip(1));
        sides.any(|(first, second)| first.ends_with(is_letter) && second.starts_with(is_letter))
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
