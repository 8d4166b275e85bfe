//! Source excerpts, drawn by miette. It gets only the lines that it needs, clipped and cleaned: it is slow on large
//! files, panics on long lines, and passes control characters through.

use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};
use owo_colors::Style;

use super::Place;
use super::text::{Palette, clean, style_of};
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
        let are_close = |a: &&Label, b: &&Label| {
            let file = sources.get(a.span.file);
            let lines = file.position(a.span.start).line..=file.position(b.span.start).line;
            a.span.file == b.span.file
                && lines.clone().count() <= WIDEST_GAP + 2
                && lines.into_iter().all(|line| file.line_range(line).len() <= WIDEST_LINE)
        };
        let mut groups: Vec<&[&Label]> = sorted.chunk_by(are_close).collect();
        groups.sort_by_key(|group| labels.iter().position(|label| group.contains(label)));
        groups.into_iter().map(|group| self.draw(group, labels[0], severity)).collect()
    }

    fn draw(&self, group: &[&Label], primary: &Label, severity: Severity) -> String {
        let leader = if group.contains(&primary) { primary } else { group[0] };
        let (file, place) = (
            self.workspace.sources().get(leader.span.file),
            Place::of(self.workspace, leader.span),
        );
        if file.text.is_empty() || file.is_utf16 {
            return format!("  ╶─[{place}]\n");
        }
        let first_line = file.position(group[0].span.start).line;
        let (text, ranges) = self.cut(&file, group);
        let labeled = |(label, range): (&&Label, Range<usize>)| {
            let message = (!label.message.is_empty()).then(|| clean(&label.message).into_owned());
            if *label == leader {
                LabeledSpan::new_primary_with_span(message, range)
            } else {
                LabeledSpan::new_with_span(message, range)
            }
        };
        let excerpt = Excerpt {
            name: clean(&place.file).into(),
            text,
            first_line,
            heading: place.start,
            labels: group.iter().zip(ranges).map(labeled).collect(),
        };
        let mut theme = if self.palette.is_colored {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        if self.palette.is_colored {
            theme.styles.highlights = group
                .iter()
                .map(
                    |label| {
                        if *label == primary { style_of(severity) } else { Style::new().blue() }
                    },
                )
                .collect();
        }
        let mut drawn = String::new();
        match GraphicalReportHandler::new_themed(theme)
            .with_links(false)
            .with_context_lines(1)
            .render_report(&mut drawn, &excerpt)
        {
            // The heading and the help are ours to write, once for all excerpts.
            Ok(()) => drawn.split_inclusive('\n').skip_while(|line| !line.contains('╭')).collect(),
            Err(_) => format!("  ╶─[{place}]\n"),
        }
    }

    /// The text to show, and the range of each label in it. A label is shown on its first line only.
    fn cut(&self, file: &SourceFile, group: &[&Label]) -> (String, Vec<Range<usize>>) {
        let line_of = |span: Span| file.line_range(file.position(span.start).line);
        let (first, last) = (group[0].span, group[group.len() - 1].span);
        let lines = line_of(first).start..line_of(last).end;
        let mut shown = lines.clone();
        if line_of(first).len() > WIDEST_LINE {
            shown.start = file.text.floor_char_boundary(
                (first.start as usize).saturating_sub(WIDEST_LINE / 5).max(lines.start),
            );
            shown.end =
                file.text.floor_char_boundary((shown.start + WIDEST_LINE * 3 / 5).min(lines.end));
        }
        let mut secrets = self.workspace.sources().concealed(file.id);
        secrets
            .retain(|secret| secret.range().start < shown.end && shown.start < secret.range().end);
        let mut text = String::from(if shown.start > lines.start { "…" } else { "" });
        let mut offsets = Vec::with_capacity(shown.len() + 1);
        for (at, character) in file.text[shown.clone()]
            .char_indices()
            .map(|(at, character)| (at + shown.start, character))
        {
            offsets.resize(at - shown.start + character.len_utf8(), text.len());
            match character {
                '\r' if file.text[at + 1..].starts_with('\n') => {}
                '\n' => text.push(character),
                _ if secrets.iter().any(|secret| secret.range().contains(&at)) => text.push('*'),
                _ if character != '\t' && is_invisible(character) => text.push('\u{fffd}'),
                _ => text.push(character),
            }
        }
        offsets.push(text.len());
        // miette drops a label at the very end of its text.
        text.push_str(if shown.end < lines.end { "…\n" } else { "\n" });
        let place = |offset: usize| offsets[offset.clamp(shown.start, shown.end) - shown.start];
        let range = |label: &&Label| {
            let end = line_of(label.span).end;
            place(label.span.range().start.min(end))..place(label.span.range().end.min(end))
        };
        (text, group.iter().map(range).collect())
    }
}

impl SourceCode for Excerpt {
    /// miette asks without context for the position in the heading, and with context for the lines to draw.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        context: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = if context == 0 {
            (self.heading.line, self.heading.column)
        } else {
            (self.first_line, 1)
        };
        let (text, lines) = (self.text.as_bytes(), self.text.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            text,
            (0..text.len()).into(),
            line - 1,
            column - 1,
            lines,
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
