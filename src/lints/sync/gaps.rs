//! Notes on script text whose sync calls could not be read.

use crate::coder::Build;
use crate::diagnostic::Gap;
use crate::scripts::sync::{Participant, Participants, Unreadable};

pub fn notes(build: &Build, participants: &Participants) -> Vec<Gap> {
    let mut gaps: Vec<Gap> = participants.all.iter().filter_map(|text| note(build, text)).collect();

    for failure in &participants.failures {
        let cause = failure.diagnostic();
        let message = format!("sync units are not checked in full: {}", cause.message);
        gaps.push(Gap { remedy: cause.help, ..Gap::new(cause.span, message) });
    }
    gaps
}

fn note(build: &Build, participant: &Participant) -> Option<Gap> {
    let unreadable = participant.calls.gap?;
    // An input that is no script may speak of sync in any words.
    if !participant.is_script() {
        return None;
    }

    let (address, text) = (&participant.address, &participant.text);
    let has_warning =
        text.shell.script().syntax_error.is_some() && participant.is_surely_shell(build, text);

    let (reason, remedy) = match unreadable {
        Unreadable::Syntax(_) if has_warning => return None,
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

    let message = format!("the sync calls of {address} are not checked: {reason}");
    let mut gap = Gap::new(text.argument, message).remedy(remedy);
    if let Unreadable::Syntax(at) = unreadable {
        gap = gap.related(text.span(build.template.sources(), &(at..at + 1)), "from here on");
    }
    Some(gap.labels(text.module_calls(build.template.tree())))
}
