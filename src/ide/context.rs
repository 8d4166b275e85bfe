//! What is being typed at the cursor, judged from the text before it, which need not parse.

use std::ops::Range;

use crate::coder::SCRIPT;
use crate::syntax::TokenKind::{LineEnd, Mark, Name, Quoted};
use crate::syntax::{Opening, Scan, Token, TokenKind, is_name_character};
use crate::terraform::opens_top_level_block;

#[derive(Debug, PartialEq, Eq)]
pub enum Wanted<'a> {
    /// With its side, if it is in a rule.
    Selector(Option<Side>),
    Requires,
    Phase,
    /// A whole `coder_script_order` block.
    Source,
    /// The first label of a `data` block.
    SourceType,
    Rule,
    /// One of a rule's, other than these.
    Argument(Vec<&'a str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Run,
    After,
}

/// The place that a completion fills.
#[derive(Debug, PartialEq, Eq)]
pub struct Slot<'a> {
    pub wanted: Wanted<'a>,
    /// The text to replace.
    pub range: Range<usize>,
    /// What must go around the content of a string.
    pub before: &'static str,
    pub after: &'static str,
}

/// An open bracket.
struct Frame<'a> {
    opening: u8,
    start: usize,
    /// The block's header, or the key of which it is the value.
    words: Vec<&'a str>,
    /// The argument or key whose value is being written in it.
    key: Option<&'a str>,
    /// It picks an element, as in `local.names[`.
    is_index: bool,
}

/// The brackets that are open at some point in a text, outermost first.
struct Frames<'a> {
    text: &'a str,
    is_json: bool,
    open: Vec<Frame<'a>>,
}

pub fn slot_at(text: &str, offset: usize, is_json: bool) -> Option<Slot<'_>> {
    let scan = if is_json { Scan::of_json(text) } else { Scan::of_code(text) };
    if scan.comments.iter().any(|comment| comment.start < offset && offset <= comment.end) {
        return None;
    }

    let tokens: Vec<Token> = scan.tokens().collect();
    let before = |end| &tokens[..tokens.partition_point(|token| token.range().start < end)];
    if let Some((&last, earlier)) = before(offset).split_last() {
        if last.kind == TokenKind::Heredoc && offset <= last.range().end {
            return None;
        }
        if last.is_quoted() && (offset < last.range().end || last.kind != Quoted) {
            return data_label(text, offset, last, earlier)
                .or_else(|| in_string(offset, last, &Frames::after(earlier, text, is_json)));
        }
    }

    // Outside a string, a completion replaces the dotted name that is being typed.
    let is_part = |character| is_name_character(character) || character == '.';
    let start = text[..offset].trim_end_matches(is_part).len();
    let end = text.len() - text[offset..].trim_start_matches(is_part).len();

    let frames = Frames::after(before(start), text, is_json);
    let is_alone =
        before(start).last().is_none_or(|last| last.kind == LineEnd) && ends_line(text, end);
    if is_alone
        && !is_json
        && let Some(wanted) = frames.wanted_item(&tokens)
    {
        return Some(Slot { wanted, range: start..end, before: "", after: "" });
    }
    let previous = before(start).iter().rfind(|token| token.kind != LineEnd)?;
    outside_string(start..end, previous.kind, &frames)
}

fn ends_line(text: &str, offset: usize) -> bool {
    text[offset..].lines().next().is_none_or(|rest| rest.trim().is_empty())
}

/// In the string after a `data` that starts its line. With nothing after it, the block is wanted.
fn data_label<'a>(text: &str, offset: usize, string: Token, before: &[Token]) -> Option<Slot<'a>> {
    let (keyword, above) = before.split_last()?;
    if keyword.text(text) != "data" || above.last().is_some_and(|last| last.kind != LineEnd) {
        return None;
    }

    let Range { start, end } = string.range();
    let (wanted, range) = match string.kind {
        _ if ends_line(text, offset) => (Wanted::Source, keyword.range().start..offset),
        Quoted if ends_line(text, end) => (Wanted::Source, keyword.range().start..end),
        Quoted => (Wanted::SourceType, start + 1..end - 1),
        _ => return None,
    };
    Some(Slot { wanted, range, before: "", after: "" })
}

/// The names of the arguments of the block whose body starts with these tokens.
fn arguments<'a>(tokens: &[Token], text: &'a str) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut depth = 0;
    for pair in tokens.windows(2) {
        match (pair[0].kind, pair[1].kind) {
            (Mark(b'}'), _) if depth == 0 => break,
            (Mark(b'}'), _) => depth -= 1,
            (Mark(b'{'), _) => depth += 1,
            (Name, Mark(b'=')) if depth == 0 => names.push(pair[0].text(text)),
            _ => {}
        }
    }
    names
}

