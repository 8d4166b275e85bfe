//! One side of a race, with all that it makes and needs.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Evidence;
use super::image::Image;
use super::registry::{add_statements, registry_name};
use crate::coder::Phase;
use crate::diagnostic::Label;
use crate::effects::{Effect, Effects, Item, Kind, Making, Needing, Timing, path};
use crate::eval::{Instance, Outcome};
use crate::limits;
use crate::modules::catalog;
use crate::order::plan::Ordered;
use crate::scripts::ScriptText;
use crate::source::Span;
use crate::terraform::Declaration;

/// What it costs to copy one effect and look it up, in steps of the plan.
const EFFECT_STEPS: usize = 8;

/// A script of the user's own, or a whole module whose inside is not theirs to order.
pub struct Side {
    /// Its address.
    pub name: Rc<str>,
    /// By their indexes in the plan. There is at least one.
    pub scripts: Vec<usize>,
    /// The module instance, if it is one.
    pub call: Option<Rc<Instance>>,
    pub makes: Vec<Action<Making>>,
    pub needs: Vec<Action<Needing>>,
    /// The texts that it runs.
    pub texts: Vec<ScriptText>,
    /// What a finding about it rests on, if it is a module that we cannot see.
    pub assumption: Option<String>,
}

/// An effect of one of a side's texts, with its item as all scripts of the runtime would name it.
pub struct Action<How> {
    pub item: Item,
    pub how: How,
    pub unless: Vec<String>,
    pub timing: Timing,
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub struct Place {
    /// The text is a module's own, which the user has not written.
    pub is_foreign: bool,
    /// The script of the image that has the effect, and that is run at this place.
    through: Option<Rc<Item>>,
    written: Written,
}

#[derive(Clone, PartialEq)]
enum Written {
    /// The index of one of the side's texts, and offsets in that.
    Command(usize, Range<usize>),
    Call(Span),
}

impl Place {
    pub fn call(header: Span) -> Self {
        Self { is_foreign: true, through: None, written: Written::Call(header) }
    }

    /// Whether it stands further down in the same text of the user's own.
    pub fn follows(&self, other: &Self) -> bool {
        match (&self.written, &other.written) {
            (Written::Command(text, at), Written::Command(other_text, other_at)) => {
                !self.is_foreign && text == other_text && at.start > other_at.start
            }
            _ => false,
        }
    }
}

impl Side {
    pub fn new(name: Rc<str>, call: Option<Rc<Instance>>) -> Self {
        let (makes, needs, texts) = Default::default();
        Self { name, scripts: Vec::new(), call, makes, needs, texts, assumption: None }
    }

    /// Evaluates and reads its texts. `folder` is where they start.
    pub fn read(&mut self, ordered: &Ordered, phase: Phase, folder: &str) -> Outcome<()> {
        let first = &ordered.plan.scripts[self.scripts[0]];

        self.assumption = assumption(ordered, &self.scripts);

        // A module's own text runs its hooks too, and only there do we see in which folder.
        let hook_folder = first.is_opaque().then_some(folder);
        for hook in first.hooks(ordered.build).iter().filter(|hook| hook.usually_runs_in(phase)) {
            if let Some(text) = hook.text(ordered.build)? {
                self.add_text(ordered, text, false, hook_folder);
            }
        }

        for index in 0..self.scripts.len() {
            let script = &ordered.plan.scripts[self.scripts[index]];
            let texts = match self.declaration().filter(|_| script.is_catalogued(ordered.tree)) {
                Some(call) => {
                    let (place, mut effects) = (Place::call(call.block.header), Effects::default());
                    match ordered.build.evaluator.argument(&script.instance, catalog::EFFECTS) {
                        Ok(statements) => add_statements(&mut effects, &statements),
                        Err(failure) if failure.is_limit() => return Err(failure),
                        Err(_) => {}
                    }
                    self.add(ordered, &effects, &place, Some(folder));
                    ordered.inventory().texts(&script.instance, catalog::HOOKS)?
                }
                None => Vec::from_iter(script.text(ordered.build)?),
            };
            for text in texts {
                self.add_text(ordered, text, self.call.is_some(), Some(folder));
            }
        }
        Ok(())
    }

