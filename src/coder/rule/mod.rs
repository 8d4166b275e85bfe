//! Rules as the provider reads them, with the provider's own checks.

mod draft;
mod enums;
mod list_fix;
mod reference;
mod schema;
mod side;
mod site;

use std::rc::Rc;

pub use draft::refuse_drafts;
pub use site::{Site, sites};

use super::{Build, Phase};
use crate::diagnostic::{Code, Diagnostic, Fix, Found, Gap, Label, words};
use crate::eval::{Cause, Condition, Instance, Kind, Outcome, Scope, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Block, Body, Expr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Requires {
    Success,
    Completion,
    /// Only the draft form has it.
    Start,
}

/// What a rule says of its phase.
#[derive(Clone)]
pub enum Stated {
    Absent,
    Is(Phase),
    Unknown(Rc<Unknown>),
}

/// One instance of a `rule` block.
pub struct Rule {
    /// The module instance that its selectors are relative to.
    pub module: Rc<Instance>,
    pub header: Span,
    /// Present if the rule may not exist.
    pub condition: Option<Rc<Condition>>,
    pub run: Side,
    pub after: Side,
    /// `None` if it is unknown or invalid.
    pub requires: Option<Requires>,
    pub requires_span: Option<Span>,
    pub phase: Stated,
    pub phase_span: Option<Span>,
    /// What the provider refuses, and what we could not read.
    pub found: Found,
}

pub struct Side {
    pub span: Span,
    pub selectors: Vec<Written>,
    /// Why there may be more selectors than these.
    pub unknown: Option<Rc<Unknown>>,
}

/// A selector, not yet parsed.
pub struct Written {
    /// A known string.
    pub value: Value,
    pub span: Span,
}

impl Requires {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Completion => "completion",
            Self::Start => "start",
        }
    }
}

impl Side {
    /// Leads from a value that was written elsewhere, such as in a local, to this side.
    pub fn use_of(&self, written: Span) -> Option<Label> {
        (!self.span.contains(written)).then(|| Label::new(self.span, "used here"))
    }
}

/// What `unknown` keeps us from checking at `span`, unless an error already explains it.
pub fn unchecked(span: Span, what: &str, unknown: &Unknown) -> Option<Gap> {
    let cause = &unknown.cause;
    if cause.is_reported {
        return None;
    }

    let gap = Gap::new(span, format!("{what}: {}", cause.reason));
    let origin = cause.span.filter(|origin| !span.contains(*origin));
    let label = origin.map(|origin| Label::new(origin, "not known"));
    Some(Gap { remedy: cause.remedy.clone(), ..gap.labels(label) })
}

/// Reads one instance of a rule.
struct Reader<'a> {
    build: &'a Build<'a>,
    site: &'a Site,
    scope: &'a Scope<'a>,
    body: &'a Body,
    findings: Vec<Diagnostic>,
    gaps: Vec<Gap>,
}

impl Build<'_> {
    /// Every instance of the rule at `site`, and the findings that belong to none of them.
    pub fn rules(&self, site: &Site) -> (Vec<Rule>, Vec<Diagnostic>) {
        let (mut rules, mut findings) = (Vec::new(), Vec::new());
        let mut read = || -> Outcome<()> {
            for module in self.module_instances(site.node)?.iter() {
                for source in &self.evaluator.expand(module, &site.declaration)?.instances {
                    let outcome = match site.block() {
                        Some(block) => {
                            self.rules_in(site, block, module, source, &mut rules, &mut findings)
                        }
                        None => schema::require_a_rule(self, site, source)
                            .map(|missing| findings.extend(missing)),
                    };
                    match outcome {
                        Err(failure) if failure.is_limit() => return Err(failure),
                        outcome => {
                            findings.extend(outcome.err().map(|failure| failure.diagnostic()))
                        }
                    }
                }
            }
            Ok(())
        };
        let outcome = read();
        findings.extend(outcome.err().map(|failure| failure.diagnostic()));
        (rules, findings)
    }

    fn rules_in(
        &self,
        site: &Site,
        block: &Block,
        module: &Rc<Instance>,
        source: &Instance,
        rules: &mut Vec<Rule>,
        findings: &mut Vec<Diagnostic>,
    ) -> Outcome<()> {
        let visited = self.evaluator.each_block(
            &Scope::arguments_of(source),
            block,
            &mut |scope, body, condition| {
                self.evaluator.charge(10, block.header)?;
                // These hold whether or not the block turns out to exist.
                findings.extend(schema::check_rule(site, block, body));
                match condition {
                    Some(condition) if condition.unknown.is_after_apply => {
                        let message = format!(
                            "the rules must be known when the template is imported, but {}",
                            condition.unknown.cause.reason
                        );
                        findings.push(Diagnostic::new(
                            Code::UnknownAtPlan,
                            condition.span,
                            message,
                        ));
                    }
                    Some(_) if self.is_validation() => {}
                    _ => {
                        let reader = Reader {
                            build: self,
                            site,
                            scope,
                            body,
                            findings: Vec::new(),
                            gaps: Vec::new(),
                        };
                        rules.push(reader.rule(
                            module,
                            block.header,
                            condition.or(source.condition.as_ref()),
                        ));
                    }
                }
                Ok(())
            },
        );
        visited.map(drop)
    }
}

impl Reader<'_> {
    fn rule(
        mut self,
        module: &Rc<Instance>,
        header: Span,
        condition: Option<&Rc<Condition>>,
    ) -> Rule {
        let [run, after] = ["run", "after"].map(|name| match self.body.value(name) {
            None => Side { span: header, selectors: Vec::new(), unknown: Some(reported()) },
            Some(expr) if self.site.is_draft => self.draft_side(module, expr),
            Some(expr) => self.side(name, expr),
        });
        let (requires, phase) = if self.site.is_draft {
            (self.state(), Stated::Absent)
        } else {
            (self.requires(), self.phase())
        };
        let span_of = |name| self.body.value(name).map(|expr| expr.span);
        Rule {
            module: module.clone(),
            header,
            condition: condition.cloned(),
            run,
            after,
            requires,
            requires_span: span_of("requires").or(span_of("state")),
            phase,
            phase_span: span_of("phase"),
            found: Found { faults: self.findings, gaps: self.gaps },
        }
    }

    /// The value of an argument. If it fails, that is reported and the value is unknown.
    fn evaluate(&mut self, expr: &Expr) -> Value {
        let value = self.build.evaluator.evaluate(self.scope, expr).unwrap_or_else(|failure| {
            let diagnostic = failure.diagnostic();
            let needed = (!expr.span.contains(diagnostic.span))
                .then(|| Label::new(expr.span, "needed here"));
            self.findings.push(diagnostic.labels(needed));
            Kind::Unknown(reported()).into()
        });

        self.build.depend_on(&value, expr.span);
        value
    }
}

/// Stands for a value whose fault has been reported.
fn reported() -> Rc<Unknown> {
    Rc::new(Cause::reported().into())
}

/// Replaces a string where it was written, if it was written there as a plain literal.
fn replace_literal(build: &Build, value: &Value, text: &str) -> Option<Fix> {
    let span = value.origin?;
    let is_literal = build.template.sources().text(span) == words::quote(value.as_str()?);
    is_literal.then(|| Fix::replace(span, words::quote(text)))
}
