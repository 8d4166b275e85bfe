//! From the parser's tree to our statements.

use std::cell::Cell;
use std::rc::Rc;

use tree_sitter::Node;

use super::tree::{Command, Part, Statement, Word};
use super::{Byte, string};
use crate::limits;

pub struct Lowering<'s> {
    source: &'s [Byte],
    depth: Cell<usize>,
    is_too_deep: Cell<bool>,
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

impl<'s> Lowering<'s> {
    pub fn program(source: &'s [Byte], root: Node) -> Option<Statement> {
        let lowering = Self { source, depth: Cell::new(0), is_too_deep: Cell::new(false) };
        let program = lowering.statement(root);
        (!lowering.is_too_deep.get()).then_some(program)
    }

    pub(super) fn between(&self, start: usize, end: usize) -> &'s [Byte] {
        self.source.get(start..end.min(self.source.len())).unwrap_or_default()
    }

    pub(super) fn bytes(&self, node: Node) -> &'s [Byte] {
        self.between(node.start_byte(), node.end_byte())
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
            if node.kind() == "&" {
                let last = all.pop().map(|last| Statement::Background(Box::new(last)));
                all.extend(last);
            } else if node.is_named() && node.kind() != "comment" {
                all.push(self.statement(*node));
            }
        }
        Statement::Sequence(all)
    }

    fn lower(&self, node: Node) -> Statement {
        let inner = children(node);
        let body = || Box::new(self.sequence(&field(node, "body")));
        let name = |name| {
            node.child_by_field_name(name).map(|name| string(self.bytes(name))).unwrap_or_default()
        };
        match (node.kind(), &inner[..]) {
            ("ERROR", _) => Statement::Unreadable(self.bytes(node).into()),
            ("command", _) if inner.iter().any(Node::is_error) => {
                Statement::Unreadable(self.bytes(node).into())
            }
            ("command", _) => self.command(&inner),
            ("test_command", _) => {
                Statement::Command(Command { words: self.test_words(node), input: None })
            }
            ("redirected_statement", [first, rest @ ..])
                if !first.kind().ends_with("_redirect") =>
            {
                rest.iter().fold(self.statement(*first), |statement, redirect| {
                    self.redirect(statement, *redirect)
                })
            }
            ("list", [first, operator, rest @ ..]) => Statement::Either(
                self.statement(*first).into(),
                operator.kind() == "&&",
                self.sequence(rest).into(),
            ),
            ("pipeline", _) => {
                let stages =
                    inner.iter().filter(|stage| stage.is_named() && stage.kind() != "comment");
                Statement::Pipeline(stages.map(|stage| self.statement(*stage)).collect())
            }
            ("subshell", _) => Statement::Subshell(self.sequence(&inner).into()),
            ("negated_command", _) => Statement::Not(self.sequence(&inner).into()),
            ("if_statement", _) => Statement::If(self.arms(&inner)),
            ("case_statement", _) => {
                let arms = inner.iter().filter(|arm| matches!(arm.kind(), "case_item" | "ERROR"));
                let subject = Statement::Words(self.words(&field(node, "value")));
                Statement::Sequence(vec![
                    subject,
                    Statement::OneOf(arms.map(|arm| self.statement(*arm)).collect()),
                ])
            }
            ("case_item", _) => {
                self.sequence(inner.rsplit(|part| part.kind() == ")").next().unwrap_or_default())
            }
            ("for_statement", _) => {
                Statement::For(name("variable"), self.words(&field(node, "value")), body())
            }
            ("while_statement" | "c_style_for_statement", _) => {
                Statement::Loop(self.sequence(&inner).into())
            }
            ("function_definition", _) => Statement::Function(name("name"), Rc::new(*body())),
            ("variable_assignment", _) => self.assignment(node, false),
            ("declaration_command" | "unset_command", [keyword, rest @ ..]) => {
                self.declaration(*keyword, rest)
            }
            ("program" | "compound_statement" | "do_group" | "variable_assignments", _) => {
                self.sequence(&inner)
            }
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
        let later = clauses
            .iter()
            .filter(|clause| is_clause(clause))
            .flat_map(|clause| self.arms(&children(*clause)));
        [(self.sequence(condition), self.sequence(body))].into_iter().chain(later).collect()
    }

    fn assignment(&self, node: Node, is_local: bool) -> Statement {
        let target = node
            .child_by_field_name("name")
            .map(|name| string(self.bytes(name)))
            .unwrap_or_default();
        let name = target.split('[').next().unwrap_or_default().to_owned();
        let value = self.words(&field(node, "value")).into_iter().flat_map(|word| word.parts);
        let is_whole = name == target && children(node).iter().all(|part| part.kind() != "+=");
        let parts = (!is_whole).then_some(Part::Unknown).into_iter().chain(value).collect();
        Statement::Assignment { name, value: Word { parts, at: self.place(node) }, is_local }
    }

    fn declaration(&self, keyword: Node, parts: &[Node]) -> Statement {
        let is_local = matches!(keyword.kind(), "local" | "declare" | "typeset");
        let lower = |part: &Node| match part.kind() {
            "variable_name" if is_local || keyword.kind() == "unset" => {
                let value = Word { parts: vec![Part::Unknown], at: self.place(*part) };
                Statement::Assignment { name: string(self.bytes(*part)), value, is_local }
            }
            "variable_assignment" => self.assignment(*part, is_local),
            _ => self.statement(*part),
        };
        Statement::Sequence(parts.iter().map(lower).collect())
    }

    fn command(&self, parts: &[Node]) -> Statement {
        // After some pipelines, and before a backslash, the grammar takes the next line for more arguments.
        let is_same_line = |a: &Node, b: &Node| !self.has_line_break(*a, *b);
        let line = |parts: &[Node]| {
            let (redirects, rest): (Vec<Node>, Vec<Node>) =
                parts.iter().partition(|part| part.kind().ends_with("_redirect"));
            let words: Vec<_> = rest
                .into_iter()
                .filter(|part| !matches!(part.kind(), "variable_assignment" | "comment"))
                .collect();
            let command = Statement::Command(Command { words: self.words(&words), input: None });
            redirects
                .into_iter()
                .fold(command, |command, redirect| self.redirect(command, redirect))
        };
        Statement::Sequence(parts.chunk_by(is_same_line).map(line).collect())
    }

    fn redirect(&self, mut statement: Statement, redirect: Node) -> Statement {
        let parts = children(redirect);
        let last = statement.last();
        match (redirect.kind(), last) {
            ("file_redirect", last) => {
                // Arguments that follow a redirection are filed as more destinations.
                let destinations = field(redirect, "destination");
                let Some((target, arguments)) = destinations.split_first() else {
                    return statement;
                };
                if let Statement::Command(command) = last {
                    command.words.extend(self.words(arguments));
                }
                let writes = parts
                    .iter()
                    .any(|part| matches!(part.kind(), ">" | ">>" | ">|" | "&>" | "&>>"));
                if writes
                    && !string(self.bytes(*target)).starts_with("/dev/")
                    && !matches!(last, Statement::Captured(_))
                {
                    *last =
                        Statement::Captured(std::mem::replace(last, Statement::nothing()).into());
                }
                statement
            }
            ("herestring_redirect", Statement::Command(command)) => {
                command.input = self.words(&parts[parts.len().saturating_sub(1)..]).pop();
                statement
            }
            ("heredoc_redirect", last) => {
                if let Statement::Command(command) = last {
                    command.words.extend(self.words(&field(redirect, "argument")));
                    command.input = self.heredoc(&parts);
                }
                self.rest_of_line(statement, redirect, &parts)
            }
            ("ERROR", _) => Statement::Sequence(vec![statement, self.statement(redirect)]),
            _ => statement,
        }
    }

    /// What follows a heredoc's marker on its line is filed under the heredoc.
    fn rest_of_line(&self, statement: Statement, heredoc: Node, parts: &[Node]) -> Statement {
        let more = parts.iter().filter(|part| part.kind() == "file_redirect" || part.is_error());
        let statement =
            more.fold(statement, |statement, redirect| self.redirect(statement, *redirect));
        if let Some(right) = heredoc.child_by_field_name("right") {
            let is_and = parts.iter().any(|part| part.kind() == "&&");
            return Statement::Either(statement.into(), is_and, self.statement(right).into());
        }
        match parts.iter().find(|part| part.kind() == "pipeline") {
            Some(pipeline) => Statement::Pipeline(vec![statement, self.statement(*pipeline)]),
            None => statement,
        }
    }
}
