//! The settings that an editor may send. They come from workspaces that may be a stranger's, so
//! none of them names a file or turns on the network.

use std::collections::BTreeMap;

use serde_json::Value;

pub struct Preferences {
    pub advises: bool,
    pub parameters: BTreeMap<String, String>,
}

impl Preferences {
    /// Takes the settings bare, or in a section named `orderlint`. `None` if they say nothing of
    /// ours: some editors send every server the settings of all.
    pub fn read(all: &Value) -> Option<Self> {
        let is_bare = all["advice"].is_boolean() || all["parameters"].is_object();
        let settings = match &all["orderlint"] {
            section if section.is_object() => section,
            _ if is_bare => all,
            _ => return None,
        };

        let mut parameters = BTreeMap::new();
        for (name, value) in settings["parameters"].as_object().into_iter().flatten() {
            match value {
                Value::Null => None,
                Value::String(text) => parameters.insert(name.clone(), text.clone()),
                // Coder passes every value as text, and a list as JSON.
                other => parameters.insert(name.clone(), other.to_string()),
            };
        }
        Some(Self { advises: settings["advice"] == true, parameters })
    }
}
