//! Puts fixed files on the disk: all of them, or none.
//!
//! Each is written in place. A copy that took its place would lose its hard links, its owner and its
//! access list, and would be left behind by an interrupt.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::interrupt::uninterrupted;
use crate::check::Change;
use crate::source::ReadError;

/// Why a file is left as it is.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum WriteError {
    #[error("it is read-only")]
    ReadOnly,
    #[error("its folder is read-only")]
    ReadOnlyFolder,
    #[error("it has changed since it was read")]
    Changed,
    #[error("{0}")]
    Other(ReadError),
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Other(error.into())
    }
}

/// Why the changes were not made. Files are named by their real paths.
#[derive(Default)]
pub(super) struct Refusals {
    pub refused: Vec<(PathBuf, WriteError)>,
    /// The files that were written before one was refused, and could not be put back.
    pub unrestored: Vec<(PathBuf, WriteError)>,
}

/// A fix may span files, so none is written until all are known to be ready.
pub(super) fn write_all(changes: &[Change]) -> Result<(), Refusals> {
    let refusal = |change: &Change| Some((change.real.clone(), check_ready(change).err()?));
    let refused: Vec<_> = changes.iter().filter_map(refusal).collect();
    if !refused.is_empty() {
        return Err(Refusals { refused, unrestored: Vec::new() });
    }
    if changes.is_empty() { Ok(()) } else { uninterrupted(|| write_each(changes)) }
}

fn check_ready(Change { real, before, .. }: &Change) -> Result<(), WriteError> {
    // Root needs no right to write, so we ask ourselves.
    if fs::symlink_metadata(real)?.permissions().readonly() {
        return Err(WriteError::ReadOnly);
    }
    if cfg!(unix) && fs::metadata(real.parent().unwrap_or(real))?.permissions().readonly() {
        return Err(WriteError::ReadOnlyFolder);
    }
    if !holds(real, &before.bytes)? {
        return Err(WriteError::Changed);
    }
    File::options().write(true).open(real)?;
    Ok(())
}

fn write_each(changes: &[Change]) -> Result<(), Refusals> {
    let mut touched = Vec::new();
    for change in changes {
        let Change { real, before, after } = change;
        let outcome = match holds(real, &before.bytes) {
            Ok(true) => {
                touched.push(change);
                overwrite(real, &after.bytes)
            }
            // It is another name of a file that has been written.
            Ok(false) if holds(real, &after.bytes).unwrap_or(false) => Ok(()),
            Ok(false) => Err(WriteError::Changed),
            Err(error) => Err(error.into()),
        };

        if let Err(error) = outcome {
            let unrestored = touched.into_iter().filter_map(restore).collect();
            return Err(Refusals { refused: vec![(real.clone(), error)], unrestored });
        }
    }
    Ok(())
}

/// Says why if the file could not be put back.
fn restore(Change { real, before, .. }: &Change) -> Option<(PathBuf, WriteError)> {
    let error = overwrite(real, &before.bytes).err()?;
    (!holds(real, &before.bytes).unwrap_or(false)).then(|| (real.clone(), error))
}

/// The file is never emptied, so the old text still has its room if the disk turns out to be full.
fn overwrite(real: &Path, content: &[u8]) -> Result<(), WriteError> {
    let mut file = File::options().write(true).open(real)?;

    // If we are killed before the file is cut, what is left of it is only blank lines.
    let mut padded = content.to_vec();
    padded.resize(content.len().max(file.metadata()?.len() as usize), b'\n');
    let written = file.write_all(&padded);
    if padded.len() > content.len() && (written.is_ok() || starts_with(real, content)?) {
        file.set_len(content.len() as u64)?;
    }
    written?;
    drop(file);

    // A network file system may report a failure only on closing, where Rust does not pass it on.
    if holds(real, content)? { Ok(()) } else { Err(WriteError::Changed) }
}

fn holds(real: &Path, content: &[u8]) -> io::Result<bool> {
    let facts = fs::symlink_metadata(real)?;
    Ok(facts.is_file() && facts.len() == content.len() as u64 && starts_with(real, content)?)
}

fn starts_with(real: &Path, content: &[u8]) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(real)?.take(content.len() as u64).read_to_end(&mut start)?;
    Ok(start == content)
}

#[test]
fn a_file_that_changes_in_the_meantime_is_left_and_the_others_are_put_back() {
    let folder = tempfile::tempdir().unwrap();
    let version = |text: &str| crate::check::Version { bytes: text.into(), secrets: Vec::new() };
    let changes = ["a.tf", "b.tf"].map(|name| Change {
        real: folder.path().join(name),
        before: version("old"),
        after: version("fixed"),
    });
    fs::write(&changes[0].real, "old").unwrap();
    fs::write(&changes[1].real, "old, and saved again").unwrap();

    let refusals = write_each(&changes).unwrap_err();

    assert_eq!(refusals.refused, [(changes[1].real.clone(), WriteError::Changed)]);
    assert_eq!(fs::read(&changes[0].real).unwrap(), b"old");
    assert_eq!(fs::read(&changes[1].real).unwrap(), b"old, and saved again");
}
