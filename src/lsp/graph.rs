//! `orderlint/graph`: the picture of an open file's template, from the unsaved text.

use serde::Serialize;

use super::project::Project;
use super::refusal::Refusal;
use crate::diagnostic::Severity;
use crate::diagnostic::words::count;
use crate::query::Races;
use crate::report::graph::picture::Picture;
use crate::report::graph::{describe_omission, svg};

#[derive(Serialize)]
pub struct Drawing {
    /// The template's folder, from the workspace's.
    template: String,
    svg: String,
    /// What the reader must know before trusting the picture.
    caveats: Vec<String>,
}

impl Project {
    pub fn graph(&mut self, uri: &str) -> Result<Drawing, Refusal> {
        let templates = self.templates_of(uri)?;
        let folder = templates.first().ok_or(Refusal::NoTemplate)?;

        let races = if self.settings.levels.advises { Races::Find } else { Races::Skip };
        let (graph, report) = self
            .workspace
            .graph(folder, &self.settings, races)
            .map_err(|error| Refusal::Graph(error.into()))?;

        let mut caveats = Vec::new();
        if templates.len() > 1 {
            caveats.push(format!(
                "This is the first of {} templates that use the file.",
                templates.len()
            ));
        }
        let errors = report.count(Severity::Error);
        if errors > 0 {
            caveats.push(format!("This start has {}.", count(errors, "error")));
        }
        for omission in &graph.omissions {
            let reason = describe_omission(&self.workspace, omission);
            caveats.push(format!("The graph is incomplete: {reason}"));
        }

        let svg = svg::document(&Picture::new(&graph, None));
        Ok(Drawing { template: self.workspace.shown(folder), svg, caveats })
    }
}
