//! Why a file or a folder cannot be read.

use std::io;

use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it lies outside the readable part of the repository")]
    Outside,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is larger than {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge,
    /// Any other cause, in words that can follow "cannot read X:".
    #[error("{0}")]
    Failed(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            return Self::Missing;
        }

        let text = error.to_string();
        let without_number = text.split(" (os error").next().unwrap_or_default();
        Self::Failed(without_number.to_lowercase())
    }
}
