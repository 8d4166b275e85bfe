//! Standard output and error, and whether they are in colour.

use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ValueEnum;

use super::Outcome;
use crate::diagnostic::Severity;
use crate::report::text::{Palette, clean};

#[derive(Clone, Copy, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

impl Color {
    pub fn palette(self, stream: &impl IsTerminal) -> Palette {
        let is_colored = match self {
            Self::Always => true,
            Self::Never => false,
            Self::Auto => {
                takes_escapes(stream)
                    && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty())
            }
        };
        Palette { is_colored }
    }

    /// Says something about the run itself, on standard error.
    pub fn tell(self, severity: Severity, message: &str) {
        let heading = self.palette(&io::stderr()).severity(severity.name(), severity);
        _ = writeln!(io::stderr(), "{heading}: {}", clean(message));
    }
}

pub fn takes_escapes(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Writes to standard output. A reader that has seen enough is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}
