//! Races that Terraform's own text shows: a module's output in use, and `depends_on`.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::crowd::runs_in;
use super::order::Order;
use super::race::Sides;
use super::registry::{self, Fact};
use super::{Race, Thing};
use crate::coder::{Phase, SCRIPT, Selection};
use crate::diagnostic::Label;
use crate::eval::{Instance, Scope, Value};
use crate::lints::Ordered;
use crate::lints::references::{declaration, expression, local_value, span_of, through_locals};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part, Reference, Step};
use crate::terraform::{Declaration, Mode, Module, NodeId, Tree};

/// These place a script or show it, and tell nothing of what it needs when it runs.
pub const INCIDENTAL: &[&str] =
    &["agent_id", "agent_name", "display_name", "icon", "order", "group", "providers"];
/// Functions whose result is one of their arguments, give or take its type.
const CHOOSERS: &[&str] = &[
    "coalesce",
    "jsondecode",
    "nonsensitive",
    "one",
    "sensitive",
    "tobool",
    "tolist",
    "tonumber",
    "toset",
    "tostring",
    "trimspace",
    "try",
];

/// One block names another, in a module that is the user's own.
struct Reliance<'a> {
    needer: &'a Arc<Declaration>,
    maker: &'a Arc<Declaration>,
    /// `Output` or `DependsOn`.
    thing: Thing,
    /// The reference in the needer's block.
    span: Span,
    /// The reference to the maker, which may be in a local.
    reference: Reference<'a>,
}

pub fn races(ordered: &Ordered, order: &Order) -> Vec<Race> {
    let mut races = Vec::new();

    for (node, module) in ordered.tree.modules().filter(|(node, _)| !ordered.is_remote(*node)) {
        let reliances = reliances(ordered.tree, node, module);
        if reliances.is_empty() {
            continue;
        }

        for instance in ordered.build.module_instances(node).unwrap_or_default().iter() {
            let mut judged = FxHashSet::default();
            for reliance in &reliances {
                if ordered.build.evaluator.charge(1, reliance.span).is_err() {
                    return races;
                }

                let pair = (reliance.needer.block.header, reliance.maker.block.header);
                if !judged.contains(&pair) && !is_only_an_agent(ordered, instance, reliance) {
                    judged.insert(pair);
                    races.extend(judge(ordered, order, instance, reliance));
                }
            }
        }
    }
    races
}

fn reliances<'a>(tree: &Tree, node: NodeId, module: &'a Module) -> Vec<Reliance<'a>> {
    let mut found = Vec::new();

    for needer in module.declarations.values().filter(|block| may_have_scripts(block)) {
        let mut seen = FxHashSet::default();
        for argument in &needer.block.body.attributes {
            let thing = match argument.name.as_str() {
                name if INCIDENTAL.contains(&name) => continue,
                "depends_on" => Thing::DependsOn,
                _ => Thing::Output,
            };

            for written in argument.value.references() {
                for reference in through_locals(module, written, &mut seen) {
                    let Some(maker) = declaration(module, reference) else { continue };
                    let counts = match thing {
                        Thing::DependsOn => may_have_scripts(maker),
                        _ => is_output_of_scripts(tree, node, maker, reference),
                    };

                    if counts && !Arc::ptr_eq(maker, needer) {
                        let span = span_of(written);
                        found.push(Reliance {
                            needer,
                            maker,
                            thing: thing.clone(),
                            span,
                            reference,
                        });
                    }
                }
            }
        }
    }
    found
}

fn may_have_scripts(block: &Declaration) -> bool {
    block.mode == Mode::Module || block.is(Mode::Resource, SCRIPT)
}

/// Whether a reference is to an output that may stand for something that the module's scripts make.
fn is_output_of_scripts(tree: &Tree, node: NodeId, call: &Declaration, to: Reference) -> bool {
    if call.mode != Mode::Module {
        return false;
    }
    let Some(name) = to.steps.iter().filter_map(Step::attribute).nth(1) else { return true };

    let is_listed = |fact: &Fact| matches!(fact, Fact::PassesOn(names) if names.contains(&name));
    if registry::CODER_OUTPUTS.contains(&name) || registry::facts(call).iter().any(is_listed) {
        return false;
    }

    let callee = tree.node(node).child(&call.name).and_then(|child| tree.node(child).module());
    let Some(callee) = callee else { return true };
    let value = callee.outputs.get(name).and_then(|output| output.body.value("value"));
    !value.is_some_and(|value| only_passes_on(callee, value))
}

