//! What a check is given: a template, its resolved rules, and the plans of its builds.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Analysis;
use crate::coder::Build;
use crate::diagnostic::{Found, Gap, When};
use crate::eval::{Instance, Reads};
use crate::explore::{Builds, Effort, Explorer};
use crate::order::plan::{Ordered, Plan};

pub struct Survey<'a, 't> {
    pub explorer: &'a Explorer<'t>,
    pub rules: &'a Analysis,
    /// Checks share the plans of the builds that the explorer keeps. A build is known by its root
    /// module's instance, which its plan keeps alive.
    plans: RefCell<FxHashMap<*const Instance, (Rc<Plan>, Reads)>>,
}

/// The answers of the builds that were tried, and the gaps of those that were too large.
pub struct Answers<T> {
    /// Those with the fewest values come first.
    pub answers: Vec<(When, T)>,
    pub gaps: Vec<Gap>,
}

impl<'a, 't> Survey<'a, 't> {
    pub fn new(explorer: &'a Explorer<'t>, rules: &'a Analysis) -> Self {
        Self { explorer, rules, plans: RefCell::default() }
    }

    /// Runs a check on the plan of each build that can change its answer. A plan reads what decides
    /// every script, so a check of one block is cheaper with [`Explorer::check`].
    pub fn each_plan(&self, check: impl Fn(&Ordered) -> Found) -> Found {
        self.explorer.check(Builds::Running, |build| {
            self.with_plan(build, &check).unwrap_or_else(|gap| Found::from(*gap))
        })
    }

    /// Like `each_plan`, for a check that sets the answers of several builds side by side. The first
    /// answer to have one of its `keys` is that of the fewest values.
    pub fn plans<T, K: Eq + Hash>(
        &self,
        question: impl Fn(&Ordered) -> T,
        keys: impl Fn(&T) -> Vec<K>,
    ) -> Answers<T> {
        let explorer = self.explorer;
        let question = |build: &Build| self.with_plan(build, &question);
        let mut explored = explorer.search(Builds::Running, Effort::Quick, question);
        explorer.narrow(&mut explored, question, |answer| answer.iter().flat_map(&keys).collect());

        let mut all = Answers { answers: Vec::new(), gaps: Vec::new() };
        for trial in explored.trials.into_iter().filter_map(Rc::into_inner) {
            match trial.answer {
                Ok(answer) => all.answers.push((trial.when, answer)),
                Err(gap) => all.gaps.push(Gap { when: explorer.as_reported(&trial.when), ..*gap }),
            }
        }
        all
    }

    /// Asks a question of one build's plan, which is made once. Fails if the build is too large.
    pub fn with_plan<T>(
        &self,
        build: &Build,
        question: impl FnOnce(&Ordered) -> T,
    ) -> Result<T, Box<Gap>> {
        let (tree, sites, plan) = (build.template.tree(), &self.rules.sites, self.plan(build));
        let answer = question(&Ordered { build, tree, sites, plan: &plan });
        match spent_budget(build, &plan) {
            Some(gap) => Err(Box::new(gap)),
            None => Ok(answer),
        }
    }

    fn plan(&self, build: &Build) -> Rc<Plan> {
        let key = Rc::as_ptr(&build.evaluator.root);
        let known = self.plans.borrow().get(&key).cloned();
        let (plan, reads) = known.unwrap_or_else(|| {
            let planned = build.evaluator.tracked(|| {
                Rc::new(Plan::of(self.explorer.scripts.inventory(build), &self.rules.sites))
            });
            if self.explorer.keeps(build) {
                self.plans.borrow_mut().insert(key, planned.clone());
            }
            planned
        });

        build.evaluator.recall(&reads);
        plan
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
