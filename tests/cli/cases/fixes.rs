//! What a case expects of `--fix`, which runs on a copy.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use super::edges::graph;
use super::{Case, codes, list};
use crate::support::{Project, text};

impl Case {
    pub(super) fn judge_fix(&self, wanted: &Value) {
        let name = &self.name;
        let before = contents(&self.root);
        let copy = before.iter().fold(Project::empty(), |copy, (file, text)| copy.file(file, text));

        let mut arguments = vec!["--fix"];
        arguments.extend(list(&wanted["args"]).iter().map(text));
        let remaining = copy.check(&arguments).diagnostics();
        let after = contents(&copy.path(""));

        let Some(dependencies) = wanted["dependencies"].as_array() else {
            assert_eq!(after, before, "{name} {arguments:?}");
            return;
        };
        for severity in ["error", "warning"] {
            assert_eq!(codes(&remaining, severity), [""; 0], "{name} {arguments:?}");
        }
        self.same_edges(list(&graph(&copy.path(""))["dependencies"]), dependencies);

        let all_text = after.values().cloned().collect::<Vec<_>>().join("\n");
        for (key, is_wanted) in [("has", true), ("lacks", false)] {
            for pattern in list(&wanted[key]).iter().map(text) {
                let is_found = Regex::new(pattern).unwrap().is_match(&all_text);
                assert_eq!(is_found, is_wanted, "{name}: {pattern} in\n{all_text}");
            }
        }

        copy.check(&arguments);
        assert_eq!(contents(&copy.path("")), after, "{name}: a second run changes it");
    }
}

/// The text of a template's files, by relative path.
fn contents(root: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() && entry.file_name() != "expected.json" {
            let name = entry.path().strip_prefix(root).unwrap().to_string_lossy().into();
            files.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    files
}
