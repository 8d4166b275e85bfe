//! The files of a package, set aside until all of them are known to be in order.
//!
//! No link ever reaches the disk: it becomes a copy of what it leads to. So a name that stays
//! inside the package as text stays inside it on disk too.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use tempfile::SpooledTempFile;

use super::error::PackageError;
use crate::diagnostic::words::quote;
use crate::limits;
use crate::source::descend;

pub struct Contents {
    /// The bytes of all files, one after another.
    spool: SpooledTempFile,
    /// By their paths from the top, with `/` and without `.` or `..`.
    files: BTreeMap<String, Range<u64>>,
    /// The path that each link leads to.
    links: BTreeMap<String, String>,
    entries: usize,
    bytes: u64,
}

pub enum Link {
    /// Its target is relative to its own folder.
    Symbolic,
    /// Its target is relative to the top.
    Hard,
}

impl Contents {
    pub fn new(spool: SpooledTempFile) -> Self {
        Self { spool, files: BTreeMap::new(), links: BTreeMap::new(), entries: 0, bytes: 0 }
    }

    /// Hands each file to `take`, in the order of their paths.
    pub fn drain(
        mut self,
        mut take: impl FnMut(&str, &mut dyn Read) -> io::Result<()>,
    ) -> io::Result<()> {
        for (name, place) in &self.files {
            self.spool.seek(SeekFrom::Start(place.start))?;
            take(name, &mut self.spool.by_ref().take(place.end - place.start))?;
        }
        Ok(())
    }

    /// An entry that leaves nothing behind, such as a folder or a device, is checked all the same.
    pub fn add_other(&mut self, name: &str) -> Result<(), PackageError> {
        self.admit(name).map(drop)
    }

    /// `damaged` is the error for a file that cannot be read to its end.
    pub fn add_file(
        &mut self,
        name: &str,
        file: impl Read,
        damaged: &PackageError,
    ) -> Result<(), PackageError> {
        let path = self.admit(name)?;

        // The size that an archive states is not to be trusted.
        let room = limits::PACKAGE_BYTES - self.bytes;
        let copied = self.spool.stream_position().and_then(|start| {
            Ok(start..start + io::copy(&mut file.take(room + 1), &mut self.spool)?)
        });
        let place = copied.map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => PackageError::NoRoom,
            _ => damaged.clone(),
        })?;
        self.charge(place.end - place.start)?;

        if !path.is_empty() {
            self.files.insert(path, place);
        }
        Ok(())
    }

    pub fn add_link(&mut self, name: &str, target: &str, kind: Link) -> Result<(), PackageError> {
        let path = self.admit(name)?;
        let from = match kind {
            Link::Symbolic => path.rsplit_once('/').map_or("", |(folder, _)| folder),
            Link::Hard => "",
        };
        let target = inside(from, target).ok_or_else(|| PackageError::LinkOutside(quote(name)))?;

        // A link to a folder above itself would be copied without end.
        let is_loop = target.is_empty() || format!("{path}/").starts_with(&format!("{target}/"));
        if !is_loop && !path.is_empty() {
            self.links.insert(path, target);
        }
        Ok(())
    }

    /// Turns the links into copies. Each pass reaches through one more link.
    pub fn finish(mut self) -> Result<Self, PackageError> {
        let links = std::mem::take(&mut self.links);
        for _ in 0..limits::PACKAGE_LINKS {
            for (path, target) in &links {
                self.copy(target, path)?;
            }
        }
        Ok(self)
    }

    /// Copies a file, or all files under a folder.
    fn copy(&mut self, from: &str, to: &str) -> Result<(), PackageError> {
        let folder = format!("{from}/");
        let below =
            self.files.range(folder.clone()..).take_while(|(name, _)| name.starts_with(&folder));
        let originals = self.files.get_key_value(from).into_iter().chain(below);
        let originals: Vec<String> = originals.map(|(name, _)| name.clone()).collect();

        for original in originals {
            let name = format!("{to}{}", &original[from.len()..]);
            if !self.files.contains_key(&name) {
                let path = self.admit(&name)?;
                let place = self.files[&original].clone();
                self.charge(place.end - place.start)?;
                self.files.insert(path, place);
            }
        }
        Ok(())
    }

    /// Counts an entry, and gives its path.
    fn admit(&mut self, name: &str) -> Result<String, PackageError> {
        self.entries += 1;
        if self.entries > limits::PACKAGE_ENTRIES {
            return Err(PackageError::TooManyEntries);
        }
        self.charge(name.len() as u64)?;

        let path = inside("", name).ok_or_else(|| PackageError::Outside(quote(name)))?;
        if path.matches('/').count() > limits::PACKAGE_DEPTH {
            return Err(PackageError::TooDeep);
        }
        Ok(path)
    }

    fn charge(&mut self, bytes: u64) -> Result<(), PackageError> {
        self.bytes += bytes;
        if self.bytes > limits::PACKAGE_BYTES {
            return Err(PackageError::TooLarge);
        }
        Ok(())
    }
}

/// The path that `name` means in `folder`, unless on some system that is outside the package.
fn inside(folder: &str, name: &str) -> Option<String> {
    let parts = || folder.split('/').chain(name.split(['/', '\\']));
    // Windows takes `C:` for a drive wherever it stands, and `.. ` for `..`.
    let misleads_windows = |part: &str| {
        !matches!(part, "." | "..") && (part.contains(':') || part.ends_with([' ', '.']))
    };
    if name.starts_with(['/', '\\']) || (cfg!(windows) && parts().any(misleads_windows)) {
        return None;
    }

    let is_drive = |part: &str| part.len() == 2 && part.ends_with(':');
    descend(parts()).filter(|path| !path.split('/').next().is_some_and(is_drive))
}
