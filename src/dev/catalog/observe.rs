//! All that the catalogue claims to know of one module call, read in the way that a check reads it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::effects::{filled_in, of_concern};
use super::inputs::MARK;
use crate::coder::{Build, Runtime, Script, Template};
use crate::diagnostic::When;
use crate::effects::Effects;
use crate::eval::{Instance, Outcome, Value};
use crate::modules::catalog::{EFFECTS, HOOKS, UNSTATED_SCRIPT};
use crate::races::add_statements;
use crate::scripts::sync::{ASSUMPTIONS, Call, Certainty, calls_in, mentions_sync};
use crate::scripts::{Library, ScriptText};
use crate::shell::{self, Session};
use crate::terraform::Mode;

/// By subject. `None` is unknown.
pub type Observations = BTreeMap<String, Option<String>>;

/// What is observed of an argument or an output that cannot be evaluated.
pub const FAILS: &str = "(fails)";

/// `Err` if its scripts cannot be listed.
pub fn observe<'t>(
    template: &'t Template<'t>,
    call: &str,
    outputs: &[&String],
) -> Outcome<Observations> {
    let build = Build::new(template, When::default());
    let (evaluator, call) = (&build.evaluator, &template.tree().root().declarations[call]);
    let selection = build.select(&evaluator.root, call);
    if let Some(failure) = selection.failures.first() {
        return Err(failure.clone());
    }

    let is_sure = |script: &Script| script.instance.condition.is_none() && script.opaque.is_none();
    let addresses = selection
        .scripts
        .iter()
        .map(|script| if is_sure(script) { Some(script.address().to_string()) } else { None });
    let mut found = Observations::from([("scripts".into(), joined(addresses))]);
    for script in selection.scripts.iter().filter(|script| is_sure(script)) {
        let facts = of_script(&build, script);
        found.extend(
            facts.map(|(subject, fact)| (format!("{subject} of {}", script.address()), fact)),
        );
    }

    let instances = evaluator.expand(&evaluator.root, call)?;
    names(&build, &instances.instances[0], &mut found);
    for name in outputs {
        let value = evaluator.output(&instances.instances[0], name, call.block.header);
        let units = read(value, |value| match value.as_items() {
            Some(items) => joined(items.iter().map(Value::to_text)),
            None => value.to_text(),
        });
        found.insert(format!("output {name}"), units);
    }
    Ok(found)
}

/// What the scripts of a call make and need together. `None` if one of them fails.
pub fn effects<'t>(template: &'t Template<'t>, call: &str) -> Option<BTreeSet<String>> {
    let (build, library) =
        (Build::new(template, filled_in(template.tree())), Library::of(template));
    let selection = build.select(&build.evaluator.root, &template.tree().root().declarations[call]);

    let (mut texts, mut stated) = (Vec::new(), Effects::default());
    for script in selection.scripts.iter().filter(|script| script.opaque.is_none()) {
        let is_catalogued = template.tree().node(script.instance.node).provenance.is_catalogued;
        let [first, shell] = if is_catalogued { [EFFECTS, HOOKS] } else { ["script"; 2] };
        let value = build.evaluator.argument(&script.instance, first).ok()?;
        if is_catalogued {
            add_statements(&mut stated, &value);
        }
        let read = library.inventory(&build).texts(&script.instance, shell).ok()?;
        texts.extend(read.iter().map(|text| text.shell.effects().clone()));
    }
    texts.push(Rc::new(stated));
    let statements = of_concern(&texts).into_iter().map(|words| words.join(" "));
    selection.failures.is_empty().then(|| statements.filter(|line| !line.contains(MARK)).collect())
}

/// The slug of each app and the name of each parameter, at any depth.
fn names(build: &Build, module: &Rc<Instance>, found: &mut Observations) {
    let Some(source) = build.template.tree().node(module.node).module() else { return };
    for block in source.declarations.values() {
        let argument = match (block.mode, block.kind.as_str()) {
            (Mode::Resource, "coder_app") => Some("slug"),
            (Mode::Data, "coder_parameter") => Some("name"),
            (Mode::Module, _) => None,
            _ => continue,
        };
        let Ok(expansion) = build.evaluator.expand(module, block) else { continue };

        let Some(argument) = argument else {
            expansion.instances.iter().for_each(|inner| names(build, inner, found));
            continue;
        };
        let name = |instance: &Rc<Instance>| match instance.condition {
            Some(_) => None,
            None => read(build.evaluator.argument(instance, argument), Value::to_text),
        };
        let subject = format!("{argument} of {}.{}", module.address, block.address);
        found.insert(subject, joined(expansion.instances.iter().map(name)));
    }
}

fn joined(words: impl Iterator<Item = Option<String>>) -> Option<String> {
    words.collect::<Option<Vec<_>>>().map(|words| words.join(", "))
}

fn read(value: Outcome, describe: impl FnOnce(&Value) -> Option<String>) -> Option<String> {
    value.map_or_else(|_| Some(FAILS.into()), |value| describe(&value))
}

fn of_script(build: &Build, script: &Script) -> [(&'static str, Option<String>); 7] {
    let argument = |name| build.evaluator.argument(&script.instance, name);
    let scalar = |name, absent: &str| {
        read(
            argument(name),
            |value| if value.is_null() { Some(absent.into()) } else { value.to_text() },
        )
    };
    let runtime = match &script.runtime {
        Runtime::Wrong(_) => Some("none".into()),
        runtime => runtime.address().map(ToString::to_string),
    };
    let calls =
        if argument("script").is_ok() { sync_calls(build, script) } else { Some(FAILS.into()) };

    [
        ("run_on_start", script.runs_on[0].map(|runs| runs.to_string())),
        ("run_on_stop", script.runs_on[1].map(|runs| runs.to_string())),
        ("agent", runtime),
        ("display_name", scalar("display_name", "")),
        ("timeout", scalar("timeout", "0")),
        ("start_blocks_login", scalar("start_blocks_login", "false")),
        ("sync calls", calls),
    ]
}

fn sync_calls(build: &Build, script: &Script) -> Option<String> {
    let instance = &script.instance;
    let mut callers =
        std::iter::successors(instance.parent.as_ref(), |module| module.parent.as_ref());
    if callers.any(|module| module.body().is_some_and(|body| body.value(UNSTATED_SCRIPT).is_some()))
    {
        return None;
    }

    let module = build.template.tree().node(instance.node).module()?;
    let has_facts = module.folder.is_relative();
    match Library::of(build.template).inventory(build).texts(instance, "script").ok()?.first() {
        // Real text has holes for such things as a workspace's name. In facts, they stand for
        // calls.
        Some(text) if has_facts && text.has_holes() => None,
        Some(text) if text.strings().any(mentions_sync) => describe_calls(text),
        _ => Some(String::new()),
    }
}

fn describe_calls(text: &ScriptText) -> Option<String> {
    // One template has thousands of probes, which must not share a budget.
    let calls = calls_in(&shell::read(&text.shell.source(), ASSUMPTIONS, &Session::default())).all;

    let describe = |call: &Call| {
        let Call { certainty, verb, is_trapped, .. } = call;
        let names: Vec<_> =
            [&call.unit].into_iter().chain(&call.wanted).map(|name| name.shown()).collect();
        let after = call.after.map(|start| calls[start].unit.shown());
        Some(format!("{certainty:?} {verb:?} {names:?} after {after:?}, trapped: {is_trapped}"))
    };
    joined(calls.iter().filter(|call| call.certainty != Certainty::Possible).map(describe))
}
