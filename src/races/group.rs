//! The scripts that may run at the same time: those of one runtime and one phase.

use std::cell::OnceCell;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::BYTES_A_STEP;
use super::image::{Image, Images, is_any_built};
use super::registry::Registry;
use super::side::{Action, Side};
use crate::coder::Phase;
use crate::diagnostic::Gap;
use crate::effects::{self, Item, Kind, Making, Needing, UNKNOWN, path};
use crate::eval::{self, Value};
use crate::limits;
use crate::order::plan::{Ordered, Script};
use crate::shell::after_word;
use crate::source::Span;

pub struct Group<'a> {
    pub ordered: &'a Ordered<'a>,
    pub phase: Phase,
    /// In the order of the plan. There are two at least.
    pub sides: Vec<Side>,
    /// Where its scripts start.
    folder: String,
    images: &'a Images,
    /// To find it reads more of the template, so that waits until a program is in question.
    image: OnceCell<Rc<Image>>,
    /// The template builds an image, which may be this one.
    has_dockerfile: bool,
}

impl<'a> Group<'a> {
    /// Only the texts of scripts that have company are evaluated and read.
    pub fn all(ordered: &'a Ordered<'a>, images: &'a Images, gaps: &mut Vec<Gap>) -> Vec<Self> {
        type Sides = IndexMap<Rc<str>, Side, FxBuildHasher>;
        let mut groups: IndexMap<(Phase, &str), Sides, FxBuildHasher> = IndexMap::default();

        for (index, script) in ordered.plan.scripts.iter().enumerate() {
            let Some(agent) = &script.agent else { continue };
            let call = script.owner(ordered.tree);
            let name = call.as_ref().map_or(&script.address, |call| &call.address);

            for phase in Phase::BOTH.into_iter().filter(|&phase| script.usually_runs_in(phase)) {
                let sides = groups.entry((phase, agent)).or_default();
                let new = || Side::new(name.clone(), call.clone());
                sides.entry(name.clone()).or_insert_with(new).scripts.push(index);
            }
        }

        let (mut all, has_dockerfile) = (Vec::new(), is_any_built(ordered.tree));
        for ((phase, _), sides) in groups.into_iter().filter(|(_, sides)| sides.len() > 1) {
            let mut sides: Vec<Side> = sides.into_values().collect();
            let folder = start_folder(ordered, &ordered.plan.scripts[sides[0].scripts[0]]);

            if let Err(failure) =
                sides.iter_mut().try_for_each(|side| side.read(ordered, phase, &folder))
            {
                let failure = failure.diagnostic();
                let message = format!("races are not checked: {}", failure.message);
                gaps.push(Gap::new(failure.span, message));
                return Vec::new();
            }
            all.push(Self {
                ordered,
                phase,
                sides,
                folder,
                images,
                image: OnceCell::new(),
                has_dockerfile,
            });
        }
        all
    }

    /// Adds what is good enough for advice, and too little for a proof.
    pub fn add_likely_effects(&mut self, registry: &Registry) {
        let runs_files = self.sides.iter().flat_map(|side| &side.needs).any(Action::is_own_call);
        let image = (runs_files && self.has_dockerfile).then(|| self.image().clone());
        for side in &mut self.sides {
            registry.complete(self.ordered, side, &self.folder);
            if let Some(image) = &image {
                side.follow_into(self.ordered, image, &self.folder);
            }
        }
    }

    fn image(&self) -> &Rc<Image> {
        let first = &self.ordered.plan.scripts[self.sides[0].scripts[0]];
        self.image.get_or_init(|| self.images.of(self.ordered, first))
    }

    /// Whether a module's need is likely met before the script runs that installs it.
    pub fn is_provided(&self, need: &Action<Needing>, make: &Action<Making>) -> bool {
        let Item { kind, name } = &need.item;
        *kind == Kind::Program
            && need.place.is_foreign
            && self.image().provides_for_modules(name, make.unless.contains(name))
    }

    /// Whether it happens only without a program, in an image that was made for the template.
    pub fn is_fallback<How>(&self, action: &Action<How>) -> bool {
        !action.unless.is_empty() && self.image().is_custom
    }

