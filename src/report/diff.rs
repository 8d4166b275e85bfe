//! What `--fix` would change, as a unified diff.

use std::io::{
    Write, {self},
};
use std::ops::Range;

use owo_colors::Style;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::text::{Palette, for_terminal};
use crate::check::{Change, Version};
use crate::diagnostic::words::is_invisible;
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
    /// For a line that has a secret, its text without it.
    masked: Vec<Option<Vec<u8>>>,
}

/// Changed lines, as ranges of the old and of the new file.
type Replacement = (Range<usize>, Range<usize>);

struct Hunk {
    /// The old lines, context included.
    old: Range<usize>,
    replacements: Vec<Replacement>,
}

impl Diff<'_> {
    pub fn write(&mut self, workspace: &Workspace, change: &Change) -> io::Result<()> {
        let (old, new) = (Lines::new(&change.before), Lines::new(&change.after));
        let path = workspace.shown(&change.real);
        for (marker, side) in [("---", 'a'), ("+++", 'b')] {
            writeln!(
                self.out,
                "{}",
                self.palette.bold(format!("{marker} {}", header_name(side, &path)))
            )?;
        }
        let (mut is_masked, mut lacks_context) = (false, false);
        for hunk in hunks(&old, &new) {
            let (first, last) =
                (&hunk.replacements[0], &hunk.replacements[hunk.replacements.len() - 1]);
            let added = first.1.start - (first.0.start - hunk.old.start)
                ..last.1.end + (hunk.old.end - last.0.end);
            let heading = format!("@@ -{} +{} @@", numbered(&hunk.old), numbered(&added));
            writeln!(self.out, "{}", self.palette.paint(heading, Style::new().cyan()))?;
            let mut next = hunk.old.start;
            for (removed, added) in &hunk.replacements {
                self.lines(' ', &old, next..removed.start)?;
                is_masked |= self.lines('-', &old, removed.clone())?
                    | self.lines('+', &new, added.clone())?;
                next = removed.end;
            }
            self.lines(' ', &old, next..hunk.old.end)?;
            lacks_context |= next == hunk.old.end && next < old.text.len();
        }
        if is_masked {
            self.caveats.push(format!(
                "the diff of {path} hides a sensitive value, so it cannot be applied; use --fix"
            ));
        } else if lacks_context {
            let remedy = "apply it with `git apply --unidiff-zero`";
            self.caveats
                .push(format!("the diff of {path} stops short of a sensitive value; {remedy}"));
        }
        Ok(())
    }

    /// Returns whether a secret was left out.
    fn lines(&mut self, sign: char, lines: &Lines, range: Range<usize>) -> io::Result<bool> {
        for index in range.clone() {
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
        Ok(lines.masked[range].iter().any(Option::is_some))
    }
}

impl<'a> Lines<'a> {
    fn new(version: &'a Version) -> Self {
        let mut is_secret = vec![false; version.bytes.len()];
        version
            .secrets
            .iter()
            .for_each(|secret| is_secret.get_mut(secret.clone()).unwrap_or_default().fill(true));
        let text: Vec<_> = version.bytes.split_inclusive(|&byte| byte == b'\n').collect();
        let mut rest = &is_secret[..];
        let mask = |line: &&[u8]| {
            let own = rest.split_off(..line.len())?;
            let masked = line
                .iter()
                .zip(own)
                .map(|(&byte, &hides)| if hides && byte != b'\n' { b'*' } else { byte });
            own.contains(&true).then(|| masked.collect())
        };
        Self { masked: text.iter().map(mask).collect(), text }
    }

    /// How many of `lines` in a row can be context. One with control characters is shown only if it is `needed`.
    fn context(&self, lines: impl Iterator<Item = usize>, needed: usize) -> usize {
        let is_plain = |line: &[u8]| {
            !String::from_utf8_lossy(line.trim_ascii_end())
                .contains(|c| c != '\t' && c != '\u{feff}' && is_invisible(c))
        };
        let is_shown = |&(count, line): &(usize, usize)| {
            self.masked[line].is_none() && (count < needed || is_plain(self.text[line]))
        };
        lines.take(CONTEXT).enumerate().take_while(is_shown).count()
    }
}

fn hunks(old: &Lines, new: &Lines) -> Vec<Hunk> {
    let (mut replacements, mut at) = (Vec::<Replacement>::new(), (0, 0));
    for operation in capture_diff_slices(Algorithm::Patience, &old.text, &new.text) {
        let end = (at.0 + operation.old_range().len(), at.1 + operation.new_range().len());
        match replacements.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if last.0.end == at.0 => (last.0.end, last.1.end) = end,
            _ => replacements.push((at.0..end.0, at.1..end.1)),
        }
        at = end;
    }
    let mut hunks: Vec<Hunk> = Vec::new();
    for (removed, added) in replacements {
        let start = removed.start - old.context((0..removed.start).rev(), 0);
        // Git takes a hunk with no context after it to be at the end of the file.
        let end = removed.end + old.context(removed.end..old.text.len(), 1);
        match hunks.last_mut() {
            Some(last) if start <= last.old.end => {
                last.old.end = end;
                last.replacements.push((removed, added));
            }
            _ => hunks.push(Hunk { old: start..end, replacements: vec![(removed, added)] }),
        }
    }
    hunks
}

fn numbered(lines: &Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

/// As git writes it: in quotes if it has odd characters, and else with a tab after it if it has a space.
fn header_name(side: char, path: &str) -> String {
    let is_odd = |character: char| is_invisible(character) || matches!(character, '"' | '\\');
    if !path.contains(is_odd) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let spell = |character: char| match is_odd(character) {
        true => character.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
        false => character.to_string(),
    };
    format!("\"{side}/{}\"", path.chars().map(spell).collect::<String>())
}
