//! A git revision as a snapshot. It only reads: the work tree and the index stay as they are.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use super::{Snapshot, lock};
use crate::limits;

/// The modes that git gives the entries of a tree that are no plain files.
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git, which reads the revision: {0}")]
    CannotRun(#[from] io::Error),
    #[error("git failed: {0}")]
    Failed(String),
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
}

/// The files of the work tree at `root` as they were at `revision`.
pub fn snapshot(root: &Path, revision: &str) -> Result<Snapshot, GitError> {
    let commit = resolve(root, revision)?;
    let listing = run(root, &["ls-tree", "-r", "-z", "--full-tree", &commit])?;

    let objects = Mutex::new(Objects::start(root)?);
    let mut snapshot = Snapshot::new(root.to_owned(), move |id| lock(&objects).read(id));

    for line in listing.split_terminator('\0') {
        // MODE TYPE ID, a tab, and the path.
        let Some((facts, path)) = line.split_once('\t') else { continue };
        let (path, facts) = (Path::new(path), facts.split(' ').collect::<Vec<_>>());

        match facts[..] {
            [SUBMODULE, ..] => snapshot.add_from_disk(path),
            [LINK, _, id] => snapshot.add_link(path, id.into()),
            [_, _, id] => snapshot.add_file(path, id.into()),
            _ => {}
        }
    }

    // What git ignores, such as a local `terraform.tfvars`, is no part of a change.
    let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    for path in run(root, &ignored)?.split_terminator('\0') {
        snapshot.fill_from_disk(Path::new(path));
    }
    Ok(snapshot)
}

/// The id of what `revision` names.
fn resolve(root: &Path, revision: &str) -> Result<String, GitError> {
    let tree = format!("{revision}^{{tree}}");
    if let Ok(id) = run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &tree]) {
        return Ok(id.trim().into());
    }

    // This also fails, and says why, if git refuses the repository itself.
    match run(root, &["rev-parse", "--is-shallow-repository"])?.trim() {
        "true" => Err(GitError::Shallow(revision.into())),
        _ => Err(GitError::UnknownRevision(revision.into())),
    }
}

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    // A partial clone would download what it lacks, and nobody has asked for a connection.
    command.current_dir(root).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    command
}

fn run(root: &Path, arguments: &[&str]) -> Result<String, GitError> {
    let output = git(root).args(arguments).output()?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(GitError::Failed(complaint.lines().next().unwrap_or_default().into()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// One running `git cat-file --batch`, since starting git costs more than reading a file.
struct Objects {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    fn start(root: &Path) -> io::Result<Self> {
        let mut command = git(root);
        command.args(["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());

        let mut process = command.spawn()?;
        let replies = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, replies: BufReader::new(replies) })
    }

    /// Of a file that is too large, only enough to tell that.
    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let lacking = || io::Error::other("this clone lacks it; clone without `--filter`");

        let requests = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes()).map_err(|_| lacking())?;

        // The reply is `ID TYPE SIZE`, the content and a line break; or `ID missing`.
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(lacking)?;

        let kept = size.min(limits::FILE_BYTES as u64 + 1);
        let mut content = Vec::new();
        self.replies.by_ref().take(kept).read_to_end(&mut content)?;
        io::copy(&mut self.replies.by_ref().take(size - kept + 1), &mut io::sink())?;
        Ok(content)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        _ = self.process.wait();
    }
}
