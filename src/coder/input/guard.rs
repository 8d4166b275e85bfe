//! Validations that rule out a start, although ordering never reads what they belong to.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::parameter::PARAMETER;
use super::{Asked, Input};
use crate::coder::{Build, Template};
use crate::diagnostic::{BuildKind, When};
use crate::eval::{Kind, Scope, Type};
use crate::syntax::Expr;
use crate::terraform::{Declaration, Mode, NodeId};

/// A template's guards, which all accept its default start.
pub struct Guards<'t> {
    all: Vec<Guard<'t>>,
    /// The guards that read each input in the default start. A build that changes none of a guard's
    /// inputs is accepted by it too.
    readers: FxHashMap<Input, Vec<usize>>,
}

enum Guard<'t> {
    /// A parameter with options or a validation.
    Parameter(NodeId, &'t Arc<Declaration>),
    /// The condition of a root variable's validation.
    Condition(&'t Expr),
}

impl<'t> Guards<'t> {
    pub fn of(template: &'t Template<'t>) -> Self {
        let mut guards = Self { all: Vec::new(), readers: FxHashMap::default() };

        // A build of their own keeps them from spending the budget of the one that is checked.
        let build = Build::new(template, When::default());
        for guard in declared(template) {
            let asked = guard.refuses(&build);
            if asked.answer {
                continue;
            }
            for reading in asked.readings {
                guards.readers.entry(reading.input.clone()).or_default().push(guards.all.len());
            }
            guards.all.push(guard);
        }
        guards
    }

    /// What the first guard that refuses the build has read, if one does.
    pub fn refusal(&self, build: &Build, when: &When) -> Option<Asked<bool>> {
        let kind = match when.build {
            BuildKind::Start => None,
            BuildKind::Stop => Some(Input::Transition),
            BuildKind::Prebuild => Some(Input::Prebuild),
        };
        let changed = Input::all_chosen_in(when).chain(kind);
        let concerned: BTreeSet<usize> =
            changed.filter_map(|input| self.readers.get(&input)).flatten().copied().collect();

        concerned.into_iter().map(|index| self.all[index].refuses(build)).find(|asked| asked.answer)
    }
}

fn declared<'t>(template: &Template<'t>) -> Vec<Guard<'t>> {
    let mut guards = Vec::new();
    for (node, module) in template.tree().modules() {
        for parameter in module.of_kind(Mode::Data, PARAMETER) {
            if !parameter.block.body.blocks.is_empty() {
                guards.push(Guard::Parameter(node, parameter));
            }
        }
    }

    for variable in template.tree().root().variables.values() {
        let validations = variable.block.body.blocks_of("validation");
        guards.extend(
            validations.filter_map(|block| block.body.value("condition")).map(Guard::Condition),
        );
    }
    guards
}

impl Guard<'_> {
    fn refuses(&self, build: &Build) -> Asked<bool> {
        let mut asked = build.examine(|build| match self {
            Self::Condition(condition) => is_false(build, condition),
            Self::Parameter(node, declaration) => {
                for instance in build.instances(*node, declaration) {
                    build.read_parameter(&instance, declaration.block.header);
                }
                false
            }
        });

        asked.answer |= asked
            .readings
            .iter()
            .any(|reading| reading.is_forbidden && !reading.has_unknown_values());
        asked
    }
}

/// Terraform also refuses a value on which the condition fails.
fn is_false(build: &Build, condition: &Expr) -> bool {
    let evaluator = &build.evaluator;
    match evaluator.evaluate(&Scope::inside(&evaluator.root), condition) {
        Ok(value) => {
            value.convert(&Type::Bool).is_ok_and(|truth| matches!(truth.kind, Kind::Bool(false)))
        }
        Err(failure) => !failure.is_limit(),
    }
}
