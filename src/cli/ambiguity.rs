//! Words that could be either a command or a path.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, FromArgMatches};

use super::{Cli, TopLevel};
use crate::diagnostic::{Severity, nearest};

/// These commands came after the first release, in which their names were paths like any other.
const LATER_COMMANDS: [&str; 2] = ["fetch", "compare"];

/// The command line as a check, if it names such a command, there is a folder of that name, and
/// every path exists. A `--` asks for the command.
pub fn as_check_of_folder(arguments: &[OsString]) -> Option<TopLevel> {
    let is_in_doubt =
        |name: &str| arguments.iter().any(|it| it == name) && Path::new(name).is_dir();
    if !LATER_COMMANDS.into_iter().any(is_in_doubt) || arguments.iter().any(|it| it == "--") {
        return None;
    }

    // The name may also follow another command, or be an option's value.
    let as_command = Cli::command().ignore_errors(true).try_get_matches_from(arguments).ok()?;
    let name = as_command.subcommand_name()?;
    if !LATER_COMMANDS.contains(&name) || !is_in_doubt(name) {
        return None;
    }

    let only_check = TopLevel::augment_args(clap::Command::new("orderlint"));
    let as_check = only_check.args_override_self(true).try_get_matches_from(arguments).ok()?;
    let top = TopLevel::from_arg_matches(&as_check).ok()?;
    if !top.check.paths.iter().all(|path| path.exists()) {
        return None;
    }

    let operands = if name == "fetch" { "[PATH]" } else { "BASE" };
    top.color.tell(
        Severity::Note,
        &format!(
            "`{name}` is a folder here, so it is checked; write `orderlint check {name}` for \
             that, or `orderlint {name} -- {operands}` for the command"
        ),
    );
    Some(top)
}

/// What to write if the first path does not exist, and looks like a command or an option.
pub fn misspelled_command(paths: &[PathBuf]) -> Option<String> {
    let word = paths.first()?.to_str()?;
    if Path::new(word).exists() {
        return None;
    }

    let cli = Cli::command();
    let meant = if word == "version" || cli.get_arguments().any(|it| it.get_long() == Some(word)) {
        format!("--{word}")
    } else {
        nearest(word, cli.get_subcommands().map(clap::Command::get_name))?.name
    };
    Some(format!("did you mean `orderlint {meant}`?"))
}
