//! A chart in characters. Its marks differ in shape, so colour only adds to them.

use owo_colors::Style;
use unicode_width::UnicodeWidthStr;

use super::chart::{Bar, Chart, Tone};
use crate::report::text::{Palette, fit, pad};

const FEWEST_CELLS: usize = 12;
const CELLS_PER_TICK: usize = 7;

const CRITICAL: char = '█';
const OTHER: char = '▒';
const WAITING: char = '·';
const FAILED: char = 'x';
const SKIPPED: char = 'o';
const LOGIN: char = '|';
const BLOCKS_LOGIN: char = '*';

const LEGEND: [(char, &str); 6] = [
    (CRITICAL, "critical path"),
    (OTHER, "ran"),
    (WAITING, "waited"),
    (FAILED, "failed"),
    (SKIPPED, "skipped"),
    (BLOCKS_LOGIN, "blocks login"),
];

pub fn draw(chart: &Chart, palette: Palette, columns: usize) -> String {
    let label = |bar: &Bar| {
        let indent = if bar.is_in_module { "  " } else { "" };
        fit(&format!("{indent}{}", bar.label), (columns * 2 / 5).max(12))
    };
    let labels = Vec::from_iter(chart.bars.iter().map(label));
    let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let note_width = chart.bars.iter().map(|bar| bar.note.width()).max().unwrap_or(0);
    // Beside the bars are the mark of a script that blocks login, three spaces and the login's cell.
    let cells = columns.saturating_sub(label_width + note_width + 6).max(FEWEST_CELLS);

    let mut axis = " ".repeat(label_width + 3);
    for (time, label) in chart.ticks(cells / CELLS_PER_TICK) {
        let column = label_width + 3 + chart.position(time, cells as f64).round() as usize;
        axis = pad(&axis, column) + &label;
    }

    let mut lines = vec![axis];
    let mut is_used = [false; LEGEND.len()];
    for (bar, label) in chart.bars.iter().zip(labels) {
        let track = track(chart, bar, cells);
        let mark = if bar.blocks_login { BLOCKS_LOGIN } else { ' ' };
        for (is_used, (symbol, _)) in is_used.iter_mut().zip(LEGEND) {
            *is_used |= symbol == mark || track.contains(&symbol);
        }

        let stretches = track.chunk_by(|one, other| one == other);
        let track: String = stretches.map(|cells| paint(palette, cells, bar.tone)).collect();
        lines.extend(
            bar.heading.iter().map(|heading| format!("  {}", fit(heading, columns.max(20) - 2))),
        );
        lines.push(format!("{mark} {} {track} {}", pad(&label, label_width), bar.note));
    }

    if let Some(login) = chart.login {
        let indent =
            " ".repeat(label_width + 3 + chart.position(login, cells as f64).round() as usize);
        lines.push(format!("{indent}{} login", paint(palette, &[LOGIN], Tone::Plain)));
    }

    let used = LEGEND.iter().zip(is_used).filter(|(_, is_used)| *is_used);
    let legend = used.map(|((symbol, meaning), _)| {
        format!("{} {meaning}", paint(palette, &[*symbol], Tone::Plain))
    });
    lines.push(Vec::from_iter(legend).join("  "));
    lines.join("\n")
}

/// One more cell than the axis has, for a login at its very end.
fn track(chart: &Chart, bar: &Bar, cells: usize) -> Vec<char> {
    let cell = |time| chart.position(time, cells as f64).round() as usize;
    let mut track = vec![' '; cells + 1];

    if let Some((start, end)) = bar.interval {
        // The shortest run still takes one cell.
        let first = cell(start).min(cells - 1);
        let last = cell(end).max(first + 1) - 1;
        track[..first].fill(WAITING);
        track[first..=last].fill(if bar.critical_step.is_some() { CRITICAL } else { OTHER });
        match bar.tone {
            Tone::Failed => track[last] = FAILED,
            Tone::Skipped => track[last] = SKIPPED,
            Tone::Plain => {}
        }
    }

    if let Some(login) = chart.login.map(cell)
        && matches!(track[login], ' ' | WAITING)
    {
        track[login] = LOGIN;
    }
    track
}

/// `cells` are all alike.
fn paint(palette: Palette, cells: &[char], tone: Tone) -> String {
    let text = String::from_iter(cells);
    let style = match cells[0] {
        FAILED => Style::new().red().bold(),
        CRITICAL | OTHER if tone == Tone::Failed => Style::new().red(),
        CRITICAL => Style::new().cyan(),
        SKIPPED => Style::new().yellow().bold(),
        WAITING => Style::new().dimmed(),
        LOGIN => Style::new().green(),
        _ => return text,
    };
    palette.paint(text, style)
}
