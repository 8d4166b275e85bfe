//! The interpreter's own data: where it is in the script, what it has found, and its budget.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::paths::{Jump, Path, Reach, Split};
use super::source::Byte;
use super::state::{Descriptor, FileKey, Sink, State};
use super::syntax::Statement;
use super::{
    Assumptions, Construct, Dialect, Endless, Reason, Scope, Script, Source, Unread, Word,
};

/// Copying this many bytes is one step.
const BYTES_A_STEP: usize = 16;

pub struct Reader<'s> {
    pub source: &'s Source,
    pub assumptions: Assumptions,
    pub script: Script,
    pub steps_left: usize,

    pub path: Path,
    /// The live paths, oldest first.
    pub live: Vec<Split>,
    /// The paths that wait for the end of a loop, a function or a process.
    pub jumps: Vec<(Jump, Path)>,
    pub context: Context,
    pub scope: Option<usize>,
    /// The first thing at which a path of this process stays.
    pub stay: Option<Endless>,
    /// A job may end other programs, so none is sure to stay.
    pub has_stopping_job: bool,
    /// Some job may never end.
    pub has_staying_job: bool,
    /// The names of the running functions, and for each call the variables that it has hidden.
    pub running: Vec<Rc<str>>,
    pub locals: Vec<Vec<Rc<str>>>,
    /// How many commands have been substituted, and how often known input has been read.
    pub substitutions: usize,
    pub inputs_read: usize,

    /// Text that we do not see run is worth reading only if the source has what the caller looks
    /// for, or a hole that may.
    pub is_of_interest: bool,
    pub has_holes: bool,
    /// The functions that have not been called.
    pub idle_functions: BTreeMap<Rc<str>, Rc<Statement>>,
    /// What was written to each file or pipe, unless it was then run or passed on.
    pub unrun: BTreeMap<FileKey, Vec<Vec<Byte>>>,
    /// For each text of the source, whether the script decodes it.
    pub is_decoded: Vec<bool>,

    pub no_state: Rc<State>,
    numbers: usize,
    is_cut_short: bool,
}

/// What the constructs around a statement mean for it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub dialect: Dialect,
    /// It is in one of the source's own texts, and not in one that the script has put together.
    pub is_written: bool,
    /// Its status is tested, so `set -e` does not apply.
    pub is_tested: bool,
    /// So is that of the whole list that it stands in, as in a function that is a condition.
    pub is_list_tested: bool,
    /// The author has written what happens if it fails.
    pub is_handled: bool,
    /// Its status becomes that of its function or process.
    pub is_last: bool,
    /// The shell may replace itself by it, and so not be there while it runs.
    pub may_exec: bool,
    /// The script fails if its process does, and if its function does.
    pub exit_is_fatal: bool,
    pub return_is_fatal: bool,
    pub is_background: bool,
    pub may_be_ended: bool,
    /// `timeout` surely ends it.
    pub is_timed: bool,
    /// A shell of its job waits for it, and has the script's output open.
    pub is_held: bool,
    pub is_later_round: bool,
    pub is_in_function: bool,
    /// How many loops a `break` can leave.
    pub loops: usize,
    pub depth: usize,
    /// The rank of the path on which its process started.
    pub least_rank: u8,
    /// The length of the stored text that it is in.
    pub stored_length: Option<usize>,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s Source, assumptions: Assumptions, steps_left: usize) -> Self {
        // Coder gives a script no arguments.
        let mut state = State { arguments: Some([].into()), ..State::default() };
        let inherited =
            Descriptor { sink: Sink::Inherited, holds_output: true, ..Descriptor::default() };
        Rc::make_mut(&mut state.descriptors)[1..=2].fill(inherited);

        let no_state = Rc::new(state.clone());
        let path = Path { state: Rc::new(state), reach: Reach::Live(0), status: Some(true) };
        let context = Context {
            exit_is_fatal: true,
            is_last: true,
            least_rank: path.rank(),
            ..Context::default()
        };
        Self {
            source,
            assumptions,
            script: Script::default(),
            steps_left,
            path,
            live: vec![Split::FIRST],
            jumps: Vec::new(),
            context,
            scope: None,
            stay: None,
            has_stopping_job: false,
            has_staying_job: false,
            running: Vec::new(),
            locals: Vec::new(),
            substitutions: 0,
            inputs_read: 0,
            is_of_interest: false,
            has_holes: false,
            idle_functions: BTreeMap::new(),
            unrun: BTreeMap::new(),
            is_decoded: vec![false; source.texts().len()],
            no_state,
            numbers: 0,
            is_cut_short: false,
        }
    }

    /// The current state, to change it.
    pub fn state(&mut self) -> &mut State {
        Rc::make_mut(&mut self.path.state)
    }

    /// A number that is greater than any before it.
    pub fn next_number(&mut self) -> usize {
        self.numbers += 1;
        self.numbers
    }

    pub fn leave_unread(&mut self, reason: Reason, text: Word) {
        let certainty = self.certainty();
        self.script.unread.push(Unread { reason, text, certainty });
    }

    /// What was not read may do anything, so nothing is sure or blocked from here on.
    pub fn meet_limit(&mut self) {
        if !std::mem::replace(&mut self.is_cut_short, true) {
            self.leave_unread(Reason::Limit, Word::of(&[]));
        }
        self.steps_left = 0;
    }

    /// False once the budget is spent. Work is charged before it is done.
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

    /// Runs something in another context.
    pub fn with<T>(&mut self, context: Context, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = run(self);
        self.context = outer;
        result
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

    /// Whether a failure of the statement that runs now ends its shell.
    pub fn stops_on_failure(&self) -> bool {
        self.path.state.options.errexit == Some(true) && !self.context.is_tested
    }

    /// Whether the script fails if the statement that runs now does.
    pub fn is_failure_fatal(&self) -> bool {
        let Context { is_last, is_tested, is_in_function, exit_is_fatal, return_is_fatal, .. } =
            self.context;
        let is_passed_on = if is_in_function { return_is_fatal } else { exit_is_fatal };
        (self.stops_on_failure() && exit_is_fatal) || (is_last && !is_tested && is_passed_on)
    }
}

impl Context {
    /// For a statement after which its shell goes on.
    pub fn before_others(self) -> Self {
        Self { is_last: false, may_exec: false, ..self }
    }

    /// For a statement whose status decides what runs next.
    pub fn tested(self, is_handled: bool) -> Self {
        Self { is_tested: true, is_handled: self.is_handled || is_handled, ..self.before_others() }
    }
}
