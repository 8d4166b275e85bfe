//! Findings with the source that they are about.

use std::io::{self, Write};

use super::excerpt::Excerpts;
use super::reproduce;
use super::text::{Palette, clean, help_lines};
use crate::check::Report;
use crate::diagnostic::{Diagnostic, Label, Safety, words};
use crate::workspace::Workspace;

/// The rest of a finding's places are counted. The JSON format lists them all.
const MOST_LABELS: usize = 24;

/// `flags` are the run's own value flags, which a command that reproduces a finding must repeat.
pub fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    report: &Report,
    palette: Palette,
    flags: &[String],
) -> io::Result<()> {
    let excerpts = Excerpts::new(workspace, palette);
    for finding in &report.findings {
        let diagnostic = &finding.diagnostic;
        write_heading(out, diagnostic, palette)?;

        let primary = Label::new(diagnostic.span, &diagnostic.label);
        let labels: Vec<&Label> =
            [&primary].into_iter().chain(&diagnostic.related).take(MOST_LABELS).collect();
        write!(out, "{}", excerpts.render(&labels, diagnostic.severity))?;
        let more = diagnostic.related.len() + 1 - labels.len();
        if more > 0 {
            writeln!(out, "  {} {}", palette.bold("and"), words::count(more, "more place"))?;
        }

        if let Some(help) = help_lines(diagnostic) {
            writeln!(out, "  {} {}", palette.bold("help:"), help.join("\n    "))?;
        }
        if let Some(fix) = &diagnostic.fix
            && fix.safety == Safety::Unsafe
        {
            writeln!(out, "  {} {}", palette.bold("unsafe fix:"), clean(&fix.title))?;
        }
        if let Some(command) = reproduce::command(workspace, finding, flags) {
            writeln!(out, "  {} {}", palette.bold("reproduce:"), command)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The fault, and under it a line for the values that it takes and for each assumption.
fn write_heading(out: &mut dyn Write, diagnostic: &Diagnostic, palette: Palette) -> io::Result<()> {
    let message = diagnostic.headline.as_ref().unwrap_or(&diagnostic.message);
    writeln!(out, "{}: {}", palette.heading(diagnostic), palette.bold(clean(message)))?;

    if let Some(when) = &diagnostic.when {
        writeln!(out, "  {}", clean(&when.in_words()))?;
    }
    for assumption in &diagnostic.assumptions {
        writeln!(out, "  assuming {}", clean(assumption))?;
    }
    Ok(())
}
