//! Comparing one template, over every start of both sides.
//!
//! The scripts of each top-level block are one question, and the waits one or several. Each is asked
//! only in the starts that differ in what it reads, so twenty checkboxes that each switch on one
//! script cost forty builds and not a million.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::families::families;
use super::pairing::Pair;
use super::renames::Renames;
use super::upgrades::Upgrades;
use super::waits::Waits;
use super::{
    Aspect, Behavior, Change, CompareError, Compared, Difference, History, Line, Revision, Side,
    Uncompared, names, scripts,
};
use crate::coder::{self, Site, Template};
use crate::diagnostic::{Diagnostic, Severity, When};
use crate::explore::{self, Explorer};
use crate::scripts::{Inventory, slots};
use crate::source::Span;
use crate::terraform::{Module, Owners, Tree};
use crate::workspace::{Settings, is_module_file};

/// One start on each side that has the template, the old side first.
pub(super) type Builds<'b> = [Option<Inventory<'b>>; 2];
pub(super) type Explorers<'t> = [Option<Explorer<'t>>; 2];

/// What one question comes to in one start.
#[derive(Default)]
pub(super) struct Answer {
    pub found: Vec<Found>,
    pub context: Vec<[Arc<str>; 2]>,
    /// What may hide a difference, and where.
    pub gaps: Vec<(Option<(Side, Span)>, String)>,
}

pub(super) struct Found {
    pub difference: Difference,
    pub place: (Side, Span),
    pub doubt: Option<String>,
}

impl Side {
    /// What each side has, if anything.
    pub(super) fn each<T>([old, new]: [Option<T>; 2]) -> impl Iterator<Item = (Side, T)> {
        old.map(|old| (Side::Old, old)).into_iter().chain(new.map(|new| (Side::New, new)))
    }
}

impl Answer {
    pub fn add(&mut self, difference: Difference, span: Span) {
        self.found.push(Found { place: (difference.side(), span), difference, doubt: None });
    }

    pub fn add_gap(&mut self, side: Side, span: Span, reason: String) {
        self.gaps.push((Some((side, span)), reason));
    }
}

/// The template on one side.
struct Opened<'t> {
    revision: &'t Revision<'t>,
    settings: &'t Settings,
    template: Template<'t>,
    /// What kept parts of it from being read.
    problems: Vec<Diagnostic>,
}

/// What all questions come to. Of equal things the first stays, which has the fewest values.
#[derive(Default)]
struct Gathered {
    found: BTreeMap<(Difference, Vec<Aspect>), (Found, When)>,
    context: IndexSet<[Arc<str>; 2]>,
    gaps: IndexMap<String, Option<(Side, Span)>>,
}

pub(super) fn compare(
    old: &Revision,
    new: &Revision,
    pair: &Pair,
) -> Result<Compared, CompareError> {
    let loaded = [load(old, pair.old.as_deref())?, load(new, pair.new.as_deref())?];
    let opened = [open(old, &loaded[0]), open(new, &loaded[1])];

    let mut gathered = Gathered::default();
    gathered.add_problems(&opened);
    if gathered.gaps.is_empty() {
        gathered.add_answers(&opened);
    }

    // What is unknown hides nothing if both sides have read the very same.
    if let [Some(old), Some(new)] = &opened
        && gathered.found.is_empty()
        && !gathered.gaps.is_empty()
        && old.is_same_as(new)
    {
        gathered.gaps.clear();
    }

    for (path, reason) in old.unread() {
        if opened.iter().flatten().any(|side| side.needs(path)) {
            let reason = format!("{} is not read: {reason}", new.workspace.shown(path));
            gathered.gaps.insert(reason, None);
        }
    }

    let folder = pair.folder_now(old, new);
    let history = match (&pair.old, &pair.new) {
        (None, _) => History::Added,
        (_, None) => History::Removed,
        (Some(before), _) if old.relative(before) == new.relative(&folder) => History::Kept,
        (Some(before), _) => {
            History::Moved(new.workspace.shown(&new.root.join(old.relative(before))))
        }
    };
    Ok(gathered.finish(new.workspace.shown(&folder), history, &opened))
}

/// What the template at the `root` of both sides may no longer wait for, as a clause. Their `flags`
/// are its whole settings.
pub fn lost_wait(old: &Revision, new: &Revision) -> Option<String> {
    let loaded = [old, new]
        .map(|side| Some((side.workspace.load_tree(&side.root, &side.flags), side.flags.clone())));
    let mut gathered = Gathered::default();
    gathered.add_answers(&[open(old, &loaded[0]), open(new, &loaded[1])]);

    let lost = gathered.found.into_values().find_map(|(found, _)| match found.difference {
        Difference::WaitRemoved(wait) | Difference::WaitChanged(wait, _) => {
            Some(format!("its {} would no longer wait for {} as it does", wait.run, wait.after))
        }
        _ => None,
    });

    // The new side has the last word on a gap that both have.
    let mut gaps = gathered.gaps.into_iter();
    let unsure = gaps.find(|(_, place)| matches!(place, Some((Side::Old, _))));
    lost.or(unsure.map(|(reason, _)| format!("there {reason}")))
}

