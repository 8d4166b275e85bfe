//! From the parser's simple commands, redirections and tests to ours.

use std::ops::Range;

use shuck_ast::{self as ast, BuiltinCommand, ConditionalExpr, DeclOperand, RedirectKind, Span};

use super::parse::Lowering;
use super::statement::cover;
use super::tree::{
    Assigned, Assignment, Declaration, Form, Part, Redirect, Simple, Statement, Written,
};
use crate::shell::Access;
use crate::shell::source::{Kind, made_up};

/// `{name}>file` opens a descriptor of the shell's choice, from this one on.
const FIRST_NAMED_DESCRIPTOR: usize = 10;

impl Lowering<'_> {
    pub fn simple(&mut self, command: &ast::SimpleCommand) -> Statement {
        // A command without words has an empty name.
        let name = Some(&command.name).filter(|name| !self.span(name.span).is_empty());
        let words = name.into_iter().chain(&command.args);
        self.words_as_command(None, words.collect(), &command.assignments)
    }

    /// The parser has types of their own for `break`, `continue`, `return` and `exit`.
    pub fn jump(&mut self, command: &BuiltinCommand) -> Statement {
        let (name, first, others, assignments, span) = match command {
            BuiltinCommand::Break(ast::BreakCommand { depth, extra_args, assignments, span }) => {
                ("break", depth, extra_args, assignments, span)
            }
            BuiltinCommand::Continue(ast::ContinueCommand {
                depth,
                extra_args,
                assignments,
                span,
            }) => ("continue", depth, extra_args, assignments, span),
            BuiltinCommand::Return(ast::ReturnCommand { code, extra_args, assignments, span }) => {
                ("return", code, extra_args, assignments, span)
            }
            BuiltinCommand::Exit(ast::ExitCommand { code, extra_args, assignments, span }) => {
                ("exit", code, extra_args, assignments, span)
            }
        };

        let span = self.span(*span);
        let start = span.start + self.written(&span).find(name).unwrap_or(0);
        let name = Some((name, start..span.end.min(start + name.len())));
        self.words_as_command(name, first.iter().chain(others).collect(), assignments)
    }

    fn words_as_command(
        &mut self,
        name: Option<(&str, Range<usize>)>,
        words: Vec<&ast::Word>,
        assignments: &[ast::Assignment],
    ) -> Statement {
        let mut command = Simple::default();
        let mut span = 0..0;

        if let Some((name, written)) = name {
            command.words.push(self.keyword(name, &written));
            span = written;
        }
        for word in words {
            span = cover(&span, &self.span(word.span));
            command.words.push(self.word(word));
        }
        for assignment in assignments {
            span = cover(&span, &self.span(assignment.span));
            command.assignments.push(self.assignment(assignment));
        }

        command.at = self.at(&span);
        Statement { form: Form::Command(command), span }
    }

    fn keyword(&self, text: &str, span: &Range<usize>) -> Written {
        let at = self.at(span);
        Written::text(made_up(text, Kind::Plain, at.start), at)
    }

    pub fn declaration(&mut self, command: &ast::DeclClause) -> Statement {
        let mut span = self.span(command.variant_span);
        let builtin = command.variant.as_str().into();
        let mut lowered = Declaration { builtin, words: Vec::new(), assignments: Vec::new() };

        for operand in &command.operands {
            let written = match operand {
                DeclOperand::Flag(word) | DeclOperand::Dynamic(word) => {
                    lowered.words.push(self.word(word));
                    word.span
                }
                DeclOperand::Assignment(assignment) => {
                    lowered.assignments.push(self.assignment(assignment));
                    assignment.span
                }
                DeclOperand::Name(variable) => {
                    let (name, at) =
                        (variable.name.as_str().into(), self.at(&self.span(variable.span)));
                    let value = Assigned::Nothing;
                    lowered.assignments.push(Assignment { name, value, appends: false, at });
                    variable.span
                }
            };
            span = cover(&span, &self.span(written));
        }
        Statement { form: Form::Declaration(lowered), span }
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Assignment {
        let span = self.span(assignment.span);
        let mut has_subscript = assignment.target.subscript.is_some();

        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) if has_subscript => {
                Assigned::Elements(vec![self.word(word)])
            }
            ast::AssignmentValue::Scalar(word) => Assigned::Scalar(self.assigned_word(word)),
            ast::AssignmentValue::Compound(array) => {
                self.needs_bash(span.clone(), "arrays");

                let mut words = Vec::new();
                for element in &array.elements {
                    has_subscript |= !matches!(element, ast::ArrayElem::Sequential(_));
                    let (ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. }) = element;
                    words.push(self.word(&value.word));
                }
                if has_subscript { Assigned::Elements(words) } else { Assigned::Array(words) }
            }
        };

        let name = assignment.target.name.as_str().into();
        Assignment { name, value, appends: assignment.append, at: self.at(&span) }
    }

    /// <https://www.gnu.org/software/bash/manual/html_node/Redirections.html>
    pub fn redirect(&mut self, redirect: &ast::Redirect, all: &mut Vec<Redirect>) {
        let span = self.span(redirect.span);
        let descriptor = |usual: usize| match (&redirect.fd_var, redirect.fd) {
            (Some(_), _) => FIRST_NAMED_DESCRIPTOR,
            (None, Some(number)) => number.unsigned_abs() as usize,
            (None, None) => usual,
        };

        let mut target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(heredoc),
        };

        let file = |access, usual, target| Redirect::File {
            access,
            descriptor: descriptor(usual),
            target,
        };
        match redirect.kind {
            RedirectKind::Output | RedirectKind::Clobber => {
                all.push(file(Access::Write, 1, target))
            }
            RedirectKind::Append => all.push(file(Access::Append, 1, target)),
            RedirectKind::Input | RedirectKind::ReadWrite => {
                all.push(file(Access::Read, 0, target))
            }
            RedirectKind::OutputBoth => {
                all.push(file(Access::Write, 1, target));
                all.push(Redirect::Copy { descriptor: 2, from: self.keyword("1", &span) });
            }
            RedirectKind::DupOutput => {
                all.push(Redirect::Copy { descriptor: descriptor(1), from: target })
            }
            RedirectKind::DupInput => {
                all.push(Redirect::Copy { descriptor: descriptor(0), from: target })
            }
            RedirectKind::HereDoc | RedirectKind::HereDocStrip | RedirectKind::HereString => {
                if redirect.kind == RedirectKind::HereString {
                    self.needs_bash(span, "`<<<`");
                    let bytes = made_up("\n", Kind::Plain, target.at.end).into();
                    target.parts.push(Part::Text { bytes, is_quoted: true });
                }
                if descriptor(0) == 0 {
                    all.push(Redirect::Input(target));
                }
            }
        }
    }

    /// The inside of `[[ ... ]]`.
    pub fn test(&mut self, test: &ConditionalExpr, whole: &ast::ConditionalCommand) -> Statement {
        let span = self.span(test.span());
        let form = self.deeper(|lowering| match test {
            ConditionalExpr::Parenthesized(inner) => lowering.test(&inner.expr, whole).form,
            ConditionalExpr::Binary(ast::ConditionalBinaryExpr { left, op, right, .. })
                if let ast::ConditionalBinaryOp::And | ast::ConditionalBinaryOp::Or = op =>
            {
                let (first, second) = (lowering.test(left, whole), lowering.test(right, whole));
                let is_and = *op == ast::ConditionalBinaryOp::And;
                Form::AndOr { first: first.into(), is_and, second: second.into() }
            }
            ConditionalExpr::Unary(ast::ConditionalUnaryExpr { op, expr, .. })
                if *op == ast::ConditionalUnaryOp::Not =>
            {
                Form::Not(lowering.test(expr, whole).into())
            }
            _ => lowering.primary(test, whole),
        });
        Statement { form: form.unwrap_or(Form::Sequence(Vec::new())), span }
    }

    fn primary(&mut self, test: &ConditionalExpr, whole: &ast::ConditionalCommand) -> Form {
        let (opening, closing) = (whole.left_bracket_span, whole.right_bracket_span);

        let mut words = vec![self.operator(opening)];
        match test {
            ConditionalExpr::Binary(binary) => {
                words.push(self.operand(&binary.left));
                words.push(self.operator(binary.op_span));
                words.push(self.operand(&binary.right));
            }
            ConditionalExpr::Unary(unary) => {
                words.push(self.operator(unary.op_span));
                words.push(self.operand(&unary.expr));
            }
            _ => words.push(self.operand(test)),
        }
        words.push(self.operator(closing));

        let at = self.at(&(self.span(opening).start..self.span(closing).end));
        Form::Command(Simple { words, is_unsplit: true, at, ..Simple::default() })
    }

    fn operator(&self, span: Span) -> Written {
        let span = self.span(span);
        Written::text(self.slice(&span), self.at(&span))
    }

    fn operand(&mut self, operand: &ConditionalExpr) -> Written {
        match operand {
            ConditionalExpr::Word(word) => self.word(word),
            ConditionalExpr::Regex(word) => {
                let span = self.span(word.span);
                let regex = self.written(&span);
                if regex
                    .split_once('(')
                    .is_some_and(|(before, _)| !before.contains(['"', '\'', '\\', '$']))
                {
                    self.needs_bash(span, "`[[ ... =~ ... ]]`");
                }
                self.word(word)
            }
            ConditionalExpr::Pattern(pattern) => self.pattern(pattern),
            _ => {
                let at = self.at(&self.span(operand.span()));
                Written { parts: vec![Part::Unknown { is_quoted: true }], at }
            }
        }
    }
}
