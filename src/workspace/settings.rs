//! What a run is asked to do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::diagnostic::{BuildKind, Code, Diagnostic, Level, Severity};
use crate::explore::Options;
use crate::source::ReadError;
use crate::terraform::{Given, ModulePath};

#[derive(Clone)]
pub struct Settings {
    /// Values for variables, of which the last wins.
    pub variables: Vec<(String, Given)>,
    /// The variables that `--var` named one by one, so that a misspelled one can be pointed out.
    pub named_variables: Vec<String>,
    /// The `.orderlint.toml` that these settings come from, and the names that it gives values to.
    pub config: Option<ConfiguredNames>,
    /// The real paths of the files that `.orderlint.toml` took some of `variables` from.
    pub variable_files: Vec<PathBuf>,
    pub parameters: BTreeMap<String, String>,
    pub module_paths: Vec<ModulePath>,
    /// Real paths that the user named, which are readable wherever they are.
    pub named_paths: Vec<PathBuf>,
    /// Where `terraform init` keeps its files, from the template's folder.
    pub data_folder: PathBuf,
    /// The files that the staged change deletes count as named. A hook is not told of them.
    pub with_deleted: bool,
    pub explores: bool,
    /// The one kind of build to check, if not all.
    pub build: Option<BuildKind>,
    pub levels: Levels,
}

#[derive(Clone)]
pub struct ConfiguredNames {
    /// The real path of the file's folder.
    pub folder: PathBuf,
    pub variables: Vec<String>,
    /// Without those that a flag sets too.
    pub parameters: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Levels {
    pub allowed: Vec<Code>,
    pub denied: Vec<Code>,
    pub advises: bool,
    /// From `.orderlint.toml`, where `None` hides a code. The flags win.
    pub configured: Vec<(Code, Option<Severity>)>,
}

/// What is wrong with `.orderlint.toml`, or with a file of variables. Paths and places are spelled
/// as reports show them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: ReadError },
    #[error("cannot read the module path {path}: {cause}{}", way_out(cause))]
    UnreadableModules { path: String, cause: ReadError },
    #[error("{place}: {message}")]
    Malformed { place: String, message: String },
    /// The fault is in something that `.orderlint.toml` names at `place`.
    #[error("{place}: {cause}")]
    Named { place: String, cause: Box<SettingsError> },
}

fn way_out(cause: &ReadError) -> &'static str {
    if *cause == ReadError::Outside { "; only --module-path can lead there" } else { "" }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            variables: Vec::new(),
            named_variables: Vec::new(),
            config: None,
            variable_files: Vec::new(),
            parameters: BTreeMap::new(),
            module_paths: Vec::new(),
            named_paths: Vec::new(),
            data_folder: ".terraform".into(),
            with_deleted: false,
            explores: true,
            build: None,
            levels: Levels::default(),
        }
    }
}

impl Settings {
    /// Whether a flag gives one of `parameters` its value, and not `.orderlint.toml`.
    pub fn is_flagged_parameter(&self, name: &str) -> bool {
        self.config.as_ref().is_none_or(|config| !config.parameters.contains(name))
    }

    pub fn exploration(&self) -> Options {
        Options { explores: self.explores, build: self.build }
    }
}

impl Levels {
    pub fn shows(&self, code: Code) -> bool {
        self.severity(code, code.severity()).is_some()
    }

    /// The finding at its level, unless that hides it.
    pub fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        let severity = self.severity(diagnostic.code, diagnostic.severity)?;
        Some(Diagnostic { severity, ..diagnostic })
    }

    fn severity(&self, code: Code, found: Severity) -> Option<Severity> {
        if self.denied.contains(&code) {
            return Some(Severity::Error);
        }
        if self.allowed.contains(&code) {
            return None;
        }
        if let Some((_, level)) = self.configured.iter().find(|(named, _)| *named == code) {
            return *level;
        }
        if code.level() == Level::Advice && !self.advises {
            return None;
        }
        Some(found)
    }
}
