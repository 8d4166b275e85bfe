//! Which folders hold something that git tracks.
//!
//! Nearly every search asks this, and starting git takes longer than checking a template. So the
//! paths are taken from the index itself: <https://git-scm.com/docs/index-format>.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

/// Where an entry has its mode, and where its hash follows the times and sizes.
const MODE_AT: usize = 24;
const HASH_AT: usize = 40;
/// The bytes of SHA-1 and of SHA-256. The index does not say which it uses.
const HASH_LENGTHS: [usize; 2] = [20, 32];

const SUBMODULE: u32 = 0o160_000;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// The bits of the flags that hold the length of the path.
const PATH_LENGTH: u16 = 0x0FFF;

/// The folders of the work tree at `root` that hold a tracked file or a submodule, at any depth.
pub fn tracked_folders(root: &Path) -> FxHashSet<PathBuf> {
    let mut folders = FxHashSet::default();
    let Some(git_folder) = git_folder(root) else { return folders };
    let mut indexes = Vec::from_iter(read_regular(&git_folder.join("index")));

    // A split index has the extension `link`, and most of its entries in a file beside it.
    if indexes.iter().any(|index| memchr::memmem::find(index, b"link\0\0").is_some()) {
        let beside = fs::read_dir(&git_folder).into_iter().flatten().flatten();
        let shared =
            beside.filter(|file| file.file_name().as_encoded_bytes().starts_with(b"sharedindex."));
        indexes.extend(shared.filter_map(|file| read_regular(&file.path())));
    }

    for index in indexes {
        let Some(names) = HASH_LENGTHS.into_iter().find_map(|hash| folders_in(&index, hash)) else {
            log::debug!("cannot read the git index of {}", root.display());
            continue;
        };
        for name in names {
            let mut folder = root.join(name);
            while folder != root && folders.insert(folder.clone()) && folder.pop() {}
        }
    }
    folders
}

/// In a submodule or a second work tree, `.git` is a file that names the folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let path = root.join(".git");
    let Some(pointer) = read_regular(&path) else { return Some(path) };
    Some(root.join(str::from_utf8(&pointer).ok()?.strip_prefix("gitdir:")?.trim()))
}

fn read_regular(path: &Path) -> Option<Vec<u8>> {
    if path.is_file() { fs::read(path).ok() } else { None }
}

/// The folder of each entry, without repeats in a row. `None` if the index is not well formed.
fn folders_in(index: &[u8], hash_length: usize) -> Option<Vec<String>> {
    let number =
        |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let (version, count) = (number(index, 4)?, number(index, 8)?);
    let mut rest = index.strip_prefix(b"DIRC")?.get(8..)?;

    let mut folders: Vec<String> = Vec::new();
    let mut path = Vec::new();
    for _ in 0..count {
        let flags_at = HASH_AT + hash_length;
        let flags = u16::from_be_bytes(*rest.get(flags_at..)?.first_chunk()?);
        let mut at = flags_at + if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };

        // Version 4 spells a path by what it drops from the one before, and pads no entry.
        let dropped = if version == 4 { variable_number(rest, &mut at)? } else { path.len() };
        path.truncate(path.len().checked_sub(dropped)?);
        let end = at + memchr::memchr(0, rest.get(at..)?)?;
        path.extend(&rest[at..end]);
        if path.len().min(PATH_LENGTH.into()) != usize::from(flags & PATH_LENGTH) {
            return None;
        }

        let folder = match number(rest, MODE_AT)? {
            SUBMODULE => &path[..],
            0 => return None,
            _ => &path[..memchr::memrchr(b'/', &path).unwrap_or(0)],
        };
        if folders.last().is_none_or(|last| last.as_bytes() != folder) {
            folders.push(String::from_utf8_lossy(folder).into());
        }
        rest = rest.get(if version == 4 { end + 1 } else { (end + 1).next_multiple_of(8) }..)?;
    }
    Some(folders)
}

/// Seven bits a byte, as in the offsets of a pack: <https://git-scm.com/docs/pack-format>.
fn variable_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut number: usize = 0;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        number |= usize::from(byte & 0x7F);
        if byte < 0x80 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
