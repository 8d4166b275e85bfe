//! Follows statements in order, keeping track of how sure we are that each runs.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::{Field, Variable};
use super::parse::parse;
use super::tree::{Statement, Word};
use super::{Byte, HOLE, UNKNOWN, mentions_sync, string};
use crate::coder::sync::mention::after_word;
use crate::coder::sync::{Calls, Certainty, Gap};
use crate::limits;

/// Whether a command succeeds, where we know or may assume it.
pub type Status = Option<bool>;

pub struct Shell<'t> {
    text: &'t str,
    pub calls: Calls,
    pub steps_left: usize,
    pub process: Process,
    pub functions: FxHashMap<String, Rc<Statement>>,
    /// The functions that were called, and those that are running now.
    pub called: FxHashSet<String>,
    pub running: Vec<String>,
    /// The branches that we are in, outermost first, each with a number of its own.
    pub branches: Vec<(usize, Certainty)>,
    branch_count: usize,
    depth: usize,
    /// What is printed here goes to a file or to another command.
    pub is_captured: bool,
}

/// What a subshell starts with a copy of.
#[derive(Clone)]
pub struct Process {
    pub variables: Rc<FxHashMap<String, Variable>>,
    pub arguments: Option<Rc<[Field]>>,
    /// The values that the running function's `local`s hide.
    pub hidden: Vec<(String, Option<Variable>)>,
    /// The `EXIT` traps that may be set.
    pub traps: Vec<(Rc<[Byte]>, Certainty)>,
    /// How sure we are to get past every `exit`, `return` and `break` so far, by `Jump`.
    pub goes_on: [Certainty; 3],
}

#[derive(Clone, Copy)]
pub enum Jump {
    Exit,
    Return,
    Break,
}

impl<'t> Shell<'t> {
    pub fn new(text: &'t str, steps_left: usize) -> Self {
        let goes_on = [Certainty::Sure; 3];
        Self {
            text,
            calls: Calls::default(),
            steps_left,
            process: Process {
                variables: Rc::default(),
                arguments: None,
                hidden: vec![],
                traps: vec![],
                goes_on,
            },
            functions: FxHashMap::default(),
            called: FxHashSet::default(),
            running: Vec::new(),
            branches: Vec::new(),
            branch_count: 0,
            depth: 0,
            is_captured: false,
        }
    }

    pub fn run_script(&mut self, source: &[Byte]) {
        self.subshell(|shell| {
            shell.run_text(source);
            // A function that is named somewhere may be called in a way that we do not follow.
            let mut idle: Vec<_> = shell
                .functions
                .keys()
                .filter(|name| !shell.called.contains(*name))
                .cloned()
                .collect();
            idle.sort();
            for name in idle {
                let is_trap =
                    shell.process.traps.iter().any(|(trap, _)| string(trap).contains(&name));
                if !is_trap
                    && shell.spend(shell.text.len() / 256)
                    && after_word(shell.text, &name).nth(1).is_some()
                {
                    shell.possibly(|shell| shell.call_function(&name, None));
                }
            }
            None
        });
    }

    /// Runs text in the current shell, as `eval` does.
    pub fn run_text(&mut self, source: &[Byte]) -> Status {
        let Some(program) = parse(source, &mut self.steps_left) else {
            self.skip(Gap::Limit);
            return None;
        };
        self.run(&program)
    }

    /// Reads text that something else may run.
    pub fn run_possibly(&mut self, source: &[Byte]) {
        self.possibly(|shell| shell.run_text(source));
    }

    fn possibly(&mut self, run: impl FnOnce(&mut Self) -> Status) {
        self.branch(Certainty::Possible, |shell| shell.background(run));
    }

    pub fn skip(&mut self, gap: Gap) {
        self.calls.is_open = true;
        if gap == Gap::Limit
            || (self.calls.gap.is_none() && self.certainty() != Certainty::Possible)
        {
            self.calls.gap = Some(gap);
        }
    }

