//! Writes to the cache, so that whatever stops a run leaves each entry whole or absent.
//!
//! Everything is written under `partial` and then renamed. Nothing waits for the disk: what a
//! power cut damages fails its seal, and is fetched again.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io, process};

use tempfile::TempDir;

use super::contents::Contents;
use super::download::Download;
use super::error::{Error, cause};
use crate::limits;
use crate::modules::cache::{Digest, Layout, Record, seal_of};
use crate::terraform::{Package, Version};

/// No run that is still alive has left a partial download alone for this long.
const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Store<'a> {
    layout: &'a Layout,
}

impl<'a> Store<'a> {
    pub fn open(layout: &'a Layout) -> Result<Self, Error> {
        let store = Self { layout };
        store.prepare().map_err(|error| store.unwritable(error))?;
        Ok(store)
    }

    /// A folder on the cache's own file system, which is removed when it is dropped.
    pub fn scratch(&self) -> Result<TempDir, Error> {
        TempDir::new_in(self.layout.partial()).map_err(|error| self.unwritable(error))
    }

    /// A file without a name, which is gone when it is closed.
    pub fn scratch_file(&self) -> Result<File, Error> {
        tempfile::tempfile_in(self.layout.partial()).map_err(|error| self.unwritable(error))
    }

    pub fn empty_package(&self) -> Contents {
        Contents::new(tempfile::spooled_tempfile_in(limits::SPOOL_BYTES, self.layout.partial()))
    }

    /// Says whether the package's record has changed.
    pub fn put(
        &self,
        package: &Package,
        version: Option<&Version>,
        download: Download,
    ) -> Result<bool, Error> {
        self.put_package(package, version, download).map_err(|error| self.unwritable(error))
    }

    pub fn put_offered<'v>(
        &self,
        package: &Package,
        versions: impl Iterator<Item = &'v Version>,
    ) -> Result<(), Error> {
        let versions: Vec<String> = versions.map(Version::to_string).collect();
        let text = serde_json::Value::from(versions).to_string();

        let write = || {
            if self.replace(&self.layout.offered(package), &text)? {
                self.stamp()?;
            }
            Ok(())
        };
        write().map_err(|error| self.unwritable(error))
    }

    pub fn unwritable(&self, error: io::Error) -> Error {
        Error::Unwritable { folder: self.layout.root.display().to_string(), cause: cause(error) }
    }

    fn prepare(&self) -> io::Result<()> {
        fs::create_dir_all(self.layout.partial())?;

        // CI keeps its caches inside the repository, where no search is to take them for templates.
        let ignore = self.layout.root.join(".gitignore");
        if !ignore.exists() {
            self.replace(&ignore, "*\n")?;
        }

        for entry in fs::read_dir(self.layout.partial())?.flatten() {
            let age =
                entry.metadata().and_then(|facts| facts.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > ABANDONED) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(())
    }

    fn put_package(
        &self,
        package: &Package,
        version: Option<&Version>,
        Download { contents, folder, commit, is_pinned }: Download,
    ) -> io::Result<bool> {
        let scratch = TempDir::new_in(self.layout.partial())?;
        let written = scratch.path().join("new");
        fs::create_dir(&written)?;
        let mut content = Digest::default();
        contents.drain(|name, file| {
            let path = written.join(name);
            create_parent(&path)?;
            let size = io::copy(file, &mut File::create(&path)?)?;
            content.add(name.as_bytes());
            content.add_stream(size, File::open(path)?)
        })?;

        let content = content.finish();
        let files = match version {
            Some(version) => format!("{}-{version}-{content}", package.name()),
            None => format!("{}-{content}", package.name()),
        };
        let record = Record { files, seal: seal_of(&written)?, folder, commit, is_pinned };
        let is_placed = self.place(&written, &record, &scratch.path().join("damaged"))?;

        let text = serde_json::to_string(&record)?;
        let has_changed = self.replace(&self.layout.record(package, version), &text)?;
        if is_placed || has_changed {
            self.stamp()?;
        }
        Ok(has_changed)
    }

    /// Moves a package to where its record says, unless it is there already. Says whether it did.
    fn place(&self, written: &Path, record: &Record, aside: &Path) -> io::Result<bool> {
        let target = self.layout.files(&record.files);
        let is_there = || seal_of(&target).is_ok_and(|seal| seal == record.seal);
        create_parent(&target)?;

        if target.exists() {
            if is_there() {
                return Ok(false);
            }
            // Another run may be moving the same damaged copy away.
            _ = fs::rename(&target, aside);
        }
        match fs::rename(written, &target) {
            Ok(()) => Ok(true),
            Err(_) if is_there() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Says whether the text is new. The file is written in any case, since its age counts.
    fn replace(&self, file: &Path, text: &str) -> io::Result<bool> {
        let is_new = !fs::read(file).is_ok_and(|old| old == text.as_bytes());

        let scratch = TempDir::new_in(self.layout.partial())?;
        let written = scratch.path().join("new");
        fs::write(&written, text)?;
        create_parent(file)?;
        fs::rename(written, file)?;
        Ok(is_new)
    }

    fn stamp(&self) -> io::Result<()> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        self.replace(&self.layout.stamp(), &format!("{now} {}\n", process::id())).map(drop)
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
