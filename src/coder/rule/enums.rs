//! The arguments of a rule that take one of two words.

use std::rc::Rc;

use super::{Reader, Requires, Stated, replace_literal, reported, unchecked};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Near, nearest};
use crate::eval::{Type, Unknown, Value};
use crate::source::Span;

/// An argument that takes one of two words, and what each means.
struct Choice<T> {
    argument: &'static str,
    meanings: [(&'static str, T); 2],
    code: Code,
    help: &'static str,
}

const REQUIRES: Choice<Requires> = Choice {
    argument: "requires",
    meanings: [("success", Requires::Success), ("completion", Requires::Completion)],
    code: Code::InvalidRequires,
    help: "write \"success\" to skip the waiting script if its prerequisite fails, or \
           \"completion\" to run it anyway",
};

const PHASE: Choice<Phase> = Choice {
    argument: "phase",
    meanings: [("start", Phase::Start), ("stop", Phase::Stop)],
    code: Code::InvalidPhase,
    help: "write \"start\" or \"stop\"; to order both phases, write two rules",
};

/// The draft's form of `requires`.
const STATE: Choice<Requires> = Choice {
    argument: "state",
    meanings: [("completes", Requires::Completion), ("starts", Requires::Start)],
    code: Code::InvalidState,
    help: "write \"completes\" or \"starts\"",
};

impl Reader<'_> {
    pub(super) fn requires(&mut self) -> Option<Requires> {
        Some(self.choose(&REQUIRES).ok()?.unwrap_or(Requires::Success))
    }

    pub(super) fn phase(&mut self) -> Stated {
        match self.choose(&PHASE) {
            Ok(phase) => phase.map_or(Stated::Absent, Stated::Is),
            Err(unknown) => Stated::Unknown(unknown),
        }
    }

    pub(super) fn state(&mut self) -> Option<Requires> {
        Some(self.choose(&STATE).ok()?.unwrap_or(Requires::Completion))
    }

    /// `None` if the argument is absent.
    fn choose<T: Copy>(&mut self, choice: &Choice<T>) -> Result<Option<T>, Rc<Unknown>> {
        let name = choice.argument;
        let Some(expr) = self.body.value(name) else { return Ok(None) };
        let value = self.evaluate(expr);
        if let Some(unknown) = value.as_unknown() {
            self.report_unknown_word(name, expr.span, unknown);
            return if unknown.is_after_apply { Ok(None) } else { Err(unknown.clone()) };
        }

        let span = value.origin.unwrap_or(expr.span);
        let mut fault = match value.convert(&Type::String).map(|text| text.to_text()) {
            Ok(None) => return Ok(None),
            Ok(Some(text)) => match choice.meanings.iter().find(|(word, _)| *word == text) {
                Some(&(_, meaning)) => return Ok(Some(meaning)),
                None => self.wrong_word(choice, &value, &text, span),
            },
            Err(_) => {
                let message = format!("`{name}` must be a string, but is {}", value.type_name());
                Diagnostic::new(Code::InvalidType, span, message).help(choice.help)
            }
        };

        if !expr.span.contains(span) {
            fault = fault.related(expr.span, "used here");
        }
        self.findings.push(fault);
        Err(reported())
    }

    fn report_unknown_word(&mut self, name: &str, span: Span, unknown: &Rc<Unknown>) {
        if !unknown.is_after_apply {
            self.gaps.extend(unchecked(span, &format!("`{name}` is not checked"), unknown));
            return;
        }

        let reason = &unknown.cause.reason;
        let message = format!("the import reads `{name}` as absent, because {reason}");
        let late = Diagnostic::new(Code::UnknownAtPlan, span, message)
            .help("use a value that is known when Terraform plans");
        self.findings.push(late.at_most_warning());
    }

    fn wrong_word<T>(
        &self,
        choice: &Choice<T>,
        value: &Value,
        text: &str,
        span: Span,
    ) -> Diagnostic {
        let words @ [first, second] = choice.meanings.each_ref().map(|(word, _)| *word);
        let message = format!(
            "`{}` must be \"{first}\" or \"{second}\", but is {}",
            choice.argument,
            value.describe()
        );
        let fault = Diagnostic::new(choice.code, span, message);
        if value.is_secret {
            return fault.help(choice.help);
        }

        if let Some(word) = words.into_iter().find(|word| text.trim().eq_ignore_ascii_case(word)) {
            let fix = replace_literal(self.build, value, word);
            return fault.help(format!("write \"{word}\", exactly so")).fix(fix);
        }

        // A longer word that holds one of ours, such as "restart", is not even a guess at it.
        let is_close = |near: &Near| near.is_alone && near.name.len().abs_diff(text.len()) <= 1;
        let fix = nearest(text, words)
            .filter(is_close)
            .and_then(|near| Some(replace_literal(self.build, value, &near.name)?.guessing(&near)));
        fault.help(choice.help).fix(fix)
    }
}
