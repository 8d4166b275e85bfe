//! What can be kept of a file that does not parse. The rest is blanked out, so every offset holds.

use std::ops::Range;
use std::path::Path;

use super::tokens::{Kind, opens_item, opens_top_level_block, tokens};
use crate::limits;
use crate::source::Sources;
use crate::syntax::parse_file;

struct Line {
    range: Range<usize>,
    indent: usize,
    opens_block: bool,
    opens_item: bool,
    /// It starts with a closing brace.
    closes: bool,
}

/// `None` if the file parses as it is, or is too large to be read at all.
pub fn salvage(text: &str) -> Option<String> {
    if text.len() > limits::FILE_BYTES || parses(text) {
        return None;
    }
    let mut kept: Vec<u8> =
        text.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect();
    for block in lines(text).chunk_by(|_, next| !next.opens_block) {
        let whole = extent(block);
        if parses(&text[whole.clone()]) {
            kept[whole.clone()].copy_from_slice(text[whole].as_bytes());
        } else {
            keep_items(text, block, &mut kept);
        }
    }
    String::from_utf8(kept).ok()
}

/// Keeps the header of a broken block and those of its items that parse, and closes it.
fn keep_items(text: &str, block: &[Line], kept: &mut Vec<u8>) {
    let [header, body @ ..] = block else { return };
    if !header.opens_block || !parses(&format!("{}\n}}", &text[header.range.clone()])) {
        return;
    }
    let end = body
        .iter()
        .position(|line| line.closes && line.indent <= header.indent)
        .unwrap_or(body.len());
    let indent = body.iter().find(|line| line.opens_item).map_or(0, |line| line.indent);
    let items =
        body[..end].chunk_by(|_, next| !next.opens_item || next.indent > indent).map(extent);
    let mut parts: Vec<_> = items.filter(|item| parses(&text[item.clone()])).collect();
    parts.insert(0, header.range.clone());
    let mut limit = extent(block).end;
    if limit == text.len() {
        kept.extend(b"\n ");
        limit = kept.len();
    }
    // Items that parse alone can still clash, as two arguments of one name do.
    if !parses(&(parts.iter().map(|part| &text[part.clone()]).collect::<String>() + "\n}")) {
        parts.truncate(1);
    }
    // The closing brace takes the place of something blank, which may cost the last item.
    while let Some(last) = parts.last() {
        if let Some(free) = (last.end..limit).rfind(|&at| kept[at] == b' ') {
            kept[free] = b'}';
            break;
        }
        parts.pop();
    }
    for part in parts {
        kept[part.clone()].copy_from_slice(text[part].as_bytes());
    }
}

/// A heredoc or a comment is part of the line that it starts on.
fn lines(text: &str) -> Vec<Line> {
    let tokens = tokens(text);
    let mut start = 0;
    let each = tokens.split_inclusive(|token| token.kind == Kind::LineEnd).map(|line| {
        let range = start..line[line.len() - 1].range.end;
        start = range.end;
        Line {
            indent: line[0].range.start - range.start,
            range,
            opens_block: opens_top_level_block(line),
            opens_item: opens_item(line),
            closes: line[0].kind == Kind::Mark(b'}'),
        }
    });
    each.collect()
}

/// `lines` is not empty.
fn extent(lines: &[Line]) -> Range<usize> {
    lines[0].range.start..lines[lines.len() - 1].range.end
}

fn parses(text: &str) -> bool {
    parse_file(&Sources::default().add(Path::new(""), Path::new(""), text.into())).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FILE: &str = "locals {\n  é = [\"a\",\n    \"b\"]\n  text = <<-E\nmodule \"no\" {\n  E\n}\n\n\
        resource \"coder_script\" \"a\" {\n  for_each = toset(local.é) # why\n  env {\n    x = 1\n  }\n}\n\
        module \"m\" { source = \"./m\" }\n";

    fn squeezed(text: &str) -> String {
        salvage(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_broken_item_costs_only_itself() {
        assert_eq!(
            squeezed("locals {\n  a = 1\n  b = [\"x\n  c = 3\n}\n"),
            "locals { a = 1 c = 3 }"
        );
        assert_eq!(squeezed("locals {\n  a = 1"), "locals { a = 1 }");
        assert_eq!(
            squeezed("data \"a\" \"b\" {\n  rule {\n    run = [\"\nmodule \"m\" {}\n"),
            "data \"a\" \"b\" { } module \"m\" {}"
        );
        assert_eq!(salvage(FILE), None);
    }

    proptest! {
        #[test]
        fn what_is_kept_parses_and_stays_in_place(from in 0..FILE.len(), length in 0..40_usize, typed in "[\"\\[{}\n a=<$\\\\]{0,4}") {
            let [from, to] = [from, from + length].map(|at| FILE.floor_char_boundary(at));
            let text = [&FILE[..from], &typed, &FILE[to..]].concat();
            if let Some(kept) = salvage(&text) {
                prop_assert!(parses(&kept), "{kept}");
                prop_assert!(kept.bytes().zip(text.bytes()).all(|(kept, was)| kept == was || b" }".contains(&kept)), "{kept}");
            }
        }
    }
}
