//! The codes' Markdown texts, for a terminal.

use std::io::{self, Write};

use owo_colors::Style;

use super::text::Palette;
use crate::diagnostic::{Code, Level};

/// What the examples leave out. `testdata/explain/prelude.tf` has it in full.
const PRELUDE: &str = "\
Examples assume the agent `coder_agent.main`, with the start scripts `clone`
and `install` and the stop script `backup`, each with a timeout of 60 seconds.";

pub fn write_list(out: &mut dyn Write, palette: Palette) -> io::Result<()> {
    let width = Code::all().map(|code| code.name().len()).max().unwrap_or_default();
    for code in Code::all() {
        let name = palette.bold(format_args!("{:width$}", code.name()));
        let level = palette.severity(format_args!("{:7}", code.level().name()), code.severity());
        writeln!(out, "{name}  {level}  {}", code.summary())?;
    }
    writeln!(out, "\n`orderlint explain CODE` says more. Advice is shown only with --advice.")
}

pub fn write(out: &mut dyn Write, code: Code, palette: Palette) -> io::Result<()> {
    let level = palette.severity(code.level().name(), code.severity());
    let flag = if code.level() == Level::Advice { ", shown with --advice" } else { "" };
    writeln!(out, "{} ({level}{flag})\n", palette.bold(code))?;

    // The language of the code block that a line is in.
    let mut fence = None;
    for line in code.explanation().lines() {
        match (line.strip_prefix("```"), fence) {
            (Some(language), None) => fence = Some(language),
            (Some(_), Some(_)) => fence = None,
            (None, _) if line.is_empty() => writeln!(out)?,
            (None, Some("diff")) => writeln!(out, "  {}", changed(line, palette))?,
            (None, Some(_)) => writeln!(out, "    {line}")?,
            (None, None) => writeln!(out, "{}", line.replace("**Fix:**", &palette.bold("Fix:")))?,
        }
    }
    writeln!(out, "\n{}", palette.paint(PRELUDE, Style::new().dimmed()))
}

fn changed(line: &str, palette: Palette) -> String {
    let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
    let style = match sign {
        "-" => Style::new().red(),
        "+" => Style::new().green(),
        _ => Style::new(),
    };
    palette.paint(format!("{sign} {text}").trim_end(), style)
}
