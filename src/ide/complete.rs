//! What could be written at the cursor.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::context::{Side, Wanted, slot_at};
use super::objection::Objector;
use super::{Cursor, SelectedScript, View, each_view, in_every_build};
use crate::coder::{Build, SCRIPT, Script};
use crate::diagnostic::words;
use crate::eval::Instance;
use crate::terraform::{Declaration, Key, Mode, NodeId};
use crate::workspace::{Settings, Workspace, is_module_file};

/// Of one script's instances, this many are offered at a time.
const MOST_INSTANCES: usize = 200;

const ORDER: &str = "coder_script_order";
const RULE: &str = "rule {\n  run   = [\"$1\"]\n  after = [\"$2\"]\n}";
const REQUIREMENTS: [(&str, &str); 2] = [
    ("success", "skip the waiting script if its prerequisite fails"),
    ("completion", "run the waiting script however its prerequisite ends"),
];
const PHASES: [(&str, &str); 2] = [
    ("start", "order the scripts that run when the workspace starts"),
    ("stop", "order the scripts that run when the workspace stops"),
];
/// Each with its value and its meaning.
const ARGUMENTS: [(&str, &str, &str); 4] = [
    ("run", "[\"$1\"]", "the scripts that wait"),
    ("after", "[\"$1\"]", "the scripts that they wait for"),
    ("requires", "\"$1\"", "whether a failure skips the scripts that wait"),
    ("phase", "\"$1\"", "whether the rule orders the start or the stop"),
];

pub struct Completions {
    /// The text that a candidate replaces.
    pub range: Range<usize>,
    /// The best first.
    pub candidates: Vec<Candidate>,
    /// Typing more would bring up others.
    pub is_cut: bool,
}

pub struct Candidate {
    pub kind: CandidateKind,
    pub label: String,
    pub detail: String,
    /// What the typed text is matched with.
    pub filter: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CandidateKind {
    Script,
    Module,
    Word,
    /// Its text has `$1` and `$2` where the user goes on typing, and is not indented.
    Snippet,
}

/// The selectors that are found so far.
struct Selectors<'a> {
    typed: &'a str,
    /// `None` outside a rule.
    side: Option<Side>,
    objector: Option<Objector>,
    /// Each with whether it would be an error.
    found: IndexMap<String, (Candidate, bool)>,
    is_cut: bool,
}

pub fn complete(
    workspace: &mut Workspace,
    cursor: &Cursor,
    settings: &Settings,
) -> Option<Completions> {
    let slot = slot_at(cursor.text, cursor.offset, cursor.is_json())?;
    let word = |(word, meaning): (&str, &str)| value(CandidateKind::Word, word, meaning.into());

    let mut is_cut = false;
    let mut candidates = match slot.wanted {
        Wanted::Selector(side) => {
            let typed = &cursor.text[slot.range.start..cursor.offset];
            let mut selectors =
                Selectors { typed, side, objector: None, found: IndexMap::new(), is_cut };
            each_view(workspace, cursor, settings, |view| selectors.add_all(view));

            is_cut = selectors.is_cut;
            selectors.found.sort_by_cached_key(|_, (_, is_error)| *is_error);
            selectors.found.into_values().map(|(candidate, _)| candidate).collect()
        }
        Wanted::Requires => REQUIREMENTS.map(word).into(),
        Wanted::Phase => PHASES.map(word).into(),
        Wanted::SourceType => vec![word((ORDER, "orders scripts"))],
        Wanted::Source if is_module_file(cursor.file) => vec![source(workspace, cursor, settings)],
        Wanted::Source => return None,
        Wanted::Rule => vec![snippet("rule", "makes scripts wait for others", RULE.into())],
        Wanted::Argument(written) => {
            let missing = ARGUMENTS.iter().filter(|(name, ..)| !written.contains(name));
            let offer = |(name, value, meaning): &(&str, &str, &str)| {
                snippet(name, meaning, format!("{name} = {value}"))
            };
            missing.map(offer).collect()
        }
    };

    for candidate in &mut candidates {
        candidate.text = [slot.before, &candidate.text, slot.after].concat();
    }
    Some(Completions { range: slot.range, candidates, is_cut })
}

