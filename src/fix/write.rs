//! Puts fixed files on the disk: all of them, or none.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::check::Change;
use crate::source::ReadError;
use crate::workspace::on_threads;

/// Staging mostly waits for the disk, which can flush several files at once.
const STAGING_THREADS: usize = 8;

/// Why a file is left as it is.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum WriteError {
    #[error("it is read-only")]
    ReadOnly,
    #[error("its folder is read-only")]
    ReadOnlyFolder,
    #[error("cannot write to its folder: {0}")]
    Folder(io::ErrorKind),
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
    /// The files that were written before another was refused, and could not be put back.
    pub unrestored: Vec<(PathBuf, WriteError)>,
}

/// A file's new content, written beside it and ready to take its place. It holds no descriptor, so
/// any number of files can be staged.
struct Staged<'a> {
    real: &'a Path,
    old: &'a [u8],
    copy: TempPath,
}

/// A fix may span files, so no file takes its place until all are staged.
pub(super) fn write_all(changes: &[Change]) -> Result<(), Refusals> {
    let outcomes = on_threads(STAGING_THREADS, changes, |change| {
        Staged::new(&change.real, &change.before.bytes, &change.after.bytes)
    });

    let mut refusals = Refusals::default();
    let mut staged = Vec::new();
    for (change, outcome) in changes.iter().zip(outcomes) {
        match outcome {
            Ok(one) => staged.push(one),
            Err(error) => refusals.refused.push((change.real.clone(), error)),
        }
    }
    if !refusals.refused.is_empty() {
        return Err(refusals);
    }

    commit_all(changes, staged)
}

fn commit_all(changes: &[Change], staged: Vec<Staged>) -> Result<(), Refusals> {
    for (index, one) in staged.into_iter().enumerate() {
        if let Err(error) = one.commit() {
            let refused = vec![(changes[index].real.clone(), error)];
            return Err(Refusals { refused, unrestored: restore(&changes[..index]) });
        }
    }
    Ok(())
}

/// Returns the files that could not be put back.
fn restore(written: &[Change]) -> Vec<(PathBuf, WriteError)> {
    let mut unrestored = Vec::new();
    for change in written {
        let staged = Staged::new(&change.real, &change.after.bytes, &change.before.bytes);
        if let Err(error) = staged.and_then(Staged::commit) {
            unrestored.push((change.real.clone(), error));
        }
    }
    unrestored
}

impl<'a> Staged<'a> {
    fn new(real: &'a Path, old: &'a [u8], new: &[u8]) -> Result<Self, WriteError> {
        let folder = real.parent().unwrap_or(real);
        let metadata = fs::symlink_metadata(real)?;

        // Renaming over a file needs no right to write to it, and root needs no rights at all, so
        // we ask ourselves.
        if metadata.permissions().readonly() {
            return Err(WriteError::ReadOnly);
        }
        if cfg!(unix) && fs::metadata(folder)?.permissions().readonly() {
            return Err(WriteError::ReadOnlyFolder);
        }
        require_content(real, old)?;
        File::options().write(true).open(real)?;

        let copy = tempfile::Builder::new()
            .prefix(".orderlint-")
            .suffix(".tmp")
            .tempfile_in(folder)
            .map_err(|error| WriteError::Folder(error.kind()))?;
        let (mut file, copy) = copy.into_parts();
        #[cfg(unix)]
        keep_owner(&file, &metadata);
        file.write_all(new)?;
        file.set_permissions(metadata.permissions())?;
        file.sync_all()?;

        Ok(Self { real, old, copy })
    }

    fn commit(self) -> Result<(), WriteError> {
        require_content(self.real, self.old)?;
        self.copy.persist(self.real).map_err(|failure| failure.error.into())
    }
}

/// Only root may give a file away, and anyone may keep its group if they are in it.
#[cfg(unix)]
fn keep_owner(file: &File, original: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    if fchown(file, Some(original.uid()), Some(original.gid())).is_err() {
        _ = fchown(file, None, Some(original.gid()));
    }
}

fn require_content(real: &Path, expected: &[u8]) -> Result<(), WriteError> {
    if !fs::symlink_metadata(real)?.is_file() {
        return Err(WriteError::Changed);
    }

    let mut now = Vec::new();
    File::open(real)?.take(expected.len() as u64 + 1).read_to_end(&mut now)?;
    if now == expected { Ok(()) } else { Err(WriteError::Changed) }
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
    let mut staged = Vec::new();
    for change in &changes {
        fs::write(&change.real, "old").unwrap();
        staged.push(Staged::new(&change.real, b"old", b"fixed").unwrap());
    }
    fs::write(&changes[1].real, "old, and saved again").unwrap();

    let refusals = commit_all(&changes, staged).unwrap_err();

    assert_eq!(refusals.refused, [(changes[1].real.clone(), WriteError::Changed)]);
    assert_eq!(fs::read(&changes[0].real).unwrap(), b"old");
    assert_eq!(fs::read(&changes[1].real).unwrap(), b"old, and saved again");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
