//! The arguments of a rule that take one of two words.

use std::rc::Rc;

use super::{Reader, Requires, Stated, replace_literal, reported, unchecked};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Label, nearest};
use crate::eval::{Type, Unknown};

impl Reader<'_> {
    pub(super) fn requires(&mut self) -> Option<Requires> {
        let meanings = [("success", Requires::Success), ("completion", Requires::Completion)];
        let help = "write \"success\" to skip the waiting script if its prerequisite fails, or \"completion\" to run it anyway";
        self.word("requires", Code::InvalidRequires, meanings, help)
            .ok()
            .map(|word| word.unwrap_or(Requires::Success))
    }

    pub(super) fn phase(&mut self) -> Stated {
        let meanings = Phase::BOTH.map(|phase| (phase.name(), phase));
        match self.word(
            "phase",
            Code::InvalidPhase,
            meanings,
            "write \"start\" or \"stop\"; to order both phases, write two rules",
        ) {
            Ok(phase) => phase.map_or(Stated::Absent, Stated::Is),
            Err(unknown) => Stated::Unknown(unknown),
        }
    }

    /// The draft's form of `requires`.
    pub(super) fn state(&mut self) -> Option<Requires> {
        let meanings = [("completes", Requires::Completion), ("starts", Requires::Start)];
        let word =
            self.word("state", Code::InvalidState, meanings, "write \"completes\" or \"starts\"");
        word.ok().map(|word| word.unwrap_or(Requires::Completion))
    }

    /// `None` if the argument is absent.
    fn word<T: Copy>(
        &mut self,
        name: &str,
        code: Code,
        meanings: [(&str, T); 2],
        help: &str,
    ) -> Result<Option<T>, Rc<Unknown>> {
        let Some(expr) = self.body.value(name) else { return Ok(None) };
        let value = self.evaluate(expr);
        let span = value.origin.unwrap_or(expr.span);
        let fault =
            match (value.as_unknown(), value.convert(&Type::String).map(|text| text.to_text())) {
                (Some(unknown), _) if unknown.is_after_apply => {
                    let message = format!(
                        "the import reads `{name}` as absent, because {}",
                        unknown.cause.reason
                    );
                    let late = Diagnostic::new(Code::UnknownAtPlan, expr.span, message)
                        .help("use a value that is known when Terraform plans");
                    self.findings.push(late.at_most_warning());
                    return Ok(None);
                }
                (Some(unknown), _) => {
                    self.gaps.extend(unchecked(
                        expr.span,
                        &format!("`{name}` is not checked"),
                        unknown,
                    ));
                    return Err(unknown.clone());
                }
                (None, Ok(None)) => return Ok(None),
                (None, Ok(Some(text))) => {
                    if let Some((_, meaning)) = meanings.iter().find(|(word, _)| *word == text) {
                        return Ok(Some(*meaning));
                    }
                    let [first, second] = meanings.map(|(word, _)| word);
                    let fault = Diagnostic::new(
                        code,
                        span,
                        format!(
                            "`{name}` must be \"{first}\" or \"{second}\", but is {}",
                            value.describe()
                        ),
                    );
                    match [first, second]
                        .into_iter()
                        .find(|word| text.trim().eq_ignore_ascii_case(word) && !value.is_secret)
                    {
                        Some(word) => fault
                            .help(format!("write \"{word}\", exactly so"))
                            .fix(replace_literal(self.build, &value, word)),
                        None => {
                            // A longer word that holds one of ours, such as "restart", is no slip of the keys.
                            let slip = nearest(&text, [first, second]).filter(|near| {
                                near.is_clear && near.name.len().abs_diff(text.len()) <= 1
                            });
                            fault.help(help).fix(
                                slip.and_then(|near| {
                                    replace_literal(self.build, &value, &near.name)
                                }),
                            )
                        }
                    }
                }
                (None, Err(_)) => Diagnostic::new(
                    Code::InvalidType,
                    span,
                    format!("`{name}` must be a string, but is {}", value.type_name()),
                )
                .help(help),
            };
        self.findings.push(
            fault.labels((!expr.span.contains(span)).then(|| Label::new(expr.span, "used here"))),
        );
        Err(reported())
    }
}
