#![allow(dead_code, unused_imports)]
mod diagnostic;
mod eval;
mod limits;
mod source;
mod syntax;
mod terraform;
