//! A recorded start, as text, JSON and SVG.
