//! Scripts that start badly. Every script of every template is read for these.

mod driver;
mod lifetime;
mod subject;
mod text;

use super::{Lint, sync};
use crate::diagnostic::{Code, Diagnostic};
use subject::Subject;

const CHECKS: &[fn(&Subject) -> Option<Diagnostic>] = &[
    text::carriage_returns,
    text::doubled_dollar,
    text::syntax_error,
    lifetime::never_ends,
    lifetime::background_output,
];

pub(super) const LINTS: &[Lint] = &[
    Lint { codes: sync::CODES, check: sync::check_sync },
    // It also counts the scripts, which every report says.
    Lint { codes: CODES, check: driver::check },
    Lint { codes: &[Code::MissingOrder, Code::LockContention], check: driver::unread },
];

const CODES: &[Code] = &[
    Code::ScriptSyntax,
    Code::DoubledDollar,
    Code::NeverEnds,
    Code::BackgroundOutput,
    Code::Unchecked,
];
