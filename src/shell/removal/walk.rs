//! Decides, statement by statement, what goes.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::statements::{
    are_discarding, has_pure_words, is_pure, is_test, looks_for_a_program, may_leave_failure, parse,
};
use super::{Cut, Target, index_of, lines};
use crate::shell::after_word;
use crate::shell::source::{Byte, spell};
use crate::shell::syntax::{Form, Simple, Statement, Written};

pub struct Walk<'a> {
    text: &'a [Byte],
    /// The whole script, of which `text` may be a trap's part.
    script: &'a str,
    targets: &'a [&'a Target],
    /// The functions that go, together with their calls.
    removed: &'a FxHashSet<String>,
    /// The other functions that are left with nothing to do.
    pub emptied: Vec<String>,
    deleted: Vec<Range<usize>>,
    replaced: Vec<Cut>,
    comments: Vec<Range<usize>>,
    /// Where the text's last statement ends.
    end: usize,
}

/// What becomes of a statement. One that is gone has made no edits: its parent makes them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Stays,
    Gone,
}

impl<'a> Walk<'a> {
    pub fn new(
        text: &'a [Byte],
        script: &'a str,
        targets: &'a [&'a Target],
        removed: &'a FxHashSet<String>,
    ) -> Self {
        let (emptied, deleted, replaced, comments) = Default::default();
        Self { text, script, targets, removed, emptied, deleted, replaced, comments, end: 0 }
    }

    /// `None` if the text cannot be parsed.
    pub fn script(&mut self) -> Option<()> {
        let parsed = parse(self.text)?;
        self.comments = parsed.comments;
        self.end = parsed.program.listed().last().map_or(0, |last| last.span.end);
        self.keep(&parsed.program, true);
        Some(())
    }

    /// In order.
    pub fn into_cuts(self) -> Vec<Cut> {
        let mut cuts = lines::deletions(self.text, &self.deleted, &self.comments);
        cuts.extend(self.replaced);
        cuts.sort_by_key(|cut| cut.range.start);
        cuts
    }

    fn written(&self, span: &Range<usize>) -> String {
        spell(self.text.get(span.clone()).unwrap_or_default())
    }

    /// `is_observed` if something depends on the statement's status.
    fn statement(&mut self, statement: &Statement, is_observed: bool) -> Fate {
        stacker::maybe_grow(128 << 10, 1 << 20, || self.decide(statement, is_observed))
    }

    fn decide(&mut self, statement: &Statement, is_observed: bool) -> Fate {
        match &statement.form {
            Form::Command(command) => return self.command(command, &statement.span),
            Form::Sequence(all) => return self.sequence(all, is_observed),
            Form::Group(inner) => return self.statement(inner, is_observed),
            Form::Subshell(inner) => return self.statement(inner, true),
            // Without the job, `$!` would be another.
            Form::Background(inner) if !self.script.contains("$!") => {
                return self.statement(inner, true);
            }
            Form::Redirected { inner, redirects, .. } if are_discarding(redirects) => {
                return self.statement(inner, is_observed);
            }
            Form::AndOr { first, is_and, second } => {
                return self.and_or(first, *is_and, second, is_observed);
            }
            Form::If(arms, otherwise) => {
                return self.conditional(arms, otherwise.as_deref(), is_observed);
            }
            Form::For { name, values: Some(values), body, .. } if values.iter().all(is_pure) => {
                let is_read_later =
                    after_word(&self.written(&(statement.span.end..self.text.len())), name)
                        .next()
                        .is_some();
                if !is_read_later {
                    return self.statement(body, true);
                }
                self.keep(body, true);
            }
            Form::Function(name, body) => {
                if self.statement(body, true) == Fate::Gone {
                    if self.removed.contains(&**name) {
                        return Fate::Gone;
                    }
                    self.emptied.push(name.to_string());
                    self.stand_in(body);
                }
            }
            Form::Background(inner)
            | Form::Not(inner)
            | Form::Redirected { inner, .. }
            | Form::For { body: inner, .. } => {
                self.keep(inner, true);
            }
            Form::Loop { condition, body, .. } => {
                [condition, body].into_iter().for_each(|part| self.keep(part, true))
            }
            Form::Pipeline(stages) => stages.iter().for_each(|stage| self.keep(stage, true)),
            Form::Case { arms, .. } => {
                arms.iter().for_each(|arm| self.keep(&arm.body, is_observed || arm.goes_on))
            }
            Form::Declaration(_) | Form::Test(_) | Form::Arithmetic(_) | Form::Unreadable(..) => {}
        }
        Fate::Stays
    }

    /// A statement in whose place the shell needs one.
    fn keep(&mut self, statement: &Statement, is_observed: bool) {
        if self.statement(statement, is_observed) == Fate::Gone {
            self.stand_in(statement);
        }
    }

    /// Leaves `true` for a statement that is gone.
    fn stand_in(&mut self, statement: &Statement) {
        match &statement.form {
            Form::Group(inner) | Form::Subshell(inner) | Form::Redirected { inner, .. } => {
                self.stand_in(inner)
            }
            Form::Sequence(all) => {
                let Some((last, earlier)) = all.split_last() else { return };
                self.deleted.extend(earlier.iter().map(|statement| statement.span.clone()));
                self.replace(last.span.clone(), "true");
            }
            _ => self.replace(statement.span.clone(), "true"),
        }
    }

    fn replace(&mut self, range: Range<usize>, replacement: &'static str) {
        self.replaced.push(Cut { range, replacement, is_line: false });
    }

    fn sequence(&mut self, all: &[Statement], mut is_observed: bool) -> Fate {
        // From the end, since a status is read by what follows.
        let mut fates = Vec::new();
        let mut is_read = false;
        for statement in all.iter().rev() {
            let fate = self.statement(statement, is_observed);
            fates.push((statement, fate, is_observed, is_read));
            if fate == Fate::Stays {
                is_read = self.reads_status(statement);
                is_observed = is_read;
            }
        }
        if !fates.is_empty() && fates.iter().all(|(_, fate, ..)| *fate == Fate::Gone) {
            return Fate::Gone;
        }

        // The status before the first statement comes from outside, and may be any.
        let mut previous = Some(None);
        for (statement, fate, is_observed, is_read) in fates.into_iter().rev() {
            let hides_failure = |previous: Option<&Statement>| match previous {
                Some(previous) => self.hides_failure(statement, previous, is_read),
                None => true,
            };
            if fate == Fate::Stays {
                previous = Some(Some(statement));
            } else if is_observed && previous.take().is_some_and(hides_failure) {
                self.replace(statement.span.clone(), "true");
            } else {
                self.deleted.push(statement.span.clone());
            }
        }
        Fate::Stays
    }

    /// Whether a statement may start by reading `$?`, itself or in a function that it calls.
    fn reads_status(&self, statement: &Statement) -> bool {
        let starts_by_reading = |text: &str| {
            let mut lines =
                text.lines().map(str::trim).filter(|line| !line.starts_with('#') && line.len() > 1);
            let start: Vec<&str> = lines
                .by_ref()
                .take(if text.starts_with(['(', '{', ' ']) { 2 } else { 1 })
                .collect();
            let is_bare_jump = |part: &str| {
                matches!(part.trim_matches([' ', '{', '}', '(', ')']), "exit" | "return")
            };
            start.iter().any(|line| {
                line.contains("$?")
                    || line.contains("PIPESTATUS")
                    || line.split(';').take(1).any(is_bare_jump)
            })
        };
        if matches!(statement.form, Form::Function(..)) {
            return false;
        }

        let text = self.written(&statement.span);
        let name =
            text.split([' ', ';', '\n']).next().filter(|name| !name.is_empty()).unwrap_or("-");
        let mut bodies =
            after_word(self.script, name).filter(|rest| rest.trim_start().starts_with(['(', '{']));
        starts_by_reading(&text) || bodies.any(starts_by_reading)
    }

    /// Whether the success of `gone` covers up a failure of the statement before it.
    fn hides_failure(&self, gone: &Statement, previous: &Statement, is_read: bool) -> bool {
        let is_inside = |target: &&Target| {
            index_of(self.text, target.word).is_some_and(|at| gone.span.contains(&at))
        };
        let mut targets: Vec<&Target> = self.targets.iter().copied().filter(is_inside).collect();
        if targets.is_empty() {
            targets = self.targets.to_vec();
        }

        // Without `set -e`, the status of what a trap runs is dropped.
        let is_trap = matches!(&gone.form, Form::Command(command) if command.name().is_some_and(|name| name == "trap"));
        let is_dropped = !is_trap
            && !is_read
            && targets.iter().all(|target| target.is_trapped && !target.is_strict);
        let is_strict = !targets.is_empty() && targets.iter().all(|target| target.is_strict);
        !is_dropped && may_leave_failure(previous, is_strict)
    }

    fn command(&mut self, command: &Simple, span: &Range<usize>) -> Fate {
        let name = command.name().unwrap_or_default();
        if name == "trap" {
            return self.trap(command, span);
        }

        let is_target =
            |word: &Written| self.targets.iter().any(|target| target.word == word.at.start);
        let goes = command.words.iter().any(is_target) || self.removed.contains(&name);

        // With `exec`, it also ends the script.
        if !goes || name == "exec" || !has_pure_words(command) {
            return Fate::Stays;
        }
        if are_discarding(&command.redirects) {
            return Fate::Gone;
        }

        // A redirection makes its file, whatever the command is.
        let last = command.words.last().and_then(|last| index_of(self.text, last.at.end - 1));
        if let Some(last) =
            last.filter(|last| !self.written(&(span.start..*last)).contains(['<', '>']))
        {
            self.replace(span.start..last + 1, "true");
        }
        Fate::Stays
    }

    fn trap(&mut self, command: &Simple, span: &Range<usize>) -> Fate {
        let mut arguments = command.words[1..]
            .iter()
            .skip_while(|word| word.literal().is_some_and(|text| text == "--"));
        let Some(action) = arguments.next().filter(|action| is_pure(action)) else {
            return Fate::Stays;
        };
        let (Some(start), Some(last)) = (
            index_of(self.text, action.at.start),
            index_of(self.text, action.at.end.saturating_sub(1)),
        ) else {
            return Fate::Stays;
        };

        let is_quoted =
            b"'\"".iter().any(|quote| self.text[start].is(*quote) && self.text[last].is(*quote));
        let inside = if is_quoted && start < last { start + 1..last } else { start..last + 1 };
        let Some(text) = self.text.get(inside.clone()) else { return Fate::Stays };
        let Some(parsed) = parse(text) else { return Fate::Stays };

        let mut inner = Walk {
            comments: parsed.comments,
            ..Walk::new(text, self.script, self.targets, self.removed)
        };
        if inner.statement(&parsed.program, true) == Fate::Stays {
            let shift = |range: &Range<usize>| inside.start + range.start..inside.start + range.end;
            let cuts = inner.into_cuts().into_iter();
            self.replaced.extend(cuts.map(|cut| Cut { range: shift(&cut.range), ..cut }));
            return Fate::Stays;
        }

        // It has also put another trap out of force, which must not come back.
        if self.has_other_trap(span, arguments.filter_map(Written::literal).collect()) {
            self.replace(start..last + 1, "-");
            return Fate::Stays;
        }
        Fate::Gone
    }

    fn has_other_trap(&self, trap: &Range<usize>, signals: Vec<String>) -> bool {
        let same = |signal: &str| signal.to_uppercase().replace("SIG", "").replace("EXIT", "0");
        let others =
            self.written(&(0..trap.start)) + "\n" + &self.written(&(trap.end..self.text.len()));

        let mut lines = others.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
        lines.any(|line| {
            let mut words =
                line.split([' ', '\t', ';', '(', ')']).skip_while(|word| *word != "trap");
            words.any(|word| signals.iter().any(|signal| same(signal) == same(word)))
        })
    }

    fn and_or(
        &mut self,
        first: &Statement,
        is_and: bool,
        second: &Statement,
        is_observed: bool,
    ) -> Fate {
        let first_is_gone = self.statement(first, true) == Fate::Gone;
        // What follows `||` is for a failure that can no longer happen.
        if first_is_gone && !is_and {
            return Fate::Gone;
        }

        // A test that fails gives the list its status.
        let is_idle_test =
            is_test(first) && (!is_and || !is_observed || looks_for_a_program(first));
        let second_is_gone = self.statement(second, is_observed) == Fate::Gone;
        if second_is_gone && (first_is_gone || is_idle_test) {
            return Fate::Gone;
        }

        if first_is_gone && !self.reads_status(second) {
            self.deleted.push(first.span.start..second.span.start);
        } else if first_is_gone {
            self.stand_in(first);
        } else if second_is_gone
            && is_and
            && second.span.end == self.end
            && matches!(first.form, Form::Command(_))
        {
            self.deleted.push(first.span.end..second.span.end);
        } else if second_is_gone {
            // Alone, a failure of the first would end a script that has `set -e`.
            self.stand_in(second);
        }
        Fate::Stays
    }

    fn conditional(
        &mut self,
        arms: &[(Statement, Statement)],
        otherwise: Option<&Statement>,
        is_observed: bool,
    ) -> Fate {
        let may_go = arms.len() == 1 && otherwise.is_none();

        for (condition, body) in arms {
            if may_go && self.handles_only_failure(condition) {
                return Fate::Gone;
            }

            let body_is_gone = self.statement(body, is_observed) == Fate::Gone;
            let condition_is_gone = self.statement(condition, true) == Fate::Gone;
            if may_go && body_is_gone && (condition_is_gone || is_test(condition)) {
                return Fate::Gone;
            }

            if condition_is_gone {
                self.stand_in(condition);
            }
            if body_is_gone {
                self.stand_in(body);
            }
        }
        otherwise.into_iter().for_each(|body| self.keep(body, is_observed));
        Fate::Stays
    }

    /// Whether a condition is `! COMMAND`, and the command is gone.
    fn handles_only_failure(&mut self, condition: &Statement) -> bool {
        let [Statement { form: Form::Not(inner), .. }] = condition.listed() else { return false };
        let Form::Command(command) = &inner.form else { return false };

        command.name().is_none_or(|name| name != "trap")
            && are_discarding(&command.redirects)
            && self.command(command, &inner.span) == Fate::Gone
    }
}
