//! Scripts: their phases, their runtimes, and how sure we are that they exist.

use std::rc::Rc;
use std::sync::Arc;

use super::Build;
use crate::eval::{Cause, Expansion, Failure, Instance, Kind, Outcome, Type, Unknown, Value};
use crate::source::Span;
use crate::terraform::{Content, Declaration, Mode, Opaque};

pub const SCRIPT: &str = "coder_script";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    Start,
    Stop,
}

/// Only what is proven can make an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Proven,
    /// It rests on a floating version, or on an opaque module having scripts.
    Assumed,
    /// It rests on an unknown value.
    Maybe,
}

/// One instance of a `coder_script`, or the stand-in for whatever scripts an opaque module has.
pub struct Script {
    /// The resource instance; for a stand-in, the module instance.
    pub instance: Rc<Instance>,
    pub header: Span,
    /// `run_on_start` and `run_on_stop`, where they are known.
    pub runs_on: [Option<bool>; 2],
    /// Why one of `runs_on` is not known.
    pub unknown_phase: Option<Rc<Unknown>>,
    pub runtime: Runtime,
    /// The release that a floating version is taken to mean.
    pub assumed: Option<Arc<str>>,
    /// Present for a stand-in.
    pub opaque: Option<Opaque>,
}

pub enum Runtime {
    /// A `coder_agent` or a `coder_devcontainer`.
    Known(Rc<Instance>),
    Unknown(Rc<Unknown>),
    /// `agent_id` is this, which is no runtime's id.
    Wrong(Value),
}

/// The scripts of one block, or of one module call.
#[derive(Default)]
pub struct Selection {
    pub scripts: Vec<Rc<Script>>,
    /// What could not be evaluated, which may hide more scripts.
    pub failures: Vec<Failure>,
}

impl Phase {
    pub const BOTH: [Phase; 2] = [Phase::Start, Phase::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Stop => "stop",
        }
    }
}

impl Script {
    pub fn address(&self) -> &Rc<str> {
        &self.instance.address
    }

    pub fn standing(&self) -> Standing {
        match (&self.instance.condition, &self.assumed, &self.opaque) {
            (Some(_), ..) => Standing::Maybe,
            (None, None, None) => Standing::Proven,
            (None, ..) => Standing::Assumed,
        }
    }

    pub fn is_unorderable(&self) -> bool {
        self.runs_on[0].is_some() && self.runs_on[0] == self.runs_on[1]
    }

    /// Its phase if it can be ordered at all. One known flag settles that, since the other must then be its opposite.
    pub fn phase(&self) -> Option<Phase> {
        let starts = self.runs_on[0].or(self.runs_on[1].map(|stops| !stops))?;
        Some(if starts { Phase::Start } else { Phase::Stop })
    }

    /// Where one of its arguments is written.
    pub fn argument_span(&self, name: &str) -> Option<Span> {
        Some(self.instance.body()?.value(name)?.span)
    }
}

impl Runtime {
    pub fn address(&self) -> Option<&Rc<str>> {
        match self {
            Self::Known(runtime) => Some(&runtime.address),
            _ => None,
        }
    }
}

