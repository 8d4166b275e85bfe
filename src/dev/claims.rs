//! What we claim of a script, as plain data, for the test that holds it to real shells.

use crate::effects::held_output;
use crate::scripts::calls::{ASSUMPTIONS, calls_in};
use crate::shell::{self, Certainty, Removal, Session, Source, Target};

pub struct Claims {
    pub commands: Vec<Claim>,
    /// All of the text was parsed, and no limit was met.
    pub is_read: bool,
    pub syntax_error: Option<String>,
    pub never_ends: bool,
    /// It leaves a job that never ends and has its output open.
    pub holds_output: bool,
    /// The script without its sync calls, if they can be removed.
    pub without_sync_calls: Option<String>,
}

pub struct Claim {
    /// Its first words, up to one that may be several. `None` for one whose text is not known.
    pub words: Vec<Option<String>>,
    /// There are no other words.
    pub is_whole: bool,
    pub is_sure: bool,
    pub is_blocked: bool,
    pub is_background: bool,
    pub is_followed: bool,
}

pub fn claims(text: &str) -> Claims {
    let mut source = Source::default();
    source.push(text, &[], &[]);
    let script = shell::read(&source, ASSUMPTIONS, &Session::default());

    let claim = |command: &shell::Command| {
        let words = command.words.iter().take_while(|word| word.is_one_field);
        Claim {
            words: words.map(|word| word.known()).collect(),
            is_whole: command.words.iter().all(|word| word.is_one_field),
            is_sure: command.certainty == Certainty::Sure,
            is_blocked: command.blocked_by.is_some(),
            is_background: command.is_background,
            is_followed: command.is_followed,
        }
    };

    Claims {
        commands: script.commands.iter().map(claim).collect(),
        is_read: script.unread.iter().all(|unread| {
            unread.certainty == Certainty::Possible && unread.reason != shell::Reason::Limit
        }),
        syntax_error: script
            .syntax_error
            .as_ref()
            .map(|error| format!("{} at {}", error.message, error.at.start)),
        never_ends: script.endless.is_some(),
        holds_output: held_output(&script).is_some_and(|job| job.is_endless),
        without_sync_calls: without_sync_calls(text, &source, &script),
    }
}

fn without_sync_calls(text: &str, source: &Source, script: &shell::Script) -> Option<String> {
    let mut removal = Removal::default();
    for call in calls_in(script).all {
        let is_strict = script.commands[call.command].is_strict;
        removal.commands.push(Target {
            word: call.at.start,
            is_strict,
            is_trapped: call.is_trapped,
        });
    }

    let mut cuts = shell::cuts(source, &removal)?;
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.range.start));
    let mut rest = text.to_owned();
    cuts.into_iter().for_each(|cut| rest.replace_range(cut.range, cut.replacement));
    Some(rest)
}
