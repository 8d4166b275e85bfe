//! `orderlint/graph`: the picture of a file's template, from the unsaved text.

use std::collections::BTreeMap;

use serde::Serialize;

use super::project::Project;
use super::protocol::Location;
use super::refusal::Refusal;
use crate::diagnostic::Severity;
use crate::diagnostic::words::count;
use crate::query::{self, Races};
use crate::report::graph::picture::Picture;
use crate::report::graph::{describe_gap, svg};
use crate::report::text::clean;

#[derive(Serialize)]
pub struct Drawing {
    /// The template's folder, from the workspace's.
    template: String,
    svg: String,
    /// What the reader must know before trusting the picture.
    caveats: Vec<String>,
    /// The parameters that the order depends on. `None` is a value that is unknown or secret.
    values: BTreeMap<String, Option<String>>,
    /// By the `data-box` of each box.
    sources: Vec<Location>,
}

impl Project {
    pub fn graph(&mut self, uri: &str) -> Result<Drawing, Refusal> {
        let templates = self.templates_of(uri)?;
        let folder = templates.first().ok_or(Refusal::NoTemplate)?;

        let (graph, report, ()) =
            query::graph(&self.workspace, folder, &self.settings, Races::AsReported, |_| ())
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
        for gap in &graph.gaps {
            let reason = describe_gap(&self.workspace, gap);
            caveats.push(format!("The graph is incomplete: {reason}"));
        }

        let shown = |text: &String| clean(text).into_owned();
        let values =
            graph.values.iter().map(|(name, value)| (shown(name), value.as_ref().map(shown)));

        let picture = Picture::new(&graph, None);
        let mut places = self.documents.places(self.workspace.sources());
        Ok(Drawing {
            template: self.workspace.shown(folder),
            svg: svg::document(&picture),
            caveats: caveats.iter().map(shown).collect(),
            values: values.collect(),
            sources: picture.spans().into_iter().map(|span| places.location(span)).collect(),
        })
    }
}
