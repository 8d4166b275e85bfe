//! Values from flags and `.orderlint.toml` that no template takes. A misspelled name would otherwise
//! go unnoticed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::Report;
use crate::coder::Build;
use crate::workspace::{CONFIG_FILE, Selection, Settings, Workspace};

/// The names that a template is given and does not declare. They are filed under the folder of the
/// settings file that gives them, or under `None` for the flags.
pub type IdleNames = BTreeMap<Option<PathBuf>, BTreeSet<(Kind, String)>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Variable,
    Parameter,
}

pub fn names(build: &Build, settings: &Settings) -> IdleNames {
    let root = build.template.tree().root();
    let declared = if settings.parameters.is_empty() { None } else { build.parameter_names() };
    let idle = |variables: &[String], parameters: Vec<&String>| {
        let variables = variables
            .iter()
            .filter(|name| !root.may_declare(name) && !root.variables.contains_key(*name));
        let parameters = parameters
            .into_iter()
            .filter(|name| declared.as_ref().is_some_and(|declared| !declared.contains(*name)));

        let variables = variables.map(|name| (Kind::Variable, name.clone()));
        variables.chain(parameters.map(|name| (Kind::Parameter, name.clone()))).collect()
    };

    let (flagged, configured) =
        settings.parameters.keys().partition(|name| settings.is_flagged_parameter(name));
    let mut names = IdleNames::from([(None, idle(&settings.named_variables, flagged))]);
    if let Some(config) = &settings.config {
        names.insert(Some(config.folder.clone()), idle(&config.variables, configured));
    }
    names
}

/// Flags and files serve many templates, so a name is idle only if all were checked and none has it.
pub fn add_notices<'a>(
    workspace: &Workspace,
    selection: &Selection,
    templates: impl Iterator<Item = &'a IdleNames>,
    report: &mut Report,
) {
    let mut everywhere = IdleNames::new();
    for (folder, names) in templates.flatten() {
        let common = everywhere.entry(folder.clone()).or_insert_with(|| names.clone());
        common.retain(|name| names.contains(name));
    }
    everywhere.retain(|folder, _| folder.as_ref().is_none_or(|top| selection.has_searched(top)));

    for (folder, names) in everywhere {
        let file = folder.map(|folder| workspace.shown(&folder.join(CONFIG_FILE)));
        for (kind, name) in names {
            let (noun, flag) = match kind {
                Kind::Variable => ("variable", format!("--var {name}")),
                Kind::Parameter => ("parameter", format!("--param {name}")),
            };
            report.notices.push(match &file {
                Some(file) => {
                    format!("{file} sets the {noun} `{name}`, which none of its templates has")
                }
                None => format!("{flag} names nothing in the templates that were checked"),
            });
            // It may be a sensitive variable's name, misspelled.
            report.secret_flags.extend((file.is_none() && kind == Kind::Variable).then_some(flag));
        }
    }
}
