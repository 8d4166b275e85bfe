//! Terraform's expressions, evaluated on demand and with unknowns. Knows nothing of Coder.

mod constant;
mod context;
mod convert;
mod evaluator;
mod expand;
mod expression;
mod failure;
mod functions;
mod memo;
mod operation;
mod operators;
mod reference;
mod scope;
mod template;
mod traversal;
mod types;
mod value;
mod variable;

pub use constant::{Constant, constant};
pub use context::Context;
pub use evaluator::{Evaluator, Provider};
pub use expand::{Condition, Expansion, Instance, Repetition};
pub use failure::{Failure, Outcome};
pub use functions::decode_yaml;
pub use memo::{InputId, Memo, Reads};
pub use operation::Operation;
pub use scope::Scope;
pub use types::Type;
pub use value::{Cause, Kind, Mark, Number, Shape, Text, Unknown, Value};

#[cfg(test)]
mod tests;
