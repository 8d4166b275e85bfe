//! Comparing one template, over every start of both sides.
//!
//! The waits are one question, and the scripts of each top-level block another. Each is asked only
//! in the starts that differ in what it reads, so twenty checkboxes that each switch on one script
//! cost forty builds and not a million.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::pairing::Pair;
use super::waits::Waits;
use super::{
    Change, CompareError, Compared, Difference, History, Line, Revision, Side, Uncompared, names,
    scripts,
};
use crate::coder::{self, Build, Site, Template};
use crate::diagnostic::{Diagnostic, Severity, When};
use crate::explore::{self, Explorer};
use crate::source::Span;
use crate::terraform::{Module, Owners, Tree};
use crate::workspace::{Settings, is_module_file};

/// One start on each side that has the template, the old side first.
pub(super) type Builds<'a, 't> = [Option<&'a Build<'t>>; 2];

/// What one question comes to in one start.
#[derive(Default)]
pub(super) struct Answer {
    pub found: Vec<Found>,
    pub context: Vec<[Arc<str>; 2]>,
    /// What may hide a difference, and where.
    pub omissions: Vec<(Option<(Side, Span)>, String)>,
}

pub(super) struct Found {
    pub difference: Difference,
    pub place: (Side, Span),
    pub doubt: Option<String>,
}

impl Side {
    pub(super) const BOTH: [Side; 2] = [Side::Old, Side::New];
}

impl Answer {
    pub fn add(&mut self, difference: Difference, span: Span) {
        self.found.push(Found { place: (difference.side(), span), difference, doubt: None });
    }

    pub fn omit(&mut self, side: Side, span: Span, reason: String) {
        self.omissions.push((Some((side, span)), reason));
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
    found: BTreeMap<Difference, (Found, When)>,
    context: IndexSet<[Arc<str>; 2]>,
    omissions: IndexMap<String, Option<(Side, Span)>>,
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
    if gathered.omissions.is_empty() {
        gathered.add_answers(&opened);
    }

    // What is unknown hides nothing if both sides have read the very same.
    if let [Some(old), Some(new)] = &opened
        && gathered.found.is_empty()
        && !gathered.omissions.is_empty()
        && old.is_same_as(new)
    {
        gathered.omissions.clear();
    }

    for (path, reason) in old.unread() {
        if opened.iter().flatten().any(|side| side.needs(path)) {
            let reason = format!("{} is not read: {reason}", new.workspace.shown(path));
            gathered.omissions.insert(reason, None);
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

    // The new side has the last word on an omission that both have.
    let mut omissions = gathered.omissions.into_iter();
    let unsure = omissions.find(|(_, place)| matches!(place, Some((Side::Old, _))));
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
        for (side, opened) in Side::BOTH.into_iter().zip(opened) {
            for problem in opened.iter().flat_map(|opened| &opened.problems) {
                let reason = format!("the template cannot be read in full: {}", problem.message);
                self.omissions.insert(reason, Some((side, problem.span)));
            }
        }
    }

    fn add_answers(&mut self, opened: &[Option<Opened>; 2]) {
        let explorers = opened.each_ref().map(|opened| {
            let opened = opened.as_ref()?;
            Some(Explorer::new(&opened.template, opened.settings.exploration()))
        });
        let templates = || opened.iter().flatten().map(|opened| &opened.template);

        let sites = opened.each_ref().map(|opened| match opened {
            Some(Opened { template, .. }) => coder::sites(template.tree(), template.sources()),
            None => Vec::new(),
        });
        for (side, opened) in Side::BOTH.into_iter().zip(opened) {
            if let Some(opened) = opened {
                self.add_caveats(side, &opened.template, &sites[side as usize]);
            }
        }

        let waits = Waits { sites, steps: Cell::new(0) };
        self.ask(&explorers, "the waits", |builds| waits.compare(builds));

        let declarations = templates().flat_map(|it| it.tree().root().declarations.values());
        let blocks: BTreeSet<String> =
            declarations.filter(|it| names::has_scripts(it)).map(|it| names::address(it)).collect();
        for block in blocks {
            self.ask(&explorers, &block, |builds| scripts::compare(builds, &block));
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
            self.omissions.insert(reason, Some((side, fault.span)));
        }

        for &start in tree.modules().flat_map(|(_, module)| &module.tofu_files) {
            let reason = "a `.tofu` file is not read, and may add or change scripts and rules";
            self.omissions.insert(reason.into(), Some((side, start)));
        }
    }

    /// Asks a question about `subject` of every start that could answer it differently.
    fn ask(
        &mut self,
        explorers: &[Option<Explorer>; 2],
        subject: &str,
        question: impl Fn(Builds) -> Answer,
    ) {
        let explored = match explorers {
            [Some(old), Some(new)] => {
                explore::together(old, new, |old, new| question([Some(old), Some(new)]))
            }
            [Some(old), None] => explore::together(old, old, |old, _| question([Some(old), None])),
            [None, Some(new)] => explore::together(new, new, |_, new| question([None, Some(new)])),
            [None, None] => return,
        };

        for (when, answer) in explored.answers {
            for found in answer.found {
                self.found.entry(identity(&found.difference)).or_insert((found, when.clone()));
            }
            self.context.extend(answer.context);
            for (place, reason) in answer.omissions {
                self.omissions.insert(reason, place);
            }
        }
        for reason in explored.untried {
            self.omissions
                .insert(format!("not every start of {subject} was tried: {reason}"), None);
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
            let span = provenance.and_then(|it| it.remote_call).unwrap_or(span);

            let file = workspace.sources().get(span.file);
            let number = file.position(span.start).line;
            Some(Line { file: workspace.shown(&file.path), number, side })
        };

        let mut changes = Vec::new();
        for (Found { difference, place, doubt }, when) in self.found.into_values() {
            let when = if when == When::default() { None } else { Some(when) };
            changes.push(Change { difference, when, place: line(place), doubt });
        }

        let uncompared = self.omissions.into_iter();
        let uncompared = uncompared
            .map(|(reason, place)| Uncompared { reason, place: place.and_then(&mut line) })
            .collect();
        Compared { name, history, changes, context: self.context.into_iter().collect(), uncompared }
    }
}

/// A wait that is lost in two starts is one change, by whichever way it led in each.
fn identity(difference: &Difference) -> Difference {
    let mut identity = difference.clone();
    if let Difference::WaitRemoved(wait) = &mut identity {
        wait.through = None;
    }
    identity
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
