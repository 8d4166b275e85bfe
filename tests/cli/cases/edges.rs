//! The edges that a case expects of `graph`, as patterns for `RUN AFTER REQUIRES`.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::{Case, list};
use crate::support::{run_in, text};

pub fn graph(root: &Path) -> Value {
    run_in(root, &["graph", "--format", "json"]).json()
}

impl Case {
    pub(super) fn judge_sync_edges(&self, patterns: &[Value]) {
        let graph = graph(&self.root);
        let edges = list(&graph["sync_dependencies"]);

        self.same_edges(edges, patterns);
        assert!(edges.iter().all(|edge| edge["cycle"] != true), "{}: a cycle", self.name);
    }

    pub(super) fn same_edges(&self, edges: &[Value], patterns: &[Value]) {
        let spell = |edge: &Value| {
            let parts = ["run", "after", "requires"].map(|part| text(&edge[part]));
            parts.join(" ").trim_end().to_owned()
        };
        let edges: Vec<String> = edges.iter().map(spell).collect();

        assert_eq!(edges.len(), patterns.len(), "{}: {edges:?}", self.name);
        for pattern in patterns.iter().map(text) {
            let whole = Regex::new(&format!("^(?:{pattern})$")).unwrap();
            let is_found = edges.iter().any(|edge| whole.is_match(edge));
            assert!(is_found, "{}: nothing like {pattern} in {edges:?}", self.name);
        }
    }
}
