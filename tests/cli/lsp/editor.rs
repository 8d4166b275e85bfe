//! A client of the language server.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{Project, command, text};

pub struct Editor<'a> {
    project: &'a Project,
    server: Child,
    messages: Receiver<Value>,
    texts: BTreeMap<String, String>,
    /// All that the server has sent.
    pub received: Vec<Value>,
    counter: i64,
}

pub fn framed(body: impl ToString) -> String {
    let body = body.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

impl<'a> Editor<'a> {
    pub fn spawn(project: &'a Project) -> Self {
        Self::spawn_in(project, &[])
    }

    pub fn spawn_in(project: &'a Project, environment: &[(&str, &str)]) -> Self {
        let mut command = command(&std::env::temp_dir(), &["lsp", "--stdio"]);
        command
            .env("ORDERLINT_CACHE_DIR", project.path(".cache"))
            .envs(environment.iter().copied());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let length: usize =
                    header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
                let mut body = vec![0; length + 2];
                output.read_exact(&mut body).unwrap();
                _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        Self { project, server, messages, texts: BTreeMap::new(), received: Vec::new(), counter: 0 }
    }

    pub fn start(project: &'a Project) -> Self {
        Self::with(
            project,
            &[""],
            json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}),
        )
    }

    pub fn with(project: &'a Project, folders: &[&str], capabilities: Value) -> Self {
        let mut editor = Self::spawn(project);
        let folders: Vec<_> =
            folders.iter().map(|name| json!({"uri": editor.uri(name), "name": name})).collect();
        editor
            .ask("initialize", json!({"capabilities": capabilities, "workspaceFolders": folders}));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');
        let path = self.project.path(name).to_str().unwrap().replace('\\', "/");
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(framed(json!({"jsonrpc": "2.0", "method": method, "params": params})));
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        self.write(framed(
            json!({"jsonrpc": "2.0", "id": self.counter, "method": method, "params": params}),
        ));
        loop {
            let message = self
                .messages
                .recv_timeout(Duration::from_secs(120))
                .expect("the server does not answer");
            self.received.push(message.clone());
            if message["id"] == self.counter && message["method"].is_null() {
                return message;
            }
        }
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// Waits until all that was sent is dealt with.
    pub fn wait(&mut self) {
        assert_eq!(self.request("test/wait", Value::Null)["error"]["code"], -32601);
    }

    /// Waits, and asks nothing, until the server sends a message that has `text`.
    pub fn wait_for(&mut self, text: &str) -> Value {
        loop {
            if let Some(found) = self.received.iter().find(|sent| sent.to_string().contains(text)) {
                return found.clone();
            }
            let message = self.messages.recv_timeout(Duration::from_secs(120));
            self.received
                .push(message.unwrap_or_else(|_| panic!("no {text}: {:?}", self.received)));
        }
    }

    pub fn exit_status(mut self) -> i32 {
        self.server.wait().unwrap().code().unwrap()
    }

    pub fn open(&mut self, name: &str) {
        self.edit(name, &std::fs::read_to_string(self.project.path(name)).unwrap());
    }

    /// Gives a file an unsaved text, and opens it if need be.
    pub fn edit(&mut self, name: &str, content: &str) {
        self.counter += 1;
        let (uri, version) = (self.uri(name), self.counter);
        if self.texts.insert(name.into(), content.into()).is_none() {
            let document =
                json!({"uri": uri, "languageId": "terraform", "version": version, "text": content});
            return self.notify("textDocument/didOpen", json!({"textDocument": document}));
        }

        let document = json!({"uri": uri, "version": version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": content}]});
        self.notify("textDocument/didChange", params);
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.wait();
        let uri = self.uri(name);
        let last = self.received.iter().rfind(|message| message["params"]["uri"] == uri);
        last.map_or_else(Vec::new, |last| last["params"]["diagnostics"].as_array().unwrap().clone())
    }

    pub fn codes(&mut self, name: &str) -> Vec<String> {
        self.diagnostics(name).iter().map(|found| text(&found["code"]).to_owned()).collect()
    }

    /// What the user has been told so far.
    pub fn messages(&mut self) -> Vec<String> {
        self.wait();
        let shown = self.received.iter().filter(|sent| sent["method"] == "window/showMessage");
        shown.map(|sent| text(&sent["params"]["message"]).to_owned()).collect()
    }

    pub fn ask_at(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let place = self.place(name, marked);
        self.ask(&format!("textDocument/{method}"), place)
    }

    /// Gives a file the text without its `|`, and returns the place where that stood.
    pub fn place(&mut self, name: &str, marked: &str) -> Value {
        let (before, after) = marked.split_once('|').unwrap();
        self.edit(name, &[before, after].concat());
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        json!({"textDocument": {"uri": self.uri(name)}, "position": position})
    }

    /// The actions for the first diagnostic of a file.
    pub fn actions(&mut self, name: &str) -> Vec<Value> {
        self.actions_for(name, 0)
    }

    pub fn actions_for(&mut self, name: &str, index: usize) -> Vec<Value> {
        let at = self.diagnostics(name)[index]["range"]["start"].clone();
        let params = json!({
            "textDocument": {"uri": self.uri(name)},
            "range": {"start": at, "end": at},
            "context": {"diagnostics": []},
        });
        self.ask("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    pub fn apply_action(&mut self, name: &str, action: &Value) -> String {
        let edits = action["edit"]["changes"][self.uri(name)].as_array();
        self.apply(name, edits.unwrap_or_else(|| panic!("no edit of {name}: {action}")))
    }

    /// Applies edits, which are in order, and returns the new text.
    pub fn apply(&mut self, name: &str, edits: &[Value]) -> String {
        let mut units: Vec<u16> = self.texts[name].encode_utf16().collect();
        for edit in edits.iter().rev() {
            let [start, end] = ["start", "end"].map(|end| {
                let [line, character] = ["line", "character"]
                    .map(|key| edit["range"][end][key].as_u64().unwrap() as usize);
                units
                    .split_inclusive(|&unit| unit == 10)
                    .take(line)
                    .map(<[u16]>::len)
                    .sum::<usize>()
                    + character
            });
            units.splice(start..end, text(&edit["newText"]).encode_utf16());
        }
        let content = String::from_utf16(&units).unwrap();
        self.edit(name, &content);
        content
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
