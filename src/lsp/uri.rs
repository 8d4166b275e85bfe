//! From the client's URIs to real paths, and back to the spelling that the client knows.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::source::in_uri;

/// `None` unless the URI names a file on this machine.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let (scheme, rest) = uri.split_once(':')?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    if !scheme.eq_ignore_ascii_case("file") || path.contains('\0') {
        return None;
    }

    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    let path = if cfg!(windows) && is_local {
        PathBuf::from(path.strip_prefix('/')?)
    } else if cfg!(windows) {
        PathBuf::from(format!("//{host}{path}"))
    } else if is_local {
        PathBuf::from(&*path)
    } else {
        return None;
    };
    if path.is_absolute() { Some(path) } else { None }
}

/// The client's URIs for the folders that it has named, or named something in, by real path.
#[derive(Default)]
pub struct Spellings(FxHashMap<PathBuf, String>);

impl Spellings {
    /// Learns a folder and those above it. The first spelling of a folder stays.
    pub fn learn(&mut self, folder: &str) {
        let mut uri = folder.trim_end_matches('/');
        while let Some(path) = path_of(uri) {
            if let Ok(real) = dunce::canonicalize(path) {
                self.0.entry(real).or_insert_with(|| uri.into());
            }
            uri = uri.rsplit_once('/').map_or("", |(above, _)| above);
        }
    }

    pub fn uri_of(&self, real: &Path) -> String {
        for above in real.ancestors().skip(1) {
            if let Some(uri) = self.0.get(above)
                && let Ok(rest) = real.strip_prefix(above)
            {
                return format!("{uri}/{}", encode(rest));
            }
        }
        format!("file:///{}", encode(real))
    }
}

fn encode(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    in_uri(path.trim_start_matches('/'))
}

#[cfg(unix)]
#[test]
fn only_local_files_have_a_path() {
    for uri in ["file:///a%20b/%C3%A9.tf", "FILE://localhost/a b/é.tf", "file:/a%20b/%c3%a9.tf"] {
        assert_eq!(path_of(uri), Some("/a b/é.tf".into()), "{uri}");
    }
    for uri in [
        "untitled:Untitled-1",
        "git:/a.tf",
        "file://elsewhere/a.tf",
        "file:a.tf",
        "file:///%00",
        "file://",
        "",
    ] {
        assert_eq!(path_of(uri), None, "{uri}");
    }
}
