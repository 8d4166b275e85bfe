//! What the names in an expression refer to.

use std::rc::Rc;
use std::sync::Arc;

use super::{Cause, Evaluator, Failure, Instance, Outcome, Scope, Unknown, Value};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::{Span, relative};
use crate::syntax::{Attribute, Expr, ExprKind, Reference, Step};
use crate::terraform::{Declaration, Key, Module, Variable};

enum Target<'a> {
    Value(Value),
    Variable(&'a Rc<Instance>, &'a Variable),
    Local(&'a Rc<Instance>, &'a Attribute),
    Declaration(&'a Rc<Instance>, &'a Arc<Declaration>),
}

impl<'t> Evaluator<'t> {
    /// What a module instance declares, unless it is opaque.
    pub fn module_of(&self, instance: &Instance) -> Option<&'t Arc<Module>> {
        self.context.tree.node(instance.node).module()
    }

    pub(super) fn check_references(&self, scope: &Scope, expr: &Expr) -> Outcome<()> {
        if matches!(expr.kind, ExprKind::Bool(_) | ExprKind::String(_) | ExprKind::Number(_)) {
            return Ok(());
        }
        let references = expr.references();
        self.charge(references.len(), expr.span)?;
        references.into_iter().try_for_each(|reference| self.target(scope, reference).map(drop))
    }

    /// The value that a reference starts with, and the steps that are left to apply to it.
    pub(super) fn reference<'e>(
        &self,
        scope: &Scope,
        reference: Reference<'e>,
    ) -> Outcome<(Value, &'e [Step])> {
        let (target, used) = self.target(scope, reference)?;
        let value = match target {
            Target::Value(value) => value,
            Target::Variable(module, variable) => self.variable(module, variable)?,
            Target::Local(module, local) => {
                self.values.get(self, (module.id, local.name_span), local.name_span, || {
                    self.evaluate(&Scope::inside(module), &local.value)
                })?
            }
            Target::Declaration(module, declaration) => self.expand(module, declaration)?.value(),
        };
        Ok((value, &reference.steps[used..]))
    }

    /// What a reference names, and how many of its steps the name takes.
    fn target<'a>(
        &'a self,
        scope: &Scope<'a>,
        reference: Reference,
    ) -> Outcome<(Target<'a>, usize)> {
        let Reference { root, root_span, steps } = reference;
        if let Some(value) = scope.lookup(root) {
            return Ok((Target::Value(value.clone()), 0));
        }
        let Some((instance, module)) =
            scope.module.and_then(|instance| Some((instance, self.module_of(instance)?)))
        else {
            return Err(Failure::invalid(
                root_span,
                format!("nothing named `{root}` is available here"),
            ));
        };
        let used = if matches!(root, "data" | "resource" | "ephemeral") { 2 } else { 1 };
        let names: Vec<&str> = steps.iter().take(used).map_while(Step::attribute).collect();
        let span =
            steps.iter().take(used).next_back().map_or(root_span, |last| root_span.to(last.span));
        let fatal = |message: String| Diagnostic::new(Code::InvalidExpression, span, message);
        let repeated = scope.repeated;
        let target = match (root, &names[..]) {
            _ if names.len() < used => {
                let diagnostic = fatal(format!("`{root}` by itself refers to nothing"));
                return Err(Failure::fatal(
                    diagnostic.help(format!("if it is meant as text, write \"{root}\"")),
                ));
            }
            ("var", [name]) => {
                module.variables.get(*name).map(|variable| Target::Variable(instance, variable))
            }
            ("local", [name]) => {
                module.locals.get(*name).map(|local| Target::Local(instance, local))
            }
            ("path", ["module"]) => Some(Target::Value(
                relative(&module.folder, &self.context.tree.root().folder).into(),
            )),
            ("path", ["root"]) => Some(Target::Value(".".into())),
            ("path", ["cwd"]) => Some(Target::Value(
                self.context.tree.root().folder.to_string_lossy().into_owned().into(),
            )),
            ("terraform", ["workspace"]) => Some(Target::Value("default".into())),
            ("terraform" | "self" | "ephemeral" | "action", _) => Some(Target::Value(
                Cause::named(format!("{root}.{}", names.join(".")), "is not evaluated", span)
                    .into(),
            )),
            ("count", ["index"]) | ("each", ["key" | "value"]) => {
                let argument = if root == "count" { "count" } else { "for_each" };
                let repeated = repeated.filter(|instance| {
                    instance.body().is_some_and(|body| body.value(argument).is_some())
                });
                let message = || {
                    fatal(format!("`{root}` is available only in a block that has `{argument}`"))
                };
                Some(Target::Value(
                    repeated
                        .ok_or_else(|| Failure::fatal(message()))?
                        .repetition_value(names[0] == "value"),
                ))
            }
            ("resource", [kind, name]) => module
                .declarations
                .get(&[kind, ".", name].concat())
                .map(|found| Target::Declaration(instance, found)),
            _ => module
                .declarations
                .get(&[root, ".", &names.join(".")].concat())
                .map(|found| Target::Declaration(instance, found)),
        };
        match target {
            Some(target) => Ok((target, used)),
            None if module.is_partial => Ok((Target::Value(Cause::reported().into()), used)),
            None => {
                self.charge(module.locals.len() + module.declarations.len(), span)?;
                Err(Failure::fatal(undeclared(module, root, &names.join("."), span)))
            }
        }
    }
}

fn undeclared(module: &Module, root: &str, name: &str, span: Span) -> Diagnostic {
    let written = format!("{root}.{name}");
    let near = match root {
        "var" => nearest(name, module.variables.keys().map(String::as_str))
            .map(|near| format!("var.{}", near.name)),
        "local" => nearest(name, module.locals.keys().map(String::as_str))
            .map(|near| format!("local.{}", near.name)),
        _ => {
            nearest(&written, module.declarations.keys().map(String::as_str)).map(|near| near.name)
        }
    };
    let help = near.map(|near| format!("did you mean `{near}`?"));
    Diagnostic {
        help,
        ..Diagnostic::new(
            Code::InvalidExpression,
            span,
            format!("`{written}` is not declared in this module"),
        )
    }
}

impl Instance {
    /// `each.value`, or else `count.index` or `each.key`.
    fn repetition_value(&self, wants_value: bool) -> Value {
        match (&self.key, &self.each) {
            (Key::Index(_), Some((index, _))) => index.clone(),
            (Key::Index(index), _) => (*index as usize).into(),
            (Key::Name(_), Some((_, value))) if wants_value => value.clone(),
            (Key::Name(_), Some((key, _))) => key.clone(),
            _ => self
                .condition
                .as_ref()
                .map_or_else(
                    || Unknown::because("the key is unknown"),
                    |condition| condition.unknown.inconclusive(),
                )
                .into(),
        }
    }
}
