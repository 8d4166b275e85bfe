//! The fixes that write rules.
