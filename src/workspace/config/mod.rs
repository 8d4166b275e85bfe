//! Finds each template's `.orderlint.toml`, and lays the flags over it.

mod format;
pub mod idle;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::settings::ConfiguredNames;
use super::{Settings, Workspace};
use crate::source::{Area, ReadError, Span, lock};
use crate::terraform::ModulePath;
use format::{Config, Problem};

pub const CONFIG_FILE: &str = ".orderlint.toml";

/// A folder's configuration, or the message that says what is wrong with it.
type Found = Option<Result<Arc<Config>, String>>;

/// The configuration files met in one pass. It is not kept longer, so an editor never sees a stale one.
pub struct Configs<'a> {
    workspace: &'a Workspace,
    flags: &'a Settings,
    by_folder: Mutex<FxHashMap<PathBuf, Found>>,
}

impl Workspace {
    /// What the template in `folder`, a real path, is checked with: its nearest `.orderlint.toml` under `flags`.
    pub fn settings_for(&self, folder: &Path, flags: &Settings) -> Result<Settings, String> {
        Configs::new(self, flags).settings_for(folder)
    }
}

impl<'a> Configs<'a> {
    pub fn new(workspace: &'a Workspace, flags: &'a Settings) -> Self {
        Self { workspace, flags, by_folder: Mutex::default() }
    }

    pub fn settings_for(&self, folder: &Path) -> Result<Settings, String> {
        match self.upward_from(folder).next() {
            Some(config) => self.under_flags(&*config?, &self.workspace.area(folder, self.flags)),
            None => Ok(self.flags.clone()),
        }
    }

    /// Every file above a path has a say, so a configuration inside an excluded folder cannot bring it back.
    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let folder = if is_folder { Some(path) } else { path.parent() };
        let mut configs = folder.into_iter().flat_map(|folder| self.upward_from(folder)).flatten();
        configs.any(|config| config.excludes(path, is_folder))
    }

    pub fn may_exclude_in(&self, folder: &Path) -> bool {
        self.upward_from(folder).flatten().any(|config| config.exclude.is_some())
    }

    fn upward_from(&self, folder: &Path) -> impl Iterator<Item = Result<Arc<Config>, String>> {
        let top = self.workspace.repository(folder);
        let is_inside = move |above: &&Path| top.as_ref().is_none_or(|top| above.starts_with(top));
        folder.ancestors().take_while(is_inside).filter_map(|above| self.in_folder(above))
    }

    fn in_folder(&self, folder: &Path) -> Found {
        if let Some(known) = lock(&self.by_folder).get(folder) {
            return known.clone();
        }
        let path = folder.join(CONFIG_FILE);
        let exists =
            path.symlink_metadata().is_ok() || self.workspace.loader.reader.is_unsaved(&path);
        let found = exists.then(|| self.read(folder, &path).map(Arc::new));
        lock(&self.by_folder).insert(folder.to_owned(), found.clone());
        found
    }

    fn read(&self, folder: &Path, path: &Path) -> Result<Config, String> {
        let workspace = self.workspace;
        let file = (workspace.loader.reader.read(path, &workspace.area(folder, self.flags)))
            .map_err(|error| format!("cannot read {}: {error}", workspace.shown(path)))?;
        let config = Config::parse(&file, folder)
            .map_err(|Problem { span, message }| self.at(span, &message))?;
        // A variable may be sensitive in a template that this run does not look at.
        config.variables.iter().for_each(|(_, value)| workspace.sources().conceal(value.span));
        Ok(config)
    }

    fn at(&self, span: Span, message: &str) -> String {
        let file = self.workspace.sources().get(span.file);
        let position = file.position(span.start);
        format!(
            "{}:{}:{}: {message}",
            self.workspace.shown(&file.path),
            position.line,
            position.column
        )
    }

    /// The file comes with the templates, so unlike a flag it adds nothing to `area`.
    fn under_flags(&self, config: &Config, area: &Area) -> Result<Settings, String> {
        let (workspace, flags) = (self.workspace, self.flags);
        let mut settings = Settings { variables: Vec::new(), ..flags.clone() };
        for (path, span) in &config.variable_files {
            let values = workspace.read_variables(workspace.shown(path).as_ref(), area);
            settings.variables.extend(values.map_err(|message| self.at(*span, &message))?);
            settings.variable_files.extend(dunce::canonicalize(path));
        }
        settings.variables.extend(config.given_variables().chain(flags.variables.iter().cloned()));
        settings.parameters =
            config.parameters.iter().cloned().chain(flags.parameters.clone()).collect();
        settings.config = Some(ConfiguredNames {
            folder: config.folder.clone(),
            variables: config.variables.iter().map(|(name, _)| name.clone()).collect(),
            parameters: config.parameters.iter().map(|(name, _)| name.clone()).collect(),
        });
        settings.levels.configured = config.levels.clone();
        for (prefix, path, span) in &config.module_paths {
            if flags.module_paths.iter().any(|flag| flag.covers(prefix)) {
                continue;
            }
            let folder = workspace.loader.reader.resolve(path, area).map_err(|error| {
                let remedy = if error == ReadError::Outside {
                    "; only --module-path can lead there"
                } else {
                    ""
                };
                self.at(
                    *span,
                    &format!(
                        "cannot read the module path {}: {error}{remedy}",
                        workspace.shown(path)
                    ),
                )
            })?;
            settings.module_paths.push(ModulePath { prefix: prefix.clone(), folder });
        }
        Ok(settings)
    }
}