fn in_string<'a>(offset: usize, string: Token, frames: &Frames<'a>) -> Option<Slot<'a>> {
    let start = string.range().start + 1;
    let content = string.word(frames.text)?;
    let (typed, rest) = content.split_at_checked(offset - start)?;
    if has_interpolation(typed) {
        return None;
    }

    let wanted = match (frames.wanted(), typed.split_once('.')) {
        (Some(wanted), _) => wanted,
        (None, Some((SCRIPT | "module", _))) => Wanted::Selector(None),
        _ => return None,
    };

    // In `["a|, "b"]` the quote that seems to close the string opens the next one.
    let name = rest.split('[').next().unwrap_or(rest);
    let is_closed = string.kind == Quoted && (typed.contains('[') || !name.contains(','));

    let end = if is_closed && !has_interpolation(rest) { offset + rest.len() } else { offset };
    Some(Slot { wanted, range: start..end, before: "", after: if is_closed { "" } else { "\"" } })
}

fn has_interpolation(text: &str) -> bool {
    text.replace("$${", "").contains("${")
}

fn outside_string<'a>(
    range: Range<usize>,
    previous: TokenKind,
    frames: &Frames<'a>,
) -> Option<Slot<'a>> {
    const LIST: (&str, &str) = ("[\"", "\"]");
    const STRING: (&str, &str) = ("\"", "\"");

    let wanted = frames.wanted()?;
    let is_in_list = frames.open.last()?.opening == b'[';
    let (before, after) = match (&wanted, previous) {
        (Wanted::Selector(_), Mark(b'=')) => LIST,
        (Wanted::Selector(_), Mark(b':')) if frames.is_json => LIST,
        (Wanted::Selector(_), Mark(b'[' | b',' | b'?' | b':')) if is_in_list => STRING,
        (Wanted::Requires | Wanted::Phase, Mark(b'=' | b'?' | b':')) => STRING,
        _ => return None,
    };
    Some(Slot { wanted, range, before, after })
}

impl<'a> Frames<'a> {
    fn after(tokens: &[Token], text: &'a str, is_json: bool) -> Self {
        let mut frames = Self { text, is_json, open: Vec::new() };

        for line in tokens.split_inclusive(|token| token.kind == LineEnd) {
            // What starts a line shows which brackets the lines above left open by mistake.
            match Opening::of(line, text) {
                Some(opening) if opens_top_level_block(opening) => frames.open.clear(),
                Some(_) => frames.close_all_but_braces(),
                None => {}
            }
            for (index, token) in line.iter().enumerate() {
                frames.pass(*token, &line[..index]);
            }
        }
        frames
    }

    /// `line` is what stands before the token on its line.
    fn pass(&mut self, token: Token, line: &[Token]) {
        let word_before = line.last().and_then(|last| last.word(self.text));

        match (token.kind, self.open.last_mut()) {
            (Mark(opening @ (b'{' | b'[' | b'(')), _) => self.push(opening, token, line),
            (Mark(b'}'), _) => {
                self.close_all_but_braces();
                self.open.pop();
            }
            (Mark(b']' | b')'), _) => _ = self.open.pop_if(|frame| frame.opening != b'{'),
            (Mark(b'='), Some(frame)) => frame.key = word_before,
            (Mark(b':'), Some(frame)) => frame.key = frame.key.or(word_before),
            (Mark(b','), Some(frame)) => frame.key = None,
            (LineEnd, Some(frame)) if !self.is_json => frame.key = None,
            _ => {}
        }
    }

    fn push(&mut self, opening: u8, token: Token, line: &[Token]) {
        let words = match self.open.last().and_then(|frame| frame.key) {
            Some(key) => vec![key],
            None => line.iter().rev().map_while(|token| token.word(self.text)).collect(),
        };
        let follows_value = line.last().is_some_and(|last| {
            last.range().end == token.range().start && matches!(last.kind, Name | Mark(b']' | b')'))
        });

        let is_index = opening == b'[' && follows_value;
        self.open.push(Frame { opening, start: token.range().start, words, key: None, is_index });
    }

    fn close_all_but_braces(&mut self) {
        while self.open.pop_if(|frame| frame.opening != b'{').is_some() {}
    }

