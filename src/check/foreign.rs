//! A fault inside a downloaded module is shown in the user's own file.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Label, Severity};
use crate::source::{FileId, Sources, Span};
use crate::terraform::{Provenance, Tree};

/// Says which files belong to modules that the user does not edit here.
pub struct Foreign<'a> {
    tree: &'a Tree,
    sources: &'a Sources,
    known: FxHashMap<FileId, Option<&'a Provenance>>,
}

impl<'a> Foreign<'a> {
    pub fn new(tree: &'a Tree, sources: &'a Sources) -> Self {
        Self { tree, sources, known: FxHashMap::default() }
    }

    /// Where the module that holds `span` comes from, unless it is the user's own.
    pub fn provenance(&mut self, span: Span) -> Option<&'a Provenance> {
        let tree = self.tree;
        *self.known.entry(span.file).or_insert_with(|| {
            let path = &self.sources.get(span.file).path;
            // Of the modules whose folder holds the file, the deepest owns it, and the user's own wins a tie.
            let holders = tree.modules().filter(|(_, module)| {
                module.files.contains(&span.file)
                    || (module.folder.is_absolute() && path.starts_with(&module.folder))
            });
            let (owner, _) = holders.max_by_key(|(id, module)| {
                (
                    module.files.contains(&span.file),
                    module.folder.as_os_str().len(),
                    tree.node(*id).provenance.foreign_call.is_none(),
                    std::cmp::Reverse(*id),
                )
            })?;
            Some(&tree.node(owner).provenance)
                .filter(|provenance| provenance.foreign_call.is_some())
        })
    }

    /// The release that a floating version is taken to mean, if `span` is in its facts.
    fn assumed(&self, span: Span) -> Option<&'a str> {
        let mut holders =
            self.tree.modules().filter(|(_, module)| module.files.contains(&span.file));
        holders.find_map(|(id, _)| self.tree.node(id).provenance.assumed.as_deref())
    }

    fn is_catalogued(&mut self, span: Span) -> bool {
        self.provenance(span).is_some_and(|provenance| provenance.is_catalogued)
    }
}

pub(super) fn bring_home(
    tree: &Tree,
    sources: &Sources,
    mut diagnostics: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    if tree.nodes().all(|(_, node)| node.provenance.foreign_call.is_none()) {
        return diagnostics;
    }
    let mut foreign = Foreign::new(tree, sources);
    for diagnostic in &mut diagnostics {
        // Another release may take the input that this one refuses.
        if (diagnostic.code, diagnostic.severity) == (Code::InvalidExpression, Severity::Error) {
            let mut spans =
                diagnostic.related.iter().map(|label| label.span).chain([diagnostic.span]);
            if let Some(release) = spans.find_map(|span| foreign.assumed(span)) {
                *diagnostic = diagnostic.clone().assuming(release);
            }
        }
        if let Some(call) =
            foreign.provenance(diagnostic.span).and_then(|provenance| provenance.foreign_call)
        {
            let own = diagnostic
                .related
                .iter()
                .position(|label| foreign.provenance(label.span).is_none());
            let own = own.map_or_else(
                || Label::new(call, "in this module"),
                |index| diagnostic.related.remove(index),
            );
            let inside =
                Label::new(std::mem::replace(&mut diagnostic.span, own.span), "inside the module");
            diagnostic.label = own.message;
            diagnostic.subject.get_or_insert(inside.span);
            diagnostic.related.insert(0, inside);
        }
        // The catalogue has no text to show, and its spans are the same for every template.
        diagnostic.related.retain(|label| !foreign.is_catalogued(label.span));
        diagnostic.subject.take_if(|subject| foreign.is_catalogued(*subject));
        diagnostic
            .fix
            .take_if(|fix| fix.edits.iter().any(|edit| foreign.provenance(edit.span).is_some()));
    }
    diagnostics
}