/// The whole data source, under a name that its module does not have yet.
fn source(workspace: &Workspace, cursor: &Cursor, settings: &Settings) -> Candidate {
    let folder = cursor.file.parent().unwrap_or(cursor.file);
    let module = workspace.loader.module(folder, &workspace.area(folder, settings));
    let mut names = std::iter::once("startup".to_owned())
        .chain((2_usize..).map(|number| format!("startup_{number}")));
    let name =
        names.find(|name| !module.declarations.contains_key(&format!("data.{ORDER}.{name}")));

    let label = format!("data \"{ORDER}\"");
    let rule = RULE.replace('\n', "\n  ");
    let text = format!("{label} \"{}\" {{\n  {rule}\n}}", name.unwrap_or_default());
    snippet(&label, "orders scripts", text)
}

/// A candidate for what stands between quotes.
fn value(kind: CandidateKind, label: &str, detail: String) -> Candidate {
    let quoted = words::quote(label);
    let text = quoted[1..quoted.len() - 1].to_owned();
    Candidate { kind, label: label.into(), detail, filter: text.clone(), text }
}

fn snippet(label: &str, detail: &str, text: String) -> Candidate {
    let kind = CandidateKind::Snippet;
    Candidate { kind, label: label.into(), detail: detail.into(), filter: label.into(), text }
}

impl Selectors<'_> {
    fn add_all(&mut self, view: &View) {
        self.objector = self.side.and_then(|side| Objector::new(view, side));

        for &node in &view.nodes {
            let Some(module) = view.tree().node(node).module() else { continue };
            for declaration in module.of_kind(Mode::Resource, SCRIPT).chain(module.calls()) {
                self.add_block(view, node, declaration);
                if declaration.mode == Mode::Resource {
                    self.add_instances(view, node, declaration);
                }
            }
        }
    }

    fn add(&mut self, mut candidate: Candidate, objection: Option<&str>) {
        if let Some(objection) = objection {
            candidate.detail = format!("not here: {objection}");
        }
        self.found.entry(candidate.label.clone()).or_insert((candidate, objection.is_some()));
    }

    fn objection(&self, scripts: &[Rc<Script>], is_module: bool) -> Option<&'static str> {
        if scripts.iter().any(|script| script.is_unorderable()) {
            return Some("only a script that runs either on start or on stop can be ordered");
        }
        self.objector.as_ref()?.objection(scripts, is_module)
    }

    fn add_block(&mut self, view: &View, node: NodeId, declaration: &Arc<Declaration>) {
        let build = &view.explorer.base;
        let is_module = declaration.mode == Mode::Module;
        let kind = if is_module { CandidateKind::Module } else { CandidateKind::Script };

        let modules = build.module_instances(node).unwrap_or_default();
        let (detail, objection) = match modules.first().map(|one| build.select(one, declaration)) {
            Some(all) if all.failures.is_empty() => {
                (summary(&all.scripts, is_module), self.objection(&all.scripts, is_module))
            }
            _ => (String::new(), None),
        };
        self.add(value(kind, &declaration.address, detail), objection);
    }

    /// Those of the default build. Their keys are known even if the rest of the block is at fault.
    fn add_instances(&mut self, view: &View, node: NodeId, script: &Arc<Declaration>) {
        let build = &view.explorer.base;
        let is_typing_key = self.typed.contains('[');
        self.is_cut |= is_typing_key;

        let keys_in = |build: &Build| -> FxHashSet<Key> {
            instances(build, node, script).iter().map(|instance| instance.key.clone()).collect()
        };
        let keys_by_build = std::cell::LazyCell::new(|| in_every_build(view.explorer, keys_in));

        let mut offered = 0;
        for instance in instances(build, node, script) {
            let label = format!("{}{}", script.address, instance.key);
            let mut candidate = value(CandidateKind::Script, &label, String::new());
            let has_key = matches!(instance.key, Key::Index(_) | Key::Name(_));
            if !has_key || (is_typing_key && !candidate.text.starts_with(self.typed)) {
                continue;
            }
            if offered == MOST_INSTANCES {
                self.is_cut = true;
                return;
            }
            offered += 1;

            let mut objection = None;
            if let Ok(found) = build.script(&instance, script) {
                candidate.detail = SelectedScript::phases_of(&found).into();
                objection = self.objection(&[found], false);
            }
            if keys_by_build.iter().any(|(_, keys)| !keys.contains(&instance.key)) {
                objection = objection.or(Some("some values leave this instance out"));
            }
            self.add(candidate, objection);
        }
    }
}

fn instances(build: &Build, node: NodeId, script: &Arc<Declaration>) -> Vec<Rc<Instance>> {
    let modules = build.module_instances(node).unwrap_or_default();
    let expansions = modules.iter().flat_map(|module| build.evaluator.expand(module, script));
    expansions.flat_map(|expansion| expansion.instances.clone()).collect()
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
