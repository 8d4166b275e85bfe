//! The scripts of a plan, and the modules that they are in.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::coder::{self, Build, Phase};
use crate::eval::{Instance, Outcome, Value};
use crate::scripts::ScriptText;
use crate::scripts::sync::{Participant, Role};
use crate::terraform::{Declaration, Key, Mode};

/// The arguments that hold an agent's own scripts.
const AGENT_SCRIPTS: [(&str, Phase); 2] =
    [("startup_script", Phase::Start), ("shutdown_script", Phase::Stop)];

pub struct Script {
    pub address: Rc<str>,
    /// The last part of the address, and the module that the rest names.
    pub step: Step,
    pub module: usize,
    pub form: Form,
    /// The `coder_script`, the agent, or the module that cannot be seen.
    pub instance: Rc<Instance>,
    /// Absent for an agent's own script.
    pub resource: Option<Rc<coder::Script>>,
    pub runtime: Option<Rc<str>>,
    /// `run_on_start` and `run_on_stop`, where they are known.
    pub runs_on: [Option<bool>; 2],
}

#[derive(PartialEq, Eq)]
pub enum Form {
    Resource,
    /// An agent's own script, which only sync units can order.
    Agent,
    /// Whatever scripts a module has that cannot be seen, and why it cannot.
    Opaque(String),
}

/// A module instance.
pub struct Module {
    pub address: Rc<str>,
    pub instance: Rc<Instance>,
    /// From the template down to this module, which is the last.
    pub lineage: Vec<usize>,
    pub steps: Vec<Step>,
    /// Its real path, if it is the user's to edit.
    pub folder: Option<PathBuf>,
}

/// One part of an address, such as `module.a["x"]`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub kind: String,
    pub name: String,
    pub key: Key,
}

impl Step {
    pub fn new(declaration: &Declaration, key: Key) -> Self {
        Self { kind: declaration.kind.clone(), name: declaration.name.clone(), key }
    }

    /// The address of its block, such as `module.a`.
    pub fn block(&self) -> String {
        format!("{}.{}", self.kind, self.name)
    }
}

impl Script {
    pub fn is_opaque(&self) -> bool {
        matches!(self.form, Form::Opaque(_))
    }

    pub fn may_run_in(&self, phase: Phase) -> bool {
        self.runs_on[phase as usize] != Some(false)
    }

    /// Evaluates its text, which includes the hooks that it runs. An opaque module has none.
    pub fn text(&self, build: &Build) -> Outcome<Option<ScriptText>> {
        let argument = match self.form {
            Form::Resource => "script",
            Form::Agent => AGENT_SCRIPTS[usize::from(!self.may_run_in(Phase::Start))].0,
            Form::Opaque(_) => return Ok(None),
        };
        Ok(build.texts(&self.instance, argument)?.pop())
    }

    /// Whether it exists, taking a floating version to mean its newest release.
    pub fn is_sure(&self) -> bool {
        self.instance.condition.is_none() && !self.is_opaque()
    }

    /// The release that a floating version is taken to mean.
    pub fn assumed(&self) -> Option<&str> {
        self.resource.as_ref()?.assumed.as_deref()
    }
}

#[derive(Default)]
pub(super) struct Indexes {
    pub by_address: FxHashMap<Rc<str>, usize>,
    /// By the id of a resource's instance, which is quicker to look up than a long address.
    pub by_instance: FxHashMap<usize, usize>,
}

/// Gives each script and module its index.
pub(super) struct Roster<'a> {
    build: &'a Build<'a>,
    scripts: Vec<Script>,
    modules: Vec<Module>,
    indexes: Indexes,
    module_indexes: FxHashMap<usize, usize>,
}

impl<'a> Roster<'a> {
    pub fn new(build: &'a Build<'a>) -> Self {
        let mut roster = Self {
            build,
            scripts: Vec::new(),
            modules: Vec::new(),
            indexes: Indexes::default(),
            module_indexes: FxHashMap::default(),
        };
        roster.module(&build.evaluator.root);
        roster
    }

    pub fn finish(self) -> (Vec<Script>, Vec<Module>, Indexes) {
        (self.scripts, self.modules, self.indexes)
    }

    pub fn add_in_order(&mut self, mut scripts: Vec<Rc<coder::Script>>) {
        scripts.sort_by_cached_key(|script| steps_to(&script.instance));
        for script in &scripts {
            self.add(script);
        }
    }

