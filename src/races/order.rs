//! Whether scripts run together, as far as the plan can tell.

use std::iter::successors;

use rustc_hash::FxHashSet;

use crate::coder::{Phase, Rule, Stated};
use crate::diagnostic::{Gap, Level};
use crate::order::plan::{Follow, Ordered, Plan, Reach};

/// Answers with "they wait" wherever a wait may be hidden, so that doubt gives no note.
pub struct Order<'a> {
    plan: &'a Plan,
    /// The instances that want a sync unit whose provider we do not see.
    untraced: FxHashSet<usize>,
}

impl<'a> Order<'a> {
    /// `None` if a rule is broken, unknown or in an unread file, since it may order any scripts.
    pub fn new(ordered: &Ordered<'a>) -> Option<Self> {
        if may_hide_rules(ordered) {
            return None;
        }

        let plan = ordered.plan;
        Some(Self { plan, untraced: untraced_waiters(plan) })
    }

    /// Whether any of `scripts` may wait for one that `is_sought`.
    pub fn may_wait(
        &self,
        phase: Phase,
        scripts: &[usize],
        is_sought: impl Fn(usize) -> bool,
    ) -> bool {
        if scripts.iter().any(|&script| self.has_untraced_wait(script)) {
            return true;
        }

        self.plan.may_wait_for(phase, scripts, is_sought).unwrap_or(true)
    }

    /// All that any of `scripts` may wait for. `None` if that could be any script.
    pub fn prerequisites(&self, phase: Phase, scripts: &[usize]) -> Option<Reach<'a>> {
        if scripts.iter().any(|&script| self.has_untraced_wait(script)) {
            return None;
        }
        self.plan.prerequisites(phase, scripts, Follow::Possible).ok()
    }

    /// Says so if the plan's budget ran out, after which every answer was "they wait".
    pub fn gap(&self) -> Option<Gap> {
        let error = self.plan.charge(0).err()?;
        let header = self.plan.scripts.last()?.instance.declaration.as_ref()?.block.header;
        Some(Gap::new(header, format!("not every race is found: {error}")))
    }

    /// The wait may be in text that a module around the script was given.
    fn has_untraced_wait(&self, script: usize) -> bool {
        let instance = &self.plan.scripts[script].instance;
        let mut holders = successors(Some(instance), |instance| instance.parent.as_ref());
        holders.any(|holder| self.untraced.contains(&holder.id))
    }
}

fn may_hide_rules(ordered: &Ordered) -> bool {
    if ordered.tree.modules().any(|(_, module)| module.is_partial) {
        return true;
    }

    let is_unknown = |rule: &Rule| {
        rule.run.unknown.is_some()
            || rule.after.unknown.is_some()
            || matches!(rule.phase, Stated::Unknown(_))
    };
    ordered.sites.iter().zip(&ordered.plan.rules).any(|(site, resolved)| {
        let found = &resolved.found;
        let is_broken = found.faults.iter().any(|fault| fault.code.level() == Level::Error);
        is_broken || (!found.gaps.is_empty() && ordered.build.rules(site).0.iter().any(is_unknown))
    })
}

fn untraced_waiters(plan: &Plan) -> FxHashSet<usize> {
    if plan.participants.is_empty() {
        return FxHashSet::default();
    }

    let mut traced = FxHashSet::default();
    for edge in plan.sync_edges() {
        if let Some(unit) = edge.means.unit() {
            traced.insert((plan.scripts[edge.run].instance.id, unit.to_string()));
        }
    }

    let mut untraced = FxHashSet::default();
    for participant in &plan.participants {
        let id = participant.instance.id;
        let mut wanted = participant.calls.all.iter().flat_map(|call| &call.wanted);
        if participant.calls.gap.is_some()
            || wanted.any(|unit| !traced.contains(&(id, unit.shown())))
        {
            untraced.insert(id);
        }
    }
    untraced
}
