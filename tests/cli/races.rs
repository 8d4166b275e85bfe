//! Races between scripts.
