//! What the names in an expression refer to.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/references>

use std::rc::Rc;
use std::sync::Arc;

use super::budget::text_steps;
use super::{Cause, Evaluator, Failure, Instance, Outcome, Scope, Value};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::{Span, relative};
use crate::syntax::{Attribute, Expr, ExprKind, Reference, Step};
use crate::terraform::references::Name;
use crate::terraform::{Declaration, Module, Variable};

enum Target<'a> {
    Value(Value),
    Ephemeral(Value),
    Variable(&'a Rc<Instance>, &'a Variable),
    Local(&'a Rc<Instance>, &'a Attribute),
    Declaration(&'a Rc<Instance>, &'a Arc<Declaration>),
}

impl<'t> Evaluator<'t> {
    /// What a module instance declares, unless it is opaque.
    pub fn module_of(&self, instance: &Instance) -> Option<&'t Arc<Module>> {
        self.context.tree.node(instance.node).module()
    }

    /// The resource, data source or module call that a reference starts with.
    pub(super) fn declaration_of(
        &self,
        module: &Instance,
        reference: Reference,
    ) -> Option<&'t Arc<Declaration>> {
        self.module_of(module)?.declarations.get(&Name::of(reference)?.address())
    }

    pub(super) fn references_in<'e>(&self, expr: &'e Expr) -> Outcome<Vec<Reference<'e>>> {
        if matches!(expr.kind, ExprKind::Bool(_) | ExprKind::String(_) | ExprKind::Number(_)) {
            return Ok(Vec::new());
        }
        self.pay_for_source(expr.span)?;
        Ok(expr.references())
    }

    pub fn check_references(&self, scope: &Scope, expr: &Expr) -> Outcome<()> {
        for reference in self.references_in(expr)? {
            self.target(scope, reference)?;
        }
        Ok(())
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
            Target::Ephemeral(value) => {
                self.note_ephemeral();
                value
            }
            Target::Variable(module, variable) => self.variable_value(module, variable)?,
            Target::Local(module, local) => self.local(module, local)?,
            Target::Declaration(module, declaration) => self.expand(module, declaration)?.value(),
        };
        Ok((value, &reference.steps[used..]))
    }

    /// Terraform evaluates a local by itself, so no `try` around a use of it hides its fault.
    fn local(&self, module: &Rc<Instance>, local: &Attribute) -> Outcome {
        let (name, constants) = (local.name_span, &self.context.constants);
        let is_shared = module.parent.is_none() && !self.is_validating();
        if is_shared && let Some(value) = constants.borrow().get(&name) {
            return Ok(value.clone());
        }

        self.values.get(self, (module.id, name), name, || {
            let value = self.evaluate(&Scope::inside(module), &local.value);
            let value = value.map_err(Failure::into_fatal)?;

            // Instances and unknowns belong to one build.
            let summary = value.summary();
            let is_plain = !summary.has_instance && summary.unknown.is_none();
            if is_shared && is_plain && self.reads.borrow().is_empty() {
                constants.borrow_mut().insert(name, value.clone());
            }
            Ok(value)
        })
    }

    /// What a reference names, and how many of its steps the name takes.
    fn target<'a>(
        &'a self,
        scope: &Scope<'a>,
        reference: Reference,
    ) -> Outcome<(Target<'a>, usize)> {
        let Reference { root, root_span, .. } = reference;
        self.charge(text_steps(root.len()), root_span)?;
        if let Some(value) = scope.lookup(root) {
            return Ok((Target::Value(value.clone()), 0));
        }

        let declared =
            scope.module.and_then(|instance| Some((instance, self.module_of(instance)?)));
        let Some((instance, module)) = declared else {
            return Err(self.not_given(scope, reference));
        };
        let name = Name::of(reference).ok_or_else(|| self.incomplete(reference))?;
        self.charge(1 + text_steps(name.span.range().len()), name.span)?;
        if let Some(fault) = module.refusal(name.root, &name.rest) {
            return Err(Failure::fatal(fault.clone()));
        }

        let target = match name.root {
            "var" => {
                module.variables.get(&name.rest).map(|found| Target::Variable(instance, found))
            }
            "local" => module.locals.get(&name.rest).map(|found| Target::Local(instance, found)),
            "ephemeral" => Some(Target::Ephemeral(not_evaluated(&name))),
            "path" | "terraform" | "self" | "action" | "count" | "each" => {
                self.built_in(scope, module, &name)?.map(Target::Value)
            }
            _ => {
                let found = module.declarations.get(&name.address());
                found.map(|found| Target::Declaration(instance, found))
            }
        };
        match target {
            Some(target) => Ok((target, name.steps)),
            None if module.may_declare(&name.rest) => {
                Ok((Target::Value(Cause::reported().into()), name.steps))
            }
            None => {
                self.charge(module.locals.len() + module.declarations.len(), name.span)?;
                Err(undeclared(module, &name))
            }
        }
    }

    /// For a name in a template file or a constant, which see no declarations.
    fn not_given(&self, scope: &Scope, Reference { root, root_span, steps }: Reference) -> Failure {
        let Some(given) = scope.template_variables() else {
            return Failure::invalid(
                root_span,
                format!("nothing named `{root}` is available here"),
            );
        };
        if let Err(failure) = self.charge(given.len(), root_span) {
            return failure;
        }

        let pass = format!("add `{root}` to the variables of the call");
        let help = match nearest(root, given.keys().map(String::as_str)) {
            _ if !steps.is_empty() => "a template sees only the variables of the call".into(),
            Some(near) if !given[&near.name].is_secret => {
                format!("did you mean `{}`? otherwise {pass}", near.name)
            }
            _ => pass,
        };
        let help = match self.escaped_for_the_shell(root, root_span).filter(|_| steps.is_empty()) {
            Some(escape) => format!("{help}; {escape}"),
            None => help,
        };
        let message = format!("the template is given no variable `{root}`");
        Failure::catchable(Diagnostic::new(Code::InvalidExpression, root_span, message).help(help))
    }

    fn incomplete(&self, Reference { root, root_span, steps }: Reference) -> Failure {
        let words = if matches!(root, "data" | "resource" | "ephemeral") { 2 } else { 1 };
        let last = steps.iter().take(words).next_back();
        let span = last.map_or(root_span, |last| root_span.to(last.span));

        let message = format!("`{root}` by itself refers to nothing");
        let help = self.escaped_for_the_shell(root, root_span);
        let help = help.unwrap_or_else(|| format!("if it is meant as text, write \"{root}\""));
        Failure::fatal(Diagnostic::new(Code::InvalidExpression, span, message).help(help))
    }

    /// How to hand the shell an interpolation that starts with this name.
    /// <https://developer.hashicorp.com/terraform/language/expressions/strings#escape-sequences>
    fn escaped_for_the_shell(&self, name: &str, span: Span) -> Option<String> {
        let file = self.context.sources().get(span.file);
        let (before, rest) = file.text.split_at_checked(span.start as usize)?;
        let rest = if rest.strip_prefix(name).is_some_and(|rest| !rest.starts_with('}')) {
            "..."
        } else {
            ""
        };
        (before.ends_with("${") || !self.context.sources().text(span).starts_with(name))
            .then(|| format!("if it is meant for the shell, write `$${{{name}{rest}}}`"))
    }

    /// A value that Terraform itself provides.
    fn built_in(&self, scope: &Scope, module: &Module, name: &Name) -> Outcome<Option<Value>> {
        let root = &self.context.tree.root().folder;
        Ok(Some(match (name.root, name.rest.as_str()) {
            ("path", "module") => {
                self.charge(module.folder.as_os_str().len() / 8, name.span)?;
                relative(&module.folder, root).into()
            }
            ("path", "root") => ".".into(),
            ("path", "cwd") => self.literal(&root.to_string_lossy(), name.span)?,
            ("terraform", "workspace") => "default".into(),
            ("terraform", "applying") => {
                self.note_ephemeral();
                not_evaluated(name)
            }
            ("terraform" | "self" | "action", _) => not_evaluated(name),
            ("count", "index") => repeated(scope, name, "count")?,
            ("each", "key" | "value") => repeated(scope, name, "for_each")?,
            _ => return Ok(None),
        }))
    }
}

