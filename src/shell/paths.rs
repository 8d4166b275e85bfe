//! The paths that a run can take through a script: splitting them, joining them, and jumps.
//!
//! The reader counts the paths that are live, wherever they are waiting. A command is sure if its
//! path is the only one.

use std::ops::Range;
use std::rc::Rc;

use super::reader::Reader;
use super::state::State;
use super::{Blocked, Blocker, Certainty, Guard};

#[derive(Clone)]
pub struct Path {
    pub state: Rc<State>,
    pub reach: Reach,
    /// Whether the last command has succeeded.
    pub status: Option<bool>,
}

#[derive(Clone)]
pub enum Reach {
    /// A run can take it. The number is that of its [`Split`].
    Live(usize),
    /// A run takes it only if something fails that we take to succeed.
    Doubted,
    Blocked(Blocker),
}

/// Where a live path has parted from an older one.
#[derive(Clone)]
pub struct Split {
    number: usize,
    /// The place of the test, if it is one of the workspace's state.
    question: Option<Range<usize>>,
}

/// How a statement ends. The path on which it has succeeded is the reader's current one.
pub struct Outcome {
    pub failure: Path,
    /// What its failure, and what its success, says of the commands in it.
    pub implies: [Vec<Guard>; 2],
}

/// Whether a command succeeds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Assumed,
    Unknown,
    /// Unknown, and decided by the workspace's state.
    Open,
}

/// Where a path has gone that has left the statements in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    /// With whether the status is 0.
    Exit(bool),
    Return(bool),
    /// With the depth of the loop.
    Break(usize),
    Continue(usize),
    /// It never ends.
    Stay,
}

impl From<Option<bool>> for Answer {
    fn from(holds: Option<bool>) -> Self {
        holds.map_or(Self::Open, |holds| if holds { Self::Yes } else { Self::No })
    }
}

impl From<Path> for Outcome {
    fn from(failure: Path) -> Self {
        Self { failure, implies: Default::default() }
    }
}

impl Split {
    pub const FIRST: Self = Self { number: 0, question: None };
}

impl Path {
    pub fn is_live(&self) -> bool {
        matches!(self.reach, Reach::Live(_))
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self.reach, Reach::Blocked(_))
    }

    /// Of two paths of different rank, the lower adds nothing to a join.
    pub fn rank(&self) -> u8 {
        match &self.reach {
            Reach::Blocked(blocker) => blocker.cause as u8,
            Reach::Doubted => u8::MAX - 1,
            Reach::Live(_) => u8::MAX,
        }
    }

    /// A copy that no run takes.
    pub fn blocked(&self, cause: Blocked, at: &Range<usize>) -> Self {
        let mut copy = self.clone();
        if !self.is_blocked() {
            copy.reach = Reach::Blocked(Blocker { cause, at: at.clone() });
        }
        copy
    }

    /// A copy that we do not expect a run to take.
    pub fn doubted(&self) -> Self {
        let mut copy = self.clone();
        if self.is_live() {
            copy.reach = Reach::Doubted;
        }
        copy
    }
}

