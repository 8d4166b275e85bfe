//! `prefer-rule`: sync waits that a rule can replace, and the fix that does so.
//!
//! A rule and the text of a script are written once for all builds, so each step looks at all of
//! them: [`waits`] judges each wait, [`rules`] finds the rule that orders no more than the wait
//! did, and [`fixes`] removes the calls that are then needless.

mod fixes;
mod rules;
mod waits;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::coder::{Build, Site};
use crate::diagnostic::{Code, Diagnostic, Fix, Found, Gap, Label, When};
use crate::explore::{Builds as Kinds, Effort, Trial};
use crate::limits;
use crate::lints::Survey;
use crate::order::plan::Plan;
use crate::rewrite::{NewRule, Refusal, TextId, Writer};
use crate::scripts::Inventory;
use crate::scripts::sync::Unseen;
use crate::source::Span;

/// What one build has.
struct Snapshot {
    plan: Plan,
    unseen: Unseen,
}

type Builds = [Rc<Trial<Snapshot>>];

/// By where the `want` names the unit.
type Candidates = IndexMap<Span, Candidate, FxBuildHasher>;

/// One name in one `want`, with all the waits that it makes.
struct Candidate {
    /// Who waits for whom, in the first build that has the wait.
    message: String,
    when: When,
    labels: Vec<Label>,
    /// The scripts that wait and that are waited for.
    texts: Vec<TextId>,
    pairs: Vec<rules::Pair>,
    /// The waiting script does some work before its `start`.
    works_first: bool,
    /// The rules to write. There are none if the template has them already.
    rules: Vec<NewRule>,
    /// Why it is left as it is.
    reason: Option<Reason>,
    fix: Option<Result<Fix, Refusal>>,
}

/// Why no rule replaces a wait. Each reads well after "because".
#[derive(Clone, Debug, thiserror::Error)]
enum Reason {
    #[error("{0} completes the unit before its end, and a rule waits for all of a script")]
    Early(String),
    #[error("{0} completes the unit in a background job, which a rule does not wait for")]
    CompletedInBackground(String),
    #[error("{0} waits in a background job, and a rule would hold all of the script")]
    WaitsInBackground(String),
    #[error("{0} completes another unit before it waits, and a rule would delay that too")]
    ReleasesFirst(String),
    #[error("{0} is an agent's own script, which no rule can order; move it into a `coder_script`")]
    AgentScript(String),
    #[error("a call of {0} depends on a condition in the shell, and a rule has none")]
    Conditional(String),
    #[error("the unit is completed in several places, and the first of them ends the wait")]
    SeveralProviders,
    #[error("the `want` and its `start` are in different scripts")]
    Apart,
    #[error("part of {0} is not understood, and may make other calls")]
    Open(String),
    #[error("the same `want` also names a unit that no rule can wait for")]
    OtherUse,
    #[error("the rule would also make {0} wait for {1}, which it does not always do now")]
    Wider(String, String),
    #[error("not every start was tried, and the calls may differ in others")]
    Untried,
    #[error("the call is not written in a form that can be edited")]
    Uneditable,
    #[error("the call is in a file outside the template's folder, which others may read")]
    Outside,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

pub fn check(survey: &Survey) -> Found {
    let explorer = survey.explorer;
    let template = explorer.template;
    let Some(&first_block) = explorer.scripts.sync_blocks(template).first() else {
        return Found::default();
    };

    let snapshot = |build: &Build| snapshot(explorer.scripts.inventory(build), &survey.rules.sites);
    let starts = explorer.search(Kinds::Running, Effort::Thorough, snapshot);
    let is_cut_short = starts.cut_after.is_some();
    let mut builds = starts.trials;
    builds.retain(|trial| !explorer.is_provisional(trial));

    let waits: usize =
        builds.iter().map(|trial| trial.answer.plan.sync_waits.len()).max().unwrap_or(0);
    if waits > limits::REPLACED_WAITS {
        let most = limits::REPLACED_WAITS;
        let message = format!("no rules are proposed for sync waits: there are more than {most}");
        return Gap::new(first_block, message).into();
    }

    let mut candidates = waits::candidates(template, &builds);
    let reads_inputs = builds.iter().any(|trial| !trial.readings.is_empty());
    if is_cut_short || (reads_inputs && !explorer.explores) {
        candidates.values_mut().for_each(|candidate| candidate.leave(Reason::Untried));
    }

    let mut writer = Writer::new(template);
    rules::add(template, &mut writer, &builds, &mut candidates);
    fixes::add(template, &mut writer, &builds, &mut candidates);

    let mut found = Found::default();
    for (span, candidate) in candidates {
        let when = candidate.when.clone();
        found.append(explorer.all_happen(&when, vec![candidate.into_finding(span)].into()));
    }
    found
}

fn snapshot(inventory: Inventory, sites: &[Site]) -> Snapshot {
    // Only the inputs of the texts with calls are varied, though a plan reads every script.
    let participants = inventory.participants();
    let (plan, _) = inventory.build.evaluator.tracked(|| Plan::of(inventory, sites));
    Snapshot { plan, unseen: inventory.unseen(&participants.all) }
}

impl Candidate {
    /// The first reason is the one that is shown.
    fn leave(&mut self, reason: Reason) {
        self.reason.get_or_insert(reason);
    }

    fn is_replaced(&self) -> bool {
        self.reason.is_none()
    }

    fn into_finding(self, span: Span) -> Diagnostic {
        let finding = |outcome: &str| {
            Diagnostic::new(Code::PreferRule, span, format!("{}, {outcome}", self.message))
                .label("wanted here")
                .labels(self.labels.clone())
        };
        if let Some(reason) = &self.reason {
            return finding("which is left as it is")
                .help(format!("no rule is written for it, because {reason}"));
        }

        let mut help = String::new();
        if let Some(Err(refusal)) = &self.fix {
            help += &format!("no rule is written for it, because {refusal}\n");
        }
        if self.works_first {
            help += "with a rule, what the script does before its `start` waits too\n";
        }
        let outcome = if self.rules.is_empty() {
            help += "remove the calls that nothing else needs";
            "which a rule already does"
        } else {
            let remedy = NewRule::in_help(&self.rules);
            help += &format!("remove the calls that nothing else needs, and {remedy}");
            "which a rule can do"
        };
        finding(outcome).help(help).fix(self.fix.clone().and_then(Result::ok))
    }
}
