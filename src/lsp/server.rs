//! The protocol's life cycle, and which message goes where.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, RequestId, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::actions;
use super::client::{Client, file_watcher};
use super::commands::Commands;
use super::findings::{ByFile, Shown};
use super::project::Project;
use super::protocol::{
    ActionParams, ChangeParams, DocumentParams, FoldersParams, Identifier, Notice, OpenedDocument,
    WatchedFilesParams, level,
};
use super::refusal::Refusal;
use super::transport::Incoming;

/// How long the server waits for a message before it looks at its own work again.
const WHILE_BUSY: Duration = Duration::from_millis(10);
const WHILE_IDLE: Duration = Duration::from_secs(1);

pub struct Server<W> {
    output: W,
    project: Project,
    commands: Commands,
    /// Present once it has asked to initialize.
    client: Option<Client>,
    is_shut_down: bool,
    published: ByFile,
    /// Something has changed since `published` was sent.
    has_news: bool,
}

impl<W: Write> Server<W> {
    pub fn new(project: Project, output: W) -> Self {
        Self {
            output,
            project,
            commands: Commands::default(),
            client: None,
            is_shut_down: false,
            published: ByFile::new(),
            has_news: false,
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    pub fn patience(&self) -> Duration {
        if self.project.is_searching() { WHILE_BUSY } else { WHILE_IDLE }
    }

    pub fn receive(&mut self, message: Incoming) -> io::Result<ControlFlow<()>> {
        match message {
            Err(malformed) => malformed.write(&mut self.output)?,
            Ok(Message::Request(request)) => self.respond(request)?,
            Ok(Message::Notification(notification)) if notification.method == "exit" => {
                self.publish_after(Project::finish_searching)?;
                return Ok(ControlFlow::Break(()));
            }
            Ok(Message::Notification(notification)) => self.heed(notification)?,
            Ok(Message::Response(_)) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Does what is left to do while no message waits.
    pub fn catch_up(&mut self) -> io::Result<()> {
        if self.is_shut_down {
            return Ok(());
        }

        self.has_news |= self.project.look_at_cache();
        self.publish_after(Project::advance_search)?;
        self.send_notices()
    }

    fn send_notices(&mut self) -> io::Result<()> {
        let notices = self.guarded(|server| server.commands.take_notices(&mut server.project));
        for notice in notices.unwrap_or_default() {
            self.send(Notification::new("window/showMessage".into(), notice))?;
        }
        Ok(())
    }

    /// What is known goes out first, so that it need not wait for the search or compete with it.
    fn publish_after(&mut self, search: fn(&mut Project) -> bool) -> io::Result<()> {
        self.publish()?;
        match self.guarded(|server| search(&mut server.project)) {
            Ok(has_changed) => {
                self.has_news |= has_changed;
                self.publish()
            }
            Err(fault) => self.send_changes(self.failures(&fault)),
        }
    }

    fn publish(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.has_news) {
            return Ok(());
        }
        let found = self.guarded(|server| server.project.findings());
        self.send_changes(found.unwrap_or_else(|fault| self.failures(&fault)))
    }

    fn failures(&self, fault: &Refusal) -> ByFile {
        let failure = Shown::failure(&fault.to_string());
        let documents = self.project.documents.open.iter();
        documents.map(|document| (document.uri.clone(), vec![failure.clone()])).collect()
    }

    /// Sends the diagnostics that changed. An edited file always gets its own, for its new version.
    fn send_changes(&mut self, mut found: ByFile) -> io::Result<()> {
        let old = std::mem::take(&mut self.published);
        let documents = &mut self.project.documents;
        for uri in old.keys().chain(documents.open.iter().map(|document| &document.uri)) {
            found.entry(uri.clone()).or_default();
        }

        for (uri, findings) in &found {
            let document = documents.get(uri);
            let is_edited = document.is_some_and(|document| document.is_edited);
            if !is_edited && old.get(uri).unwrap_or(&Vec::new()) == findings {
                continue;
            }

            let diagnostics = Vec::from_iter(findings.iter().map(|shown| &shown.diagnostic));
            let mut params = json!({"uri": uri, "diagnostics": diagnostics});
            if let Some(document) = document {
                params["version"] = document.version.into();
            }
            let notification = Notification::new("textDocument/publishDiagnostics".into(), params);
            Message::from(notification).write(&mut self.output)?;
        }

        for document in &mut documents.open {
            document.is_edited = false;
        }
        found.retain(|_, findings| !findings.is_empty());
        self.published = found;
        Ok(())
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        // Someone who is typing waits for these. A completion overtakes the check, and the others
        // overtake the search.
        match method.as_str() {
            "textDocument/completion" => {}
            "textDocument/codeAction" => self.renew_fixes(&params)?,
            "textDocument/hover" | "textDocument/definition" | "orderlint/graph" => {
                self.publish()?
            }
            _ => self.publish_after(Project::finish_searching)?,
        }

        let answer = self.guarded(|server| server.answer(&method, params)).flatten();
        self.send_notices()?;
        self.reply(id, answer)
    }

    /// Not every change on disk is reported, and an edit of text that has moved would destroy other
    /// text. So fixes are made again, from the files as they are, whenever they are asked for.
    fn renew_fixes(&mut self, params: &Value) -> io::Result<()> {
        self.publish()?;
        let Ok(params) = ActionParams::deserialize(params) else { return Ok(()) };

        let findings = actions::meant(self.published.get(&params.text_document.uri), &params);
        if findings.iter().any(|shown| shown.fix.is_some()) {
            self.project.read_again();
            self.has_news = true;
        }
        self.publish()
    }

    pub fn reply(&mut self, id: RequestId, answer: Result<Value, Refusal>) -> io::Result<()> {
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(refusal) => Response::new_err(id, refusal.code() as i32, refusal.to_string()),
        })
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let Some(client) = &self.client else {
            if method != "initialize" {
                return Err(Refusal::NotInitialized);
            }
            return self.initialize(&params);
        };
        if self.is_shut_down {
            return Err(Refusal::ShutDown);
        }

        let project = &mut self.project;
        match method {
            "initialize" => Err(Refusal::InitializedTwice),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/completion" => result(project.completion(client, read(params)?)),
            "textDocument/hover" => result(project.hover(read(params)?, client.reads_markdown)),
            "textDocument/definition" => result(project.definition(read(params)?)),
            "textDocument/codeAction" => {
                let params: ActionParams = read(params)?;
                let uri = &params.text_document.uri;
                let findings = actions::meant(self.published.get(uri), &params);
                result(project.quick_fixes(client, uri, &findings))
            }
            "textDocument/references" => result(project.references(read(params)?)),
            "textDocument/prepareRename" => result(project.prepare_rename(read(params)?)?),
            "textDocument/rename" => project.rename(client, read(params)?),
            "workspace/executeCommand" => {
                self.commands.execute(project, read(params)?)?;
                Ok(Value::Null)
            }
            "orderlint/graph" => {
                let params: DocumentParams = read(params)?;
                result(project.graph(&params.text_document.uri)?)
            }
            _ => Err(Refusal::UnknownMethod(method.into())),
        }
    }

    fn initialize(&mut self, params: &Value) -> Result<Value, Refusal> {
        if !params.is_object() {
            return Err(Refusal::InvalidParams);
        }

        let client = Client::new(params);
        self.project.documents.encoding = client.encoding;
        self.project.change_folders(client.folders.clone(), &[]);
        self.project.prefer(&params["initializationOptions"]);
        Ok(self.client.insert(client).greeting())
    }

    fn heed(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let Some(client) = &self.client else { return Ok(()) };
        if self.is_shut_down {
            return Ok(());
        }

        if method == "initialized" && client.watches_files {
            let method = "client/registerCapability".into();
            return self.send(Request::new(1.into(), method, file_watcher()));
        }
        if let Err(refusal) = self.apply(&method, params) {
            let log = Notice { level: level::ERROR, message: format!("{method}: {refusal}") };
            return self.send(Notification::new("window/logMessage".into(), log));
        }
        Ok(())
    }

    /// Applies a notification to the project.
    fn apply(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        let project = &mut self.project;
        match method {
            "textDocument/didOpen" => {
                let document = read::<DocumentParams<OpenedDocument>>(params)?.text_document;
                project.open(document.uri, document.version, document.text);
            }
            "textDocument/didChange" => {
                let ChangeParams { text_document, content_changes } = read(params)?;
                project.change(&text_document.uri, text_document.version, content_changes);
            }
            "textDocument/didClose" => {
                project.close(&read::<DocumentParams>(params)?.text_document.uri);
            }
            // Not every client watches files, and some that say so report only their own writes.
            "textDocument/didSave" => project.reread(),
            "workspace/didChangeWatchedFiles" => {
                for event in read::<WatchedFilesParams>(params)?.changes {
                    // An open file's buffer stands in for it.
                    if !event.is_edit() || project.documents.get(&event.uri).is_none() {
                        project.changed_on_disk(&event.uri);
                    }
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = read::<FoldersParams>(params)?.event;
                let uris = |all: Vec<Identifier>| {
                    all.into_iter().map(|folder| folder.uri).collect::<Vec<_>>()
                };
                project.change_folders(uris(event.added), &uris(event.removed));
            }
            "workspace/didChangeConfiguration" => project.prefer(&params["settings"]),
            _ => return Ok(()),
        }

        self.has_news = true;
        Ok(())
    }

    /// A fault of ours must not end the session, nor leave a half-updated cache behind.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T, Refusal> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        if result.is_err() {
            self.project.reread();
        }
        result.map_err(|_| Refusal::Fault)
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|_| Refusal::InvalidParams)
}

fn result(answer: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(answer).map_err(|_| Refusal::Fault)
}
