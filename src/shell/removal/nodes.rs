//! Questions about the parser's tree, for deciding what may go with a command.

use tree_sitter::{Node, Tree};

use crate::limits;
use crate::shell::source::{Byte, spell};
use crate::shell::syntax::{children, field, syntax_tree};

const NEVER_FAIL: [&str; 8] = ["echo", "printf", "true", ":", "set", "trap", "exit", "return"];

/// `None` unless all of the text is understood.
pub fn parse(text: &[Byte]) -> Option<Tree> {
    let mut steps_left = limits::SHELL_STEPS;
    syntax_tree(text, &mut steps_left).filter(|tree| !tree.root_node().has_error())
}

pub fn is_statement(node: &Node) -> bool {
    node.is_named() && node.kind() != "comment"
}

/// The text that some nodes were parsed from.
#[derive(Clone, Copy)]
pub struct Text<'t>(pub &'t [Byte]);

impl Text<'_> {
    pub fn of(self, node: Node) -> String {
        let end = node.end_byte().min(self.0.len());
        spell(self.0.get(node.start_byte()..end).unwrap_or_default())
    }

    pub fn name_of(self, node: Node) -> String {
        node.child_by_field_name("name").map(|name| self.of(name)).unwrap_or_default()
    }

    /// Whether expanding it may run commands.
    pub fn has_substitution(self, node: Node) -> bool {
        let text = self.of(node);
        ["$(", "`", "<(", ">("].iter().any(|opening| text.contains(opening))
    }

    /// Whether the grammar has taken several lines for one command, as it does after some
    /// pipelines.
    pub fn spans_lines(self, command: Node) -> bool {
        children(command).windows(2).any(|pair| {
            let gap = self.0.get(pair[0].end_byte()..=pair[1].start_byte()).unwrap_or_default();
            spell(gap).replace("\\\n", "").contains('\n')
        })
    }

    /// Whether a redirection leaves no trace.
    pub fn is_discarding(self, redirect: Node) -> bool {
        let is_sink = |target: &Node| target.kind() == "number" || self.of(*target) == "/dev/null";
        redirect.kind() == "file_redirect" && field(redirect, "destination").iter().all(is_sink)
    }

    /// Whether a statement only finds something out, as `command -v coder` does.
    pub fn is_test(self, node: Node) -> bool {
        match node.kind() {
            "test_command" => !self.has_substitution(node),
            "command" => {
                let text = self.of(node);
                let looks_up = ["command -v ", "which ", "type ", "hash "];
                !self.has_substitution(node)
                    && (looks_up.iter().any(|it| text.starts_with(it)) || text.ends_with(" ping"))
            }
            "file_redirect" => self.is_discarding(node),
            "list" | "negated_command" | "redirected_statement" => {
                children(node).into_iter().filter(is_statement).all(|part| self.is_test(part))
            }
            _ => false,
        }
    }

    pub fn reads_status(self, node: Node) -> bool {
        let text = self.of(node);
        let first_line = text.lines().next().unwrap_or_default();
        node.kind() != "function_definition"
            && (first_line.contains("$?") || text == "exit" || text == "return")
    }

    /// Whether the shell may go on after a statement with a status other than 0. `is_strict` under
    /// `set -e`, where only the failure of a test gets that far.
    pub fn may_leave_failure(self, node: Node, is_strict: bool) -> bool {
        if node.next_sibling().is_some_and(|next| next.kind() == "&") {
            return false;
        }
        let last = children(node).into_iter().rfind(is_statement);

        match node.kind() {
            "function_definition" => false,
            "negated_command" => true,
            "command" => !is_strict && !NEVER_FAIL.contains(&self.name_of(node).as_str()),
            "pipeline" | "subshell" | "test_command" => !is_strict,
            "variable_assignment" | "declaration_command" | "unset_command" => {
                !is_strict && self.has_substitution(node)
            }
            "list" if children(node).iter().any(|part| part.kind() == "||") => {
                last.is_none_or(|last| self.may_leave_failure(last, is_strict))
            }
            "redirected_statement" => node
                .child_by_field_name("body")
                .is_none_or(|body| self.may_leave_failure(body, is_strict)),
            _ => !is_strict || self.of(node).contains("&&"),
        }
    }
}
