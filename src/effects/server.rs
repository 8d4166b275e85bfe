//! Whether a command is one of those that stay in the foreground.

use super::arguments::{Invocation, UNKNOWN, has_any, is_listed};
use super::lifetime::Cause;
use super::server_table::{self, Server};

pub enum Stay {
    Forever(Cause),
    /// It is a server that is told to do something else, or to go into the background.
    Ends,
    Unknown,
}

pub fn stay(invocation: &Invocation) -> Stay {
    let words = all_words(invocation);
    let words = without_launcher(&words);

    let Some((server, arguments)) = find(words) else { return Stay::Unknown };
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
    let words = all_words(invocation);
    matches!(stay(invocation), Stay::Forever(_))
        || server_table::LIKELY_SERVERS.iter().any(|start| after(&words, start).is_some())
}

fn all_words(invocation: &Invocation) -> Vec<String> {
    let mut words = vec![invocation.program.clone()];
    words.extend(invocation.words.iter().cloned());
    words
}

/// The row of a server, and the arguments after the row's own words.
fn find(words: &[String]) -> Option<(&'static Server, &[String])> {
    for server in server_table::SERVERS {
        if let Some(arguments) = after(words, server.words)
            && (server.with.is_empty() || has_any(arguments, server.with))
        {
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

/// Whether an unknown argument stands where it is not the value of a flag.
fn may_hide_a_flag(arguments: &[String]) -> bool {
    let mut is_value = false;
    for word in arguments {
        if !is_value && word.starts_with([UNKNOWN, '$']) {
            return true;
        }
        is_value = word.starts_with('-') && !word.contains('=');
    }
    false
}
