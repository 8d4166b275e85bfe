//! `orderlint timeline`.
