//! Scripts that wait for each other through units, or through units and rules together.

use rustc_hash::FxHashSet;

use super::{assuming, context, quoted};
use crate::coder::sync::{Units, Wait};
use crate::coder::{Build, Phase};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::order::plan::{Reason, Stall, stalls};
use crate::order::{Link, MOST_DEPENDENCIES};

/// A longer cycle is shortened in the message. Its labels still show every wait.
const NAMED_SCRIPTS: usize = 20;
/// How many conditional `want`s are each tried as the one that runs.
const TRIED_CONDITIONS: usize = 16;

pub fn check(build: &Build, units: &Units, links: &[Link], phase: Phase) -> Vec<Diagnostic> {
    let waits: Vec<Wait> = units.waits(phase).take(MOST_DEPENDENCIES).collect();
    let mut tangled: Vec<Wait> =
        stalls(units, &waits, links, phase).into_iter().flat_map(|stall| stall.waits).collect();
    if tangled.is_empty() {
        return Vec::new();
    }
    // Two conditions may exclude each other, so a cycle may rest on one at most.
    let id = |wait: &Wait| (wait.want.id, wait.start.id);
    tangled.sort_by_key(id);
    tangled.dedup_by_key(|wait| id(wait));
    let conditions = tangled
        .iter()
        .filter(|wait| !wait.is_sure())
        .take(TRIED_CONDITIONS)
        .map(|wait| Some(id(wait)));
    let (mut findings, mut reported) = (Vec::new(), FxHashSet::default());
    for holds in [None].into_iter().chain(conditions) {
        let made: Vec<Wait> = waits
            .iter()
            .copied()
            .filter(|wait| wait.is_sure() || Some(id(wait)) == holds)
            .collect();
        let mut found = stalls(units, &made, links, phase);
        found.retain(|stall| stall.waits.iter().all(|wait| !reported.contains(&id(wait))));
        reported.extend(found.iter().flat_map(|stall| stall.waits.iter().map(id)));
        findings.extend(found.iter().filter_map(|stall| finding(build, stall)));
    }
    findings
}

fn finding(build: &Build, stall: &Stall) -> Option<Diagnostic> {
    let sources = build.template.sources();
    let Some(Reason::Want(first)) = stall.cycle.first() else { return None };
    let mut scripts: Vec<&str> = vec![&first.start.by.address];
    let (mut labels, mut trails, mut assumptions) = (Vec::new(), Vec::new(), Vec::new());
    for (reason, next) in stall.cycle.iter().zip(stall.cycle.iter().cycle().skip(1)) {
        let waiter = scripts[scripts.len() - 1];
        match (reason, next) {
            (Reason::Want(wait), Reason::Provider(provider)) => {
                let span = wait.want.by.name_span(sources, wait.want.call, wait.wanted);
                let (unit, owner) = (quoted(wait.wanted), &provider.by.address);
                labels.push(Label::new(
                    span,
                    format!("{waiter} waits for the unit {unit} of {owner}"),
                ));
                trails.extend(context(build, wait.want.by, wait.want.call, wait.wanted));
                assumptions.extend(
                    [wait.want.by, provider.by]
                        .iter()
                        .filter_map(|it| Some(it.assumed.as_ref()?.to_string())),
                );
                assumptions.extend(
                    (!wait.is_sure()).then(|| format!("that {waiter} makes its conditional call")),
                );
                scripts.push(owner);
            }
            (Reason::Rule(member), _) => {
                let script = &member.script;
                labels.push(Label::new(
                    member.selector,
                    format!("{waiter} waits for {}", script.address()),
                ));
                assumptions.extend(script.assumed.as_ref().map(ToString::to_string));
                assumptions.extend(
                    script
                        .opaque
                        .as_ref()
                        .map(|_| format!("that {} has scripts", script.address())),
                );
                scripts.push(script.address());
            }
            _ => {}
        }
    }
    let has_rule = stall.cycle.iter().any(|reason| matches!(reason, Reason::Rule(_)));
    let (message, help) = match scripts[..] {
        [only, _] => (
            format!(
                "{only} waits for the unit {}, which it would complete only later",
                quoted(first.wanted)
            ),
            "complete the unit before the `start` that waits for it, or do not want it",
        ),
        _ => (
            format!(
                "these scripts wait for each other{}: {}",
                if has_rule { ", through units and rules" } else { "" },
                chain(&scripts)
            ),
            "they stall until a `coder exp sync` call fails or times out; remove or reverse one of these dependencies",
        ),
    };
    let primary = labels.first()?.clone();
    let finding = Diagnostic::new(Code::SyncDeadlock, primary.span, message)
        .label(primary.message)
        .help(help);
    Some(assuming(finding.labels(labels).labels(trails), assumptions))
}

/// `scripts` ends with its first.
fn chain(scripts: &[&str]) -> String {
    let count = scripts.len() - 1;
    let mut names: Vec<String> =
        scripts[..count.min(NAMED_SCRIPTS)].iter().map(ToString::to_string).collect();
    names.extend((count > NAMED_SCRIPTS).then(|| format!("{} more", count - NAMED_SCRIPTS)));
    names.push(scripts[0].into());
    names.join(" → ")
}
