//! The flags of `check` that fix files, or take one from standard input.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::{Outcome, Session, print};
use crate::check::{Fixed, Report};
use crate::diagnostic::Severity;
use crate::fix::{self, Check, Wanted};
use crate::limits;
use crate::report::diff::Diff;
use crate::report::text::{clean, for_terminal};
use crate::source::ReadError;

#[derive(Args, Default, PartialEq)]
pub struct Fixing {
    /// Make the safe fixes, and report the rest
    #[arg(long)]
    fix: bool,
    /// Print the fixes as a diff and write nothing. Exit with 1 if there are any
    #[arg(long)]
    diff: bool,
    /// Also take the fixes that need a review, such as those that write rules
    #[arg(long)]
    unsafe_fixes: bool,
    /// Check the templates of FILE, reading its content from standard input. With --fix, print the
    /// fixed text
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    stdin_filename: Option<PathBuf>,
}

impl Fixing {
    /// What to check, given the command's path arguments.
    pub fn paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, &'static str> {
        let is_dash = |path: &PathBuf| path.as_os_str() == "-";
        match &self.stdin_filename {
            Some(file) if paths.iter().all(|path| is_dash(path) || path == file) => {
                Ok(vec![file.clone()])
            }
            Some(_) => Err("--stdin-filename names the file to check, so it takes no other path"),
            None if paths.iter().any(is_dash) => {
                Err("to check standard input, name it with --stdin-filename")
            }
            None if paths.is_empty() => Ok(vec![".".into()]),
            None => Ok(paths.to_vec()),
        }
    }

    /// A diff or the fixed text goes there, and the report goes to standard error.
    pub fn takes_standard_output(&self) -> bool {
        self.diff || (self.fix && self.stdin_filename.is_some())
    }

    /// Lets standard input stand for its file, if that is asked for, and gives the file's real path.
    pub fn read_input(&self, session: &mut Session) -> Outcome<Option<PathBuf>> {
        let Some(file) = &self.stdin_filename else { return Ok(None) };
        let path = session.workspace.directory.join(file);
        if path.is_dir() || !path.parent().is_some_and(Path::is_dir) {
            let cause = "--stdin-filename needs the name of a file in a folder that exists";
            return Err(cannot_check(file, cause));
        }

        let mut content = Vec::new();
        let read = io::stdin().lock().take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut content);
        read.map_err(|error| format!("cannot read standard input: {error}"))?;
        if content.len() > limits::FILE_BYTES {
            return Err(cannot_check(file, ReadError::TooLarge));
        }

        let loader = &mut session.workspace.loader;
        loader.set_buffer(&path, Some(content));
        let real = loader.reader.resolve(&path, &Default::default());
        Ok(Some(real.map_err(|error| cannot_check(file, error))?))
    }

    /// Checks, and fixes if that is asked for. `input` is what `read_input` gave.
    pub fn run(
        &self,
        session: &mut Session,
        input: Option<PathBuf>,
        check: Check<Box<dyn Error>>,
    ) -> Outcome<Report> {
        let workspace = &mut session.workspace;
        let wanted = Wanted { takes_unsafe: self.unsafe_fixes, only: input.as_deref() };
        let mut report = if self.takes_standard_output() {
            fix::buffers(workspace, check, wanted)?
        } else if self.fix {
            fix::files(workspace, check, wanted)?
        } else {
            let mut report = check(workspace)?;
            fix::prove(workspace, &mut report);
            report
        };
        report.takes_unsafe_fixes = self.unsafe_fixes;

        let Some(fixed) = &mut report.fixed else { return Ok(report) };
        fixed.is_preview = self.diff;
        if self.diff {
            report.notices.extend(print_diff(session, fixed)?);
        } else {
            if let Some(real) = &input {
                print_text(session, real)?;
            }
            // A closed pipe is no reason to fail once the files are written.
            _ = list(session, fixed);
        }

        for caution in &fixed.cautions {
            session.color.tell(Severity::Note, caution);
        }
        Ok(report)
    }
}

fn cannot_check(file: &Path, cause: impl Display) -> Box<dyn Error> {
    format!("cannot check {}: {cause}", file.display()).into()
}

fn print_text(session: &Session, real: &Path) -> Outcome<()> {
    let content = session.workspace.loader.reader.content(real);
    let mut text = content.map_err(|error| cannot_check(real, error))?;
    if io::stdout().is_terminal() {
        text = for_terminal(&text).into_bytes();
    }
    print(|out| out.write_all(&text))
}

/// Returns what the user must know before applying it.
fn print_diff(session: &Session, fixed: &Fixed) -> Outcome<Vec<String>> {
    let mut caveats = Vec::new();
    print(|out| {
        let is_terminal = io::stdout().is_terminal();
        let mut diff = Diff { out, palette: session.palette, is_terminal, caveats: Vec::new() };
        diff.write(&session.workspace, &fixed.changes)?;
        caveats = diff.caveats;
        Ok(())
    })?;
    Ok(caveats)
}

fn list(session: &Session, fixed: &Fixed) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stderr().lock());
    let palette = session.color.palette(&io::stderr());
    let style = owo_colors::Style::new().green().bold();

    for applied in &fixed.applied {
        let heading = palette.paint(format!("fixed[{}]", applied.code), style);
        let place = format!("{}:{}", session.workspace.shown(&applied.path), applied.line);
        writeln!(out, "{heading} {}: {}", clean(&place), clean(&applied.title))?;
    }
    out.flush()
}
