//! `--since`.
