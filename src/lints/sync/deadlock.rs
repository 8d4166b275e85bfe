//! Scripts that wait for each other through units, or through units and rules together.

use super::{SyncCalls, assuming, quoted};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::order::in_a_ring;
use crate::order::plan::{Plan, Stall, Stuck};
use crate::scripts::sync::Use;

pub fn check(sync: &SyncCalls, plan: &Plan) -> Vec<Diagnostic> {
    let stalls = Phase::BOTH.into_iter().flat_map(|phase| plan.stalls(phase));
    stalls.filter_map(|stall| finding(sync, plan, &stall)).collect()
}

fn finding(sync: &SyncCalls, plan: &Plan, stall: &Stall) -> Option<Diagnostic> {
    let Some(Stuck::OnUnit { wait: first, .. }) = stall.cycle.first() else { return None };
    let mut waiter: &str = &plan.scripts[first.script].address;
    let mut scripts = Vec::new();
    let mut labels = Vec::new();
    let mut trails = Vec::new();
    let mut assumptions = Vec::new();

    for stuck in &stall.cycle {
        scripts.push(waiter);
        match *stuck {
            Stuck::OnUnit { wait, provider } => {
                let (unit, owner) = (quoted(&wait.wanted), &provider.address);
                let message = format!("{waiter} waits for the unit {unit} of {owner}");
                labels.push(Label::new(wait.span, message));

                let wanter = &plan.participants[wait.want.0];
                let want = Use { by: wanter, id: wait.want, call: &wanter.calls.all[wait.want.1] };
                trails.extend(sync.context(want, &wait.wanted));

                for text in [wanter.as_ref(), provider] {
                    assumptions.extend(text.assumed.as_deref().map(String::from));
                }
                if !wait.is_sure {
                    assumptions.push(format!("that {waiter} makes its conditional call"));
                }
                waiter = owner;
            }
            Stuck::OnRule(member) => {
                let address = member.script.address();
                labels.push(Label::new(member.selector, format!("{waiter} waits for {address}")));

                assumptions.extend(member.script.assumed.as_deref().map(String::from));
                if member.script.opaque.is_some() {
                    assumptions.push(format!("that {address} has scripts"));
                }
                waiter = address;
            }
        }
    }

    let (message, help) = if let [only] = scripts[..] {
        let unit = quoted(&first.wanted);
        (
            format!("{only} waits for the unit {unit}, which it would complete only later"),
            "complete the unit before the `start` that waits for it, or do not want it",
        )
    } else {
        let has_rule = stall.cycle.iter().any(|stuck| matches!(stuck, Stuck::OnRule(_)));
        let through = if has_rule { ", through units and rules" } else { "" };
        (
            format!("these scripts wait for each other{through}: {}", in_a_ring(&scripts)),
            "they stall until a `coder exp sync` call fails or times out; remove or reverse one of \
             these dependencies",
        )
    };

    let primary = labels.first()?.clone();
    let finding = Diagnostic::new(Code::SyncDeadlock, primary.span, message)
        .label(primary.message)
        .help(help);
    Some(assuming(finding.labels(labels).labels(trails), assumptions))
}