    fn add_text(
        &mut self,
        ordered: &Ordered,
        text: ScriptText,
        is_foreign: bool,
        folder: Option<&str>,
    ) {
        let written = Written::Command(self.texts.len(), 0..0);
        self.add(
            ordered,
            text.shell.effects(),
            &Place { is_foreign, through: None, written },
            folder,
        );
        self.texts.push(text);
    }

    pub fn add(
        &mut self,
        ordered: &Ordered,
        effects: &Effects,
        place: &Place,
        folder: Option<&str>,
    ) {
        // A spent budget has a gap of its own.
        if ordered.plan.charge(EFFECT_STEPS * (effects.makes.len() + effects.needs.len())).is_ok() {
            self.makes.extend(effects.makes.iter().filter_map(|make| action(make, place, folder)));
            // A module does not count on what is in the folder where it happens to start.
            let folder = folder.filter(|_| !place.is_foreign);
            self.needs.extend(effects.needs.iter().filter_map(|need| action(need, place, folder)));
        }
    }

    /// Adds what the image's scripts do that it runs, and those that they run in turn.
    pub fn follow_into(&mut self, ordered: &Ordered, image: &Image, folder: &str) {
        let mut seen: FxHashSet<Item> = self.makes.iter().map(|make| make.item.clone()).collect();
        let mut files_left = limits::IMAGE_FILES;

        let mut next = 0;
        while let Some(need) = self.needs.get(next) {
            next += 1;
            let Written::Command(text, at) = &need.place.written else { continue };
            if !need.is_own_call() || !seen.insert(need.item.clone()) {
                continue;
            }

            let commands = &self.texts[*text].shell.script().commands;
            let caller = || commands.iter().find(|command| command.at == *at);
            let Some(effects) = image.effects_of(ordered, &need.item, caller, &mut files_left)
            else {
                continue;
            };

            let place = Place { through: Some(Rc::new(need.item.clone())), ..need.place.clone() };
            let (unless, timing, makes, needs) =
                (need.unless.clone(), need.timing, self.makes.len(), self.needs.len());
            self.add(ordered, &effects, &place, Some(folder));
            self.makes[makes..].iter_mut().for_each(|make| make.inherit(&unless, timing));
            self.needs[needs..].iter_mut().for_each(|need| need.inherit(&unless, timing));
        }
    }

    pub fn declaration(&self) -> Option<&Declaration> {
        self.call.as_ref()?.declaration.as_deref()
    }

    /// Whether it is a module of the Coder registry, by its `NAMESPACE/NAME`.
    pub fn is_module(&self, name: &str) -> bool {
        self.declaration().and_then(registry_name).is_some_and(|own| own == name)
    }

    /// The command of an action, which may be inside a downloaded module.
    pub fn span<How>(&self, ordered: &Ordered, action: &Action<How>) -> Span {
        match &action.place.written {
            Written::Command(text, at) => {
                self.texts[*text].span(ordered.build.template.sources(), at)
            }
            Written::Call(header) => *header,
        }
    }

    /// Where an action is shown in the user's own files, and what leads there.
    pub fn evidence<How: Verb>(&self, ordered: &Ordered, action: &Action<How>) -> Evidence {
        let template = ordered.build.template;
        let span = self.span(ordered, action);
        let (verb, item) = (action.how.verb(action.item.kind), &action.item);
        let message = match &action.place.through {
            Some(script) => format!("through the image's {script}, this {verb} {item}"),
            None => format!("this {verb} {item}"),
        };

        let is_written_out = |call: &&Declaration| {
            matches!(action.place.written, Written::Command(..)) && call.block.span.contains(span)
        };
        let Some(call) =
            self.declaration().filter(|call| action.place.is_foreign && !is_written_out(call))
        else {
            let trail = match &action.place.written {
                Written::Command(text, at) => self.texts[*text].trail(template, &self.name, at),
                Written::Call(_) => Vec::new(),
            };
            return Evidence { label: Label::new(span, message), trail };
        };

        // An input that spells a name of the path is where the user chose it.
        let names = path::upward(&action.item.name).filter(|path| !path::is_standard(path));
        let names: Vec<&str> = names.map(path::name).collect();
        let spells_it = |span: &Span| {
            let written = template.sources().text(*span);
            let mut words = written.split(['/', '"']).map(|word| word.trim_end_matches(".git"));
            action.item.kind == Kind::Path && words.any(|word| names.contains(&word))
        };
        let inputs = call.block.body.attributes.iter().filter(|input| input.name != "source");
        let input = inputs.map(|input| input.value.span).find(spells_it);

        let mut trail =
            Vec::from_iter(input.map(|input| Label::new(input, "because of this input")));
        if span != call.block.header
            && !ordered.plan.scripts[self.scripts[0]].is_catalogued(ordered.tree)
        {
            trail.push(Label::new(span, "inside the module"));
        }
        Evidence { label: Label::new(call.block.header, message), trail }
    }