impl Build<'_> {
    /// The scripts of a `coder_script` block, or all the scripts at any depth under a module call.
    pub fn select(&self, module: &Rc<Instance>, declaration: &Arc<Declaration>) -> Rc<Selection> {
        let header = declaration.block.header;
        let selection = self.selections.get(&self.evaluator, (module.id, header), header, || {
            let mut selection = Selection::default();
            self.collect(module, declaration, &mut selection);
            Ok(Rc::new(selection))
        });
        selection.unwrap_or_else(|failure| {
            Rc::new(Selection { scripts: Vec::new(), failures: vec![failure] })
        })
    }

    pub fn all_scripts(&self) -> Selection {
        let mut selection = Selection::default();
        self.collect_inside(&self.evaluator.root, &mut selection);
        selection
    }

    fn collect(
        &self,
        module: &Rc<Instance>,
        declaration: &Arc<Declaration>,
        selection: &mut Selection,
    ) {
        let each = |expansion: Rc<Expansion>| {
            self.evaluator.charge(expansion.instances.len() + 1, declaration.block.header)?;
            for instance in &expansion.instances {
                match declaration.mode {
                    Mode::Module => self.collect_inside(instance, selection),
                    _ => selection.scripts.push(self.script(instance, declaration)?),
                }
                if selection.failures.last().is_some_and(Failure::is_limit) {
                    break;
                }
            }
            Ok(())
        };
        if let Err(failure) = self.evaluator.expand(module, declaration).and_then(each) {
            selection.failures.push(failure);
        }
    }

    fn collect_inside(&self, instance: &Rc<Instance>, selection: &mut Selection) {
        let opaque = match &self.template.tree().node(instance.node).content {
            Content::Opaque(opaque) => opaque.clone(),
            Content::Loaded(module) => {
                for declaration in module.declarations.values() {
                    if declaration.is(Mode::Resource, SCRIPT) || declaration.mode == Mode::Module {
                        self.collect(instance, declaration, selection);
                    }
                }
                if !module.is_partial {
                    return;
                }
                Opaque { reason: "one of its files cannot be read".into(), remedy: None }
            }
        };
        let Some(call) = &instance.declaration else { return };
        // By convention a module's scripts run on the agent that it is given.
        let runtime = match self.evaluator.argument(instance, "agent_id").map(|id| self.runtime(id))
        {
            Ok(known @ Runtime::Known(_)) => known,
            _ => Runtime::Unknown(Rc::new(Cause::reported().into())),
        };
        let assumed = self.template.tree().node(instance.node).provenance.assumed.clone();
        let (instance, header, opaque) = (instance.clone(), call.block.header, Some(opaque));
        selection.scripts.push(Rc::new(Script {
            instance,
            header,
            runs_on: [None; 2],
            unknown_phase: None,
            runtime,
            assumed,
            opaque,
        }));
    }

    pub fn script(
        &self,
        instance: &Rc<Instance>,
        declaration: &Declaration,
    ) -> Outcome<Rc<Script>> {
        let header = declaration.block.header;
        self.scripts.get(&self.evaluator, instance.id, header, || {
            let flag = |name: &str| {
                let value = self.evaluator.argument(instance, name)?;
                let span = declaration.value(name).map_or(header, |expr| expr.span);
                value.convert(&Type::Bool).map_err(|reason| {
                    Failure::invalid(span, format!("`{name}` is not a bool: {reason}"))
                })
            };
            let flags = [flag("run_on_start")?, flag("run_on_stop")?];
            Ok(Rc::new(Script {
                instance: instance.clone(),
                header,
                unknown_phase: flags.iter().find_map(Value::as_unknown).cloned(),
                runs_on: flags.map(|flag| {
                    flag.as_unknown().is_none().then_some(matches!(flag.kind, Kind::Bool(true)))
                }),
                runtime: self.runtime(self.evaluator.argument(instance, "agent_id")?),
                assumed: self.template.tree().node(instance.node).provenance.assumed.clone(),
                opaque: None,
            }))
        })
    }

    pub(super) fn runtime(&self, agent_id: Value) -> Runtime {
        let Some(unknown) = agent_id.settled().as_unknown() else {
            // A module that is checked alone has no agent, and at most a placeholder for one.
            let is_placeholder = agent_id.input.is_some()
                && self.template.tree().modules().all(|(_, module)| {
                    module.of_kind(Mode::Resource, "coder_agent").next().is_none()
                });
            return if is_placeholder {
                Runtime::Unknown(Rc::new(Cause::reported().into()))
            } else {
                Runtime::Wrong(agent_id)
            };
        };
        match unknown.attribute() {
            Some((owner, "id")) if owner.is(Mode::Resource, "coder_agent") => {
                Runtime::Known(owner.clone())
            }
            Some((owner, "subagent_id")) if owner.is(Mode::Resource, "coder_devcontainer") => {
                Runtime::Known(owner.clone())
            }
            Some(_) => Runtime::Wrong(agent_id),
            None => Runtime::Unknown(unknown.clone()),
        }
    }
}
