//! Values in `.orderlint.toml` that no template takes. A misspelled name would otherwise go unnoticed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::CONFIG_FILE;
use crate::coder::Build;
use crate::workspace::{ConfiguredNames, Selection, Workspace};

/// The names in one file that a template does not declare.
pub struct IdleNames(ConfiguredNames);

impl IdleNames {
    pub fn new(build: &Build, mut names: ConfiguredNames) -> Self {
        let root = build.template.tree().root();
        names.variables.retain(|name| !root.is_partial && !root.variables.contains_key(name));
        let declared = (!names.parameters.is_empty()).then(|| build.parameter_names()).flatten();
        names
            .parameters
            .retain(|name| declared.as_ref().is_some_and(|declared| !declared.contains(name)));
        Self(names)
    }
}

/// A file serves many templates, so a name is idle only if all of them were checked and none has it.
pub fn idle_name_notices<'a>(
    workspace: &Workspace,
    selection: &Selection,
    templates: impl Iterator<Item = &'a IdleNames>,
) -> Vec<String> {
    let mut by_folder: BTreeMap<&PathBuf, ConfiguredNames> = BTreeMap::new();
    for IdleNames(names) in templates.filter(|idle| selection.has_searched(&idle.0.folder)) {
        let common = by_folder.entry(&names.folder).or_insert_with(|| names.clone());
        common.variables.retain(|name| names.variables.contains(name));
        common.parameters.retain(|name| names.parameters.contains(name));
    }
    let notice = |folder: &Path, kind: &str, name: &str| {
        format!(
            "{} sets the {kind} `{name}`, which none of its templates has",
            workspace.shown(&folder.join(CONFIG_FILE))
        )
    };
    let mut notices = Vec::new();
    for names in by_folder.values() {
        notices.extend(names.variables.iter().map(|name| notice(&names.folder, "variable", name)));
        notices
            .extend(names.parameters.iter().map(|name| notice(&names.folder, "parameter", name)));
    }
    notices
}
