//! The inputs with which a release is verified. They come from its source, and not from its facts.

use std::collections::BTreeMap;

use super::inputs::{Form, Input};
use crate::diagnostic::words::quote;
use crate::eval::{Evaluator, Type};
use crate::terraform::Module;

/// Arguments of a module call, as HCL.
pub type Probe = BTreeMap<String, String>;

const PATH: &str = "$HOME/.coder-modules/acme/tool";
const TEXTS: &[&str] = &["#e", " ", "https://github.com/a/b/tree/c?d#e", "", PATH];

/// The defaults; each input changed to each of its samples; and, of the required and the `stated`
/// inputs, each two changed at once, and each set of the first `most_combined`.
pub fn of_module(
    evaluator: &Evaluator,
    module: &Module,
    stated: &[&str],
    most_combined: usize,
) -> Vec<Probe> {
    let mut base = Probe::new();
    let mut changes: Vec<(&String, Vec<String>)> = Vec::new();
    for (name, variable) in &module.variables {
        let kind = evaluator.variable_type(variable).unwrap_or(Type::Any);
        let mut samples = samples(&kind);
        if name.ends_with("script") {
            samples.push(quote(&format!("coder exp sync start {name}")));
        }
        if name == "agent_id" {
            base.insert(name.clone(), "coder_agent.main.id".into());
            samples = vec!["coder_agent.other.id".into()];
        } else if variable.block.body.value("default").is_none() {
            base.insert(name.clone(), typical(&kind));
        }
        changes.push((name, samples));
    }

    let mut probes = vec![base.clone()];
    let combined = changes
        .iter()
        .filter(|(name, _)| stated.contains(&name.as_str()) || base.contains_key(*name));
    for (index, (name, samples)) in combined.enumerate() {
        let is_open = |probe: &&Probe| {
            index < most_combined
                || probe.iter().filter(|(name, value)| base.get(*name) != Some(value)).count() < 2
        };
        let values = samples.iter().rev().take(2);
        let changed: Vec<Probe> = values
            .flat_map(|value| probes.iter().filter(is_open).map(|probe| with(probe, name, value)))
            .collect();
        probes.extend(changed);
    }

    for (name, samples) in &changes {
        probes.extend(samples.iter().map(|value| with(&base, name, value)));
        probes.push(with(&base, name, "null"));
    }

    probes.sort();
    probes.dedup();
    probes
}

/// The calls whose effects are compared, with values such as people write: the defaults, each of the
/// `stated` inputs changed, and each two that follow one another.
pub fn ordinary(evaluator: &Evaluator, module: &Module, stated: &[&str]) -> Vec<Probe> {
    let mut base = Probe::new();
    let mut changes = Vec::new();
    for (name, variable) in &module.variables {
        let input = Input::new(evaluator, variable, 0);
        let value = match input.as_ref().map(|input| input.form) {
            _ if name == "agent_id" => "coder_agent.main.id".into(),
            Some(Form::Path) => quote(&format!("/home/coder/work/{name}")),
            Some(Form::Url) => quote("https://example.com/acme/tool.git"),
            Some(Form::Word) => quote(&name.replace('_', "-")),
            Some(Form::Number) => "8123".into(),
            Some(Form::Hook) => quote("#!/bin/sh\nmkdir -p /opt/hook"),
            Some(Form::Choice) | None => {
                let last = input.as_ref().and_then(|input| input.states.last()?.value.clone());
                match (evaluator.variable_type(variable).unwrap_or(Type::Any), last) {
                    (Type::Bool | Type::String, Some(last)) => quote(&last),
                    (kind, _) => typical(&kind),
                }
            }
        };

        if variable.block.body.value("default").is_none() || name == "agent_id" {
            base.insert(name.clone(), value);
        } else if stated.contains(&name.as_str())
            && input.is_some_and(|input| input.form != Form::Hook)
        {
            changes.push((name, value));
        }
    }

    let changed = |changes: &[(&String, String)]| {
        changes.iter().fold(base.clone(), |probe, (name, value)| with(&probe, name, value))
    };
    [&[][..]].into_iter().chain(changes.windows(1)).chain(changes.windows(2)).map(changed).collect()
}

fn with(probe: &Probe, name: &str, value: &str) -> Probe {
    let mut changed = probe.clone();
    changed.insert(name.into(), value.into());
    changed
}

/// The most ordinary come last.
fn samples(kind: &Type) -> Vec<String> {
    match kind {
        Type::Bool => vec!["false".into(), "true".into()],
        Type::Number => vec!["0".into(), typical(kind)],
        Type::String | Type::Any | Type::Unknown => TEXTS.iter().map(|text| quote(text)).collect(),
        Type::List(_) | Type::Set(_) => vec!["[]".into(), typical(kind)],
        Type::Map(_) => vec!["{}".into(), typical(kind)],
        Type::Tuple(_) | Type::Object(_) => vec![typical(kind)],
    }
}

fn typical(kind: &Type) -> String {
    match kind {
        Type::Bool => "true".into(),
        Type::Number => "7".into(),
        Type::String | Type::Any | Type::Unknown => quote("https://example.com/acme/tool"),
        Type::List(element) | Type::Set(element) => format!("[{}]", typical(element)),
        Type::Map(element) => format!("{{ IU = {} }}", typical(element)),
        Type::Tuple(elements) => {
            format!("[{}]", elements.iter().map(typical).collect::<Vec<_>>().join(", "))
        }
        Type::Object(attributes) => {
            let fields = attributes
                .iter()
                .map(|(name, attribute)| format!("{name} = {}", typical(&attribute.kind)));
            format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
