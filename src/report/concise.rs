//! One line a finding: `file:line:col: severity[code] message`.

use std::io::{
    Write, {self},
};

use super::Place;
use super::summary::closing_line;
use super::text::{Palette, clean};
use crate::check::Report;
use crate::workspace::Workspace;

pub fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    report: &Report,
    palette: Palette,
) -> io::Result<()> {
    write_findings(out, workspace, report, palette)?;
    writeln!(out, "{}", closing_line(report, palette))
}

pub fn write_findings(
    out: &mut dyn Write,
    workspace: &Workspace,
    report: &Report,
    palette: Palette,
) -> io::Result<()> {
    for diagnostic in report.findings.iter().map(|finding| &finding.diagnostic) {
        let heading = palette.severity(
            format!("{}[{}]", diagnostic.severity.name(), diagnostic.code),
            diagnostic.severity,
        );
        writeln!(
            out,
            "{}: {heading} {}",
            Place::of(workspace, diagnostic.span),
            clean(&diagnostic.full_message())
        )?;
    }
    Ok(())
}
