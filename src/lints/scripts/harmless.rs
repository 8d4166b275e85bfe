//! A quick look at the scripts that rules wait for, which spares most starts their plans.

use rustc_hash::FxHashSet;

use crate::effects::{Effects, Needing};
use crate::lints::Analysis;
use crate::scripts::sync::ASSUMPTIONS;
use crate::shell::{self, Session, Source};

/// Whether, in every start, each of them is plain text that ends, holds no output and does not poll.
pub fn are_all_awaited_harmless(rules: &Analysis) -> bool {
    let trials = rules.explored.iter().flat_map(|explored| &explored.trials);
    let links = trials.flat_map(|trial| &trial.answer.links);

    let mut texts = FxHashSet::default();
    for member in links.flat_map(|link| &link.after) {
        let declaration = member.script.instance.declaration.as_ref();
        match declaration.and_then(|script| script.value("script")?.as_str()) {
            Some(text) => texts.insert(text),
            None => return false,
        };
    }

    let session = Session::default();
    texts.into_iter().all(|text| is_harmless(text, &session))
}

fn is_harmless(text: &str, session: &Session) -> bool {
    let mut source = Source::default();
    source.push(text, &[], &[]);
    let effects = Effects::of(&shell::read(&source, ASSUMPTIONS, session));

    effects.endless.is_none()
        && effects.held_output.is_none()
        && !effects.is_cut_short
        && effects.needs.iter().all(|need| need.how != Needing::PollsForever)
}
