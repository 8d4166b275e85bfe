//! Loops. One over known values is followed round by round. Any other is followed for one round,
//! and then with less and less known, until that round stands for all later ones.

use std::ops::Range;
use std::rc::Rc;

use super::flags::is_listed;
use super::paths::{Answer, Jump, Outcome, Path};
use super::reader::{Context, Reader};
use super::syntax::{Statement, Written};
use super::{Blocked, Cause, Construct, Guard, Loop, LoopKind, Word};

/// Values can pass from variable to variable for this many rounds before all are forgotten.
const MOST_WIDENINGS: usize = 3;

impl Reader<'_> {
    pub fn for_each(
        &mut self,
        keyword: &Range<usize>,
        name: &Rc<str>,
        words: Option<&[Written]>,
        body: &Statement,
    ) -> Outcome {
        let values = match (words, &self.path.state.arguments) {
            (Some(words), _) => self.fields(words),
            (None, Some(arguments)) => arguments.to_vec(),
            (None, None) => vec![Word::unknown(keyword.clone())],
        };

        self.in_loop(keyword, LoopKind::For, |reader| {
            reader.path.status.take_if(|succeeded| !*succeeded);
            if values.is_empty() {
                reader.path.status = Some(true);
                let rest = reader.leave(Blocked::Test, keyword);
                reader.forget(name);
                reader.round(Vec::new(), body);
                reader.path = rest;
            }

            for value in &values {
                let element = Word { is_one_field: true, ..value.clone() };
                if value.is_one_field {
                    reader.assign_first(name, element);
                    reader.round(Vec::new(), body);
                    continue;
                }

                let end = reader.rounds(|reader| {
                    let end = reader.split(None);
                    reader.assign_first(name, element.clone());
                    reader.round(Vec::new(), body);
                    end
                });
                let again = std::mem::replace(&mut reader.path, end);
                reader.drop_path(again);
            }
        })
    }

    /// `while`, `until` and `for ((...))`.
    pub fn repeat(
        &mut self,
        keyword: &Range<usize>,
        kind: LoopKind,
        test: &Statement,
        body: &Statement,
    ) -> Outcome {
        let scope = self.script.scopes.len();
        self.in_loop(keyword, kind, |reader| {
            let end = reader.rounds(|reader| {
                let construct = if reader.context.is_later_round {
                    Construct::Condition
                } else {
                    Construct::LoopCondition
                };
                let mut outcome = reader.with(reader.context.tested(true), |reader| {
                    reader.within(construct, |reader| reader.run(test))
                });
                if kind == LoopKind::Until {
                    outcome = reader.negate(outcome);
                }

                let [_, guards] = outcome.implies;
                reader.round(guards, body);
                Path { status: None, ..outcome.failure }
            });

            let is_endless = !end.is_live() && reader.path.is_live();
            let Construct::Loop(found) = &mut reader.script.scopes[scope].construct else { return };
            found.is_endless = is_endless;

            if is_endless && !found.can_be_left {
                reader.stay(Cause::Loop, keyword);
            }
            let again = reader.leave(Blocked::Jump, keyword);
            reader.drop_path(again);

            // That `while sleep 1` may fail does not make what follows it possible.
            if !is_endless {
                reader.path = end;
            }
        })
    }

    /// `round` tests whether to go on, runs the body, and returns the path on which the loop is
    /// over. Returns all those paths. The current one is then that which would go round again.
    fn rounds(&mut self, mut round: impl FnMut(&mut Self) -> Path) -> Path {
        let mut end = self.path.blocked(Blocked::Test, &(0..0));
        let mut start = self.path.state.clone();
        // The first round stands for the others if it changes no state, whatever its status.
        self.path.status = None;

        // Each known line or argument that is used up has a round of its own.
        loop {
            let over = round(self);
            let is_decided = over.is_blocked();
            end = self.joined(over, end);

            let state = &self.path.state;
            let has_read =
                matches!((&state.input, &start.input), (Some(now), Some(then)) if now.1 > then.1);
            let has_shifted = matches!((&state.arguments, &start.arguments), (Some(now), Some(then)) if now.len() < then.len());
            if !is_decided || !(has_read || has_shifted) || self.path.is_blocked() {
                break;
            }
            start = state.clone();
        }

        let mut widenings = 0;
        while !self.path.is_blocked()
            && self.spend(1 + start.size() / 4)
            && !Rc::ptr_eq(&start, &self.path.state)
            && Rc::make_mut(&mut start).join(&self.path.state)
        {
            self.path.state = start;
            self.path.status = None;
            widenings += 1;
            if widenings == MOST_WIDENINGS {
                self.forget_variables(|name, _| name == "HOME");
            }
            start = self.path.state.clone();

            let context = Context { is_later_round: true, ..self.context };
            let over = self
                .with(context, |reader| reader.within(Construct::Branch(Vec::new()), &mut round));
            end = self.joined(end, over);
        }
        end
    }

    fn round(&mut self, guards: Vec<Guard>, body: &Statement) {
        let outcome = self.branch(guards, body);
        self.join(outcome.failure);
        if let Some(continued) = self.catch(Jump::Continue(self.context.loops)) {
            self.join(continued);
        }
    }

    /// `run` leaves the path on which the loop has ended by itself as the current one.
    fn in_loop(
        &mut self,
        keyword: &Range<usize>,
        kind: LoopKind,
        run: impl FnOnce(&mut Self),
    ) -> Outcome {
        let loops = self.context.loops + 1;
        let context = Context { loops, is_handled: false, ..self.context.before_others() };
        let new = Loop { kind, is_endless: false, can_be_left: false };

        self.catching(|reader| {
            reader.with(context, |reader| reader.within(Construct::Loop(new), run));
            if let Some(broken) = reader.catch(Jump::Break(loops)) {
                reader.join(broken);
            }
        });

        // Its status is that of the last command in its body.
        let answer = if self.path.status == Some(true) { Answer::Yes } else { Answer::Unknown };
        self.answer(answer, keyword)
    }

    /// Notes that a jump leads out of the loops around it, of which it leaves `count` at most.
    pub fn leave_loops(&mut self, jump: Jump, mut count: usize) {
        let mut next = self.scope.filter(|_| !self.path.is_blocked());
        while let Some(index) = next
            && count > 0
            && self.spend(1)
        {
            let scope = &mut self.script.scopes[index];
            match &mut scope.construct {
                Construct::Loop(found) => {
                    found.can_be_left = true;
                    count -= 1;
                }
                Construct::Function if matches!(jump, Jump::Exit(_)) => {}
                Construct::Branch(_) | Construct::Condition | Construct::LoopCondition => {}
                // `eval` and `source` run in the loop's own shell.
                Construct::Shell { by }
                    if is_listed("eval source .", &self.script.commands[*by].program()) => {}
                // Under `set -e`, the failure of another process ends this one too.
                Construct::Shell { .. } | Construct::Subshell | Construct::Stage { .. }
                    if jump == Jump::Exit(false) && self.context.exit_is_fatal => {}
                _ => return,
            }
            next = scope.parent;
        }
    }
}
