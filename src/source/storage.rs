//! Where saved files are: on the disk, or in a snapshot that stands in for a part of it.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::Snapshot;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A device, a pipe or a socket.
    Other,
}

impl From<fs::FileType> for EntryKind {
    fn from(kind: fs::FileType) -> Self {
        if kind.is_file() {
            Self::File
        } else if kind.is_dir() {
            Self::Folder
        } else if kind.is_symlink() {
            Self::Link
        } else {
            Self::Other
        }
    }
}

#[derive(Default)]
pub(super) struct Storage {
    pub snapshot: Option<Snapshot>,
}

impl Storage {
    /// What stands at a path whose folder is real. A link is not followed.
    pub fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.in_snapshot(path) {
            Some(snapshot) => snapshot.kind(path),
            None => Ok(path.symlink_metadata()?.file_type().into()),
        }
    }

    /// What any path leads to.
    pub fn target_kind(&self, path: &Path) -> io::Result<EntryKind> {
        if self.snapshot.is_some() {
            return self.kind(&self.real_path(path)?);
        }
        Ok(path.metadata()?.file_type().into())
    }

    /// The names in a real folder, in any order.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        if let Some(snapshot) = self.in_snapshot(folder) {
            return snapshot.list(folder);
        }

        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            entries.push((entry.file_name(), entry.file_type()?.into()));
        }
        Ok(entries)
    }

    /// The bytes at a real path. Of a file past the limit, only enough is read to tell that.
    pub fn content(&self, real: &Path) -> io::Result<Vec<u8>> {
        if let Some(content) = self.changed_content(real)? {
            return Ok(content);
        }

        let file = fs::File::open(real)?;
        let most = limits::FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize + 1);
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The path without links, `.` and `..`.
    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        if self.snapshot.is_none() {
            return dunce::canonicalize(path);
        }

        let mut links_left = limits::LINKS;
        self.follow(PathBuf::new(), &std::path::absolute(path)?, &mut links_left)
    }

    /// Walks `path` from the real folder `real`, as the system would. A link may lead into the
    /// snapshot or out of it, so the system cannot be asked.
    fn follow(
        &self,
        mut real: PathBuf,
        path: &Path,
        links_left: &mut usize,
    ) -> io::Result<PathBuf> {
        for part in path.components() {
            match part {
                Component::Prefix(_) | Component::RootDir => real.push(part),
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                Component::Normal(name) => {
                    let next = real.join(name);
                    if self.kind(&next)? != EntryKind::Link {
                        real = next;
                        continue;
                    }

                    if *links_left == 0 {
                        return Err(io::Error::other("too many levels of symbolic links"));
                    }
                    *links_left -= 1;
                    real = self.follow(real, &self.link_target(&next)?, links_left)?;
                }
            }
        }
        Ok(real)
    }

    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        match self.changed_content(link)? {
            Some(target) => Ok(String::from_utf8_lossy(&target).into_owned().into()),
            None => fs::read_link(link),
        }
    }

    /// What the snapshot has in place of that on the disk.
    fn changed_content(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        self.in_snapshot(path).map_or(Ok(None), |snapshot| snapshot.content(path))
    }

    fn in_snapshot(&self, path: &Path) -> Option<&Snapshot> {
        self.snapshot.as_ref().filter(|snapshot| snapshot.covers(path))
    }
}
