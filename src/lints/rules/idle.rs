//! `no-effect`: a rule that orders nothing in any start, or exists in none.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Run;
use crate::coder::{Input, Site, Template};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::explore::Explored;
use crate::order::{Effect, Resolved};
use crate::source::Span;

impl Run<'_, '_> {
    /// A rule is idle only if we have seen every start, in every module that has it, and none gives
    /// it an effect.
    pub(super) fn report_idle_rules(&mut self, explored: &[Explored<Resolved>]) {
        let explorer = self.explorer;
        let sites: FxHashMap<Span, &Site> =
            self.sites.iter().map(|site| (site.header(), site)).collect();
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
            let misses_prebuilds = all.reads(&Input::Prebuild)
                && (explorer.is_build_fixed
                    || !explorer.explores
                    || explorer.presets().iter().any(|preset| preset.unknown_prebuilds.is_some()));
            let is_absent = matches!(effect, Effect::Absent);
            if is_remote || !explorer.is_exhaustive(all) || (is_absent && misses_prebuilds) {
                *effect = Effect::Orders;
            }
        }

        for (header, effect) in effects {
            match effect {
                Effect::Orders => {
                    self.analysis.effective.insert(header);
                }
                // A prebuild may have given it an effect.
                _ if self.analysis.effective.contains(&header) => {}
                Effect::Idle(finding) => self.findings.add(*finding),
                Effect::Absent => {
                    self.findings.add(never_exists(sites[&header], explorer.template))
                }
            }
        }
    }
}

fn never_exists(site: &Site, template: &Template) -> Diagnostic {
    let calls = template.tree().calls_to(site.node);
    let blocks = calls.iter().map(|call| &call.block).chain([&site.declaration.block]);
    let repetitions: Vec<Span> = blocks
        .chain(site.block())
        .filter_map(|block| Some(block.body.value("count").or(block.body.value("for_each"))?.span))
        .collect();

    let compares_with_a_bool = repetitions.iter().any(|&span| {
        let written = template.sources().text(span);
        [".value == true", ".value == false"].iter().any(|slip| written.contains(slip))
    });
    let help = match compares_with_a_bool {
        true => {
            "a parameter's value is text, which equals no bool; put `true` or `false` in quotes"
        }
        false => "correct its condition, or remove the rule",
    };
    Diagnostic::new(Code::NoEffect, site.header(), "this rule exists in no start")
        .labels(repetitions.into_iter().map(|span| Label::new(span, "it depends on this")))
        .help(help)
}
