//! What an editor asks about a file: which templates it concerns, and what stands, or could stand,
//! at a place in it.

mod callers;
mod complete;
mod context;
mod describe;
mod silence;
mod subject;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use callers::Calls;
pub use complete::CandidateKind;
pub use describe::{Description, Means, Relative, SelectedScript};
pub use silence::Silencer;

use crate::explore::Explorer;
use crate::source::{FileId, Span};
use crate::terraform::{NodeId, Tree};
use crate::workspace::{Configs, Settings, Workspace};

/// A place in an unsaved file.
pub struct Cursor<'a> {
    /// The real path of the file.
    pub file: &'a Path,
    /// The file's whole buffer, with any byte order mark.
    pub buffer: &'a str,
    /// Counted, as spans are, from after the byte order mark.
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
    fn text(&self) -> &str {
        self.buffer.strip_prefix('\u{feff}').unwrap_or(self.buffer)
    }

    fn is_json(&self) -> bool {
        self.file.extension().is_some_and(|extension| extension == "json")
    }
}

impl<'t> View<'_, 't> {
    fn tree(&self) -> &'t Tree {
        self.explorer.template.tree()
    }
}

impl Workspace {
    /// Visits each template that has the file. Of a broken block, the items that parse are kept.
    fn each_view(&mut self, cursor: &Cursor, flags: &Settings, mut visit: impl FnMut(&View)) {
        let mut folders: Vec<&Path> = cursor.templates.iter().map(PathBuf::as_path).collect();
        if folders.is_empty() {
            // An excluded file concerns no template, and is still worth finding one's way in.
            folders.extend(cursor.file.parent());
        }

        self.loader.salvage(Some(cursor.file));
        for folder in folders {
            let settings = Configs::new(self, flags).settings_or_flags(folder);
            let tree = self.load_tree(folder, &settings);
            let Some((file, nodes)) = self.readers_of(&tree, cursor.file) else { continue };

            let (template, _) = self.open(&tree, &settings);
            let explorer = Explorer::new(&template, settings.exploration());
            let at = Span::new(file, cursor.offset..cursor.offset);
            visit(&View { explorer: &explorer, nodes, at });
        }
        self.loader.salvage(None);
    }

    /// The id by which a tree first reads the file at a real path, and the nodes that do so.
    fn readers_of(&self, tree: &Tree, real: &Path) -> Option<(FileId, Vec<NodeId>)> {
        let mut files = tree.modules().flat_map(|(_, module)| &module.files);
        let file = *files.find(|&&id| self.sources().get(id).real == real)?;

        let readers = tree.modules().filter(|(_, module)| module.files.contains(&file));
        Some((file, readers.map(|(node, _)| node).collect()))
    }
}
