//! `orderlint explain`, and codes as arguments.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Args, Command};

use super::{Outcome, Session, Status, print};
use crate::diagnostic::Code;
use crate::report::explanation;

#[derive(Args)]
pub struct Arguments {
    /// The code to explain, such as unknown-selector. Without one, all are listed
    #[arg(value_parser = CodeParser, hide_possible_values = true)]
    code: Option<Code>,
}

pub fn run(session: &Session, arguments: Arguments) -> Outcome<Status> {
    print(|out| match arguments.code {
        Some(code) => explanation::write(out, code, session.palette),
        None => explanation::write_list(out, session.palette),
    })?;
    Ok(Status::Clean)
}

/// Offers every code to shell completion, but answers a wrong one with the nearest name alone.
#[derive(Clone)]
pub struct CodeParser;

impl TypedValueParser for CodeParser {
    type Value = Code;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Code, clap::Error> {
        str::parse::<Code>.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Code::all().map(|code| PossibleValue::new(code.name()))))
    }
}