impl Reader<'_> {
    pub fn certainty(&self) -> Certainty {
        match self.live.len() {
            _ if !self.path.is_live() || self.context.is_later_round => Certainty::Possible,
            1 => Certainty::Sure,
            _ => Certainty::Conditional,
        }
    }

    /// The first test of the workspace's state that has led a run away from here.
    pub fn bypass(&self) -> Option<Range<usize>> {
        self.live.iter().skip(1).find_map(|split| split.question.clone())
    }

    /// A second path from here.
    pub fn split(&mut self, question: Option<&Range<usize>>) -> Path {
        let mut other = self.path.clone();
        if other.is_live() {
            self.spend(self.live.len() / 16);
            let number = self.next_number();
            self.live.push(Split { number, question: question.cloned() });
            other.reach = Reach::Live(number);
        }
        other
    }

    /// Takes the current path away. What follows is blocked.
    pub fn leave(&mut self, cause: Blocked, at: &Range<usize>) -> Path {
        let blocked = self.path.blocked(cause, at);
        std::mem::replace(&mut self.path, blocked)
    }

    /// Gives up a path about which nothing is claimed, or for which another stands.
    pub fn drop_path(&mut self, path: Path) {
        if let Reach::Live(number) = path.reach {
            self.live.retain(|split| split.number != number);
        }
    }

    pub fn joined(&mut self, mut first: Path, second: Path) -> Path {
        if first.rank() != second.rank() {
            return if first.rank() > second.rank() { first } else { second };
        }

        if !Rc::ptr_eq(&first.state, &second.state) && !first.is_blocked() {
            self.spend(1 + (first.state.size() + second.state.size()) / 8);
            if self.spend_on_bytes(first.state.comparisons() + second.state.comparisons()) {
                Rc::make_mut(&mut first.state).join(&second.state);
            }
        }
        if first.status != second.status {
            first.status = None;
        }
        if let (Reach::Live(ours), Reach::Live(theirs)) = (&mut first.reach, second.reach) {
            let younger = theirs.max(*ours);
            *ours = theirs.min(*ours);
            self.live.retain(|split| split.number != younger);
        }
        first
    }

    /// Joins a path to the current one.
    pub fn join(&mut self, other: Path) {
        // A stand-in leaves the state with one owner, so that it need not be copied.
        let stand_in = Path { state: self.no_state.clone(), reach: Reach::Doubted, status: None };
        let current = std::mem::replace(&mut self.path, stand_in);
        self.path = self.joined(current, other);
    }

    /// Ends a command, or a test at `at`.
    pub fn answer(&mut self, answer: Answer, at: &Range<usize>) -> Outcome {
        let mut failure = match answer {
            Answer::Yes => self.path.blocked(Blocked::Test, at),
            Answer::No => self.leave(Blocked::Test, at),
            Answer::Assumed => self.path.doubted(),
            Answer::Unknown => self.split(None),
            Answer::Open => self.split(Some(at)),
        };
        failure.status = Some(false);
        self.path.status = Some(true);
        failure.into()
    }

    pub fn succeed(&mut self) -> Outcome {
        self.answer(Answer::Yes, &(0..0))
    }

    /// Makes the path on which a statement has failed the current one, and the other its failure.
    pub fn negate(&mut self, mut outcome: Outcome) -> Outcome {
        std::mem::swap(&mut self.path, &mut outcome.failure);
        outcome.implies.swap(0, 1);
        self.path.status = Some(true);
        outcome.failure.status = Some(false);
        outcome
    }

    /// Runs each of several things that may hold here.
    pub fn either<T>(
        &mut self,
        all: &[T],
        mut run: impl FnMut(&mut Self, &T) -> Outcome,
    ) -> Outcome {
        let Some((last, others)) = all.split_last() else { return self.succeed() };

        let mut ends = Vec::new();
        for one in others {
            let rest = self.split(None);
            let failure = run(self, one).failure;
            ends.push((std::mem::replace(&mut self.path, rest), failure));
        }
        let outcome = run(self, last);
        self.join_ends(outcome, ends)
    }

    /// Joins how the other branches of a statement have succeeded and failed to its last one.
    pub fn join_ends(&mut self, mut outcome: Outcome, ends: Vec<(Path, Path)>) -> Outcome {
        for (success, failure) in ends {
            self.join(success);
            outcome = self.joined(outcome.failure, failure).into();
        }
        outcome
    }

    /// Has a path wait for the statement that a jump leads to.
    pub fn jump(&mut self, jump: Jump, path: Path) {
        // What only a doubted path does must not make blocked commands possible.
        if !path.is_live() && path.rank() < self.context.least_rank {
            return;
        }
        let path = match self.catch(jump) {
            Some(waiting) => self.joined(waiting, path),
            None => path,
        };
        self.jumps.push((jump, path));
    }

    pub fn catch(&mut self, jump: Jump) -> Option<Path> {
        let index = self.jumps.iter().position(|(waiting, _)| *waiting == jump)?;
        Some(self.jumps.swap_remove(index).1)
    }

    /// Runs something that can catch only the jumps that are made inside it.
    pub fn catching<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.jumps);
        let result = run(self);

        for (jump, path) in std::mem::replace(&mut self.jumps, outer) {
            self.jump(jump, path);
        }
        result
    }

    /// Runs something, and then undoes a change on every path that leaves it.
    pub fn undoing(
        &mut self,
        run: impl FnOnce(&mut Self) -> Outcome,
        undo: impl Fn(&mut State),
    ) -> Outcome {
        self.catching(|reader| {
            let mut outcome = run(reader);
            reader.change_both(&mut outcome, &undo);
            for (_, path) in &mut reader.jumps {
                undo(Rc::make_mut(&mut path.state));
            }
            outcome
        })
    }

    /// Changes the state where a statement has succeeded, and where it has failed.
    pub fn change_both(&mut self, outcome: &mut Outcome, change: impl Fn(&mut State)) {
        self.spend(1 + self.path.state.size() / 16);
        if Rc::ptr_eq(&self.path.state, &outcome.failure.state) {
            outcome.failure.state = self.no_state.clone();
            change(self.state());
            outcome.failure.state = self.path.state.clone();
        } else {
            change(self.state());
            change(Rc::make_mut(&mut outcome.failure.state));
        }
    }
}
