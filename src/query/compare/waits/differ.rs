//! The waits that one build has gained, lost and changed against another.

use rustc_hash::FxHashSet;

use super::lost::{Losses, Lost};
use super::order::{Interned, Name, Order};
use crate::order::plan::{Follow, TooMuchWork};
use crate::query::Requires;
use crate::query::compare::template::{Answer, Found};
use crate::query::compare::{Difference, Side, Wait};

/// How many unchanged waits are kept, to show the changed ones among.
const MOST_CONTEXT: usize = 12;

pub(super) struct Differ<'a> {
    pub old: Option<&'a Order>,
    pub new: &'a Order,
    pub interned: &'a Interned,
    pub answer: &'a mut Answer,
}

impl<'a> Differ<'a> {
    pub fn run(mut self, gone: &FxHashSet<Name>) -> Result<(), TooMuchWork> {
        let none = FxHashSet::default();
        let search = |from, to, follow, gone| Losses { from, to, follow, gone }.find();

        for added in search(self.new, self.old, Follow::Possible, &none)? {
            let wait = self.wait(self.new, &added);
            self.add(Difference::WaitAdded(wait), &added, self.new, self.old);
        }
        let Some(old) = self.old else { return Ok(()) };

        for removed in search(old, Some(self.new), Follow::Possible, gone)? {
            let wait = self.wait(old, &removed);
            self.add(Difference::WaitRemoved(wait), &removed, old, Some(self.new));
        }

        self.drop_moved();
        self.add_doubted(Side::Old, old, self.new);
        self.add_doubted(Side::New, self.new, old);

        // A wait that both have has changed if a failure spreads along it in only one.
        let weakened = search(old, Some(self.new), Follow::Failure, gone)?;
        self.add_changed(weakened, old, self.new, Requires::Completion)?;
        let strengthened = search(self.new, Some(old), Follow::Failure, &none)?;
        self.add_changed(strengthened, self.new, old, Requires::Success)?;

        self.add_context(old);
        Ok(())
    }

    /// A wait that is lost in one phase and gained in the other only follows its scripts.
    fn drop_moved(&mut self) {
        let ends = |wait: &Wait| (wait.run.clone(), wait.after.clone());

        let (mut added, mut removed) = (FxHashSet::default(), FxHashSet::default());
        for found in &self.answer.found {
            match &found.difference {
                Difference::WaitAdded(wait) => added.insert(ends(wait)),
                Difference::WaitRemoved(wait) => removed.insert(ends(wait)),
                _ => continue,
            };
        }

        let is_moved = |wait: &Wait| added.contains(&ends(wait)) && removed.contains(&ends(wait));
        self.answer.found.retain(|found| !found.difference.wait().is_some_and(is_moved));
    }

    /// Names the sync waits that are in doubt in `own`, and sure in `other`.
    fn add_doubted(&mut self, side: Side, own: &Order, other: &Order) {
        let sure = other.edges.iter().filter(|edge| edge.doubt.is_none());
        let sure: FxHashSet<[Name; 2]> = sure.map(|edge| other.ends(edge)).collect();

        for edge in own.edges.iter().filter(|edge| edge.link.is_none()) {
            if let Some(doubt) = &edge.doubt
                && sure.contains(&own.ends(edge))
            {
                let [run, after] = own.ends(edge).map(|name| &self.interned[name]);
                self.answer.add_gap(
                    side,
                    edge.span,
                    format!("{run} may not wait for {after}: {doubt}"),
                );
            }
        }
    }

    /// Adds those of `lost` for which `other` still has a wait, which now `requires` that.
    fn add_changed(
        &mut self,
        lost: Vec<Lost>,
        own: &Order,
        other: &Order,
        requires: Requires,
    ) -> Result<(), TooMuchWork> {
        let before =
            if requires == Requires::Success { Requires::Completion } else { Requires::Success };

        for of_one in lost.chunk_by(|a, b| (a.run, a.edge.phase) == (b.run, b.edge.phase)) {
            let (phase, run) = (of_one[0].edge.phase, of_one[0].run);
            let direct = other.direct(phase, run, Follow::Possible);
            let mut awaited: FxHashSet<Name> = direct.map(|edge| other.names[edge.after]).collect();
            if !of_one.iter().all(|lost| awaited.contains(&lost.after)) {
                awaited = other.awaited(phase, [run], Follow::Possible)?;
            }

            for lost in of_one.iter().filter(|lost| awaited.contains(&lost.after)) {
                let wait = Wait { requires, through: None, ..self.wait(own, lost) };
                self.add(Difference::WaitChanged(wait, before), lost, own, Some(other));
            }
        }
        Ok(())
    }

    fn wait(&self, own: &Order, lost: &Lost) -> Wait {
        let name = |name: Name| self.interned[name].clone();
        let last = own.names[lost.edge.run];

        Wait {
            run: name(lost.run),
            after: name(lost.after),
            phase: lost.edge.phase,
            requires: if lost.needs_success { Requires::Success } else { Requires::Completion },
            through: if last == lost.run { None } else { Some(name(last)) },
        }
    }

    /// `own` has the wait, and `other` seems to lack it.
    fn add(&mut self, difference: Difference, lost: &Lost, own: &Order, other: Option<&Order>) {
        let mut doubt = lost.edge.doubt.as_deref().map(String::from);

        if let Some(other) = other {
            // The same rule may well make the wait there too. That it is unknown is said already.
            let block = lost.edge.link.map(|link| &own.link_blocks[link]);
            if block.is_some_and(|block| other.partial_blocks.contains(block)) {
                return;
            }

            let mut scripts = other.scripts.get(&lost.run).into_iter().flatten();
            let has_unseen = scripts.any(|script| other.unseen_waits.contains_key(script));
            if doubt.is_none() && (has_unseen || !other.partial_blocks.is_empty()) {
                doubt = Some("what could not be compared may make this wait too".into());
            }
        }

        let side = if std::ptr::eq(own, self.new) { Side::New } else { Side::Old };
        self.answer.found.push(Found { difference, place: (side, lost.edge.span), doubt });
    }

    /// Keeps some of the waits that stay, of the scripts whose other waits have changed.
    fn add_context(&mut self, old: &Order) {
        let waits = self.answer.found.iter().filter_map(|found| found.difference.wait());
        let changed: FxHashSet<Name> = waits
            .flat_map(|wait| [&wait.run, &wait.after])
            .filter_map(|address| self.interned.get_index_of(address))
            .collect();
        if changed.is_empty() {
            return;
        }

        let before: FxHashSet<[Name; 2]> = old.edges.iter().map(|edge| old.ends(edge)).collect();

        let kept = self.new.edges.iter().map(|edge| self.new.ends(edge)).filter(|ends| {
            ends[0] != ends[1]
                && before.contains(ends)
                && ends.iter().any(|end| changed.contains(end))
        });
        let kept = kept.take(MOST_CONTEXT).map(|ends| ends.map(|name| self.interned[name].clone()));
        self.answer.context.extend(kept);
    }
}
