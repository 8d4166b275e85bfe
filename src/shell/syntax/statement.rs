//! From the parser's lists and compound commands to our statements.

use std::ops::Range;
use std::rc::Rc;

use shuck_ast::{self as ast, BinaryOp, CompoundCommand, Stmt, StmtSeq, StmtTerminator};

use super::parse::Lowering;
use super::tree::{Arm, Form, Part, Redirect, Statement, Written};
use crate::shell::source::{Kind, made_up};
use crate::shell::{Dialect, LoopKind};

impl Lowering<'_> {
    pub fn statements(&mut self, list: &StmtSeq) -> Vec<Statement> {
        self.note_comments(list.leading_comments.iter().chain(&list.trailing_comments));

        let mut statements: Vec<Statement> = Vec::with_capacity(list.len());
        let mut is_ended = true;
        for written in list.iter() {
            let mut statement = self.statement(written);

            self.check_separators(
                statements.last().map(|last| (last, is_ended)),
                &statement,
                written,
            );
            is_ended = written.terminator.is_some();

            if let Some(StmtTerminator::Background(_)) = written.terminator {
                let span = statement.span.clone();
                statement = Statement { form: Form::Background(statement.into()), span };
            }
            statements.push(statement);
        }
        statements
    }

    /// The parser takes `echo (a)` and `fi b` for two commands, and skips a stray `;`, as in `a &; b`.
    /// `last` is the statement before this one, with whether a `;` or `&` ends it.
    fn check_separators(
        &mut self,
        last: Option<(&Statement, bool)>,
        statement: &Statement,
        written: &Stmt,
    ) {
        let start = statement.span.start;
        let before = self.written(&(0..start));
        if let Some((last, false)) = last
            && before.trim_end_matches(' ').len() == last.span.end
            && !before.trim_end_matches(' ').ends_with('\n')
        {
            self.refuse(start..start + 1, "expected ';' or a line break");
        }

        let before = self.written(&(0..start)).trim_end();
        let is_first = last.is_none() && before.ends_with(';');
        if is_first && !before.rsplit('\n').next().is_some_and(|line| line.contains('#')) {
            self.refuse(before.len() - 1..before.len(), "unexpected ';'");
        }

        let Some(terminator) = written.terminator_span else { return };
        let after = self.text[self.span(terminator).end..].trim_start_matches(' ');
        if after.starts_with(';') && !after[1..].starts_with([';', '&']) {
            let at = self.text.len() - after.len();
            self.refuse(at..at + 1, "unexpected ';'");
        }
    }

    fn note_comments<'c>(&mut self, comments: impl Iterator<Item = &'c ast::Comment>) {
        let ends = comments.map(|comment| (comment.range.start(), comment.range.end()));
        self.comments.extend(ends.map(|(start, end)| usize::from(start)..usize::from(end)));
    }

    pub fn sequence(&mut self, list: &StmtSeq) -> Statement {
        let statements = self.statements(list);
        let span = match (statements.first(), statements.last()) {
            (Some(first), Some(last)) => first.span.start..last.span.end,
            _ => self.span(list.span),
        };
        Statement { form: Form::Sequence(statements), span }
    }

    fn statement(&mut self, written: &Stmt) -> Statement {
        self.note_comments(written.leading_comments.iter().chain(&written.inline_comment));

        let span = self.span(written.span);
        let Some(statement) = self.deeper(|lowering| lowering.command(written)) else {
            return Statement { form: Form::Sequence(Vec::new()), span };
        };
        if !written.negated {
            return statement;
        }
        Statement { span: span.start..statement.span.end, form: Form::Not(statement.into()) }
    }

    fn command(&mut self, written: &Stmt) -> Statement {
        let mut statement = match &written.command {
            ast::Command::Simple(command) => self.simple(command),
            ast::Command::Builtin(command) => self.jump(command),
            ast::Command::Decl(command) => self.declaration(command),
            ast::Command::Binary(command) => self.binary(command),
            ast::Command::Compound(command) => self.compound(command, self.span(written.span)),
            ast::Command::Function(function) => self.function(function),
            ast::Command::AnonymousFunction(function) => self.unreadable(self.span(function.span)),
        };

        // For dash, `a &>log` is `a &` and then `>log`. No `&` that follows changes the outcome.
        let mut redirects = &written.redirects[..];
        let is_both =
            |redirect: &ast::Redirect| self.written(&self.span(redirect.span)).starts_with("&>");
        let both = redirects.iter().position(is_both).filter(|_| self.dialect == Dialect::Dash);
        if let Some(both) = both {
            redirects = &redirects[..both];
        }

        if !redirects.is_empty() {
            statement = self.redirected(statement, redirects);
        }
        if both.is_some() {
            let end = written.redirects.iter().map(|redirect| self.span(redirect.span).end).max();
            let span = statement.span.start..end.unwrap_or(statement.span.end);
            statement = Statement { form: Form::Background(statement.into()), span };
        }
        statement
    }

    fn redirected(&mut self, mut inner: Statement, written: &[ast::Redirect]) -> Statement {
        let mut span = inner.span.clone();
        let mut redirects = Vec::new();
        for redirect in written {
            span = cover(&span, &self.span(redirect.span));
            self.redirect(redirect, &mut redirects);
        }

        let at = self.at(&span);
        if let Form::Command(command) = &mut inner.form {
            command.redirects = redirects;
            command.at = at;
            return Statement { form: inner.form, span };
        }
        Statement { form: Form::Redirected { inner: inner.into(), redirects, at }, span }
    }

    fn binary(&mut self, command: &ast::BinaryCommand) -> Statement {
        let (mut first, second) = (self.statement(&command.left), self.statement(&command.right));
        let span = first.span.start..second.span.end;

        if let BinaryOp::And | BinaryOp::Or = command.op {
            let is_and = command.op == BinaryOp::And;
            let form = Form::AndOr { first: first.into(), is_and, second: second.into() };
            return Statement { form, span };
        }

        let mut stages = match first.form {
            Form::Pipeline(stages) => stages,
            _ => vec![first],
        };
        if command.op == BinaryOp::PipeAll
            && let Some(last) = stages.pop()
        {
            let operator = self.span(command.op_span);
            let at = self.at(&operator);
            self.needs_bash(operator, "`|&`");

            let from = Written::text(made_up("1", Kind::Plain, at.start), at.clone());
            let errors = Redirect::Copy { descriptor: 2, from };
            first = last;
            if let Form::Command(command) = &mut first.form {
                command.redirects.push(errors);
            } else {
                let span = first.span.clone();
                let form = Form::Redirected { inner: first.into(), redirects: vec![errors], at };
                first = Statement { form, span };
            }
            stages.push(first);
        }
        stages.push(second);
        Statement { form: Form::Pipeline(stages), span }
    }

    fn function(&mut self, function: &ast::FunctionDef) -> Statement {
        if let Some(keyword) = function.header.function_keyword_span {
            self.needs_bash(self.span(keyword), "`function` keyword");
        }
        let name = function.static_names().next().map_or("", |name| name.as_str());
        if name.contains(['-', '.', ':']) {
            let start = self.span(function.span).start;
            self.needs_bash(start..start + name.len(), "function names with punctuation");
        }
        let body = self.statement(&function.body);

        let span = self.span(function.span).start..body.span.end;
        Statement { form: Form::Function(name.into(), Rc::new(body)), span }
    }

    fn compound(&mut self, command: &CompoundCommand, mut span: Range<usize>) -> Statement {
        let keyword =
            |lowering: &Self, length: usize| lowering.at(&(span.start..span.start + length));
        let mut last_keyword = None;

        let form = match command {
            CompoundCommand::BraceGroup(list) | CompoundCommand::Subshell(list) => {
                let inner = Box::new(self.sequence(list));
                span = self.with_brackets(&inner.span);
                match command {
                    CompoundCommand::Subshell(_) => Form::Subshell(inner),
                    _ => Form::Group(inner),
                }
            }
            CompoundCommand::If(command) => {
                let first = [(&command.condition, &command.then_branch)];
                let others = command.elif_branches.iter().map(|(test, body)| (test, body));
                let arms = first.into_iter().chain(others);
                let arms = arms.map(|(test, body)| (self.sequence(test), self.sequence(body)));
                let arms = arms.collect();

                span.start = self.span(command.span).start;
                if let ast::IfSyntax::ThenFi { fi_span, .. } = command.syntax {
                    last_keyword = Some(fi_span);
                }
                Form::If(arms, command.else_branch.as_ref().map(|body| self.sequence(body).into()))
            }
            CompoundCommand::Case(command) => {
                last_keyword = Some(command.esac_span);
                let subject = self.word(&command.word);
                Form::Case {
                    subject,
                    arms: command.cases.iter().map(|arm| self.arm(arm)).collect(),
                }
            }
            CompoundCommand::For(command) => {
                if let ast::ForSyntax::InDoDone { done_span, .. } = command.syntax {
                    last_keyword = Some(done_span);
                }
                let name = command.targets.first().and_then(|target| target.name.as_ref());
                Form::For {
                    keyword: keyword(self, "for".len()),
                    name: name.map_or("", |name| name.as_str()).into(),
                    values: command.words.as_ref().map(|words| self.words(words)),
                    body: self.sequence(&command.body).into(),
                }
            }
            CompoundCommand::While(command) => {
                last_keyword = command.done_span;
                self.repeat(keyword(self, 5), LoopKind::While, &command.condition, &command.body)
            }
            CompoundCommand::Until(command) => {
                last_keyword = command.done_span;
                self.repeat(keyword(self, 5), LoopKind::Until, &command.condition, &command.body)
            }
            CompoundCommand::ArithmeticFor(command) => {
                last_keyword = command.done_span;
                self.needs_bash(self.span(command.left_paren_span), "`for ((...))`");
                self.counting_loop(keyword(self, "for".len()), command)
            }
            CompoundCommand::Arithmetic(command) => {
                span = self.span(command.left_paren_span).start..span.end;
                last_keyword = Some(command.right_paren_span);
                let mut arithmetic = self.arithmetic(command.expr_ast.as_ref(), &span);
                arithmetic.is_true = arithmetic.is_true.filter(|_| self.dialect != Dialect::Dash);
                Form::Arithmetic(arithmetic)
            }
            CompoundCommand::Conditional(command) => {
                span = self.span(command.left_bracket_span).start..span.end;
                last_keyword = Some(command.right_bracket_span);
                Form::Test(self.test(&command.expression, command).into())
            }
            CompoundCommand::Time(command) => {
                let Some(timed) = &command.command else { return self.unreadable(span) };
                let timed = self.statement(timed);
                return Statement { span: span.start..timed.span.end, form: timed.form };
            }
            // `select`, `coproc` and zsh's own are too rare to model.
            _ => return self.unreadable(span),
        };

        span.end = last_keyword.map_or(span.end, |last| self.span(last).end);
        Statement { form, span }
    }

    pub fn unreadable(&self, span: Range<usize>) -> Statement {
        Statement { form: Form::Unreadable(self.slice(&span).into(), None), span }
    }

    /// The parser's span of a group leaves out its brackets.
    fn with_brackets(&self, inner: &Range<usize>) -> Range<usize> {
        let mut before = self.written(&(0..inner.start)).trim_end_matches([' ', '\t']);

        // Only blank lines and comments can stand between the bracket and the first statement.
        while let Some(earlier) = before.strip_suffix('\n') {
            let line = earlier.rfind('\n').map_or(0, |at| at + 1);
            let comment = earlier[line..].find('#').map_or(earlier.len(), |at| line + at);
            before = earlier[..comment].trim_end_matches([' ', '\t']);
        }

        let end = self.skip_blanks(inner.end) + 1;
        before.len().saturating_sub(1)..end.min(self.text.len())
    }

    fn arm(&mut self, arm: &ast::CaseItem) -> Arm {
        let goes_on = arm.terminator != ast::CaseTerminator::Break;
        if let Some(terminator) = arm.terminator_span.filter(|_| goes_on) {
            self.needs_bash(self.span(terminator), "`;&`");
        }
        let patterns = arm.patterns.iter().map(|pattern| self.pattern(pattern)).collect();
        Arm { patterns, body: self.sequence(&arm.body), goes_on }
    }

    fn repeat(
        &mut self,
        keyword: Range<usize>,
        kind: LoopKind,
        test: &StmtSeq,
        body: &StmtSeq,
    ) -> Form {
        let (condition, body) = (self.sequence(test).into(), self.sequence(body).into());
        Form::Loop { keyword, kind, condition, body }
    }

    /// All three expressions of `for ((...))` become its condition.
    fn counting_loop(
        &mut self,
        keyword: Range<usize>,
        command: &ast::ArithmeticForCommand,
    ) -> Form {
        let span =
            self.span(command.left_paren_span).start..self.span(command.right_paren_span).end;

        let mut condition = self.arithmetic(command.condition_ast.as_ref(), &span);
        for other in [&command.init_ast, &command.step_ast].into_iter().flatten() {
            let parts = vec![Part::Arithmetic(self.arithmetic(Some(other), &span))];
            condition.words.push(Written { parts, at: self.at(&span) });
        }
        if command
            .condition_span
            .is_none_or(|test| self.written(&self.span(test)).trim().is_empty())
        {
            condition.is_true = Some(true);
        }

        let condition = Statement { form: Form::Arithmetic(condition), span }.into();
        let body = self.sequence(&command.body).into();
        Form::Loop { keyword, kind: LoopKind::For, condition, body }
    }
}

/// The least span that has both. An empty one is no place.
pub(super) fn cover(first: &Range<usize>, second: &Range<usize>) -> Range<usize> {
    match (first.is_empty(), second.is_empty()) {
        (_, true) => first.clone(),
        (true, false) => second.clone(),
        (false, false) => first.start.min(second.start)..first.end.max(second.end),
    }
}