    /// False once the budget is spent.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 {
            self.skip(Gap::Limit);
        }
        self.steps_left > 0
    }

    pub fn certainty(&self) -> Certainty {
        self.process.goes_on.into_iter().fold(self.branch_certainty(), Certainty::max)
    }

    pub fn branch_certainty(&self) -> Certainty {
        self.branches.last().map_or(Certainty::Sure, |(_, certainty)| *certainty)
    }

    pub fn branch(
        &mut self,
        certainty: Certainty,
        run: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        if certainty == Certainty::Sure {
            return run(self);
        }
        self.branch_count += 1;
        self.branches.push((self.branch_count, certainty.max(self.branch_certainty())));
        let status = run(self);
        self.branches.pop();
        status
    }

    pub fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Status) -> Status {
        let traps = std::mem::take(&mut self.process.traps);
        let hidden = std::mem::take(&mut self.process.hidden);
        let outer = self.process.clone();
        let status = run(self);
        self.process.goes_on = outer.goes_on;
        for (trap, certainty) in std::mem::take(&mut self.process.traps) {
            let earlier = self.calls.all.len();
            self.branch(certainty, |shell| shell.run_text(&trap));
            self.calls.all.iter_mut().skip(earlier).for_each(|call| call.is_trapped = true);
        }
        self.process = Process { traps, hidden, ..outer };
        status
    }

    /// What follows does not wait for it.
    fn background(&mut self, run: impl FnOnce(&mut Self) -> Status) -> Status {
        let after = self.calls.ends_after;
        self.subshell(run);
        self.calls.ends_after = after;
        Some(true)
    }

    pub fn captured(&mut self, run: impl FnOnce(&mut Self) -> Status) -> Status {
        let outer = std::mem::replace(&mut self.is_captured, true);
        let status = run(self);
        self.is_captured = outer;
        status
    }

    pub fn run(&mut self, statement: &Statement) -> Status {
        if self.depth >= limits::SHELL_NESTING {
            self.steps_left = 0;
        }
        if !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let status = stacker::maybe_grow(256 << 10, 1 << 20, || self.step(statement));
        self.depth -= 1;
        status
    }

    fn step(&mut self, statement: &Statement) -> Status {
        match statement {
            Statement::Command(command) => return self.command(command),
            Statement::Sequence(all) => {
                let Some((last, earlier)) = all.split_last() else { return Some(true) };
                earlier.iter().for_each(|statement| _ = self.run(statement));
                return self.run(last);
            }
            Statement::Subshell(inner) => return self.subshell(|shell| shell.run(inner)),
            Statement::Background(inner) => return self.background(|shell| shell.run(inner)),
            Statement::Captured(inner) => return self.captured(|shell| shell.run(inner)),
            Statement::Not(inner) => return self.run(inner).map(|succeeds| !succeeds),
            Statement::Either(first, is_and, second) => {
                let goes_on = self.run(first).map(|succeeds| succeeds == *is_and);
                let status = self.branch(certainty_of(goes_on), |shell| shell.run(second));
                return match goes_on {
                    Some(true) => status,
                    Some(false) => Some(!is_and),
                    None => status.filter(|succeeds| succeeds != is_and),
                };
            }
            Statement::Pipeline(stages) => {
                let (last, earlier) = stages.split_last()?;
                for stage in earlier {
                    self.subshell(|shell| shell.captured(|shell| shell.run(stage)));
                }
                return self.subshell(|shell| shell.run(last));
            }
            Statement::Assignment { name, value, is_local } => {
                self.assign_word(name, value, *is_local)
            }
            Statement::If(arms) => self.choose(arms),
            Statement::OneOf(arms) => arms
                .iter()
                .for_each(|arm| _ = self.branch(Certainty::Conditional, |it| it.run(arm))),
            Statement::For(name, words, body) => self.for_each(name, words, body),
            Statement::Loop(body) => self.repeat(body),
            Statement::Function(name, body) => {
                _ = self.functions.insert(name.clone(), body.clone())
            }
            Statement::Words(words) => _ = self.fields(words),
            Statement::Unreadable(bytes) if mentions_sync(&string(bytes)) => {
                self.skip(Gap::Syntax(bytes[0].at as usize))
            }
            Statement::Unreadable(bytes) => {
                self.calls.is_open |= bytes.iter().any(|byte| byte.value == HOLE)
            }
        }
        None
    }

    fn choose(&mut self, arms: &[(Statement, Statement)]) {
        let mut reached = Certainty::Sure;
        for (condition, body) in arms {
            let holds = self.branch(reached, |shell| shell.run(condition));
            self.branch(reached.max(certainty_of(holds)), |shell| shell.run(body));
            reached = reached.max(certainty_of(holds.map(|holds| !holds)));
        }
    }

    fn for_each(&mut self, name: &str, words: &[Word], body: &Statement) {
        let values = self.fields(words);
        if words.is_empty() || !values.iter().all(Field::is_known) {
            self.assign(name, vec![Byte::new(UNKNOWN, 0)], false);
            return self.repeat(body);
        }
        let outer = self.process.goes_on[Jump::Break as usize];
        for value in values {
            self.assign(name, value.bytes, false);
            self.run(body);
        }
        self.process.goes_on[Jump::Break as usize] = outer;
    }

    /// In the second round, whatever the first assigned is unknown, so it stands for all later ones.
    fn repeat(&mut self, body: &Statement) {
        let outer = self.process.goes_on[Jump::Break as usize];
        for certainty in [Certainty::Conditional, Certainty::Possible] {
            self.branch(certainty, |shell| shell.run(body));
        }
        self.process.goes_on[Jump::Break as usize] = outer;
    }
}

/// A branch that is not taken is still read, since the status that rules it out may be only an assumption.
fn certainty_of(is_taken: Status) -> Certainty {
    match is_taken {
        Some(true) => Certainty::Sure,
        None => Certainty::Conditional,
        Some(false) => Certainty::Possible,
    }
}
