//! Whether scripts run together, as far as the plan can tell.

use std::cell::RefCell;
use std::iter::successors;

use rustc_hash::FxHashSet;

use crate::coder::{Phase, Rule, Stated};
use crate::diagnostic::{Gap, Level};
use crate::lints::Ordered;
use crate::order::plan::Plan;
use crate::source::Span;

/// Answers with "they wait" wherever a wait may be hidden, so that doubt gives no note.
pub struct Order<'a> {
    plan: &'a Plan,
    /// The instances that want a sync unit whose provider we do not see.
    untraced: FxHashSet<usize>,
    gap: RefCell<Option<Gap>>,
}

impl<'a> Order<'a> {
    /// `None` if a rule is broken, unknown or in an unread file, since it may order any scripts.
    pub fn new(ordered: &Ordered<'a>) -> Option<Self> {
        if may_hide_rules(ordered) {
            return None;
        }

        let plan = ordered.plan;
        Some(Self { plan, untraced: untraced_waiters(plan), gap: RefCell::default() })
    }

    /// Whether any of `scripts` may wait for one that `is_sought`. `place` is what asks.
    pub fn may_wait(
        &self,
        phase: Phase,
        scripts: &[usize],
        is_sought: impl Fn(usize) -> bool,
        place: Span,
    ) -> bool {
        if scripts.iter().any(|&script| self.has_untraced_wait(script)) {
            return true;
        }

        self.plan.may_wait_for(phase, scripts, is_sought).unwrap_or_else(|error| {
            let gap = || Gap::new(place, format!("races are not checked from here on: {error}"));
            self.gap.borrow_mut().get_or_insert_with(gap);
            true
        })
    }

    pub fn into_gaps(self) -> Vec<Gap> {
        self.gap.into_inner().into_iter().collect()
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
        if participant.calls.gap.is_some() || wanted.any(|it| !traced.contains(&(id, it.shown()))) {
            untraced.insert(id);
        }
    }
    untraced
}