fn load(
    revision: &Revision,
    folder: Option<&Path>,
) -> Result<Option<(Tree, Settings)>, CompareError> {
    let Some(folder) = folder else { return Ok(None) };

    let settings = revision.workspace.settings_for(folder, &revision.flags)?;
    Ok(Some((revision.workspace.load_tree(folder, &settings), settings)))
}

fn open<'t>(revision: &'t Revision, loaded: &'t Option<(Tree, Settings)>) -> Option<Opened<'t>> {
    let (tree, settings) = loaded.as_ref()?;
    let (template, problems) = revision.workspace.open(tree, settings);
    Some(Opened { revision, settings, template, problems })
}

impl Gathered {
    /// A part that cannot be read may hold any script or rule, so then nothing is compared.
    fn add_problems(&mut self, opened: &[Option<Opened>; 2]) {
        for (side, opened) in Side::each(opened.each_ref().map(Option::as_ref)) {
            for problem in &opened.problems {
                let reason = format!("the template cannot be read in full: {}", problem.message);
                self.gaps.insert(reason, Some((side, problem.span)));
            }
        }
    }

    fn add_answers(&mut self, opened: &[Option<Opened>; 2]) {
        let explorers = opened.each_ref().map(|opened| {
            let opened = opened.as_ref()?;
            Some(Explorer::new(&opened.template, opened.settings.exploration()))
        });
        let templates = opened.each_ref().map(|opened| Some(&opened.as_ref()?.template));

        let mut sites = [Vec::new(), Vec::new()];
        let mut agents = [Vec::new(), Vec::new()];
        let mut blocks = BTreeSet::new();
        for (side, template) in Side::each(templates) {
            let tree = template.tree();
            sites[side as usize] = coder::sites(tree, template.sources());
            self.add_caveats(side, template, &sites[side as usize]);

            let slots = slots(tree).into_iter();
            agents[side as usize]
                .extend(slots.filter(|slot| slot.declaration.kind == "coder_agent"));
            let with_scripts =
                tree.root().declarations.values().filter(|block| names::has_scripts(block));
            blocks.extend(with_scripts.map(|block| block.address.to_string()));
        }

        let blocks = Vec::from_iter(blocks);
        let renames = Renames::find(&explorers, &blocks);
        for family in families(blocks.iter().map(String::as_str), renames.blocks()) {
            self.ask(&explorers, &family[0], |builds| scripts::compare(builds, &family, &renames));
        }
        self.ask(&explorers, "the agents", |builds| scripts::compare_agents(builds, &agents));

        let waits = Waits::new(&explorers, sites, &renames);
        for part in waits.parts() {
            self.ask(&explorers, "the waits", |builds| waits.compare(builds, &part));
        }
    }

    /// What may keep Coder from running the rules as we read them.
    fn add_caveats(&mut self, side: Side, template: &Template, sites: &[Site]) {
        let tree = template.tree();

        let mut faults: Vec<_> =
            coder::refuse_drafts(tree, template.sources()).into_iter().collect();
        if let Some(first) = sites.iter().find(|site| !site.is_draft) {
            faults.extend(coder::check_provider_version(template, first.header()));
        }
        for fault in faults.into_iter().filter(|fault| fault.severity == Severity::Error) {
            let reason = format!("the rules are refused: {}", fault.message);
            self.gaps.insert(reason, Some((side, fault.span)));
        }

        for &start in tree.modules().flat_map(|(_, module)| &module.tofu_files) {
            let reason = "a `.tofu` file is not read, and may add or change scripts and rules";
            self.gaps.insert(reason.into(), Some((side, start)));
        }
    }

    /// Asks a question about `subject` of every start that could answer it differently.
    fn ask(&mut self, explorers: &Explorers, subject: &str, question: impl Fn(Builds) -> Answer) {
        let (answers, untried) = explore(explorers, question);
        for (when, answer) in answers {
            for found in answer.found {
                self.found.entry(identity(&found.difference)).or_insert((found, when.clone()));
            }
            self.context.extend(answer.context);
            for (place, reason) in answer.gaps {
                self.gaps.insert(reason, place);
            }
        }
        for reason in untried {
            self.gaps.insert(format!("not every start of {subject} was tried: {reason}"), None);
        }
    }

