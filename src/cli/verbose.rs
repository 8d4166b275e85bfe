//! `--verbose`: what was read, tried and given up on, on standard error.

use std::io::{self, Write};

use log::{LevelFilter, Log, Metadata, Record};

use crate::report::text::clean;

struct Logger;

pub fn start() {
    // A program that embeds the command may have a logger of its own.
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for Logger {
    /// Other crates log too, and the HTTP client's lines would hold tokens.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().split("::").next() == Some(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            // One write, so that the lines of several threads do not mix.
            let line = format!("debug: {}\n", clean(&record.args().to_string()));
            _ = io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}
