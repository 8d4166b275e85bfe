//! What an editor asks about a file: which templates it concerns, and what stands, or could stand, at a place in it.

mod callers;
mod complete;
mod context;
mod describe;
mod salvage;
mod silence;
mod subject;
mod tokens;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use callers::Calls;
pub use complete::CandidateKind;
pub use describe::{Description, Means, Relative, SelectedScript};
pub use silence::Silencer;

use crate::explore::Explorer;
use crate::source::Span;
use crate::terraform::{NodeId, Tree};
use crate::workspace::{Settings, Workspace};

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
    /// Only a part of the file is read.
    is_salvaged: bool,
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
    /// Visits each template that has the file. If the file does not parse, the parts of it that do stand in for it.
    fn each_view(&mut self, cursor: &Cursor, flags: &Settings, mut visit: impl FnMut(&View)) {
        let salvaged = (!cursor.is_json()).then(|| salvage::salvage(cursor.text())).flatten();
        let is_salvaged = salvaged.is_some();
        if let Some(salvaged) = salvaged {
            self.loader.set_buffer(cursor.file, Some(salvaged.into_bytes()));
        }
        // An excluded file concerns no template, and is still worth finding one's way in.
        let own = cursor.file.parent().filter(|_| cursor.templates.is_empty());
        for folder in cursor.templates.iter().map(PathBuf::as_path).chain(own) {
            let settings = &self.settings_for(folder, flags).unwrap_or_else(|_| flags.clone());
            let tree = self.load_tree(folder, settings);
            let mut places = Vec::new();
            for (node, module) in tree.modules() {
                let file =
                    module.files.iter().find(|&&id| self.sources().get(id).real == cursor.file);
                places.extend(
                    file.map(|&file| (node, Span::new(file, cursor.offset..cursor.offset))),
                );
            }
            let Some(&(_, at)) = places.first() else { continue };
            let nodes =
                places.iter().filter(|(_, place)| *place == at).map(|(node, _)| *node).collect();
            let (template, _) = self.open(&tree, settings);
            visit(&View {
                explorer: &Explorer::new(&template, settings.exploration()),
                nodes,
                at,
                is_salvaged,
            });
        }
        if is_salvaged {
            self.loader.set_buffer(cursor.file, Some(cursor.buffer.into()));
        }
    }
}
