//! The checks, and the one list of them. Knows nothing of files or terminals.

mod advice;
mod driver;
mod expressions;
mod findings;
mod module_inputs;
mod opentofu;
mod phase_fix;
mod races;
mod rules;
mod scripts;
mod survey;
mod sync;
mod template;

pub use driver::run;
pub use findings::Findings;
pub use rules::{Analysis, analyse};
pub use survey::Survey;

pub use crate::order::plan::Ordered;

use crate::diagnostic::{Code, Found};

/// A check. It runs if one of its codes is shown.
struct Lint {
    codes: &'static [Code],
    check: fn(&Survey) -> Found,
}

/// Every check beyond Coder's own, which `rules` makes while it resolves the rules.
const LINTS: &[&[Lint]] = &[
    template::LINTS,
    scripts::LINTS,
    advice::LINTS,
    &[
        Lint { codes: &[Code::Unchecked], check: opentofu::check },
        Lint { codes: module_inputs::CODES, check: module_inputs::check },
    ],
    EXPRESSIONS,
];

/// It comes last, since what it spends of a build's budget is lost to the other checks.
const EXPRESSIONS: &[Lint] =
    &[Lint { codes: &[Code::InvalidExpression], check: expressions::check }];

/// The checks of a stop build, in which Coder resolves no rule and no script of its own runs.
const STOP_LINTS: &[&[Lint]] = &[template::LINTS, EXPRESSIONS];
