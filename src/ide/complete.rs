//! What could be written at the cursor.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use super::context::{Wanted, slot_at};
use super::{Cursor, SelectedScript, View};
use crate::coder::{Phase, Requires, SCRIPT, Script};
use crate::diagnostic::words;
use crate::eval::Instance;
use crate::terraform::{Declaration, Key, Mode};
use crate::workspace::{Settings, Workspace};

/// Of one script's instances, this many are offered at a time.
const MOST_INSTANCES: usize = 200;

const REQUIREMENTS: [(Requires, &str); 2] = [
    (Requires::Success, "skip the waiting script if its prerequisite fails"),
    (Requires::Completion, "run the waiting script however its prerequisite ends"),
];
const PHASES: [(Phase, &str); 2] = [
    (Phase::Start, "order the scripts that run when the workspace starts"),
    (Phase::Stop, "order the scripts that run when the workspace stops"),
];

pub struct Completions {
    /// The text that a candidate replaces.
    pub range: Range<usize>,
    pub candidates: Vec<Candidate>,
    /// Typing more would bring up others.
    pub is_cut: bool,
}

pub struct Candidate {
    pub kind: CandidateKind,
    /// The value.
    pub label: String,
    pub detail: String,
    /// The value as it stands between quotes.
    pub escaped: String,
    /// `escaped`, with the quotes and brackets that are still missing.
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum CandidateKind {
    Script,
    Module,
    Word,
}

/// What is found so far, by value.
struct Offers<'a> {
    typed: &'a str,
    found: IndexMap<String, (CandidateKind, String)>,
    is_cut: bool,
}

impl Workspace {
    pub fn complete(&mut self, cursor: &Cursor, settings: &Settings) -> Option<Completions> {
        let slot = slot_at(cursor.text(), cursor.offset, cursor.is_json())?;
        let typed = &cursor.text()[slot.range.start..cursor.offset];

        let mut offers = Offers { typed, found: IndexMap::new(), is_cut: false };
        match slot.wanted {
            Wanted::Selector => self.each_view(cursor, settings, |view| offers.selectors(view)),
            Wanted::Requires => offers.words(REQUIREMENTS.map(|(it, means)| (it.name(), means))),
            Wanted::Phase => offers.words(PHASES.map(|(it, means)| (it.name(), means))),
        }

        let mut candidates = Vec::new();
        for (label, (kind, detail)) in offers.found {
            let escaped = escape(&label);
            let text = [slot.before, &escaped, slot.after].concat();
            candidates.push(Candidate { kind, label, detail, escaped, text });
        }
        Some(Completions { range: slot.range, candidates, is_cut: offers.is_cut })
    }
}

impl Offers<'_> {
    fn words(&mut self, words: [(&str, &str); 2]) {
        for (word, meaning) in words {
            self.found.insert(word.into(), (CandidateKind::Word, meaning.into()));
        }
    }

    fn selectors(&mut self, view: &View) {
        for &node in &view.nodes {
            let Some(module) = view.tree().node(node).module() else { continue };
            let instances =
                view.explorer.base.module_instances(node).unwrap_or_else(|_| Rc::new([]));
            for declaration in module.of_kind(Mode::Resource, SCRIPT).chain(module.calls()) {
                self.block(view, &instances, declaration);
            }
        }
    }

    /// Offers a block, and the instances that it has in the default build.
    fn block(&mut self, view: &View, modules: &[Rc<Instance>], declaration: &Arc<Declaration>) {
        let build = &view.explorer.base;
        let is_module = declaration.mode == Mode::Module;
        let kind = if is_module { CandidateKind::Module } else { CandidateKind::Script };

        let detail = match modules.first().map(|module| build.select(module, declaration)) {
            Some(all) if all.failures.is_empty() => summary(&all.scripts, is_module),
            _ => String::new(),
        };
        self.found.entry(declaration.address.clone()).or_insert((kind, detail));

        if !is_module {
            self.instances(view, modules, declaration);
        }
    }

    fn instances(&mut self, view: &View, modules: &[Rc<Instance>], script: &Arc<Declaration>) {
        let build = &view.explorer.base;
        let is_typing_key = self.typed.contains('[');
        self.is_cut |= is_typing_key;

        // The keys are known even if the rest of the block is still at fault.
        let expansions: Vec<_> =
            modules.iter().flat_map(|module| build.evaluator.expand(module, script)).collect();

        let mut offered = 0;
        for instance in expansions.iter().flat_map(|expansion| &expansion.instances) {
            let label = format!("{}{}", script.address, instance.key);
            let has_key = matches!(instance.key, Key::Index(_) | Key::Name(_));
            if !has_key || (is_typing_key && !escape(&label).starts_with(self.typed)) {
                continue;
            }
            if offered == MOST_INSTANCES {
                self.is_cut = true;
                return;
            }

            offered += 1;
            let phases = build.script(instance, script).map(|it| SelectedScript::phases_of(&it));
            let detail = phases.unwrap_or_default().into();
            self.found.entry(label).or_insert((CandidateKind::Script, detail));
        }
    }
}

fn summary(scripts: &[Rc<Script>], is_module: bool) -> String {
    if scripts.iter().any(|script| script.opaque.is_some()) {
        return "its scripts are not known".into();
    }

    match scripts {
        [] => "no script with the default values".into(),
        [only] if !is_module => SelectedScript::phases_of(only).into(),
        _ => words::count(scripts.len(), if is_module { "script" } else { "instance" }),
    }
}

fn escape(value: &str) -> String {
    let quoted = words::quote(value);
    quoted[1..quoted.len() - 1].to_owned()
}
