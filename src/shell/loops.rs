//! Loops. One over known values is followed round by round. Any other is read twice at most: in
//! the second round whatever the first assigned is unknown, so that it stands for all later ones.

use std::ops::Range;

use super::reader::{Jump, Reader};
use super::syntax::{Statement, Written};
use super::{Certainty, Construct, Loop, LoopKind, Word};

impl Reader<'_> {
    pub fn for_each(&mut self, at: &Range<usize>, name: &str, words: &[Written], body: &Statement) {
        // Without `in`, it goes through the arguments.
        let values = match &self.process.arguments {
            _ if !words.is_empty() => self.fields(words),
            Some(arguments) => arguments.to_vec(),
            None => vec![Word::unknown(at.clone())],
        };

        self.in_loop(at, LoopKind::For, |reader| {
            if values.is_empty() {
                reader.branch(Certainty::Possible, Vec::new(), |reader| {
                    reader.forget(name, at.start);
                    reader.round(body);
                });
            }
            for value in &values {
                reader.assign(name, vec![value.bytes.clone()], false);
                if value.is_one_field() {
                    reader.round(body);
                    continue;
                }
                let assigned = reader.assignments;
                reader.branch(Certainty::Conditional, Vec::new(), |reader| reader.round(body));
                if reader.assignments > assigned {
                    reader.branch(Certainty::Possible, Vec::new(), |reader| reader.round(body));
                }
            }
            false
        });
    }

    /// `while`, `until` and `for ((...))`.
    pub fn repeat(
        &mut self,
        at: &Range<usize>,
        kind: LoopKind,
        test: &Statement,
        body: &Statement,
    ) {
        let goes_on = kind != LoopKind::Until;
        let check = |reader: &mut Self| reader.tested(Construct::LoopCondition, |it| it.run(test));

        self.in_loop(at, kind, |reader| {
            // A loop that reads known lines has a round for each.
            let mut status = loop {
                let lines = reader.streams.lines_read;
                let status = check(reader);
                let has_read = reader.streams.lines_read > lines;
                if !has_read || status.succeeds.is_none() || reader.steps_left == 0 {
                    break status;
                }
                if status.succeeds != Some(goes_on) {
                    return false;
                }
                reader.branch(Certainty::Sure, status.guards(goes_on), |it| it.round(body));
            };

            let assigned = reader.assignments;
            let certainty = status.certainty_of(goes_on);
            reader.within(Construct::Branch(status.guards(goes_on)), |reader| {
                reader.apart(certainty, |reader| reader.round(body));
            });

            if reader.assignments > assigned {
                reader.branch(Certainty::Possible, Vec::new(), |reader| {
                    status = reader.tested(Construct::Condition, |reader| reader.run(test));
                    reader.round(body);
                });
            }
            status.succeeds == Some(goes_on)
        });
    }

    /// `run` returns whether the loop is endless.
    fn in_loop(&mut self, at: &Range<usize>, kind: LoopKind, run: impl FnOnce(&mut Self) -> bool) {
        let index = self.script.scopes.len();
        let outer = self.process.goes_on[Jump::Break as usize];

        let new = Loop { kind, at: at.clone(), is_endless: false, can_be_left: false };
        let is_endless = self.within(Construct::Loop(new), run);

        self.process.goes_on[Jump::Break as usize] = outer;
        if let Construct::Loop(found) = &mut self.script.scopes[index].construct {
            found.is_endless = is_endless;
        }
    }

    fn round(&mut self, body: &Statement) {
        let outer = self.process.goes_on[Jump::Continue as usize];
        self.run(body);
        self.process.goes_on[Jump::Continue as usize] = outer;
    }

    /// Notes that a jump leads out of the loops around it, of which it leaves `count` at most.
    pub fn leave_loops(&mut self, jump: Jump, mut count: usize) {
        let mut next = self.scope;
        while let Some(index) = next
            && count > 0
        {
            let scope = &mut self.script.scopes[index];
            match &mut scope.construct {
                Construct::Loop(found) => {
                    found.can_be_left = true;
                    count -= 1;
                }
                Construct::Function if jump == Jump::Exit => {}
                Construct::Branch(_) | Construct::Condition | Construct::LoopCondition => {}
                _ => return,
            }
            next = scope.parent;
        }
    }
}
