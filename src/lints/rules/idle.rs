//! `no-effect`: a rule that orders nothing in any start.

use indexmap::IndexMap;

use super::Run;
use crate::explore::Explored;
use crate::order::{Effect, Resolved};
use crate::source::Span;

impl Run<'_, '_> {
    /// A rule is idle only if we have seen every start, in every module that has it, and none gives
    /// it an effect.
    pub(super) fn report_idle_rules(&mut self, explored: &[Explored<Resolved>]) {
        let explorer = self.explorer;
        let mut effects: IndexMap<Span, Effect> = IndexMap::new();

        for (site, all) in self.sites.iter().zip(explored) {
            if site.block().is_none() {
                continue;
            }

            let effect = effects.entry(site.header()).or_default();
            for trial in &all.trials {
                if !explorer.is_provisional(trial) && !trial.is_import() {
                    effect.merge(&trial.answer.effect);
                }
            }

            let is_remote =
                explorer.template.tree().node(site.node).provenance.remote_call.is_some();
            if is_remote || !explorer.is_exhaustive(all) {
                *effect = Effect::Orders;
            }
        }

        for (header, effect) in effects {
            match effect {
                Effect::Orders => {
                    self.analysis.effective.insert(header);
                }
                // A prebuild may have given it an effect.
                Effect::Idle(finding) if !self.analysis.effective.contains(&header) => {
                    self.findings.add(*finding);
                }
                Effect::Idle(_) | Effect::Absent => {}
            }
        }
    }
}
