//! The pieces of an address, spelled as Terraform spells them.

use std::sync::Arc;

use crate::diagnostic::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Resource,
    Data,
    Module,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    /// The block has neither `count` nor `for_each`.
    None,
    Index(u64),
    Name(Arc<str>),
    /// Stands for all instances of a block whose `count` or `for_each` is unknown.
    Unknown,
}

impl Key {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{}]", words::quote(name)),
            Self::Unknown => f.write_str("[*]"),
        }
    }
}
