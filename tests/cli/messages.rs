//! What a new user reads: help, messages and closing lines.