/// Whether an expression is always an input or a parameter of its module, or else nothing.
fn only_passes_on(module: &Module, expr: &Expr) -> bool {
    let mut has_input = false;
    let mut seen = FxHashSet::default();
    let mut pending = vec![expr];

    while let Some(expr) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(expr)) {
            continue;
        }

        if let Some(reference) = expr.as_reference() {
            let kind = reference.steps.first().and_then(Step::attribute);
            match (reference.root, kind) {
                ("var", _) | ("data", Some("coder_parameter")) => has_input = true,
                ("local", _) => pending.extend(local_value(module, reference)),
                _ => return false,
            }
            continue;
        }

        match &expr.kind {
            ExprKind::Null => {}
            ExprKind::String(text) if text.is_empty() => {}
            ExprKind::Conditional(operands) => pending.extend(&operands[1..]),
            ExprKind::Call(call) if CHOOSERS.contains(&call.name.as_str()) => {
                pending.extend(&call.arguments);
            }
            ExprKind::Template(parts) => match &parts[..] {
                [Part::Value(only)] => pending.push(only),
                _ => return false,
            },
            _ => return false,
        }
    }
    has_input
}

/// An agent, and the attributes that Terraform gives it, are there before any script runs.
fn is_only_an_agent(ordered: &Ordered, module: &Rc<Instance>, reliance: &Reliance) -> bool {
    if reliance.thing == Thing::DependsOn {
        return false;
    }

    let evaluator = &ordered.build.evaluator;
    let needers = evaluator.expand(module, reliance.needer).ok();
    let scope = match needers.as_ref().and_then(|all| all.instances.first()) {
        Some(needer) => Scope::arguments_of(needer),
        None => Scope::inside(module),
    };
    let value = evaluator.evaluate(&scope, &expression(reliance.reference));
    value.is_ok_and(|value| is_of_an_agent(&value))
}

fn is_of_an_agent(value: &Value) -> bool {
    if let Some(items) = value.as_items() {
        return !items.is_empty() && items.iter().all(is_of_an_agent);
    }

    let attribute = value.settled().as_unknown().and_then(|unknown| unknown.attribute());
    attribute.is_some_and(|(owner, _)| {
        ["coder_agent", "coder_devcontainer"].iter().any(|kind| owner.is(Mode::Resource, kind))
    })
}

fn judge(
    ordered: &Ordered,
    order: &Order,
    module: &Rc<Instance>,
    reliance: &Reliance,
) -> Option<Race> {
    let plan = ordered.plan;
    let needing = ordered.build.select(module, reliance.needer);
    let making = ordered.build.select(module, reliance.maker);
    plan.charge(needing.scripts.len() + making.scripts.len()).ok()?;
    if !needing.failures.is_empty() || !making.failures.is_empty() {
        return None;
    }

    // Teardown seldom follows the order of set-up, so stop scripts count only where the needer has
    // no others.
    let has_start_scripts = !in_phase(ordered, &needing, Phase::Start).is_empty();
    let phase = if has_start_scripts { Phase::Start } else { Phase::Stop };
    let needers = in_phase(ordered, &needing, phase);
    let makers = in_phase(ordered, &making, phase);

    let first = &plan.scripts[*needers.first()?];
    if !makers.iter().any(|&maker| plan.scripts[maker].shares_runtime_with(first)) {
        return None;
    }

    // One wait between the two shows that their author has seen to the order, perhaps more finely
    // than a rule can.
    let is_maker = |script| makers.binary_search(&script).is_ok();
    if order.may_wait(phase, &needers, is_maker) {
        return None;
    }

    let mut assumptions = Vec::new();
    for side in [&needers, &makers] {
        if side.iter().all(|&script| plan.scripts[script].is_opaque()) {
            assumptions.push(format!("that {} has scripts", plan.scripts[side[0]].address));
        }
    }

    let maker = reliance.maker.block.header;
    Some(Race {
        phase,
        needers,
        makers,
        needer: reliance.needer.address.as_str().into(),
        maker: reliance.maker.address.as_str().into(),
        thing: reliance.thing.clone(),
        need: Label::new(reliance.span, ""),
        make: Label::new(maker, "this runs at the same time"),
        related: vec![Label::new(span_of(reliance.reference), "the output")],
        assumptions,
        sides: Sides { module: module.id, needer: reliance.needer.block.header, maker },
        is_spelled_out: false,
    })
}

/// In order.
fn in_phase(ordered: &Ordered, selection: &Selection, phase: Phase) -> Vec<usize> {
    let plan = ordered.plan;
    let mut scripts: Vec<usize> =
        selection.scripts.iter().filter_map(|script| plan.index_of(script)).collect();

    scripts.retain(|&script| runs_in(&plan.scripts[script], phase));
    scripts.sort_unstable();
    scripts
}
