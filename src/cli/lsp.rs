//! `orderlint lsp`.

use clap::Args;

use super::values::Values;
use super::{Outcome, Status};
use crate::workspace::Workspace;

#[derive(Args)]
pub struct Arguments {
    /// Talk over standard input and output, which is the only way. Some editors always pass it
    #[arg(long)]
    stdio: bool,
}

pub fn run(workspace: Workspace, _: Arguments) -> Outcome<Status> {
    let settings = Values::default().settings(&workspace)?;
    let was_shut_down = crate::lsp::serve(workspace, settings);

    // The protocol asks for 1 if the client leaves without a shutdown.
    Ok(if was_shut_down { Status::Clean } else { Status::Faults })
}
