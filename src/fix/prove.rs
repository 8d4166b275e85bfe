//! Proves that fixes bring no error or warning, by making them in memory and checking again.
//!
//! The fixes of a group are tried all at once, which is nearly always the only trial. If that does
//! harm they are halved, and each half is tried on top of the fixes that have passed, until the
//! harm is down to single fixes. So those that pass are harmless together, as `--fix` makes them.

use std::collections::BTreeSet;

use super::group::{Claim, Group, Kind, claims, groups};
use super::readers;
use super::round::{Round, paths_of};
use super::scratch::{Fault, Held, Outcome, Scratch};
use crate::check::Report;
use crate::diagnostic::{Code, Fix, Touches};
use crate::limits;
use crate::workspace::{Workspace, in_parallel};

/// Why a fix has not passed. Each reads well after "because".
#[derive(Clone, Debug, thiserror::Error)]
enum Objection {
    #[error("the file would no longer parse")]
    Breaks,
    #[error("it would bring `{code}`: {message}")]
    Brings { code: Code, message: String },
    #[error("it would bring `{code}` to the template in {template}: {message}")]
    BringsElsewhere { template: String, code: Code, message: String },
    #[error("the template in {template} reads the same text, and {loss}")]
    TakesWait { template: String, loss: String },
    #[error("values that were not tried may make it wrong")]
    Unsettled,
    #[error("it could not be checked in this run")]
    Untried,
}

/// Makes unsafe, or takes away, each fix that is not shown to be harmless. Whatever shows or
/// makes fixes must call this first.
pub fn prove(workspace: &Workspace, report: &mut Report) {
    let claims = claims(report);
    if claims.is_empty() {
        return;
    }

    let mut edited = BTreeSet::new();
    for claim in claims.iter().filter(|claim| claim.kind != Kind::Form) {
        let files = paths_of(workspace.sources(), claim.fix);
        edited.extend(files.into_iter().map(|file| (file, claim.template)));
    }
    let readers = readers::beyond(workspace, &report.subjects, &edited);
    let groups = groups(workspace.sources(), claims, &report.subjects, &readers);
    let objections = in_parallel(&groups, |group| Prover::new(workspace, group).run());

    for (index, objection) in objections.into_iter().flatten() {
        let finding = &mut report.findings[index].diagnostic;
        let adds_waits = finding.fix.as_ref().is_some_and(|fix| fix.touches == Touches::Order);
        log::debug!("a fix for `{}` has not passed, because {objection}", finding.code);
        if adds_waits || matches!(objection, Objection::Breaks | Objection::BringsElsewhere { .. })
        {
            finding.withdraw_fix(objection);
        } else {
            finding.doubt_fix(objection);
        }
    }
}

struct Prover<'r> {
    workspace: &'r Workspace,
    group: &'r Group<'r>,
    scratch: Option<Scratch<'r>>,
    passed: Vec<Claim<'r>>,
    /// By the index of the finding.
    objections: Vec<(usize, Objection)>,
    /// What the templates come to with only their form fixed: the faults that are already written.
    written: Option<Outcome>,
    /// The work of making edits so far, and all the work of the last trial.
    editing_steps: usize,
    last_trial_steps: usize,
}

impl<'r> Prover<'r> {
    fn new(workspace: &'r Workspace, group: &'r Group<'r>) -> Self {
        Self {
            workspace,
            group,
            scratch: None,
            passed: Vec::new(),
            objections: Vec::new(),
            written: None,
            editing_steps: 0,
            last_trial_steps: 0,
        }
    }

