//! From the parser's tree to our commands, assignments and redirections.

use tree_sitter::Node;

use super::lower::{Lowering, children, field};
use super::tree::{Assigned, Assignment, Part, Redirect, Simple, Statement, Written};
use crate::shell::Access;
use crate::shell::source::{Byte, spell};

fn is_redirect(node: &Node) -> bool {
    node.kind().ends_with("_redirect")
}

impl Lowering<'_> {
    pub(super) fn command(&self, parts: &[Node]) -> Statement {
        // After some pipelines, and before a backslash, the grammar takes the next line for more
        // arguments.
        let lines = parts.chunk_by(|a, b| !self.has_line_break(*a, *b));
        let mut all: Vec<Statement> = lines.map(|line| self.line(line)).collect();
        if all.len() == 1 { all.remove(0) } else { Statement::Sequence(all) }
    }

    fn line(&self, parts: &[Node]) -> Statement {
        let at = self.place(parts[0]).start..self.place(parts[parts.len() - 1]).end;
        let mut command = Simple { at, ..Simple::default() };

        let mut words = Vec::new();
        for part in parts {
            if part.kind() == "variable_assignment" {
                command.assignments.push(self.assignment(*part, true));
            } else if !is_redirect(part) && part.kind() != "comment" {
                words.push(*part);
            }
        }
        command.words = self.words(&words);

        let redirects = parts.iter().filter(|part| is_redirect(part));
        redirects.fold(Statement::Command(command), |all, redirect| self.redirect(all, *redirect))
    }

    pub(super) fn assignment(&self, node: Node, is_local: bool) -> Assignment {
        let at = self.place(node);
        let target = self.field_text(node, "name");
        let name = target.split('[').next().unwrap_or_default().to_owned();

        let written = field(node, "value");
        let value = match written[..] {
            [array] if array.kind() == "array" => {
                let mut items = children(array);
                items.retain(|item| item.is_named() && item.kind() != "comment");
                Assigned::Array(self.words(&items))
            }
            _ => {
                let mut parts: Vec<Part> =
                    self.words(&written).into_iter().flat_map(|word| word.parts).collect();
                // Setting one element leaves the array unknown.
                if name != target {
                    parts.insert(0, Part::Unknown);
                }
                Assigned::Scalar(Written { parts, at: at.clone() })
            }
        };

        let appends = children(node).iter().any(|part| part.kind() == "+=");
        Assignment { name, value, appends, is_local, at }
    }

    /// `export`, `local`, `unset` and their kin.
    pub(super) fn declaration(&self, keyword: Node, parts: &[Node]) -> Statement {
        let is_local = matches!(keyword.kind(), "local" | "declare" | "typeset");
        let has_flag = |letter: char| {
            let mut words = parts.iter().map(|part| spell(self.bytes(*part)));
            words.any(|word| word.starts_with('-') && word.contains(letter))
        };
        // We follow neither keys, nor references, nor numbers, nor changes of case.
        let is_opaque = is_local && "Anilu".chars().any(has_flag);

        let mut all = Vec::new();
        for part in parts {
            let at = self.place(*part);
            let mut assignment = match part.kind() {
                "variable_assignment" => self.assignment(*part, is_local),
                "variable_name" if is_local || keyword.kind() == "unset" => Assignment {
                    name: spell(self.bytes(*part)),
                    value: Assigned::Array(Vec::new()),
                    appends: false,
                    is_local,
                    at: at.clone(),
                },
                _ => {
                    all.push(self.statement(*part));
                    continue;
                }
            };
            if is_opaque {
                assignment.value = Assigned::Scalar(Written::unknown(at));
            }
            all.push(Statement::Assignment(assignment));
        }
        Statement::Sequence(all)
    }

    pub(super) fn redirected(&self, node: Node, parts: &[Node]) -> Statement {
        let (statement, redirects) = match parts {
            [first, rest @ ..] if !is_redirect(first) => (self.statement(*first), rest),
            _ => (Statement::Command(Simple { at: self.place(node), ..Simple::default() }), parts),
        };
        redirects.iter().fold(statement, |all, redirect| self.redirect(all, *redirect))
    }

    /// Adds a redirection to the last part of a statement.
    pub(super) fn redirect(&self, mut statement: Statement, node: Node) -> Statement {
        let parts = children(node);
        match node.kind() {
            "file_redirect" => {
                // Arguments that follow a redirection are filed as more destinations.
                let destinations = field(node, "destination");
                let arguments = destinations.get(1..).unwrap_or_default();
                let redirect = self.file_redirect(node, &parts, destinations.first());
                self.attach(&mut statement, redirect, arguments, node);
                statement
            }
            "herestring_redirect" => {
                let text = self.words(&parts[parts.len().saturating_sub(1)..]).pop();
                let line = text.map(|mut text| {
                    text.parts.push(Part::Text(vec![Byte::plain(b'\n', text.at.end)]));
                    Redirect::Input(text)
                });
                self.attach(&mut statement, line, &[], node);
                statement
            }
            "heredoc_redirect" => {
                let text = self.heredoc(&parts).map(Redirect::Input);
                self.attach(&mut statement, text, &field(node, "argument"), node);
                self.rest_of_line(statement, node, &parts)
            }
            "ERROR" => Statement::Sequence(vec![statement, self.statement(node)]),
            _ => statement,
        }
    }

    fn attach(&self, to: &mut Statement, new: Option<Redirect>, arguments: &[Node], node: Node) {
        let place = self.place(node);
        match to.last() {
            Statement::Command(command) => {
                command.words.extend(self.words(arguments));
                command.redirects.extend(new);
                command.at.end = command.at.end.max(place.end);
            }
            Statement::Redirected { redirects, at, .. } => {
                redirects.extend(new);
                at.end = at.end.max(place.end);
            }
            last => {
                let inner = std::mem::replace(last, Statement::nothing()).into();
                *last = Statement::Redirected { inner, redirects: Vec::from_iter(new), at: place };
            }
        }
    }

    fn file_redirect(&self, node: Node, parts: &[Node], target: Option<&Node>) -> Option<Redirect> {
        let operator = parts.iter().find(|part| !part.is_named())?.kind();
        let stated: Option<u8> = self.field_text(node, "descriptor").parse().ok();
        let descriptor = stated.unwrap_or(if operator.starts_with('<') { 0 } else { 1 });
        if operator.ends_with('-') {
            return Some(Redirect::Copy { descriptor, from: None });
        }

        let target = *target?;
        if operator.ends_with('&')
            && let Ok(from) = spell(self.bytes(target)).parse()
        {
            return Some(Redirect::Copy { descriptor, from: Some(from) });
        }

        let access = match operator {
            "<" | "<&" => Access::Read,
            ">>" | "&>>" => Access::Append,
            _ => Access::Write,
        };
        let descriptors: &[u8] = match (operator, descriptor) {
            ("&>" | "&>>" | ">&", _) => &[1, 2],
            (_, 0) => &[0],
            (_, 1) => &[1],
            (_, 2) => &[2],
            _ => &[],
        };
        Some(Redirect::File { access, descriptors, target: self.words(&[target]).pop()? })
    }

    /// What follows a heredoc's marker on its line is filed under the heredoc.
    fn rest_of_line(&self, statement: Statement, heredoc: Node, parts: &[Node]) -> Statement {
        let more = parts.iter().filter(|part| part.kind() == "file_redirect" || part.is_error());
        let statement = more.fold(statement, |all, redirect| self.redirect(all, *redirect));

        if let Some(right) = heredoc.child_by_field_name("right") {
            let is_and = parts.iter().any(|part| part.kind() == "&&");
            let second = self.statement(right).into();
            return Statement::Either { first: statement.into(), is_and, second };
        }
        match parts.iter().find(|part| part.kind() == "pipeline") {
            Some(pipeline) => Statement::Pipeline(vec![statement, self.statement(*pipeline)]),
            None => statement,
        }
    }
}
