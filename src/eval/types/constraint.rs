//! Reading a type constraint. What is not one constrains nothing.

use std::rc::Rc;

use super::{Attribute, Type};
use crate::eval::{Evaluator, Scope, Value};
use crate::syntax::{Expr, ExprKind};

impl Evaluator<'_> {
    pub(in crate::eval) fn read_type(&self, expr: &Expr) -> Type {
        // The next charge reports a budget that is spent.
        if self.charge(3, expr.span).is_err() {
            return Type::Unknown;
        }

        match &expr.kind {
            ExprKind::Name(name) | ExprKind::String(name) => keyword(name),
            ExprKind::Call(call) => match &call.arguments[..] {
                [argument] => self.read_constructor(&call.name, argument),
                _ => Type::Any,
            },
            _ => Type::Any,
        }
    }

    fn read_constructor(&self, name: &str, argument: &Expr) -> Type {
        match (name, &argument.kind) {
            ("list", _) => Type::list(self.read_type(argument)),
            ("set", _) => Type::set(self.read_type(argument)),
            ("map", _) => Type::map(self.read_type(argument)),
            ("tuple", ExprKind::Tuple(elements)) => {
                Type::Tuple(elements.iter().map(|element| self.read_type(element)).collect())
            }
            ("object", ExprKind::Object(pairs)) => {
                let attributes = pairs.iter().filter_map(|(name, kind)| {
                    let name = self.eval(&Scope::CONSTANT, name).ok()?.to_text()?;
                    Some((name, self.read_attribute(kind)))
                });
                Type::Object(Rc::new(attributes.collect()))
            }
            _ => Type::Any,
        }
    }

    fn read_attribute(&self, expr: &Expr) -> Attribute {
        let arguments = match &expr.kind {
            ExprKind::Call(call) if call.name == "optional" => &call.arguments[..],
            _ => &[],
        };
        let [kind, default @ ..] = arguments else {
            return Attribute { kind: self.read_type(expr), default: None };
        };

        let kind = self.read_type(kind);
        let written = default.first().and_then(|default| self.eval(&Scope::CONSTANT, default).ok());
        let default = match self.conform(&written.unwrap_or_else(Value::null), &kind, expr.span) {
            Ok(Ok(default)) => default,
            _ => Value::null(),
        };
        Attribute { kind, default: Some(default) }
    }
}

fn keyword(name: &str) -> Type {
    match name {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "list" => Type::list(Type::Any),
        "map" => Type::map(Type::Any),
        _ => Type::Any,
    }
}