    fn run(mut self) -> Vec<(usize, Objection)> {
        let mut claims = self.group.claims.clone();
        claims.retain(|claim| claim.kind != Kind::Guess || self.group.subjects.len() > 1);

        // An editor makes one template's rules without another's, so they must pass on their own.
        let batch = |claim: &Claim<'r>| {
            let writes_rule = claim.fix.touches == Touches::Order;
            (claim.kind, (writes_rule && self.group.subjects.len() > 1).then_some(claim.template))
        };
        claims.sort_by_key(|claim| (batch(claim), claim.fix.touches));
        for claims in Vec::from_iter(claims.chunk_by(|a, b| batch(a) == batch(b))) {
            self.admit(claims);
        }
        self.objections
    }

    fn admit(&mut self, claims: &[Claim<'r>]) {
        match self.try_out(claims) {
            Ok(()) => self.passed.extend(claims.iter().filter(|claim| claim.kind != Kind::Guess)),
            Err(objection) if claims.len() == 1 || matches!(objection, Objection::Untried) => {
                self.objections.extend(claims.iter().map(|claim| (claim.index, objection.clone())));
            }
            Err(_) => {
                let (first, second) = claims.split_at(claims.len() / 2);
                self.admit(first);
                self.admit(second);
            }
        }
    }

    /// Tries `claims` on top of those that have passed.
    fn try_out(&mut self, claims: &[Claim<'r>]) -> Result<(), Objection> {
        let before = self.steps();
        if before + self.last_trial_steps > limits::PROOF_STEPS * self.group.subjects.len() {
            return Err(Objection::Untried);
        }

        let verdict = self.judge(claims);
        self.last_trial_steps = self.steps() - before;
        verdict
    }

    /// `claims` are all of one kind.
    fn judge(&mut self, claims: &[Claim<'r>]) -> Result<(), Objection> {
        let tried = [&self.passed[..], claims].concat();
        let round = self.round(&tried);
        if round.would_break {
            return Err(Objection::Breaks);
        }
        if claims[0].kind == Kind::Form {
            return Ok(());
        }

        let outcome = self.recheck(round, &tried)?;
        let lost_wait = self.scratch.as_ref().and_then(|scratch| scratch.lost_wait(claims));
        let faults = self.new_faults(&outcome)?;

        let is_elsewhere =
            |fault: &&Fault| claims.iter().any(|claim| claim.template != fault.template);
        if let Some(Fault { code, message, template, .. }) =
            faults.iter().find(is_elsewhere).cloned()
        {
            let template = self.workspace.shown(&template);
            return Err(Objection::BringsElsewhere { template, code, message });
        }
        if claims[0].kind == Kind::Guess {
            return Ok(());
        }
        if let Some(Fault { code, message, .. }) = faults.into_iter().next() {
            return Err(Objection::Brings { code, message });
        }
        if let Some((template, loss)) = lost_wait {
            return Err(Objection::TakesWait { template: self.workspace.shown(template), loss });
        }

        // A rule is reviewed anyway, so it is enough that nothing speaks against it.
        for claim in claims.iter().filter(|claim| claim.fix.touches == Touches::Meaning) {
            if outcome.is_unsettled || (outcome.has_untried_variables && !claim.fix.is_in_variable)
            {
                self.objections.push((claim.index, Objection::Unsettled));
            }
        }
        Ok(())
    }

    fn new_faults(&mut self, outcome: &Outcome) -> Result<Vec<Fault>, Objection> {
        if outcome.faults.is_empty() {
            return Ok(Vec::new());
        }

        let written = match self.written.take() {
            Some(known) => known,
            None => {
                let mut forms = self.passed.clone();
                forms.retain(|claim| claim.kind == Kind::Form);
                let round = self.round(&forms);
                self.recheck(round, &forms)?
            }
        };
        let written = &self.written.insert(written).faults;

        let faults = outcome.faults.iter();
        let new = faults.filter(|&(fault, count)| written.get(fault).is_none_or(|old| count > old));
        Ok(new.map(|(fault, _)| fault.clone()).collect())
    }

    fn round(&mut self, claims: &[Claim]) -> Round {
        let fixes: Vec<&Fix> = claims.iter().map(|claim| claim.fix).collect();
        let round = Round::new(self.workspace, &fixes);

        // Editing a file parses it, which takes about a step for every few bytes.
        let bytes: usize = round.files.iter().map(|edited| edited.after.len()).sum();
        self.editing_steps += limits::RECHECK_STEPS + bytes / 8;
        round
    }

    /// `round` is that of `tried`.
    fn recheck(&mut self, round: Round, tried: &[Claim]) -> Result<Outcome, Objection> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => Scratch::new(self.workspace, self.group).map_err(|_| Objection::Untried)?,
        };

        let mut indexes: Vec<usize> = tried.iter().map(|claim| claim.index).collect();
        indexes.sort_unstable();
        let others =
            self.group.claims.iter().filter(|claim| indexes.binary_search(&claim.index).is_err());
        let held: Held =
            others.map(|claim| (claim.finding.code, &*claim.finding.message)).collect();

        Ok(self.scratch.insert(scratch).try_out(round.files, &held))
    }

    fn steps(&self) -> usize {
        self.editing_steps + self.scratch.as_ref().map_or(0, |scratch| scratch.steps)
    }
}