    /// Returns the script's index, which it may have had already.
    pub fn add(&mut self, script: &Rc<coder::Script>) -> usize {
        if let Some(&known) = self.indexes.by_instance.get(&script.instance.id) {
            return known;
        }

        let instance = script.instance.clone();
        let (module, step) = self.place(&instance);
        let form = match &script.opaque {
            Some(opaque) => Form::Opaque(opaque.reason.clone()),
            None => Form::Resource,
        };

        self.indexes.by_instance.insert(instance.id, self.scripts.len());
        self.push(Script {
            address: instance.address.clone(),
            step,
            module,
            form,
            instance,
            resource: Some(script.clone()),
            runtime: script.runtime.address().cloned(),
            runs_on: script.runs_on,
        })
    }

    /// An agent's own scripts run beside the others, and may wait for units or complete them.
    pub fn add_agent_scripts(&mut self) {
        let is_empty = |text: Value| text.is_null() || text.as_str() == Some("");

        for agent in self.build.instances_of(Mode::Resource, "coder_agent") {
            for (argument, phase) in AGENT_SCRIPTS {
                let is_written = agent.body().is_some_and(|body| body.value(argument).is_some());
                if is_written
                    && !self.build.evaluator.argument(&agent, argument).is_ok_and(is_empty)
                {
                    self.add_agent_script(&agent, phase);
                }
            }
        }
    }

    /// The script that runs a text, if we can name it.
    pub fn add_runner_of(&mut self, text: &Participant) -> Option<usize> {
        if let Some(&known) = self.indexes.by_address.get(&text.address) {
            return Some(known);
        }

        match text.role {
            Role::Script => {
                let declaration = text.instance.declaration.as_ref()?;
                let script = self.build.script(&text.instance, declaration).ok()?;
                Some(self.add(&script))
            }
            Role::Startup => Some(self.add_agent_script(&text.instance, Phase::Start)),
            Role::Shutdown => Some(self.add_agent_script(&text.instance, Phase::Stop)),
            Role::Input => None,
        }
    }

    fn add_agent_script(&mut self, agent: &Rc<Instance>, phase: Phase) -> usize {
        let (argument, _) = AGENT_SCRIPTS[phase as usize];
        let (module, step) = self.place(agent);

        self.push(Script {
            address: format!("{}.{argument}", agent.address).into(),
            step,
            module,
            form: Form::Agent,
            instance: agent.clone(),
            resource: None,
            runtime: Some(agent.address.clone()),
            runs_on: Phase::BOTH.map(|other| Some(other == phase)),
        })
    }

    fn push(&mut self, script: Script) -> usize {
        let index = self.scripts.len();
        self.indexes.by_address.insert(script.address.clone(), index);
        self.scripts.push(script);
        index
    }

    /// The module that an instance is in, and its own step.
    fn place(&mut self, instance: &Instance) -> (usize, Step) {
        let module = instance.parent.as_ref().map_or(0, |parent| self.module(parent));

        // Only the template itself has no declaration.
        let step = match &instance.declaration {
            Some(declaration) => Step::new(declaration, instance.key.clone()),
            None => Step { kind: String::new(), name: String::new(), key: Key::None },
        };
        (module, step)
    }

    fn module(&mut self, instance: &Rc<Instance>) -> usize {
        if let Some(&known) = self.module_indexes.get(&instance.id) {
            return known;
        }

        let caller = instance.parent.as_ref().map(|parent| self.module(parent));
        let index = self.modules.len();
        let mut lineage = caller.map_or_else(Vec::new, |it| self.modules[it].lineage.clone());
        lineage.push(index);

        let node = self.build.template.tree().node(instance.node);
        let own = if node.provenance.remote_call.is_none() { node.module() } else { None };

        self.module_indexes.insert(instance.id, index);
        self.modules.push(Module {
            address: instance.address.clone(),
            instance: instance.clone(),
            lineage,
            steps: steps_to(instance),
            folder: own.map(|module| module.folder.clone()),
        });
        index
    }
}

fn steps_to(instance: &Instance) -> Vec<Step> {
    let lineage = std::iter::successors(Some(instance), |instance| instance.parent.as_deref());
    let mut steps: Vec<Step> = lineage
        .filter_map(|one| Some(Step::new(one.declaration.as_ref()?, one.key.clone())))
        .collect();

    steps.reverse();
    steps
}
