//! `invalid-script`, `invalid-name` and `invalid-parameter`: runs each row of Coder's checks on
//! each block, in the builds that its stage calls for.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{about_instance, in_builds, origin_label};
use crate::coder::Build;
use crate::coder::resources::{Block, CHECKS, Check, Refusal, Stage, Verdict, installs_from};
use crate::diagnostic::{BuildKind, Code, Diagnostic, Found};
use crate::eval::Instance;
use crate::explore::{Builds, Explorer};
use crate::lints::Survey;
use crate::source::Span;
use crate::terraform::{Declaration, NodeId};

/// One row, for one block.
struct Question<'a> {
    code: Code,
    row: &'a Check,
    node: NodeId,
    declaration: &'a Arc<Declaration>,
}

pub fn check(survey: &Survey) -> Found {
    let template = survey.explorer.template;
    let of_rules = LazyCell::new(|| faults_of_rules(survey));
    let mut faults = Vec::new();

    for checks in CHECKS {
        let blocks = template.tree().modules().flat_map(|(node, module)| {
            checks.block.in_module(module).map(move |declaration| (node, declaration))
        });
        for (node, declaration) in blocks {
            for row in checks.rows {
                let found =
                    Question { code: checks.code, row, node, declaration }.ask(survey.explorer);
                let is_reported = !found.is_empty()
                    && row.since.as_ref().is_none_or(|first| installs_from(template, first))
                    && row
                        .yields_to
                        .is_none_or(|code| !of_rules.contains(&(code, declaration.block.header)));
                if is_reported {
                    faults.extend(found);
                    // The provider's checks of a parameter each rest on the ones before.
                    if row.stage == Stage::Import {
                        break;
                    }
                }
            }
        }
    }
    faults.into()
}

/// The code and the subject of each.
fn faults_of_rules(survey: &Survey) -> FxHashSet<(Code, Span)> {
    let trials = survey.rules.explored.iter().flat_map(|explored| &explored.trials);
    trials.flat_map(|trial| &trial.answer.found.faults).map(Diagnostic::identity).collect()
}

impl Question<'_> {
    fn ask(&self, explorer: &Explorer) -> Vec<Diagnostic> {
        let builds = match self.row.stage {
            Stage::Import => return self.in_import(explorer),
            Stage::Start if explorer.base_when.build == BuildKind::Stop => return Vec::new(),
            Stage::Start => Builds::Running,
            Stage::Validate | Stage::Plan => Builds::All,
        };

        // Most blocks are settled by their constants, and need no build.
        let validation = explorer.validation();
        if let [instance] = &validation.instances(self.node, self.declaration)[..] {
            match self.judge(validation, instance) {
                Ok(()) => return Vec::new(),
                Err(Verdict::Refused(refusal)) if self.row.stage == Stage::Validate => {
                    return vec![self.finding(validation, instance, refusal)];
                }
                Err(_) => {}
            }
        }
        // An administrator would give a variable a fitting `cron`, and not the text that we made up.
        let mut faults = in_builds(explorer, builds, |build| self.in_build(build));
        if self.row.stage == Stage::Validate {
            faults.retain(|fault| !fault.when.as_ref().is_some_and(|when| when.has_made_up_value));
        }
        faults
    }

    /// A start in which a flag changes another parameter is not the import.
    fn in_import(&self, explorer: &Explorer) -> Vec<Diagnostic> {
        if explorer.base.instances(self.node, self.declaration).is_empty() {
            return in_builds(explorer, Builds::Running, |build| self.as_written(build));
        }

        let trial = explorer.ask(explorer.base_when.clone(), |build| self.in_build(build));
        if trial.readings.iter().any(|reading| reading.is_fixed() && reading.input.is_parameter()) {
            return Vec::new();
        }
        trial.answer.iter().map(|fault| explorer.in_trial(&trial, fault.clone())).collect()
    }

    /// A parameter that the import lacks is refused once it appears, if no value has a part in that.
    fn as_written(&self, build: &Build) -> Vec<Diagnostic> {
        let Some(instance) = build.instances(self.node, self.declaration).into_iter().next() else {
            return Vec::new();
        };
        let block = Block::new(build, &instance, self.declaration).with_value();
        match build.ask(|_| (self.row.judge)(&block)) {
            (Err(Verdict::Refused(refusal)), readings) if readings.is_empty() => {
                vec![instance.if_it_exists(self.finding(build, &instance, refusal))]
            }
            _ => Vec::new(),
        }
    }

    /// The first instance that is refused stands for all.
    fn in_build(&self, build: &Build) -> Vec<Diagnostic> {
        for instance in build.instances(self.node, self.declaration) {
            let Err(Verdict::Refused(refusal)) = self.judge(build, &instance) else { continue };
            let finding = self.finding(build, &instance, refusal);
            return vec![instance.if_it_exists(finding)];
        }
        Vec::new()
    }

    fn judge(&self, build: &Build, instance: &Instance) -> Result<(), Verdict> {
        (self.row.judge)(&Block::new(build, instance, self.declaration))
    }

    fn finding(&self, build: &Build, instance: &Instance, refusal: Refusal) -> Diagnostic {
        let Refusal { place, predicate, help } = refusal;
        let message = format!("{} {predicate}", self.declaration.address);
        let finding = Diagnostic::new(self.code, place.span, message).help(help);
        about_instance(build.template.tree(), instance, finding.labels(origin_label(place.origin)))
    }
}
