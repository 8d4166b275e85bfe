//! The command line: a thin adapter over `check`.

mod check;
mod compare;
mod explain;
mod fetch;
mod fix;
#[cfg(test)]
mod generated;
mod graph;
mod lsp;
mod progress;
mod values;
mod why;

use std::ffi::OsString;
use std::io::{
    BufWriter, IsTerminal, Write, {self},
};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::diagnostic::Severity;
use crate::report::text::{Palette, clean, without_commands};
use crate::workspace::Workspace;

/// Checks the script ordering rules of Coder workspace templates, without Terraform.
#[derive(Parser)]
#[command(name = "orderlint", version, long_version = LONG_VERSION.as_str(), args_override_self = true, after_help = EXIT_STATUS)]
#[command(override_usage = "orderlint [check] [OPTIONS] [PATH]...\n       orderlint <COMMAND>")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
    /// When to use colour. `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = None)]
    color: Color,
}

static LONG_VERSION: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
    format!(
        "{} (module catalogue of {})",
        env!("CARGO_PKG_VERSION"),
        crate::modules::catalog::date()
    )
});

const EXIT_STATUS: &str = "Exit status: 0 for no errors, 1 for errors (with --strict, warnings too), 2 if it could not run.";

#[derive(Subcommand)]
enum Command {
    /// Check templates (the default command)
    Check(check::Arguments),
    /// Download the modules that templates call, so that later runs can check them offline
    Fetch(fetch::Arguments),
    /// Show what a change does to the order
    Compare(compare::Arguments),
    /// Show what waits for what in one start
    Graph(graph::Arguments),
    /// Show by which rules one script or module waits for another
    Why(why::Arguments),
    /// Say what a code means and how to fix it, or list the codes
    Explain(explain::Arguments),
    /// Run the language server for an editor
    Lsp(lsp::Arguments),
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

#[derive(Clone, Copy, ValueEnum)]
enum Color {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

/// A command fails with the error of whichever room could not go on.
type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// How a command ended.
#[derive(Clone, Copy)]
enum Status {
    Clean = 0,
    Faults = 1,
    CouldNotRun = 2,
}

/// What a command has to work with.
struct Session {
    workspace: Workspace,
    palette: Palette,
    color: Color,
}

pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            // A closed pipe is no reason to say more.
            _ = match error.to_string() {
                // It quotes the arguments, which may be the names of files.
                text if text.lines().any(|line| clean(line) != line) => {
                    text.lines().try_for_each(|line| writeln!(io::stderr(), "{}", clean(line)))
                }
                _ => error.print(),
            };
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    let color = cli.color;
    let status = dispatch(cli).unwrap_or_else(|error| {
        color.tell(Severity::Error, &error.to_string());
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn dispatch(cli: Cli) -> Outcome<Status> {
    if cli.command.is_some() && cli.check != check::Arguments::default() {
        return Err("options go after the command, as in `orderlint check --strict`".into());
    }
    let workspace = Workspace::new(".".as_ref())
        .map_err(|error| format!("cannot read the working directory: {error}"))?;
    let mut session =
        Session { workspace, palette: cli.color.palette(&io::stdout()), color: cli.color };
    let status = match cli.command.unwrap_or(Command::Check(cli.check)) {
        Command::Check(arguments) => check::run(&mut session, arguments),
        Command::Fetch(arguments) => fetch::run(&mut session, arguments),
        Command::Compare(arguments) => compare::run(&mut session, arguments),
        Command::Graph(arguments) => graph::run(&mut session, arguments),
        Command::Why(arguments) => why::run(&mut session, arguments),
        Command::Explain(arguments) => explain::run(&session, arguments),
        Command::Lsp(arguments) => return lsp::run(session.workspace, arguments),
        Command::Completions { shell } => {
            print(|out| out.write_all(&completions(shell))).map(|()| Status::Clean)
        }
    };
    // The process is about to end, and freeing every syntax tree would only delay that.
    std::mem::forget(session);
    status
}

fn completions(shell: Shell) -> Vec<u8> {
    let shell = match shell {
        Shell::Bash => clap_complete::Shell::Bash,
        Shell::Zsh => clap_complete::Shell::Zsh,
        Shell::Fish => clap_complete::Shell::Fish,
        Shell::Powershell => clap_complete::Shell::PowerShell,
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "orderlint", &mut script);
    if shell == clap_complete::Shell::Fish {
        // The script gives up on options that do not parse, so `orderlint --format <Tab>` would offer no format.
        return String::from_utf8_lossy(&script)
            .replacen("    or return\n", "    or return 0\n", 1)
            .into();
    }
    script
}

/// Writes to standard output. A reader that has seen enough is no failure.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

impl Color {
    fn palette(self, stream: &impl IsTerminal) -> Palette {
        let is_refused = || {
            std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
                || std::env::var_os("TERM").is_some_and(|term| term == "dumb")
        };
        Palette {
            is_colored: matches!(self, Self::Always)
                || (matches!(self, Self::Auto) && stream.is_terminal() && !is_refused()),
        }
    }

    /// Says something about the run itself, on standard error.
    fn tell(self, severity: Severity, message: &str) {
        _ = writeln!(
            io::stderr(),
            "{}: {}",
            self.palette(&io::stderr()).severity(severity.name(), severity),
            without_commands(&clean(message))
        );
    }
}
