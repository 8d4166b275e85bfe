//! Expressions that fail in the arguments of any template.
