//! The layers of `src/` depend one way, in the order that `docs/architecture.md` lists them.

use std::fs;

use walkdir::WalkDir;

use crate::support::repository_root;

/// Each row of the table, as its layers.
fn documented_layers() -> Vec<Vec<String>> {
    let page = fs::read_to_string(repository_root().join("docs/architecture.md")).unwrap();
    let cells =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split(" | ").next()).skip(1);
    cells
        .map(|cell| {
            cell.split(", ")
                .map(|name| name.trim_matches('`').trim_end_matches(".rs").into())
                .collect()
        })
        .collect()
}

#[test]
fn a_layer_uses_only_those_above_it() {
    let layers = documented_layers();
    let rank = |name: &str| layers.iter().position(|row| row.iter().any(|layer| layer == name));
    let source = repository_root().join("src");
    for entry in WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        let own = rank(&path.iter().next().unwrap().to_string_lossy())
            .unwrap_or_else(|| panic!("{path:?} is in no documented layer"));
        if path.extension().is_some_and(|extension| extension == "rs")
            && !path.ends_with("tests.rs")
            && !path.ends_with("properties.rs")
        {
            let text = fs::read_to_string(entry.path()).unwrap();
            for used in text
                .split("crate::")
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_alphabetic()).next())
            {
                assert!(
                    rank(used).is_none_or(|used| used <= own),
                    "{path:?} uses `{used}`, which is below it"
                );
            }
        }
    }
}
