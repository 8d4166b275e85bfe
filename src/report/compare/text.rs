//! A comparison for a terminal.

use std::io::{self, Write};

use owo_colors::Style;

use super::{Comparison, Sense, heading, sentence, upgrade_heading};
use crate::query::compare::Line;
use crate::report::text::{Palette, clean};

pub fn write(out: &mut dyn Write, comparison: &Comparison, palette: Palette) -> io::Result<()> {
    let quote = |text: &str| clean(text).to_string();
    let place = |line: &Option<Line>| match line {
        Some(line) => {
            let place = format!("({})", comparison.place(line, &quote));
            format!("  {}", palette.paint(place, Style::new().dimmed()))
        }
        None => String::new(),
    };

    for template in comparison.noteworthy() {
        writeln!(out, "{}", palette.bold(heading(template, &quote)))?;

        for (index, change) in template.changes.iter().enumerate() {
            if let Some(heading) = upgrade_heading(&template.changes, index, &quote) {
                writeln!(out, "  {heading}")?;
            }
            let indent = if change.upgrade.is_some() { "    " } else { "  " };

            let (sign, style) = match Sense::of(&change.difference) {
                Sense::Removed => ('-', Style::new().red()),
                Sense::Changed => ('~', Style::new().yellow()),
                Sense::Added => ('+', Style::new().green()),
            };
            let text = palette.paint(format!("{sign} {}", sentence(change, &quote)), style);
            writeln!(out, "{indent}{text}{}", place(&change.place))?;

            if let Some(doubt) = &change.doubt {
                writeln!(out, "{indent}  not sure: {}", quote(doubt))?;
            }
        }

        for gap in &template.uncompared {
            let lead = palette.paint("? not compared:", Style::new().cyan());
            writeln!(out, "  {lead} {}{}", quote(&gap.reason), place(&gap.place))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", comparison.summary(&quote))
}
