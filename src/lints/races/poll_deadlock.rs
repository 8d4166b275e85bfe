//! `poll-deadlock`: a script polls without end for what only a script behind it makes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Found, Gap};
use crate::effects::Needing;
use crate::limits;
use crate::lints::Survey;
use crate::order::plan::Ordered;
use crate::races::{self, Deadlock};
use crate::source::Span;

pub fn check(survey: &Survey) -> Found {
    // The draft form's waits ended by themselves.
    let sites = &survey.rules.sites;
    if sites.is_empty() || sites.iter().any(|site| site.is_draft) || !may_poll(survey) {
        return Found::default();
    }
    survey.each_plan(deadlocks)
}

/// Whether a script that some rule waits for may poll. A literal text without a loop does not, which
/// spares most templates their plans.
fn may_poll(survey: &Survey) -> bool {
    let trials = survey.rules.explored.iter().flat_map(|explored| &explored.trials);
    let mut awaited = trials.flat_map(|trial| &trial.answer.links).flat_map(|link| &link.after);

    awaited.any(|member| {
        let declaration = member.script.instance.declaration.as_ref();
        let text = declaration.and_then(|script| script.value("script")?.as_str());
        text.is_none_or(|text| text.contains("done"))
    })
}

fn deadlocks(ordered: &Ordered) -> Found {
    let mut found = Found::default();

    // Other scripts are read only if one that they wait for polls at all.
    let mut pollers: IndexMap<usize, Span> = IndexMap::new();
    let links = ordered.plan.links.iter().filter(|link| link.condition.is_none());
    for member in links.flat_map(|link| &link.after) {
        if let Some(script) = ordered.plan.index_of(&member.script)
            && let Ok(Some(text)) = ordered.plan.scripts[script].text(ordered.build)
            && text.shell.effects().needs.iter().any(|need| need.how == Needing::PollsForever)
        {
            if pollers.len() == limits::POLLERS && !pollers.contains_key(&script) {
                let message = format!(
                    "only the first {} scripts that poll are checked for a deadlock",
                    limits::POLLERS
                );
                found.gaps.push(Gap::new(text.argument, message));
                break;
            }
            pollers.entry(script).or_insert(member.selector);
        }
    }
    if pollers.is_empty() {
        return found;
    }

    // A block's other instances would only repeat the warning.
    let mut reported = FxHashSet::default();
    let scripts: Vec<usize> = pollers.keys().copied().collect();
    for deadlock in races::deadlocks(ordered, &scripts, &mut found.gaps) {
        if reported.insert(deadlock.poll.label.span) {
            found.faults.push(warning(ordered, pollers[&deadlock.poller], deadlock));
        }
    }
    found
}

fn warning(ordered: &Ordered, selector: Span, deadlock: Deadlock) -> Diagnostic {
    let Deadlock { poller, maker, item, poll, make } = deadlock;
    let poller = &ordered.plan.scripts[poller].address;

    let message = format!(
        "{poller} polls without end for {item}, but {maker}, which makes it, waits for {poller}"
    );
    Diagnostic::new(Code::PollDeadlock, poll.label.span, message)
        .label(poll.label.message)
        .labels([make.label])
        .related(selector, "waited for here")
        .labels(poll.trail)
        .labels(make.trail)
        .help(format!("turn the order round, so that {poller} waits for {maker}"))
}
