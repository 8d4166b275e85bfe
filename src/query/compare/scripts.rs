//! Which scripts of one block differ between two builds.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::names::{Names, top_block};
use super::template::{Answer, Builds};
use super::{Difference, Placement, Side};
use crate::coder::{Build, Script, Selection};

/// `block` is the address of a script block or a module call of the template itself.
pub(super) fn compare(builds: Builds, block: &str) -> Answer {
    let selections = builds.map(|build| select(build, block));
    let mut answer = Answer::default();

    for (side, selection) in Side::BOTH.into_iter().zip(&selections) {
        for failure in selection.failures.iter().map(|failure| failure.diagnostic()) {
            let reason = format!("the scripts of {block} cannot be listed: {}", failure.message);
            answer.omit(side, failure.span, reason);
        }
    }
    if !answer.omissions.is_empty() {
        return answer;
    }

    let names = Names::new(selections.iter().flat_map(|selection| &selection.scripts));
    let mut listed: BTreeMap<&str, [Option<&Script>; 2]> = BTreeMap::new();
    for (side, selection) in Side::BOTH.into_iter().zip(&selections) {
        for script in &selection.scripts {
            match names.block_of(&script.instance) {
                None => {
                    listed.entry(&script.instance.address).or_default()[side as usize] =
                        Some(script)
                }
                Some(block) => say_why_unlisted(&mut answer, side, script, &block),
            }
        }
    }

    for (address, sides) in listed {
        match sides {
            [Some(old), None] => answer.add(Difference::ScriptRemoved(address.into()), old.header),
            [None, Some(new)] => answer.add(Difference::ScriptAdded(address.into()), new.header),
            [Some(old), Some(new)] => compare_placements(&mut answer, address, old, new),
            [None, None] => {}
        }
    }
    answer
}

pub(super) fn select(build: Option<&Build>, block: &str) -> Rc<Selection> {
    let select =
        |build: &Build| Some(build.select(&build.evaluator.root, top_block(build, block)?));
    build.and_then(select).unwrap_or_default()
}

/// Says nothing of a script that is unlisted only because of the other side.
fn say_why_unlisted(answer: &mut Answer, side: Side, script: &Script, block: &str) {
    let mut reason = match (&script.opaque, &script.instance.condition) {
        (Some(opaque), _) => opaque.reason.clone(),
        (None, Some(condition)) => condition.unknown.cause.reason.to_string(),
        (None, None) => return,
    };
    if let Some(remedy) = script.opaque.as_ref().and_then(|opaque| opaque.remedy.as_ref()) {
        reason += &format!("; {remedy}");
    }

    answer.omit(side, script.header, format!("the scripts of {block} are not known: {reason}"));
}

fn compare_placements(answer: &mut Answer, address: &str, old: &Script, new: &Script) {
    let header = new.header;
    let [old, new] = [old, new].map(|script| Placement {
        runs_on: script.runs_on,
        runtime: script.runtime.address().map(|runtime| Arc::from(&**runtime)),
    });

    let mut flags = old.runs_on.into_iter().zip(new.runs_on);
    if flags.any(|(old, new)| are_unlike(old, new))
        || are_unlike(old.runtime.as_ref(), new.runtime.as_ref())
    {
        return answer.add(Difference::ScriptChanged { address: address.into(), old, new }, header);
    }

    // A module that is compared alone has no runtime on either side.
    if old.runs_on.contains(&None) || new.runs_on.contains(&None) {
        answer.omit(Side::New, header, format!("the phase of {address} is not known"));
    } else if old.runtime != new.runtime {
        answer.omit(Side::New, header, format!("the runtime of {address} is not known"));
    }
}

/// Whether both are known, and differ.
fn are_unlike<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
    old.zip(new).is_some_and(|(old, new)| old != new)
}
