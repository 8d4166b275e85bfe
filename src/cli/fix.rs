//! The flags of `check` that fix files, or take one from standard input.

use std::io::{
    IsTerminal, Read, {self},
};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::{Outcome, Session, print};
use crate::check::{Fixed, Report};
use crate::fix::Check;
use crate::limits;
use crate::report::diff::Diff;
use crate::report::text::{clean, for_terminal};
use crate::source::ReadError;

#[derive(Args, Default, PartialEq)]
pub struct Fixing {
    /// Fix the faults that have one clear remedy, and report the rest
    #[arg(long)]
    fix: bool,
    /// Print the fixes as a diff and write nothing. Exit with 1 if there are any
    #[arg(long)]
    diff: bool,
    /// Check the templates of FILE, reading its content from standard input. With --fix, print the fixed text
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    stdin_filename: Option<PathBuf>,
}

impl Fixing {
    /// What to check, given the command's path arguments.
    pub fn paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
        let is_dash = |path: &PathBuf| path.as_os_str() == "-";
        match &self.stdin_filename {
            Some(file) if paths.iter().all(|path| is_dash(path) || path == file) => {
                Ok(vec![file.clone()])
            }
            Some(_) => {
                Err("--stdin-filename names the file to check, so it takes no other path".into())
            }
            None if paths.iter().any(is_dash) => {
                Err("to check standard input, name it with --stdin-filename".into())
            }
            None if paths.is_empty() => Ok(vec![".".into()]),
            None => Ok(paths.to_vec()),
        }
    }

    /// A diff or the fixed text goes there, and the report goes to standard error.
    pub fn takes_standard_output(&self) -> bool {
        self.diff || (self.fix && self.stdin_filename.is_some())
    }

    /// Checks, and fixes if that is asked for.
    pub fn run(&self, session: &mut Session, check: Check) -> Outcome<Report> {
        let input =
            self.stdin_filename.as_deref().map(|file| take_input(session, file)).transpose()?;
        let workspace = &mut session.workspace;
        let mut report = match &input {
            _ if !self.fix && !self.diff => return Ok(check(workspace)?),
            None if !self.diff => workspace.fix_files(check)?,
            only => workspace.fix_buffers(check, only.as_deref())?,
        };
        let fixed = report.fixed.get_or_insert_default();
        fixed.is_preview = self.diff;
        if self.diff {
            report.notices.extend(print_diff(session, fixed)?);
            return Ok(report);
        }
        if let Some(real) = input {
            let text = session
                .workspace
                .loader
                .reader
                .content(&real)
                .map_err(|error| error.to_string())?;
            let text =
                if io::stdout().is_terminal() { for_terminal(&text).into_bytes() } else { text };
            print(|out| out.write_all(&text))?;
        }
        _ = list(session, fixed);
        Ok(report)
    }
}

/// Returns the file's real path.
fn take_input(session: &mut Session, file: &Path) -> Result<PathBuf, String> {
    let (path, mut content) = (session.workspace.directory.join(file), Vec::new());
    let refusal =
        |reason: &dyn std::fmt::Display| format!("cannot check {}: {reason}", file.display());
    if path.is_dir() || !path.parent().is_some_and(Path::is_dir) {
        return Err(refusal(&"--stdin-filename needs the name of a file in a folder that exists"));
    }
    let mut input = io::stdin().lock().take(limits::FILE_BYTES as u64 + 1);
    input
        .read_to_end(&mut content)
        .map_err(|error| format!("cannot read standard input: {error}"))?;
    if content.len() > limits::FILE_BYTES {
        return Err(refusal(&ReadError::TooLarge));
    }
    let loader = &mut session.workspace.loader;
    loader.set_buffer(&path, Some(content));
    loader.reader.resolve(&path, &Default::default()).map_err(|error| refusal(&error))
}

/// Returns what the user must know before applying it.
fn print_diff(session: &Session, fixed: &Fixed) -> Outcome<Vec<String>> {
    let mut caveats = Vec::new();
    print(|out| {
        let mut diff = Diff {
            out,
            palette: session.palette,
            is_terminal: io::stdout().is_terminal(),
            caveats: vec![],
        };
        fixed.changes.iter().try_for_each(|change| diff.write(&session.workspace, change))?;
        caveats = diff.caveats;
        Ok(())
    })?;
    Ok(caveats)
}

fn list(session: &Session, fixed: &Fixed) -> io::Result<()> {
    use io::Write;
    let (mut out, palette) =
        (io::BufWriter::new(io::stderr().lock()), session.color.palette(&io::stderr()));
    for applied in &fixed.applied {
        let place = format!("{}:{}", session.workspace.shown(&applied.path), applied.line);
        let heading = palette
            .paint(format!("fixed[{}]", applied.code), owo_colors::Style::new().green().bold());
        writeln!(out, "{heading} {}: {}", clean(&place), clean(&applied.title))?;
    }
    out.flush()
}
