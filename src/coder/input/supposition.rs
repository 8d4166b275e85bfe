//! Builds that stand for many starts, by leaving values unknown and supposing how each test on them
//! comes out.
//!
//! A test such as `contains(owner.groups, "admins")` is then an input like a checkbox, and a search
//! tries it both ways. Tests that are written differently are taken to be independent, so some of
//! these builds cannot happen. They prove that a rule holds, and never that it fails.

use super::{Domain, Feed, Input, Reading, Reason, Untried};
use crate::coder::Template;
use crate::diagnostic::When;
use crate::eval::{Evaluator, Scope, Unknown};
use crate::syntax::Expr;

/// As a parameter's value, this makes it unknown. As its name, it marks the build as a supposed
/// one, and it starts the name of each test. No flag can spell it.
pub(super) const SUPPOSED: &str = "\0";

/// Repositories on which two ways to make a key from one, such as with and without `lower`, differ.
const UNLIKE_ELEMENTS: &str = r#"["https://Git.example.com/a_b/My_App.v2.git",
    "https://example.org/c-d/my app/", "https://example.net/E.f/3rd-Party"]"#;

impl Input {
    /// `when`, with each test on the workspace and its owner supposed, and with a stand-in for the
    /// values of each of these parameters.
    pub fn supposing<'a>(
        template: &Template,
        mut when: When,
        untried: impl Iterator<Item = &'a Untried>,
    ) -> Option<When> {
        when.parameters.insert(SUPPOSED.into(), SUPPOSED.into());
        for Untried { input, reason, .. } in untried {
            let value = template.hints.with(input, |tests| {
                // Unknown keys could not show that a rule and its scripts have the same ones.
                if *reason == Reason::Keys && tests.members.is_empty() {
                    return Some(UNLIKE_ELEMENTS);
                }
                (!tests.may_overflow).then_some(SUPPOSED)
            });
            input.choose_in(&mut when, value?.into());
        }
        Some(when)
    }

    pub fn are_supposed_in(when: &When) -> bool {
        when.parameters.contains_key(SUPPOSED)
    }

    /// Whether `when` gives it a value that a user would have to enter.
    pub fn is_entered_in(&self, when: &When) -> bool {
        let is_test = matches!(self, Self::Parameter(name) if name.starts_with(SUPPOSED));
        !is_test && self.chosen_in(when).is_some_and(|value| value != SUPPOSED)
    }
}

impl Feed<'_> {
    /// How the test `expr`, whose result is `unknown`, is supposed to come out in this build.
    pub fn suppose(
        &self,
        evaluator: &Evaluator,
        scope: &Scope,
        expr: &Expr,
        unknown: &Unknown,
    ) -> Option<bool> {
        // What a flag can supply keeps its note, which names that flag.
        let is_open = unknown.cause.is_known_at_plan && unknown.cause.remedy.is_none();
        if !is_open || !Input::are_supposed_in(&self.when) {
            return None;
        }

        // In JSON, all parts of a string with escapes have the span of the whole.
        let sources = self.template.sources();
        if !sources.get(expr.span.file).has_extension("tf") {
            return None;
        }
        let module = scope.module_that_decides(expr)?;
        let name = [SUPPOSED, &module.address, SUPPOSED, &sources.text(expr.span)].concat();
        evaluator.pay_for_text(&name, expr.span).ok()?;

        let input = Input::Parameter(name);
        let outcome = input.chosen_in(&self.when).is_none();
        self.read(evaluator, Reading::new(input, Some(outcome.to_string()), Domain::Boolean));
        Some(outcome)
    }
}
