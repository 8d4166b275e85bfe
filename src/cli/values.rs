//! The flags that give a template its values and modules, which several commands share.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Args, Command, ValueEnum, ValueHint};

use super::{Outcome, Session, fetch};
use crate::diagnostic::BuildKind;
use crate::diagnostic::words::flag_with_value;
use crate::source::secrets::hide;
use crate::source::{Area, ReadError};
use crate::terraform::{Given, ModulePath};
use crate::workspace::{Settings, Workspace};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Values")]
pub struct Values {
    /// Set a variable, and do not try others for it
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = Pair::AtFirstSign)]
    variables: Vec<(String, String)>,
    /// Read variables from a tfvars, JSON or YAML file
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    variable_files: Vec<PathBuf>,
    /// Set a coder_parameter by its `name`, and do not try others for it
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = Pair::AtFirstSign)]
    parameters: Vec<(String, String)>,
    /// Read the modules whose source starts with PREFIX from DIR
    #[arg(long = "module-path", value_name = "PREFIX=DIR", value_parser = Pair::AtLastSign)]
    module_paths: Vec<(String, String)>,
    /// First download the modules that the templates call, from the hosts that they name
    #[arg(long)]
    pub(super) fetch: bool,
    /// Look at one kind of build only
    #[arg(long, value_name = "KIND")]
    build: Option<BuildKind>,
}

impl ValueEnum for BuildKind {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Start, Self::Stop, Self::Prebuild]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

impl Values {
    pub(super) fn fetch_if_asked(&self, session: &mut Session, paths: &[PathBuf]) {
        // The command itself reports flags that give no settings.
        if self.fetch
            && let Ok(flags) = self.settings(&session.workspace)
        {
            fetch::before_reading(&session.workspace, paths, &flags, session.color);
        }
    }

    pub fn settings(&self, workspace: &Workspace) -> Outcome<Settings> {
        let mut settings = Settings {
            parameters: self.parameters.iter().cloned().collect(),
            build: self.build,
            ..Settings::default()
        };

        for file in &self.variable_files {
            settings.variables.extend(workspace.read_variables(file, &Area::default())?);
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

        let data_folder = PathBuf::from(std::env::var_os("TF_DATA_DIR").unwrap_or_default());
        // A relative one lies under each template, where a link could lead anywhere.
        if data_folder.is_absolute() {
            settings.named_paths.extend(dunce::canonicalize(&data_folder));
        }
        if !data_folder.as_os_str().is_empty() {
            settings.data_folder = data_folder;
        }
        Ok(settings)
    }

    /// These flags again, for a command that the user can run.
    pub fn repeated(&self, secret_flags: &BTreeSet<String>) -> Vec<String> {
        let mut words = Vec::new();
        let mut add = |flag: &str, value: String| words.extend(flag_with_value(flag, value));

        for file in &self.variable_files {
            add("--var-file", file.display().to_string());
        }
        for (flag, pairs) in [("--var", &self.variables), ("--param", &self.parameters)] {
            for (name, value) in pairs {
                let is_secret = secret_flags.contains(&format!("{flag} {name}"));
                add(flag, format!("{name}={}", if is_secret { "...".into() } else { hide(value) }));
            }
        }
        for (prefix, folder) in &self.module_paths {
            add("--module-path", format!("{}={folder}", hide(prefix)));
        }
        if let Some(build) = self.build {
            add("--build", build.name().into());
        }
        words
    }
}

/// Splits `NAME=VALUE`. Unlike clap's own parsers it never quotes what it refuses, which may hold a
/// secret.
#[derive(Clone)]
enum Pair {
    AtFirstSign,
    /// A module's source may have `=` in it, as in `?ref=v1`.
    AtLastSign,
}

impl TypedValueParser for Pair {
    type Value = (String, String);

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        text: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let text = text.to_str().unwrap_or_default();
        let parts = match self {
            Self::AtFirstSign => text.split_once('='),
            Self::AtLastSign => text.rsplit_once('='),
        };
        if let Some((name, value)) = parts
            && !name.is_empty()
        {
            return Ok((name.into(), value.into()));
        }

        let flag = argument.map(ToString::to_string).unwrap_or_default();
        let message =
            format!("invalid value for '{flag}': expected a name, then `=`, then a value");
        Err(command.clone().error(ErrorKind::ValueValidation, message))
    }
}
