//! One round: as many of some fixes as can be made together, and what they make of their files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::patch::Patches;
use crate::diagnostic::Fix;
use crate::rewrite;
use crate::source::{SourceFile, Sources};
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Round {
    /// The indexes of the fixes that are made. One that overlaps another waits for the next round.
    pub taken: Vec<usize>,
    pub files: Vec<Edited>,
    /// Some fixes were left out, because a file would not have parsed.
    pub would_break: bool,
    /// The real paths of the files that have changed since they were checked.
    pub stale: BTreeSet<PathBuf>,
}

pub(super) struct Edited {
    pub file: Arc<SourceFile>,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Round {
    pub fn new(workspace: &Workspace, fixes: &[&Fix]) -> Self {
        let sources = workspace.sources();
        let mut round = Self::default();
        let mut open: Vec<usize> = (0..fixes.len()).collect();

        // A file that cannot take all its fixes is offered only its first, and then none.
        for is_last_offer in [false, true, true] {
            let (taken, patches) = gather(workspace, fixes, &open);
            let mut spoiled = BTreeSet::new();
            let files = round.edit(workspace, patches, &mut spoiled);
            if spoiled.is_empty() {
                return Self { taken, files, ..round };
            }

            let mut offered = BTreeSet::new();
            open.retain(|&index| {
                let mut paths = paths_of(sources, fixes[index]);
                paths.retain(|path| spoiled.contains(path));
                paths.into_iter().all(|path| !is_last_offer && offered.insert(path))
            });
        }
        round
    }

    /// Adds to `spoiled` the files that cannot take their patch.
    fn edit(
        &mut self,
        workspace: &Workspace,
        patches: Patches,
        spoiled: &mut BTreeSet<PathBuf>,
    ) -> Vec<Edited> {
        let mut files = Vec::new();

        for (real, patch) in patches.0 {
            let content = workspace.loader.reader.content(&real).ok();
            let Some(before) = content.filter(|now| patch.was_read_from(now)) else {
                self.stale.insert(real.clone());
                spoiled.insert(real);
                continue;
            };

            if let Some(after) = patch.apply(&before) {
                files.push(Edited { file: patch.file, before, after });
            } else {
                self.would_break = true;
                spoiled.insert(real);
            }
        }
        files
    }
}

/// The real paths of the files that a fix edits.
pub(super) fn paths_of(sources: &Sources, fix: &Fix) -> BTreeSet<PathBuf> {
    fix.edits.iter().map(|edit| sources.get(edit.span.file).real.clone()).collect()
}

/// Those of `open` that do not overlap, and their edits.
fn gather(workspace: &Workspace, fixes: &[&Fix], open: &[usize]) -> (Vec<usize>, Patches) {
    let sources = workspace.sources();
    let mut patches = Patches::default();

    // Fixes that write rules share blocks, so their edits are derived again as one.
    let mut joint = rewrite::Joint::default();
    let (rewrites, plain): (Vec<usize>, Vec<usize>) =
        open.iter().partition(|&&index| fixes[index].rewrite.is_some());
    let mut taken = rewrites;
    taken.retain(|&index| joint.add(sources, fixes[index]));
    patches.add(sources, &joint.edits_in(sources, &|folder| workspace.loader.known_module(folder)));

    for index in plain {
        if patches.add(sources, &fixes[index].edits) {
            taken.push(index);
        }
    }
    (taken, patches)
}
