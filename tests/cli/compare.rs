//! `orderlint compare`.
