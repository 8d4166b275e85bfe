//! From the parser's tree of the masked copy to ours.

use std::ops::Range;

use hcl::edit::Span as _;
use hcl::edit::expr::{
    Expression, TraversalOperator, UnaryOperator, {self as parsed},
};
use hcl::edit::structure::{
    Structure, {self},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plain::Plain;
use super::problem::Problem;
use super::template::Template;
use super::tree::*;
use crate::source::Span;

pub(super) struct Lowering<'a> {
    pub text: &'a str,
    pub templates: &'a FxHashMap<usize, Template>,
    pub locate: &'a dyn Fn(Range<usize>) -> Span,
}

impl Lowering<'_> {
    /// Takes from `plain` the items that were hidden from the parser, up to `end`, and puts them in their places.
    pub fn body(
        &self,
        parsed: &structure::Body,
        plain: &mut &[Plain],
        end: usize,
    ) -> Result<Body, Problem> {
        let mut body = Body::default();
        for structure in parsed {
            let whole = structure.span().unwrap_or_default();
            self.take_plain(plain, whole.start, &mut body)?;
            match structure {
                Structure::Attribute(attribute) => body.attributes.push(Attribute {
                    name: attribute.key.as_str().into(),
                    name_span: (self.locate)(attribute.key.span().unwrap_or_default()),
                    value: self.expr(&attribute.value)?,
                }),
                Structure::Block(block) => {
                    let kind = block.ident.span().unwrap_or_default();
                    let end = block
                        .labels
                        .last()
                        .and_then(|label| label.span())
                        .map_or(kind.end, |label| label.end);
                    body.blocks.push(Block {
                        kind: block.ident.as_str().into(),
                        labels: block.labels.iter().map(|label| label.as_str().into()).collect(),
                        header: (self.locate)(kind.start..end),
                        body: self.body(&block.body, plain, whole.end)?,
                        span: (self.locate)(whole),
                    });
                }
            }
        }
        self.finish(body, plain, end)
    }

    /// Adds a body's last plain items. The parser has not seen those, so it cannot have found a name that is set twice.
    pub fn finish(
        &self,
        mut body: Body,
        plain: &mut &[Plain],
        end: usize,
    ) -> Result<Body, Problem> {
        self.take_plain(plain, end, &mut body)?;
        let mut names =
            FxHashSet::with_capacity_and_hasher(body.attributes.len(), Default::default());
        match body.attributes.iter().find(|attribute| !names.insert(attribute.name.as_str())) {
            Some(again) => Err(Problem::set_twice(self.text, again.name_span.range())),
            None => Ok(body),
        }
    }

    fn take_plain(&self, plain: &mut &[Plain], end: usize, body: &mut Body) -> Result<(), Problem> {
        while let Some((item, rest)) =
            plain.split_first().filter(|(item, _)| item.lines.start < end)
        {
            item.add_to(body, self)?;
            *plain = rest;
        }
        Ok(())
    }

    pub fn expr(&self, parsed: &Expression) -> Result<Expr, Problem> {
        let range = range_of(parsed);
        let kind = match parsed {
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) => {
                let written = self.text.get(range.clone()).unwrap_or_default();
                let digits = written.rsplit([' ', '\t', '\n', '/']).next().unwrap_or_default();
                let lost_sign = written.starts_with('-') && digits.len() < written.len();
                ExprKind::Number(if lost_sign { format!("-{digits}") } else { digits.into() })
            }
            Expression::Variable(name) => ExprKind::Name(name.as_str().into()),
            Expression::Array(items) => self.tuple(items, range.start)?,
            Expression::Conditional(choice) => {
                let (then, otherwise) =
                    (self.expr(&choice.true_expr)?, self.expr(&choice.false_expr)?);
                ExprKind::Conditional(Box::new([self.expr(&choice.cond_expr)?, then, otherwise]))
            }
            Expression::FuncCall(call) => {
                let name: Vec<_> = call
                    .name
                    .namespace
                    .iter()
                    .chain([&call.name.name])
                    .map(|part| part.as_str())
                    .collect();
                let arguments = self.all(call.args.iter())?;
                ExprKind::Call(Box::new(Call {
                    name: name.join("::"),
                    arguments,
                    spreads: call.args.expand_final(),
                }))
            }
            Expression::Traversal(traversal) => {
                let steps = traversal
                    .operators
                    .iter()
                    .map(|step| self.step(step))
                    .collect::<Result<_, _>>()?;
                ExprKind::Traversal(Box::new(self.expr(&traversal.expr)?), steps)
            }
            Expression::UnaryOp(unary) => match unary.operator.value() {
                UnaryOperator::Not => ExprKind::Not(Box::new(self.expr(&unary.expr)?)),
                UnaryOperator::Neg => ExprKind::Negate(Box::new(self.expr(&unary.expr)?)),
            },
            Expression::BinaryOp(binary) => {
                let operands = [self.expr(&binary.lhs_expr)?, self.expr(&binary.rhs_expr)?];
                ExprKind::Binary(*binary.operator.value(), Box::new(operands))
            }
            Expression::ForExpr(each) => ExprKind::For(Box::new(self.each(each)?)),
            // Masking leaves none of these in a valid file.
            Expression::String(_)
            | Expression::StringTemplate(_)
            | Expression::HeredocTemplate(_)
            | Expression::Object(_) => {
                return Err(Problem::new(range, "did not expect a value here"));
            }
        };
        Ok(Expr { span: (self.locate)(range), kind })
    }

    fn all<'e>(&self, parsed: impl Iterator<Item = &'e Expression>) -> Result<Vec<Expr>, Problem> {
        parsed.map(|expr| self.expr(expr)).collect()
    }

    /// A tuple in the masked copy is a tuple, an object or a template in the source.
    fn tuple(&self, items: &parsed::Array, start: usize) -> Result<ExprKind, Problem> {
        if let Some(template) = self.templates.get(&start) {
            return template.lower(self, self.all(items.iter())?);
        }
        if self.text.as_bytes().get(start) != Some(&b'{') {
            return Ok(ExprKind::Tuple(self.all(items.iter())?));
        }
        let mut pairs = Vec::with_capacity(items.len() / 2);
        let mut items = items.iter();
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            let mut lowered = self.expr(key)?;
            if matches!(key, Expression::Variable(_) | Expression::Null(_)) {
                lowered.kind =
                    ExprKind::String(self.text.get(range_of(key)).unwrap_or_default().into());
            }
            pairs.push((lowered, self.expr(value)?));
        }
        Ok(ExprKind::Object(pairs))
    }

    fn step(&self, step: &hcl::edit::Decorated<TraversalOperator>) -> Result<Step, Problem> {
        let kind = match step.value() {
            TraversalOperator::GetAttr(name) => StepKind::Attribute(name.as_str().into()),
            TraversalOperator::Index(index) => StepKind::Index(self.expr(index)?),
            TraversalOperator::LegacyIndex(index) => StepKind::LegacyIndex(*index.value()),
            TraversalOperator::FullSplat(_) => StepKind::Splat,
            TraversalOperator::AttrSplat(_) => StepKind::LegacySplat,
        };
        Ok(Step { span: (self.locate)(step.span().unwrap_or_default()), kind })
    }

    fn each(&self, each: &parsed::ForExpr) -> Result<For, Problem> {
        Ok(For {
            head: Loop {
                key_name: each.intro.key_var.as_ref().map(|name| name.as_str().into()),
                value_name: each.intro.value_var.as_str().into(),
                collection: self.expr(&each.intro.collection_expr)?,
            },
            key: each.key_expr.as_ref().map(|key| self.expr(key)).transpose()?,
            value: self.expr(&each.value_expr)?,
            groups: each.grouping,
            condition: each
                .cond
                .as_ref()
                .map(|condition| self.expr(&condition.expr))
                .transpose()?,
        })
    }
}

/// The parser gives no span to the inner operations of a chain.
fn range_of(parsed: &Expression) -> Range<usize> {
    match (parsed.span(), parsed) {
        (None, Expression::BinaryOp(binary)) => {
            range_of(&binary.lhs_expr).start..range_of(&binary.rhs_expr).end
        }
        (span, _) => span.unwrap_or_default(),
    }
}
