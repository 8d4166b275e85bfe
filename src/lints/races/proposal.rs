//! The rules that would end the races of one build.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::coder::Requires;
use crate::diagnostic::words::clip;
use crate::effects::{Making, Setup};
use crate::limits;
use crate::order::plan::{Draft, Follow, Ordered, Plan, Precision, Proposal};
use crate::races::{Race, Thing, Waiting};
use crate::rewrite::{NewRule, Refusal, Writer};
use crate::terraform::references::{self, Walk};

/// Each script that waits takes a search to see that its wait is implied, so a rule for more of
/// them is written without asking.
const MOST_SEARCHES: usize = 16;

/// What can be done about a race.
pub(super) struct Remedy {
    pub rule: Result<NewRule, Refusal>,
    /// The rules for the other races end this one too.
    pub is_implied: bool,
    /// The evidence is only a hint, and the rule that it hints at is one that Coder would refuse.
    pub is_refuted: bool,
    /// A script that blocks login would wait for one that does not.
    pub delays_login: bool,
}

impl Remedy {
    /// A rule is written once for all builds and all calls of its module, so it must suit each.
    pub fn absorb(&mut self, other: Remedy) {
        self.is_implied &= other.is_implied;
        self.is_refuted |= other.is_refuted;
        self.delays_login |= other.delays_login;

        let Ok(rule) = &mut self.rule else { return };
        match other.rule {
            Ok(other) if rule.absorb(&other) => {}
            Ok(_) => self.rule = Err(Refusal::Varies),
            Err(refusal) => self.rule = Err(refusal),
        }
    }
}

/// One for each of `races`.
pub(super) fn remedies(ordered: &Ordered, writer: &mut Writer, races: &[Race]) -> Vec<Remedy> {
    let plan = ordered.plan;
    let mut draft = plan.draft();
    let mut adopted = Vec::new();
    let mut doubts = FxHashMap::default();
    // A rule for one of two opposite needs would make sure that the other is never met.
    let needs = races.iter().filter(|race| matches!(race.thing, Thing::Item(..))).map(Race::key);
    let needs: FxHashSet<_> = needs.collect();
    let untried = |_| Remedy {
        rule: Err(Refusal::TooMuchWork),
        is_implied: false,
        is_refuted: false,
        delays_login: false,
    };
    let mut remedies: Vec<Remedy> = races.iter().map(untried).collect();

    for index in most_useful(races) {
        let (race, remedy) = (&races[index], &mut remedies[index]);
        let proposal = match propose(plan, &draft, race) {
            Ok(proposal) => proposal,
            Err(refusal) => {
                remedy.rule = Err(refusal);
                remedy.is_refuted = matches!(race.thing, Thing::Output | Thing::DependsOn);
                continue;
            }
        };

        let mut awaited = proposal.sides.iter().flat_map(|[_, after]| after);
        let doubt = awaited.find_map(|&script| {
            doubts.entry(script).or_insert_with(|| may_never_end(ordered, script)).clone()
        });
        let mutual = || {
            let (needer, maker) = race.key();
            needs
                .contains(&(maker, needer))
                .then(|| Refusal::Mutual(clip(&race.needer), clip(&race.maker)))
        };
        let doubt =
            doubt.or_else(mutual).or_else(|| is_mistimed(race)).or_else(|| holds_back(race));
        remedy.rule = match doubt.or_else(|| uses_output(ordered, race)) {
            Some(refusal) => Err(refusal),
            None => writer.rule(plan, &proposal, Requires::Completion, race.reason()),
        };
        if remedy.rule.is_ok() {
            remedy.delays_login = delays_login(ordered, &proposal);
            draft.adopt(&proposal);
            adopted.push((index, proposal));
        }
    }

    for index in implied(plan, &draft, adopted) {
        remedies[index].is_implied = true;
    }
    remedies
}

/// The indexes of the races that get a rule in this run. Where there are too many, the last race of
/// each script comes first, since its rule most often implies the others.
fn most_useful(races: &[Race]) -> Vec<usize> {
    let mut indexes = Vec::from_iter(0..races.len());
    if races.len() > limits::REWRITES {
        let mut later: FxHashMap<&str, usize> = FxHashMap::default();
        let mut ranks = vec![0; races.len()];
        for (race, rank) in races.iter().zip(&mut ranks).rev() {
            *rank = *later.entry(&race.needer).and_modify(|count| *count += 1).or_default();
        }
        indexes.sort_by_key(|&index| ranks[index]);
        indexes.truncate(limits::REWRITES);
    }
    indexes
}

fn propose(plan: &Plan, draft: &Draft, race: &Race) -> Result<Proposal, Refusal> {
    match draft.propose(race.phase, &race.needers, &race.makers, Precision::Blocks) {
        Ok(proposal) if proposal.is_certain => Ok(proposal),
        Ok(_) => Err(Refusal::Uncertain),
        Err(obstacle) => Err(Refusal::of(obstacle, plan, race.phase)),
    }
}

