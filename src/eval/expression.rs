//! Literals, collections, conditionals and `for`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::convert::{
    Truth, {self},
};
use super::value::Fields;
use super::{
    Evaluator, Failure, Kind, Number, Operation, Outcome, Scope, Shape, Unknown, Value, types,
};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::ELEMENT_SIZE;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, For, Loop};

impl Evaluator<'_> {
    pub(super) fn eval_kind(&self, scope: &Scope, expr: &Expr) -> Outcome {
        match &expr.kind {
            ExprKind::Null => Ok(Value::null()),
            ExprKind::Bool(value) => Ok((*value).into()),
            ExprKind::Number(digits) => Ok(convert::number_or_unknown(Number::parse(digits))),
            ExprKind::String(text) => {
                self.charge(1 + text.len() / ELEMENT_SIZE, expr.span).map(|()| text.as_str().into())
            }
            ExprKind::Template(parts) => self.template(scope, parts, expr.span),
            ExprKind::Tuple(items) => items
                .iter()
                .map(|item| self.eval(scope, item))
                .collect::<Outcome<_>>()
                .map(Value::tuple),
            ExprKind::Object(pairs) => self.object(scope, pairs),
            ExprKind::Name(_) | ExprKind::Traversal(..) => self.traversal(scope, expr),
            ExprKind::Call(call) => self.call(scope, call, expr.span),
            ExprKind::Not(operand) => self.not(scope, operand),
            ExprKind::Negate(operand) => self.negate(scope, operand),
            ExprKind::Binary(operator, operands) => self.binary(scope, *operator, operands),
            ExprKind::Conditional(operands) => self.conditional(scope, operands, expr.span),
            ExprKind::For(each) => {
                let collection = self.eval(scope, &each.head.collection)?;
                let outcome = self.comprehension(scope, each, collection.clone());
                let operation = Operation::Loop { has_key_name: each.head.key_name.is_some() };
                self.reported(operation, &[&collection], outcome, expr.span)
            }
            ExprKind::Invalid(message) => {
                Err(Failure::fatal(Diagnostic::new(Code::InvalidExpression, expr.span, message)))
            }
        }
    }

    /// Evaluates a condition.
    pub(super) fn truth(&self, scope: &Scope, expr: &Expr) -> Outcome<Truth> {
        self.truth_of(&self.eval(scope, expr)?, expr.span)
    }

    pub(super) fn truth_of(&self, value: &Value, span: Span) -> Outcome<Truth> {
        if value.input.is_some() && !matches!(value.kind, Kind::Bool(_)) {
            [true, false].into_iter().for_each(|truth| self.note_comparison(value, &truth.into()));
        }
        self.report(Operation::Condition, value, span);
        convert::truth(value).map_err(|message| Failure::invalid(span, message))
    }

    fn key(&self, scope: &Scope, expr: &Expr) -> Outcome<(Value, Option<String>)> {
        let key = self.eval(scope, expr)?;
        self.report(Operation::Key, &key, expr.span);
        match key.to_text() {
            None if key.as_unknown().is_none() => Err(Failure::invalid(
                expr.span,
                format!("a key must be a string, not {}", key.type_name()),
            )),
            text => Ok((key, text)),
        }
    }

    fn object(&self, scope: &Scope, pairs: &[(Expr, Expr)]) -> Outcome {
        let (mut fields, mut unknown, mut is_secret) = (Fields::new(), None, false);
        for (key, value) in pairs {
            let ((key, text), value) = (self.key(scope, key)?, self.eval(scope, value)?);
            is_secret |= key.is_secret;
            match text {
                Some(text) => drop(fields.insert(text, value)),
                None => unknown = Unknown::weaker(unknown, key.as_unknown().cloned()),
            }
        }
        Ok(unknown.map_or_else(
            || Value::object(fields).secret_if(is_secret),
            |unknown| unknown.derived().into(),
        ))
    }

    fn conditional(
        &self,
        scope: &Scope,
        [condition, then, otherwise]: &[Expr; 3],
        span: Span,
    ) -> Outcome {
        let branch = |truth: bool| if truth { then } else { otherwise };
        let truth = match self.truth(scope, condition)? {
            Truth::Known(truth) => truth,
            Truth::Unknown(unknown) => return self.undecided(scope, &unknown, [then, otherwise]),
        };
        let chosen = self.eval(scope, branch(truth))?;
        // The other branch only decides the type, and no type changes a string or a null.
        let cannot_fit = chosen.as_str().is_some()
            && matches!(branch(!truth).kind, ExprKind::Tuple(_) | ExprKind::Object(_));
        if !cannot_fit
            && !matches!(
                chosen.kind,
                Kind::Bool(_) | Kind::Number(_) | Kind::Sequence(..) | Kind::Mapping(..)
            )
        {
            return Ok(Value { declared: None, ..chosen });
        }
        let other = self.untaken(scope, branch(!truth))?;
        self.charge(chosen.size() / ELEMENT_SIZE / 4, span)?;
        self.charge_scan(&other, span)?;
        match types::unify(&[&chosen, &other]) {
            Some(common) => Ok(convert::to_type(&chosen, &common).unwrap_or(chosen)),
            None if chosen.as_items().and(other.as_items()).is_some()
                || chosen.as_fields().and(other.as_fields()).is_some() =>
            {
                Ok(chosen)
            }
            None => {
                let (first, second) = if truth { (&chosen, &other) } else { (&other, &chosen) };
                let message = format!(
                    "the two results must have one type, but are {} and {}",
                    first.type_name(),
                    second.type_name()
                );
                Err(Failure::invalid(span, message))
            }
        }
    }

    /// A value with the type of a branch that is not taken. One that fails still has the type that its form shows.
    fn untaken(&self, scope: &Scope, expr: &Expr) -> Outcome {
        if let ExprKind::Tuple(items) = &expr.kind {
            return items
                .iter()
                .map(|item| self.untaken(scope, item))
                .collect::<Outcome<_>>()
                .map(Value::tuple);
        }
        Ok(Failure::recover(self.eval(scope, expr))?.unwrap_or_else(|_| match &expr.kind {
            ExprKind::Template(parts) if parts.len() > 1 => "".into(),
            _ => Value::null(),
        }))
    }

    /// A conditional whose condition is unknown.
    fn undecided(&self, scope: &Scope, condition: &Unknown, branches: [&Expr; 2]) -> Outcome {
        let [then, otherwise] = branches.map(|branch| Failure::recover(self.eval(scope, branch)));
        let (then, otherwise) = (then?.ok(), otherwise?.ok());
        let mut result = condition.derived();
        if let Some(Kind::Bool(truth)) = condition.settles_to.as_ref().map(|value| &value.kind) {
            let chosen = if *truth { &then } else { &otherwise };
            result.settles_to = chosen
                .as_ref()
                .map(|value| value.settled().clone())
                .filter(|value| value.summary().depth == 0);
        }
        let (Some(then), Some(otherwise)) = (then, otherwise) else { return Ok(result.into()) };
        self.charge_scan(&then, branches[0].span)?;
        let are_same = match (then.as_unknown(), otherwise.as_unknown()) {
            (Some(then), Some(otherwise)) => then.is_same_as(otherwise),
            _ => matches!(convert::equals(&then, &otherwise), Truth::Known(true)),
        };
        match (&then.kind, &otherwise.kind) {
            _ if are_same && !condition.is_after_apply => return Ok(then),
            // Terraform narrows an unknown number to a range, and an unknown list to a length.
            (Kind::Number(_), Kind::Number(_)) | (Kind::Null, Kind::Null) if are_same => {
                result.is_after_apply = false
            }
            (Kind::Sequence(_, a), Kind::Sequence(_, b)) if a.len() == b.len() => {
                result.is_after_apply = false
            }
            _ => {}
        }
        Ok(result.into())
    }

    /// Runs `visit` for each element of a loop's collection, with its names bound. Returns the collection.
    pub(super) fn iterate(
        &self,
        scope: &Scope,
        head: &Loop,
        collection: Value,
        visit: &mut dyn FnMut(&Scope) -> Outcome<()>,
    ) -> Outcome {
        self.each_element(
            collection,
            head.collection.span,
            &mut |key, value| match &head.key_name {
                Some(name) => visit(&scope.with(name, &key()).with(&head.value_name, value)),
                None => visit(&scope.with(&head.value_name, value)),
            },
        )
    }

    /// Runs `visit` with each key and value, and returns the collection. An unknown one has no elements.
    pub(super) fn each_element(
        &self,
        collection: Value,
        span: Span,
        visit: &mut ElementVisitor,
    ) -> Outcome {
        let collection = self.open(collection, span)?;
        match &collection.kind {
            Kind::Sequence(shape, items) => {
                items.iter().enumerate().try_for_each(|(index, item)| {
                    self.charge(1, span)?;
                    visit(&|| if *shape == Shape::Set { item.clone() } else { index.into() }, item)
                })?
            }
            Kind::Mapping(_, fields) => fields.iter().try_for_each(|(name, item)| {
                self.charge(1 + name.len() / ELEMENT_SIZE, span)?;
                visit(&|| Value::from(name.as_str()).secret_if(collection.is_secret), item)
            })?,
            Kind::Unknown(_) => {}
            _ => {
                return Err(Failure::invalid(
                    span,
                    format!("{} has no elements to loop over", collection.type_name()),
                ));
            }
        }
        Ok(collection)
    }

    fn comprehension(&self, scope: &Scope, each: &For, collection: Value) -> Outcome {
        let mut items = Vec::new();
        let mut groups: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        let (mut unknown, mut is_secret, mut size): (Option<Rc<Unknown>>, _, _) =
            (None, false, 0_usize);
        let collection = self.iterate(scope, &each.head, collection, &mut |scope| {
            match each
                .condition
                .as_ref()
                .map(|condition| self.truth(scope, condition))
                .transpose()?
            {
                Some(Truth::Known(false)) => return Ok(()),
                Some(Truth::Unknown(condition)) => {
                    unknown = Unknown::weaker(unknown.take(), Some(condition));
                    return Ok(());
                }
                Some(Truth::Known(true)) | None => {}
            }
            let value = self.eval(scope, &each.value)?;
            size = size.saturating_add(value.size());
            self.allow_size(size, each.value.span)?;
            let Some(key_expr) = &each.key else {
                items.push(value);
                return Ok(());
            };
            let (key, text) = self.key(scope, key_expr)?;
            is_secret |= key.is_secret;
            self.charge(2 + key.size() / ELEMENT_SIZE, key_expr.span)?;
            match text.map(|text| groups.entry(text).or_default()) {
                Some(group) if group.is_empty() || each.groups => group.push(value),
                Some(_) => {
                    return Err(Failure::invalid(
                        key_expr.span,
                        format!("two elements have the key {}", key.describe()),
                    ));
                }
                None => unknown = Unknown::weaker(unknown.take(), key.as_unknown().cloned()),
            }
            Ok(())
        })?;
        if let Some(unknown) = collection.as_unknown().or(unknown.as_ref()) {
            return Ok(unknown.derived().with_members(&items).into());
        }
        if each.key.is_none() {
            return Ok(Value::tuple(items));
        }
        let field = |mut group: Vec<Value>| {
            if each.groups { Value::tuple(group) } else { group.swap_remove(0) }
        };
        Ok(Value::object(groups.into_iter().map(|(key, group)| (key, field(group))).collect())
            .secret_if(is_secret))
    }
}

/// Takes a way to get an element's key, which is often not needed, and the element.
type ElementVisitor<'a> = dyn FnMut(&dyn Fn() -> Value, &Value) -> Outcome<()> + 'a;
