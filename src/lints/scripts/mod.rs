//! Scripts that start badly. Every script of every template is read for these.

mod driver;
mod lifetime;
mod subject;
mod text;

use crate::diagnostic::{Code, Diagnostic};
pub use driver::{check, unread};
use subject::Subject;

const CHECKS: &[fn(&Subject) -> Option<Diagnostic>] = &[
    text::carriage_returns,
    text::doubled_dollar,
    text::syntax_error,
    lifetime::never_ends,
    lifetime::background_output,
];

pub const CODES: &[Code] = &[
    Code::ScriptSyntax,
    Code::DoubledDollar,
    Code::NeverEnds,
    Code::BackgroundOutput,
    Code::Unchecked,
];
