//! Puts a fixed file on the disk in one step, or leaves it as it is.

use std::fs::{
    File, {self},
};
use std::io::{
    Read, Write, {self},
};

use tempfile::NamedTempFile;

use super::Change;
use crate::source::ReadError;

pub(super) const CHANGED: &str = "it has changed since it was read";

/// A file's new content, written beside it and ready to take its place.
pub(super) struct Staged<'a> {
    change: &'a Change,
    copy: NamedTempFile,
}

impl<'a> Staged<'a> {
    pub fn new(change: &'a Change) -> Result<Self, String> {
        let folder = change.real.parent().unwrap_or(&change.real);
        let metadata = fs::symlink_metadata(&change.real).map_err(reason)?;
        // Renaming over a file needs no right to write to it, and root needs no rights at all, so we ask ourselves.
        if metadata.permissions().readonly() {
            return Err("it is read-only".into());
        }
        if fs::metadata(folder).map_err(reason)?.permissions().readonly() && cfg!(unix) {
            return Err("its folder is read-only".into());
        }
        require_unchanged(change)?;
        File::options().write(true).open(&change.real).map_err(reason)?;
        let copy =
            tempfile::Builder::new().prefix(".orderlint-").suffix(".tmp").tempfile_in(folder);
        let copy = copy.map_err(|error| format!("cannot write to its folder: {}", error.kind()))?;
        let mut file = copy.as_file();
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and anyone may keep its group if they are in it.
            _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(file, None, Some(metadata.gid())));
        }
        file.write_all(&change.after.bytes).map_err(reason)?;
        file.set_permissions(metadata.permissions())
            .and_then(|()| file.sync_all())
            .map_err(reason)?;
        Ok(Self { change, copy })
    }

    pub fn commit(self) -> Result<(), String> {
        require_unchanged(self.change)?;
        self.copy.persist(&self.change.real).map(drop).map_err(|failure| reason(failure.error))
    }
}

fn require_unchanged(change: &Change) -> Result<(), String> {
    let (before, mut now) = (&change.before.bytes, Vec::new());
    let is_plain = fs::symlink_metadata(&change.real).map_err(reason)?.is_file();
    if is_plain {
        let file = File::open(&change.real).map_err(reason)?;
        file.take(before.len() as u64 + 1).read_to_end(&mut now).map_err(reason)?;
    }
    if is_plain && now == *before { Ok(()) } else { Err(CHANGED.into()) }
}

fn reason(error: io::Error) -> String {
    ReadError::from(error).to_string()
}

#[test]
fn a_file_that_changes_in_the_meantime_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let version = |text: &str| super::Version { bytes: text.into(), secrets: Vec::new() };
    let change = Change {
        real: folder.path().join("a.tf"),
        before: version("old"),
        after: version("fixed"),
    };
    fs::write(&change.real, "old").unwrap();
    let staged = Staged::new(&change).unwrap();
    fs::write(&change.real, "old, and saved again").unwrap();
    assert_eq!(staged.commit(), Err(CHANGED.into()));
    assert_eq!(fs::read(&change.real).unwrap(), b"old, and saved again");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
