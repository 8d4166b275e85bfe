//! The language server: a thin adapter over `check` and `ide`.

mod actions;
mod checks;
mod client;
mod commands;
mod documents;
mod edits;
mod findings;
mod graph;
mod hover;
mod ignore;
mod inbox;
mod job;
mod project;
mod protocol;
mod queries;
mod refusal;
mod rename;
mod search;
mod server;
mod text;
mod transport;
mod uri;

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use crate::workspace::{Settings, Workspace};
use inbox::{Inbox, Next};
use project::Project;
use server::Server;

/// Serves standard input and output until the client leaves. Returns whether it asked for a
/// shutdown first.
pub fn serve(workspace: Workspace, settings: Settings) -> bool {
    let output = BufWriter::new(io::stdout().lock());
    let mut server = Server::new(Project::new(workspace, settings), output);

    // Output that cannot be written means that the client is gone.
    _ = converse(&mut server, Inbox::open());
    server.is_shut_down()
}

fn converse(server: &mut Server<impl Write>, mut inbox: Inbox) -> io::Result<()> {
    loop {
        // Edits that are already waiting make a check of the earlier ones useless.
        let mut next = inbox.next(Duration::ZERO);
        while matches!(next, Next::Nothing) {
            server.catch_up()?;
            next = inbox.next(server.patience());
        }

        let flow = match next {
            Next::Message(message) => server.receive(message)?,
            Next::Needless(id, reason) => ControlFlow::Continue(server.reply(id, Err(reason))?),
            Next::Nothing | Next::Closed => ControlFlow::Break(()),
        };
        if flow.is_break() {
            return Ok(());
        }
    }
}
