//! The protocol's life cycle, and which message goes where.

use std::io::{
    Write, {self},
};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{
    PublishDiagnosticsParams, {self as lsp},
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::actions::quick_fixes;
use super::client::{Client, file_watcher};
use super::findings::{ByFile, Shown};
use super::project::Project;
use super::transport::Malformed;

/// What a user sees in place of an answer if our own code panics.
const FAULT: &str = "orderlint failed on this input; its log has the details";

type Refusal = (ErrorCode, String);

pub struct Server<W> {
    output: W,
    project: Project,
    /// Present once it has asked to initialize.
    client: Option<Client>,
    is_shut_down: bool,
    published: ByFile,
    /// A notification came after `published` was sent.
    has_news: bool,
}

impl<W: Write> Server<W> {
    pub fn new(project: Project, output: W) -> Self {
        Self {
            output,
            project,
            client: None,
            is_shut_down: false,
            published: ByFile::new(),
            has_news: false,
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    pub fn receive(&mut self, message: Result<Message, Malformed>) -> io::Result<ControlFlow<()>> {
        match message {
            Err(malformed) => malformed.write(&mut self.output)?,
            Ok(Message::Request(request)) => self.respond(request)?,
            Ok(Message::Notification(notification)) => {
                match (notification.method.as_str(), &self.client) {
                    ("exit", _) => return self.publish().map(ControlFlow::Break),
                    (_, None) => {}
                    _ if self.is_shut_down => {}
                    ("initialized", Some(client)) if client.watches_files => {
                        self.send(Request::new(
                            1.into(),
                            "client/registerCapability".into(),
                            file_watcher(),
                        ))?;
                    }
                    (method, _) => {
                        if let Err((_, reason)) = self.notice(method, notification.params) {
                            let log = lsp::LogMessageParams::new(
                                lsp::MessageType::Error,
                                format!("{method}: {reason}"),
                            );
                            self.send(Notification::new("window/logMessage".into(), log))?;
                        }
                    }
                }
            }
            Ok(Message::Response(_)) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Sends the diagnostics that changed. An edited file always gets its own, for its new version.
    pub fn publish(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.has_news) {
            return Ok(());
        }
        let mut found = self.guarded(|server| server.project.findings()).unwrap_or_else(|| {
            let documents = self.project.documents.open.iter();
            documents.map(|document| (document.uri.clone(), vec![Shown::failure(FAULT)])).collect()
        });
        let old = std::mem::take(&mut self.published);
        let documents = &self.project.documents;
        for uri in old.keys().chain(documents.open.iter().map(|document| &document.uri)) {
            found.entry(uri.clone()).or_default();
        }
        for (uri, findings) in &found {
            let document = documents.get(uri);
            if document.is_some_and(|document| document.is_edited)
                || old.get(uri).unwrap_or(&Vec::new()) != findings
            {
                let params = PublishDiagnosticsParams {
                    uri: uri.as_str().into(),
                    version: document.map(|document| document.version),
                    diagnostics: findings.iter().map(|shown| shown.diagnostic.clone()).collect(),
                };
                Message::from(Notification::new("textDocument/publishDiagnostics".into(), params))
                    .write(&mut self.output)?;
            }
        }
        self.project.documents.open.iter_mut().for_each(|document| document.is_edited = false);
        found.retain(|_, findings| !findings.is_empty());
        self.published = found;
        Ok(())
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        // Someone who is typing waits for a completion, so it overtakes the check.
        if method != "textDocument/completion" {
            self.publish()?;
        }
        let answer = self.guarded(|server| server.answer(&method, params));
        self.send(match answer.unwrap_or_else(|| Err((ErrorCode::InternalError, FAULT.into()))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, reason)) => Response::new_err(id, code as i32, reason),
        })
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let Some(client) = &self.client else {
            return match method {
                "initialize" if params.is_object() => Ok(self.initialize(Client::new(&params))),
                "initialize" => {
                    Err((ErrorCode::InvalidParams, "the parameters must be an object".into()))
                }
                _ => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".into())),
            };
        };
        match method {
            _ if self.is_shut_down => {
                Err((ErrorCode::InvalidRequest, "only `exit` may follow `shutdown`".into()))
            }
            "initialize" => {
                Err((ErrorCode::InvalidRequest, "the server is initialized already".into()))
            }
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/completion" => result(self.project.completion(read(params)?)),
            "textDocument/hover" => {
                result(self.project.hover(read(params)?, client.reads_markdown))
            }
            "textDocument/definition" => result(self.project.definition(read(params)?)),
            "textDocument/codeAction" => {
                let params: lsp::CodeActionParams = read(params)?;
                let findings = self.published.get(params.text_document.uri.as_ref());
                result(quick_fixes(findings.map_or(&[], Vec::as_slice), &params))
            }
            _ => Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        }
    }

    fn initialize(&mut self, client: Client) -> Value {
        self.project.documents.encoding = client.encoding;
        self.project.change_folders(client.folders.clone(), &[]);
        self.client.insert(client).greeting()
    }

    fn notice(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        let project = &mut self.project;
        match method {
            "textDocument/didOpen" => {
                let document = read::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                project.open(document.uri.to_string(), document.version, document.text);
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } =
                    read(params)?;
                project.change(
                    text_document.text_document_identifier.uri.as_ref(),
                    text_document.version,
                    content_changes,
                );
            }
            "textDocument/didClose" => {
                project.close(
                    read::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri.as_ref(),
                );
            }
            // Not every client watches files, and some that say so report only their own writes.
            "textDocument/didSave" => project.reread(),
            "workspace/didChangeWatchedFiles" => {
                for change in read::<lsp::DidChangeWatchedFilesParams>(params)?.changes {
                    // An open file's buffer stands in for it.
                    if change.kind != lsp::FileChangeType::Changed
                        || project.documents.get(change.uri.as_ref()).is_none()
                    {
                        project.changed_on_disk(change.uri.as_ref());
                    }
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = read::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let [added, removed]: [Vec<_>; 2] = [event.added, event.removed]
                    .map(|all| all.iter().map(|folder| folder.uri.to_string()).collect());
                project.change_folders(added, &removed);
            }
            _ => return Ok(()),
        }
        self.has_news = true;
        Ok(())
    }

    /// A fault of ours must not end the session, nor leave a half-updated cache behind.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).inspect_err(|_| self.project.reread()).ok()
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    // The reason that serde gives may quote a file's text.
    serde_json::from_value(params)
        .map_err(|_| (ErrorCode::InvalidParams, "the parameters are not valid".into()))
}

fn result(answer: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(answer).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}
