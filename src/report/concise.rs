//! One line a finding: `file:line:col: severity[code] message`.

use std::io::{self, Write};

use super::Place;
use super::text::{Palette, clean};
use crate::check::Report;
use crate::workspace::Workspace;

pub fn write_findings(
    out: &mut dyn Write,
    workspace: &Workspace,
    report: &Report,
    palette: Palette,
) -> io::Result<()> {
    for diagnostic in report.findings.iter().map(|finding| &finding.diagnostic) {
        let place = Place::of(workspace, diagnostic.span);
        let heading = palette.heading(diagnostic);
        writeln!(out, "{place}: {heading} {}", clean(&diagnostic.full_message()))?;
    }
    Ok(())
}
