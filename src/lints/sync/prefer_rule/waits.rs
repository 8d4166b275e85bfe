//! Whether a wait for a unit is a wait for the end of a script.

use rustc_hash::FxHashSet;

use super::rules::Pair;
use super::{Builds, Candidate, Candidates, Reason, Snapshot};
use crate::coder::{Requires, Template};
use crate::diagnostic::{Label, When, words};
use crate::lints::sync::quoted;
use crate::order::plan::{CallId, Form, Plan, SyncWait};
use crate::rewrite::text_id;
use crate::scripts::sync::{
    Call, Certainty, Completion, Participant, Units, Verb, completion, is_work,
};
use crate::shell::Construct;
use crate::source::Span;

/// A wait, and the calls that may end it.
struct Waiting<'a> {
    template: &'a Template<'a>,
    plan: &'a Plan,
    wait: &'a SyncWait,
    /// The first `complete` that we see run, and its script.
    complete: CallId,
    provider: usize,
}

/// The waits of all builds that the user has written, and whose unit we see completed.
pub fn candidates(template: &Template, builds: &Builds) -> Candidates {
    let mut candidates = Candidates::default();
    let mut provided = FxHashSet::default();

    for build in builds {
        let plan = &build.answer.plan;
        for wait in plan.sync_waits.iter().filter(|wait| !is_remote(template, wait.span)) {
            let Some((provider, complete)) = plan.completions(wait).next() else { continue };
            let waiting = Waiting { template, plan, wait, complete, provider };

            let candidate =
                candidates.entry(wait.span).or_insert_with(|| waiting.candidate(&build.when));
            waiting.add_to(candidate);
            provided.insert((wait.span, wait.wanted.pieces.clone()));
        }
    }

    for build in builds {
        for span in other_uses(template, &build.answer, &provided) {
            if let Some(candidate) = candidates.get_mut(&span) {
                candidate.leave(Reason::OtherUse);
            }
        }
    }
    candidates
}

fn is_remote(template: &Template, span: Span) -> bool {
    let (tree, file) = (template.tree(), template.sources().get(span.file));
    let mut remote =
        tree.modules().filter(|(node, _)| tree.node(*node).provenance.remote_call.is_some());
    remote.any(|(_, module)| file.real.starts_with(&module.folder))
}

/// The names in `want`s that make no wait for a script that we see. A name that is `provided` in
/// another build is not among them: here it would only time out, and its rule selects nothing.
fn other_uses(
    template: &Template,
    Snapshot { plan, unseen }: &Snapshot,
    provided: &FxHashSet<(Span, Vec<String>)>,
) -> Vec<Span> {
    let mut understood = FxHashSet::default();
    for wait in &plan.sync_waits {
        let is_only_absent = || {
            provided.contains(&(wait.span, wait.wanted.pieces.clone()))
                && plan.is_placed(wait)
                && unseen.beside(&plan.participants[wait.want.0], wait.phase).is_none()
        };
        if plan.completions(wait).next().is_some() || is_only_absent() {
            understood.insert((wait.want, &wait.wanted.pieces));
        }
    }

    let mut spans = Vec::new();
    for want in Units::new(&plan.participants).wants() {
        let others =
            want.call.wanted.iter().filter(|unit| !understood.contains(&(want.id, &unit.pieces)));
        spans.extend(others.map(|name| want.by.name_span(template.sources(), want.call, name)));
    }
    spans
}

impl<'a> Waiting<'a> {
    fn call(&self, (participant, call): CallId) -> (&'a Participant, &'a Call) {
        let by = &self.plan.participants[participant];
        (by, &by.calls.all[call])
    }

