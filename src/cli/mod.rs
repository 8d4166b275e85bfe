//! The command line: a thin adapter over the layers that do the work.

mod ambiguity;
mod check;
mod compare;
mod completions;
mod explain;
mod fetch;
mod fix;
#[cfg(test)]
mod generated;
mod graph;
mod help;
mod lsp;
mod progress;
mod terminal;
mod timeline;
mod values;
mod verbose;
mod why;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::diagnostic::Severity;
use crate::report::text::{Palette, clean};
use crate::workspace::Workspace;
use terminal::{Color, print};

/// Checks that Coder templates will push, and that their scripts will run in order.
#[derive(Parser)]
#[command(name = "orderlint", version, long_version = LONG_VERSION.as_str())]
#[command(args_override_self = true, override_usage = help::USAGE)]
#[command(help_template = help::LAYOUT, before_help = help::ROOT, after_help = help::EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    top: TopLevel,
}

// What may stand on a command line that names no command.
#[derive(Args)]
struct TopLevel {
    #[command(flatten)]
    check: check::Arguments,
    /// When to use colour. `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = None)]
    color: Color,
    /// Say on standard error what was read, tried and given up on
    #[arg(long, short, global = true, help_heading = None)]
    verbose: bool,
}

static LONG_VERSION: LazyLock<String> = LazyLock::new(|| {
    let date = crate::modules::catalog::date();
    format!("{} (module catalogue of {date})", env!("CARGO_PKG_VERSION"))
});

// Most runs name no command, and would spend a tenth of their time on the options of all.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check templates (the default command)
    #[command(help_template = help::LAYOUT, before_help = help::CHECK)]
    #[command(long_about = help::CHECK_ABOUT, after_help = help::EXIT_STATUS)]
    Check(check::Arguments),
    /// Download the modules that templates call, so that later runs can check them offline
    #[command(help_template = help::LAYOUT, before_help = help::FETCH)]
    Fetch(fetch::Arguments),
    /// Show what a change does to the order
    #[command(help_template = help::LAYOUT, before_help = help::COMPARE)]
    Compare(compare::Arguments),
    /// Show what waits for what in one start
    #[command(help_template = help::LAYOUT, before_help = help::GRAPH)]
    Graph(graph::Arguments),
    /// Show what a script waits for, or why it waits for another
    #[command(help_template = help::LAYOUT, before_help = help::WHY)]
    Why(why::Arguments),
    /// Show where a start that Coder recorded spent its time
    #[command(help_template = help::LAYOUT, before_help = help::TIMELINE)]
    Timeline(timeline::Arguments),
    /// Say what a code means and how to fix it, or list the codes
    #[command(help_template = help::LAYOUT, before_help = help::EXPLAIN)]
    Explain(explain::Arguments),
    /// Run the language server for an editor
    #[command(help_template = help::LAYOUT, before_help = help::LSP)]
    Lsp(lsp::Arguments),
    /// Print a completion script for a shell
    #[command(help_template = help::LAYOUT, before_help = help::COMPLETIONS)]
    Completions(completions::Arguments),
}

/// A command fails with the error of whichever layer could not go on, or with a message of its own.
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
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    let cli = match parse(&arguments) {
        Ok(cli) => cli,
        Err(error) => return show_usage(&error),
    };

    if cli.top.verbose {
        verbose::start();
    }
    let color = cli.top.color;
    let status = dispatch(cli).unwrap_or_else(|error| {
        color.tell(Severity::Error, &error.to_string());
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    if let Some(name) = ambiguity::split_variable(arguments) {
        let message = format!(
            "the word after `--var {name}` is no file or folder; if it is part of the value, put \
             the value in quotes"
        );
        return Err(Cli::command().error(ErrorKind::ValueValidation, message));
    }
    Cli::try_parse_from(arguments)
}

/// Prints the help, the version or what is wrong with the arguments. If the pipe is closed, there
/// is nobody left to tell.
fn show_usage(error: &clap::Error) -> ExitCode {
    // The text quotes the arguments, which may be the names of a stranger's files.
    let text = error.to_string();
    if text.lines().all(|line| clean(line) == line) {
        _ = error.print();
    } else {
        for line in text.lines() {
            _ = writeln!(io::stderr(), "{}", clean(line));
        }
    }
    ExitCode::from(error.exit_code() as u8)
}

fn dispatch(Cli { command, top }: Cli) -> Outcome<Status> {
    if command.is_some() && top.check != check::Arguments::default() {
        return Err("options go after the command, as in `orderlint check --strict`".into());
    }

    let workspace = Workspace::new(".".as_ref())
        .map_err(|error| format!("cannot read the working directory: {error}"))?;
    let palette = top.color.palette(&io::stdout());
    let mut session = Session { workspace, palette, color: top.color };
    let status = match command {
        Some(Command::Check(arguments)) => check::run(&mut session, arguments),
        Some(Command::Fetch(arguments)) => fetch::run(&mut session, arguments),
        Some(Command::Compare(arguments)) => compare::run(&mut session, arguments),
        Some(Command::Graph(arguments)) => graph::run(&mut session, arguments),
        Some(Command::Why(arguments)) => why::run(&mut session, arguments),
        Some(Command::Timeline(arguments)) => timeline::run(&mut session, arguments),
        Some(Command::Explain(arguments)) => explain::run(&session, arguments),
        Some(Command::Lsp(arguments)) => return lsp::run(session.workspace, arguments),
        Some(Command::Completions(arguments)) => completions::run(arguments),
        None => {
            let hint = ambiguity::misspelled_command(&top.check.paths);
            let status = check::run(&mut session, top.check);
            if let Some(hint) = hint {
                session.color.tell(Severity::Note, &hint);
            }
            status
        }
    };

    // The process is about to end, and freeing every syntax tree would only delay that.
    std::mem::forget(session);
    status
}
