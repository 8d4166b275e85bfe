//! Which script waits for which, through which unit.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::coder::sync::{Participant, Role, Units, Use, Verb};
use crate::coder::{Build, Phase};
use crate::order::MOST_DEPENDENCIES;
use crate::source::Span;

/// `run` blocks, at its `coder exp sync start`, until `after` completes a unit.
pub struct SyncEdge {
    pub run: Rc<Participant>,
    pub after: Rc<Participant>,
    /// The unit that is waited for, or a stand-in if its name is a secret.
    pub unit: String,
    pub phase: Phase,
    /// Where the `want` names the unit.
    pub span: Span,
    /// No condition, in the shell or in Terraform, keeps `run` from waiting.
    pub is_sure: bool,
}

/// The sync edges of one start, once for each two scripts and unit. Neither end has the role `Input`.
pub fn edges(build: &Build) -> Vec<SyncEdge> {
    let participants = build.participants();
    let units = Units::new(&participants.all);
    let (mut edges, mut seen) = (Vec::new(), FxHashSet::default());
    for phase in Phase::BOTH {
        let pairs = units.waits(phase).take(MOST_DEPENDENCIES).flat_map(|wait| {
            // A unit that nothing completes still belongs to the script that starts it.
            let providers = |verb| -> Vec<Use> {
                let named = units.named(verb, wait.unit).iter().copied();
                named
                    .filter(|used| {
                        used.by.role != Role::Input && used.is_beside(wait.start.by, phase)
                    })
                    .collect()
            };
            let completers = providers(Verb::Complete);
            let providers = if completers.is_empty() { providers(Verb::Start) } else { completers };
            providers.into_iter().map(move |provider| (wait, provider))
        });
        for (wait, provider) in pairs.take(MOST_DEPENDENCIES) {
            if provider.id.0 != wait.start.id.0
                && seen.insert((phase, wait.start.id.0, provider.id.0, wait.unit))
            {
                edges.push(SyncEdge {
                    run: wait.start.by.clone(),
                    after: provider.by.clone(),
                    unit: wait.wanted.shown(),
                    phase,
                    span: wait.want.by.name_span(
                        build.template.sources(),
                        wait.want.call,
                        wait.wanted,
                    ),
                    is_sure: wait.is_sure(),
                });
            }
        }
    }
    edges
}
