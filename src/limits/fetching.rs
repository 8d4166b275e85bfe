//! Limits on fetching.
