//! Gets the files of one commit, and of its submodules, with the user's `git`.
//!
//! Nothing is checked out, so no hook or filter of a repository comes into play. Each URL and
//! reference has been checked before git sees it, and they stand after `--`.

mod repository;

use std::collections::BTreeMap;
use std::time::Duration;

use super::archive;
use super::contents::Contents;
use super::download::Download;
use super::error::{Error, Fault, PackageError};
use super::store::Store;
use crate::diagnostic::words::quote;
use crate::limits;
use crate::source::descend;
use crate::terraform::{host_and_path, is_git_url, looks_like_commit};
use repository::Repository;

/// A commit that is still to be added to the package.
struct Submodule {
    /// From the top of the package, with a slash at its end.
    folder: String,
    url: String,
    commit: String,
}

/// The commit that `reference` names, or else the default branch. Terraform runs `git submodule
/// update --init --recursive` in it: <https://github.com/hashicorp/go-getter/blob/main/get_git.go>
pub fn download(
    url: &str,
    reference: Option<&str>,
    store: &Store,
    silence: Duration,
) -> Result<Download, Error> {
    let reference = reference.unwrap_or("HEAD");
    let (repository, commit) = Repository::with_commit(url, reference, store, silence)?;
    let is_commit = looks_like_commit(reference) && commit.starts_with(&reference.to_lowercase());
    let is_pinned = is_commit || repository.has_fetched_tag();

    let mut contents = store.empty_package();
    let top = Submodule { folder: String::new(), url: url.into(), commit };
    let mut pending = add(repository, &top, &mut contents)?;

    let mut count = 0;
    while let Some(next) = pending.pop() {
        count += 1;
        if count + pending.len() > limits::SUBMODULES {
            return Err(Fault::Refused(PackageError::TooManySubmodules).at(url));
        }
        let (repository, _) = Repository::with_commit(&next.url, &next.commit, store, silence)?;
        pending.extend(add(repository, &next, &mut contents)?);
    }

    let contents = contents.finish().map_err(|error| Fault::Refused(error).at(url))?;
    Ok(Download {
        contents,
        folder: String::new(),
        commit: Some(top.commit),
        is_pinned: Some(is_pinned),
    })
}

/// Adds the files of one commit, and returns its submodules.
fn add(
    repository: Repository,
    part: &Submodule,
    contents: &mut Contents,
) -> Result<Vec<Submodule>, Error> {
    let Submodule { folder, url, commit } = part;
    let refused = |error| Fault::Refused(error).at(url);
    log::debug!("git gave {commit} of {}", host_and_path(url).1);

    let tar =
        repository.run(&["archive", "--format=tar", &format!("--prefix={folder}"), commit])?;
    archive::add_commit(tar, contents).map_err(refused)?;

    // https://git-scm.com/docs/gitmodules
    let file = format!("--blob={commit}:.gitmodules");
    let Ok(settings) = repository.text(&["config", "-z", "--no-includes", &file, "--list"]) else {
        return Ok(Vec::new());
    };
    let settings: BTreeMap<&str, &str> =
        settings.split('\0').filter_map(|pair| pair.split_once('\n')).collect();
    let sections: BTreeMap<&str, &str> = settings
        .iter()
        .filter_map(|(key, path)| Some((*path, key.strip_suffix(".path")?)))
        .collect();

    let mut submodules = Vec::new();
    for line in repository.text(&["ls-tree", "-r", "-d", "-z", commit])?.split('\0') {
        let entry = line.strip_prefix("160000 commit ").and_then(|entry| entry.split_once('\t'));
        let Some((commit, path)) = entry else { continue };
        let setting = |name| settings.get(&*format!("{}.{name}", sections.get(path)?)).copied();
        if setting("update") == Some("none") {
            continue;
        }

        let own = setting("url").and_then(|own| resolve(url, own)).filter(|own| is_git_url(own));
        let url = own.ok_or_else(|| refused(PackageError::BadSubmodule(quote(path))))?;
        submodules.push(Submodule {
            folder: format!("{folder}{path}/"),
            url,
            commit: commit.into(),
        });
    }
    Ok(submodules)
}

/// A relative URL starts at that of the repository around it. Unlike in git, it cannot climb past the
/// host, which would take that URL's login to another.
fn resolve(outer: &str, url: &str) -> Option<String> {
    if !url.starts_with("./") && !url.starts_with("../") {
        return Some(url.into());
    }

    let path = if outer.starts_with('/') { outer } else { host_and_path(outer).1 };
    let start = outer.strip_suffix(path)?;
    let is_rooted = path.starts_with('/') || !start.ends_with(['/', ':']);
    let resolved = descend(path.split('/').chain(url.split('/')))?;
    Some(format!("{start}{}{resolved}", if is_rooted { "/" } else { "" }))
}

#[test]
fn a_relative_url_stays_on_its_host() {
    let at = |url| resolve("https://me:pw@h.io/acme/kit.git", url);
    assert_eq!(at("../tools.git").unwrap(), "https://me:pw@h.io/acme/tools.git");
    assert_eq!(at("./../../other/tools").unwrap(), "https://me:pw@h.io/other/tools");
    assert_eq!(at("../../../elsewhere.io/tools"), None);
    assert_eq!(resolve("git@h.io:kit.git", "../tools.git").unwrap(), "git@h.io:tools.git");
    assert_eq!(resolve("/srv/kit", "../tools").unwrap(), "/srv/tools");
    assert_eq!(resolve("https://me:pw@h.io", "./.a.io").unwrap(), "https://me:pw@h.io/.a.io");
    assert_eq!(resolve("https://me:pw@h.io", "../.a.io"), None);
}
