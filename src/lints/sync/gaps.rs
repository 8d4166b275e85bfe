//! Notes on script text whose sync calls could not be read.

use crate::coder::Build;
use crate::diagnostic::Gap;
use crate::scripts::cause_and_remedy;
use crate::scripts::sync::{Participant, Participants};
use crate::shell::Reason;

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
    let (reason, at) = participant.calls.gap?;
    // An input that is no script may speak of sync in any words.
    if !participant.is_script() {
        return None;
    }

    let (address, text) = (&participant.address, &participant.text);
    let has_warning =
        text.shell.script().syntax_error.is_some() && participant.is_surely_shell(build, text);

    if reason == Reason::Syntax && has_warning {
        return None;
    }

    let (cause, remedy) = cause_and_remedy(reason);
    let message = format!("the sync calls of {address} are not checked: {cause}");
    let mut gap = Gap::new(text.argument, message).remedy(remedy);
    if reason == Reason::Syntax {
        gap = gap.related(text.span(build.template.sources(), &(at..at + 1)), "from here on");
    }
    Some(gap.labels(text.module_calls(build.template.tree())))
}
