//! What a module makes and needs, going by the inputs that it is given.

use super::actor::{Actor, Author, Deed, Place};
use super::registry::{self, Fact};
use super::reliance::INCIDENTAL;
use super::surroundings::Surroundings;
use crate::diagnostic::Gap;
use crate::effects::path;
use crate::effects::{Item, Making, Needing, UNKNOWN};
use crate::eval::{Instance, Kind, Outcome, Value};
use crate::limits;
use crate::lints::Ordered;
use crate::source::Span;
use crate::syntax::Attribute;
use crate::terraform::Declaration;

/// The arguments of a call that are no inputs.
const META_ARGUMENTS: &[&str] = &["source", "version", "count", "for_each", "depends_on"];

/// Adds what the registry's facts say of a module, and what its hooks do.
pub fn add_facts_and_hooks(
    ordered: &Ordered,
    actor: &mut Actor,
    surroundings: &Surroundings,
    gaps: &mut Vec<Gap>,
) -> Outcome<()> {
    let Some(call) = actor.call.clone() else { return Ok(()) };
    let Some(declaration) = &call.declaration else { return Ok(()) };

    let folder = surroundings.folder.as_str();
    let mut clone = None;
    let mut hook_in_clone = None;

    for fact in actor.facts() {
        match *fact {
            Fact::Clones { url, parent, name, folder: whole } => {
                clone = cloned_folder(ordered, &call, [url, parent, name, whole], folder);
                if let Some(made) = &clone {
                    let place = Place::Call(first_written(declaration, &[whole, name, url]));
                    actor.makes.push(Deed {
                        item: Item::Path(made.clone()),
                        how: Making::Clones,
                        place,
                    });
                }
            }
            Fact::RunsHookInClone(hook) => hook_in_clone = Some(hook),
            Fact::RunsPersonalScript { path: input } => {
                let given = text_of(ordered, &call, input);
                let located = given.and_then(|text| path::exact(&text, Some(folder)));
                let item = Item::Path(located.unwrap_or_else(|| registry::PERSONAL_SCRIPT.into()));
                let place = Place::Call(first_written(declaration, &[input]));
                actor.needs.push(Deed { item, how: Needing::Runs, place });
            }
            Fact::MayBringPersonalScript | Fact::PassesOn(_) => {}
        }
    }

    for input in inputs(&call).filter(|input| is_hook(&input.name)) {
        let mut surroundings = surroundings.clone();
        if hook_in_clone == Some(&input.name) {
            // A folder that we do not know gets a name that no other script can give it.
            let unknown = || format!("${{{}}}", call.id);
            surroundings.folder = clone.clone().unwrap_or_else(unknown);
        }

        for text in ordered.build.texts(&call, &input.name)? {
            gaps.extend(actor.add_text(ordered, text, Author::User, &surroundings));
        }
    }
    Ok(())
}

/// The paths that a module is given, each of which its scripts are taken to need.
pub fn given_paths(ordered: &Ordered, call: &Instance) -> Vec<Deed<Needing>> {
    let mut needs = Vec::new();

    for input in inputs(call).filter(|input| !is_hook(&input.name)) {
        let Ok(value) = ordered.build.evaluator.argument(call, &input.name) else { continue };
        let values = value.as_items().unwrap_or(std::slice::from_ref(&value));
        if ordered.plan.charge(values.len()).is_err() {
            break;
        }

        for located in values.iter().filter_map(|value| path::locate(&spell(value)?, None)) {
            let item = Item::Path(located.known_part());
            needs.push(Deed { item, how: Needing::Uses, place: Place::Call(input.value.span) });
        }
    }
    needs
}

/// An argument as text, with a stand-in for what is unknown. `None` if it is absent or empty.
pub fn text_of(ordered: &Ordered, instance: &Instance, name: &str) -> Option<String> {
    match ordered.build.evaluator.argument(instance, name) {
        Ok(value) => spell(&value).filter(|text| !text.is_empty()),
        Err(_) => Some(UNKNOWN.into()),
    }
}

pub fn spell(value: &Value) -> Option<String> {
    match &value.kind {
        Kind::String(text) | Kind::Partial(text, _) => {
            if value.is_secret || text.string.len() + text.holes.len() > limits::WORD_BYTES {
                return Some(UNKNOWN.into());
            }

            let mut spelled = text.string.clone();
            text.holes.iter().rev().for_each(|&hole| spelled.insert(hole, UNKNOWN));
            Some(spelled)
        }
        Kind::Unknown(_) => Some(UNKNOWN.into()),
        _ => None,
    }
}

fn inputs(call: &Instance) -> impl Iterator<Item = &Attribute> {
    let attributes = call.body().into_iter().flat_map(|body| &body.attributes);
    attributes.filter(|it| !META_ARGUMENTS.contains(&&*it.name) && !INCIDENTAL.contains(&&*it.name))
}

/// By convention, such as `post_install_script`.
fn is_hook(input: &str) -> bool {
    input.ends_with("script") && !input.contains("stop") && !input.contains("shutdown")
}

/// The first of some inputs that is given, or else the call's header.
fn first_written(declaration: &Declaration, names: &[&str]) -> Span {
    let input = names.iter().find_map(|name| declaration.value(name));
    input.map_or(declaration.block.header, |value| value.span)
}

fn cloned_folder(
    ordered: &Ordered,
    call: &Instance,
    inputs: [&str; 4],
    start: &str,
) -> Option<String> {
    let [url, parent, name, folder] = inputs.map(|input| text_of(ordered, call, input));
    let url = url?;

    let folder = match folder {
        Some(folder) => folder,
        None => {
            // A link to a branch on GitHub or GitLab clones the repository that it is in.
            let repository = url.split("/-/tree/").next()?.split("/tree/").next()?;
            let name = name.as_deref().or_else(|| path::folder_of_clone(repository))?;
            path::join(parent.as_deref().unwrap_or(path::HOME), name)
        }
    };
    path::exact(&folder, Some(start))
}