    /// The block or argument that could start a line here. `tokens` are those of the whole text.
    fn wanted_item(&self, tokens: &[Token]) -> Option<Wanted<'a>> {
        // A frame has the words of its header last to first.
        let headers: Vec<&[&str]> = self.open.iter().map(|frame| &frame.words[..]).collect();
        match &headers[..] {
            [] => Some(Wanted::Source),
            [[_, "coder_script_order", "data"]] => Some(Wanted::Rule),
            [[_, "coder_script_order", "data"], ["rule"]]
            | [[_, "coder_script_order", "data"], ["rule", "dynamic"], ["content"]] => {
                let start = self.open.last()?.start;
                let body = &tokens[tokens.partition_point(|token| token.range().start <= start)..];
                Some(Wanted::Argument(arguments(body, self.text)))
            }
            _ => None,
        }
    }

    /// The value that could be written here.
    fn wanted(&self) -> Option<Wanted<'a>> {
        let innermost = self.open.last()?;
        if innermost.is_index {
            return None;
        }

        // The draft form lists references, and has other arguments.
        let has = |word| self.open.iter().any(|frame| frame.words.contains(&word));
        let is_rule = has("coder_script_order") && has("data") && has("rule");
        let is_local_list = has("locals") && innermost.opening == b'[';

        match self.open.iter().rfind(|frame| frame.opening == b'{')?.key? {
            "run" if is_rule => Some(Wanted::Selector(Some(Side::Run))),
            "after" if is_rule => Some(Wanted::Selector(Some(Side::After))),
            "run" | "after" if is_local_list => Some(Wanted::Selector(None)),
            "requires" if is_rule => Some(Wanted::Requires),
            "phase" if is_rule => Some(Wanted::Phase),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The text after completing at `|`, with the first letter of what is wanted.
    fn completed(marked: &str) -> Option<String> {
        let text = marked.replace('|', "");
        let Slot { wanted, range, before, after } =
            slot_at(&text, marked.find('|').unwrap(), text.starts_with('{'))?;
        let letter = &format!("{wanted:?}")[..1];
        Some([&text[..range.start], before, letter, after, &text[range.end..]].concat())
    }

    #[test]
    fn a_rule_has_slots_however_much_of_it_is_typed() {
        const RULE: &str = "data \"coder_script_order\" \"o\" {\n  rule {\n    ";
        for (marked, expected) in [
            (r#"run = ["co|de"]"#, Some(r#"run = ["S"]"#)),
            (r#"run = ["co|"#, Some(r#"run = ["S""#)),
            (r#"run = ["co|]"#, Some(r#"run = ["S"]"#)),
            (r#"run = ["co|, "b"]"#, Some(r#"run = ["S", "b"]"#)),
            (r#"run = ["a[\"|,b\"]"]"#, Some(r#"run = ["S"]"#)),
            (r#"run = ["|[${i}]"]"#, Some(r#"run = ["S[${i}]"]"#)),
            ("run = [module.|]", Some(r#"run = ["S"]"#)),
            ("run = |", Some(r#"run = ["S"]"#)),
            ("run = concat(a, [ # b\n|", Some("run = concat(a, [ # b\n\"S\"")),
            ("run = [\"a\n phase = |", Some("run = [\"a\n phase = \"P\"")),
            (r#"requires = a == 1 ? "|" : b"#, Some(r#"requires = a == 1 ? "R" : b"#)),
            (r#"run = ["a"|]"#, None),
            (r#"run = [local.m["|"]]"#, None),
            (r#"run = ["${|}"]"#, None),
            ("run = [ # |", None),
            ("run = []\n|", Some("run = []\nA")),
            ("}\nphase = |", None),
            ("run = [\nmodule \"m\" {\nphase = |", None),
        ] {
            assert_eq!(
                completed(&[RULE, marked].concat()),
                expected.map(|text| [RULE, text].concat()),
                "{marked}"
            );
        }
    }

    #[test]
    fn elsewhere_only_what_looks_like_a_selector_is_completed() {
        assert_eq!(completed("locals {\na = \"module.|\""), Some("locals {\na = \"S\"".into()));
        assert_eq!(
            completed("locals {\na = { run = [|"),
            Some("locals {\na = { run = [\"S\"".into())
        );
        assert_eq!(completed("locals {\na = \"mod|\""), None);
        assert_eq!(completed("locals {\na = <<E\n\"module.|\nE\n"), None);
    }

    #[test]
    fn json_has_the_same_slots() {
        const RULE: &str = r#"{"data": {"coder_script_order": {"o": {"rule": [{"run": ["a"], "#;
        assert_eq!(
            completed(&[RULE, r#""after": ["|"]"#].concat()),
            Some([RULE, r#""after": ["S"]"#].concat())
        );
        assert_eq!(
            completed(&[RULE, r#""phase": |"#].concat()),
            Some([RULE, r#""phase": "P""#].concat())
        );
    }

    proptest! {
        #[test]
        fn a_slot_holds_the_cursor(
            text in "(locals \\{|data \"|run = |\"module\\.|<<E|/\\*|[\"\\[\\]{}()\\\\$:,é🚀E \r\n])*"
        ) {
            for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
                if let Some(Slot { range, .. }) = slot_at(&text, offset, false) {
                    prop_assert!(range.start <= offset && offset <= range.end);
                    prop_assert!(text.get(range).is_some());
                }
            }
        }
    }
}
