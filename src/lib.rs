#![allow(dead_code, unused_imports)]
mod diagnostic;
mod limits;
mod source;
mod syntax;
mod terraform;
