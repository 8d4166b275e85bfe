//! The language server: a thin adapter over `check`.

mod actions;
mod client;
mod documents;
mod findings;
mod hover;
mod project;
mod queries;
mod server;
mod text;
mod transport;
mod uri;

use std::io::{
    BufWriter, {self},
};
use std::sync::mpsc;

use crate::workspace::{Settings, Workspace};
use project::Project;
use server::Server;

/// Serves standard input and output until the client leaves. Returns whether it asked for a shutdown first.
pub fn serve(workspace: Workspace, settings: Settings) -> bool {
    // Reading on another thread shows which edits are already out of date.
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        transport::Messages::new(io::stdin().lock()).try_for_each(|one| sender.send(one).ok())
    });
    let mut server =
        Server::new(Project::new(workspace, settings), BufWriter::new(io::stdout().lock()));
    loop {
        let next = messages
            .try_recv()
            .ok()
            .or_else(|| server.publish().ok().and_then(|()| messages.recv().ok()));
        let Some(message) = next else { break };
        if !server.receive(message).is_ok_and(|flow| flow.is_continue()) {
            break;
        }
    }
    server.is_shut_down()
}
