//! The layout of `--help`, and the examples that each command opens with.

/// The escapes are those of clap's own headings, and clap drops them where there is no colour.
pub const LAYOUT: &str = "\
{about-with-newline}
\x1b[1m\x1b[4mExamples:\x1b[0m
{before-help}{usage-heading} {usage}

{all-args}{after-help}";

pub const USAGE: &str = "orderlint [check] [OPTIONS] [PATH]...\n       orderlint <COMMAND>";

pub const EXIT_STATUS: &str = "Exit status: 0 for no errors, 1 for errors (with --strict, \
                               warnings too), 2 if it could not run.";

pub const ROOT: &str = "  \
  orderlint                                  Check every template below here
  orderlint --advice                         Also look for scripts that race
  orderlint --advice --diff --unsafe-fixes   Show the rules to write for them
  orderlint graph web                        Show what waits for what
  orderlint compare main                     Show how your change alters that";

pub const CHECK_ABOUT: &str = "\
Check templates (the default command)

Every template, with or without ordering rules, is checked for what Coder would refuse and for \
scripts that cannot run or never end. Rules and sync calls are checked in every start.";

pub const CHECK: &str = "  \
  orderlint check web                        Check the template in web
  orderlint check --fix                      Correct what has one clear remedy
  orderlint check --param docker=false       Check with one value of a parameter
  orderlint check --advice --since main      Show only what your change brings
  orderlint check --strict --format github   Annotate a pull request";

pub const FETCH: &str = "  \
  orderlint fetch       Download the modules of every template below here
  orderlint fetch web   Download those of the template in web";

pub const COMPARE: &str = "  \
  orderlint compare HEAD                     Review what is not yet committed
  orderlint compare main --format markdown   Write a pull request's summary
  orderlint compare main --exit-code         Fail if the order has changed";

pub const GRAPH: &str = "  \
  orderlint graph web                             Show the order as text
  orderlint graph web --format svg > order.svg    Draw it
  orderlint graph web --fail coder_script.clone   Show what a failure skips";

pub const WHY: &str = "  \
  orderlint why coder_script.install
  orderlint why coder_script.install module.git-clone
  orderlint why coder_script.test coder_script.build web --param docker=false";

pub const TIMELINE: &str = "  \
  orderlint timeline timings.json web   Explain a start of the template in web
  orderlint timeline timings.json web --format svg > start.svg";

pub const EXPLAIN: &str = "  \
  orderlint explain         List the codes
  orderlint explain cycle   Give the cause of one, its fix and an example";

pub const LSP: &str = "  orderlint lsp   The command to give your editor";

pub const COMPLETIONS: &str = "  \
  orderlint completions fish > ~/.config/fish/completions/orderlint.fish
  orderlint completions zsh > ~/.zfunc/_orderlint";

#[test]
fn every_example_is_a_valid_command_line() {
    use clap::{CommandFactory, Parser};

    let root = super::Cli::command();
    for command in root.get_subcommands().chain([&root]) {
        for example in command.get_before_help().unwrap().to_string().lines() {
            let line = example.trim().split("   ").next().unwrap();
            let words = line.split(' ').take_while(|word| *word != ">");
            assert!(super::Cli::try_parse_from(words).is_ok(), "{example}");
        }
    }
}
