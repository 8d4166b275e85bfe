//! The released modules in local clones of `coder/registry` and `coder/modules`, unpacked into a
//! scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::LeftOut;
use crate::terraform::Version;

/// By module and version, the folder of each tag that releases it, or why that cannot be unpacked.
pub(super) type Releases = BTreeMap<String, BTreeMap<Version, Vec<Result<PathBuf, LeftOut>>>>;

#[derive(Default)]
pub(super) struct Unpacked {
    pub releases: Releases,
    /// The day of the newest tag.
    pub date: String,
}

struct Repository<'a> {
    folder: &'a Path,
    /// `git cat-file --batch`.
    objects: Child,
}

/// Equal trees share a folder.
pub(super) fn unpack(clones: &[PathBuf], scratch: &Path) -> io::Result<Unpacked> {
    let mut unpacked = Unpacked::default();
    for folder in clones {
        let mut repository = Repository::open(folder)?;
        let tags = repository.run(&[
            "for-each-ref",
            "--format=%(creatordate:short) %(refname:strip=2)",
            "refs/tags",
        ])?;

        let mut is_empty = true;
        for (date, tag) in tags.lines().filter_map(|line| line.split_once(' ')) {
            let Some(version) = tag.rsplit('/').next().and_then(Version::parse) else { continue };
            for (name, tree) in repository.modules_of(tag) {
                let folder = tree.and_then(|tree| repository.unpack(&tree, scratch));
                let folder = folder.map_err(|error| LeftOut::NotUnpacked {
                    tag: tag.into(),
                    cause: error.to_string(),
                });

                let versions = unpacked.releases.entry(name.to_lowercase()).or_default();
                let tags = versions.entry(version.clone()).or_default();
                if !tags.contains(&folder) {
                    tags.push(folder);
                }
                unpacked.date = unpacked.date.max(date.into());
                is_empty = false;
            }
        }

        drop(repository.objects.stdin.take());
        repository.objects.wait()?;
        if is_empty {
            return Err(io::Error::other(format!(
                "{} has no release tags; fetch them first",
                folder.display()
            )));
        }
    }
    Ok(unpacked)
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // What a partial clone lacks is reported, not fetched.
    command.arg("-C").arg(folder).env("GIT_NO_LAZY_FETCH", "1");
    command
}

impl<'a> Repository<'a> {
    fn open(folder: &'a Path) -> io::Result<Self> {
        let mut command = git(folder);
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        Ok(Self { folder, objects: command.spawn()? })
    }

    fn run(&self, arguments: &[&str]) -> io::Result<String> {
        let output = git(self.folder).args(arguments).output()?;
        if !output.status.success() {
            return Err(io::Error::other(
                String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    /// The id and the content of an object.
    fn object(&mut self, name: &str) -> io::Result<(String, Vec<u8>)> {
        let (Some(input), Some(output)) = (&mut self.objects.stdin, &mut self.objects.stdout)
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(input, "{name}")?;

        let mut output = BufReader::new(output);
        let mut header = String::new();
        output.read_line(&mut header)?;
        let words: Vec<&str> = header.split_whitespace().collect();
        let size = words.get(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("the clone lacks {name}")))?;

        let mut content = vec![0; size + 1];
        output.read_exact(&mut content)?;
        content.pop();
        Ok((words[0].into(), content))
    }

    /// The name and the tree of each module that a tag releases.
    fn modules_of(&mut self, tag: &str) -> Vec<(String, io::Result<String>)> {
        let paths = match tag.split('/').collect::<Vec<_>>()[..] {
            ["release", namespace, name, _] => {
                vec![(
                    format!("{namespace}/{name}"),
                    format!("registry/{namespace}/modules/{name}"),
                )]
            }
            ["release", name, _] => vec![(format!("coder/{name}"), name.into())],
            // The older repository released all its modules at once.
            [_] => {
                let files = self.run(&["ls-tree", "-r", "--name-only", tag]).unwrap_or_default();
                let folders = files.lines().filter_map(|file| file.strip_suffix("/main.tf"));
                let modules = folders.filter(|folder| !folder.contains(['/', '.']));
                modules.map(|name| (format!("coder/{name}"), name.into())).collect()
            }
            _ => Vec::new(),
        };

        paths
            .into_iter()
            .map(|(name, path)| (name, self.object(&format!("{tag}:{path}")).map(|tree| tree.0)))
            .collect()
    }

    fn unpack(&mut self, tree: &str, scratch: &Path) -> io::Result<PathBuf> {
        let folder = scratch.join(tree);
        if folder.exists() {
            return Ok(folder);
        }

        let unfinished = scratch.join(format!("{tree}.part"));
        fs::create_dir_all(&unfinished)?;
        let listing = self.run(&["ls-tree", "-r", "-z", tree])?;
        for (header, name) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let is_inside =
                Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            if !is_inside || !is_needed(name) {
                continue;
            }

            let content = self.object(header.rsplit(' ').next().unwrap_or_default());
            let (_, content) =
                content.map_err(|_| io::Error::other(format!("the clone lacks {name}")))?;
            let path = unfinished.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&unfinished))?;
            fs::write(path, content)?;
        }

        fs::rename(unfinished, &folder)?;
        Ok(folder)
    }
}

/// A module's documentation and tests play no part in a workspace.
fn is_needed(name: &str) -> bool {
    !name.starts_with("testdata/")
        && !["README.md", ".test.ts", ".tftest.hcl"].iter().any(|end| name.ends_with(end))
}
