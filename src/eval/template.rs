//! String templates. An unknown part leaves a hole, and the text around it stays known.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/strings#string-templates>

use super::budget::Effort;
use super::equality::Truth;
use super::{Evaluator, Failure, Operation, Outcome, Scope, Text, Value};
use crate::source::Span;
use crate::syntax::{Expr, Loop, Part};

/// A template that is being rendered.
struct Rendering {
    text: Text,
    /// The values that it has inserted or looped over, if they hold an input.
    inputs: Vec<Value>,
    span: Span,
}

impl Rendering {
    fn note(&mut self, value: &Value) {
        if value.has_input() {
            self.inputs.push(value.clone());
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn template(&self, scope: &Scope, parts: &[Part], span: Span) -> Outcome {
        // `"${x}"` is `x`, whatever its type.
        if let [Part::Value(only)] = parts {
            return self.eval(scope, only);
        }

        let mut rendering = Rendering { text: Text::default(), inputs: Vec::new(), span };
        let rendered = self.render(scope, parts, &mut rendering);

        let inputs: Vec<&Value> = rendering.inputs.iter().collect();
        let outcome = rendered.map(|()| rendering.text.into());
        self.reported(Operation::Interpolation, &inputs, outcome, span)
    }

    fn render(&self, scope: &Scope, parts: &[Part], rendering: &mut Rendering) -> Outcome<()> {
        for part in parts {
            match part {
                Part::Text(written, at) => {
                    self.pay_for_text(written, rendering.span)?;
                    rendering.text.push_written(written, *at);
                }
                Part::Value(expr) => self.render_value(scope, expr, rendering)?,
                Part::If(condition, then, otherwise) => match self.truth(scope, condition)? {
                    Truth::Known(true) => self.render(scope, then, rendering)?,
                    Truth::Known(false) => self.render(scope, otherwise, rendering)?,
                    Truth::Unknown(unknown) => rendering.text.push_hole(&unknown),
                },
                Part::For(head, body) => self.render_loop(scope, head, body, rendering)?,
            }
            self.allow_size(rendering.text.size(), rendering.span)?;
        }
        Ok(())
    }

    fn render_value(&self, scope: &Scope, expr: &Expr, rendering: &mut Rendering) -> Outcome<()> {
        let value = self.eval(scope, expr)?;
        self.allow_size(rendering.text.size().saturating_add(value.size()), rendering.span)?;
        self.pay(Effort::Copy, &[&value], rendering.span)?;

        rendering.note(&value);
        if rendering.text.push(&value) {
            return Ok(());
        }
        let message = format!("{} cannot be part of a string", value.type_name());
        Err(Failure::invalid(expr.span, message))
    }

    fn render_loop(
        &self,
        scope: &Scope,
        head: &Loop,
        body: &[Part],
        rendering: &mut Rendering,
    ) -> Outcome<()> {
        let collection = self.eval(scope, &head.collection)?;
        rendering.note(&collection);

        let mut render_body = |scope: &Scope| self.render(scope, body, rendering);
        if let Some(unknown) = self.iterate(scope, head, &collection, &mut render_body)? {
            rendering.text.push_hole(&unknown);
        }
        Ok(())
    }
}
