//! From one selector to its scripts, or to what is wrong with it.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Selector;
use crate::coder::{Build, Rule, Script, Side, Written, unchecked};
use crate::diagnostic::{Diagnostic, Found};
use crate::eval::{Failure, Repetition, Unknown};
use crate::limits;
use crate::source::Span;
use crate::terraform::{Declaration, Key};

/// What one selector names.
pub(super) struct Selected {
    pub span: Span,
    /// Where its name is written, if it was put into the selector from elsewhere.
    pub name: Option<Span>,
    pub declaration: Arc<Declaration>,
    pub key: Key,
    pub scripts: Vec<Rc<Script>>,
    /// Some of its scripts are hidden: by `unknown`, or else by a fault.
    pub is_partial: bool,
    pub unknown: Option<Rc<Unknown>>,
}

/// One selector, and where it is written.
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
        let module = self.build.evaluator.module_of(&self.rule.module)?;
        let Some(selector) = Selector::parse(self.text(), self.written.span) else {
            self.refuse(self.invalid(module));
            return None;
        };
        let Some(declaration) = module.declarations.get(&selector.address()) else {
            if !module.may_declare(&selector.address()) {
                self.refuse(self.undeclared(module, &selector));
            }
            return None;
        };

        let nothing_yet = Selected {
            span: self.written.span,
            name: self
                .literal_of(&selector.name_range)
                .filter(|name| !self.written.span.contains(*name)),
            declaration: declaration.clone(),
            key: selector.key.clone(),
            scripts: Vec::new(),
            is_partial: false,
            unknown: None,
        };
        if selector.key == Key::None {
            Some(self.whole_block(nothing_yet))
        } else {
            self.one_instance(nothing_yet, &selector)
        }
    }

    fn whole_block(&mut self, mut selected: Selected) -> Selected {
        let selection = self.build.select(&self.rule.module, &selected.declaration);
        for failure in &selection.failures {
            self.fail(failure);
        }

        selected.scripts = selection.scripts.clone();
        selected.is_partial = !selection.failures.is_empty();
        selected
    }

    fn one_instance(&mut self, mut selected: Selected, selector: &Selector) -> Option<Selected> {
        let build = self.build;
        let declaration = &selected.declaration;
        let expansion = build.evaluator.expand(&self.rule.module, declaration);
        let expansion = expansion.inspect_err(|failure| self.fail(failure)).ok()?;

        // A key of the wrong kind is at fault even if the instances are unknown.
        let is_right_kind = matches!(
            (expansion.repetition, &selector.key),
            (Repetition::Count, Key::Index(_)) | (Repetition::ForEach, Key::Name(_))
        );
        if is_right_kind && let Some(condition) = &expansion.unknown {
            let what = "whether this instance exists is not checked";
            self.found.gaps.extend(unchecked(selected.span, what, &condition.unknown));
            selected.is_partial = true;
            selected.unknown = Some(condition.unknown.clone());
            return Some(selected);
        }

        let instances = &expansion.instances;
        let Ok(index) = instances.binary_search_by(|instance| instance.key.cmp(&selector.key))
        else {
            self.refuse(self.no_such_instance(selector, declaration, &expansion));
            return None;
        };
        let script = build.script(&instances[index], declaration);
        selected.scripts.push(script.inspect_err(|failure| self.fail(failure)).ok()?);
        Some(selected)
    }

    pub fn text(&self) -> &'a str {
        self.written.value.as_str().unwrap_or_default()
    }

    fn fail(&mut self, failure: &Failure) {
        let fault = failure.diagnostic().related(self.written.span, "needed for this selector");
        self.found.faults.push(fault);
    }

    /// Reports a fault of the selector itself.
    fn refuse(&mut self, mut fault: Diagnostic) {
        let span = self.written.span;
        if let Err(failure) = self.build.evaluator.charge(limits::FINDING_STEPS, span) {
            self.found.faults.push(failure.diagnostic());
            return;
        }

        if self.written.value.is_secret {
            let message = "this selector, a sensitive value, is at fault";
            let help = "its text is not shown; without `sensitive = true` on the variable, this \
                        message says more";
            fault = Diagnostic::new(fault.code, span, message).help(help);
        }
        if !span.contains(fault.span) {
            fault = fault.related(span, "the selector is built here");
        }
        self.found.faults.push(fault.labels(self.side.use_of(span)));
    }
}
