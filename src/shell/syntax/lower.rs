//! From the parser's tree to our statements.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use tree_sitter::Node;

use super::tree::{Simple, Statement};
use crate::limits;
use crate::shell::LoopKind;
use crate::shell::source::{Byte, place, spell};

pub struct Lowering<'s> {
    source: &'s [Byte],
    depth: Cell<usize>,
    is_too_deep: Cell<bool>,
}

pub fn children(node: Node) -> Vec<Node> {
    if node.child_count() == 0 {
        return Vec::new();
    }
    node.children(&mut node.walk()).collect()
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

fn is_statement(node: &Node) -> bool {
    node.is_named() && node.kind() != "comment"
}

impl<'s> Lowering<'s> {
    pub fn program(source: &'s [Byte], root: Node) -> Option<Statement> {
        let lowering = Self { source, depth: Cell::new(0), is_too_deep: Cell::new(false) };
        let program = lowering.statement(root);
        if lowering.is_too_deep.get() { None } else { Some(program) }
    }

    pub(super) fn between(&self, start: usize, end: usize) -> &'s [Byte] {
        self.source.get(start..end.min(self.source.len())).unwrap_or_default()
    }

    pub(super) fn bytes(&self, node: Node) -> &'s [Byte] {
        self.between(node.start_byte(), node.end_byte())
    }

    /// Where a node is in the script.
    pub(super) fn place(&self, node: Node) -> Range<usize> {
        place(self.bytes(node))
    }

    pub(super) fn field_text(&self, node: Node, name: &str) -> String {
        node.child_by_field_name(name).map(|child| spell(self.bytes(child))).unwrap_or_default()
    }

    pub(super) fn deeper<T>(&self, lower: impl FnOnce() -> T) -> Option<T> {
        if self.depth.get() >= limits::SHELL_NESTING {
            self.is_too_deep.set(true);
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        let lowered = stacker::maybe_grow(128 << 10, 1 << 20, lower);
        self.depth.set(self.depth.get() - 1);
        Some(lowered)
    }

    pub(super) fn statement(&self, node: Node) -> Statement {
        self.deeper(|| self.lower(node)).unwrap_or_else(Statement::nothing)
    }

    pub(super) fn sequence(&self, nodes: &[Node]) -> Statement {
        let mut all = Vec::new();
        for node in nodes {
            if is_statement(node) {
                all.push(self.statement(*node));
            } else if node.kind() == "&"
                && let Some(last) = all.pop()
            {
                all.push(Statement::Background(Box::new(last)));
            }
        }
        if all.len() == 1 { all.remove(0) } else { Statement::Sequence(all) }
    }

    fn lower(&self, node: Node) -> Statement {
        let inner = children(node);
        let body = || Box::new(self.sequence(&field(node, "body")));

        match (node.kind(), &inner[..]) {
            ("ERROR", _) => Statement::Unreadable(self.bytes(node).into()),
            ("command", _) if inner.iter().any(Node::is_error) => {
                Statement::Unreadable(self.bytes(node).into())
            }
            ("command", _) => self.command(&inner),
            ("test_command" | "compound_statement", [open, ..]) if open.kind() == "((" => {
                Statement::Arithmetic(changed_by_arithmetic(self.bytes(node)))
            }
            ("test_command", [open, ..]) => Statement::Command(Simple {
                words: self.test_words(node),
                is_unsplit: open.kind() == "[[",
                at: self.place(node),
                ..Simple::default()
            }),
            ("redirected_statement", _) => self.redirected(node, &inner),
            ("list", [first, operator, rest @ ..]) => Statement::Either {
                first: self.statement(*first).into(),
                is_and: operator.kind() == "&&",
                second: self.sequence(rest).into(),
            },
            ("pipeline", _) => {
                let stages = inner.iter().filter(|stage| is_statement(stage));
                Statement::Pipeline(stages.map(|stage| self.statement(*stage)).collect())
            }
            ("subshell", _) => Statement::Subshell(self.sequence(&inner).into()),
            ("negated_command", _) => Statement::Not(self.sequence(&inner).into()),
            ("if_statement", _) => Statement::If(self.arms(&inner)),
            ("case_statement", _) => self.case(node, &inner),
            ("for_statement", [keyword, ..]) => Statement::For {
                at: self.place(*keyword),
                name: self.field_text(node, "variable"),
                values: self.words(&field(node, "value")),
                body: body(),
            },
            ("while_statement", [keyword, condition @ .., _]) => Statement::Loop {
                at: self.place(*keyword),
                kind: if keyword.kind() == "until" { LoopKind::Until } else { LoopKind::While },
                condition: self.sequence(condition).into(),
                body: body(),
            },
            ("c_style_for_statement", [keyword, .., last]) => {
                let header = self.between(keyword.end_byte(), last.start_byte());
                let is_endless = field(node, "condition").is_empty();
                let condition = if is_endless {
                    Statement::nothing()
                } else {
                    Statement::Arithmetic(changed_by_arithmetic(header))
                };
                Statement::Loop {
                    at: self.place(*keyword),
                    kind: LoopKind::For,
                    condition: condition.into(),
                    body: body(),
                }
            }
            ("function_definition", _) => {
                let redirects = field(node, "redirect").into_iter();
                let body = redirects.fold(*body(), |body, redirect| self.redirect(body, redirect));
                Statement::Function(self.field_text(node, "name"), Rc::new(body))
            }
            ("variable_assignment", _) => Statement::Assignment(self.assignment(node, false)),
            ("declaration_command" | "unset_command", [keyword, rest @ ..]) => {
                self.declaration(*keyword, rest)
            }
            ("compound_statement", _) => Statement::Group(self.sequence(&inner).into()),
            ("program" | "do_group" | "variable_assignments", _) => self.sequence(&inner),
            _ => Statement::Words(self.words(&[node])),
        }
    }

    /// The arms of an `if`, from its own parts or from those of an `elif` or `else`.
    fn arms(&self, parts: &[Node]) -> Vec<(Statement, Statement)> {
        let is_clause = |part: &Node| matches!(part.kind(), "elif_clause" | "else_clause");
        let (own, clauses) =
            parts.split_at(parts.iter().position(is_clause).unwrap_or(parts.len()));
        let (condition, body) =
            own.split_at(own.iter().position(|part| part.kind() == "then").unwrap_or(0));

        let mut arms = vec![(self.sequence(condition), self.sequence(body))];
        for clause in clauses.iter().filter(|clause| is_clause(clause)) {
            arms.extend(self.arms(&children(*clause)));
        }
        arms
    }

    fn case(&self, node: Node, parts: &[Node]) -> Statement {
        let mut arms = Vec::new();
        let mut falls_through = false;
        for arm in parts {
            if arm.is_error() {
                arms.push((Vec::new(), self.statement(*arm)));
            } else if arm.kind() == "case_item" {
                let inner = children(*arm);
                let body = inner.rsplit(|part| part.kind() == ")").next().unwrap_or_default();
                arms.push((self.words(&field(*arm, "value")), self.sequence(body)));
                falls_through |= arm.child_by_field_name("fallthrough").is_some();
            }
        }

        // After `;&` or `;;&`, the patterns no longer say which arms run.
        if falls_through {
            arms.iter_mut().for_each(|(patterns, _)| patterns.clear());
        }
        Statement::Case { subject: self.words(&field(node, "value")), arms }
    }
}

/// The variables that a piece of arithmetic may change. One that only computes changes none.
pub(super) fn changed_by_arithmetic(bytes: &[Byte]) -> Vec<String> {
    let text = spell(bytes);
    if !["=", "++", "--"].iter().any(|operator| text.contains(operator)) {
        return Vec::new();
    }

    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let names = words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
    names.map(Into::into).collect()
}
