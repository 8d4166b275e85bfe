//! String templates. An unknown part leaves a hole, and the text around it stays known.

use super::convert::Truth;
use super::{Evaluator, Failure, Operation, Outcome, Scope, Text, Value};
use crate::limits::ELEMENT_SIZE;
use crate::source::Span;
use crate::syntax::Part;

impl Evaluator<'_> {
    pub(super) fn template(&self, scope: &Scope, parts: &[Part], span: Span) -> Outcome {
        // `"${x}"` is `x`, whatever its type.
        if let [Part::Value(only)] = parts {
            return self.eval(scope, only);
        }
        let mut text = Text::default();
        let mut inputs = Vec::new();
        let rendered = self.render(scope, parts, &mut text, &mut inputs, span);
        self.charge(2 + text.size() / ELEMENT_SIZE, span)?;
        let inputs: Vec<&Value> = inputs.iter().collect();
        self.reported(Operation::Interpolation, &inputs, rendered.map(|()| text.into()), span)
    }

    fn render(
        &self,
        scope: &Scope,
        parts: &[Part],
        text: &mut Text,
        inputs: &mut Vec<Value>,
        span: Span,
    ) -> Outcome<()> {
        for part in parts {
            match part {
                Part::Text(written, at) => text.push_written(written, *at),
                Part::Value(expr) => {
                    let value = self.eval(scope, expr)?;
                    if value.has_input() {
                        inputs.push(value.clone());
                    }
                    if !text.push(&value) {
                        return Err(Failure::invalid(
                            expr.span,
                            format!("{} cannot be part of a string", value.type_name()),
                        ));
                    }
                }
                Part::If(condition, then, otherwise) => match self.truth(scope, condition)? {
                    Truth::Known(truth) => self.render(
                        scope,
                        if truth { then } else { otherwise },
                        text,
                        inputs,
                        span,
                    )?,
                    Truth::Unknown(unknown) => text.push_hole(&unknown),
                },
                Part::For(head, body) => {
                    let collection = self.eval(scope, &head.collection)?;
                    if collection.has_input() {
                        inputs.push(collection.clone());
                    }
                    let collection = self.iterate(scope, head, collection, &mut |scope| {
                        self.render(scope, body, text, inputs, span)
                    })?;
                    collection.as_unknown().into_iter().for_each(|unknown| text.push_hole(unknown));
                }
            }
            self.allow_size(text.size(), span)?;
        }
        Ok(())
    }
}
