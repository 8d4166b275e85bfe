//! Order that scripts keep among themselves with `coder exp sync`, and what can be wrong with it.

mod edges;
mod units;

pub use edges::edges;
