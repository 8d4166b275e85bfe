//! What is being typed at the cursor, judged from the text before it, which need not parse.

use std::ops::Range;

use super::tokens::{Kind, Token, opens_item, opens_top_level_block, tokens};
use crate::coder::SCRIPT;
use crate::syntax::is_name_character;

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

/// An open bracket, or the file itself.
#[derive(Default)]
struct Frame<'a> {
    opening: u8,
    /// The block's header, or the key of which it is the value.
    words: Vec<&'a str>,
    /// The argument or key whose value is being written in it.
    key: Option<&'a str>,
    /// It picks an element, as in `local.names[`.
    is_index: bool,
}

pub fn slot_at(text: &str, offset: usize, is_json: bool) -> Option<Slot> {
    let all = tokens(text);
    let mut before = &all[..all.partition_point(|token| token.range.start < offset)];
    let is_within = |token: &&Token| {
        offset < token.range.end || token.kind == Kind::Quoted { is_closed: false }
    };
    match before.last() {
        Some(last) if last.kind == Kind::Prose && offset <= last.range.end => None,
        Some(last) if matches!(last.kind, Kind::Quoted { .. }) && is_within(&last) => {
            in_string(text, offset, last, &frames(&before[..before.len() - 1], is_json))
        }
        _ => {
            let is_part = |character| is_name_character(character) || character == '.';
            let start = text[..offset].trim_end_matches(is_part).len();
            let end = text.len() - text[offset..].trim_start_matches(is_part).len();
            before = &before[..before.partition_point(|token| token.range.start < start)];
            let previous =
                before.iter().rfind(|token| !matches!(token.kind, Kind::LineEnd | Kind::Prose))?;
            bare(start..end, previous, &frames(before, is_json), is_json)
        }
    }
}

fn in_string(text: &str, offset: usize, string: &Token, frames: &[Frame]) -> Option<Slot> {
    let (start, content) = (string.range.start + 1, string.word()?);
    let (typed, rest) = (&text[start..offset], text.get(offset..start + content.len())?);
    if typed.replace("$${", "").contains("${") {
        return None;
    }
    let looks_like_one =
        typed.split_once('.').is_some_and(|(kind, _)| kind == SCRIPT || kind == "module");
    let wanted = wanted_in(frames).or(looks_like_one.then_some(Wanted::Selector))?;
    // In `["a|, "b"]` the quote that seems to close the string opens the next one.
    let name = rest.split('[').next().unwrap_or(rest);
    let is_closed = string.kind == Kind::Quoted { is_closed: true }
        && (typed.contains('[') || !name.contains(','));
    Some(match (is_closed, rest.contains("${") && !rest.contains("$${")) {
        (true, false) => {
            Slot { wanted, range: start..start + content.len(), before: "", after: "" }
        }
        (true, true) => Slot { wanted, range: start..offset, before: "", after: "" },
        (false, _) => Slot { wanted, range: start..offset, before: "", after: "\"" },
    })
}

fn bare(range: Range<usize>, previous: &Token, frames: &[Frame], is_json: bool) -> Option<Slot> {
    let wanted = wanted_in(frames)?;
    let is_in_list = frames.last()?.opening == b'[';
    let (before, after) = match previous.kind {
        Kind::Mark(b'=') if wanted == Wanted::Selector => ("[\"", "\"]"),
        Kind::Mark(b':') if wanted == Wanted::Selector && is_json => ("[\"", "\"]"),
        Kind::Mark(b'[' | b',' | b'?' | b':') if wanted == Wanted::Selector && is_in_list => {
            ("\"", "\"")
        }
        Kind::Mark(b'=' | b'?' | b':') if wanted != Wanted::Selector => ("\"", "\""),
        _ => return None,
    };
    Some(Slot { wanted, range, before, after })
}

fn wanted_in(frames: &[Frame]) -> Option<Wanted> {
    let has = |word| frames.iter().any(|frame| frame.words.contains(&word));
    // The draft form lists references, and has other arguments.
    let is_rule = has("coder_script_order") && has("data") && has("rule");
    let innermost = frames.iter().rfind(|frame| frame.opening == b'{')?;
    match innermost.key? {
        _ if frames.last()?.is_index => None,
        "run" | "after" if is_rule || (has("locals") && frames.last()?.opening == b'[') => {
            Some(Wanted::Selector)
        }
        "requires" if is_rule => Some(Wanted::Requires),
        "phase" if is_rule => Some(Wanted::Phase),
        _ => None,
    }
}

/// The brackets that are open after `tokens`, outermost first.
fn frames<'a>(tokens: &[Token<'a>], is_json: bool) -> Vec<Frame<'a>> {
    let mut frames = vec![Frame::default()];
    for line in tokens.split_inclusive(|token| token.kind == Kind::LineEnd) {
        // What starts a line shows which brackets the lines above left open by mistake.
        if opens_top_level_block(line) {
            frames.truncate(1);
        }
        while opens_item(line)
            && frames.pop_if(|frame| matches!(frame.opening, b'[' | b'(')).is_some()
        {}
        for (index, token) in line.iter().enumerate() {
            step(&mut frames, token, &line[..index], is_json);
        }
    }
    frames
}

/// `line` is what stands before the token on its line.
fn step<'a>(frames: &mut Vec<Frame<'a>>, token: &Token<'a>, line: &[Token<'a>], is_json: bool) {
    let Some(frame) = frames.last_mut() else { return };
    match token.kind {
        Kind::Mark(b'=') => frame.key = line.last().and_then(Token::word),
        Kind::Mark(b':') if frame.key.is_none() => frame.key = line.last().and_then(Token::word),
        Kind::Mark(b',') => frame.key = None,
        Kind::LineEnd if !is_json => frame.key = None,
        Kind::Mark(opening @ (b'{' | b'[' | b'(')) => {
            let header = line.iter().rev().map_while(Token::word);
            let words = frame.key.map_or_else(|| header.collect(), |key| vec![key]);
            let follows_value = line.last().is_some_and(|last| {
                last.range.end == token.range.start
                    && matches!(last.kind, Kind::Name | Kind::Mark(b']' | b')'))
            });
            frames.push(Frame {
                opening,
                words,
                key: None,
                is_index: opening == b'[' && follows_value,
            });
        }
        Kind::Mark(b'}') => {
            while frames.pop_if(|frame| frame.opening != 0).is_some_and(|open| open.opening != b'{')
            {
            }
        }
        Kind::Mark(b']' | b')') => _ = frames.pop_if(|frame| matches!(frame.opening, b'[' | b'(')),
        _ => {}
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
        fn a_slot_holds_the_cursor(text in "(locals \\{|run = |\"module\\.|<<E|/\\*|[\"\\[\\]{}()\\\\$:,é🚀E \r\n])*") {
            for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
                if let Some(Slot { range, .. }) = slot_at(&text, offset, false) {
                    prop_assert!(range.start <= offset && offset <= range.end && text.get(range).is_some());
                }
            }
        }
    }
}
