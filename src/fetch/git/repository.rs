//! Running the user's `git` in a repository of our own, within the limits on time and size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::fetch::error::{Error, Fault, cause};
use crate::fetch::store::Store;
use crate::limits;
use crate::source::git::REPOSITORY_VARIABLES;
use crate::terraform::looks_like_commit;

const ENVIRONMENT: [(&str, &str); 6] = [
    // The URL does not come from the user, so git allows only what it allows a submodule.
    ("GIT_PROTOCOL_FROM_USER", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    // ssh puts its questions to a program that says no, whichever ssh command the user has set.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("LC_ALL", "C"),
];

const SETTINGS: [&str; 5] = [
    "core.hooksPath=no-hooks",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    // One pack grows as data arrives, which shows that the host is alive.
    "fetch.unpackLimit=1",
];

/// These override the repository's own, so that the export holds each file as it was committed.
const ATTRIBUTES: &str =
    "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n";

const LONGEST_POLL: Duration = Duration::from_millis(100);

/// A bare repository in a folder that is removed afterwards.
pub struct Repository<'a> {
    folder: TempDir,
    url: &'a str,
    store: &'a Store<'a>,
    silence: Duration,
}

impl<'a> Repository<'a> {
    /// A repository that has the commit which `reference` names at `url`, and the commit's hash.
    pub fn with_commit(
        url: &'a str,
        reference: &str,
        store: &'a Store<'a>,
        silence: Duration,
    ) -> Result<(Self, String), Error> {
        let attempt = |hash: &str| {
            let repository = Self { folder: store.scratch()?, url, store, silence };
            repository.create(hash)?;

            let revision = repository.fetch(reference)?;
            let commit = repository
                .text(&["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")])
                .map_err(|_| Fault::Git(format!("there is no commit {revision}")).at(url))?;
            Ok((repository, commit.trim().to_owned()))
        };

