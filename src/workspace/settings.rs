//! What a run is asked to do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Workspace;
use crate::diagnostic::{BuildKind, Code, Diagnostic, Level, Severity};
use crate::eval::decode_yaml;
use crate::explore::Options;
use crate::source::Area;
use crate::syntax::require_utf8;
use crate::terraform::{Given, ModulePath, read_values_file};

#[derive(Clone)]
pub struct Settings {
    /// Values for variables, of which the last wins.
    pub variables: Vec<(String, Given)>,
    /// The variables that `--var` named one by one, so that a misspelled one can be pointed out.
    pub named_variables: Vec<String>,
    /// The `.orderlint.toml` that these settings come from, and the variables and parameters that it names.
    pub config: Option<ConfiguredNames>,
    /// The real paths of the files that `.orderlint.toml` took some of `variables` from.
    pub variable_files: Vec<PathBuf>,
    pub parameters: BTreeMap<String, String>,
    pub module_paths: Vec<ModulePath>,
    /// Real paths that the user named, which are readable wherever they are.
    pub named_paths: Vec<PathBuf>,
    /// Where `terraform init` keeps its files, from the template's folder.
    pub data_folder: PathBuf,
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
    pub parameters: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Levels {
    pub allowed: Vec<Code>,
    pub denied: Vec<Code>,
    pub advises: bool,
    /// From `.orderlint.toml`, where `None` hides a code. The flags win.
    pub configured: Vec<(Code, Option<Severity>)>,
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
            explores: true,
            build: None,
            levels: Levels::default(),
        }
    }
}

impl Settings {
    pub fn exploration(&self) -> Options {
        Options { explores: self.explores, build: self.build }
    }
}

impl Levels {
    pub fn shows(&self, code: Code) -> bool {
        self.severity(code, code.severity()).is_some()
    }

    pub fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        Some(Diagnostic {
            severity: self.severity(diagnostic.code, diagnostic.severity)?,
            ..diagnostic
        })
    }

    fn severity(&self, code: Code, found: Severity) -> Option<Severity> {
        match self.configured.iter().find(|level| level.0 == code) {
            _ if self.denied.contains(&code) => Some(Severity::Error),
            _ if self.allowed.contains(&code) => None,
            Some(level) => level.1,
            None => (self.advises || code.level() != Level::Advice).then_some(found),
        }
    }
}

impl Workspace {
    /// Reads a file of variables: tfvars, JSON, or the YAML map that `coder templates push` takes.
    pub fn read_variables(&self, path: &Path, area: &Area) -> Result<Vec<(String, Given)>, String> {
        let shown = path.display();
        let file = self
            .loader
            .reader
            .read(&self.directory.join(path), area)
            .map_err(|error| format!("cannot read {shown}: {error}"))?;
        let at = |error: crate::syntax::SyntaxError| {
            let position = file.position(error.span.start);
            format!("{shown}:{}:{}: {}", position.line, position.column, error.message)
        };
        if !path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            return read_values_file(self.sources(), &file).map_err(at);
        }
        require_utf8(&file).map_err(at)?;
        let values =
            decode_yaml(&file.text).map_err(|reason| format!("cannot read {shown}: {reason}"))?;
        Ok(values.into_iter().map(|(name, text)| (name, Given::Text(text))).collect())
    }
}
