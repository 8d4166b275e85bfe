//! The rule for a wait. It names whole blocks, and must order no more than the wait did.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builds, Candidates, Reason};
use crate::coder::{Phase, Requires, Template};
use crate::diagnostic::words;
use crate::order::MOST_DEPENDENCIES;
use crate::order::plan::{Draft, Follow, Obstacle, Plan, Precision, Proposal, Step, SyncWait};
use crate::rewrite::{NewRule, Refusal, Writer};
use crate::source::Span;

/// A block that waits for another. Each is given by its address without any index.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pair {
    phase: Phase,
    run: String,
    after: String,
    requires: Requires,
}

impl Pair {
    pub fn new(plan: &Plan, wait: &SyncWait, provider: usize, requires: Requires) -> Self {
        let (run, after) = (block_of(plan, wait.script), block_of(plan, provider));
        Self { phase: wait.phase, run, after, requires }
    }
}

fn block_of(plan: &Plan, script: usize) -> String {
    plan.path(script).map(Step::block).collect::<Vec<_>>().join(".")
}

/// A wait between two scripts, as its phase, the waiter and the other.
type Wait = (Phase, usize, usize);

/// One build's plan, with what is asked of it for each pair.
struct Indexed<'p> {
    plan: &'p Plan,
    draft: Draft<'p>,
    blocks: FxHashMap<String, Vec<usize>>,
    by_rules: FxHashSet<Wait>,
    by_units: FxHashSet<Wait>,
}

/// A rule, and the module that it is written in.
#[derive(Clone)]
struct Placed {
    rule: NewRule,
    folder: Option<PathBuf>,
    /// The template's own rules order the same scripts.
    is_written: bool,
}

pub fn add(template: &Template, writer: &mut Writer, builds: &Builds, candidates: &mut Candidates) {
    let plans: Vec<Indexed> = builds.iter().map(|build| Indexed::new(&build.answer.plan)).collect();
    let mut known: FxHashMap<Pair, Result<Placed, Reason>> = FxHashMap::default();

    for (&span, candidate) in candidates.iter_mut().filter(|(_, candidate)| candidate.is_replaced())
    {
        for pair in candidate.pairs.clone() {
            match known.entry(pair).or_insert_with_key(|pair| rule_for(writer, &plans, pair)) {
                Err(reason) => candidate.leave(reason.clone()),
                Ok(placed) if !placed.goes_with(template, span) => candidate.leave(Reason::Outside),
                Ok(placed) if placed.is_written => {}
                Ok(placed) => {
                    // Several scripts of one module have one selector.
                    if !candidate.rules.iter_mut().any(|rule| rule.absorb(&placed.rule)) {
                        candidate.rules.push(placed.rule.clone());
                    }
                }
            }
        }
    }
}

impl Placed {
    /// Whether every template that loses the `want` at `span` gets the rule.
    fn goes_with(&self, template: &Template, span: Span) -> bool {
        let file = template.sources().get(span.file);
        let mut folders = self.folder.iter().chain([&template.tree().root().folder]);
        folders.any(|folder| file.real.starts_with(folder))
    }
}

/// The one rule that suits every build which has both blocks.
fn rule_for(writer: &mut Writer, plans: &[Indexed], pair: &Pair) -> Result<Placed, Reason> {
    if pair.run == pair.after {
        return Err(Refusal::OneCall(pair.run.clone()).into());
    }

    let mut found: Option<Placed> = None;
    for indexed in plans {
        let Some(proposal) = indexed.propose(pair)? else { continue };
        let rule = writer.rule(indexed.plan, &proposal, pair.requires, comment(&proposal, pair))?;
        let is_written = waits_of(&proposal).all(|wait| indexed.by_rules.contains(&wait));

        let folder = indexed.plan.modules[proposal.module].folder.clone();
        let placed = found.get_or_insert_with(|| Placed { rule: rule.clone(), folder, is_written });
        placed.is_written &= is_written;
        if !placed.rule.absorb(&rule) {
            return Err(Refusal::Varies.into());
        }
    }
    found.ok_or(Refusal::Varies.into())
}

fn comment(proposal: &Proposal, pair: &Pair) -> String {
    let [run, after] = [&proposal.run, &proposal.after].map(|side| words::join(side, "and"));
    if pair.requires == Requires::Completion || proposal.needs_completion {
        format!("{run} waits for {after}, even if that fails.")
    } else {
        format!("{run} needs {after} to succeed.")
    }
}

fn waits_of(proposal: &Proposal) -> impl Iterator<Item = Wait> {
    proposal.sides.iter().flat_map(move |[run, after]| {
        run.iter()
            .flat_map(move |&run| after.iter().map(move |&after| (proposal.phase, run, after)))
    })
}

impl<'p> Indexed<'p> {
    fn new(plan: &'p Plan) -> Self {
        let mut blocks: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for script in 0..plan.scripts.len() {
            blocks.entry(block_of(plan, script)).or_default().push(script);
        }

        let edges = if plan.pairs() <= MOST_DEPENDENCIES { plan.edges() } else { Vec::new() };
        let ruled = edges.iter().filter(|edge| edge.link.is_some() && edge.doubt.is_none());
        let by_rules = ruled.map(|edge| (edge.phase, edge.run, edge.after)).collect();

        let mut by_units = FxHashSet::default();
        for wait in &plan.sync_waits {
            by_units
                .extend(plan.completions(wait).map(|(after, _)| (wait.phase, wait.script, after)));
        }
        Self { plan, draft: plan.draft(), blocks, by_rules, by_units }
    }

    /// `None` if this build lacks one of the blocks, so that the rule orders nothing.
    fn propose(&self, pair: &Pair) -> Result<Option<Proposal>, Reason> {
        let (Some(run), Some(after)) = (self.blocks.get(&pair.run), self.blocks.get(&pair.after))
        else {
            return Ok(None);
        };
        let refusal = |obstacle: Obstacle| Refusal::of(obstacle, self.plan, pair.phase);
        let proposal =
            self.draft.propose(pair.phase, run, after, Precision::Blocks).map_err(refusal)?;

        // A selector takes every instance, and every script of a module.
        for (phase, run, after) in waits_of(&proposal).filter(|wait| !self.by_units.contains(wait))
        {
            let reach = self.plan.prerequisites(phase, &[run], Follow::Sure);
            if !reach.map_err(|error| refusal(error.into()))?.has(after) {
                let [run, after] =
                    [run, after].map(|script| words::clip(&self.plan.scripts[script].address));
                return Err(Reason::Wider(run, after));
            }
        }
        Ok(Some(proposal))
    }
}
