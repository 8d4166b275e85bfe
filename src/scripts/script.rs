//! One script of a build, wherever its text is written.

use std::rc::Rc;
use std::sync::Arc;

use super::{Inventory, Library, ScriptText, is_hook};
use crate::coder::{self, Build, Phase, Runtime};
use crate::eval::{Instance, Kind, Memo, Outcome, Type, Value};
use crate::source::Span;
use crate::terraform::{Mode, Tree};

pub struct Script {
    /// A resource's or an opaque module's address. Otherwise that of the block, and the argument.
    pub address: Rc<str>,
    pub form: Form,
    /// The `coder_script`, the agent or the module call.
    pub instance: Rc<Instance>,
    /// The argument of `instance` that has the text.
    pub argument: String,
    /// What rules see of it. An agent's own script and a hook have none.
    pub resource: Option<Rc<coder::Script>>,
    /// The address of the agent or dev container that runs it, if the template has that.
    pub runtime: Option<Rc<str>>,
    /// `runtime` or, in a lone module, the name of the value that stands for one.
    pub agent: Option<Rc<str>>,
    /// Whether it runs on start and on stop, where that is known.
    pub runs_on: [Option<bool>; 2],
    /// The release that a floating version is taken to mean.
    pub assumed: Option<Arc<str>>,

    runtime_instance: Option<Rc<Instance>>,
    pub(super) library: Rc<Library>,
    text: Memo<(), Option<ScriptText>>,
    text_alone: Memo<(), Option<ScriptText>>,
}

#[derive(PartialEq, Eq)]
pub enum Form {
    /// A `coder_script`.
    Resource,
    /// An agent's own script, which only sync units can order.
    Agent,
    /// Text that is given to a module, which runs it as part of one of its scripts.
    Hook,
    /// Whatever scripts a module has that cannot be seen, and why it cannot.
    Opaque(String),
}

