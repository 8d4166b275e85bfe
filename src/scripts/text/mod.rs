//! The text of a script: evaluated when it is asked for, and read as shell only when that is.
//!
//! A module usually carries its caller's hooks as Base64, writes them to a file and runs that. So a
//! text has *parts*: itself, and each text that it carries. They share one range of offsets, in
//! which the shell reader gives its places.

mod environment;
mod exact;
mod place;
mod reading;

use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

pub(super) use environment::Environment;
pub use reading::ShellText;

use super::Script;
use crate::coder::Build;
use crate::eval::{Cause, Kind, Outcome, Text, Unknown, Value};
use crate::limits;
use crate::shell::{Source, Stretch};
use crate::source::{Sources, Span};
use crate::terraform::{NodeId, Tree};

#[derive(Clone)]
pub struct ScriptText {
    /// The value of the argument that has the text.
    pub argument: Span,
    /// What the shell makes of it. Equal texts share this, in all builds.
    pub shell: Rc<ShellText>,
    /// One of the values that its holes stand for.
    pub unknown: Option<Rc<Unknown>>,
    /// The module in which the argument is written.
    node: NodeId,
    /// The first is the script itself.
    parts: Rc<[Part]>,
}

struct Part {
    text: Rc<Text>,
    origin: Option<Span>,
    /// The offset of its first byte.
    base: usize,
    /// The stretches that come from a sensitive value, in order.
    secrets: Vec<Range<usize>>,
    /// The parts that its first `text.encoded` stand for. A limit may leave the others unread.
    carried: Range<usize>,
}

impl Script {
    /// One text for a string, none for null, and for an input of a module each string in it. What
    /// cannot be evaluated is unknown text, so only a limit is a failure.
    pub(super) fn texts(&self, build: &Build) -> Outcome<Vec<ScriptText>> {
        let texts = self.texts_alone(build)?.into_iter();
        Ok(texts.map(|text| self.in_environment(build, text)).collect())
    }

    /// Like `texts`, with nothing known of the agent's environment.
    pub(super) fn texts_alone(&self, build: &Build) -> Outcome<Vec<ScriptText>> {
        let written = self.instance.body().and_then(|body| body.value(&self.argument));
        let Some(expr) = written.filter(|_| !self.is_opaque()) else { return Ok(Vec::new()) };
        let value = match build.evaluator.argument(&self.instance, &self.argument) {
            Err(failure) if failure.is_limit() => return Err(failure),
            outcome => outcome.unwrap_or_else(|_| Cause::reported().into()),
        };

        let mut texts = Vec::new();
        for string in strings(&value) {
            let parts = parts(build.template.sources(), string);
            let size: usize = parts.iter().map(|part| 32 + part.text.size()).sum();
            build.evaluator.charge(size / 32, expr.span)?;

            let session = self.library.session.clone();
            let shell = ShellText::new(parts.clone(), self.is_on_windows(build), session);
            texts.push(ScriptText {
                argument: expr.span,
                shell: self.library.share(shell),
                unknown: string.as_unknown().cloned(),
                node: self.instance.parent.as_ref().map_or(Tree::ROOT, |module| module.node),
                parts,
            });
        }
        Ok(texts)
    }

    /// Gives a text the variables of its agent that it mentions.
    pub(super) fn in_environment(&self, build: &Build, text: ScriptText) -> ScriptText {
        let Some(agent) = self.agent_instance() else { return text };
        let variables = self.library.environment.variables(build, agent, &text.parts);
        if variables.is_empty() {
            return text;
        }
        ScriptText { shell: self.library.share(text.shell.with(variables)), ..text }
    }
}

/// A text, and then those that it carries.
fn parts(sources: &Sources, value: &Value) -> Rc<[Part]> {
    let mut parts = vec![Part::new(sources, value, 0)];

    let mut next = 0;
    while let Some(carrier) = parts.get(next) {
        let room = limits::CARRIED_TEXTS.saturating_sub(parts.len() - 1);
        let carried = carrier.text.encoded.iter().take(room).map(|encoded| {
            Value::clone(&encoded.plain).secret_if(carrier.is_secret_at(encoded.range.start))
        });
        let carried: Vec<Value> = carried.collect();

        parts[next].carried = parts.len()..parts.len() + carried.len();
        for value in &carried {
            let end = parts.last().map_or(0, |last| last.base + last.text.string.len());
            parts.push(Part::new(sources, value, Source::start_after(end)));
        }
        next += 1;
    }
    parts.into()
}

