//! `never-ends`: a rule waits for a script that stays in the foreground.

use super::awaited::{Awaited, check_each, first_in_each_block};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::effects::Cause;
use crate::lints::{Ordered, Survey};

pub fn check(survey: &Survey) -> Found {
    check_each(survey, |_| true, |ordered, all| first_in_each_block(all, |one| fault(ordered, one)))
}

fn fault(ordered: &Ordered, awaited: &Awaited) -> Option<Diagnostic> {
    let endless = awaited.effects.endless.as_ref()?;
    if ordered.plan.scripts[awaited.script].timeout(ordered.build) != Some(0) {
        return None;
    }

    let (label, help) = match endless.cause {
        Cause::Server => (
            "this server stays in the foreground",
            "start it in the background with its output redirected, as in \
             `COMMAND >/tmp/server.log 2>&1 &`",
        ),
        Cause::Idles => (
            "this runs until it is killed",
            "remove it: the workspace keeps running when its scripts have ended",
        ),
        Cause::Loop => (
            "nothing ends this loop",
            "run the loop in the background with its output redirected, as in \
             `done >/tmp/loop.log 2>&1 &`",
        ),
        Cause::WaitsForJob => {
            ("this waits for a job that never ends", "remove it, and redirect the job's output")
        }
    };

    let name = awaited.member.name(ordered.tree);
    let message = format!("{name} never ends, so {} never runs", awaited.waiter());
    Some(awaited.warning(ordered, Code::NeverEnds, &endless.at, message).label(label).help(help))
}