/// A rule waits for the end of a script, which may be long after it makes the thing, or before.
fn is_mistimed(race: &Race) -> Option<Refusal> {
    let Thing::Item(item, how, timing) = &race.thing else { return None };
    let (script, item) = (clip(&race.maker), item.to_string());

    match how {
        _ if let Some(polled) = &race.later_poll => {
            Some(Refusal::Polls { script, poll: format!("for {polled}") })
        }
        Making::Starts => None,
        _ if timing.is_background => Some(Refusal::MadeInBackground { script, item }),
        Making::Writes if timing.is_early && race.waiting == Waiting::Polls => {
            Some(Refusal::MadeEarly { script, item })
        }
        _ => None,
    }
}

/// A rule holds all of a script, also what that does before it comes to its need.
fn holds_back(race: &Race) -> Option<Refusal> {
    let work = match race.setup? {
        Setup::Access => "sets up access that the other may need",
        Setup::Editor if race.waiting == Waiting::Polls => "starts the editor",
        // A clone edits no file that the copy would overwrite.
        Setup::Skeleton if !matches!(race.thing, Thing::Item(_, Making::Clones, _)) => {
            "copies /etc/skel over files that the other may edit"
        }
        Setup::Editor | Setup::Skeleton => return None,
    };
    Some(Refusal::HoldsBack { script: clip(&race.needer), work })
}

/// A script that names a module's output likely works with what the module makes.
fn uses_output(ordered: &Ordered, race: &Race) -> Option<Refusal> {
    let maker = &ordered.plan.scripts[*race.makers.first()?];
    let text = maker.instance.body()?.value(&maker.argument)?;

    let mut walk = Walk::new(ordered.tree, references::Follow::Locals);
    walk.add(maker.instance.parent.as_ref()?.node, text);
    walk.any(|used| used.declaration().is_some_and(|call| call.block.header == race.key().0))
        .then(|| Refusal::UsesOutput { script: clip(&race.maker), module: clip(&race.needer) })
}

fn delays_login(ordered: &Ordered, proposal: &Proposal) -> bool {
    let blocks =
        |&script: &usize| ordered.plan.scripts[script].blocks_login(ordered.build) == Some(true);
    proposal.sides.iter().any(|[run, after]| run.iter().any(blocks) && !after.iter().all(blocks))
}

/// To wait for a script that never ends, or that waits in turn, is worse than any race. One that
/// surely never ends is left to `never-ends`, which the fix would bring and which the user can allow.
fn may_never_end(ordered: &Ordered, script: usize) -> Option<Refusal> {
    let script = &ordered.plan.scripts[script];
    let text = script.text(ordered.build).ok()??;
    if text.shell.script().endless.is_some() {
        return None;
    }

    let (effects, script) = (text.shell.effects(), clip(&script.address));
    match &effects.likely_stay {
        Some(program) => Some(Refusal::MayNeverEnd { script, program: clip(program) }),
        None => Some(Refusal::Polls {
            script,
            poll: format!("with `{}`", effects.remote_poll.as_ref()?),
        }),
    }
}

/// The indexes of the proposals that the others imply. `full` has adopted them all.
///
/// This is a transitive reduction. A script has more prerequisites than any that it waits for, so
/// taking early scripts first, and for each its latest prerequisite first, comes to every wait
/// after all those that could imply it.
fn implied(plan: &Plan, full: &Draft, mut proposals: Vec<(usize, Proposal)>) -> Vec<usize> {
    if proposals.len() < 2 {
        return Vec::new();
    }

    proposals.sort_by_cached_key(|(_, proposal)| {
        let depth = |scripts: &Vec<usize>| {
            let reach = full.prerequisites(proposal.phase, scripts, Follow::Possible);
            reach.map_or(0, |reach| reach.scripts().count())
        };
        proposal.sides.first().map(|[run, after]| (depth(run), Reverse(depth(after))))
    });

    let mut reduced = plan.draft();
    let mut implied = Vec::new();
    for (index, proposal) in proposals {
        if already_holds(&reduced, &proposal) {
            implied.push(index);
        } else {
            reduced.adopt(&proposal);
        }
    }
    implied
}

fn already_holds(draft: &Draft, proposal: &Proposal) -> bool {
    let waits_for_all = |script: usize, after: &[usize]| {
        let reach = draft.prerequisites(proposal.phase, &[script], Follow::Sure);
        reach.is_ok_and(|reach| after.iter().all(|&awaited| reach.has(awaited)))
    };

    let sides = &proposal.sides;
    sides.iter().map(|[run, _]| run.len()).sum::<usize>() <= MOST_SEARCHES
        && sides.iter().all(|[run, after]| run.iter().all(|&script| waits_for_all(script, after)))
}
