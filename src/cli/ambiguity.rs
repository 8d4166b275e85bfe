//! Words on the command line that name no path, and were likely meant as something else.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::Cli;
use crate::diagnostic::nearest;

/// The commands that take words other than paths.
const WITH_OTHER_OPERANDS: [&str; 2] = ["why", "compare"];

/// What to write if the first path does not exist, and looks like a command or an option.
pub fn misspelled_command(paths: &[PathBuf]) -> Option<String> {
    let word = paths.first()?.to_str()?;
    if Path::new(word).exists() {
        return None;
    }

    let cli = Cli::command();
    let is_option = cli.get_arguments().any(|option| option.get_long() == Some(word));
    let meant = if word == "version" || is_option {
        format!("--{word}")
    } else {
        nearest(word, cli.get_subcommands().map(clap::Command::get_name))?.name
    };
    Some(format!("did you mean `orderlint {meant}`?"))
}

/// The name of a variable whose value a space seems to have cut in two, as in `--var token= abc`.
/// An error about the missing path `abc` would print a part of a secret.
pub fn split_variable(arguments: &[OsString]) -> Option<&str> {
    let words: Vec<&str> = arguments.iter().map(|word| word.to_str().unwrap_or("-")).collect();
    let takes_only_paths = !words.get(1).is_some_and(|word| WITH_OTHER_OPERANDS.contains(word));

    words.windows(3).find_map(|window| {
        let pair =
            if window[0] == "--var" { window[1] } else { window[1].strip_prefix("--var=")? };
        let (name, value) = pair.split_once('=')?;
        let next = window[2];
        let is_stray = !next.starts_with('-')
            && (takes_only_paths || value.is_empty())
            && !Path::new(next).exists()
            && Cli::command().find_subcommand(next).is_none();
        is_stray.then_some(name)
    })
}
