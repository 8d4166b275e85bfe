//! Tells whether a package is still as it was written.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sha2::{Digest as _, Sha256};
use walkdir::WalkDir;

/// Every check pays for the seal of each package that it uses, and a repository may hold large
/// pictures. So a file above this size counts by its size alone.
const LARGEST_READ: u64 = 128 << 10;

/// A digest of the files under `folder`, which changes if one is lost, added, cut or edited.
pub fn seal_of(folder: &Path) -> io::Result<String> {
    let mut seal = Digest::default();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        // Finder leaves this file in any folder that it shows.
        if entry.file_type().is_dir() || entry.file_name() == ".DS_Store" {
            continue;
        }

        for part in entry.path().strip_prefix(folder).unwrap_or(entry.path()) {
            seal.add(part.as_encoded_bytes());
        }
        let size = entry.metadata()?.len();
        seal.0.update(size.to_le_bytes());
        if entry.file_type().is_file() && size <= LARGEST_READ {
            seal.0.update(fs::read(entry.path())?);
        }
    }
    Ok(seal.finish())
}

/// A digest of a list of byte strings, to name a folder with.
#[derive(Default)]
pub struct Digest(Sha256);

impl Digest {
    /// With its length, so that no two lists give the same bytes.
    pub fn add(&mut self, part: &[u8]) {
        self.0.update((part.len() as u64).to_le_bytes());
        self.0.update(part);
    }

    pub fn add_stream(&mut self, length: u64, part: impl Read) -> io::Result<()> {
        self.0.update(length.to_le_bytes());
        hash_stream(&mut self.0, part)
    }

    pub fn finish(self) -> String {
        self.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

pub fn hash_stream(hasher: &mut impl sha2::Digest, stream: impl Read) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let chunk = stream.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok(());
        }
        hasher.update(chunk);
        stream.consume(length);
    }
}
