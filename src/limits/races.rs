//! Limits on the search for races.
