//! What the record and the template do not have in common, and what makes a prediction doubtful.

use super::{View, quoted};
use crate::diagnostic::words;
use crate::query::timeline::{Absence, Agent, Namesakes, Unreported};
use crate::report::graph::{address, describe_gap, doubts};
use crate::report::text::clean;

impl View<'_> {
    /// Why the prediction for an agent may be off, as sentences.
    pub(super) fn prediction_caveats(&self, agent: &Agent) -> Vec<String> {
        let graph = self.timeline.graph;
        let row = |script| agent.row_of(script);

        let began_early = |script| {
            let mut awaited = graph.start_rules_of(script).filter_map(|edge| row(edge.after));
            row(script)
                .is_some_and(|own| own.has_run() && awaited.any(|other| own.start < other.end))
        };
        let is_cut_short = |script| match agent.namesakes_of(script) {
            Some(_) => row(script)
                .is_some_and(|row| matches!(&*row.status, "exit_failure" | "skipped" | "canceled")),
            None => true,
        };
        // The time of a sync wait is kept as it was, also where a rule now delays the unit.
        let is_unit_later = |script| {
            let mut waits =
                graph.waits_of(script).iter().filter(|edge| edge.means.unit().is_some());
            waits.any(|edge| {
                let predicted =
                    agent.prediction.as_ref().and_then(|all| all.times.get(&edge.after));
                predicted.zip(row(edge.after)).is_some_and(|(&(start, _), row)| start > row.start)
            })
        };
        let kinds: [(&dyn Fn(usize) -> bool, &str); 7] = [
            (
                &|script| row(script).is_some() && graph.facts[script].waits_for_a_unit,
                "It may be too high, since a sync wait is part of the time of",
            ),
            (
                &|script| row(script).is_some() && graph.polls(script),
                "It may be too high, since polling is part of the time of",
            ),
            (
                &|script| agent.namesakes_of(script).is_some() && row(script).is_none(),
                "It may be too high, since the longest row of their name stands for",
            ),
            (&is_cut_short, "It may be too low, since the record has no full run of"),
            (
                &|script| graph.start_rules_of(script).any(|edge| edge.doubt.is_some()),
                "It counts a rule that may not hold, for",
            ),
            (&is_unit_later, "It may be too low, since a rule now delays a sync unit of"),
            (
                &began_early,
                "A rule that is new, or that a Coder before 2.39 ignored, now holds back",
            ),
        ];

        let mut caveats = Vec::new();
        for (applies, sentence) in kinds {
            let scripts =
                Vec::from_iter(agent.scripts.iter().copied().filter(|&script| applies(script)));
            if !scripts.is_empty() {
                let names =
                    words::some_of(scripts.into_iter().map(|script| address(graph, script)));
                caveats.push(format!("{sentence} {names}."));
            }
        }
        if agent.namesakes.values().any(|named| named.scripts.is_empty()) {
            caveats.push("Rows that have no script keep their recorded times.".into());
        }
        caveats
    }

    /// A sentence for each display name whose rows are not matched.
    pub(super) fn unmatched(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for agent in &self.timeline.agents {
            for (name, named) in agent.namesakes.iter().filter(|(_, named)| named.pair().is_none())
            {
                let place = match self.timeline.agents.len() {
                    1 => String::new(),
                    _ => format!(" on {}", clean(agent.name)),
                };
                sentences.push(format!("{}{place} {}", quoted(name), self.misfit(agent, named)));
            }
        }
        sentences
    }

    fn misfit(&self, agent: &Agent, named: &Namesakes) -> String {
        let graph = self.timeline.graph;
        let scripts = words::some_of(named.scripts.iter().map(|&script| address(graph, script)));
        match (named.rows.len(), named.scripts.len()) {
            _ if agent.scripts.is_empty() => {
                format!("ran on an agent, {}, that has no start script here", quoted(agent.name))
            }
            (_, 0) => "is the display name of no start script here".into(),
            (rows, 1) => format!("has {rows} rows, and only {scripts} has that display name"),
            (rows, _) => {
                format!("has {}, and fits several scripts: {scripts}", words::count(rows, "row"))
            }
        }
    }

    pub(super) fn absence(&self, Unreported { script, agent, reason }: &Unreported) -> String {
        let graph = self.timeline.graph;
        let mut doubts = doubts(&graph.plan.scripts[*script]);
        if graph.blocks_login(*script) {
            doubts.insert(0, "blocks login".into());
        }

        let mut text = match reason {
            Absence::NoEnd => "was still running, or was not part of that start".into(),
            Absence::WaitsFor(after) => format!("waits for {}", address(graph, *after)),
            Absence::Unidentified if graph.plan.scripts[*script].is_opaque() => {
                "may have some of the rows; --fetch or --module-path shows its scripts".into()
            }
            Absence::Unidentified if agent.is_none() => "runs on an agent that is not known".into(),
            Absence::Unidentified => "has a display name that is not known".to_owned(),
        };
        if !doubts.is_empty() {
            text += &format!(" ({})", doubts.join("; "));
        }
        text
    }

    /// What would make the template fit the record, if it does not.
    pub(super) fn remedy(&self) -> Option<String> {
        let graph = self.timeline.graph;
        if let Some(when) = self.better_values {
            let flags =
                Vec::from_iter(when.flags().iter().map(|flag| words::shell_word(&clean(flag))));
            return Some(format!("The template fits the record better with {}.", flags.join(" ")));
        }

        let mut namesakes = self.timeline.agents.iter().flat_map(|agent| agent.namesakes.values());
        if namesakes.clone().any(|named| named.scripts.is_empty()) {
            let parameters = graph.parameters.iter().map(|name| format!("`{}`", clean(name)));
            let values = match graph.parameters.len() {
                0 => "--var".into(),
                _ => format!("--var, or --param for {}", words::some_of(parameters)),
            };
            return Some(format!(
                "That start may have had another version of the template or of a module, or other \
                 values ({values})."
            ));
        }
        let is_shared = namesakes.any(|named| named.scripts.len() > 1);
        is_shared.then(|| "Give each script its own `display_name` to tell them apart.".into())
    }

    /// What may hide scripts, rules or races.
    pub fn gaps(&self) -> Vec<String> {
        let graph = self.timeline.graph;
        let gaps = graph.all_gaps();
        gaps.map(|gap| describe_gap(self.workspace, gap)).collect()
    }

    /// What a picture cannot show of the match, for standard error.
    pub fn mismatches(&self) -> Vec<String> {
        let unmatched = self.unmatched().into_iter();
        let absent = self.timeline.unreported.iter().map(|unreported| {
            let address = address(self.timeline.graph, unreported.script);
            format!("{address} has no row: it {}", self.absence(unreported))
        });
        unmatched.chain(absent).chain(self.remedy()).collect()
    }
}
