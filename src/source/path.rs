//! Paths as text, without asking the disk.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Removes `.` and `..`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match (part, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}

/// The same for the parts of a path under some folder. `None` if they lead out of it.
pub fn descend<'a>(parts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut path = Vec::new();
    for part in parts {
        match part {
            "" | "." => {}
            ".." => _ = path.pop()?,
            _ => path.push(part),
        }
    }
    Some(path.join("/"))
}

/// `path` as seen from `base`, with forward slashes.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    if path.as_os_str().is_empty() {
        return ".".into();
    }
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A path with forward slashes as it stands in a URI.
pub fn in_uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}
