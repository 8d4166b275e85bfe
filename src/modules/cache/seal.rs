//! Tells whether a package is still as it was written.

use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Every check pays for the seal of each package that it uses, and a repository may hold large
/// pictures. So a file above this size counts by its size alone.
const LARGEST_READ: u64 = 128 << 10;

/// A digest of the files under `folder`, which changes if one is lost, added, cut or edited.
pub fn seal_of(folder: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        // Finder leaves this file in any folder that it shows.
        if entry.file_type().is_dir() || entry.file_name() == ".DS_Store" {
            continue;
        }

        for part in entry.path().strip_prefix(folder).unwrap_or(entry.path()) {
            add(&mut hasher, part.as_encoded_bytes());
        }
        let size = entry.metadata()?.len();
        hasher.update(size.to_le_bytes());
        if entry.file_type().is_file() && size <= LARGEST_READ {
            hasher.update(fs::read(entry.path())?);
        }
    }
    Ok(finish(hasher))
}

/// A digest of a list of byte strings, to name a folder with.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        add(&mut hasher, part);
    }
    finish(hasher)
}

/// With its length, so that no two lists give the same bytes.
fn add(hasher: &mut Sha256, part: &[u8]) {
    hasher.update((part.len() as u64).to_le_bytes());
    hasher.update(part);
}

fn finish(hasher: Sha256) -> String {
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
