//! How script text is read.
