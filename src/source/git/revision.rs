//! A git revision as a snapshot.
//!
//! A file that has not changed since the revision is taken from the disk. So both sides agree on
//! it, whatever line ends, filters or a sparse checkout have made of it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{GitError, git, output, resolve};
use crate::limits;
use crate::source::{EntryKind, Snapshot};

/// The modes that git gives the entries of a tree that are no plain files.
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

const OUTSIDE_CHECKOUT: &str = "it differs, and lies outside this sparse checkout";
const NOT_CHECKED_OUT: &str =
    "this submodule differs, and is not checked out; run `git submodule update --init`";
const COMMIT_LACKING: &str =
    "this submodule lacks its earlier commit; run `git fetch --unshallow` or `git fetch` in it";

/// An entry of the index.
struct Staged<'a> {
    mode: &'a str,
    id: &'a str,
    /// A sparse checkout leaves it out.
    is_skipped: bool,
}

/// The files of the work tree at `root` as they were at `revision`.
pub fn snapshot(root: &Path, revision: &str) -> Result<Snapshot, GitError> {
    let mut snapshot = Snapshot::new(root.to_owned());
    add_repository(&mut snapshot, root, revision)?;
    Ok(snapshot)
}

fn add_repository(snapshot: &mut Snapshot, root: &Path, revision: &str) -> Result<(), GitError> {
    let tree = match resolve(root, revision)? {
        Some(tree) => output(git(root).args(["ls-tree", "-r", "-z", "--full-tree", &tree]))
            .map_err(|_| GitError::Partial(revision.into()))?,
        None => String::new(),
    };

    // Unlike `git diff` and `git status`, this command never refreshes the index.
    let list = |options: &[&str]| output(git(root).args(["ls-files", "-z"]).args(options));
    let (index, modified) = (list(&["--stage", "-t"])?, list(&["--modified"])?);
    let modified: FxHashSet<&str> = modified.split_terminator('\0').collect();
    let mut index: FxHashMap<&str, Staged> = records(&index)
        .map(|([tag, mode, id], name)| (name, Staged { mode, id, is_skipped: tag == "S" }))
        .collect();

    for ([mode, _, id], name) in records(&tree) {
        let path = root.join(name);
        let staged = index.remove(name);
        let is_skipped = staged.as_ref().is_some_and(|staged| staged.is_skipped);
        let is_same = staged.is_some_and(|staged| (staged.mode, staged.id) == (mode, id));
        let kind = if mode == LINK { EntryKind::Link } else { EntryKind::File };

        if is_skipped && !path.exists() {
            if !is_same {
                snapshot.unread.push((path, OUTSIDE_CHECKOUT));
            }
        } else if mode == SUBMODULE {
            add_submodule(snapshot, path, id, is_same);
        } else if is_same && !modified.contains(name) {
            snapshot.add_unchanged(&path, kind);
        } else {
            let (root, name, id) = (root.to_owned(), name.to_owned(), id.to_owned());
            snapshot.add_changed(&path, kind, move || read_file(&root, &name, &id, kind));
        }
    }

    for (name, _) in index.into_iter().filter(|(_, added)| added.is_skipped) {
        snapshot.unread.push((root.join(name), OUTSIDE_CHECKOUT));
    }

    // What git ignores, such as a local `terraform.tfvars`, is no part of a change.
    let ignored = list(&["--others", "--ignored", "--exclude-standard", "--directory"])?;
    for name in ignored.split_terminator('\0') {
        snapshot.fill_from_disk(&root.join(name));
    }
    Ok(())
}

/// The first three words and the path of each line that `ls-tree` or `ls-files --stage` prints.
fn records(listing: &str) -> impl Iterator<Item = ([&str; 3], &str)> {
    listing.split_terminator('\0').filter_map(|line| {
        let (facts, path) = line.split_once('\t')?;
        let mut words = facts.split(' ');
        Some(([words.next()?, words.next()?, words.next()?], path))
    })
}

fn add_submodule(snapshot: &mut Snapshot, folder: PathBuf, commit: &str, is_same: bool) {
    // Without its own `.git`, git would answer for the repository around it.
    let obstacle = if folder.join(".git").exists() {
        add_repository(snapshot, &folder, commit).err().map(|_| COMMIT_LACKING)
    } else {
        (!is_same).then_some(NOT_CHECKED_OUT)
    };

    snapshot.fill_from_disk(&folder);
    snapshot.unread.extend(obstacle.map(|obstacle| (folder, obstacle)));
}

/// A file as git would check it out. Of one that is too large, only enough to tell that.
fn read_file(root: &Path, name: &str, id: &str, kind: EntryKind) -> io::Result<Vec<u8>> {
    let mut command = git(root);
    match kind {
        EntryKind::Link => command.args(["cat-file", "blob", id]),
        _ => command.args(["cat-file", "--filters", &format!("--path={name}"), id]),
    };
    log::debug!("reading the earlier {name} from git");
    let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;

    let mut content = Vec::new();
    let stream = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    stream.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut content)?;

    if !process.wait()?.success() && content.len() <= limits::FILE_BYTES {
        let has_object = output(git(root).args(["cat-file", "-e", id])).is_ok();
        return Err(io::Error::other(if has_object {
            "its git filter fails"
        } else {
            "this partial clone lacks it; `git diff` with that revision downloads it"
        }));
    }
    if content.starts_with(b"version https://git-lfs.github.com/spec/") {
        return Err(io::Error::other("git keeps it in large file storage"));
    }
    Ok(content)
}
