//! Races that Terraform's own text shows: a module's output in use, and `depends_on`.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::race::Blocks;
use super::registry::registry_name;
use super::side::assumption;
use super::{Order, Race, Thing, Waiting};
use crate::coder::{Phase, SCRIPT, Selection};
use crate::diagnostic::Label;
use crate::eval::{Instance, Scope, Value};
use crate::order::plan::Ordered;
use crate::scripts::{is_hook, slots};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};
use crate::terraform::references::{self, Follow, Target, Use, Walk};
use crate::terraform::{Declaration, Mode, Module, NodeId, Tree};

/// Outputs of any module that name what Coder has before a script runs.
const CODER_OUTPUTS: &[&str] = &["agent_id", "task_app_id"];
/// The registry's modules with outputs that come from a provider or are worked out from an input,
/// and that no script makes.
const SETTINGS: &[(&str, &[&str])] = &[
    ("coder/amazon-dcv-windows", &["username", "password", "port"]),
    ("coder/dotfiles", &["dotfiles_uri"]),
    ("coder/git-clone", &["branch_name", "clone_url", "git_provider", "web_url"]),
    ("coder/jfrog-oauth", &["access_token", "username"]),
    ("coder/jfrog-token", &["access_token", "username"]),
    ("coder/supabase", &["access_token"]),
    ("coder/vault-cli", &["vault_cli_version"]),
    ("dy-ma/tailscale", &["hostname"]),
];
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
    is_depends_on: bool,
    /// The reference in the needer's block.
    span: Span,
    /// The reference to the maker, which may be in a local.
    used: Use<'a>,
}

pub fn races(ordered: &Ordered, order: &Order) -> Vec<Race> {
    let mut races = Vec::new();
    let scripted = OnceCell::new();

    for (node, module) in ordered.tree.modules().filter(|(node, _)| !ordered.is_remote(*node)) {
        let reliances = reliances(ordered, node, module, &scripted);
        if reliances.is_empty() {
            continue;
        }

        for instance in ordered.build.module_instances(node).unwrap_or_default().iter() {
            let mut judged = FxHashSet::default();
            for reliance in &reliances {
                if ordered.build.evaluator.charge(1, reliance.span).is_err() {
                    return races;
                }

                let pair = (
                    reliance.needer.block.header,
                    reliance.maker.block.header,
                    reliance.is_depends_on,
                );
                if !judged.contains(&pair) && !is_only_an_agent(ordered, instance, reliance) {
                    judged.insert(pair);
                    races.extend(judge(ordered, order, instance, reliance));
                }
            }
        }
    }
    races
}

/// The inputs of modules that become part of the text of a script that the user has written, each by
/// the module's node and its name.
type Scripted<'a> = FxHashSet<(NodeId, &'a str)>;

fn scripted_inputs<'a>(ordered: &Ordered<'a>) -> Scripted<'a> {
    let tree = ordered.tree;
    let mut walk = Walk::new(tree, Follow::Values);
    for slot in slots(tree).into_iter().filter(|slot| !ordered.is_remote(slot.node)) {
        let block = tree
            .node(slot.node)
            .module()
            .and_then(|module| module.declarations.get(&slot.declaration.address));
        if let Some(text) = block.and_then(|block| block.value(&slot.argument)) {
            walk.add(slot.node, text);
        }
    }

    let input = |used: Use<'a>| match used.target {
        Target::Variable(variable) => Some((used.node, variable.name.as_str())),
        _ => None,
    };
    walk.filter_map(input).collect()
}

