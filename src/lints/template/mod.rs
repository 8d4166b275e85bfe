//! What the provider or Coder refuses in any template, with or without rules.

pub(super) mod invalid_script;

use super::Lint;
use crate::diagnostic::Code;

pub(super) const LINTS: &[Lint] =
    &[Lint { codes: &[Code::InvalidScript], check: invalid_script::check }];
