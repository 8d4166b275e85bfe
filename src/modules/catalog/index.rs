//! Finds one module's releases in the catalogue's text, without reading the rest.

use std::rc::Rc;

use crate::terraform::Version;

#[derive(Clone, Copy)]
pub(super) struct Index(pub &'static str);

pub(super) struct Entry {
    pub version: Version,
    /// The lines under its `release` line, without their indentation.
    pub facts: Rc<[&'static str]>,
}

impl Index {
    pub fn date(self) -> &'static str {
        self.0.lines().find_map(|line| line.strip_prefix("date ")).unwrap_or_default()
    }

    pub fn entries(self, name: &str) -> Vec<Entry> {
        let heading = format!("\nmodule {name}");
        let found = memchr::memmem::find_iter(self.0.as_bytes(), &heading);
        let mut sections = found.map(|at| &self.0[at + heading.len()..]);
        let section = sections.find(|rest| rest.starts_with(['\r', '\n'])).unwrap_or_default();

        let lines: Vec<&str> = section
            .lines()
            .skip(1)
            .take_while(|line| line.starts_with(' '))
            .map(str::trim)
            .collect();

        let mut entries = Vec::new();
        for group in lines.chunk_by(|_, next| !next.starts_with("release ")) {
            let facts: Rc<[&str]> = group[1..].into();
            let versions = group[0].split(' ').skip(1).filter_map(Version::parse);
            entries.extend(versions.map(|version| Entry { version, facts: facts.clone() }));
        }
        entries
    }
}

#[test]
fn a_name_is_not_taken_for_a_longer_one() {
    let index = Index(
        "date 1\r\n\r\nmodule a/b-c\r\n  release 9.0.0\r\n\r\n\
         module a/b\r\n  release 1.0.0 1.1.0\r\n    x\r\n  release 2.0.0\r\n",
    );
    let found: Vec<_> = index
        .entries("a/b")
        .iter()
        .map(|entry| format!("{} {:?}", entry.version, entry.facts))
        .collect();
    assert_eq!(found, ["1.0.0 [\"x\"]", "1.1.0 [\"x\"]", "2.0.0 []"]);
    assert!(index.entries("a").is_empty());
}
