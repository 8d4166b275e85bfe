//! What a run could not have found. A comment about that may be needed in another run, so it is
//! never called unused.

use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic};
use crate::terraform::{Mode, Tree};
use crate::workspace::Settings;

pub struct Unfindable<'a> {
    settings: &'a Settings,
    /// Some builds or files were left out.
    is_narrowed: bool,
    has_unchecked: bool,
    has_opaque_module: bool,
    /// Where these are not installed, they give `unchecked`.
    has_downloaded_module: bool,
}

impl<'a> Unfindable<'a> {
    /// `found` is everything that the run found, also what will be hidden.
    pub fn new(build: &Build, settings: &'a Settings, found: &[Diagnostic]) -> Self {
        let tree = build.template.tree();
        Self {
            settings,
            is_narrowed: !settings.explores
                || settings.build.is_some()
                || has_pinned_value(build, settings)
                || is_a_module_without_callers(tree)
                || found.iter().any(|found| found.code.hides_others()),
            has_unchecked: found.iter().any(|found| found.code == Code::Unchecked),
            has_opaque_module: tree.nodes().any(|(_, node)| node.module().is_none()),
            has_downloaded_module: tree.modules().any(|(id, _)| {
                let provenance = &tree.node(id).provenance;
                provenance.remote_call.is_some() && !provenance.is_catalogued
            }),
        }
    }

    pub fn may_hide(&self, code: Code) -> bool {
        if self.is_narrowed || !self.settings.levels.shows(code) {
            return true;
        }
        if code.skips_opaque_modules() && self.has_opaque_module {
            return true;
        }
        if code == Code::Unchecked { self.has_downloaded_module } else { self.has_unchecked }
    }
}

fn has_pinned_value(build: &Build, settings: &Settings) -> bool {
    let variables = &build.template.tree().root().variables;
    if settings.variables.iter().any(|(name, _)| variables.contains_key(name)) {
        return true;
    }
    if settings.parameters.is_empty() {
        return false;
    }

    let declared = build.parameter_names();
    declared.is_none_or(|declared| settings.parameters.keys().any(|name| declared.contains(name)))
}

/// A folder that takes values and has no agent is a module, whose findings depend on callers that
/// we were not shown.
fn is_a_module_without_callers(tree: &Tree) -> bool {
    !tree.root().variables.is_empty()
        && tree
            .modules()
            .all(|(_, module)| module.of_kind(Mode::Resource, "coder_agent").next().is_none())
}
