//! `background-output`: a rule needs the success of a script whose job keeps its output open.

use super::awaited::{Awaited, check_each, first_in_each_block};
use crate::coder::Requires;
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::lints::{Ordered, Survey};

pub fn check(survey: &Survey) -> Found {
    check_each(
        survey,
        |link| link.requires == Some(Requires::Success),
        |ordered, all| first_in_each_block(all, |one| fault(ordered, one)),
    )
}

fn fault(ordered: &Ordered, awaited: &Awaited) -> Option<Diagnostic> {
    let job = &awaited.effects.held_output.as_ref()?.at;
    if awaited.effects.endless.is_some() {
        return None;
    }

    let message = format!(
        "{} leaves a job that holds its output, so Coder can count it as failed and skip {}",
        awaited.member.name(ordered.tree),
        awaited.waiter(),
    );
    let warning = awaited.warning(ordered, Code::BackgroundOutput, job, message);
    Some(warning.label("this keeps the script's output open").help(
        "redirect both of the job's streams, as in `COMMAND >/tmp/job.log 2>&1 &`, or set \
         `requires = \"completion\"` in the rule",
    ))
}
