//! What refers to what, as it is written.
