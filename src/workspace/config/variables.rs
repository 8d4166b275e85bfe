//! Files of variables that a flag or the settings name.

use std::path::Path;

use crate::eval::decode_yaml;
use crate::source::{Area, ReadError};
use crate::syntax::{SyntaxError, require_utf8};
use crate::terraform::{Given, read_values_file};
use crate::workspace::{SettingsError, Workspace};

impl Workspace {
    /// Reads tfvars, JSON, or the YAML map that `coder templates push` takes.
    pub fn read_variables(
        &self,
        path: &Path,
        area: &Area,
    ) -> Result<Vec<(String, Given)>, SettingsError> {
        let shown = path.display();
        let unreadable = |cause| SettingsError::Unreadable { path: shown.to_string(), cause };
        let file = self.reader().read(&self.directory.join(path), area).map_err(unreadable)?;

        let malformed = |error: SyntaxError| {
            let position = file.position(error.span.start);
            let place = format!("{shown}:{}:{}", position.line, position.column);
            SettingsError::Malformed { place, message: error.message }
        };
        if !file.has_extension("yaml") && !file.has_extension("yml") {
            return read_values_file(self.sources(), &file).map_err(malformed);
        }

        require_utf8(&file).map_err(malformed)?;
        let values = decode_yaml(&file.text)
            .map_err(|error| unreadable(ReadError::Failed(error.to_string())))?;
        Ok(values.into_iter().map(|(name, text)| (name, Given::Text(text))).collect())
    }
}
