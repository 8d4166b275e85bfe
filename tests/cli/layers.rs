//! The layers of `src/` depend one way, in the order that `docs/architecture.md` lists them.

use std::fs;
use std::path::PathBuf;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::repository_root;

struct SourceFile {
    path: PathBuf,
    layer: String,
    text: String,
}

/// Each row of the table, as its layers.
fn documented_layers() -> Vec<Vec<String>> {
    let page = fs::read_to_string(repository_root().join("docs/architecture.md")).unwrap();
    let cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split(" | ").next());

    let layers = |cell: &str| cell.split(", ").map(|name| name.trim_matches('`').into()).collect();
    cells.skip(1).map(layers).collect()
}

/// Unit tests may use any layer, so files that hold only those are left out.
fn source_files() -> Vec<SourceFile> {
    let source = repository_root().join("src");

    let mut files = Vec::new();
    for entry in WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap().to_owned();
        let is_test = path.ends_with("tests.rs") || path.ends_with("properties.rs");

        if path.extension().is_some_and(|extension| extension == "rs") && !is_test {
            let layer = path.iter().next().unwrap().to_string_lossy().into();
            files.push(SourceFile { path, layer, text: fs::read_to_string(entry.path()).unwrap() });
        }
    }
    files
}

#[test]
fn a_layer_uses_only_those_above_it() {
    let layers = documented_layers();
    let rank = |name: &str| layers.iter().position(|row| row.iter().any(|layer| layer == name));
    let uses = Regex::new(r"crate::(?:(\w+)|\{([^}]*))").unwrap();

    for SourceFile { path, layer, text } in source_files() {
        let own = rank(&layer).unwrap_or_else(|| panic!("{path:?} is in no documented layer"));

        for found in uses.captures_iter(&text) {
            let paths = found.get(1).or(found.get(2)).unwrap().as_str().split(',');
            for used in paths.filter_map(|path| path.trim().split("::").next()) {
                let is_allowed = rank(used).is_none_or(|used| used <= own);
                assert!(is_allowed, "{path:?} uses `{used}`, which is below it");
            }
        }
    }
}

#[test]
fn only_fetching_can_open_a_connection() {
    let connects = Regex::new(r"\b(ureq|rustls)::|TcpStream|UdpSocket").unwrap();

    let files = source_files().into_iter().filter(|file| connects.is_match(&file.text));
    let mut layers: Vec<String> = files.map(|file| file.layer).collect();
    layers.dedup();
    assert_eq!(layers, ["fetch"]);
}
