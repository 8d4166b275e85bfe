//! From one selector to its scripts, or to what is wrong with it.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Selector;
use crate::coder::{Build, Rule, Script, Side, Written, unchecked};
use crate::diagnostic::{Diagnostic, Found, Label};
use crate::eval::{Failure, Repetition, Unknown};
use crate::limits;
use crate::source::Span;
use crate::terraform::{Declaration, Key};

/// What one selector names.
pub(super) struct Selected {
    pub span: Span,
    pub declaration: Arc<Declaration>,
    pub key: Key,
    pub scripts: Vec<Rc<Script>>,
    /// Some of its scripts are hidden: by `unknown`, or else by a fault.
    pub is_partial: bool,
    pub unknown: Option<Rc<Unknown>>,
}

pub(super) struct Selecting<'a> {
    pub build: &'a Build<'a>,
    pub rule: &'a Rule,
    pub side: &'a Side,
    pub written: &'a Written,
    /// The texts of all the rule's selectors, once a fix has asked for them.
    pub texts: &'a OnceCell<FxHashSet<String>>,
    pub found: &'a mut Found,
}

impl<'a> Selecting<'a> {
    /// `None` if the selector is at fault, or names what may be in a file that could not be read.
    pub fn select(mut self) -> Option<Selected> {
        let (build, span) = (self.build, self.written.span);
        let module = build.evaluator.module_of(&self.rule.module)?;
        let Some(selector) = Selector::parse(self.text(), span) else {
            return self.refuse(self.invalid(module));
        };
        let Some(declaration) = module.declarations.get(&selector.address()) else {
            return if module.may_declare(&selector.address()) {
                None
            } else {
                self.refuse(self.undeclared(module, &selector))
            };
        };
        let mut selected = Selected {
            span,
            declaration: declaration.clone(),
            key: selector.key.clone(),
            scripts: Vec::new(),
            is_partial: false,
            unknown: None,
        };
        if selector.key == Key::None {
            let selection = build.select(&self.rule.module, declaration);
            selection.failures.iter().for_each(|failure| self.fail(failure));
            return Some(Selected {
                scripts: selection.scripts.clone(),
                is_partial: !selection.failures.is_empty(),
                ..selected
            });
        }
        let expansion = build
            .evaluator
            .expand(&self.rule.module, declaration)
            .inspect_err(|failure| self.fail(failure))
            .ok()?;
        let fits = matches!(
            (expansion.repetition, &selector.key),
            (Repetition::Count, Key::Index(_)) | (Repetition::ForEach, Key::Name(_))
        );
        let instance = match &expansion.unknown {
            Some(condition) if fits => {
                self.found.gaps.extend(unchecked(
                    span,
                    "whether this instance exists is not checked",
                    &condition.unknown,
                ));
                return Some(Selected {
                    is_partial: true,
                    unknown: Some(condition.unknown.clone()),
                    ..selected
                });
            }
            _ => expansion.instances.binary_search_by(|instance| instance.key.cmp(&selector.key)),
        };
        let Ok(instance) = instance else {
            return self.refuse(self.no_such_instance(&selector, declaration, &expansion));
        };
        selected.scripts.push(
            build
                .script(&expansion.instances[instance], declaration)
                .inspect_err(|failure| self.fail(failure))
                .ok()?,
        );
        Some(selected)
    }

    pub fn text(&self) -> &'a str {
        self.written.value.as_str().unwrap_or_default()
    }

    fn fail(&mut self, failure: &Failure) {
        self.found
            .faults
            .push(failure.diagnostic().related(self.written.span, "needed for this selector"));
    }

    fn refuse(&mut self, mut fault: Diagnostic) -> Option<Selected> {
        if let Err(failure) = self.build.evaluator.charge(limits::FINDING_STEPS, self.written.span)
        {
            self.found.faults.push(failure.diagnostic());
            return None;
        }
        if self.written.value.is_secret {
            fault = Diagnostic::new(fault.code, self.written.span, "this selector, a sensitive value, is at fault")
                .help("its text is not shown; without `sensitive = true` on the variable, this message says more");
        }
        let built = (!self.written.span.contains(fault.span))
            .then(|| Label::new(self.written.span, "the selector is built here"));
        self.found.faults.push(fault.labels(built).labels(self.side.use_of(self.written.span)));
        None
    }
}