/// What a downloaded module does with its other inputs shows in what its scripts need.
fn reliances<'a>(
    ordered: &Ordered<'a>,
    node: NodeId,
    module: &'a Module,
    scripted: &OnceCell<Scripted<'a>>,
) -> Vec<Reliance<'a>> {
    let tree = ordered.tree;
    let mut found = Vec::new();

    for needer in module.declarations.values().filter(|block| may_have_scripts(block)) {
        let is_script_text = |input: &'a str| {
            let callee =
                tree.node(node).child(&needer.name).filter(|_| needer.mode == Mode::Module);
            let scripted = || scripted.get_or_init(|| scripted_inputs(ordered));
            is_hook(input)
                || callee.is_some_and(|callee| {
                    !ordered.is_remote(callee) && scripted().contains(&(callee, input))
                })
        };

        for argument in &needer.block.body.attributes {
            let is_depends_on = argument.name == "depends_on";
            if !is_depends_on && !is_script_text(&argument.name) {
                continue;
            }

            let mut walk = Walk::new(tree, Follow::Locals);
            for written in argument.value.references() {
                let Some(span) = references::resolve(tree, node, written).map(|used| used.span())
                else {
                    continue;
                };
                walk.add_reference(node, written);

                for used in walk.by_ref() {
                    let Some(maker) =
                        used.declaration().filter(|maker| !Arc::ptr_eq(maker, needer))
                    else {
                        continue;
                    };
                    if may_have_scripts(maker)
                        && (is_depends_on || is_output_of_scripts(tree, used))
                    {
                        found.push(Reliance { needer, maker, is_depends_on, span, used });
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
fn is_output_of_scripts(tree: &Tree, used: Use) -> bool {
    let Some(callee) = used.callee(tree) else { return false };
    let Some(name) = used.attribute() else { return true };

    let module = used.declaration().and_then(|call| registry_name(call));
    let is_setting = |(known, outputs): &(&str, &[&str])| {
        module.as_deref() == Some(known) && outputs.contains(&name)
    };
    if CODER_OUTPUTS.contains(&name) || SETTINGS.iter().any(is_setting) {
        return false;
    }

    let output = tree.node(callee).module().and_then(|module| module.outputs.get(name));
    let value = output.and_then(|output| output.body.value("value"));
    !value.is_some_and(|value| only_passes_on(tree, callee, value))
}

/// Whether an expression is always an input or a parameter of its module, or else nothing.
fn only_passes_on<'a>(tree: &'a Tree, node: NodeId, expr: &'a Expr) -> bool {
    let mut has_input = false;
    let mut seen = FxHashSet::default();
    let mut pending = vec![expr];

    while let Some(expr) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(expr)) {
            continue;
        }

        if let Some(reference) = expr.as_reference() {
            let Some(used) = references::resolve(tree, node, reference) else { return false };
            match used.target {
                Target::Variable(_) => has_input = true,
                Target::Declaration(block) if block.is(Mode::Data, "coder_parameter") => {
                    has_input = true
                }
                Target::Local(_) => {
                    pending.extend(used.sources(tree).into_iter().map(|(_, value)| value))
                }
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
    if reliance.is_depends_on {
        return false;
    }

    let evaluator = &ordered.build.evaluator;
    let needers = evaluator.expand(module, reliance.needer).ok();
    let scope = match needers.as_ref().and_then(|all| all.instances.first()) {
        Some(needer) => Scope::arguments_of(needer),
        None => Scope::inside(module),
    };
    let value = evaluator.evaluate(&scope, &reliance.used.expression());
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

    let assumptions =
        [&needers, &makers].iter().filter_map(|side| assumption(ordered, side)).collect();
    let (thing, what) = match reliance.is_depends_on {
        true => (Thing::DependsOn, "this does not order scripts"),
        false => (Thing::Output, "this uses the output"),
    };
    let in_local = Some(reliance.used.span()).filter(|span| *span != reliance.span);
    let maker = reliance.maker.block.header;
    Some(Race {
        phase,
        needers,
        makers,
        needer: reliance.needer.address.as_str().into(),
        maker: reliance.maker.address.as_str().into(),
        thing,
        need: Label::new(reliance.span, what),
        make: Label::new(maker, "this runs at the same time"),
        related: Vec::from_iter(in_local.map(|span| Label::new(span, "the output"))),
        assumptions,
        waiting: Waiting::Not,
        setup: None,
        later_poll: None,
        has_depends_on: reliance.is_depends_on,
        blocks: Blocks { module: module.id, needer: reliance.needer.block.header, maker },
        is_spelled_out: false,
    })
}

/// In order.
fn in_phase(ordered: &Ordered, selection: &Selection, phase: Phase) -> Vec<usize> {
    let plan = ordered.plan;
    let mut scripts: Vec<usize> =
        selection.scripts.iter().filter_map(|script| plan.index_of(script)).collect();

    scripts.retain(|&script| plan.scripts[script].usually_runs_in(phase));
    scripts.sort_unstable();
    scripts
}
