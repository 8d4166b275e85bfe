//! Scripts that start badly.
