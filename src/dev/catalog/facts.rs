//! The lines of the catalogue for one release.

use super::decision::Decision;
use super::effects::{Lines, Subject};
use super::hooks::{self, Steps};
use super::symbolic::{Symbolic, Terms};
use super::term::{Term, bare_word};
use super::{LeftOut, units};
use crate::coder::SCRIPT;
use crate::eval::{Kind, Scope, Type};
use crate::modules::catalog::module_name;
use crate::terraform::{Constraint, Declaration, Mode, Variable};

/// Gives the facts of a module that another wraps.
pub type Wrapped<'a> = &'a dyn Fn(&str, &Constraint) -> Option<Vec<String>>;

pub(super) fn of_module(
    symbolic: &Symbolic,
    steps: &Steps,
    effects: &Lines,
    wrapped: Wrapped,
) -> Result<Vec<String>, LeftOut> {
    let module = symbolic.module;
    if module.files.is_empty() || module.is_partial {
        let problem = module.problems.first().map(|problem| problem.message.clone());
        return Err(problem.map_or(LeftOut::Empty, LeftOut::Unreadable));
    }

    let mut lines = Vec::new();
    let mut wrapped_outputs = Vec::new();
    for declaration in module.declarations.values() {
        match (declaration.mode, declaration.kind.as_str()) {
            (Mode::Resource, SCRIPT) => lines.extend(script(symbolic, declaration, steps, effects)),
            (Mode::Resource, "coder_app") => lines.extend(named(symbolic, declaration, "slug")),
            (Mode::Data, "coder_parameter") => lines.extend(named(symbolic, declaration, "name")),
            (Mode::Module, _) => {
                lines.extend(call(symbolic, declaration, effects, wrapped, &mut wrapped_outputs))
            }
            (_, kind @ ("coder_script_order" | "coder_agent" | "coder_devcontainer")) => {
                return Err(LeftOut::Unstatable(kind.into()));
            }
            _ => {}
        }
    }

    let outputs = outputs(symbolic, &lines, &wrapped_outputs);
    lines.extend(outputs);
    for (subject, values) in effects {
        if let (Subject::Output(name), false) = (subject, values.is_empty()) {
            lines.push(format!("output {name}"));
            lines.extend(values.iter().map(|line| format!("  {line}")));
        }
    }

    let is_stated = |input: &&Variable| input.is_sensitive() || uses(&lines, &input.name) > 0;
    let inputs = module.variables.values().filter(is_stated);
    let inputs: Vec<String> = inputs.map(|variable| input(symbolic, variable, &lines)).collect();
    Ok([inputs, lines].concat())
}

fn occurrences(lines: &[String], needles: &[String]) -> usize {
    lines.iter().flat_map(|line| needles.iter().map(|needle| line.matches(needle).count())).sum()
}

fn uses(lines: &[String], input: &str) -> usize {
    occurrences(lines, &[format!("{{{input}}}"), format!("{{{input}/"), format!(" {input} is ")])
}

/// Whether all that matters of a module's own text for an input is whether it is null. As a hook it
/// makes no sync calls, or the module would be said to make any.
fn is_only_a_switch(lines: &[String], input: &str) -> bool {
    let harmless = [
        format!(" {input} is null"),
        format!(" {input} is not null"),
        format!("runs {{{input}}}"),
        format!("may-run {{{input}}}"),
        format!("hook {{{input}}}"),
    ];
    let uses = uses(lines, input);
    uses > 0 && uses == occurrences(lines, &harmless)
}

fn input(symbolic: &Symbolic, variable: &Variable, lines: &[String]) -> String {
    let mut line = format!("input {}", variable.name);
    let kind = symbolic.type_of(&variable.name).unwrap_or(Type::Any);
    line += match kind {
        Type::String => " string",
        Type::Number => " number",
        Type::Bool => " bool",
        _ => "",
    };

    if let Some(default) = variable.block.body.value("default") {
        let value = symbolic.build.evaluator.evaluate(&Scope::CONSTANT, default).ok();
        let word = value.and_then(|value| match &value.kind {
            Kind::Sequence(_, items) => {
                Some(if items.is_empty() { "empty" } else { "filled" }.into())
            }
            Kind::Mapping(_, fields) => {
                Some(if fields.is_empty() { "empty" } else { "filled" }.into())
            }
            _ => Some(word(&Term::constant(&value)?, is_only_a_switch(lines, &variable.name))),
        });
        line += &format!(" default {}", word.as_deref().unwrap_or("?"));
    }

    if variable.flag("nullable") == Some(false) {
        line += " never-null";
    }
    if variable.is_sensitive() {
        line += " sensitive";
    }
    line
}

fn word(term: &Term, is_a_switch: bool) -> String {
    let is_given = is_a_switch && matches!(term, Term::Text(_) | Term::Shortened(_));
    if is_given { "given".into() } else { term.word().unwrap_or_else(|| "?".into()) }
}

fn valued(statement: &str, terms: &Terms, is_a_switch: bool) -> Vec<String> {
    terms.map(|term| vec![format!("{statement} {}", word(term, is_a_switch))]).lines()
}

/// The first line of a block, and its other lines under it. `rest` follows the name.
fn block(
    symbolic: &Symbolic,
    declaration: &Declaration,
    rest: &str,
    details: Vec<String>,
) -> Vec<String> {
    let kind = declaration.kind.strip_prefix("coder_").unwrap_or("wraps");
    let (key, exists) = match declaration.value("count").map(|count| symbolic.terms(count, None)) {
        _ if declaration.value("for_each").is_some() => ("[\"*\"]", Decision::Leaf(true)),
        None => ("", Decision::Leaf(true)),
        Some(count) => {
            let is_single =
                count.leaves().iter().all(|count| matches!(count.as_whole(), Some(0 | 1)));
            (if is_single { "[0]" } else { "[*]" }, count.map(|count| count.as_whole() != Some(0)))
        }
    };

    let Some(head) = exists.line(&format!("{kind} {}{key}{rest}", declaration.name)) else {
        return Vec::new();
    };
    [head].into_iter().chain(details.iter().map(|line| format!("  {line}"))).collect()
}

