//! `orderlint fetch` and `--fetch`, against servers on loopback.
