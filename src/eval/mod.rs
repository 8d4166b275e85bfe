//! Terraform's expressions, evaluated on demand and with unknowns. Knows nothing of Coder.

mod budget;
mod conditional;
mod constant;
mod context;
mod convert;
mod deferral;
mod dynamic;
mod ephemeral;
mod equality;
mod evaluator;
mod expand;
mod expression;
mod failure;
mod functions;
mod instance;
mod loops;
mod memo;
mod open;
mod operation;
mod operators;
mod output;
mod reference;
mod resource;
mod scope;
mod sensitive;
mod template;
mod traversal;
mod types;
mod value;
mod variable;

pub use constant::constant;
pub use context::Context;
pub use evaluator::{Evaluator, Provider};
pub use expand::{Expansion, Repetition};
pub use failure::{Blame, Failure, Outcome};
pub use functions::{GoRegex, decode_yaml, to_json};
pub use instance::{Condition, Instance};
pub use memo::{InputId, Memo, Reads};
pub use operation::Operation;
pub use resource::Schema;
pub use scope::Scope;
pub use types::Type;
pub use value::{Cause, Kind, Mark, Number, Shape, Text, Unknown, Value};

#[cfg(test)]
mod tests;
