//! One spelling for each place.
//!
//! A path starts with `/`, with `~` for any home folder, with `.` for the folder in which the
//! script starts, or with `${NAME}` for a variable of the environment. It has no `.` or `..`
//! further on, and no slash at its end.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::arguments::{UNKNOWN, is_listed};
use super::known;
use crate::limits;

/// The folder in which a script starts.
pub const START: &str = ".";
pub const HOME: &str = "~";

/// A path as far as it is known.
#[derive(Debug, PartialEq, Eq)]
pub enum Located {
    At(String),
    /// An unknown name or a pattern follows.
    Below(String),
}

impl Located {
    pub fn known_part(self) -> String {
        let (Self::At(path) | Self::Below(path)) = self;
        path
    }
}

/// Where `text` leads from `folder`, which is `None` if it is not known.
pub fn locate(text: &str, folder: Option<&str>) -> Option<Located> {
    if text.is_empty() || text.len() > limits::WORD_BYTES || text.contains("://") {
        return None;
    }

    // A variable that the template does not set mostly leaves a script its default.
    if let Some((name, rest)) = text.strip_prefix("${").and_then(|rest| rest.split_once(":-"))
        && !name.contains('}')
        && let Some((default, rest)) = rest.split_once('}')
    {
        let is_set = name.starts_with("CODER_");
        let start = if is_set { &format!("${{{name}}}") } else { default };
        return locate(&[start, rest].concat(), folder).filter(|_| !default.contains('{'));
    }

    let (first, rest) = text.split_once('/').unwrap_or((text, ""));
    let (mut path, rest) = match first {
        "" => ("/".to_owned(), rest),
        "$HOME" | "${HOME}" => (HOME.to_owned(), rest),
        "${PWD}" => (folder?.to_owned(), rest),
        // No other script has this folder.
        "${CODER_SCRIPT_DATA_DIR}" => return None,
        _ if first.starts_with('~') => (HOME.to_owned(), rest),
        _ if first.starts_with("${CODER_WORKSPACE_") && first.contains("NAME}") => {
            (folder?.to_owned(), text)
        }
        _ if first.starts_with("${") && first.ends_with('}') => (first.to_owned(), rest),
        _ if first.starts_with([UNKNOWN, '$']) => return None,
        _ => (folder?.to_owned(), text),
    };

    for (depth, name) in rest.split('/').enumerate() {
        match name {
            "" | "." => {}
            ".." => path.truncate(parent(&path)?.len()),
            // Homebrew's prefix is nobody's home.
            _ if path == "/home" && name != "linuxbrew" => path = HOME.into(),
            _ if is_vague(name) || depth >= limits::PATH_DEPTH => {
                return Some(Located::Below(path));
            }
            _ => path = join(&path, name),
        }
    }

    if path.len() > limits::WORD_BYTES {
        return None;
    }
    Some(Located::At(path))
}

/// The same, if all of it is known.
pub fn exact(text: &str, folder: Option<&str>) -> Option<String> {
    match locate(text, folder)? {
        Located::At(path) => Some(path),
        Located::Below(_) => None,
    }
}

/// Whether a name has an unknown part or is a pattern. A variable of the environment is the same
/// for all scripts, so it is as good as known.
fn is_vague(name: &str) -> bool {
    name.contains([UNKNOWN, '*', '?', '[']) || (name.contains('{') && !name.contains("${"))
}

pub fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

pub fn parent(path: &str) -> Option<&str> {
    match path.rsplit_once('/')? {
        (_, "") => None,
        ("", _) => Some("/"),
        (parent, _) => Some(parent),
    }
}

/// A path and the folders around it, innermost first.
pub fn upward(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

pub fn name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// The same path for a script that starts in `folder`.
pub fn from_start(path: &str, folder: &str) -> String {
    let Some(rest) = path.strip_prefix(START) else { return path.into() };

    // Until its folder exists a script starts at home, which is how it can clone that very folder.
    let first = rest.split('/').nth(1).unwrap_or_default();
    let base = if folder == join(HOME, first) { HOME } else { folder };
    format!("{}{rest}", base.trim_end_matches('/'))
}

/// The last name in a URL, without its query.
pub fn file_of_url(url: &str) -> Option<&str> {
    let address = url.split(['?', '#']).next()?.trim_end_matches('/');
    let (_, name) = address.rsplit_once(['/', ':'])?;

    if name.is_empty() || is_vague(name) { None } else { Some(name) }
}

/// The folder that git gives to a clone.
pub fn folder_of_clone(url: &str) -> Option<&str> {
    let name = file_of_url(url.trim_end_matches("/.git"))?;
    Some(name.strip_suffix(".git").unwrap_or(name))
}

/// Whether a path is there before any script runs, so that no script is its maker.
pub fn is_standard(path: &str) -> bool {
    static STANDARD: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| known::STANDARD_PATHS.split_whitespace().collect());

    STANDARD.contains(path) || upward(path).any(|folder| is_listed(known::DEVICE_FOLDERS, folder))
}
