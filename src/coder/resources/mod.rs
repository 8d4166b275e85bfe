//! Agents, apps, parameters and scripts, as Coder and its provider take them.
//!
//! Each thing that they refuse in a single block is a row of [`CHECKS`].

mod cron;
mod names;
mod parameter;
mod script;

use std::sync::Arc;

pub use names::{NAMESPACES, Namespace};

use super::Build;
pub use super::provider_version::installs_from;
use crate::diagnostic::Code;
use crate::eval::{Instance, Kind, Outcome, Scope, Type, Value};
use crate::source::Span;
use crate::syntax::Body;
use crate::terraform::{Declaration, Mode, Module, Version, nested_kind};

/// The first provider that has `coder_script`. No older one was compared with these checks.
const OLDEST: Version = Version::new(0, 12, 0);

pub const CHECKS: &[Checks] = &[
    Checks { block: AGENT, code: Code::InvalidName, rows: names::AGENT_CHECKS },
    Checks { block: APP, code: Code::InvalidName, rows: names::APP_CHECKS },
    Checks { block: PARAMETER, code: Code::InvalidParameter, rows: parameter::CHECKS },
    Checks { block: SCRIPT, code: Code::InvalidScript, rows: script::CHECKS },
];

pub const AGENT: BlockKind = BlockKind(Mode::Resource, "coder_agent");
const APP: BlockKind = BlockKind(Mode::Resource, "coder_app");
const PARAMETER: BlockKind = BlockKind(Mode::Data, "coder_parameter");
pub const SCRIPT: BlockKind = BlockKind(Mode::Resource, super::SCRIPT);

#[derive(Clone, Copy)]
pub struct BlockKind(Mode, &'static str);

/// The checks of one kind of block.
pub struct Checks {
    pub block: BlockKind,
    pub code: Code,
    pub rows: &'static [Check],
}

pub struct Check {
    pub stage: Stage,
    pub judge: fn(&Block) -> Judged<()>,
    /// The first provider that refuses this, if older ones took it.
    pub since: Option<Version>,
    /// A finding of this code about the same block says it already.
    pub yields_to: Option<Code>,
}

/// When a refusal comes, which decides the builds that it holds in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// In every plan, and for a constant even where the block has no instance.
    Validate,
    /// In every plan.
    Plan,
    /// When the template is imported, with every parameter at its default.
    Import,
    /// When the workspace starts.
    Start,
}

/// Why a check ends without accepting a block.
pub enum Verdict {
    /// What it needs is unknown, is sensitive or fails, so nothing is proven.
    Unknown,
    Refused(Refusal),
}

pub type Judged<T> = Result<T, Verdict>;

pub struct Refusal {
    pub place: Place,
    /// The rest of a sentence that starts with the block's address.
    pub predicate: String,
    pub help: String,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// An argument's value, or the header of a block that lacks it.
    pub span: Span,
    /// Where that value is written, if that is elsewhere.
    pub origin: Option<Span>,
}

/// An instance in one build, or a block that is nested in it.
pub struct Block<'a> {
    build: &'a Build<'a>,
    instance: &'a Instance,
    header: Span,
    body: &'a Body,
    /// Present for a nested block.
    scope: Option<&'a Scope<'a>>,
    /// It is a parameter that the user gives a value, so the provider does not check its default.
    has_value: bool,
}

/// A known argument.
pub struct Argument {
    /// `None` if it is absent or null.
    pub text: Option<String>,
    pub place: Place,
}

impl BlockKind {
    pub fn in_module(self, module: &Module) -> impl Iterator<Item = &Arc<Declaration>> {
        module.of_kind(self.0, self.1)
    }
}

impl Check {
    const fn new(stage: Stage, judge: fn(&Block) -> Judged<()>) -> Self {
        Self { stage, judge, since: None, yields_to: None }
    }

    const fn since(version: Version, stage: Stage, judge: fn(&Block) -> Judged<()>) -> Self {
        Self { stage, judge, since: Some(version), yields_to: None }
    }
}

impl Place {
    fn refuse<T>(self, predicate: impl Into<String>, help: impl Into<String>) -> Judged<T> {
        let (predicate, help) = (predicate.into(), help.into());
        Err(Verdict::Refused(Refusal { place: self, predicate, help }))
    }
}

impl Argument {
    fn or_empty(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }
}

impl<'a> Block<'a> {
    /// `instance` is one of `declaration`.
    pub fn new(build: &'a Build, instance: &'a Instance, declaration: &'a Declaration) -> Self {
        let (header, body) = (declaration.block.header, &declaration.block.body);
        Self { build, instance, header, body, scope: None, has_value: false }
    }

    pub fn with_value(self) -> Self {
        Self { has_value: true, ..self }
    }

    fn header(&self) -> Place {
        Place { span: self.header, origin: None }
    }

    fn value(&self, name: &str) -> Judged<(Value, Place)> {
        let Some(expr) = self.body.value(name) else { return Ok((Value::null(), self.header())) };
        let value = known(match self.scope {
            Some(scope) => self.build.evaluator.evaluate(scope, expr),
            None => self.build.evaluator.argument(self.instance, name),
        })?;
        let origin = value.origin.filter(|origin| !expr.span.contains(*origin));
        Ok((value, Place { span: expr.span, origin }))
    }

    /// An argument as the text that the provider gets.
    fn argument(&self, name: &str) -> Judged<Argument> {
        let (value, place) = self.value(name)?;
        if value.is_null() {
            return Ok(Argument { text: None, place });
        }
        let text = value.to_text().filter(|_| !value.is_secret).ok_or(Verdict::Unknown)?;
        Ok(Argument { text: Some(text), place })
    }

    /// An argument that the provider compares with `constant`, so a parameter is tried on both
    /// sides of that. An administrator who sets a variable to a bad value finds out at once.
    fn compared(&self, name: &str, constant: &Value) -> Judged<(Value, Place)> {
        let (value, place) = self.value(name)?;
        let is_a_users = || {
            let (_, readings) = self.build.ask(|_| self.value(name));
            readings.iter().any(|reading| reading.input.is_parameter())
        };
        if value.has_input() && is_a_users() {
            self.build.compare(&value, constant, place.span);
        }
        if value.as_unknown().is_some() { Err(Verdict::Unknown) } else { Ok((value, place)) }
    }

    /// A bool that is false unless it is set.
    fn flag(&self, name: &str) -> Judged<(bool, Place)> {
        let (value, place) = self.compared(name, &true.into())?;
        match known(value.convert(&Type::Bool))?.kind {
            Kind::Bool(flag) => Ok((flag, place)),
            Kind::Null => Ok((false, place)),
            _ => Err(Verdict::Unknown),
        }
    }

    /// What `read` makes of each nested block of one kind, with `dynamic` ones expanded.
    fn nested<T>(&self, kind: &str, read: impl Fn(&Block) -> Judged<T>) -> Judged<Vec<T>> {
        let mut all = Vec::new();
        for block in self.body.blocks.iter().filter(|block| nested_kind(block) == kind) {
            let mut visit = |scope: &Scope, body: &Body, _: Option<&_>| -> Outcome<()> {
                all.push(read(&Block { header: block.header, body, scope: Some(scope), ..*self }));
                Ok(())
            };
            let scope = Scope::arguments_of(self.instance);
            if known(self.build.evaluator.each_block(&scope, block, &mut visit))?.is_some() {
                return Err(Verdict::Unknown);
            }
        }
        all.into_iter().collect()
    }
}

/// An expression that fails is another check's finding.
fn known<T, E>(result: Result<T, E>) -> Judged<T> {
    result.map_err(|_| Verdict::Unknown)
}
