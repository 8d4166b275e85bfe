//! What is being typed at the cursor, judged from the text before it, which need not parse.

use std::ops::Range;

use crate::coder::SCRIPT;
use crate::syntax::TokenKind::{LineEnd, Mark, Name, Quoted};
use crate::syntax::{Opening, Scan, Token, TokenKind, is_name_character};
use crate::terraform::opens_top_level_block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Selector,
    Requires,
    Phase,
}

/// The place that a completion fills.
#[derive(Debug, PartialEq, Eq)]
pub struct Slot {
    pub wanted: Wanted,
    /// The text to replace.
    pub range: Range<usize>,
    /// What must go around the content of a string.
    pub before: &'static str,
    pub after: &'static str,
}

/// An open bracket.
struct Frame<'a> {
    opening: u8,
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

pub fn slot_at(text: &str, offset: usize, is_json: bool) -> Option<Slot> {
    let scan = if is_json { Scan::of_json(text) } else { Scan::of_code(text) };
    if scan.comments.iter().any(|comment| comment.start < offset && offset <= comment.end) {
        return None;
    }

    let mut before: Vec<Token> = scan.tokens().take_while(|it| it.range().start < offset).collect();
    let last = *before.last()?;
    if last.kind == TokenKind::Heredoc && offset <= last.range().end {
        return None;
    }
    if last.is_quoted() && (offset < last.range().end || last.kind != Quoted) {
        before.pop();
        return in_string(offset, last, &Frames::after(&before, text, is_json));
    }

    // Outside a string, a completion replaces the dotted name that is being typed.
    let is_part = |character| is_name_character(character) || character == '.';
    let start = text[..offset].trim_end_matches(is_part).len();
    let end = text.len() - text[offset..].trim_start_matches(is_part).len();

    before.retain(|token| token.range().start < start);
    let previous = before.iter().rfind(|token| token.kind != LineEnd)?;
    outside_string(start..end, previous.kind, &Frames::after(&before, text, is_json))
}

fn in_string(offset: usize, string: Token, frames: &Frames) -> Option<Slot> {
    let start = string.range().start + 1;
    let content = string.word(frames.text)?;
    let (typed, rest) = content.split_at_checked(offset - start)?;
    if has_interpolation(typed) {
        return None;
    }

    let wanted = match (frames.wanted(), typed.split_once('.')) {
        (Some(wanted), _) => wanted,
        (None, Some((SCRIPT | "module", _))) => Wanted::Selector,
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

fn outside_string(range: Range<usize>, previous: TokenKind, frames: &Frames) -> Option<Slot> {
    const LIST: (&str, &str) = ("[\"", "\"]");
    const STRING: (&str, &str) = ("\"", "\"");

    let wanted = frames.wanted()?;
    let is_in_list = frames.open.last()?.opening == b'[';
    let (before, after) = match (wanted, previous) {
        (Wanted::Selector, Mark(b'=')) => LIST,
        (Wanted::Selector, Mark(b':')) if frames.is_json => LIST,
        (Wanted::Selector, Mark(b'[' | b',' | b'?' | b':')) if is_in_list => STRING,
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
        self.open.push(Frame { opening, words, key: None, is_index });
    }

    fn close_all_but_braces(&mut self) {
        while self.open.pop_if(|frame| frame.opening != b'{').is_some() {}
    }

    fn wanted(&self) -> Option<Wanted> {
        let innermost = self.open.last()?;
        if innermost.is_index {
            return None;
        }

        // The draft form lists references, and has other arguments.
        let has = |word| self.open.iter().any(|frame| frame.words.contains(&word));
        let is_rule = has("coder_script_order") && has("data") && has("rule");
        let is_local_list = has("locals") && innermost.opening == b'[';

        match self.open.iter().rfind(|frame| frame.opening == b'{')?.key? {
            "run" | "after" if is_rule || is_local_list => Some(Wanted::Selector),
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
        let mut text = marked.replace('|', "");
        let slot = slot_at(&text, marked.find('|').unwrap(), text.starts_with('{'))?;
        text.replace_range(
            slot.range,
            &format!("{}{}{}", slot.before, &format!("{:?}", slot.wanted)[..1], slot.after),
        );
        Some(text)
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
            ("run = []\n|", None),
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
            text in "(locals \\{|run = |\"module\\.|<<E|/\\*|[\"\\[\\]{}()\\\\$:,é🚀E \r\n])*"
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
