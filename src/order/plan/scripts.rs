//! The scripts of a plan, and the modules that they are in.

use std::ops::Deref;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::coder;
use crate::eval::Instance;
use crate::scripts::{self, Form, Inventory};
use crate::terraform::{Declaration, Key};

/// A script of the inventory, at its place in the plan.
pub struct Script {
    pub script: Rc<scripts::Script>,
    /// The last part of the address, and the module that the rest names.
    pub step: Step,
    pub module: usize,
}

impl Deref for Script {
    type Target = scripts::Script;

    fn deref(&self) -> &scripts::Script {
        &self.script
    }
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

#[derive(Default)]
pub(super) struct Indexes {
    pub by_address: FxHashMap<Rc<str>, usize>,
    /// By the id of a resource's instance, which is quicker to look up than a long address.
    pub by_instance: FxHashMap<usize, usize>,
}

/// Gives each script and module its index.
pub(super) struct Numbering<'a> {
    inventory: Inventory<'a>,
    scripts: Vec<Script>,
    modules: Vec<Module>,
    indexes: Indexes,
    module_indexes: FxHashMap<usize, usize>,
}

impl<'a> Numbering<'a> {
    pub fn new(inventory: Inventory<'a>) -> Self {
        let mut numbering = Self {
            inventory,
            scripts: Vec::new(),
            modules: Vec::new(),
            indexes: Indexes::default(),
            module_indexes: FxHashMap::default(),
        };
        numbering.module(&inventory.build.evaluator.root);
        numbering
    }

    pub fn finish(self) -> (Vec<Script>, Vec<Module>, Indexes) {
        (self.scripts, self.modules, self.indexes)
    }

    /// Adds scripts by address, with the agents' own last.
    pub fn add_in_order(&mut self, mut scripts: Vec<Rc<scripts::Script>>) {
        scripts.sort_by_cached_key(|script| match script.form {
            Form::Agent => (true, Vec::new()),
            _ => (false, steps_to(&script.instance)),
        });
        for script in &scripts {
            self.add(script);
        }
    }

    /// Returns the script's index, which it may have had already.
    pub fn add_resource(&mut self, resource: &Rc<coder::Script>) -> usize {
        match self.indexes.by_instance.get(&resource.instance.id) {
            Some(&known) => known,
            None => self.add(&self.inventory.resource(resource)),
        }
    }

    pub fn add(&mut self, script: &Rc<scripts::Script>) -> usize {
        let index = self.scripts.len();
        let known = *self.indexes.by_address.entry(script.address.clone()).or_insert(index);
        if known != index {
            return known;
        }

        if script.resource.is_some() {
            self.indexes.by_instance.insert(script.instance.id, index);
        }
        let (module, step) = self.place(&script.instance);
        self.scripts.push(Script { script: script.clone(), step, module });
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
        let mut lineage =
            caller.map_or_else(Vec::new, |caller| self.modules[caller].lineage.clone());
        lineage.push(index);

        let node = self.inventory.build.template.tree().node(instance.node);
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
