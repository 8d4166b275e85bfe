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
            Wanted::Requires => {
                offers.word(
                    Requires::Success.name(),
                    "skip the waiting script if its prerequisite fails",
                );
                offers.word(
                    Requires::Completion.name(),
                    "run the waiting script however its prerequisite ends",
                );
            }
            Wanted::Phase => {
                offers.word(
                    Phase::Start.name(),
                    "order the scripts that run when the workspace starts",
                );
                offers.word(
                    Phase::Stop.name(),
                    "order the scripts that run when the workspace stops",
                );
            }
        }
        let candidates = offers.found.into_iter().map(|(label, (kind, detail))| {
            let escaped = escape(&label);
            Candidate {
                kind,
                label,
                detail,
                text: [slot.before, &escaped, slot.after].concat(),
                escaped,
            }
        });
        Some(Completions {
            candidates: candidates.collect(),
            range: slot.range,
            is_cut: offers.is_cut,
        })
    }
}

impl Offers<'_> {
    fn word(&mut self, word: &str, meaning: &str) {
        self.found.insert(word.into(), (CandidateKind::Word, meaning.into()));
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

    /// Offers a block, and the instances that it has in the default start.
    fn block(&mut self, view: &View, modules: &[Rc<Instance>], declaration: &Arc<Declaration>) {
        let build = &view.explorer.base;
        let is_module = declaration.mode == Mode::Module;
        let kind = if is_module { CandidateKind::Module } else { CandidateKind::Script };
        let first = modules.first().map(|module| build.select(module, declaration));
        let detail =
            first.filter(|all| all.failures.is_empty()).map(|all| summary(&all.scripts, is_module));
        self.found.entry(declaration.address.clone()).or_insert((kind, detail.unwrap_or_default()));
        if is_module {
            return;
        }
        // The keys are known even if the rest of the block is still at fault.
        let expansions: Vec<_> =
            modules.iter().flat_map(|module| build.evaluator.expand(module, declaration)).collect();
        let mut offered = (expansions.iter().flat_map(|expansion| &expansion.instances))
            .filter(|instance| matches!(instance.key, Key::Index(_) | Key::Name(_)))
            .map(|instance| (format!("{}{}", declaration.address, instance.key), instance))
            .filter(|(label, _)| {
                !self.typed.contains('[') || escape(label).starts_with(self.typed)
            });
        for (label, instance) in offered.by_ref().take(MOST_INSTANCES) {
            let phases = build
                .script(instance, declaration)
                .map(|script| SelectedScript::phases_of(&script));
            self.found.entry(label).or_insert((kind, phases.unwrap_or_default().into()));
        }
        self.is_cut |= offered.next().is_some() || self.typed.contains('[');
    }
}

fn summary(scripts: &[Rc<Script>], is_module: bool) -> String {
    match scripts {
        _ if scripts.iter().any(|script| script.opaque.is_some()) => {
            "its scripts are not known".into()
        }
        [] => "no script with the default values".into(),
        [only] if !is_module => SelectedScript::phases_of(only).into(),
        _ => words::count(scripts.len(), if is_module { "script" } else { "instance" }),
    }
}

fn escape(value: &str) -> String {
    let quoted = words::quote(value);
    quoted[1..quoted.len() - 1].to_owned()
}
