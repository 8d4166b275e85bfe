//! What git knows of a repository. It only reads: the work tree and the index stay as they are.

mod ignore;
mod index;
mod revision;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

pub use self::ignore::{IgnoreFiles, PatternList};
pub use index::tracked_folders;
pub use revision::snapshot;

/// A commit hook runs with these set to the user's own repository. `git rev-parse --local-env-vars`
/// lists them.
pub const REPOSITORY_VARIABLES: [&str; 11] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A partial clone and Git LFS would download what they lack, and nobody has asked for a connection.
const OFFLINE: [(&str, &str); 3] =
    [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_LFS_SKIP_SMUDGE", "1")];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git, which reads the repository: {0}")]
    CannotRun(#[from] io::Error),
    #[error("git failed: {0}")]
    Failed(String),
    #[error("there is no git repository here to find `{0}` in")]
    NoRepository(String),
    #[error(
        "`{0}` is neither a folder nor a revision of this repository; give a branch, a tag or a \
         commit, such as `origin/main` or `HEAD`, and run `git fetch` if it is new"
    )]
    UnknownRevision(String),
    #[error(
        "`{0}` is not in this shallow clone; get it with `git fetch --unshallow`, or clone with \
         the whole history (`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)"
    )]
    Shallow(String),
    #[error(
        "this partial clone lacks the files of `{0}`; `git diff {0}` downloads them, or clone \
         without `--filter`"
    )]
    Partial(String),
}

/// What a hook is not told of: the files that the staged change deletes or moves away, and the links
/// and submodules that it changes. Before a push, that of the commits which are pushed.
///
/// <https://pre-commit.com/#pre-push>
pub fn deleted(root: &Path) -> Result<Vec<PathBuf>, GitError> {
    let change = match (env::var("PRE_COMMIT_FROM_REF"), env::var("PRE_COMMIT_TO_REF")) {
        (Ok(from), Ok(to)) => vec!["--end-of-options".to_owned(), format!("{from}...{to}")],
        _ => vec!["--cached".to_owned()],
    };
    let options = ["diff", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
    let listing = output(in_hook(root).args(options).args(change).arg("--"))?;

    // A record starts with the old and the new mode, and that of a plain file with `100`.
    let fields: Vec<&str> = listing.split_terminator('\0').collect();
    let is_plain =
        |facts: &str| facts.split(' ').nth(1).is_some_and(|mode| mode.starts_with("100"));
    let untold = fields.as_chunks().0.iter().filter(|[facts, _]| !is_plain(facts));
    Ok(untold.map(|[_, path]| root.join(path)).collect())
}

/// The id of the tree that `revision` names. `HEAD` has none before the first commit.
fn resolve(root: &Path, revision: &str) -> Result<Option<String>, GitError> {
    let verify = |name: &str| {
        output(git(root).args(["rev-parse", "--verify", "--quiet", "--end-of-options", name]))
    };
    if let Ok(id) = verify(&format!("{revision}^{{tree}}")) {
        return Ok(Some(id.trim().into()));
    }
    if verify(&format!("{revision}^{{commit}}")).is_ok() {
        return Err(GitError::Partial(revision.into()));
    }

    // This also fails, and says why, if git refuses the repository itself.
    match output(git(root).args(["rev-parse", "--is-shallow-repository"]))?.trim() {
        "true" => Err(GitError::Shallow(revision.into())),
        _ if revision == "HEAD" => Ok(None),
        _ => Err(GitError::UnknownRevision(revision.into())),
    }
}

/// Git for the work tree at `root`, whichever repository a hook has been started for.
fn git(root: &Path) -> Command {
    let mut command = in_hook(root);
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// Git with the index that a hook is given, which under `git commit -a` is not the usual one.
fn in_hook(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root).envs(OFFLINE).stdin(Stdio::null());
    command
}

fn output(command: &mut Command) -> Result<String, GitError> {
    log::debug!("running git with {:?}", Vec::from_iter(command.get_args()));
    let output = command.output()?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(GitError::Failed(complaint.lines().next().unwrap_or_default().into()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