    fn candidate(&self, when: &When) -> Candidate {
        let (waiter, want) = self.call(self.wait.want);
        let (provider, complete) = self.call(self.complete);
        let unit = quoted(&self.wait.wanted);

        let mut labels = waiter.trail(self.template, want);
        let completed = provider.name_span(self.template.sources(), complete, &complete.unit);
        if !is_remote(self.template, completed) {
            labels.insert(0, Label::new(completed, "completed here"));
        }

        let run = &self.plan.scripts[self.wait.script].address;
        Candidate {
            message: format!("{run} waits for {} through the unit {unit}", provider.address),
            when: when.clone(),
            labels,
            texts: Vec::new(),
            pairs: Vec::new(),
            works_first: false,
            rules: Vec::new(),
            reason: None,
            fix: None,
        }
    }

    fn add_to(&self, candidate: &mut Candidate) {
        let requires = match self.check_waiter().and_then(|()| self.requirement(candidate)) {
            Ok(requires) => requires,
            Err(reason) => return candidate.leave(reason),
        };

        let pair = Pair::new(self.plan, self.wait, self.provider, requires);
        if !candidate.pairs.contains(&pair) {
            candidate.pairs.push(pair);
            candidate
                .texts
                .extend([self.wait.want, self.complete].map(|id| text_id(self.call(id).0)));
        }

        let (waiter, start) = self.call(self.wait.start);
        let script = waiter.text.shell.script();
        candidate.works_first |= script.commands[..start.command].iter().any(is_work);
    }

    fn check_waiter(&self) -> Result<(), Reason> {
        let (waiter, start) = self.call(self.wait.start);
        let (_, want) = self.call(self.wait.want);
        if self.wait.want.0 != self.wait.start.0 {
            return Err(Reason::Apart);
        }
        check_script(waiter)?;

        let address = || words::clip(&waiter.address);
        if want.certainty != Certainty::Sure || start.certainty != Certainty::Sure {
            return Err(Reason::Conditional(address()));
        }

        let script = waiter.text.shell.script();
        if script.is_within(&script.commands[start.command], |around| {
            matches!(around, Construct::Background)
        }) {
            return Err(Reason::WaitsInBackground(address()));
        }

        let releases =
            |call: &Call| call.verb == Verb::Complete && call.certainty != Certainty::Possible;
        if waiter.calls.all[..self.wait.start.1].iter().any(releases) {
            return Err(Reason::ReleasesFirst(address()));
        }
        Ok(())
    }

    /// What a rule must require of the provider.
    fn requirement(&self, candidate: &mut Candidate) -> Result<Requires, Reason> {
        let (provider, complete) = self.call(self.complete);
        check_script(provider)?;

        let is_another = |(_, other): (usize, CallId)| other != self.complete;
        // A trap for `ERR` may complete it too, though we do not see that run.
        let may_complete_too = |call: &Call| {
            (call.verb, &call.unit.pieces) == (Verb::Complete, &complete.unit.pieces)
                && call.at != complete.at
                && call.blocked_by.is_none()
        };
        if !self.plan.is_placed(self.wait)
            || self.plan.completions(self.wait).any(is_another)
            || provider.calls.all.iter().any(may_complete_too)
        {
            return Err(Reason::SeveralProviders);
        }

        let address = words::clip(&provider.address);
        match completion(&provider.text, provider.text.shell.script(), complete) {
            Completion::Always => Ok(Requires::Completion),
            Completion::OnSuccess => Ok(Requires::Success),
            Completion::InBackground => Err(Reason::CompletedInBackground(address)),
            Completion::Conditional => Err(Reason::Conditional(address)),
            Completion::Early(next) => {
                let span = provider.text.span(self.template.sources(), &next);
                if candidate.is_replaced() && !is_remote(self.template, span) {
                    candidate.labels.push(Label::new(span, "the script goes on here"));
                }
                Err(Reason::Early(address))
            }
        }
    }
}

fn check_script(script: &Participant) -> Result<(), Reason> {
    let address = || words::clip(&script.address);
    if script.form != Form::Resource {
        return Err(Reason::AgentScript(address()));
    }
    if script.calls.is_open {
        return Err(Reason::Open(address()));
    }
    Ok(())
}
