//! Finds the scripts of one build.

use std::rc::Rc;
use std::sync::Arc;

use super::{Form, Library, Script, ScriptText};
use crate::coder::{self, Build, Phase, Runtime, SCRIPT};
use crate::eval::{Failure, Instance, Outcome, Value};
use crate::terraform::{CALL_ARGUMENTS, Declaration, Mode, NodeId, Tree};

const AGENT: &str = "coder_agent";
const SOURCE: &str = "source";
/// The arguments that hold an agent's own scripts, in the order of the phases.
const AGENT_SCRIPTS: [&str; 2] = ["startup_script", "shutdown_script"];

#[derive(Clone, Copy)]
pub struct Inventory<'b> {
    pub build: &'b Build<'b>,
    pub library: &'b Rc<Library>,
}

#[derive(Default)]
pub struct Listing {
    pub all: Vec<Rc<Script>>,
    /// What could not be evaluated, which may hide more scripts.
    pub failures: Vec<Failure>,
}

/// A script as it is written, which has one [`Script`] for each instance of its block.
#[derive(Clone)]
pub struct Slot {
    pub node: NodeId,
    pub declaration: Arc<Declaration>,
    /// For the call of a module that cannot be seen, or only in part, its `source`.
    pub argument: String,
}

/// Whether a module runs this input as a script. Only its name can tell, as that of
/// `post_install_script` does.
pub fn is_hook(input: &str) -> bool {
    input == "script" || input.ends_with("_script")
}

/// Every place of a template that has a script or a hook, or may hide one. It evaluates nothing.
pub fn slots(tree: &Tree) -> Vec<Slot> {
    let mut slots = slots_and_inputs(tree);
    slots.retain(|slot| !slot.is_input() || slot.is_hook());

    let hidden = tree.nodes().filter(|(_, node)| node.module().is_none_or(|seen| seen.is_partial));
    for (node, declaration) in hidden.filter_map(|(_, node)| node.caller.clone()) {
        slots.push(Slot { node, declaration, argument: SOURCE.into() });
    }
    slots
}

/// The arguments that hold scripts, and all inputs of modules, which may become part of one.
pub(super) fn slots_and_inputs(tree: &Tree) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (node, module) in tree.modules() {
        for declaration in module.declarations.values() {
            let holds_text = |argument: &&str| match (declaration.mode, &*declaration.kind) {
                (Mode::Resource, SCRIPT) => *argument == "script",
                (Mode::Resource, AGENT) => AGENT_SCRIPTS.contains(argument),
                (mode, _) => mode == Mode::Module && !CALL_ARGUMENTS.contains(argument),
            };

            let arguments = declaration.block.body.attributes.iter().map(|written| &*written.name);
            slots.extend(arguments.filter(holds_text).map(|argument| Slot {
                node,
                declaration: declaration.clone(),
                argument: argument.into(),
            }));
        }
    }
    slots
}

impl Slot {
    pub fn is_input(&self) -> bool {
        self.declaration.mode == Mode::Module
    }

    pub fn is_hook(&self) -> bool {
        self.is_input() && is_hook(&self.argument)
    }
}

impl Inventory<'_> {
    /// The `coder_script`s, the modules that cannot be seen, and then the agents' own scripts.
    pub fn scripts(self) -> Listing {
        let selection = self.build.all_scripts();
        let mut all: Vec<_> =
            selection.scripts.iter().map(|script| self.resource(script)).collect();

        for agent in self.build.instances_of(Mode::Resource, AGENT) {
            let own = Phase::BOTH.map(|phase| self.agents_own(&agent, phase));
            all.extend(own.into_iter().filter(|script| !script.is_empty(self.build)));
        }
        Listing { all, failures: selection.failures }
    }

    /// The scripts of one slot, in all instances of its block.
    pub fn scripts_at(self, slot: &Slot) -> Outcome<Vec<Rc<Script>>> {
        let mut scripts = Vec::new();
        for module in self.build.module_instances(slot.node)?.iter() {
            for instance in &self.build.evaluator.expand(module, &slot.declaration)?.instances {
                scripts.extend(match &*slot.argument {
                    SOURCE => self.build.stand_in(instance).map(|unseen| self.resource(&unseen)),
                    argument => Some(self.script_in(instance, argument)?),
                });
            }
        }
        Ok(scripts)
    }

    /// The hooks that a module is given, for its start and for its stop.
    pub fn hooks(self, call: &Rc<Instance>) -> Vec<Rc<Script>> {
        let inputs = call.body().into_iter().flat_map(|body| &body.attributes);
        let hooks = inputs.filter(|input| is_hook(&input.name));
        hooks.map(|input| self.input(call, &input.name)).collect()
    }

    /// The texts in an argument of a script, an agent or a module call.
    pub fn texts(self, instance: &Rc<Instance>, argument: &str) -> Outcome<Vec<ScriptText>> {
        self.script_in(instance, argument)?.texts(self.build)
    }

    pub fn resource(self, resource: &Rc<coder::Script>) -> Rc<Script> {
        let form = match &resource.opaque {
            Some(opaque) => Form::Opaque(opaque.reason.clone()),
            None => Form::Resource,
        };

        let mut script = Script::new(self, form, &resource.instance, "script", &resource.runtime);
        script.runs_on = resource.runs_on;
        script.resource = Some(resource.clone());
        Rc::new(script)
    }

    fn script_in(self, instance: &Rc<Instance>, argument: &str) -> Outcome<Rc<Script>> {
        Ok(match &instance.declaration {
            Some(block) if block.is(Mode::Resource, SCRIPT) && argument == "script" => {
                self.resource(&self.build.script(instance, block)?)
            }
            Some(block) if block.is(Mode::Resource, AGENT) => {
                let phase = if argument == AGENT_SCRIPTS[0] { Phase::Start } else { Phase::Stop };
                self.agents_own(instance, phase)
            }
            _ => self.input(instance, argument),
        })
    }

    fn agents_own(self, agent: &Rc<Instance>, phase: Phase) -> Rc<Script> {
        let (argument, runtime) = (AGENT_SCRIPTS[phase as usize], Runtime::Known(agent.clone()));
        let mut script = Script::new(self, Form::Agent, agent, argument, &runtime);
        script.runs_on = Phase::BOTH.map(|other| Some(other == phase));
        Rc::new(script)
    }

    fn input(self, call: &Rc<Instance>, input: &str) -> Rc<Script> {
        // By convention a module's scripts run on the agent that it is given.
        let agent_id = self.build.evaluator.argument(call, "agent_id");
        let runtime = self.build.runtime(agent_id.unwrap_or_else(|_| Value::null()));
        Rc::new(Script::new(self, Form::Hook, call, input, &runtime))
    }
}
