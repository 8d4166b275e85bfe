//! Decides, statement by statement, what goes.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::nodes::{self, Text, is_statement};
use super::{Cut, Target, index_of, lines};
use crate::limits;
use crate::shell::source::{Byte, spell};
use crate::shell::syntax::{children, field};

pub struct Walk<'a> {
    text: Text<'a>,
    /// Each with the index of its word in the text.
    targets: Vec<(usize, &'a Target)>,
    /// The functions that go, together with their calls.
    removed: &'a FxHashSet<String>,
    /// The other functions that are left with nothing to do.
    pub emptied: Vec<String>,
    deleted: Vec<Range<usize>>,
    replaced: Vec<Cut>,
    comments: Vec<Range<usize>>,
    depth: usize,
}

/// What becomes of a statement. One that is gone has made no edits: its parent makes them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Stays,
    Gone,
}

impl<'a> Walk<'a> {
    pub fn new(text: &'a [Byte], targets: &[&'a Target], removed: &'a FxHashSet<String>) -> Self {
        let located = targets.iter().filter_map(|it| Some((index_of(text, it.word)?, *it)));
        Self {
            text: Text(text),
            targets: located.collect(),
            removed,
            emptied: Vec::new(),
            deleted: Vec::new(),
            replaced: Vec::new(),
            comments: Vec::new(),
            depth: 0,
        }
    }

    /// `None` if the text cannot be parsed.
    pub fn script(&mut self) -> Option<()> {
        let tree = nodes::parse(self.text.0)?;
        self.note_comments(tree.root_node());
        self.required_body(&children(tree.root_node()), true);
        Some(())
    }

    /// In order.
    pub fn into_cuts(self) -> Vec<Cut> {
        let mut cuts = lines::deletions(self.text.0, &self.deleted, &self.comments);
        cuts.extend(self.replaced);
        cuts.sort_by_key(|cut| cut.range.start);
        cuts
    }

    fn note_comments(&mut self, root: Node) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if node.kind() == "comment" {
                self.comments.push(node.byte_range());
            }
            pending.extend(children(node));
        }
    }

    /// `is_observed` if something depends on the statement's status.
    fn statement(&mut self, node: Node, is_observed: bool) -> Fate {
        // A target that is not reached makes the whole removal fail.
        if self.depth >= limits::SHELL_NESTING {
            return Fate::Stays;
        }
        self.depth += 1;
        let fate = stacker::maybe_grow(128 << 10, 1 << 20, || self.decide(node, is_observed));
        self.depth -= 1;
        fate
    }

    fn decide(&mut self, node: Node, is_observed: bool) -> Fate {
        let parts = children(node);
        match node.kind() {
            "command" => self.command(node),
            "redirected_statement" => self.redirected(&parts, is_observed),
            "list" => self.list(node, is_observed),
            "if_statement" => self.conditional(&parts, is_observed),
            "compound_statement" | "do_group" => self.body(&parts, is_observed),
            "subshell" => self.body(&parts, true),
            "for_statement" => {
                let is_pure =
                    field(node, "value").iter().all(|it| !self.text.has_substitution(*it));
                self.wrapper(node, is_pure, is_observed)
            }
            "function_definition" => {
                let name = self.text.name_of(node);
                self.wrapper(node, self.removed.contains(&name), true)
            }
            "case_item" => {
                let body = parts.rsplit(|part| part.kind() == ")").next().unwrap_or_default();
                self.required_body(body, is_observed);
                Fate::Stays
            }
            _ => self.keep(&parts),
        }
    }

    /// A construct that stays, whatever becomes of its parts.
    fn keep(&mut self, parts: &[Node]) -> Fate {
        for part in parts.iter().filter(|part| is_statement(part)) {
            if self.statement(*part, true) == Fate::Gone {
                self.stand_in(*part);
            }
        }
        Fate::Stays
    }

    /// Leaves `true` for a statement that is gone.
    fn stand_in(&mut self, node: Node) {
        if matches!(node.kind(), "compound_statement" | "do_group" | "subshell") {
            return self.stand_in_for_all(&children(node));
        }
        self.replace(node.byte_range(), "true");
    }

    fn stand_in_for_all(&mut self, parts: &[Node]) {
        let statements: Vec<Node> = parts.iter().copied().filter(is_statement).collect();
        if let Some((last, earlier)) = statements.split_last() {
            self.deleted.extend(earlier.iter().map(Node::byte_range));
            self.replace(last.byte_range(), "true");
        }
    }

    fn replace(&mut self, range: Range<usize>, replacement: &'static str) {
        self.replaced.push(Cut { range, replacement, is_line: false });
    }

    /// Statements of which the shell needs at least one.
    fn required_body(&mut self, parts: &[Node], is_observed: bool) {
        if self.body(parts, is_observed) == Fate::Gone {
            self.stand_in_for_all(parts);
        }
    }

    fn body(&mut self, parts: &[Node], mut is_observed: bool) -> Fate {
        let statements: Vec<Node> = parts.iter().copied().filter(is_statement).collect();

        // From the end, since a status is read by what follows.
        let mut fates = Vec::new();
        for &node in statements.iter().rev() {
            let fate = self.statement(node, is_observed);
            fates.push((node, fate, is_observed));
            if fate == Fate::Stays {
                is_observed = self.text.reads_status(node);
            }
        }
        if !fates.is_empty() && fates.iter().all(|(_, fate, _)| *fate == Fate::Gone) {
            return Fate::Gone;
        }

        let mut previous = None;
        for (node, fate, is_observed) in fates.into_iter().rev() {
            if fate == Fate::Stays {
                previous = Some(node);
            } else if is_observed && previous.take().is_some_and(|it| self.hides_failure(node, it))
            {
                self.replace(node.byte_range(), "true");
            } else {
                self.deleted.push(node.byte_range());
            }
        }
        Fate::Stays
    }

    /// Whether the success of `gone` covers up a failure of the statement before it.
    fn hides_failure(&self, gone: Node, previous: Node) -> bool {
        let inside = self.targets.iter().filter(|(index, _)| gone.byte_range().contains(index));
        let mut targets: Vec<&Target> = inside.map(|(_, target)| *target).collect();
        if targets.is_empty() {
            targets = self.targets.iter().map(|(_, target)| *target).collect();
        }

        // Without `set -e`, the status of what a trap runs is dropped.
        let is_dropped = self.text.name_of(gone) != "trap"
            && targets.iter().all(|it| it.is_trapped && !it.is_strict);
        let is_strict = !targets.is_empty() && targets.iter().all(|it| it.is_strict);
        !is_dropped && self.text.may_leave_failure(previous, is_strict)
    }

    fn command(&mut self, node: Node) -> Fate {
        let name = self.text.name_of(node);
        if name == "trap" {
            return self.trap(node);
        }

        let words = children(node);
        let starts_word = |index: &usize| words.iter().any(|word| word.start_byte() == *index);
        let is_target = self.targets.iter().any(|(index, _)| starts_word(index));
        let calls_removed = self.removed.contains(&name) && !self.text.has_substitution(node);

        if (is_target || calls_removed) && !self.text.spans_lines(node) {
            return Fate::Gone;
        }
        Fate::Stays
    }

    fn trap(&mut self, node: Node) -> Fate {
        let arguments = field(node, "argument");
        let Some(&action) = arguments.iter().find(|it| self.text.of(**it) != "--") else {
            return Fate::Stays;
        };
        let inside = match action.kind() {
            "raw_string" | "string" => action.start_byte() + 1..action.end_byte() - 1,
            "word" => action.byte_range(),
            _ => return Fate::Stays,
        };

        let Some(text) = self.text.0.get(inside.clone()) else { return Fate::Stays };
        let Some(tree) = nodes::parse(text) else { return Fate::Stays };
        let targets: Vec<&Target> = self.targets.iter().map(|(_, target)| *target).collect();
        let mut inner = Walk { depth: self.depth, ..Walk::new(text, &targets, self.removed) };
        inner.note_comments(tree.root_node());

        if inner.body(&children(tree.root_node()), true) == Fate::Stays {
            let shift = |range: &Range<usize>| inside.start + range.start..inside.start + range.end;
            let cuts = inner.into_cuts().into_iter();
            self.replaced.extend(cuts.map(|cut| Cut { range: shift(&cut.range), ..cut }));
            return Fate::Stays;
        }

        // It has also put an earlier trap out of force, which must not come back.
        if self.has_other_trap_before(node) {
            self.replace(action.byte_range(), "-");
            return Fate::Stays;
        }
        Fate::Gone
    }

    fn has_other_trap_before(&self, trap: Node) -> bool {
        let signals: Vec<String> =
            field(trap, "argument").iter().skip(1).map(|it| self.text.of(*it)).collect();
        let before = spell(&self.text.0[..trap.start_byte()]);

        let mut lines = before.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
        lines.any(|line| {
            let mut words = line.split([' ', '\t', ';']).skip_while(|word| *word != "trap");
            words.any(|word| signals.iter().any(|signal| signal == word))
        })
    }

    fn redirected(&mut self, parts: &[Node], is_observed: bool) -> Fate {
        let Some((&body, redirects)) = parts.split_first() else { return Fate::Stays };

        if self.statement(body, is_observed) == Fate::Gone {
            if redirects.iter().all(|redirect| self.text.is_discarding(*redirect)) {
                return Fate::Gone;
            }
            self.stand_in(body);
        }
        self.keep(redirects)
    }

    fn list(&mut self, node: Node, is_observed: bool) -> Fate {
        let parts = children(node);
        let is_and = parts.iter().any(|part| part.kind() == "&&");
        let [first, second] = parts.into_iter().filter(is_statement).collect::<Vec<_>>()[..] else {
            return Fate::Stays;
        };

        let first_is_gone = self.statement(first, true) == Fate::Gone;
        // What follows `||` is for a failure that can no longer happen.
        if first_is_gone && !is_and {
            return Fate::Gone;
        }

        let second_is_gone = self.statement(second, is_observed) == Fate::Gone;
        if second_is_gone && (first_is_gone || self.text.is_test(first)) {
            return Fate::Gone;
        }

        if first_is_gone {
            self.deleted.push(first.start_byte()..second.start_byte());
        } else if second_is_gone && is_and && ends_the_text(node) {
            self.deleted.push(first.end_byte()..second.end_byte());
        } else if second_is_gone {
            // Alone, a failure of the first would end a script that has `set -e`.
            self.stand_in(second);
        }
        Fate::Stays
    }

    fn conditional(&mut self, parts: &[Node], is_observed: bool) -> Fate {
        let is_clause = |part: &Node| matches!(part.kind(), "elif_clause" | "else_clause");
        let (own, clauses) =
            parts.split_at(parts.iter().position(is_clause).unwrap_or(parts.len()));
        let (condition, body) =
            own.split_at(own.iter().position(|part| part.kind() == "then").unwrap_or(0));
        let tests: Vec<Node> = condition.iter().copied().filter(is_statement).collect();

        let may_go = clauses.is_empty() && own.first().is_some_and(|it| it.kind() == "if");
        if may_go && self.handles_only_failure(&tests) {
            return Fate::Gone;
        }

        let body_is_gone = self.body(body, is_observed) == Fate::Gone;
        let tests_are_gone = self.body(condition, true) == Fate::Gone;
        if may_go
            && body_is_gone
            && (tests_are_gone || tests.iter().all(|it| self.text.is_test(*it)))
        {
            return Fate::Gone;
        }

        if tests_are_gone {
            self.stand_in_for_all(condition);
        }
        if body_is_gone {
            self.stand_in_for_all(body);
        }
        for clause in clauses.iter().filter(|clause| is_clause(clause)) {
            self.conditional(&children(*clause), is_observed);
        }
        Fate::Stays
    }

    /// Whether a condition is `! COMMAND`, and the command is gone.
    fn handles_only_failure(&mut self, tests: &[Node]) -> bool {
        let &[mut test] = tests else { return false };
        if test.kind() == "redirected_statement" {
            let parts = children(test);
            if !parts[1..].iter().all(|redirect| self.text.is_discarding(*redirect)) {
                return false;
            }
            test = parts[0];
        }

        let inner = test.named_child(0).filter(|it| it.kind() == "command");
        test.kind() == "negated_command"
            && inner
                .is_some_and(|it| self.text.name_of(it) != "trap" && self.command(it) == Fate::Gone)
    }

    /// A loop or a function. If it `may_go`, it goes with its body.
    fn wrapper(&mut self, node: Node, may_go: bool, is_observed: bool) -> Fate {
        let Some(body) = node.child_by_field_name("body") else { return Fate::Stays };
        if self.statement(body, is_observed) == Fate::Stays {
            return Fate::Stays;
        }
        if may_go {
            return Fate::Gone;
        }

        if node.kind() == "function_definition" {
            self.emptied.push(self.text.name_of(node));
        }
        self.stand_in(body);
        Fate::Stays
    }
}

fn ends_the_text(node: Node) -> bool {
    let mut later = std::iter::successors(node.next_sibling(), Node::next_sibling);
    node.parent().is_some_and(|parent| parent.kind() == "program")
        && later.all(|next| next.kind() == "comment")
}
