//! What the client can do, and what we tell it that we can.

use serde_json::{Value, json};

use super::commands::{CAUTION, FETCH};
use super::text::Encoding;

/// Read field by field, so that an oddity in a capability that we do not use refuses no client.
pub struct Client {
    pub encoding: Encoding,
    pub reads_markdown: bool,
    pub watches_files: bool,
    /// The URIs of its workspace folders.
    pub folders: Vec<String>,
}

impl Client {
    pub fn new(params: &Value) -> Self {
        let capabilities = &params["capabilities"];
        let mut encodings =
            items(&capabilities["general"]["positionEncodings"]).filter_map(Value::as_str);
        let mut hover_formats = items(&capabilities["textDocument"]["hover"]["contentFormat"]);
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];

        let mut folders: Vec<_> = items(&params["workspaceFolders"])
            .filter_map(|folder| folder["uri"].as_str())
            .collect();
        if folders.is_empty() {
            folders.extend(params["rootUri"].as_str());
        }

        Self {
            encoding: encodings.find_map(Encoding::named).unwrap_or_default(),
            reads_markdown: hover_formats.any(|format| format == "markdown"),
            watches_files: watching["dynamicRegistration"] == true,
            folders: folders.into_iter().map(str::to_owned).collect(),
        }
    }

    /// The answer to `initialize`.
    pub fn greeting(&self) -> Value {
        json!({
            "serverInfo": {"name": "orderlint", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                // Whole texts: templates are small, and a lost message then spoils no later one.
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "completionProvider": {"triggerCharacters": ["\"", ".", "["]},
                "hoverProvider": true,
                "definitionProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "executeCommandProvider": {"commands": [FETCH, CAUTION]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }
}

/// The parameters of `client/registerCapability`. A template can read a file of any name.
pub fn file_watcher() -> Value {
    json!({"registrations": [{
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": [{"globPattern": "**/*"}]},
    }]})
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
