//! Scripts that start badly.

pub(super) mod awaited;
mod background_output;
mod never_ends;

use super::{Lint, sync};
use crate::diagnostic::Code;

pub(super) const LINTS: &[Lint] = &[
    Lint { codes: sync::CODES, check: sync::check_sync },
    Lint { codes: &[Code::NeverEnds], check: never_ends::check },
    Lint { codes: &[Code::BackgroundOutput], check: background_output::check },
];
