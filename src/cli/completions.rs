//! `orderlint completions`.

use clap::{Args, CommandFactory, ValueEnum};

use super::{Cli, Outcome, Status, print};

#[derive(Args)]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

pub fn run(arguments: Arguments) -> Outcome<Status> {
    print(|out| out.write_all(script(arguments.shell).as_bytes()))?;
    Ok(Status::Clean)
}

pub fn script(shell: Shell) -> String {
    let shell = match shell {
        Shell::Bash => clap_complete::Shell::Bash,
        Shell::Zsh => clap_complete::Shell::Zsh,
        Shell::Fish => clap_complete::Shell::Fish,
        Shell::Powershell => clap_complete::Shell::PowerShell,
    };
    let mut bytes = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "orderlint", &mut bytes);
    let script = String::from_utf8_lossy(&bytes);

    // The script for fish gives up on options that do not parse, so `orderlint --format <Tab>`
    // would offer no format.
    if shell == clap_complete::Shell::Fish {
        return script.replacen("    or return\n", "    or return 0\n", 1);
    }
    script.into_owned()
}
