//! The state of the shell that we imitate, and the scopes that reading enters and leaves.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Byte;
use super::status::Status;
use super::streams::{FileKey, Streams};
use super::syntax::Statement;
use super::variables::Variable;
use super::{
    Assumptions, Certainty, Construct, Guard, Reason, Scope, Script, Session, Sink, Source, Unread,
    Word,
};

/// Copying this many bytes is one step.
const BYTES_A_STEP: usize = 16;

pub struct Reader<'s> {
    pub source: &'s Source,
    pub assumptions: Assumptions,
    pub session: &'s Session,
    pub script: Script,
    pub steps_left: usize,
    pub process: Process,
    pub streams: Streams,
    /// What was written to each file, unless it was then run.
    pub unrun: BTreeMap<FileKey, Vec<Vec<Byte>>>,
    pub functions: FxHashMap<String, Rc<Statement>>,
    /// The functions that were called, and those that are running now.
    pub called: FxHashSet<String>,
    pub running: Vec<String>,
    /// For each text of the source, whether the script decodes it.
    pub is_decoded: Vec<bool>,
    /// The length of the stored text that is being read.
    pub handed_over: usize,
    /// Some stored text has been read.
    pub has_stored_text: bool,
    /// The branches that we are in, outermost first.
    pub branches: Vec<Branch>,
    /// How many variables have been assigned so far.
    pub assignments: usize,
    /// How many `return`s the running function has.
    pub returns: usize,
    pub scope: Option<usize>,
    pub depth: usize,
    is_cut_short: bool,
}

/// What is assigned or written inside a branch is unknown outside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Branch {
    scope: usize,
    certainty: Certainty,
}

/// What a subshell starts with a copy of.
#[derive(Clone)]
pub struct Process {
    pub variables: Rc<FxHashMap<String, Variable>>,
    pub arguments: Option<Rc<[Word]>>,
    /// How many branches were open when the arguments were given. A change inside another one
    /// leaves them unknown.
    pub branches_at_call: usize,
    /// The values that the running function's `local`s hide.
    pub hidden: Vec<(String, Option<Variable>)>,
    /// The `EXIT` traps that may be set.
    pub traps: Vec<(Word, Certainty)>,
    /// How sure we are to get past every `exit`, `return`, `break` and `continue` so far.
    pub goes_on: [Certainty; 4],
    /// Standard output and standard error.
    pub sinks: [Sink; 2],
    /// `set -e`
    pub exits_on_error: bool,
    /// `set -o pipefail`
    pub pipes_fail: bool,
    /// The status of what runs now is tested or dropped, so `set -e` does not apply.
    pub is_tested: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Exit,
    Return,
    Break,
    Continue,
}

impl<'s> Reader<'s> {
    pub fn new(
        source: &'s Source,
        assumptions: Assumptions,
        session: &'s Session,
        steps_left: usize,
    ) -> Self {
        let process = Process {
            variables: Rc::default(),
            arguments: None,
            branches_at_call: 0,
            hidden: Vec::new(),
            traps: Vec::new(),
            goes_on: [Certainty::Sure; 4],
            sinks: [Sink::Inherited, Sink::Inherited],
            exits_on_error: false,
            pipes_fail: false,
            is_tested: false,
        };
        Self {
            source,
            assumptions,
            session,
            script: Script::default(),
            steps_left,
            process,
            streams: Streams::default(),
            unrun: BTreeMap::new(),
            functions: FxHashMap::default(),
            called: FxHashSet::default(),
            running: Vec::new(),
            is_decoded: vec![false; source.texts().len()],
            handed_over: usize::MAX,
            has_stored_text: false,
            branches: Vec::new(),
            assignments: 0,
            returns: 0,
            scope: None,
            depth: 0,
            is_cut_short: false,
        }
    }

    pub fn leave_unread(&mut self, reason: Reason, text: Word) {
        let certainty = self.certainty();
        self.script.unread.push(Unread { reason, text, certainty });
    }

    pub fn meet_limit(&mut self) {
        if !std::mem::replace(&mut self.is_cut_short, true) {
            self.leave_unread(Reason::Limit, Word::of(&[]));
        }
    }

    /// False once the budget is spent.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 {
            self.meet_limit();
        }
        self.steps_left > 0
    }

    pub fn spend_on_bytes(&mut self, count: usize) -> bool {
        self.spend(1 + count / BYTES_A_STEP)
    }

    pub fn certainty(&self) -> Certainty {
        self.process.goes_on.into_iter().fold(self.branch_certainty(), Certainty::max)
    }

    pub fn branch_certainty(&self) -> Certainty {
        self.branches.last().map_or(Certainty::Sure, |branch| branch.certainty)
    }

    /// Whether we are still inside the branch in which something was assigned or written.
    pub fn is_inside(&self, branch: Option<Branch>) -> bool {
        branch.is_none_or(|branch| self.branches.contains(&branch))
    }

    pub fn within<T>(&mut self, construct: Construct, run: impl FnOnce(&mut Self) -> T) -> T {
        let index = self.script.scopes.len();
        let first = self.script.commands.len();
        let parent = self.scope.replace(index);
        self.script.scopes.push(Scope { construct, commands: first..first, parent });

        let result = run(self);

        self.script.scopes[index].commands.end = self.script.commands.len();
        self.scope = parent;
        result
    }

    /// Runs what a test leads to. Where the test is decided, its effects last.
    pub fn branch<T>(
        &mut self,
        certainty: Certainty,
        guards: Vec<Guard>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if certainty == Certainty::Sure && guards.is_empty() {
            return run(self);
        }
        self.spend(guards.len());
        self.within(Construct::Branch(guards), |reader| {
            if certainty == Certainty::Sure { run(reader) } else { reader.apart(certainty, run) }
        })
    }

    /// Runs the rest of the current scope so that what it assigns is unknown afterwards.
    pub fn apart<T>(&mut self, certainty: Certainty, run: impl FnOnce(&mut Self) -> T) -> T {
        let certainty = certainty.max(self.branch_certainty());
        self.branches.push(Branch { scope: self.scope.unwrap_or_default(), certainty });
        let result = run(self);
        self.branches.pop();
        result
    }

    /// Runs something whose status is tested.
    pub fn tested(
        &mut self,
        construct: Construct,
        run: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        let outer = std::mem::replace(&mut self.process.is_tested, true);
        let status = self.within(construct, run);
        self.process.is_tested = outer;
        status
    }

    /// Runs something in a process of its own, and then that process's `EXIT` traps.
    pub fn fork(&mut self, construct: Construct, run: impl FnOnce(&mut Self) -> Status) -> Status {
        self.within(construct, |reader| {
            let traps = std::mem::take(&mut reader.process.traps);
            let hidden = std::mem::take(&mut reader.process.hidden);
            let outer = reader.process.clone();

            let status = run(reader);
            let has_jumped = reader.process.goes_on != outer.goes_on;
            reader.process.goes_on = outer.goes_on;
            reader.run_exit_traps();

            reader.process = Process { traps, hidden, ..outer };
            if has_jumped { Status::unknown() } else { status }
        })
    }
}
