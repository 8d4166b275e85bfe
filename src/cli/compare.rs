//! `orderlint compare`.

use clap::Args;

use super::{Outcome, Session, Status};

#[derive(Args)]
pub struct Arguments {}

pub fn run(_: &mut Session, _: Arguments) -> Outcome<Status> {
    Err("this command is not built yet".into())
}
