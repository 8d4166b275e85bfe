//! The settings that an editor may send. They come from workspaces that may be a stranger's, so
//! none of them names a file or turns on the network.

use std::collections::BTreeMap;

use serde_json::Value;

pub struct Preferences {
    pub advises: bool,
    pub parameters: BTreeMap<String, String>,
}

impl Preferences {
    /// Takes the settings bare, or in a section named `orderlint`. What it does not know, it skips.
    pub fn read(settings: &Value) -> Self {
        let settings = settings.get("orderlint").unwrap_or(settings);

        let mut parameters = BTreeMap::new();
        for (name, value) in settings["parameters"].as_object().into_iter().flatten() {
            match value {
                Value::Null => None,
                Value::String(text) => parameters.insert(name.clone(), text.clone()),
                // Coder passes every value as text, and a list as JSON.
                other => parameters.insert(name.clone(), other.to_string()),
            };
        }
        Self { advises: settings["advice"] == true, parameters }
    }
}
