//! The answers to `why` as JSON. Its types are the public format: fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::Question;
use crate::query::{self, Answer, Edge, Fate, Means, Named, Prerequisites, Suspected};
use crate::report::graph::json::{Line, SuspectedWait};
use crate::report::graph::{fate_name, remedy};
use crate::report::json::{VERSION, write_document};

#[derive(Serialize)]
struct Document<'a, T> {
    version: u32,
    run: Side<'a>,
    after: Option<Side<'a>>,
    answers: Vec<T>,
    caveats: Vec<String>,
}

#[derive(Serialize)]
struct Side<'a> {
    address: &'a str,
    scripts: Vec<&'a str>,
}

#[derive(Serialize)]
struct OneSided<'a> {
    phase: &'a str,
    waits_for: Vec<Prerequisite<'a>>,
    skipped_by: Vec<&'a str>,
    races: Vec<SuspectedWait<'a>>,
}

#[derive(Serialize)]
struct Prerequisite<'a> {
    #[serde(flatten)]
    wait: Wait<'a>,
    direct: bool,
    on_failure: String,
}

#[derive(Serialize)]
struct TwoSided<'a> {
    phase: &'a str,
    ordered: Pairs<'a>,
    reversed: Pairs<'a>,
    unordered: Pairs<'a>,
    on_different_runtimes: Pairs<'a>,
    races: Vec<SuspectedWait<'a>>,
    rule: Option<Rule<'a>>,
    obstacle: Option<String>,
}

#[derive(Serialize)]
struct Pairs<'a> {
    count: usize,
    unsure: usize,
    examples: Vec<Pair<'a>>,
}

#[derive(Serialize)]
struct Pair<'a> {
    run: &'a str,
    after: &'a str,
    chain: Vec<Wait<'a>>,
}

#[derive(Serialize)]
struct Wait<'a> {
    run: &'a str,
    after: &'a str,
    requires: Option<&'a str>,
    unit: Option<&'a str>,
    unknown: Option<&'a str>,
    #[serde(flatten)]
    place: Line,
}

#[derive(Serialize)]
struct Rule<'a> {
    module: &'a str,
    run: &'a [String],
    after: &'a [String],
    text: String,
}

pub fn write_single(
    out: &mut dyn Write,
    question: &Question,
    answers: &[Prerequisites],
) -> io::Result<()> {
    let document = Document {
        version: VERSION,
        run: question.side(question.run),
        after: None,
        answers: answers.iter().map(|answer| question.one_sided(answer)).collect(),
        caveats: question.caveats_of_prerequisites(answers),
    };
    write_document(out, &document)
}

pub fn write(
    out: &mut dyn Write,
    question: &Question,
    after: &Named,
    answers: &[Answer],
) -> io::Result<()> {
    let document = Document {
        version: VERSION,
        run: question.side(question.run),
        after: Some(question.side(after)),
        answers: answers.iter().map(|answer| question.two_sided(answer)).collect(),
        caveats: question.caveats_of_pairs(after, answers),
    };
    write_document(out, &document)
}

impl<'a> Question<'a> {
    fn address(&self, script: usize) -> &'a str {
        &self.graph.plan.scripts[script].address
    }

    fn side(&self, named: &'a Named) -> Side<'a> {
        let scripts = named.scripts.iter().map(|&script| self.address(script));
        Side { address: &named.address, scripts: scripts.collect() }
    }

    fn one_sided(&self, answer: &'a Prerequisites) -> OneSided<'a> {
        let waits_for = answer.all.iter().map(|prerequisite| Prerequisite {
            wait: self.wait(prerequisite.edge),
            direct: prerequisite.is_direct,
            on_failure: fate_name(prerequisite.threat).replace(' ', "-"),
        });
        let skipping =
            answer.all.iter().filter(|prerequisite| prerequisite.threat == Fate::Skipped);
        OneSided {
            phase: answer.phase.name(),
            waits_for: waits_for.collect(),
            skipped_by: skipping
                .map(|prerequisite| self.address(prerequisite.edge.after))
                .collect(),
            races: self.suspected(&answer.suspected),
        }
    }

    fn two_sided(&self, answer: &'a Answer) -> TwoSided<'a> {
        let remedy = answer.remedy.as_ref();
        let rule = remedy.and_then(|remedy| remedy.as_ref().ok()).map(|rule| Rule {
            module: &self.graph.plan.modules[rule.module].address,
            run: &rule.run,
            after: &rule.after,
            text: remedy::rule_text(rule, answer),
        });
        let obstacle = remedy.and_then(|remedy| remedy.as_ref().err());

        TwoSided {
            phase: answer.phase.name(),
            ordered: self.pairs(&answer.forward),
            reversed: self.pairs(&answer.backward),
            unordered: self.pairs(&answer.racing),
            on_different_runtimes: self.pairs(&answer.apart),
            races: self.suspected(&answer.evidence),
            rule,
            obstacle: obstacle.map(|obstacle| remedy::explain(self.graph, obstacle, answer.phase)),
        }
    }

    fn pairs(&self, pairs: &'a query::Pairs) -> Pairs<'a> {
        let examples = pairs.examples.iter().map(|example| Pair {
            run: self.address(example.run),
            after: self.address(example.after),
            chain: example.chain.iter().map(|edge| self.wait(edge)).collect(),
        });
        Pairs { count: pairs.count, unsure: pairs.unsure, examples: examples.collect() }
    }

    fn wait(&self, edge: &'a Edge) -> Wait<'a> {
        let (requires, unit) = match &edge.means {
            Means::Rule(requires) => (requires.map(|requires| requires.name()), None),
            Means::Sync { unit, .. } => (None, Some(&**unit)),
        };
        Wait {
            run: self.address(edge.run),
            after: self.address(edge.after),
            requires,
            unit,
            unknown: edge.doubt.as_deref(),
            place: Line::of(self.workspace, edge.span),
        }
    }

    fn suspected(&self, waits: &[&Suspected]) -> Vec<SuspectedWait<'a>> {
        waits.iter().map(|wait| SuspectedWait::new(self.workspace, self.graph, wait)).collect()
    }
}