        // Git fetches only between repositories that use the same hash, and only a clone asks which.
        let is_mismatch = |message: &str| {
            ["algorithm", "object format", "sha256"].iter().any(|word| message.contains(word))
        };
        match attempt("sha1") {
            Err(Error::Host { fault: Fault::Git(message), .. }) if is_mismatch(&message) => {
                attempt("sha256")
            }
            outcome => outcome,
        }
    }

    /// Whether what was fetched by name is a tag. `FETCH_HEAD` has its hash, two tabs, and what it is.
    pub fn has_fetched_tag(&self) -> bool {
        let fetched = fs::read_to_string(self.folder.path().join("repository/FETCH_HEAD"));
        fetched.is_ok_and(|text| {
            text.splitn(3, '\t').nth(2).is_some_and(|what| what.starts_with("tag '"))
        })
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        let mut bytes = Vec::new();
        let read = self.run(arguments)?.take(limits::REPLY_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| self.store.unwritable(error))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    fn create(&self, hash: &str) -> Result<(), Error> {
        self.run(&[
            "init",
            "--quiet",
            "--bare",
            "--template=",
            &format!("--object-format={hash}"),
        ])?;

        let info = self.folder.path().join("repository/info");
        let written =
            fs::create_dir_all(&info).and_then(|()| fs::write(info.join("attributes"), ATTRIBUTES));
        written.map_err(|error| self.store.unwritable(error))
    }

    /// Gives a name by which the repository then knows the commit.
    fn fetch<'r>(&self, reference: &'r str) -> Result<&'r str, Error> {
        let fetch = |arguments: &[&str]| {
            let options = ["fetch", "--progress", "--no-tags", "--no-recurse-submodules"];
            self.run(&[&options, arguments].concat())
        };

        // Terraform clones first, so it knows a branch by this name too.
        let name = reference.strip_prefix("origin/").unwrap_or(reference);
        let error = match fetch(&["--depth=1", "--", self.url, name]) {
            Ok(_) => return Ok("FETCH_HEAD"),
            Err(error) => error,
        };
        let Error::Host { fault: Fault::Git(message), .. } = &error else { return Err(error) };

        // A host cannot be asked for a short hash, and some cannot be asked for any.
        if looks_like_commit(reference) {
            fetch(&["--", self.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
            return Ok(reference);
        }
        // A plain file server has only whole histories.
        if message.contains("shallow") {
            fetch(&["--", self.url, name])?;
            return Ok("FETCH_HEAD");
        }
        Err(error)
    }

    /// Gives the command's output. That goes to files, where `watch` sees it grow.
    pub fn run(&self, arguments: &[&str]) -> Result<File, Error> {
        let unwritable = |error| self.store.unwritable(error);
        let (output, messages) =
            (self.folder.path().join("output"), self.folder.path().join("messages"));

        let mut command = self.command();
        command.args(arguments);
        command.stdout(File::create(&output).map_err(unwritable)?);
        command.stderr(File::create(&messages).map_err(unwritable)?);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::NoGit("it is not on the PATH".into()),
            _ => Error::NoGit(cause(error)),
        })?;

        let ending = self.watch(&mut child, arguments[0] == "fetch");
        if ending.is_err() {
            _ = child.kill();
            _ = child.wait();
        }
        if !ending?.success() {
            let messages = fs::read(messages).unwrap_or_default();
            return Err(Fault::Git(reason(&String::from_utf8_lossy(&messages))).at(self.url));
        }
        File::open(output).map_err(unwritable)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).stdin(Stdio::null()).envs(ENVIRONMENT);
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }

        // Ending git does not end its helper for HTTP, so that has to give up by itself.
        command.env("GIT_HTTP_LOW_SPEED_LIMIT", "1");
        command.env("GIT_HTTP_LOW_SPEED_TIME", (2 * self.silence.as_secs()).to_string());

        command.arg("--git-dir=repository");
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        command
    }

    /// Waits for git to end, or to pass a limit on time or size.
    fn watch(&self, child: &mut Child, waits_for_host: bool) -> Result<ExitStatus, Error> {
        let started = Instant::now();
        let size_before = self.size();
        let mut last_size = size_before;
        let mut last_growth = started;
        let mut poll = Duration::from_millis(1);
        loop {
            let status = child.try_wait().map_err(|error| Error::NoGit(cause(error)))?;
            let size = self.size();
            if size.saturating_sub(size_before) > limits::PACKAGE_BYTES {
                return Err(Fault::TooLarge(limits::PACKAGE_BYTES).at(self.url));
            }
            if let Some(status) = status {
                return Ok(status);
            }

            if size != last_size {
                last_size = size;
                last_growth = Instant::now();
            }
            if waits_for_host && last_growth.elapsed() > self.silence {
                return Err(Fault::Silent(self.silence.as_secs()).at(self.url));
            }
            if started.elapsed() > limits::FETCH_TIME {
                return Err(Fault::Slow.at(self.url));
            }

            thread::sleep(poll);
            poll = (poll * 2).min(LONGEST_POLL);
        }
    }

    fn size(&self) -> u64 {
        let entries = WalkDir::new(&self.folder).into_iter().flatten();
        entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
    }
}

/// The line of git's messages that says why it failed, without the user of any URL in it.
fn reason(messages: &str) -> String {
    const LONGEST: usize = 300;

    // Where ssh has failed, git says only that it could not read, and ssh has said why before.
    let lines: Vec<&str> =
        messages.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    let line = match lines.iter().position(|line| line.starts_with("fatal: ")) {
        Some(at) if at > 0 && lines[at].contains("Could not read from remote") => lines[at - 1],
        Some(at) => &lines[at]["fatal: ".len()..],
        None => lines.last().copied().unwrap_or("it gave no reason"),
    };

    let without_user = |word: &str| match (word.split_once("://"), word.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => word.to_owned(),
    };
    let words: Vec<String> = line.split_whitespace().map(without_user).collect();
    words.join(" ").chars().take(LONGEST).collect()
}
