//! What an editor asks about a file: which templates it concerns, and what stands, or could stand,
//! at a place in it.

mod callers;
mod complete;
mod context;
mod describe;
mod objection;
mod occurrences;
mod silence;
mod subject;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use callers::{Calls, calls_beside, check_templates, templates_of};
pub use complete::{Candidate, CandidateKind, complete};
pub use describe::{Description, Means, Relative, SelectedScript, describe};
pub use occurrences::{Occurrence, Occurrences, Symbol, occurrences, symbol_at};
pub use silence::{indentation, places_for_comment};
pub use subject::definitions;

use crate::coder::Build;
use crate::diagnostic::When;
use crate::explore::Explorer;
use crate::source::{FileId, Span};
use crate::terraform::{NodeId, Tree};
use crate::workspace::{Configs, Settings, Workspace};

/// A place in an unsaved file.
pub struct Cursor<'a> {
    /// The real path of the file.
    pub file: &'a Path,
    /// The file's buffer, after any byte order mark.
    pub text: &'a str,
    pub offset: usize,
    /// The folders of the templates that the file concerns.
    pub templates: &'a BTreeSet<PathBuf>,
}

/// One template that has the cursor's file.
struct View<'a, 't> {
    explorer: &'a Explorer<'t>,
    /// The module calls that read the file.
    nodes: Vec<NodeId>,
    /// The cursor, as an empty span.
    at: Span,
}

impl Cursor<'_> {
    fn is_json(&self) -> bool {
        self.file.extension().is_some_and(|extension| extension == "json")
    }
}

impl<'t> View<'_, 't> {
    fn tree(&self) -> &'t Tree {
        self.explorer.template.tree()
    }
}

/// Asks a question of the default build, and then of each that could answer it differently.
fn in_every_build<T>(explorer: &Explorer, question: impl Fn(&Build) -> T) -> Vec<(When, T)> {
    let first = Rc::new(explorer.ask(explorer.base_when.clone(), &question));
    let trials = explorer.explore(first, question).trials.into_iter().filter_map(Rc::into_inner);
    trials.map(|trial| (trial.when, trial.answer)).collect()
}

/// Visits each template that has the file. Of a broken block, the items that parse are kept.
fn each_view(
    workspace: &mut Workspace,
    cursor: &Cursor,
    flags: &Settings,
    mut visit: impl FnMut(&View),
) {
    let mut folders: Vec<&Path> = cursor.templates.iter().map(PathBuf::as_path).collect();
    if folders.is_empty() {
        // An excluded file concerns no template, and is still worth finding one's way in.
        folders.extend(cursor.file.parent());
    }

    workspace.loader.salvage(Some(cursor.file));
    for folder in folders {
        explore(workspace, folder, flags, |explorer| {
            if let Some((file, nodes)) =
                readers_of(workspace, explorer.template.tree(), cursor.file)
            {
                let at = Span::new(file, cursor.offset..cursor.offset);
                visit(&View { explorer, nodes, at });
            }
        });
    }
    workspace.loader.salvage(None);
}

fn explore(workspace: &Workspace, folder: &Path, flags: &Settings, visit: impl FnOnce(&Explorer)) {
    let settings = Configs::new(workspace, flags).settings_or_flags(folder);
    let tree = workspace.load_tree(folder, &settings);
    let (template, _) = workspace.open(&tree, &settings);
    visit(&Explorer::new(&template, settings.exploration()));
}

/// The id by which a tree first reads the file at a real path, and the nodes that do so.
fn readers_of(workspace: &Workspace, tree: &Tree, real: &Path) -> Option<(FileId, Vec<NodeId>)> {
    let mut files = tree.modules().flat_map(|(_, module)| &module.files);
    let file = *files.find(|&&id| workspace.sources().get(id).real == real)?;

    let readers = tree.modules().filter(|(_, module)| module.files.contains(&file));
    Some((file, readers.map(|(node, _)| node).collect()))
}