/// An app or a parameter, of which only the name matters. One whose instances are not known says
/// nothing.
fn named(symbolic: &Symbolic, declaration: &Declaration, argument: &str) -> Vec<String> {
    let Some(name) = declaration.value(argument) else { return Vec::new() };
    if declaration.value("for_each").is_some() {
        return Vec::new();
    }
    block(symbolic, declaration, "", valued("named", &symbolic.terms(name, None), false))
}

fn script(
    symbolic: &Symbolic,
    script: &Declaration,
    steps: &Steps,
    effects: &Lines,
) -> Vec<String> {
    let mut details = Vec::new();
    let values = [("agent_id", "agent"), ("display_name", "named"), ("timeout", "timeout")];
    for (argument, statement) in values {
        if let Some(expr) = script.value(argument) {
            details.extend(valued(statement, &symbolic.terms(expr, None), false));
        }
    }

    let flags = [
        ("run_on_start", "phase start"),
        ("run_on_stop", "phase stop"),
        ("start_blocks_login", "blocks-login"),
    ];
    for (argument, statement) in flags {
        if let Some(expr) = script.value(argument) {
            details.extend(symbolic.truth(expr, None).line(statement));
        }
    }

    let calls = script.value("script").map(|text| units::of_script(symbolic, text));
    let steps = steps.get(&script.name).map(Vec::as_slice);
    details.extend(hooks::interleave(calls.unwrap_or_default(), steps.unwrap_or_default()));
    details
        .extend(effects.get(&Subject::Script(script.name.clone())).into_iter().flatten().cloned());
    block(symbolic, script, "", details)
}

fn call(
    symbolic: &Symbolic,
    call: &Declaration,
    effects: &Lines,
    wrapped: Wrapped,
    outputs: &mut Vec<String>,
) -> Vec<String> {
    let version =
        call.value("version").map(|version| version.as_str().unwrap_or("?").replace(' ', ""));
    let found = wrapped_release(call, version.as_deref(), wrapped);

    // Of a module that cannot be seen, only the agent is of use.
    let (source, facts) =
        found.unwrap_or_else(|| (" ?".into(), vec!["input agent_id".into(), "{agent_id}".into()]));
    let named =
        |kind| facts.iter().filter_map(move |line| line.strip_prefix(kind)?.split(' ').next());
    outputs.extend(named("output ").map(|output| format!("{}.{output}", call.name)));

    let mut details = Vec::new();
    for (input, expr) in named("input ").filter_map(|input| Some((input, call.value(input)?))) {
        let terms = symbolic.terms(expr, None);
        details.extend(valued(&format!("pass {input}"), &terms, is_only_a_switch(&facts, input)));

        let hook = Subject::Hook { call: call.name.clone(), input: input.into() };
        let lines = effects.get(&hook).into_iter().flatten();
        details.extend(lines.map(|line| format!("in {input} {line}")));
    }

    let arguments = &call.block.body.attributes;
    if arguments.iter().any(|argument| symbolic.mentions_sync(&argument.value, None)) {
        details.push(units::UNSTATED.into());
    }
    block(symbolic, call, &source, details)
}

/// What follows the name on a call's first line, and the facts of the release that it calls.
fn wrapped_release(
    call: &Declaration,
    version: Option<&str>,
    wrapped: Wrapped,
) -> Option<(String, Vec<String>)> {
    let name = module_name(call.value("source")?.as_str()?)?;
    Some(match version {
        Some(version) => {
            (format!(" {name} {version}"), wrapped(&name, &Constraint::parse_for_module(version)?)?)
        }
        None => (format!(" {name}"), wrapped(&name, &Constraint::default())?),
    })
}

/// The outputs that list units: those of this module's scripts, or those that a wrapped module
/// lists.
fn outputs(symbolic: &Symbolic, facts: &[String], wrapped_outputs: &[String]) -> Vec<String> {
    let started: Vec<&str> = facts
        .iter()
        .filter_map(|line| line.split_once("sync start ")?.1.split(' ').next())
        .collect();
    if started.is_empty() && wrapped_outputs.is_empty() {
        return Vec::new();
    }

    let statement = |element: &Term| match element {
        Term::Elements(output) if wrapped_outputs.contains(output) => {
            Some(format!("units {{{output}}}"))
        }
        Term::Elements(_) => None,
        _ => bare_word(&element.pieces())
            .filter(|unit| started.contains(&&**unit))
            .map(|unit| format!("unit {unit}")),
    };

    let mut lines = Vec::new();
    for (name, block) in &symbolic.module.outputs {
        let Some(value) = block.body.value("value") else { continue };
        let lists: Decision<Option<Vec<String>>> =
            symbolic.terms(value, None).map(|term| match term {
                Term::List(elements) => elements.iter().map(statement).collect(),
                Term::Output(output) => {
                    statement(&Term::Elements(output.clone())).map(|all| vec![all])
                }
                _ => None,
            });
        let details = lists.map(|list| list.clone().unwrap_or_default()).lines();
        if !details.is_empty() && !lists.leaves().contains(&&None) {
            lines.push(format!("output {name}"));
            lines.extend(details.iter().map(|line| format!("  {line}")));
        }
    }
    lines
}
