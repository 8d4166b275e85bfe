//! The inputs of the modules that rules select. Terraform refuses a wrong one whether or not a rule
//! reads it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Survey;
use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic, Found, Label, Severity, nearest, words};
use crate::explore::{Builds, Explorer};
use crate::limits;
use crate::source::Span;
use crate::syntax::Attribute;
use crate::terraform::{CALL_ARGUMENTS, Declaration, Module, NodeId, Tree, Variable};

pub const CODES: &[Code] = &[Code::UnknownArgument, Code::InvalidExpression];

pub fn check(survey: &Survey) -> Found {
    let tree = survey.explorer.template.tree();

    let mut faults = Vec::new();
    for id in selected_modules(survey, tree) {
        let node = tree.node(id);
        let (Some(module), Some((caller, call))) = (node.module(), &node.caller) else { continue };
        // The catalogue knows only the inputs that decide a module's scripts.
        if node.provenance.is_catalogued {
            continue;
        }

        let given: FxHashSet<&str> =
            call.block.body.attributes.iter().map(|argument| &*argument.name).collect();
        let mut own = unknown_inputs(call, module);
        for variable in module.variables.values() {
            if given.contains(variable.name.as_str()) {
                own.extend(refused_values(survey.explorer, id, variable));
            } else if own.iter().all(|fault| fault.severity < Severity::Error) {
                // After another fault, this may be the input that an unknown one was meant to be.
                own.extend(missing_input(call, module, variable));
            }
        }
        faults.extend(own.into_iter().map(|fault| fault.labels(tree.call_labels(*caller))));
    }
    faults.into()
}

/// The modules that some rule selects in some build, or a script of, and those above them.
fn selected_modules(survey: &Survey, tree: &Tree) -> BTreeSet<NodeId> {
    let mut nodes = BTreeSet::new();

    for trial in survey.rules.explored.iter().flat_map(|explored| &explored.trials) {
        let members = trial.answer.links.iter().flat_map(|link| link.run.iter().chain(&link.after));
        let holders = members.map(|member| member.script.instance.node);

        for node in holders.chain(trial.answer.modules.iter().copied()) {
            if !nodes.contains(&node) {
                nodes.extend(tree.upward_from(node));
            }
        }
    }
    nodes
}

fn unknown_inputs(call: &Declaration, module: &Module) -> Vec<Diagnostic> {
    let is_unknown = |argument: &&Attribute| {
        let name = argument.name.as_str();
        !CALL_ARGUMENTS.contains(&name)
            && !module.variables.contains_key(name)
            && module.refusal("var", name).is_none()
            && !module.may_declare(name)
    };

    let arguments = call.block.body.attributes.iter().filter(is_unknown);
    let reported = arguments.take(limits::UNKNOWN_INPUTS);
    reported.map(|argument| call.refuse_stray(unknown_input(call, module, argument))).collect()
}

fn unknown_input(call: &Declaration, module: &Module, argument: &Attribute) -> Diagnostic {
    let message = format!("{} has no input `{}`", call.address, words::clip(&argument.name));
    let fault = Diagnostic::new(Code::UnknownArgument, argument.name_span, message);

    // A place in the module shows which copy of it was read.
    let names = module.variables.keys().map(String::as_str);
    match nearest(&argument.name, names).and_then(|near| module.variables.get(&near.name)) {
        Some(meant) => fault
            .help(format!("did you mean `{}`?", meant.name))
            .related(meant.block.header, "the module declares this"),
        None => {
            let start = module.files.first().map(|&file| Span::new(file, 0..0));
            fault
                .help("remove it, or declare it as a `variable` in the module")
                .labels(start.map(|span| Label::new(span, "this is the module")))
        }
    }
}

fn missing_input(call: &Declaration, module: &Module, variable: &Variable) -> Option<Diagnostic> {
    let has_default = variable.block.body.value("default").is_some();
    if has_default || module.may_declare(&variable.name) {
        return None;
    }

    let message = format!("{} needs a value for `{}`", call.address, variable.name);
    let fault = Diagnostic::new(Code::InvalidExpression, call.block.header, message);
    Some(fault.related(variable.block.header, "it has no default"))
}

/// The values of one input that its type or its validation refuses, in the builds that are tried.
fn refused_values(explorer: &Explorer, node: NodeId, variable: &Variable) -> Vec<Diagnostic> {
    let body = &variable.block.body;
    let is_constrained =
        body.blocks_of("validation").next().is_some() || body.value("type").is_some();
    if !is_constrained || explorer.is_spent() {
        return Vec::new();
    }

    explorer
        .check(Builds::All, |build| Vec::from_iter(refusal(build, node, variable)).into())
        .faults
}

/// A fault in computing the value is not the module's, and no rule depends on it. Only the module's
/// own refusals point into its `variable` block.
fn refusal(build: &Build, node: NodeId, variable: &Variable) -> Option<Diagnostic> {
    let instances = build.module_instances(node).ok()?;
    instances.iter().find_map(|instance| {
        let fault = build.evaluator.variable(instance, variable).err()?.diagnostic();
        let is_refusal = fault.related.iter().any(|label| variable.block.span.contains(label.span));
        is_refusal.then(|| instance.if_it_exists(fault))
    })
}
