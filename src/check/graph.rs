//! The order of one start, as plain data.

use std::collections::BTreeMap;
use std::path::Path;

use super::explore::Explorer;
use super::{Settings, Workspace};
use crate::coder::{self, Phase, Requires};
use crate::order;

pub struct Graph {
    /// By address.
    pub scripts: Vec<GraphScript>,
    pub dependencies: Vec<Dependency>,
}

pub struct GraphScript {
    pub address: String,
    pub runtime: Option<String>,
    pub phases: Vec<Phase>,
}

pub struct Dependency {
    pub run: String,
    pub after: String,
    pub requires: Option<Requires>,
    pub runtime: Option<String>,
    pub phase: Phase,
}

impl Workspace {
    /// `folder` is a real path.
    pub fn graph(&self, folder: &Path, settings: &Settings) -> Graph {
        let tree = self.load_tree(folder, settings);
        let (template, _) = self.open(&tree, settings);
        let start = Explorer::new(&template, settings).base;
        let runtime = |script: &coder::Script| script.runtime.address().map(ToString::to_string);
        let all = start.all_scripts().scripts;
        let real = all.iter().filter(|script| script.opaque.is_none());
        let mut scripts: Vec<_> = real
            .map(|script| GraphScript {
                address: script.address().to_string(),
                runtime: runtime(script),
                phases: script.phases().collect(),
            })
            .collect();
        scripts.sort_by(|a, b| a.address.cmp(&b.address));
        let mut dependencies = BTreeMap::new();
        for link in coder::sites(&tree, self.sources()).iter().flat_map(|site| order::resolve(&start, site).links) {
            for (run, after) in
                link.edges().filter(|(run, after)| run.script.opaque.is_none() && after.script.opaque.is_none())
            {
                let (run, after, runtime) =
                    (run.script.address().to_string(), after.script.address().to_string(), runtime(&run.script));
                dependencies.entry((run.clone(), after.clone())).or_insert(Dependency {
                    run,
                    after,
                    requires: link.requires,
                    runtime,
                    phase: link.phase,
                });
            }
        }
        Graph { scripts, dependencies: dependencies.into_values().collect() }
    }
}
