//! The variables that an agent gives its scripts, from its `env` and from `coder_env` resources.
//!
//! An entry is evaluated only if a script mentions its name, so exploration varies no other.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Part;
use crate::coder::Build;
use crate::eval::{Instance, Kind, Scope, Value};
use crate::syntax::ExprKind;
use crate::terraform::{Declaration, Mode, NodeId, Tree};

/// By name. The agent will expand `$NAME` in a value.
pub(super) type Variables = BTreeMap<String, String>;

/// The `coder_env` blocks of a template, by the name that each sets if that is written out.
pub struct Environment(FxHashMap<Option<String>, Vec<Block>>);

type Block = (NodeId, Arc<Declaration>);

impl Environment {
    pub fn of(tree: &Tree) -> Self {
        let mut blocks: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (node, module) in tree.modules() {
            for block in module.of_kind(Mode::Resource, "coder_env") {
                let name = block.value("name").and_then(|name| name.as_str());
                blocks.entry(name.map(String::from)).or_default().push((node, block.clone()));
            }
        }
        Self(blocks)
    }

    /// Those that `parts` mention, and whose values are known and no secret.
    pub(super) fn variables(&self, build: &Build, agent: &Instance, parts: &[Part]) -> Variables {
        if self.0.is_empty() && agent.body().is_none_or(|body| body.value("env").is_none()) {
            return Variables::new();
        }

        let names = mentioned_names(parts);
        let keys = names.iter().map(|name| Some(name.to_string())).chain([None]);
        let blocks = keys.filter_map(|name| self.0.get(&name)).flatten();

        let mut values = Values::new();
        add_agents_own(build, agent, &names, &mut values);
        add_resources(build, agent, blocks, &names, &mut values);
        values.into_iter().filter_map(|(name, value)| Some((name, spell(&value?)?))).collect()
    }
}

/// `None` for a variable that is set, we cannot tell to what.
type Values = BTreeMap<String, Option<Value>>;

fn add_agents_own(build: &Build, agent: &Instance, names: &FxHashSet<&str>, values: &mut Values) {
    let Some(env) = agent.body().and_then(|body| body.value("env")) else { return };
    let evaluator = &build.evaluator;

    if let ExprKind::Object(fields) = &env.kind
        && fields.iter().all(|(name, _)| name.as_str().is_some())
    {
        for (name, value) in fields {
            if let Some(name) = name.as_str().filter(|name| names.contains(name)) {
                let value = evaluator.evaluate(&Scope::arguments_of(agent), value);
                values.insert(name.into(), value.ok());
            }
        }
        return;
    }

    let (env, reads) = evaluator.tracked(|| evaluator.argument(agent, "env"));
    let Ok(env) = env else { return };
    for name in names {
        if let Some(value) = env.as_fields().and_then(|fields| fields.get(*name)) {
            evaluator.recall(&reads);
            values.insert((*name).into(), Some(value.clone().secret_if(env.is_secret)));
        }
    }
}

/// A `coder_env` replaces the agent's own entry, unless it asks to be merged with that.
fn add_resources<'b>(
    build: &Build,
    agent: &Instance,
    blocks: impl Iterator<Item = &'b Block>,
    names: &FxHashSet<&str>,
    values: &mut Values,
) {
    let evaluator = &build.evaluator;
    let mut replaced = FxHashSet::default();

    for (node, block) in blocks {
        let (named, reads) = evaluator.tracked(|| {
            let name = |entry: &Instance| evaluator.argument(entry, "name").ok()?.to_text();
            let entries = build.instances(*node, block).into_iter();
            entries.filter_map(|entry| Some((name(&entry)?, entry))).collect::<Vec<_>>()
        });
        if evaluator.charge(1 + named.len(), block.block.header).is_err() {
            return values.clear();
        }
        // In another start, a block that has no instance here may set its variable.
        if block.value("name").is_some_and(|name| name.as_str().is_some()) {
            evaluator.recall(&reads);
        }

        for (name, entry) in named.into_iter().filter(|(name, _)| names.contains(&**name)) {
            evaluator.recall(&reads);
            let runtime = evaluator.argument(&entry, "agent_id").map(|id| build.runtime(id));
            let runtime = runtime.ok().and_then(|runtime| runtime.address().cloned());
            if runtime.as_ref().is_some_and(|runtime| *runtime != agent.address) {
                continue;
            }

            let is_sole = replaced.insert(name.clone()) && block.value("merge_strategy").is_none();
            let is_sure = is_sole && runtime.is_some() && entry.condition.is_none();
            values.insert(name, evaluator.argument(&entry, "value").ok().filter(|_| is_sure));
        }
    }
}

/// The names that follow `$` or `${`.
fn mentioned_names(parts: &[Part]) -> FxHashSet<&str> {
    let after_dollars = parts.iter().flat_map(|part| part.text.string.split('$').skip(1));
    let names = after_dollars.filter_map(|rest| {
        let rest = rest.strip_prefix('{').unwrap_or(rest);
        rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').next()
    });
    names.filter(|name| !name.is_empty()).collect()
}

/// A value as text, with the workspace's and the owner's name as the variables that hold them.
fn spell(value: &Value) -> Option<String> {
    if value.is_secret {
        return None;
    }
    let Kind::Partial(text, _) = &value.kind else { return value.to_text() };

    let mut spelled = String::new();
    let mut copied = 0;
    for (&hole, variable) in text.holes.iter().zip(&text.hole_variables) {
        spelled += &format!("{}${{{}}}", &text.string[copied..hole], (*variable)?);
        copied = hole;
    }
    Some(spelled + &text.string[copied..])
}
