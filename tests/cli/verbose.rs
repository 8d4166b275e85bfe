//! `--verbose`.
