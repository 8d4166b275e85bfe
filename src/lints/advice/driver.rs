//! Asks for advice in the default start, and in each start that changes one parameter.

use super::{Advice, Adviser, Proposals};
use crate::coder::{Input, Site};
use crate::diagnostic::{BuildKind, Code, Level};
use crate::explore::{Explorer, Trial};
use crate::lints::Findings;

pub fn advise(
    explorer: &Explorer,
    sites: &[Site],
    shows: &dyn Fn(Code) -> bool,
    findings: &mut Findings,
) {
    let is_wanted = Code::all().any(|code| code.level() == Level::Advice && shows(code));
    // Coder resolves no rules in a stop build.
    if !is_wanted || explorer.base_when.build == BuildKind::Stop {
        return;
    }
    let tree = explorer.template.tree();
    let adviser = Adviser::new(tree, sites, &shows);
    let ask = |when| explorer.ask(when, |build| adviser.advise(build));
    let first = ask(explorer.base_when.clone());
    let mut neighbours = Vec::new();
    if explorer.explores && explorer.base_when.build == BuildKind::Start {
        for reading in
            first.readings.iter().filter(|reading| matches!(reading.input, Input::Parameter(_)))
        {
            for value in explorer.template.alternatives(reading) {
                let mut when = explorer.base_when.clone();
                reading.input.choose_in(&mut when, value);
                neighbours.push(when);
            }
        }
    }
    let others = neighbours.into_iter().take_while(|_| !explorer.is_spent()).map(ask);
    let is_possible = |trial: &Trial<Advice>| trial.is_a_users() && !trial.is_forbidden();
    let mut proposals = Proposals::default();
    for Trial { when, answer, .. } in std::iter::once(first).chain(others.filter(is_possible)) {
        findings
            .extend(answer.findings.into_iter().map(|finding| explorer.happens(&when, finding)));
        answer.proposals.into_iter().for_each(|proposal| proposals.add(proposal, &when));
    }
    findings.extend(
        proposals.findings(tree).into_iter().map(|(finding, when)| explorer.happens(when, finding)),
    );
}
