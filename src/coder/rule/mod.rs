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
use crate::eval::{Cause, Condition, Failure, Instance, Kind, Outcome, Scope, Unknown, Value};
use crate::source::Span;
use crate::syntax::{Body, Expr};

/// What it costs to read one rule, in evaluation steps.
const RULE_STEPS: usize = 10;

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
        if self.span.contains(written) {
            return None;
        }
        Some(Label::new(self.span, "used here"))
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

/// What has been read of one site so far.
#[derive(Default)]
struct Read {
    rules: Vec<Rule>,
    findings: Vec<Diagnostic>,
}

impl Read {
    /// In a `check` block, what the provider refuses only while planning is a warning to Terraform.
    fn lower_refusals(&mut self) {
        use Code::{EmptySelector, EmptySelectorList, InvalidPhase, InvalidRequires, MissingRule};

        let of_rules = self.rules.iter_mut().flat_map(|rule| &mut rule.found.faults);
        for fault in of_rules.chain(&mut self.findings) {
            if let EmptySelector | EmptySelectorList | InvalidPhase | InvalidRequires
            | MissingRule = fault.code
            {
                *fault = fault.clone().assuming("that Coder refuses it inside a `check` block");
            }
        }
    }
}

impl Build<'_> {
    /// Every instance of the rule at `site`, and the findings that belong to none of them.
    pub fn rules(&self, site: &Site) -> (Vec<Rule>, Vec<Diagnostic>) {
        let mut read = Read::default();
        if let Err(failure) = self.read_site(site, &mut read) {
            read.findings.push(failure.diagnostic());
        }

        if site.declaration.is_in_check && !self.is_validation() {
            read.lower_refusals();
        }
        (read.rules, read.findings)
    }

    fn read_site(&self, site: &Site, read: &mut Read) -> Outcome<()> {
        for module in self.module_instances(site.node)?.iter() {
            for source in &self.evaluator.expand(module, &site.declaration)?.instances {
                // One instance's fault leaves the others to be checked, unless the budget is spent.
                match self.read_source(site, module, source, read) {
                    Err(failure) if failure.is_limit() => return Err(failure),
                    Err(failure) => read.findings.push(failure.diagnostic()),
                    Ok(()) => {}
                }
            }
        }
        Ok(())
    }

    /// A `precondition` or a `postcondition` that does not hold fails the build. In a `check` block
    /// it only warns.
    /// <https://developer.hashicorp.com/terraform/language/expressions/custom-conditions>
    fn check_conditions(&self, site: &Site, source: &Instance) -> Outcome<()> {
        if site.declaration.is_in_check || self.is_validation() || source.condition.is_some() {
            return Ok(());
        }

        let lifecycles = site.declaration.block.body.blocks_of("lifecycle");
        for block in lifecycles.flat_map(|lifecycle| &lifecycle.body.blocks) {
            let Some(condition) = block.body.value("condition") else { continue };
            let value = self.evaluator.evaluate(&Scope::arguments_of(source), condition)?;
            self.compare(&value, &true.into(), condition.span);
            if value.to_text().as_deref() != Some("false") {
                continue;
            }

            let message = format!("this {} of {} does not hold", block.kind, source.address);
            let mut fault = Diagnostic::new(Code::InvalidExpression, condition.span, message);
            let said = block.body.value("error_message").and_then(Expr::as_str);
            fault.help = said.map(|text| format!("Terraform says: {}", words::clip(text.trim())));
            return Err(Failure::fatal(fault));
        }
        Ok(())
    }

    /// Reads the site in one instance of its data source.
    fn read_source(
        &self,
        site: &Site,
        module: &Rc<Instance>,
        source: &Instance,
        read: &mut Read,
    ) -> Outcome<()> {
        let Some(block) = site.block() else {
            read.findings.extend(schema::require_a_rule(self, site, source));
            self.check_conditions(site, source)?;
            let Some(depends_on) = site.declaration.value("depends_on") else { return Ok(()) };
            return self.evaluator.check_references(&Scope::inside(module), depends_on);
        };

        let scope = Scope::arguments_of(source);
        self.evaluator.each_block(&scope, block, &mut |scope, body, condition| {
            self.evaluator.charge(RULE_STEPS, block.header)?;

            // These hold whether or not the block turns out to exist.
            read.findings.extend(schema::check_rule(site, block, body));

            match condition {
                Some(late) if late.unknown.is_after_apply => read.findings.push(too_late(late)),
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
                    let condition = condition.or(source.condition.as_ref());
                    read.rules.push(reader.rule(module, block.header, condition));
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}

/// For a `dynamic "rule"` whose elements are known only after apply.
fn too_late(condition: &Condition) -> Diagnostic {
    let reason = &condition.unknown.cause.reason;
    let message = format!("the rules must be known when the template is imported, but {reason}");
    Diagnostic::new(Code::UnknownAtPlan, condition.span, message)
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
        let requires = if self.site.is_draft { self.state() } else { self.requires() };
        let phase = if self.site.is_draft { Stated::Absent } else { self.phase() };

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
            let mut diagnostic = failure.diagnostic();
            if !expr.span.contains(diagnostic.span) {
                diagnostic = diagnostic.related(expr.span, "needed here");
            }
            self.findings.push(diagnostic);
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
    if build.template.sources().text(span) != words::quote(value.as_str()?) {
        return None;
    }
    Some(Fix::replace(span, words::quote(text)))
}
