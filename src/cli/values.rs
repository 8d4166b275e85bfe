//! The flags that give a template its values and modules, which several commands share.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use crate::diagnostic::BuildKind;
use crate::source::{Area, ReadError};
use crate::terraform::{Given, ModulePath};
use crate::workspace::{Settings, Workspace};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Values")]
pub struct Values {
    /// Set a variable, and do not try others for it
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = pair)]
    variables: Vec<(String, String)>,
    /// Read variables from a tfvars, JSON or YAML file
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    variable_files: Vec<PathBuf>,
    /// Set a coder_parameter by its `name`, and do not try others for it
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = pair)]
    parameters: Vec<(String, String)>,
    /// Read the modules whose source starts with PREFIX from DIR
    #[arg(long = "module-path", value_name = "PREFIX=DIR", value_parser = last_pair)]
    module_paths: Vec<(String, String)>,
    /// First download the modules that the templates call, from the hosts that they name
    #[arg(long)]
    fetch: bool,
    /// Look at one kind of build only
    #[arg(long, value_name = "KIND")]
    build: Option<BuildFlag>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BuildFlag {
    Start,
    Stop,
    Prebuild,
}

fn owned(pair: Option<(&str, &str)>) -> Result<(String, String), &'static str> {
    pair.filter(|(name, _)| !name.is_empty())
        .map(|(name, value)| (name.into(), value.into()))
        .ok_or("expected a name, then `=`, then a value")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    owned(text.split_once('='))
}

/// A source may have `=` in it, as in `?ref=v1`.
fn last_pair(text: &str) -> Result<(String, String), &'static str> {
    owned(text.rsplit_once('='))
}

impl Values {
    pub(super) fn fetch_if_asked(&self, session: &mut super::Session, paths: &[PathBuf]) {
        // The command itself reports flags that give no settings.
        if self.fetch
            && let Ok(flags) = self.settings(&session.workspace)
        {
            super::fetch::before_reading(&session.workspace, paths, &flags, session.color);
        }
    }

    pub fn settings(&self, workspace: &Workspace) -> Result<Settings, String> {
        let mut settings = Settings {
            parameters: self.parameters.iter().cloned().collect(),
            build: self.build(),
            ..Settings::default()
        };
        for file in &self.variable_files {
            let values = workspace.read_variables(file, &Area::default());
            settings.variables.extend(values.map_err(|error| error.to_string())?);
            settings.named_paths.extend(dunce::canonicalize(file));
        }
        for (name, text) in &self.variables {
            settings.variables.push((name.clone(), Given::Text(text.clone())));
            settings.named_variables.push(name.clone());
        }
        for (prefix, folder) in &self.module_paths {
            let real = dunce::canonicalize(folder).map_err(|error| {
                format!("cannot read the module path {folder}: {}", ReadError::from(error))
            })?;
            settings.named_paths.push(real.clone());
            settings.module_paths.push(ModulePath { prefix: prefix.clone(), folder: real });
        }
        if let Some(folder) =
            std::env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from)
        {
            // A relative one lies under each template, where a link could lead anywhere.
            settings
                .named_paths
                .extend(folder.is_absolute().then(|| dunce::canonicalize(&folder).ok()).flatten());
            settings.data_folder = folder;
        }
        Ok(settings)
    }

    fn build(&self) -> Option<BuildKind> {
        self.build.map(|kind| match kind {
            BuildFlag::Start => BuildKind::Start,
            BuildFlag::Stop => BuildKind::Stop,
            BuildFlag::Prebuild => BuildKind::Prebuild,
        })
    }

    /// These flags again, for a command that the user can run.
    pub fn repeated(&self, sensitive: &BTreeSet<String>) -> Vec<String> {
        let joined = |(name, value): &(String, String)| format!("{name}={value}");
        let flags = (self
            .variable_files
            .iter()
            .map(|file| ("--var-file", file.display().to_string())))
        .chain(self.variables.iter().map(|pair| {
            (
                "--var",
                if sensitive.contains(&pair.0) { format!("{}=...", pair.0) } else { joined(pair) },
            )
        }))
        .chain(self.parameters.iter().map(|pair| ("--param", joined(pair))))
        .chain(self.module_paths.iter().map(|pair| ("--module-path", joined(pair))))
        .chain(self.build().map(|build| ("--build", build.name().into())));
        flags.flat_map(|(flag, value)| [flag.into(), value]).collect()
    }
}