    /// Whether it runs a program by a path other than the one at which `maker` puts that program.
    pub fn runs_another_copy(&self, need: &Action<Needing>, maker: &Self) -> bool {
        let is_copy =
            |item: &Item| item.kind == Kind::Path && path::name(&item.name) == need.item.name;
        let is_same_command = |other: &&Action<Needing>| other.place == need.place;

        let Some(run) =
            self.needs.iter().filter(is_same_command).find(|other| is_copy(&other.item))
        else {
            return false;
        };
        let mut copies = maker.makes.iter().filter(|make| is_copy(&make.item)).peekable();
        copies.peek().is_some() && copies.all(|make| make.item != run.item)
    }

    /// Two unknown conditions may exclude each other.
    pub fn may_exclude(&self, other: &Self, ordered: &Ordered) -> bool {
        let condition = |side: &Self| {
            let script = &ordered.plan.scripts[side.scripts[0]];
            side.call.as_ref().unwrap_or(&script.instance).condition.clone()
        };
        condition(self).zip(condition(other)).is_some_and(|(a, b)| !Rc::ptr_eq(&a, &b))
    }
}

/// `None` for a relative path in an unknown folder.
fn action<How: Copy>(
    effect: &Effect<How>,
    place: &Place,
    folder: Option<&str>,
) -> Option<Action<How>> {
    let Effect { mut item, how, at, unless, timing } = effect.clone();
    if item.kind == Kind::Path && item.name.starts_with(path::START) {
        item.name = path::from_start(&item.name, folder?);
    }

    let mut place = place.clone();
    if let (Written::Command(_, command), None) = (&mut place.written, &place.through) {
        *command = at;
    }

    // The catalogue does not keep when a module does a thing.
    let timing = if place.is_foreign { Timing::default() } else { timing };
    Some(Action { item, how, unless, timing, place })
}

impl Action<Needing> {
    /// Whether the user's own text runs a program or a file.
    pub fn is_own_call(&self) -> bool {
        matches!(self.how, Needing::Runs | Needing::Tries) && !self.place.is_foreign
    }
}

impl<How> Action<How> {
    /// Takes on the circumstances of the command that runs its script.
    fn inherit(&mut self, unless: &[String], timing: Timing) {
        self.unless.extend_from_slice(unless);
        self.timing.is_background |= timing.is_background;
        self.timing.follows_sleep |= timing.follows_sleep;
        self.timing.is_early |= timing.is_early;
    }
}

/// What a finding about these scripts rests on, if they stand for a module that we cannot see.
pub fn assumption(ordered: &Ordered, scripts: &[usize]) -> Option<String> {
    let mut scripts = scripts.iter().map(|&script| &ordered.plan.scripts[script]);
    let first = scripts.next().filter(|first| first.is_opaque())?;
    scripts.all(|script| script.is_opaque()).then(|| format!("that {} has scripts", first.address))
}

/// How a label says what a command does with an item.
pub trait Verb: Copy {
    fn verb(self, kind: Kind) -> &'static str;
}

impl Verb for Making {
    fn verb(self, kind: Kind) -> &'static str {
        match self {
            Self::Clones => "clones into",
            Self::Copies => "puts in place",
            Self::Trusts => "records",
            Self::MayBring => "may bring",
            Self::Starts if kind == Kind::Port => "opens",
            Self::MakesFolder | Self::Ensures => "makes",
            how => how.word(),
        }
    }
}

impl Verb for Needing {
    fn verb(self, _: Kind) -> &'static str {
        match self {
            Self::Tests => "tests for",
            Self::Tries => "runs",
            Self::Loads => "starts a program that reads",
            Self::Connects => "needs",
            Self::Polls | Self::PollsForever => "polls for",
            Self::Locks | Self::Queues => "takes",
            how => how.word(),
        }
    }
}
