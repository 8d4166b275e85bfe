//! The released modules in local clones of `coder/registry` and `coder/modules`, unpacked into a
//! scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustc_hash::FxBuildHasher;

use super::LeftOut;
use crate::terraform::Version;

/// By module and version, the folder of each tag that releases it, or why that cannot be unpacked.
pub(super) type Releases = BTreeMap<String, BTreeMap<Version, Vec<Result<PathBuf, LeftOut>>>>;

#[derive(Default)]
pub struct Clones {
    pub(super) releases: Releases,
    /// The day of the newest tag.
    pub(super) date: String,
    pub(super) scratch: PathBuf,
    /// The modules to work on, or none for all.
    pub only: Vec<String>,
}

struct Repository<'a> {
    folder: &'a Path,
    /// `git cat-file --batch`.
    objects: Child,
}

#[derive(Hash)]
struct File {
    name: String,
    /// Git's name for its content.
    id: String,
}

impl Clones {
    pub(super) fn names(&self) -> Vec<&String> {
        self.releases
            .keys()
            .filter(|name| self.only.is_empty() || self.only.contains(name))
            .collect()
    }

    /// `scratch` is a folder for the modules' files.
    pub fn unpack(clones: &[PathBuf], scratch: &Path) -> io::Result<Self> {
        let scratch = &dunce::canonicalize(scratch)?;
        let mut unpacked = Self { scratch: scratch.clone(), ..Self::default() };
        for folder in clones {
            let mut repository = Repository::open(folder)?;
            let tags = repository.run(&[
                "for-each-ref",
                "--format=%(creatordate:short) %(refname:strip=2)",
                "refs/tags",
            ])?;

            let mut is_empty = true;
            for (date, tag) in tags.lines().filter_map(|line| line.split_once(' ')) {
                let Some(version) = tag.rsplit('/').next().and_then(Version::parse) else {
                    continue;
                };
                for (name, files) in repository.modules_of(tag) {
                    let folder = files.and_then(|files| repository.unpack(&files, scratch));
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

    fn content(&mut self, file: &File) -> io::Result<Vec<u8>> {
        let (Some(input), Some(output)) = (&mut self.objects.stdin, &mut self.objects.stdout)
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(input, "{}", file.id)?;

        let mut output = BufReader::new(output);
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size =
            size.ok_or_else(|| io::Error::other(format!("the clone lacks {}", file.name)))?;

        let mut content = vec![0; size + 1];
        output.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }

    /// The name and the files of each module that a tag releases.
    fn modules_of(&self, tag: &str) -> Vec<(String, io::Result<Vec<File>>)> {
        let (name, folder) = match tag.split('/').collect::<Vec<_>>()[..] {
            ["release", namespace, name, _] => {
                (format!("{namespace}/{name}"), format!("registry/{namespace}/modules/{name}"))
            }
            ["release", name, _] => (format!("coder/{name}"), name.into()),
            [_] => return self.all_modules_of(tag),
            _ => return Vec::new(),
        };
        vec![(name, self.files(&format!("{tag}:{folder}")))]
    }

    /// The older repository released all its modules at once.
    fn all_modules_of(&self, tag: &str) -> Vec<(String, io::Result<Vec<File>>)> {
        let files = self.files(tag).unwrap_or_default();
        let files_of = |folder: &str| {
            let inside = files.iter().filter_map(|file| {
                let name = file.name.strip_prefix(folder)?.strip_prefix('/')?;
                Some(File { name: name.into(), id: file.id.clone() })
            });
            inside.collect()
        };

        let folders = files.iter().filter_map(|file| file.name.strip_suffix("/main.tf"));
        let modules = folders.filter(|folder| !folder.contains(['/', '.']));
        modules.map(|name| (format!("coder/{name}"), Ok(files_of(name)))).collect()
    }

    fn files(&self, tree: &str) -> io::Result<Vec<File>> {
        let listing = self.run(&["ls-tree", "-r", "-z", tree])?;
        let files = listing.split('\0').filter_map(|line| {
            let (header, name) = line.split_once('\t')?;
            Some(File { name: name.into(), id: header.rsplit(' ').next()?.into() })
        });
        Ok(files.filter(|file| is_needed(&file.name)).collect())
    }

    /// The folder is named by its content, so most releases share one, and so do later runs.
    fn unpack(&mut self, files: &[File], scratch: &Path) -> io::Result<PathBuf> {
        let folder = scratch.join(format!("{:016x}", FxBuildHasher.hash_one(files)));
        if folder.exists() {
            return Ok(folder);
        }

        let unfinished = folder.with_extension("part");
        fs::create_dir_all(&unfinished)?;
        for file in files {
            let path = unfinished.join(&file.name);
            fs::create_dir_all(path.parent().unwrap_or(&unfinished))?;
            fs::write(path, self.content(file)?)?;
        }

        fs::rename(unfinished, &folder)?;
        Ok(folder)
    }
}

/// A module's documentation and tests play no part in a workspace.
fn is_needed(name: &str) -> bool {
    let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let is_aside = name.split('/').any(|folder| folder == "testdata")
        || ["README.md", ".test.ts", ".tftest.hcl"].iter().any(|end| name.ends_with(end));
    is_inside && !is_aside
}
