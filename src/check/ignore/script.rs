//! Comments in script text, which is a heredoc or a file that a template reads.

use std::ops::Range;

use super::collect::{Ignore, Standing};
use super::comment;
use crate::source::SourceFile;

/// The ignore comments in a part of a file. One that follows a command speaks for that command, and
/// any other for the next. A command goes on while its lines end in a backslash.
pub fn ignores(file: &SourceFile, script: Range<usize>, standing: Standing) -> Vec<Ignore> {
    let mut ignores: Vec<Ignore> = Vec::new();
    let mut first_waiting = 0;
    let mut command_start = None;

    let mut start = script.start;
    for line in file.text[script].split_inclusive('\n') {
        let end = start + line.trim_end().len();
        let mut marks = line.match_indices('#').map(|(at, _)| at);
        let found = marks.find_map(|at| {
            let comment = file.span(start + at..end);
            let starts_word = at == 0 || line[..at].ends_with(char::is_whitespace);
            Some((comment, starts_word.then(|| comment::read(file, comment))??))
        });
        if let Some((comment, wording)) = found {
            let reach = comment.start..comment.end;
            ignores.push(Ignore { comment, wording, reach, headers_around: Vec::new(), standing });
        }

        let code = line.trim();
        if !code.is_empty() && !code.starts_with('#') {
            let command = file.span(*command_start.get_or_insert(start)..end);
            if !code.ends_with('\\') {
                for ignore in &mut ignores[first_waiting..] {
                    ignore.reach = command.start..command.end;
                }
                first_waiting = ignores.len();
                command_start = None;
            }
        }
        start += line.len();
    }
    ignores
}
