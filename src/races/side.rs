//! One side of a race, with all that it makes and needs.

use std::ops::Range;
use std::rc::Rc;

use super::Evidence;
use crate::coder::Phase;
use crate::diagnostic::Label;
use crate::effects::{Effect, Effects, Item, Kind, Making, Needing, Timing, path};
use crate::eval::{Instance, Outcome};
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
}

/// An effect of one of a side's texts, with its item as all scripts of the runtime would name it.
pub struct Action<How> {
    pub item: Item,
    pub how: How,
    pub unless: Vec<String>,
    pub timing: Timing,
    /// The text is a module's own, which the user has not written.
    pub is_foreign: bool,
    text: usize,
    at: Range<usize>,
}

impl Side {
    pub fn new(name: Rc<str>, call: Option<Rc<Instance>>) -> Self {
        let (makes, needs, texts) = Default::default();
        Self { name, scripts: Vec::new(), call, makes, needs, texts }
    }

    /// Evaluates and reads its texts. `folder` is where they start.
    pub fn read(&mut self, ordered: &Ordered, phase: Phase, folder: &str) -> Outcome<()> {
        let first = &ordered.plan.scripts[self.scripts[0]];

        // A module's own text runs its hooks too, and only there do we see in which folder.
        let hook_folder = first.is_opaque().then_some(folder);
        for hook in first.hooks(ordered.build).iter().filter(|hook| hook.usually_runs_in(phase)) {
            if let Some(text) = hook.text(ordered.build)? {
                self.add(ordered, text, false, hook_folder);
            }
        }

        for index in 0..self.scripts.len() {
            let script = &ordered.plan.scripts[self.scripts[index]];
            let texts = match script.is_catalogued(ordered.tree) && !script.is_opaque() {
                true => ordered.inventory().texts(&script.instance, catalog::EFFECTS)?,
                false => Vec::from_iter(script.text(ordered.build)?),
            };
            for text in texts {
                self.add(ordered, text, self.call.is_some(), Some(folder));
            }
        }
        Ok(())
    }

    fn add(&mut self, ordered: &Ordered, text: ScriptText, is_foreign: bool, folder: Option<&str>) {
        let effects: &Effects = text.shell.effects();

        // A spent budget has a gap of its own.
        if ordered.plan.charge(EFFECT_STEPS * (effects.makes.len() + effects.needs.len())).is_ok() {
            let index = self.texts.len();
            let (makes, needs) = (effects.makes.iter(), effects.needs.iter());
            self.makes.extend(makes.filter_map(|make| action(make, index, is_foreign, folder)));
            // A module does not count on what is in the folder where it happens to start.
            self.needs.extend(needs.filter_map(|need| {
                action(need, index, is_foreign, folder.filter(|_| !is_foreign))
            }));
            self.texts.push(text);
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
        self.texts[action.text].span(ordered.build.template.sources(), &action.at)
    }

    /// Where an action is shown in the user's own files, and what leads there.
    pub fn evidence<How>(
        &self,
        ordered: &Ordered,
        action: &Action<How>,
        message: String,
    ) -> Evidence {
        let template = ordered.build.template;
        let text = &self.texts[action.text];
        let span = self.span(ordered, action);

        let call = self.declaration().filter(|call| !call.block.span.contains(span));
        let Some(call) = call.filter(|_| action.is_foreign) else {
            let trail = text.trail(template, &self.name, &action.at);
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
        if !ordered.plan.scripts[self.scripts[0]].is_catalogued(ordered.tree) {
            trail.push(Label::new(span, "inside the module"));
        }
        Evidence { label: Label::new(call.block.header, message), trail }
    }

    /// Whether it runs a program by a path other than the one at which `maker` puts that program.
    pub fn runs_another_copy(&self, need: &Action<Needing>, maker: &Self) -> bool {
        let is_copy =
            |item: &Item| item.kind == Kind::Path && path::name(&item.name) == need.item.name;
        let is_same_command =
            |other: &&Action<Needing>| other.text == need.text && other.at == need.at;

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
    text: usize,
    is_foreign: bool,
    folder: Option<&str>,
) -> Option<Action<How>> {
    let Effect { mut item, how, at, unless, timing } = effect.clone();
    if item.kind == Kind::Path && item.name.starts_with(path::START) {
        item.name = path::from_start(&item.name, folder?);
    }

    // The catalogue does not keep when a module does a thing.
    let timing = if is_foreign { Timing::default() } else { timing };
    Some(Action { item, how, unless, timing, is_foreign, text, at })
}

pub fn registry_name(call: &Declaration) -> Option<String> {
    catalog::module_name(call.value("source")?.as_str()?)
}

/// What a finding about these scripts rests on, if they stand for a module that we cannot see.
pub fn assumption(ordered: &Ordered, scripts: &[usize]) -> Option<String> {
    let mut scripts = scripts.iter().map(|&script| &ordered.plan.scripts[script]);
    let first = scripts.next().filter(|first| first.is_opaque())?;
    scripts.all(|script| script.is_opaque()).then(|| format!("that {} has scripts", first.address))
}

impl Action<Making> {
    pub fn in_words(&self) -> String {
        let verb = match self.how {
            Making::Clones => "clones into",
            Making::Copies => "puts in place",
            Making::Trusts => "records",
            Making::MayBring => "may bring",
            Making::Starts if self.item.kind == Kind::Port => "opens",
            Making::MakesFolder | Making::Ensures => "makes",
            how => how.word(),
        };
        format!("this {verb} {}", self.item)
    }
}

impl Action<Needing> {
    pub fn in_words(&self) -> String {
        let verb = match self.how {
            Needing::Tests => "tests for",
            Needing::Tries => "runs",
            Needing::Loads => "starts a program that reads",
            Needing::Connects => "needs",
            Needing::Polls | Needing::PollsForever => "polls for",
            Needing::Locks => "takes",
            how => how.word(),
        };
        format!("this {verb} {}", self.item)
    }
}