impl Script {
    pub(super) fn new(
        inventory: Inventory,
        form: Form,
        instance: &Rc<Instance>,
        argument: &str,
        runtime: &Runtime,
    ) -> Self {
        let address = match form {
            Form::Resource | Form::Opaque(_) => instance.address.clone(),
            Form::Agent | Form::Hook => instance.qualify(argument).into(),
        };
        let (agent, runtime_instance) = match runtime {
            Runtime::Known(known) => (Some(known.address.clone()), Some(known.clone())),
            Runtime::Unknown(unknown) if unknown.is_original => {
                (Some(unknown.cause.name.as_str().into()), None)
            }
            _ => (None, None),
        };

        // A hook is the caller's text, whichever release runs it.
        let written_in = instance.parent.as_ref().filter(|_| form == Form::Hook);
        let node = inventory.build.template.tree().node(written_in.unwrap_or(instance).node);

        Self {
            address,
            form,
            instance: instance.clone(),
            argument: argument.into(),
            resource: None,
            runtime: runtime.address().cloned(),
            agent,
            runs_on: [None; 2],
            assumed: node.provenance.assumed.clone(),
            runtime_instance,
            library: inventory.library.clone(),
            text: Memo::default(),
            text_alone: Memo::default(),
        }
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self.form, Form::Opaque(_))
    }

    /// Whether it exists, taking a floating version to mean its newest release.
    pub fn is_sure(&self) -> bool {
        self.instance.condition.is_none() && !self.is_opaque()
    }

    pub fn assumed(&self) -> Option<&str> {
        self.assumed.as_deref()
    }

    /// Whether it surely runs in a phase.
    pub fn runs_in(&self, phase: Phase) -> bool {
        self.runs_on[phase as usize] == Some(true)
    }

    pub fn may_run_in(&self, phase: Phase) -> bool {
        self.runs_on[phase as usize] != Some(false)
    }

    /// Like `runs_in`, with a guess that is good enough for advice: a module runs its scripts on
    /// start, and its hooks too unless their names say otherwise.
    pub fn usually_runs_in(&self, phase: Phase) -> bool {
        let is_for_stop = ["stop", "shutdown"].iter().any(|word| self.argument.contains(word));
        match self.form {
            Form::Resource | Form::Agent => self.runs_in(phase),
            Form::Hook | Form::Opaque(_) => is_for_stop == (phase == Phase::Stop),
        }
    }

    /// Whether both surely run on one runtime, which in a lone module may be an unknown one.
    pub fn shares_runtime_with(&self, other: &Script) -> bool {
        self.agent.is_some() && self.agent == other.agent
    }

    /// The header of the block that it is written in.
    pub fn header(&self) -> Span {
        let declaration = self.instance.declaration.as_ref();
        declaration.expect("only the template itself has no block").block.header
    }

    /// Where it is declared: the header of its block or, if it is one argument of that, its name.
    pub fn span(&self) -> Span {
        let written = self.instance.body().and_then(|body| body.attribute(&self.argument));
        match (written, &self.form) {
            (Some(written), Form::Agent | Form::Hook) => written.name_span,
            _ => self.header(),
        }
    }

    /// The `coder_agent` that runs it. A dev container's script has none.
    pub fn agent_instance(&self) -> Option<&Rc<Instance>> {
        self.runtime_instance.as_ref().filter(|runtime| runtime.is(Mode::Resource, "coder_agent"))
    }

    /// The outermost module around it whose inside the user cannot edit.
    pub fn owner(&self, tree: &Tree) -> Option<Rc<Instance>> {
        let lineage = std::iter::successors(Some(&self.instance), |inner| inner.parent.as_ref());
        let is_foreign = |module: &&Rc<Instance>| {
            let node = tree.node(module.node);
            module.is_module() && (node.provenance.remote_call.is_some() || node.module().is_none())
        };
        let stand_in = self.is_opaque().then_some(&self.instance);
        lineage.filter(is_foreign).last().or(stand_in).cloned()
    }

    /// Whether its text is made of the catalogue's facts, and is not what really runs.
    pub fn is_catalogued(&self, tree: &Tree) -> bool {
        let written_in = self.instance.parent.as_ref().filter(|_| !self.is_opaque());
        written_in.is_some_and(|module| tree.node(module.node).provenance.is_catalogued)
    }

    /// Whether it is a hook that the catalogue knows its module to run.
    pub fn is_known_hook(&self, tree: &Tree) -> bool {
        let callee = tree.node(self.instance.node);
        self.form == Form::Hook
            && is_hook(&self.argument)
            && callee.provenance.is_catalogued
            && callee.module().is_some_and(|module| module.variables.contains_key(&self.argument))
    }

    /// Whether it is given no text. Coder then makes no script of an agent's argument.
    pub fn is_empty(&self, build: &Build) -> bool {
        let text = build.evaluator.argument(&self.instance, &self.argument);
        text.is_ok_and(|text| text.is_null() || text.as_str() == Some(""))
    }

    /// The hooks that its owner is given.
    pub fn hooks(&self, build: &Build) -> Vec<Rc<Script>> {
        let owner = self.owner(build.template.tree());
        owner.map(|call| self.library.inventory(build).hooks(&call)).unwrap_or_default()
    }

    /// Evaluates its text, which includes the hooks that it runs. An opaque module has none.
    pub fn text(&self, build: &Build) -> Outcome<Option<ScriptText>> {
        self.text.get(&build.evaluator, (), self.header(), || {
            Ok(self.text_alone(build)?.map(|text| self.in_environment(build, text)))
        })
    }

    /// Its text, with nothing known of its environment. What is sure of that holds in every start
    /// with this text, and the inputs that only `env` reads are not varied for it.
    pub fn text_alone(&self, build: &Build) -> Outcome<Option<ScriptText>> {
        self.text_alone
            .get(&build.evaluator, (), self.header(), || Ok(self.texts_alone(build)?.pop()))
    }

    /// The name that Coder shows for it.
    pub fn display_name(&self, build: &Build) -> Option<String> {
        match self.form {
            Form::Agent if self.runs_in(Phase::Start) => Some("Startup Script".into()),
            Form::Agent => Some("Shutdown Script".into()),
            _ => self.setting(build, "display_name")?.to_text(),
        }
    }

    /// In seconds, where 0 is no timeout. `None` if it is not known.
    pub fn timeout(&self, build: &Build) -> Option<u64> {
        // Coder makes an agent's own scripts without one, whatever the agent's deprecated arguments
        // say: see `ConvertState` in
        // https://github.com/coder/coder/blob/main/provisioner/terraform/resources.go
        if self.form == Form::Agent {
            return Some(0);
        }

        match self.setting(build, "timeout")?.convert(&Type::Number).ok()?.kind {
            Kind::Number(seconds) => seconds.to_whole()?.try_into().ok(),
            _ => Some(0),
        }
    }

    /// Whether users cannot connect until it has ended. `None` if that is not known.
    pub fn blocks_login(&self, build: &Build) -> Option<bool> {
        match self.form {
            Form::Agent if !self.runs_in(Phase::Start) => Some(false),
            Form::Agent => match self.setting(build, "startup_script_behavior")?.as_str() {
                Some(behavior) => Some(behavior == "blocking"),
                None => {
                    let deprecated = self.setting(build, "login_before_ready")?;
                    Some(matches!(deprecated.kind, Kind::Bool(false)))
                }
            },
            _ => {
                let flag = self.setting(build, "start_blocks_login")?.convert(&Type::Bool).ok()?;
                Some(matches!(flag.kind, Kind::Bool(true)))
            }
        }
    }

    /// Where it is said to block the login.
    pub fn login_argument(&self) -> Option<Span> {
        let body = self.instance.body()?;
        let names = ["start_blocks_login", "startup_script_behavior", "login_before_ready"];
        names.iter().find_map(|name| Some(body.attribute(name)?.name_span))
    }

    /// The scripts of a Windows agent are PowerShell, which only looks like shell.
    pub fn is_on_windows(&self, build: &Build) -> bool {
        let system = self.agent_instance().map(|agent| build.evaluator.argument(agent, "os"));
        system.is_some_and(|system| system.is_ok_and(|name| name.as_str() == Some("windows")))
    }

    /// Whether its text is surely meant for a Unix system. In a lone module, and for an input whose
    /// use we do not know, only a shebang shows that.
    pub fn is_surely_shell(&self, build: &Build, text: &ScriptText) -> bool {
        let is_run_by_agent = self.form != Form::Hook || self.is_known_hook(build.template.tree());
        (text.has_shebang() || (is_run_by_agent && self.runtime.is_some()))
            && !self.is_on_windows(build)
    }

    /// An argument of its own block, or null. `None` if we do not know it, or must not tell.
    fn setting(&self, build: &Build, name: &str) -> Option<Value> {
        if !matches!(self.form, Form::Resource | Form::Agent) {
            return None;
        }
        let value = build.evaluator.argument(&self.instance, name).ok()?;
        (value.as_unknown().is_none() && !value.is_secret).then_some(value)
    }
}
