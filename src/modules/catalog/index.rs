//! Finds one module's releases in the catalogue's text, without reading the rest.

use crate::terraform::Version;

#[derive(Clone, Copy)]
pub(super) struct Index(pub &'static str);

/// All that the catalogue says of one module.
#[derive(Default)]
pub(super) struct Entry {
    pub versions: Vec<Version>,
    /// Without their indentation.
    lines: Vec<&'static str>,
}

impl Index {
    pub fn date(self) -> &'static str {
        self.0.lines().find_map(|line| line.strip_prefix("date ")).unwrap_or_default()
    }

    pub fn entry(self, name: &str) -> Entry {
        let heading = format!("\nmodule {name} ");
        let Some(start) = memchr::memmem::find(self.0.as_bytes(), heading.as_bytes()) else {
            return Entry::default();
        };

        let mut lines = self.0[start + heading.len()..].lines();
        let versions = lines.next().unwrap_or_default().split(' ').filter_map(Version::parse);
        let lines = lines.take_while(|line| line.starts_with(' ')).map(str::trim);
        Entry { versions: versions.collect(), lines: lines.collect() }
    }
}

impl Entry {
    /// The facts of one release. A line that ends in `# FIRST..LAST` holds only for those, and
    /// either end may be left open.
    pub fn facts(&self, version: &Version) -> Vec<&'static str> {
        let fact = |line: &&'static str| {
            let Some((fact, range)) = line.rsplit_once(" # ") else { return Some(*line) };
            let (first, last) = range.split_once("..")?;
            let holds = Version::parse(first).is_none_or(|first| first <= *version)
                && Version::parse(last).is_none_or(|last| *version <= last);
            holds.then_some(fact)
        };
        self.lines.iter().filter_map(fact).collect()
    }
}

#[test]
fn a_release_has_the_facts_whose_range_it_is_in() {
    let index = Index(
        "date 1\r\n\r\nmodule a/b-c 9.0.0\r\n  w\r\n\r\n\
         module a/b 1.0.0 1.9.0 1.10.0\r\n  x # ..1.9.0\r\n    y\r\n  z # 1.9.0..\r\n",
    );
    let entry = index.entry("a/b");
    let facts: Vec<_> =
        entry.versions.iter().map(|version| entry.facts(version).concat()).collect();
    assert_eq!(facts, ["xy", "xyz", "yz"]);
    assert!(index.entry("a").versions.is_empty());
}
