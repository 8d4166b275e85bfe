//! Which scripts differ between two builds.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::names::{Names, has_scripts};
use super::renames::Renames;
use super::template::{Answer, Builds};
use super::{Behavior, Difference, Side};
use crate::coder::{Build, Selection};
use crate::scripts::{Inventory, Script, Slot};

/// A script on each side that has it, by its address on the new side.
type Matched = BTreeMap<String, [Option<Rc<Script>>; 2]>;

/// `blocks` are addresses of script blocks or module calls of the template itself.
pub(super) fn compare(builds: Builds, blocks: &[String], renames: &Renames) -> Answer {
    let mut answer = Answer::default();
    let mut scripts = Vec::new();

    for (side, inventory) in Side::each(builds) {
        for block in blocks {
            let selection = select(Some(inventory), block);
            for failure in selection.failures.iter().map(|failure| failure.diagnostic()) {
                let reason =
                    format!("the scripts of {block} cannot be listed: {}", failure.message);
                answer.add_gap(side, failure.span, reason);
            }
            scripts
                .extend(selection.scripts.iter().map(|script| (side, inventory.resource(script))));
        }
    }
    if !answer.gaps.is_empty() {
        return answer;
    }

    let names = Names::new(scripts.iter().filter_map(|(_, script)| script.resource.as_ref()));
    let mut matched = Matched::new();
    for (side, script) in scripts {
        let own = names.of(&script.instance);
        let current = if side == Side::Old { renames.current(&own) } else { &own };
        matched.entry(current.into()).or_default()[side as usize] = Some(script.clone());

        if let Some(block) = names.block_of(&script.instance) {
            say_why_unlisted(&mut answer, side, &script, &block);
        }
    }

    for (address, sides) in matched {
        if let [Some(old), Some(new)] = &sides
            && names.of(&old.instance) != address
        {
            let (address, from) = ((&*address).into(), names.of(&old.instance).into());
            answer.add(Difference::ScriptRenamed { address, from }, new.span());
        }

        match sides.map(|side| side.filter(|script| names.block_of(&script.instance).is_none())) {
            [Some(old), None] => {
                answer.add(Difference::ScriptRemoved((&*old.address).into()), old.span())
            }
            [None, Some(new)] => answer.add(Difference::ScriptAdded(address.into()), new.span()),
            [Some(old), Some(new)] => compare_behavior(&mut answer, builds, [&old, &new]),
            [None, None] => {}
        }
    }
    answer
}

/// The agents' own scripts that both sides have. `slots` are their arguments on each side.
pub(super) fn compare_agents(builds: Builds, slots: &[Vec<Slot>; 2]) -> Answer {
    let mut matched = Matched::new();
    for (side, inventory) in Side::each(builds) {
        let scripts =
            slots[side as usize].iter().filter_map(|slot| inventory.scripts_at(slot).ok());
        for script in scripts.flatten() {
            let sides = matched.entry(script.address.to_string()).or_default();
            sides[side as usize] = Some(script);
        }
    }

    let mut answer = Answer::default();
    for sides in matched.into_values() {
        if let [Some(old), Some(new)] = sides {
            compare_behavior(&mut answer, builds, [&old, &new]);
        }
    }
    answer
}

pub(super) fn select(side: Option<Inventory>, block: &str) -> Rc<Selection> {
    let select = |Inventory { build, .. }: Inventory| {
        let declaration = build.template.tree().root().declarations.get(block)?;
        has_scripts(declaration).then(|| build.select(&build.evaluator.root, declaration))
    };
    side.and_then(select).unwrap_or_default()
}

/// Says nothing of a script that is unlisted only because of the other side.
fn say_why_unlisted(answer: &mut Answer, side: Side, script: &Script, block: &str) {
    let opaque = script.resource.as_ref().and_then(|resource| resource.opaque.as_ref());
    let mut reason = match (opaque, &script.instance.condition) {
        (Some(opaque), _) => opaque.reason.clone(),
        (None, Some(condition)) => condition.unknown.cause.reason.to_string(),
        (None, None) => return,
    };
    if let Some(remedy) = opaque.and_then(|opaque| opaque.remedy.as_ref()) {
        reason += &format!("; {remedy}");
    }

    answer.add_gap(
        side,
        script.header(),
        format!("the scripts of {block} are not known: {reason}"),
    );
}

fn compare_behavior(answer: &mut Answer, builds: Builds, [old, new]: [&Script; 2]) {
    let [Some(old_side), Some(new_side)] = builds else { return };
    let (before, now) = (behavior(old, old_side.build), behavior(new, new_side.build));

    // Two values that are not known differ if they are written differently.
    let is_rewritten = |argument| {
        let written = |script: &Script, side: Inventory| {
            let value = script.instance.body()?.value(argument)?;
            Some(side.build.template.sources().text(value.span))
        };
        written(old, old_side) != written(new, new_side)
    };
    let is_unsure =
        |known: [bool; 2], argument| known[0] != known[1] || (!known[0] && is_rewritten(argument));

    let both = [&before, &now];
    for (aspect, is_unsure) in [
        ("phase", both.iter().any(|side| side.runs_on.contains(&None))),
        // A module that is compared alone has no runtime on either side.
        ("runtime", before.runtime.is_some() != now.runtime.is_some()),
        ("timeout", is_unsure(both.map(|side| side.timeout.is_some()), "timeout")),
        (
            "login block",
            is_unsure(both.map(|side| side.blocks_login.is_some()), "start_blocks_login"),
        ),
    ] {
        if is_unsure {
            let reason = format!("the {aspect} of {} is not known", new.address);
            answer.add_gap(Side::New, new.span(), reason);
        }
    }

    if !before.changes_to(&now).is_empty() {
        let address = (&*new.address).into();
        answer.add(Difference::ScriptChanged { address, old: before, new: now }, new.span());
    }
}

fn behavior(script: &Script, build: &Build) -> Behavior {
    Behavior {
        runs_on: script.runs_on,
        runtime: script.runtime.as_deref().map(Arc::from),
        timeout: script.timeout(build),
        blocks_login: script.blocks_login(build),
    }
}
