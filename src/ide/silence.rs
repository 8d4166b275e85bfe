//! Where an ignore comment for a finding could stand.

use std::ops::Range;
use std::path::Path;

use crate::shell;
use crate::syntax::{Scan, TokenKind};

/// The starts of the lines that the comment could go above, the nearest first. The finding starts
/// at `offset` of the file's text.
pub fn places_for_comment(path: &Path, text: &str, offset: usize) -> Vec<usize> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => return Vec::new(),
        Some("tf" | "tfvars") => {}
        _ => return above_command(text, 0..text.len(), offset).into_iter().collect(),
    }

    let mut in_script = None;
    let mut above_code = 0;
    for token in Scan::of_code(text).tokens().take_while(|token| token.range().start < offset) {
        let Range { start, end } = token.range();
        if token.kind == TokenKind::LineEnd && end <= offset {
            above_code = end;
        } else if token.kind == TokenKind::Heredoc && offset < end {
            let first_line = text[start..offset].find('\n').map(|length| start + length + 1);
            let last_line = line_start(text, end).max(offset);
            in_script = first_line.and_then(|first| above_command(text, first..last_line, offset));
        }
    }
    in_script.into_iter().chain([above_code]).collect()
}

/// `None` if a line there would be more than a comment to the shell: data in a heredoc, a part of a
/// quoted word, or what pushes the shebang off the first line.
fn above_command(text: &str, script: Range<usize>, offset: usize) -> Option<usize> {
    let mut start = line_start(text, offset);
    while start > script.start && text[..start].trim_end_matches(['\r', '\n']).ends_with('\\') {
        start = line_start(text, start - 1);
    }
    if text[start..].trim_start().starts_with("#!") {
        return None;
    }

    // Terraform takes the common indentation off, which is what lets an inner heredoc end.
    let lines = text[script.clone()].lines().filter(|line| !line.trim().is_empty());
    let common = lines.map(|line| indentation(line).len()).min().unwrap_or(0);
    let as_run = |range: Range<usize>| -> String {
        text[range].lines().flat_map(|line| [line.get(common..).unwrap_or(""), "\n"]).collect()
    };

    let before = as_run(script.start..start);
    let commented = [&before, "# comment\n", &as_run(start..script.end)].concat();
    shell::is_comment(&commented, before.len()).then_some(start)
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The blanks at the start of a text.
pub fn indentation(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
}
