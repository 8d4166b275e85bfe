//! Notes on script text whose sync calls could not be read.

use crate::coder::Build;
use crate::coder::sync::{Participant, Participants, Role, Unreadable};
use crate::diagnostic::Gap;

pub fn notes(build: &Build, participants: &Participants) -> Vec<Gap> {
    let limits = participants.failures.iter().filter(|failure| failure.is_limit()).map(|failure| {
        let limit = failure.diagnostic();
        let message = format!("sync units are not checked in full: {}", limit.message);
        Gap { remedy: limit.help, ..Gap::new(limit.span, message) }
    });
    participants
        .all
        .iter()
        .filter_map(|participant| note(build, participant))
        .chain(limits)
        .collect()
}

fn note(build: &Build, participant: &Participant) -> Option<Gap> {
    let gap = participant.calls.gap?;
    // An input that is no script may speak of sync in any words.
    if participant.role == Role::Input && !participant.is_script() {
        return None;
    }
    let (reason, help) = match gap {
        Unreadable::Syntax(_) => {
            ("part of it cannot be read as shell", "if `bash -n` accepts it, try a plainer form")
        }
        Unreadable::OtherLanguage => {
            ("it is not a shell script", "only the calls of sh, bash and their kin are read")
        }
        Unreadable::Limit => (
            "it is too large or too deeply nested",
            "this is a limit of orderlint; move the sync calls into a smaller script",
        ),
    };
    let message = format!("the sync calls of {} are not checked: {reason}", participant.address);
    let note = Gap::new(participant.text.argument, message).remedy(help);
    let note = match gap {
        Unreadable::Syntax(at) => note.related(
            participant.text.span(build.template.sources(), &(at..at + 1)),
            "from here on",
        ),
        _ => note,
    };
    Some(note.labels(participant.text.module_calls(build.template.tree())))
}
