//! Values in `.orderlint.toml` that no template takes. A misspelled name would otherwise go
//! unnoticed.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::CONFIG_FILE;
use crate::coder::Build;
use crate::workspace::{ConfiguredNames, Selection, Workspace};

/// The names in one file that a template does not declare.
pub struct IdleNames(ConfiguredNames);

impl IdleNames {
    pub fn new(build: &Build, mut names: ConfiguredNames) -> Self {
        let root = build.template.tree().root();
        names
            .variables
            .retain(|name| !root.may_declare(name) && !root.variables.contains_key(name));

        if !names.parameters.is_empty() {
            match build.parameter_names() {
                Some(declared) => names.parameters.retain(|name| !declared.contains(name)),
                None => names.parameters.clear(),
            }
        }
        Self(names)
    }
}

/// A file serves many templates, so a name is idle only if all were checked and none has it.
pub fn idle_name_notices<'a>(
    workspace: &Workspace,
    selection: &Selection,
    templates: impl Iterator<Item = &'a IdleNames>,
) -> Vec<String> {
    let mut by_folder: BTreeMap<&Path, ConfiguredNames> = BTreeMap::new();
    for IdleNames(names) in templates.filter(|idle| selection.has_searched(&idle.0.folder)) {
        let common = by_folder.entry(&names.folder).or_insert_with(|| names.clone());
        keep_common(&mut common.variables, &names.variables);
        keep_common(&mut common.parameters, &names.parameters);
    }

    let mut notices = Vec::new();
    for (folder, idle) in by_folder {
        let file = workspace.shown(&folder.join(CONFIG_FILE));
        for (kind, names) in [("variable", idle.variables), ("parameter", idle.parameters)] {
            for name in names {
                notices.push(format!(
                    "{file} sets the {kind} `{name}`, which none of its templates has"
                ));
            }
        }
    }
    notices
}

fn keep_common(names: &mut Vec<String>, others: &[String]) {
    let others: FxHashSet<&String> = others.iter().collect();
    names.retain(|name| others.contains(name));
}