fn not_evaluated(name: &Name) -> Value {
    Cause::named(name.address(), "is not evaluated", name.span).into()
}

/// `count.index`, `each.key` or `each.value`, in a block that must have `argument`.
fn repeated(scope: &Scope, name: &Name, argument: &str) -> Outcome {
    match scope.repeated {
        Some(instance) if instance.body().is_some_and(|body| body.value(argument).is_some()) => {
            Ok(instance.repetition_value(&name.rest))
        }
        _ => {
            let root = name.root;
            let message = format!("`{root}` is available only in a block that has `{argument}`");
            Err(Failure::invalid(name.span, message).into_fatal())
        }
    }
}

fn undeclared(module: &Module, name: &Name) -> Failure {
    let written = name.address();
    let qualified = |near: String| format!("{}.{near}", name.root);
    let near = match name.root {
        "var" => nearest(&name.rest, module.variables.keys().map(String::as_str))
            .map(|near| qualified(near.name)),
        "local" => nearest(&name.rest, module.locals.keys().map(String::as_str))
            .map(|near| qualified(near.name)),
        _ => {
            nearest(&written, module.declarations.keys().map(String::as_str)).map(|near| near.name)
        }
    };

    let message = format!("`{written}` is not declared in this module");
    let mut diagnostic = Diagnostic::new(Code::InvalidExpression, name.span, message);
    diagnostic.help = near.map(|near| format!("did you mean `{near}`?"));
    Failure::fatal(diagnostic)
}
