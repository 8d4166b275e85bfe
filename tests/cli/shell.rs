//! How script text is read.

#[cfg(all(feature = "dev", target_os = "linux"))]
mod judge;