    /// Whether the image leaves an action anything to do.
    pub fn is_effective<How>(&self, action: &Action<How>) -> bool {
        // A module provides for any image. A user who installs a thing thinks that theirs lacks it.
        let is_spared = |program: &String| {
            self.image().has(&Item::new(Kind::Program, program))
                || (action.place.is_foreign && self.image().likely_has(program))
        };
        let may_be_there = action.item.kind == Kind::Program || self.has_dockerfile;
        let is_there = may_be_there && self.image().has(&action.item);
        !is_there && !action.unless.iter().any(is_spared)
    }

    /// Whether the image may have a program, though we cannot tell that it has.
    pub fn may_have(&self, item: &Item) -> bool {
        item.kind == Kind::Program && self.image().likely_has(&item.name)
    }

    /// Whether a variable of a side's, or of its agent's, has it do without a server or a host key.
    pub fn is_redirected(&self, side: &Side, item: &Item) -> bool {
        let mut settings = effects::settings_that_replace(item).peekable();
        if settings.peek().is_none() {
            return false;
        }

        let agent = self.ordered.plan.scripts[side.scripts[0]].agent_instance();
        let env = agent.and_then(|agent| agent.body()?.value("env"));
        let env = env.map(|env| self.ordered.build.template.sources().text(env.span));
        let texts = || side.texts.iter().flat_map(|text| text.strings()).chain(env.as_deref());
        let is_local = |rest: &str| {
            let line = rest.lines().next().unwrap_or_default();
            ["localhost", "127.0.0.1", "unix:"].iter().any(|host| line.contains(host))
        };
        self.ordered.plan.charge(texts().map(str::len).sum::<usize>() / BYTES_A_STEP).is_ok()
            && settings
                .any(|name| texts().any(|text| after_word(text, name).any(|rest| !is_local(rest))))
    }
}

/// What one script makes and needs, without the places that every machine has.
#[derive(Default)]
pub struct ScriptEffects {
    pub makes: Vec<(Item, Making, Span)>,
    pub needs: Vec<(Item, Needing, Span)>,
}

/// `script` is an index in the plan.
pub fn effects_of(ordered: &Ordered, script: usize) -> ScriptEffects {
    let own = &ordered.plan.scripts[script];
    let mut side = Side::new(own.address.clone(), None);
    side.scripts.push(script);

    let phase = if own.usually_runs_in(Phase::Start) { Phase::Start } else { Phase::Stop };
    if side.read(ordered, phase, &start_folder(ordered, own)).is_err() {
        return ScriptEffects::default();
    }

    fn listed<How: Copy + PartialEq>(
        ordered: &Ordered,
        side: &Side,
        actions: &[Action<How>],
    ) -> Vec<(Item, How, Span)> {
        let mut listed = IndexMap::<_, _, FxBuildHasher>::default();
        for action in actions.iter().filter(|action| !action.item.is_standard()) {
            listed.entry(&action.item).or_insert_with(|| (action.how, side.span(ordered, action)));
        }
        listed.into_iter().map(|(item, (how, span))| (item.clone(), how, span)).collect()
    }

    side.makes.retain(|make| make.how.is_evidence());
    side.needs.sort_by_key(|need| !need.how.is_poll());
    side.needs.retain(|need| need.how != Needing::Loads);
    ScriptEffects {
        makes: listed(ordered, &side, &side.makes),
        needs: listed(ordered, &side, &side.needs),
    }
}

/// Where it is unknown, it is at least the same for all scripts of the runtime.
fn start_folder(ordered: &Ordered, script: &Script) -> String {
    let dir = script.agent_instance().map(|agent| ordered.build.evaluator.argument(agent, "dir"));
    let folder = match dir {
        Some(Ok(dir)) if dir.is_null() || dir.as_str() == Some("") => Some(path::HOME.into()),
        Some(Ok(dir)) => spell(&dir).and_then(|dir| path::exact(&dir, Some(path::HOME))),
        _ => None,
    };
    folder.unwrap_or_else(|| path::START.into())
}

/// A string as a script's word would be spelled, with stand-ins for what is unknown.
pub fn spell(value: &Value) -> Option<String> {
    let (eval::Kind::String(text) | eval::Kind::Partial(text, _)) = &value.kind else {
        return None;
    };
    if value.is_secret || text.holes.len() > limits::WORD_BYTES {
        return None;
    }

    let mut spelled = text.string.clone();
    for (&hole, variable) in text.holes.iter().zip(&text.hole_variables).rev() {
        spelled.insert_str(hole, &variable.map_or(UNKNOWN.into(), |name| format!("${{{name}}}")));
    }
    Some(spelled)
}
