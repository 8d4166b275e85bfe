//! The text of a script: evaluated when it is asked for, and read as shell only when that is.
//!
//! A module usually carries its caller's hooks as Base64, writes them to a file and runs that. So a
//! text has *parts*: itself, and each text that it carries. They share one range of offsets, in
//! which the shell reader gives its places.

mod cache;
mod exact;
mod place;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub use cache::{Cache, Fingerprint};

use crate::coder::{Build, Template};
use crate::effects::Effects;
use crate::eval::{Cause, Instance, Kind, Outcome, Text, Value};
use crate::limits;
use crate::shell::{self, Source, Stretch};
use crate::source::{Sources, Span};
use crate::terraform::{NodeId, Tree};

pub struct ScriptText {
    /// The value of the argument that has the text.
    pub argument: Span,
    /// The module in which the argument is written.
    node: NodeId,
    /// The first is the script itself.
    parts: Vec<Part>,
    fingerprint: OnceCell<Fingerprint>,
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

impl Build<'_> {
    /// The texts in an argument of a script, an agent or a module call: one for a string, and none
    /// for null. What cannot be evaluated is unknown text, so only a limit is a failure.
    pub fn texts(&self, instance: &Instance, argument: &str) -> Outcome<Vec<ScriptText>> {
        let Some(expr) = instance.body().and_then(|body| body.value(argument)) else {
            return Ok(Vec::new());
        };
        let value = match self.evaluator.argument(instance, argument) {
            Err(failure) if failure.is_limit() => return Err(failure),
            outcome => outcome.unwrap_or_else(|_| Cause::reported().into()),
        };
        let node = instance.parent.as_ref().map_or(Tree::ROOT, |module| module.node);

        let mut texts = Vec::new();
        for string in strings(&value) {
            let text = ScriptText::new(self.template.sources(), string, expr.span, node);
            let size: usize = text.parts.iter().map(|part| 32 + part.text.size()).sum();
            self.evaluator.charge(size / 32, expr.span)?;
            texts.push(text);
        }
        Ok(texts)
    }
}

impl ScriptText {
    fn new(sources: &Sources, value: &Value, argument: Span, node: NodeId) -> Self {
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
        Self { argument, node, parts, fingerprint: OnceCell::new() }
    }

    /// What is known of the text, and of each that it carries. Nothing is parsed for this.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part.text.string.as_str())
    }

    /// Whether some of it is unknown.
    pub fn has_holes(&self) -> bool {
        self.parts.iter().any(|part| {
            let encoded = &part.text.encoded[..part.carried.len()];
            part.text.holes.len() > encoded.iter().filter(|it| it.range.is_empty()).count()
        })
    }

    /// Its commands, without those of other shells that have nothing to do with sync. Equal texts
    /// are read once, for all builds of the template.
    pub fn read(&self, template: &Template) -> Rc<shell::Script> {
        template.texts.read(self)
    }

    /// All its commands.
    pub fn read_whole(&self, template: &Template) -> Rc<shell::Script> {
        template.texts.read_whole(self)
    }

    /// What its commands make and need. This too is worked out once for equal texts.
    pub fn effects(&self, template: &Template) -> Rc<Effects> {
        template.texts.effects(self)
    }

    /// The runs of known text that carry no other part, each with its offset.
    pub(super) fn plain_runs(&self) -> Vec<(usize, &str)> {
        let mut runs = Vec::new();
        for part in &self.parts {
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

    /// The text as the shell reader takes it.
    pub fn source(&self) -> Source {
        let mut source = Source::default();
        for part in &self.parts {
            source.push(&part.text.string, &part.stretches(), &part.secrets);
        }
        source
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
        let mut holes = self.text.holes.iter().copied().peekable();
        let mut stretches = Vec::new();

        for (encoded, part) in self.text.encoded.iter().zip(self.carried.clone()) {
            let range = encoded.range.clone();
            // A text that is known only in part takes the place of its own hole.
            let mut own_holes = usize::from(range.is_empty());
            while let Some(hole) = holes.next_if(|&hole| hole <= range.start) {
                if hole == range.start && own_holes > 0 {
                    own_holes -= 1;
                } else {
                    stretches.push(Stretch::Hole(hole));
                }
            }
            stretches.push(Stretch::Encoded(range, part));
        }

        stretches.extend(holes.map(Stretch::Hole));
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
