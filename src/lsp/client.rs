//! What the client can do, and what we tell it that we can.

use line_index::WideEncoding;
use serde_json::{Value, json};

use super::commands::{CAUTION, FETCH};
use super::text::Encoding;

/// The first is the one that every client knows.
const ENCODINGS: [(&str, Encoding); 3] =
    [("utf-16", Some(WideEncoding::Utf16)), ("utf-8", None), ("utf-32", Some(WideEncoding::Utf32))];

/// Read field by field, so that an oddity in a capability that we do not use refuses no client.
pub struct Client {
    pub encoding: Encoding,
    encoding_name: &'static str,
    pub reads_markdown: bool,
    pub watches_files: bool,
    pub takes_snippets: bool,
    /// An edit may name the version of its file.
    pub takes_versions: bool,
    /// An edit may ask for the user's consent.
    pub confirms_edits: bool,
    prepares_renames: bool,
    /// The URIs of its workspace folders.
    pub folders: Vec<String>,
}

impl Client {
    pub fn new(params: &Value) -> Self {
        let capabilities = &params["capabilities"];
        let known = |name: &Value| ENCODINGS.into_iter().find(|(known, _)| name == known);
        let mut encodings = items(&capabilities["general"]["positionEncodings"]);
        let (encoding_name, encoding) = encodings.find_map(known).unwrap_or(ENCODINGS[0]);
        let documents = &capabilities["textDocument"];
        let edits = &capabilities["workspace"]["workspaceEdit"];
        let mut hover_formats = items(&documents["hover"]["contentFormat"]);
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];

        let mut folders: Vec<_> = items(&params["workspaceFolders"])
            .filter_map(|folder| folder["uri"].as_str())
            .collect();
        if folders.is_empty() {
            folders.extend(params["rootUri"].as_str());
        }

        Self {
            encoding,
            encoding_name,
            takes_snippets: documents["completion"]["completionItem"]["snippetSupport"] == true,
            takes_versions: edits["documentChanges"] == true,
            confirms_edits: edits["changeAnnotationSupport"].is_object(),
            prepares_renames: documents["rename"]["prepareSupport"] == true,
            reads_markdown: hover_formats.any(|format| format == "markdown"),
            watches_files: watching["dynamicRegistration"] == true,
            folders: folders.into_iter().map(str::to_owned).collect(),
        }
    }

    /// The answer to `initialize`.
    pub fn greeting(&self) -> Value {
        let rename =
            if self.prepares_renames { json!({"prepareProvider": true}) } else { json!(true) };
        json!({
            "serverInfo": {"name": "orderlint", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding_name,
                // Whole texts: templates are small, and a lost message then spoils no later one.
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "completionProvider": {"triggerCharacters": ["\"", ".", "["]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": rename,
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
