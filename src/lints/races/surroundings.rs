//! Where the scripts of a runtime start, which decides what their paths mean.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::inputs;
use crate::coder::Runtime;
use crate::effects::{Item, path};
use crate::eval::{Instance, Scope};
use crate::lints::Ordered;
use crate::order::plan::Script;
use crate::syntax::{Expr, ExprKind};
use crate::terraform::Mode;

#[derive(Clone)]
pub struct Surroundings<'a> {
    /// Where it is unknown, it is at least the same for all scripts.
    pub folder: String,
    agent: Option<&'a Instance>,
    /// The agent's `env`. An entry is evaluated only if a path starts with it.
    variables: Rc<FxHashMap<&'a str, &'a Expr>>,
}

impl<'a> Surroundings<'a> {
    pub fn of(ordered: &Ordered, script: &'a Script) -> Self {
        let Some(agent) = agent_of(script) else {
            return Self { folder: path::START.into(), agent: None, variables: Rc::default() };
        };

        let dir = inputs::text_of(ordered, agent, "dir").unwrap_or_else(|| path::HOME.into());
        let folder = path::exact(&dir, Some(path::HOME)).unwrap_or_else(|| path::START.into());

        let mut variables = FxHashMap::default();
        let env = agent.body().and_then(|body| body.value("env"));
        if let Some(Expr { kind: ExprKind::Object(fields), .. }) = env {
            variables
                .extend(fields.iter().filter_map(|(name, value)| Some((name.as_str()?, value))));
        }

        Self { folder, agent: Some(agent), variables: Rc::new(variables) }
    }

    /// The item as all scripts of the runtime would name it.
    pub fn resolve(&self, ordered: &Ordered, item: &Item) -> Item {
        let Item::Path(written) = item else { return item.clone() };

        let expanded = self.with_variable(ordered, written);
        Item::Path(expanded.unwrap_or_else(|| path::from_start(written, &self.folder)))
    }

    fn with_variable(&self, ordered: &Ordered, written: &str) -> Option<String> {
        let (name, rest) = written.strip_prefix("${")?.split_once('}')?;
        let scope = Scope::arguments_of(self.agent?);
        let value = ordered.build.evaluator.evaluate(&scope, self.variables.get(name)?).ok()?;

        path::exact(&(inputs::spell(&value)? + rest), None)
    }
}

/// The scripts of a Windows agent are PowerShell, which only looks like shell.
pub fn is_on_windows(ordered: &Ordered, script: &Script) -> bool {
    agent_of(script).and_then(|agent| inputs::text_of(ordered, agent, "os")).as_deref()
        == Some("windows")
}

fn agent_of(script: &Script) -> Option<&Instance> {
    let runtime = match script.resource.as_ref().map(|resource| &resource.runtime) {
        Some(Runtime::Known(runtime)) => runtime,
        _ => &script.instance,
    };

    if runtime.is(Mode::Resource, "coder_agent") { Some(runtime) } else { None }
}
