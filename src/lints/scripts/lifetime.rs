//! `never-ends` and `background-output`: scripts that Coder waits for in vain, or counts as failed.
//!
//! The agent's side of both is in
//! <https://github.com/coder/coder/blob/main/agent/agentscripts/agentscripts.go>.

use std::rc::Rc;

use super::Subject;
use crate::coder::{Phase, Requires};
use crate::diagnostic::{Code, Diagnostic};
use crate::effects::held_output;
use crate::order::Link;
use crate::scripts::ScriptText;
use crate::shell::Cause;
use crate::source::Span;

pub fn never_ends(subject: &Subject) -> Option<Diagnostic> {
    let Subject { build, script, .. } = *subject;
    let may_have_waiter = script.resource.is_some() && !subject.survey.rules.sites.is_empty();
    if !may_have_waiter && script.login_argument().is_none() {
        return None;
    }

    let subject = &subject.in_environment()?;
    let endless = subject.text.shell.script().endless.as_ref()?;
    if script.timeout(build) != Some(0) {
        return None;
    }

    let blocks_login =
        || script.may_run_in(Phase::Start) && script.blocks_login(build) == Some(true);
    let (outcome, place, label) = match waiter(subject, |_| true) {
        Some((waiter, selector)) => (format!("{waiter} never runs"), selector, "waited for here"),
        None if blocks_login() => {
            ("the login stays blocked".into(), script.login_argument()?, "the login waits for it")
        }
        None => return None,
    };

    let (cause, help) = match endless.cause {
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
    let fault = format!("never ends, so {outcome}");
    let warning = subject.warning(Code::NeverEnds, &endless.at, &fault);
    Some(warning.label(cause).related(place, label).help(help))
}

pub fn background_output(subject: &Subject) -> Option<Diagnostic> {
    const REDIRECT: &str =
        "redirect both of the job's streams, as in `COMMAND >/tmp/job.log 2>&1 &`";

    if !has_job(subject) {
        return None;
    }

    let subject = &subject.in_environment()?;
    let script = subject.text.shell.script();
    let job = held_output(script).filter(|_| script.endless.is_none())?;
    let warning = |outcome: &str| {
        let fault = format!("leaves a job that holds its output, so Coder {outcome}");
        let warning = subject.warning(Code::BackgroundOutput, &job.at, &fault);
        warning.label("this keeps the script's output open")
    };

    if let Some((waiter, selector)) =
        waiter(subject, |link| link.requires == Some(Requires::Success))
    {
        let warning = warning(&format!("can count it as failed and skip {waiter}"));
        let help = format!("{REDIRECT}, or set `requires = \"completion\"` in the rule");
        let help = if job.is_endless { REDIRECT.into() } else { help };
        return Some(warning.related(selector, "waited for here").help(help));
    }

    let is_sure = job.is_endless
        && Phase::BOTH.into_iter().any(|phase| subject.script.runs_in(phase))
        && subject.script.is_surely_shell(subject.build, &subject.text);
    is_sure.then(|| warning("counts it as failed").help(REDIRECT))
}

/// The jobs of a catalogued script are those of its hooks, which have been read already.
fn has_job(subject: &Subject) -> bool {
    let Subject { survey, build, script, text } = subject;
    let starts_one = |text: &ScriptText| {
        text.shell.script().commands.iter().any(|command| command.is_background)
    };

    match script.instance.parent.as_ref().filter(|_| script.is_catalogued(build.template.tree())) {
        Some(call) => {
            let hooks = survey.explorer.scripts.inventory(build).hooks(call);
            hooks
                .iter()
                .filter_map(|hook| hook.text_alone(build).ok()?)
                .any(|text| starts_one(&text))
        }
        None => starts_one(text),
    }
}

/// The first script that a rule which `counts` makes wait for the subject, and where it says so.
/// This needs the plan, so it is asked only of a script that has a fault.
fn waiter(subject: &Subject, counts: impl Fn(&Link) -> bool) -> Option<(Rc<str>, Span)> {
    // The draft form's waits ended by themselves.
    let sites = &subject.survey.rules.sites;
    if sites.is_empty() || sites.iter().any(|site| site.is_draft) {
        return None;
    }

    let found = subject.survey.with_plan(subject.build, |ordered| {
        let script = ordered.plan.index_of(subject.script.resource.as_ref()?)?;
        let (link, member) = ordered.plan.waits_for(script).find(|(link, _)| counts(link))?;
        Some((link.run[0].script.address().clone(), member.selector))
    });
    found.ok().flatten()
}
