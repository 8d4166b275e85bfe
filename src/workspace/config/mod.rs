//! Finds each template's `.orderlint.toml`, and lays the flags over it.

mod format;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::{ConfiguredNames, Settings, SettingsError, Workspace};
use crate::source::{Area, lock};
use crate::terraform::ModulePath;
use format::Config;

pub const CONFIG_FILE: &str = ".orderlint.toml";

/// The settings files met in one pass. It is not kept longer, so an editor never sees a stale one.
pub struct Configs<'a> {
    workspace: &'a Workspace,
    flags: &'a Settings,
    /// The file that counts for each folder, if any does.
    nearest: Mutex<FxHashMap<PathBuf, Option<Arc<ConfigFile>>>>,
}

struct ConfigFile {
    config: Result<Config, SettingsError>,
    /// The file under the flags. The files that it names are read only if a template needs them.
    settings: OnceLock<Result<Settings, SettingsError>>,
    /// The next file further up in the repository.
    above: Option<Arc<ConfigFile>>,
}

impl Workspace {
    /// What the template in `folder`, a real path, is checked with: its nearest `.orderlint.toml`
    /// under `flags`.
    pub fn settings_for(&self, folder: &Path, flags: &Settings) -> Result<Settings, SettingsError> {
        Configs::new(self, flags).settings_for(folder)
    }
}

impl<'a> Configs<'a> {
    pub fn new(workspace: &'a Workspace, flags: &'a Settings) -> Self {
        Self { workspace, flags, nearest: Mutex::default() }
    }

    pub fn settings_for(&self, folder: &Path) -> Result<Settings, SettingsError> {
        let Some(file) = self.nearest(folder) else { return Ok(self.flags.clone()) };
        let config = file.config.as_ref().map_err(SettingsError::clone)?;
        file.settings.get_or_init(|| self.under_flags(config)).clone()
    }

    /// For those who go on where the settings are at fault, and leave it to the check to say so.
    pub fn settings_or_flags(&self, folder: &Path) -> Settings {
        self.settings_for(folder).unwrap_or_else(|_| self.flags.clone())
    }

    /// Every file above a path has a say, so one inside an excluded folder cannot bring it back.
    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        self.any_above(folder, |config| config.excludes(path, is_folder))
    }

    pub fn may_exclude_in(&self, folder: &Path) -> bool {
        self.any_above(folder, |config| config.exclude.is_some())
    }

    fn any_above(&self, folder: &Path, test: impl Fn(&Config) -> bool) -> bool {
        let nearest = self.nearest(folder);
        let mut files = std::iter::successors(nearest.as_deref(), |file| file.above.as_deref());
        files.any(|file| file.config.as_ref().is_ok_and(&test))
    }

    fn nearest(&self, folder: &Path) -> Option<Arc<ConfigFile>> {
        // The lock is held while a file is read, so that threads do not each read a large one.
        self.find(folder, &mut lock(&self.nearest))
    }

    fn find(
        &self,
        folder: &Path,
        known: &mut FxHashMap<PathBuf, Option<Arc<ConfigFile>>>,
    ) -> Option<Arc<ConfigFile>> {
        if let Some(known) = known.get(folder) {
            return known.clone();
        }

        let is_top = self.workspace.repository(folder).is_some_and(|top| top == folder);
        let mut nearest = match folder.parent() {
            Some(parent) if !is_top => self.find(parent, known),
            _ => None,
        };
        if self.workspace.loader.has_hidden_entry(folder, CONFIG_FILE) {
            let config = self.read(folder);
            let file = ConfigFile { config, settings: OnceLock::new(), above: nearest };
            nearest = Some(Arc::new(file));
        }

        known.insert(folder.to_owned(), nearest.clone());
        nearest
    }

    fn read(&self, folder: &Path) -> Result<Config, SettingsError> {
        let workspace = self.workspace;
        let path = folder.join(CONFIG_FILE);
        let file = workspace
            .reader()
            .read(&path, &self.area(folder))
            .map_err(|cause| SettingsError::Unreadable { path: workspace.shown(&path), cause })?;

        let config = Config::parse(&file, folder).map_err(|mistake| SettingsError::Malformed {
            place: workspace.place(mistake.span),
            message: mistake.message,
        })?;

        // A variable may be sensitive in a template that this run does not look at.
        for (_, value) in &config.variables {
            workspace.sources().conceal(value.span);
        }
        Ok(config)
    }

    fn under_flags(&self, config: &Config) -> Result<Settings, SettingsError> {
        let workspace = self.workspace;
        let area = self.area(&config.folder);
        let named_at = |span, cause| SettingsError::Named {
            place: workspace.place(span),
            cause: Box::new(cause),
        };

        // Of several values for a name, the last wins.
        let mut settings = Settings { variables: Vec::new(), ..self.flags.clone() };
        for (path, span) in &config.variable_files {
            let values = workspace.read_variables(workspace.shown(path).as_ref(), &area);
            settings.variables.extend(values.map_err(|cause| named_at(*span, cause))?);
            settings.variable_files.extend(workspace.reader().real_path(path));
        }
        settings.variables.extend(config.given_variables());
        settings.variables.extend(self.flags.variables.iter().cloned());
        settings.parameters = config.parameters.iter().cloned().collect();
        settings.parameters.extend(self.flags.parameters.clone());

        for (prefix, path, span) in &config.module_paths {
            if !self.flags.module_paths.iter().any(|flag| flag.covers(prefix)) {
                let folder = workspace.reader().resolve(path, &area).map_err(|cause| {
                    let path = workspace.shown(path);
                    named_at(*span, SettingsError::UnreadableModules { path, cause })
                })?;
                settings.module_paths.push(ModulePath { prefix: prefix.clone(), folder });
            }
        }

        settings.levels.configured = config.levels.clone();
        let parameters = config.parameters.iter().map(|(name, _)| name.clone());
        settings.config = Some(ConfiguredNames {
            folder: config.folder.clone(),
            variables: config.variables.iter().map(|(name, _)| name.clone()).collect(),
            parameters: parameters
                .filter(|name| !self.flags.parameters.contains_key(name))
                .collect(),
        });
        Ok(settings)
    }

    /// The file comes with the templates, so unlike a flag it adds nothing to what may be read.
    fn area(&self, folder: &Path) -> Area {
        self.workspace.area(folder, self.flags)
    }
}
