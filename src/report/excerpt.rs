//! Source excerpts, drawn by miette. It gets only the lines that it needs, clipped and cleaned: it
//! is slow on large files, panics on long lines, and passes control characters through.

use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};
use owo_colors::Style;

use super::Place;
use super::text::{Palette, clean, opens_command, style_of};
use crate::diagnostic::words::is_invisible;
use crate::diagnostic::{Label, Severity};
use crate::source::{Position, SourceFile, Span};
use crate::workspace::Workspace;

/// A longer line, in bytes, is shown as a window around its label.
const WIDEST_LINE: usize = 200;
/// Labels with no more lines than this between them share an excerpt.
const WIDEST_GAP: usize = 2;

pub struct Excerpts<'a> {
    workspace: &'a Workspace,
    palette: Palette,
}

/// Some lines of one file, with their labels.
#[derive(Debug)]
struct Excerpt {
    name: String,
    text: String,
    first_line: usize,
    /// The position that the heading gives.
    heading: Position,
    labels: Vec<LabeledSpan>,
}

impl<'a> Excerpts<'a> {
    pub fn new(workspace: &'a Workspace, palette: Palette) -> Self {
        Self { workspace, palette }
    }

    /// The first label is the primary one, and its excerpt comes first.
    pub fn render(&self, labels: &[&Label], severity: Severity) -> String {
        let sources = self.workspace.sources();
        let mut sorted = labels.to_vec();
        sorted.sort_by_cached_key(|label| sources.order(label.span));

        let mut groups: Vec<&[&Label]> =
            sorted.chunk_by(|a, b| self.are_close(a.span, b.span)).collect();
        groups.sort_by_key(|group| labels.iter().position(|label| group.contains(label)));
        groups.into_iter().map(|group| self.draw(group, labels[0], severity)).collect()
    }

    fn are_close(&self, first: Span, second: Span) -> bool {
        if first.file != second.file {
            return false;
        }

        let file = self.workspace.sources().get(first.file);
        let mut lines = file.position(first.start).line..file.position(second.start).line + 1;
        lines.len() <= WIDEST_GAP + 2
            && lines.all(|line| file.line_range(line).len() <= WIDEST_LINE)
    }

    fn draw(&self, group: &[&Label], primary: &Label, severity: Severity) -> String {
        let leader = if group.contains(&primary) { primary } else { group[0] };
        let file = self.workspace.sources().get(leader.span.file);
        let place = Place::of(self.workspace, leader.span);
        let place_alone = || format!("  ╶─[{place}]\n");
        if file.text.is_empty() || file.is_utf16 {
            return place_alone();
        }

        let (text, ranges) = self.cut(&file, group);
        let mut labels = Vec::new();
        for (&label, range) in group.iter().zip(ranges) {
            labels.push(labeled_span(label, range, label == leader));
        }
        let excerpt = Excerpt {
            name: clean(&place.file).into(),
            text,
            first_line: file.position(group[0].span.start).line,
            heading: place.start,
            labels,
        };

        let handler = GraphicalReportHandler::new_themed(self.theme(group, primary, severity));
        let handler = handler.with_links(false).with_context_lines(1);
        let mut drawn = String::new();
        if handler.render_report(&mut drawn, &excerpt).is_err() {
            return place_alone();
        }

        // The heading and the help are ours to write, once for all excerpts.
        drawn.split_inclusive('\n').skip_while(|line| !line.contains('╭')).collect()
    }

    fn theme(&self, group: &[&Label], primary: &Label, severity: Severity) -> GraphicalTheme {
        if !self.palette.is_colored {
            return GraphicalTheme::unicode_nocolor();
        }

        let mut theme = GraphicalTheme::unicode();
        theme.styles.highlights.clear();
        for &label in group {
            let style = if label == primary { style_of(severity) } else { Style::new().blue() };
            theme.styles.highlights.push(style);
        }
        theme
    }

    /// The text to show, and the range of each label in it. Only a label's first line is shown.
    fn cut(&self, file: &SourceFile, group: &[&Label]) -> (String, Vec<Range<usize>>) {
        let line_of = |span: Span| file.line_range(file.position(span.start).line);
        let first = group[0].span;
        let lines = line_of(first).start..line_of(group[group.len() - 1].span).end;

        let mut shown = lines.clone();
        if line_of(first).len() > WIDEST_LINE {
            let start = first.range().start.saturating_sub(WIDEST_LINE / 5).max(lines.start);
            shown.start = file.text.floor_char_boundary(start);
            let end = (shown.start + WIDEST_LINE * 3 / 5).min(lines.end);
            shown.end = file.text.floor_char_boundary(end);
        }

        let mut text = String::from(if shown.start > lines.start { "…" } else { "" });
        let offsets = self.copy_safely(file, &shown, &mut text);
        // miette drops a label at the very end of its text.
        text.push_str(if shown.end < lines.end { "…\n" } else { "\n" });

        let place = |offset: usize| offsets[offset.clamp(shown.start, shown.end) - shown.start];
        let mut ranges = Vec::new();
        for label in group {
            let Range { start, end } = label.span.range();
            let line_end = line_of(label.span).end;
            ranges.push(place(start.min(line_end))..place(end.min(line_end)));
        }
        (text, ranges)
    }

    /// Appends a part of the file, with no secret and no control character. Returns where each of
    /// its bytes, and its end, has come to be in `text`.
    fn copy_safely(&self, file: &SourceFile, part: &Range<usize>, text: &mut String) -> Vec<usize> {
        let secrets = self.workspace.sources().concealed_in(file.span(part.clone()));

        let mut offsets = Vec::with_capacity(part.len() + 1);
        for (index, character) in file.text[part.clone()].char_indices() {
            let at = part.start + index;
            offsets.resize(index + character.len_utf8(), text.len());
            match character {
                '\r' if file.text[at + 1..].starts_with('\n') => {}
                '\n' => text.push(character),
                _ if secrets.iter().any(|secret| secret.range().contains(&at)) => text.push('*'),
                _ if character != '\t' && is_invisible(character) => text.push('\u{fffd}'),
                '[' if opens_command(&file.text, at) => text.push_str("\\["),
                _ => text.push(character),
            }
        }
        offsets.push(text.len());
        offsets
    }
}

fn labeled_span(label: &Label, range: Range<usize>, is_leader: bool) -> LabeledSpan {
    let message = if label.message.is_empty() { None } else { Some(clean(&label.message).into()) };
    if is_leader {
        LabeledSpan::new_primary_with_span(message, range)
    } else {
        LabeledSpan::new_with_span(message, range)
    }
}

impl SourceCode for Excerpt {
    /// miette asks without context for the position in the heading, and with context for the lines
    /// to draw.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        context: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let first = Position { line: self.first_line, column: 1 };
        let Position { line, column } = if context == 0 { self.heading } else { first };

        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            (0..self.text.len()).into(),
            line - 1,
            column - 1,
            self.text.lines().count(),
        )))
    }
}

impl miette::Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl std::error::Error for Excerpt {}

impl std::fmt::Display for Excerpt {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        Ok(())
    }
}
