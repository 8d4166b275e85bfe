//! Questions about statements, for deciding what may go with a command.

use crate::limits;
use crate::shell::Dialect;
use crate::shell::flags::is_listed;
use crate::shell::source::Byte;
use crate::shell::syntax::{
    self, Assigned, Form, Operation, Parsed, Part, Redirect, Simple, Statement, Written,
};

const NEVER_FAIL: &str = "echo printf true : set trap exit return";

/// `None` unless all of the text is understood.
pub fn parse(text: &[Byte]) -> Option<Parsed> {
    if syntax::cost(text) > limits::SHELL_STEPS {
        return None;
    }
    let is_read = |statement: &Statement| !matches!(statement.form, Form::Unreadable(..));
    syntax::parse(text, Dialect::Other).filter(|parsed| parsed.program.listed().iter().all(is_read))
}

/// Whether expanding it runs nothing and assigns nothing.
pub fn is_pure(word: &Written) -> bool {
    word.parts.iter().all(|part| match part {
        Part::Text { .. } => true,
        Part::Variable(variable) => match &variable.operation {
            Operation::Default { assigns: true, .. } => false,
            Operation::Default { word, .. } | Operation::Alternative { word, .. } => is_pure(word),
            Operation::Trim { pattern, .. } => is_pure(pattern),
            Operation::Replace { pattern, with, .. } => is_pure(pattern) && is_pure(with),
            Operation::None | Operation::Length => true,
        },
        _ => false,
    })
}

pub fn has_pure_words(command: &Simple) -> bool {
    let mut values = command.assignments.iter().map(|assignment| &assignment.value);
    command.words.iter().all(is_pure)
        && values.all(|value| matches!(value, Assigned::Scalar(word) if is_pure(word)))
}

/// Whether redirections leave no trace.
pub fn are_discarding(redirects: &[Redirect]) -> bool {
    redirects.iter().all(|redirect| match redirect {
        Redirect::File { target, .. } => target.literal().is_some_and(|name| name == "/dev/null"),
        Redirect::Copy { from, .. } => from.literal().is_some_and(|from| from.len() == 1),
        Redirect::Input(_) => false,
    })
}

/// Whether a statement only finds something out.
pub fn is_test(statement: &Statement) -> bool {
    match &statement.form {
        Form::Command(command) => {
            let is_bracket = command.name().is_some_and(|name| is_listed("[ [[ test", &name));
            looks_for_a_program(statement)
                || (is_bracket && has_pure_words(command) && are_discarding(&command.redirects))
        }
        Form::Sequence(all) => all.iter().all(is_test),
        Form::AndOr { first, second, .. } => is_test(first) && is_test(second),
        Form::Not(inner) | Form::Test(inner) => is_test(inner),
        _ => false,
    }
}

/// `command -v coder` or `coder exp sync ping`, which succeed wherever the commands that go do.
pub fn looks_for_a_program(statement: &Statement) -> bool {
    let Form::Command(command) = &statement.form else { return false };
    let words: Vec<String> =
        command.words.iter().map(|word| word.literal().unwrap_or_default()).collect();

    let is_lookup = match &words[..] {
        [first, flag, _] if first == "command" => flag == "-v",
        [first, _] => is_listed("which type hash", first),
        [.., sync, last] => sync == "sync" && last == "ping",
        _ => false,
    };
    is_lookup && has_pure_words(command) && are_discarding(&command.redirects)
}

/// Whether the shell may go on after a statement with a status other than 0. `is_strict` under
/// `set -e`, where only the failure of a test gets that far.
pub fn may_leave_failure(statement: &Statement, is_strict: bool) -> bool {
    let ends_in_failure = |body: &Statement| may_leave_failure(body, is_strict);
    match &statement.form {
        Form::Function(..) | Form::Background(_) | Form::Declaration(_) => false,
        Form::Command(command) if command.words.is_empty() => {
            let is_harmless = has_pure_words(command) && command.redirects.is_empty();
            !is_strict && !is_harmless
        }
        Form::Command(command) => {
            let is_harmless = command.name().is_some_and(|name| is_listed(NEVER_FAIL, &name));
            !is_strict && !is_harmless
        }
        Form::Pipeline(_) | Form::Subshell(_) | Form::Test(_) | Form::Arithmetic(_) => !is_strict,
        Form::AndOr { is_and: false, second: inner, .. }
        | Form::Group(inner)
        | Form::Redirected { inner, .. }
        | Form::For { body: inner, .. }
        | Form::Loop { body: inner, .. } => ends_in_failure(inner),
        Form::Sequence(all) => all.last().is_some_and(ends_in_failure),
        Form::If(arms, otherwise) => {
            arms.iter().map(|(_, body)| body).chain(otherwise.as_deref()).any(ends_in_failure)
        }
        Form::Case { arms, .. } => arms.iter().any(|arm| ends_in_failure(&arm.body)),
        Form::AndOr { .. } | Form::Not(_) | Form::Unreadable(..) => true,
    }
}