impl ScriptText {
    /// Equal for texts that are the same, and are written in the same places.
    pub fn identity(&self) -> impl Eq + Hash + use<> {
        let marks = self.parts.iter().flat_map(|part| &part.text.marks);
        let origins: Vec<_> = self.parts.iter().map(|part| part.origin).collect();
        (Rc::as_ptr(&self.shell), origins, marks.map(|mark| mark.span).collect::<Vec<_>>())
    }

    /// What is known of the text, and of each that it carries. Nothing is parsed for this.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part.text.string.as_str())
    }

    pub fn has_shebang(&self) -> bool {
        self.parts[0].text.string.trim_start_matches('\u{feff}').trim_start().starts_with("#!")
    }

    /// Whether an offset is in a text that it carries, such as a hook.
    pub fn is_carried(&self, offset: usize) -> bool {
        self.part(offset).base > 0
    }

    /// Whether none of it is known, white space aside.
    pub fn is_blank(&self) -> bool {
        self.strings().all(|text| text.trim().is_empty())
    }

    /// Whether some of it is unknown.
    pub fn has_holes(&self) -> bool {
        self.parts.iter().any(|part| {
            let encoded = &part.text.encoded[..part.carried.len()];
            part.text.holes.len() > encoded.iter().filter(|text| text.range.is_empty()).count()
        })
    }

    /// The runs of known text that carry no other part, each with its offset.
    pub(super) fn plain_runs(&self) -> Vec<(usize, &str)> {
        let mut runs = Vec::new();
        for part in self.parts.iter() {
            let end = part.text.string.len();
            let mut start = 0;
            for stretch in part.stretches().into_iter().chain([Stretch::Hole(end)]) {
                let range = stretch.range();
                let run = part.text.string.get(start..range.start).unwrap_or_default();
                runs.push((part.base + start, run));
                start = range.end;
            }
        }
        runs
    }
}

impl Part {
    fn new(sources: &Sources, value: &Value, base: usize) -> Self {
        let text = match &value.kind {
            Kind::String(text) | Kind::Partial(text, _) => text.clone(),
            _ => {
                let mut text = Text::default();
                text.push(value);
                Rc::new(text)
            }
        };
        let secrets = place::secret_stretches(sources, value, &text);
        Self { text, origin: value.origin, base, secrets, carried: 0..0 }
    }

    fn is_secret_at(&self, offset: usize) -> bool {
        self.secrets.iter().any(|secret| secret.contains(&offset))
    }

    /// Its holes and the texts that it carries, in order.
    fn stretches(&self) -> Vec<Stretch> {
        let mut holes = self.text.holes.iter().zip(&self.text.hole_variables).peekable();
        let stretch = |(&at, variable): (&usize, &Option<&'static str>)| match variable {
            Some(name) => Stretch::Named(at, name),
            None => Stretch::Hole(at),
        };
        let mut stretches = Vec::new();

        for (encoded, part) in self.text.encoded.iter().zip(self.carried.clone()) {
            let range = encoded.range.clone();
            // A text that is known only in part takes the place of its own hole.
            let mut own_holes = usize::from(range.is_empty());
            while let Some(hole) = holes.next_if(|(at, _)| **at <= range.start) {
                if *hole.0 == range.start && own_holes > 0 {
                    own_holes -= 1;
                } else {
                    stretches.push(stretch(hole));
                }
            }
            stretches.push(Stretch::Encoded(range, part));
        }

        stretches.extend(holes.map(stretch));
        stretches
    }
}

/// The strings and unknowns in a value, at any depth.
fn strings(value: &Value) -> Vec<&Value> {
    match &value.kind {
        Kind::Sequence(_, items) => items.iter().flat_map(strings).collect(),
        Kind::Mapping(_, fields) => fields.values().flat_map(strings).collect(),
        Kind::String(_) | Kind::Partial(..) | Kind::Unknown(_) => vec![value],
        _ => Vec::new(),
    }
}
