//! What a check is given: a template, its resolved rules, and the plans of its builds.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Analysis;
use crate::coder::{Build, Input, Site};
use crate::diagnostic::{BuildKind, Found, Gap, When};
use crate::explore::{Explorer, Trial};
use crate::order::plan::Plan;
use crate::terraform::{NodeId, Tree};

pub struct Survey<'a, 't> {
    pub explorer: &'a Explorer<'t>,
    pub rules: &'a Analysis,
    /// The checks of awaited scripts share this answer.
    pub(super) are_awaited_harmless: OnceCell<bool>,
    /// Checks share the plans of the builds that the explorer keeps.
    plans: RefCell<FxHashMap<When, Rc<Trial<Plan>>>>,
}

/// One build, with all its waits resolved.
pub struct Ordered<'a> {
    pub build: &'a Build<'a>,
    pub tree: &'a Tree,
    /// In the order of `plan.rules`.
    pub sites: &'a [Site],
    pub plan: &'a Plan,
}

/// The answers of the builds that `Survey::nearby` tried, and what it could not try.
pub struct Nearby<T> {
    /// The default build comes first.
    pub answers: Vec<(When, T)>,
    pub gaps: Vec<Gap>,
}

impl Ordered<'_> {
    pub fn is_remote(&self, node: NodeId) -> bool {
        self.tree.node(node).provenance.remote_call.is_some()
    }
}

impl<'a, 't> Survey<'a, 't> {
    pub fn new(explorer: &'a Explorer<'t>, rules: &'a Analysis) -> Self {
        Self { explorer, rules, are_awaited_harmless: OnceCell::new(), plans: RefCell::default() }
    }

    /// Runs a check on the plan of each nearby build.
    pub fn each_plan(&self, check: impl Fn(&Ordered) -> Found) -> Found {
        let nearby = self.nearby(check);

        let mut found = Found { faults: Vec::new(), gaps: nearby.gaps };
        for (when, answer) in nearby.answers {
            found.append(self.explorer.all_happen(&when, answer));
        }
        found
    }

    /// Asks a question of the default build, and of each that changes one parameter that the plan
    /// or the question reads. A plan reads every script, so trying all combinations would cost too
    /// much.
    pub fn nearby<T>(&self, question: impl Fn(&Ordered) -> T) -> Nearby<T> {
        let explorer = self.explorer;
        let first = self.ask(explorer.base_when.clone(), &question);
        let neighbours = self.neighbours(&first);

        let mut trials = vec![first];
        for when in neighbours {
            if explorer.is_spent() {
                break;
            }
            let trial = self.ask(when, &question);
            if trial.is_a_users() && !trial.is_forbidden() {
                trials.push(trial);
            }
        }

        let mut nearby = Nearby { answers: Vec::new(), gaps: Vec::new() };
        for Trial { when, answer, .. } in trials {
            match answer {
                Ok(answer) => nearby.answers.push((when, answer)),
                Err(gap) => nearby.gaps.push(Gap { when: explorer.as_reported(&when), ..*gap }),
            }
        }
        nearby
    }

    fn neighbours<T>(&self, first: &Trial<T>) -> Vec<When> {
        let explorer = self.explorer;
        let mut neighbours = Vec::new();
        if !explorer.explores || explorer.base_when.build != BuildKind::Start {
            return neighbours;
        }

        for reading in first.readings.iter().filter(|it| matches!(it.input, Input::Parameter(_))) {
            for value in explorer.template.alternatives(reading) {
                let mut when = explorer.base_when.clone();
                reading.input.choose_in(&mut when, value);
                neighbours.push(when);
            }
        }
        neighbours
    }

    fn ask<T>(&self, when: When, question: &impl Fn(&Ordered) -> T) -> Trial<Result<T, Box<Gap>>> {
        let build = self.explorer.build(&when);
        let planned = self.plan(&build, &when);
        let (tree, sites, plan) = (build.template.tree(), &self.rules.sites, &planned.answer);

        let mut trial = self.explorer.ask_in(&build, when, |build| {
            let answer = question(&Ordered { build, tree, sites, plan });
            match spent_budget(build, plan) {
                Some(gap) => Err(Box::new(gap)),
                None => Ok(answer),
            }
        });

        // The answer rests on all that the plan read, too.
        trial.readings.retain(|reading| !planned.reads(&reading.input));
        trial.readings.splice(0..0, planned.readings.iter().cloned());
        trial
    }

    fn plan(&self, build: &Rc<Build>, when: &When) -> Rc<Trial<Plan>> {
        if let Some(known) = self.plans.borrow().get(when) {
            return known.clone();
        }

        let sites = &self.rules.sites;
        let planned =
            Rc::new(self.explorer.ask_in(build, when.clone(), |build| Plan::of(build, sites)));

        // A plan names the instances of its own build, so it is of use only while that is kept.
        if Rc::strong_count(build) > 1 {
            self.plans.borrow_mut().insert(when.clone(), planned.clone());
        }
        planned
    }
}

/// Once a budget is spent everything fails, so any answer may have been cut short.
fn spent_budget(build: &Build, plan: &Plan) -> Option<Gap> {
    let header = plan.scripts.last()?.instance.declaration.as_ref()?.block.header;

    let (span, cause) = match (build.evaluator.charge(0, header), plan.charge(0)) {
        (Err(failure), _) => (failure.diagnostic().span, failure.diagnostic().message),
        (_, Err(error)) => (header, error.to_string()),
        _ => return None,
    };
    Some(Gap::new(span, format!("what the scripts do is not checked: {cause}")))
}
