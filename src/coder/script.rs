//! Scripts: their phases, their runtimes, and how sure we are that they exist.

use std::rc::Rc;
use std::sync::Arc;

use super::Build;
use crate::eval::{Cause, Failure, Instance, Kind, Outcome, Type, Unknown, Value};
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
    /// A flag that is known only after apply, if the other is not true. The import reads such a
    /// flag as false, and so finds the script in no phase.
    pub late_flag: Option<Rc<Unknown>>,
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
        self.late_flag.is_some()
            || (self.runs_on[0].is_some() && self.runs_on[0] == self.runs_on[1])
    }

    /// Its phase if it can be ordered at all. One known flag settles that, since the other must
    /// then be its opposite.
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

    fn collect(&self, module: &Rc<Instance>, block: &Arc<Declaration>, selection: &mut Selection) {
        if let Err(failure) = self.try_collect(module, block, selection) {
            selection.failures.push(failure);
        }
    }

    fn try_collect(
        &self,
        module: &Rc<Instance>,
        declaration: &Arc<Declaration>,
        selection: &mut Selection,
    ) -> Outcome<()> {
        let expansion = self.evaluator.expand(module, declaration)?;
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
    }

    fn collect_inside(&self, instance: &Rc<Instance>, selection: &mut Selection) {
        let module = self.template.tree().node(instance.node).module();
        for declaration in module.iter().flat_map(|module| module.declarations.values()) {
            if declaration.is(Mode::Resource, SCRIPT) || declaration.mode == Mode::Module {
                self.collect(instance, declaration, selection);
            }
        }
        selection.scripts.extend(self.stand_in(instance));
    }

    /// For the scripts of a module instance that we cannot see, if it may have any. The root module
    /// has no stand-in.
    pub fn stand_in(&self, instance: &Rc<Instance>) -> Option<Rc<Script>> {
        let call = instance.declaration.as_ref()?;
        let opaque = match &self.template.tree().node(instance.node).content {
            Content::Opaque(opaque) => opaque.clone(),
            Content::Loaded(module) if module.is_partial => {
                Opaque { reason: "one of its files cannot be read".into(), remedy: None }
            }
            Content::Loaded(_) => return None,
        };

        // By convention a module's scripts run on the agent that it is given.
        let agent_id = self.evaluator.argument(instance, "agent_id");
        let runtime = match agent_id.map(|id| self.runtime(id)) {
            Ok(known @ Runtime::Known(_)) => known,
            _ => Runtime::Unknown(Rc::new(Cause::reported().into())),
        };

        Some(Rc::new(Script {
            instance: instance.clone(),
            header: call.block.header,
            runs_on: [None; 2],
            unknown_phase: None,
            late_flag: None,
            runtime,
            assumed: self.template.tree().node(instance.node).provenance.assumed.clone(),
            opaque: Some(opaque),
        }))
    }

    pub fn script(
        &self,
        instance: &Rc<Instance>,
        declaration: &Declaration,
    ) -> Outcome<Rc<Script>> {
        let header = declaration.block.header;
        self.scripts.get(&self.evaluator, instance.id, header, || {
            let flag = |name| self.flag(instance, declaration, name);
            let flags = [flag("run_on_start")?, flag("run_on_stop")?];
            let runs_on = flags.each_ref().map(|flag| match flag.as_unknown() {
                Some(_) => None,
                None => Some(matches!(flag.kind, Kind::Bool(true))),
            });

            let mut unknowns = flags.iter().filter_map(Value::as_unknown);
            let is_late =
                !runs_on.contains(&Some(true)) && unknowns.clone().all(|flag| flag.is_after_apply);
            let unknown = unknowns.next().cloned();

            Ok(Rc::new(Script {
                instance: instance.clone(),
                header,
                runs_on,
                unknown_phase: if is_late { None } else { unknown.clone() },
                late_flag: if is_late { unknown } else { None },
                runtime: self.runtime(self.evaluator.argument(instance, "agent_id")?),
                assumed: self.template.tree().node(instance.node).provenance.assumed.clone(),
                opaque: None,
            }))
        })
    }

    /// A bool, a null or an unknown.
    fn flag(&self, script: &Instance, declaration: &Declaration, name: &str) -> Outcome {
        let value = self.evaluator.argument(script, name)?;
        let span = declaration.value(name).map_or(declaration.block.header, |expr| expr.span);

        self.compare(&value, &true.into(), span);
        self.compare(&value, &false.into(), span);
        value
            .convert(&Type::Bool)
            .map_err(|reason| Failure::invalid(span, format!("`{name}` is not a bool: {reason}")))
    }

    pub fn runtime(&self, agent_id: Value) -> Runtime {
        let Some(unknown) = agent_id.settled().as_unknown() else {
            // A lone module has no agent, and at most a placeholder for one.
            if agent_id.input.is_some() && self.template.is_lone_module() {
                return Runtime::Unknown(Rc::new(Cause::reported().into()));
            }
            return Runtime::Wrong(agent_id);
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
