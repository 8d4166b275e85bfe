//! Whether a command is one of those that stay in the foreground.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::arguments::{Invocation, UNKNOWN, has_any};
use super::server_table::{self, Server};
use crate::shell::flags::is_listed;
use crate::shell::{Cause, Command, Word};

pub enum Stay {
    Forever(Cause),
    /// It is a server that is told to do something else, or to go into the background.
    Ends,
    Unknown,
}

/// The first words of all rows. Nearly every command ends here.
static PROGRAMS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let rows =
        server_table::SERVERS.iter().chain(server_table::LIKELY_SERVERS).map(|server| server.words);
    rows.chain(server_table::LAUNCHERS.iter().copied())
        .flat_map(|words| words.split(' ').next().unwrap_or(words).split('|'))
        .collect()
});

/// Why a command never ends, if it is a known server or only idles.
pub fn stays(command: &Command) -> Option<Cause> {
    let program = command.program();
    if !PROGRAMS.contains(program.as_str()) && !program.starts_with("python") {
        return None;
    }
    match stay(&Invocation::of(command)) {
        Stay::Forever(cause) if !command.may_hide_syntax() => Some(cause),
        _ => None,
    }
}

/// Whether a command may end a server or a job.
pub fn stops_others(command: &Command) -> bool {
    let is_any = |word: &Word, all: &[&str]| all.iter().any(|name| word.is_program(name));
    let Some((first, arguments)) = command.words.split_first() else { return false };

    // A killer may be another's argument, as in `jobs -p | xargs kill`.
    if command.words.iter().any(|word| is_any(word, &server_table::KILLERS)) && !first.is("echo") {
        return !arguments.iter().any(|word| word.is("-0"));
    }
    arguments.iter().any(|word| {
        is_any(word, &server_table::STOP_ARGUMENTS)
            || (first.is("fuser") && word.is("-k"))
            || word.starts_with("db.shutdownServer")
    })
}

pub fn stay(invocation: &Invocation) -> Stay {
    if !PROGRAMS.contains(invocation.program.as_str()) {
        return Stay::Unknown;
    }
    let words = all_words(invocation);
    let Some((server, arguments)) = find(without_launcher(&words)) else { return Stay::Unknown };

    let is_help = arguments.iter().any(|word| is_listed(server_table::HELP_ARGUMENTS, word))
        || arguments.last().is_some_and(|word| word == "-h");
    if is_help || has_any(arguments, server.unless) {
        return Stay::Ends;
    }
    if !server.unless.is_empty() && !server.is_idle && may_hide_a_flag(arguments) {
        return Stay::Unknown;
    }

    Stay::Forever(if server.is_idle { Cause::Idles } else { Cause::Server })
}

/// Whether it is a server, or a command that usually starts one.
pub fn may_stay(invocation: &Invocation) -> bool {
    if !PROGRAMS.contains(invocation.program.as_str()) {
        return false;
    }
    let words = all_words(invocation);
    matches!(stay(invocation), Stay::Forever(_))
        || server_table::LIKELY_SERVERS.iter().any(|server| {
            server.arguments(&words).is_some_and(|arguments| !has_any(arguments, server.unless))
        })
}

fn all_words(invocation: &Invocation) -> Vec<String> {
    [&invocation.program].into_iter().chain(&invocation.words).cloned().collect()
}

impl Server {
    /// What follows the row's own words, if it is the row of this command.
    fn arguments<'w>(&self, words: &'w [String]) -> Option<&'w [String]> {
        after(words, self.words).filter(|rest| self.with.is_empty() || has_any(rest, self.with))
    }
}

/// The row of a server, and the arguments after the row's own words.
fn find(words: &[String]) -> Option<(&'static Server, &[String])> {
    for server in server_table::SERVERS {
        if let Some(arguments) = server.arguments(words) {
            return Some((server, arguments));
        }
    }

    // `python -m uvicorn` is `uvicorn`.
    match words {
        [program, module, ..] if program == "python" && module != "python" => find(&words[1..]),
        _ => None,
    }
}

fn without_launcher(words: &[String]) -> &[String] {
    let Some(rest) = server_table::LAUNCHERS.iter().find_map(|launcher| after(words, launcher))
    else {
        return words;
    };
    let flags = rest.iter().take_while(|word| word.starts_with('-')).count();
    &rest[flags..]
}

/// What follows `start`, if the words begin with it.
fn after<'w>(mut words: &'w [String], start: &str) -> Option<&'w [String]> {
    for spellings in start.split(' ') {
        let (word, rest) = words.split_first()?;
        spellings.split('|').find(|spelling| spelling == word)?;
        words = rest;
    }
    Some(words)
}

/// Whether an unknown argument stands where it is not known to be the value of a flag.
fn may_hide_a_flag(arguments: &[String]) -> bool {
    let mut is_value = false;
    for word in arguments {
        if !is_value && word.starts_with([UNKNOWN, '$']) {
            return true;
        }
        is_value = is_listed(server_table::VALUE_FLAGS, word);
    }
    false
}
