//! Findings with the source that they are about.

use std::io::{
    Write, {self},
};

use super::excerpt::Excerpts;
use super::summary::closing_line;
use super::text::{Palette, clean};
use crate::check::{Finding, Report};
use crate::diagnostic::{Code, Label, words};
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
        let heading = palette.severity(
            format!("{}[{}]", diagnostic.severity.name(), diagnostic.code),
            diagnostic.severity,
        );
        writeln!(out, "{heading}: {}", palette.bold(clean(&diagnostic.full_message())))?;
        let primary = Label::new(diagnostic.span, &diagnostic.label);
        let labels: Vec<&Label> =
            [&primary].into_iter().chain(&diagnostic.related).take(MOST_LABELS).collect();
        write!(out, "{}", excerpts.render(&labels, diagnostic.severity))?;
        let more = diagnostic.related.len() + 1 - labels.len();
        let notes = [
            ("and", (more > 0).then(|| words::count(more, "more place"))),
            ("help:", diagnostic.help.clone()),
            ("reproduce:", reproduction(workspace, finding, flags)),
        ];
        for (name, text) in notes.into_iter().filter_map(|(name, text)| Some((name, text?))) {
            // This help is a rule to paste. In any other, a line break is the user's text and is spelled out.
            let has_lines = diagnostic.code == Code::MissingOrder && name == "help:";
            let lines: Vec<_> = text.split(|next| has_lines && next == '\n').map(clean).collect();
            writeln!(out, "  {} {}", palette.bold(name), lines.join("\n    "))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", closing_line(report, palette))
}

fn reproduction(workspace: &Workspace, finding: &Finding, flags: &[String]) -> Option<String> {
    let when = finding.diagnostic.when.as_ref()?;
    let words =
        flags.iter().cloned().chain(when.flags()).chain([workspace.shown(&finding.template)]);
    Some(format!(
        "orderlint --no-explore {}",
        words.map(|word| words::shell_word(&word)).collect::<Vec<_>>().join(" ")
    ))
}
