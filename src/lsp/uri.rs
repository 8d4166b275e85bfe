//! From the client's URIs to real paths, and back to the spelling that the client knows.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashMap;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` unless the URI names a file on this machine.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let (_, rest) =
        uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8().ok().filter(|path| !path.contains('\0'))?;
    let path = match (host.is_empty() || host.eq_ignore_ascii_case("localhost"), cfg!(windows)) {
        (true, false) => PathBuf::from(&*path),
        (true, true) => PathBuf::from(path.strip_prefix('/')?),
        (false, true) => PathBuf::from(format!("//{host}{path}")),
        (false, false) => return None,
    };
    path.is_absolute().then_some(path)
}

/// The client's URIs for the folders that it has named, or named something in, by real path.
#[derive(Default)]
pub struct Spellings(FxHashMap<PathBuf, String>);

impl Spellings {
    /// Learns a folder and those above it. The first spelling of a folder stays.
    pub fn learn(&mut self, folder: &str) {
        let above = std::iter::successors(Some(folder.trim_end_matches('/')), |uri| {
            Some(uri.rsplit_once('/')?.0)
        });
        for (uri, path) in above.map_while(|uri| Some((uri, path_of(uri)?))) {
            if let Ok(real) = dunce::canonicalize(path) {
                self.0.entry(real).or_insert_with(|| uri.into());
            }
        }
    }

    pub fn uri_of(&self, real: &Path) -> String {
        let encode = |path: &Path| {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            utf8_percent_encode(path.trim_start_matches('/'), ESCAPED).to_string()
        };
        let known = real
            .ancestors()
            .skip(1)
            .find_map(|above| self.0.get(above).zip(real.strip_prefix(above).ok()));
        known.map_or_else(
            || format!("file:///{}", encode(real)),
            |(uri, rest)| format!("{uri}/{}", encode(rest)),
        )
    }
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
