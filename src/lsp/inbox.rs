//! The client's messages. Reading ahead on another thread shows which of them are out of date.

use std::collections::VecDeque;
use std::io::{self, StdinLock};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Request, RequestId};
use serde::Deserialize;

use super::refusal::Refusal;
use super::transport::{Incoming, Messages};

pub enum Inbox {
    /// With the messages that have come and wait for their turn.
    Threaded(Receiver<Incoming>, VecDeque<Incoming>),
    /// No thread could be started.
    Direct(Messages<StdinLock<'static>>),
}

pub enum Next {
    Message(Incoming),
    /// A request whose answer nobody would use.
    Needless(RequestId, Refusal),
    Nothing,
    Closed,
}

impl Inbox {
    pub fn open() -> Self {
        let (sender, receiver) = mpsc::channel();
        let forward = move || {
            Messages::new(io::stdin().lock()).try_for_each(|message| sender.send(message).ok())
        };

        match thread::Builder::new().spawn(forward) {
            Ok(_) => Self::Threaded(receiver, VecDeque::new()),
            Err(_) => Self::Direct(Messages::new(io::stdin().lock())),
        }
    }

    /// Without a thread, any patience at all means waiting until a message comes.
    pub fn next(&mut self, patience: Duration) -> Next {
        let (receiver, waiting) = match self {
            Self::Threaded(receiver, waiting) => (receiver, waiting),
            Self::Direct(_) if patience.is_zero() => return Next::Nothing,
            Self::Direct(messages) => return messages.next().map_or(Next::Closed, Next::Message),
        };

        let message = match waiting.pop_front().map_or_else(|| receiver.recv_timeout(patience), Ok)
        {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => return Next::Nothing,
            Err(RecvTimeoutError::Disconnected) => return Next::Closed,
        };
        waiting.extend(receiver.try_iter());

        if let Ok(Message::Request(request)) = &message
            && let Some(reason) = waiting.iter().flatten().find_map(|later| undoes(later, request))
        {
            return Next::Needless(request.id.clone(), reason);
        }
        Next::Message(message)
    }
}

/// Why a later message leaves no use for the answer to a request.
fn undoes(later: &Message, request: &Request) -> Option<Refusal> {
    let (method, params) = match later {
        Message::Request(later) => (later.method.as_str(), &later.params),
        Message::Notification(later) => (later.method.as_str(), &later.params),
        Message::Response(_) => return None,
    };
    if method == "$/cancelRequest" {
        let id = RequestId::deserialize(&params["id"]).ok()?;
        return (id == request.id).then_some(Refusal::Cancelled);
    }

    // An editor narrows a list of completions as the user types on, so only a newer list outdates it.
    let outdating = match request.method.as_str() {
        "textDocument/completion" => "textDocument/completion",
        _ => "textDocument/didChange",
    };
    let uri = request.params["textDocument"]["uri"].as_str()?;
    (method == outdating && params["textDocument"]["uri"] == uri).then_some(Refusal::Outdated)
}

#[test]
fn a_request_is_undone_by_its_cancellation_or_by_an_edit_of_its_file() {
    use lsp_server::Notification;
    use serde_json::json;

    let about = |uri: &str| json!({"textDocument": {"uri": uri}});
    let request = |method: &str| Request::new(7.into(), method.into(), about("a"));
    let undone = |method: &str, params, asked: &str| {
        undoes(&Notification::new(method.into(), params).into(), &request(asked))
    };

    let hover = "textDocument/hover";
    assert!(matches!(undone("$/cancelRequest", json!({"id": 7}), hover), Some(Refusal::Cancelled)));
    assert!(undone("$/cancelRequest", json!({"id": "7"}), hover).is_none());
    assert!(matches!(undone("textDocument/didChange", about("a"), hover), Some(Refusal::Outdated)));
    assert!(undone("textDocument/didChange", about("b"), hover).is_none());
    assert!(undone("textDocument/didChange", about("a"), "textDocument/completion").is_none());
}
