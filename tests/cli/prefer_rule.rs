//! The fix that replaces sync calls by rules.
