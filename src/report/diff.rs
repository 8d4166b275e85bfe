//! What `--fix` would change, as a unified diff.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use owo_colors::Style;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::text::{Palette, clean, for_terminal, is_command};
use crate::check::{Change, Version};
use crate::diagnostic::words::is_invisible;
use crate::source::relative;
use crate::workspace::Workspace;

const CONTEXT: usize = 3;

pub struct Diff<'a> {
    pub out: &'a mut dyn Write,
    pub palette: Palette,
    /// Anywhere else the bytes must stay as they are, or the diff would not apply.
    pub is_terminal: bool,
    /// What the user must know before applying it.
    pub caveats: Vec<String>,
}

struct Lines<'a> {
    /// Each with its line end.
    text: Vec<&'a [u8]>,
    /// For a line that has a secret or a CI command, its text without it.
    masked: Vec<Option<Vec<u8>>>,
}

/// Changed lines.
struct Replacement {
    old: Range<usize>,
    new: Range<usize>,
}

/// Replacements that are close together. Its ranges include their context.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
    replacements: Vec<Replacement>,
}

impl Diff<'_> {
    pub fn write(&mut self, workspace: &Workspace, changes: &[Change]) -> io::Result<()> {
        // `git apply` takes no path that leads up, so then the paths start further up.
        let holds_all = |folder: &&Path| changes.iter().all(|one| one.real.starts_with(folder));
        let top = workspace.directory.ancestors().find(holds_all).unwrap_or(&workspace.directory);
        if top != workspace.directory {
            let top = workspace.shown(top);
            self.caveats.push(format!(
                "the diff changes files outside this folder, so its paths start at {top}; apply it \
                 with `git -C {top} apply`"
            ));
        }
        changes.iter().try_for_each(|change| self.write_file(&relative(&change.real, top), change))
    }

    fn write_file(&mut self, path: &str, change: &Change) -> io::Result<()> {
        let old = Lines::new(&change.before);
        let new = Lines::new(&change.after);
        for (marker, side) in [("---", 'a'), ("+++", 'b')] {
            let header = format!("{marker} {}", header_name(side, path));
            writeln!(self.out, "{}", self.palette.bold(header))?;
        }

        let hunks = hunks(&old, &new);
        let mut replacements = hunks.iter().flat_map(|hunk| &hunk.replacements);
        let is_masked =
            replacements.any(|one| old.has_masked(&one.old) || new.has_masked(&one.new));

        let mut lacks_context = false;
        for hunk in hunks {
            // Without numbers, no tool writes the stars into the file.
            let heading = if is_masked {
                "@@ hidden @@".into()
            } else {
                format!("@@ -{} +{} @@", numbered(&hunk.old), numbered(&hunk.new))
            };
            writeln!(self.out, "{}", self.palette.paint(heading, Style::new().cyan()))?;

            let mut next = hunk.old.start;
            for replacement in hunk.replacements {
                self.lines(' ', &old, next..replacement.old.start)?;
                next = replacement.old.end;
                self.lines('-', &old, replacement.old)?;
                self.lines('+', &new, replacement.new)?;
            }
            self.lines(' ', &old, next..hunk.old.end)?;
            lacks_context |= next == hunk.old.end && next < old.text.len();
        }

        if is_masked {
            self.caveats.push(format!(
                "the diff of {path} hides a sensitive value or a CI command, so it cannot be \
                 applied; use --fix"
            ));
        } else if lacks_context {
            self.caveats.push(format!(
                "the diff of {path} stops short of a sensitive value or a CI command; apply it \
                 with `git apply --unidiff-zero`"
            ));
        }
        Ok(())
    }

    fn lines(&mut self, sign: char, lines: &Lines, range: Range<usize>) -> io::Result<()> {
        for index in range {
            let line = lines.masked[index].as_deref().unwrap_or(lines.text[index]);
            let body = line.strip_suffix(b"\n").unwrap_or(line);
            if self.is_terminal || self.palette.is_colored {
                let style = match sign {
                    '-' => Style::new().red(),
                    '+' => Style::new().green(),
                    _ => Style::new(),
                };
                let text = for_terminal(body.strip_suffix(b"\r").unwrap_or(body));
                writeln!(self.out, "{}", self.palette.paint(format!("{sign}{text}"), style))?;
            } else {
                self.out.write_all(&[&[sign as u8], body, b"\n"].concat())?;
            }
            if !line.ends_with(b"\n") {
                writeln!(self.out, "\\ No newline at end of file")?;
            }
        }
        Ok(())
    }
}