    fn finish(self, name: String, history: History, opened: &[Option<Opened>; 2]) -> Compared {
        let mut owners = opened.each_ref().map(|opened| {
            let template = &opened.as_ref()?.template;
            Some(Owners::new(template.tree(), template.sources()))
        });

        // A place in a downloaded module is shown at the user's call of that module.
        let mut line = |(side, span): (Side, Span)| {
            let workspace = opened[side as usize].as_ref()?.revision.workspace;
            let provenance = owners[side as usize].as_mut()?.provenance(span);
            let call = provenance.and_then(|provenance| provenance.remote_call);
            let span = call.unwrap_or(span);

            let file = workspace.sources().get(span.file);
            let number = file.position(span.start).line;
            Some((Line { file: workspace.shown(&file.path), number, side }, call.is_some()))
        };

        let differences = self.found.values().map(|(found, _)| &found.difference);
        let upgrades = match opened {
            [Some(old), Some(new)] if !self.found.is_empty() => {
                Upgrades::new([old.template.tree(), new.template.tree()], differences)
            }
            _ => Upgrades::default(),
        };

        // The first change of an upgrade draws the others to its place.
        let mut groups: IndexMap<Result<String, usize>, Vec<Change>> = IndexMap::new();
        for (Found { difference, place, doubt }, when) in self.found.into_values() {
            let when = if when == When::default() { None } else { Some(when) };
            let (place, is_remote) = line(place).unzip();
            let upgrade = upgrades.cause_of(&difference, is_remote == Some(true));

            let group = upgrade.as_ref().map(|upgrade| upgrade.module.clone()).ok_or(groups.len());
            let change = Change { difference, when, place, doubt, upgrade };
            groups.entry(group).or_default().push(change);
        }
        let changes = groups.into_values().flatten().collect();

        let uncompared = self.gaps.into_iter();
        let uncompared = uncompared
            .map(|(reason, place)| Uncompared {
                reason,
                place: place.and_then(|place| Some(line(place)?.0)),
            })
            .collect();
        Compared { name, history, changes, context: self.context.into_iter().collect(), uncompared }
    }
}

/// Asks a question of every start that could answer it differently, and says why any was not tried.
pub(super) fn explore<T>(
    explorers: &Explorers,
    question: impl Fn(Builds) -> T,
) -> (Vec<(When, T)>, Vec<String>) {
    let [old, new] = explorers.each_ref().map(Option::as_ref);
    let (Some(first), Some(second)) = (old.or(new), new.or(old)) else {
        return (Vec::new(), Vec::new());
    };

    let explored = explore::together(first, second, |before, now| {
        question([
            old.map(|old| old.scripts.inventory(before)),
            new.map(|new| new.scripts.inventory(now)),
        ])
    });
    (explored.answers, explored.untried)
}

/// What makes the differences of two starts one change: not the way by which a lost wait led, and
/// not the values of an aspect.
fn identity(difference: &Difference) -> (Difference, Vec<Aspect>) {
    let mut identity = difference.clone();
    let mut aspects = Vec::new();
    match &mut identity {
        Difference::WaitRemoved(wait) => wait.through = None,
        Difference::ScriptChanged { old, new, .. } => {
            aspects = old.changes_to(new);
            (*old, *new) = (Behavior::default(), Behavior::default());
        }
        _ => {}
    }
    (identity, aspects)
}

impl Opened<'_> {
    /// Whether a file, or something in a folder, is a part of it or is read by it.
    fn needs(&self, path: &Path) -> bool {
        let home = path.parent().filter(|_| is_module_file(path));
        let is_needed = |used: &PathBuf| used.starts_with(path) || Some(&**used) == home;

        let uses_it = |module: &Module| {
            let mut called = module.called_folders(&self.settings.module_paths).flatten();
            is_needed(&module.folder) || called.any(|folder| is_needed(&folder))
        };
        self.template.tree().modules().any(|(_, module)| uses_it(module))
            || self.template.context.consulted().iter().any(is_needed)
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.settings.parameters == other.settings.parameters && self.contents() == other.contents()
    }

    /// All that has been read for it, in any order of files and with any line ends.
    fn contents(&self) -> Vec<Option<Vec<u8>>> {
        let tree = self.template.tree();
        let reader = self.revision.workspace.reader();

        let read = tree.modules().flat_map(|(_, module)| module.files.iter().copied());
        let unread = tree.modules().flat_map(|(_, module)| &module.tofu_files);
        let own = read.chain(unread.map(|start| start.file));
        let mut paths: BTreeSet<PathBuf> =
            own.map(|file| reader.sources.get(file).real.clone()).collect();
        paths.extend(self.template.context.consulted());
        paths.extend(self.settings.variable_files.iter().cloned());

        let area = self.revision.workspace.area(&tree.root().folder, self.settings);
        let beside = tree.root().root_files.iter();
        paths.extend(beside.filter_map(|entry| reader.resolve(&entry.path, &area).ok()));

        let content = |path: &PathBuf| {
            let mut bytes = reader.content(path).ok()?;
            bytes.retain(|&byte| byte != b'\r');
            Some(bytes)
        };
        let mut contents: Vec<_> = paths.iter().map(content).collect();
        contents.sort();
        contents
    }
}
