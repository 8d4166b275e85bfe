//! `orderlint why`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::values::Values;
use super::{Outcome, Session, Status, graph, print};
use crate::query::Races;
use crate::report::graph::why::Question;

#[derive(Args)]
pub struct Arguments {
    /// The script, block or module that should wait, such as `coder_script.install`
    #[arg(value_name = "RUN")]
    run: String,
    /// The one that it should wait for, such as `module.git-clone`
    #[arg(value_name = "AFTER")]
    after: String,
    /// The template's folder
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    #[command(flatten)]
    values: Values,
}

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let (graph, status) = graph::load(session, &arguments.folder, &arguments.values, Races::Find)?;

    let mut run = graph.find(&arguments.run)?;
    let mut after = graph.find(&arguments.after)?;
    run.part_from(&mut after)?;

    let answers = graph.why(&run.scripts, &after.scripts)?;
    let question = Question {
        workspace: &session.workspace,
        graph: &graph,
        run: &run,
        after: &after,
        palette: session.palette,
    };
    print(|out| question.write(out, &answers))?;
    Ok(status)
}