impl<'a> Lines<'a> {
    fn new(version: &'a Version) -> Self {
        let mut is_secret = vec![false; version.bytes.len()];
        for secret in &version.secrets {
            is_secret.get_mut(secret.clone()).unwrap_or_default().fill(true);
        }

        let text: Vec<_> = version.bytes.split_inclusive(|&byte| byte == b'\n').collect();
        let mut masked = Vec::new();
        let mut start = 0;
        for line in &text {
            let masked_line = mask(line, &is_secret[start..start + line.len()]);
            masked.push(defused(masked_line.as_deref().unwrap_or(line)).or(masked_line));
            start += line.len();
        }
        Self { text, masked }
    }

    fn has_masked(&self, range: &Range<usize>) -> bool {
        self.masked[range.clone()].iter().any(Option::is_some)
    }

    /// How many of `lines` in a row can be context. One with control characters is shown only if it
    /// is among the first `needed`.
    fn context(&self, lines: impl Iterator<Item = usize>, needed: usize) -> usize {
        let is_shown = |&(count, line): &(usize, usize)| {
            self.masked[line].is_none() && (count < needed || is_plain(self.text[line]))
        };
        lines.take(CONTEXT).enumerate().take_while(is_shown).count()
    }
}

/// `None` if the line has no secret.
fn mask(line: &[u8], is_secret: &[bool]) -> Option<Vec<u8>> {
    if !is_secret.contains(&true) {
        return None;
    }
    let shown = |(&byte, &hides): (&u8, &bool)| if hides && byte != b'\n' { b'*' } else { byte };
    Some(line.iter().zip(is_secret).map(shown).collect())
}

/// `None` unless a CI runner would take the line for a command.
fn defused(line: &[u8]) -> Option<Vec<u8>> {
    let text = String::from_utf8_lossy(line);
    is_command(&text).then(|| format!("{}\n", clean(text.trim_end())).into())
}

fn is_plain(line: &[u8]) -> bool {
    let is_odd = |character| !matches!(character, '\t' | '\u{feff}') && is_invisible(character);
    !String::from_utf8_lossy(line.trim_ascii_end()).contains(is_odd)
}

/// A removal and an addition that touch become one replacement.
fn replacements(old: &Lines, new: &Lines) -> Vec<Replacement> {
    let mut replacements: Vec<Replacement> = Vec::new();
    let mut old_start = 0;
    let mut new_start = 0;
    for operation in capture_diff_slices(Algorithm::Patience, &old.text, &new.text) {
        let old_end = old_start + operation.old_range().len();
        let new_end = new_start + operation.new_range().len();
        match replacements.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old_start => {
                last.old.end = old_end;
                last.new.end = new_end;
            }
            _ => {
                replacements.push(Replacement { old: old_start..old_end, new: new_start..new_end })
            }
        }
        old_start = old_end;
        new_start = new_end;
    }
    replacements
}

fn hunks(old: &Lines, new: &Lines) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for replacement in replacements(old, new) {
        let before = old.context((0..replacement.old.start).rev(), 0);
        // Git takes a hunk with no context after it to be at the end of the file.
        let after = old.context(replacement.old.end..old.text.len(), 1);
        let widened = |lines: &Range<usize>| lines.start.saturating_sub(before)..lines.end + after;
        let old_lines = widened(&replacement.old);
        let new_lines = widened(&replacement.new);

        if let Some(last) = hunks.last_mut()
            && old_lines.start <= last.old.end
        {
            last.old.end = old_lines.end;
            last.new.end = new_lines.end;
            last.replacements.push(replacement);
        } else {
            hunks.push(Hunk { old: old_lines, new: new_lines, replacements: vec![replacement] });
        }
    }
    hunks
}

fn numbered(lines: &Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

/// As git writes it: in quotes if it has odd characters, and else with a tab after it if it has a
/// space.
fn header_name(side: char, path: &str) -> String {
    let is_odd = |character: char| is_invisible(character) || matches!(character, '"' | '\\');
    if !path.contains(is_odd) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }

    let mut escaped = String::new();
    for character in path.chars() {
        if is_odd(character) {
            escaped.extend(character.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
        } else {
            escaped.push(character);
        }
    }
    format!("\"{side}/{escaped}\"")
}
