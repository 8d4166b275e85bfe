//! Script text that is passed to a module.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Participant, Role};
use crate::eval::{Kind, Value};

/// The strings and unknowns in a value, at any depth.
pub fn texts(value: &Value) -> Vec<&Value> {
    match &value.kind {
        Kind::Sequence(_, items) => items.iter().flat_map(texts).collect(),
        Kind::Mapping(_, fields) => fields.values().flat_map(texts).collect(),
        Kind::String(_) | Kind::Partial(..) | Kind::Unknown(_) => vec![value],
        _ => Vec::new(),
    }
}

/// Drops an input whose calls we also see in a script, or in the input of a module further out.
pub fn without_copies(mut all: Vec<Rc<Participant>>) -> Vec<Rc<Participant>> {
    if all.iter().all(|participant| participant.role != Role::Input) {
        return all;
    }
    let place = |participant: &Participant, call: &super::Call| {
        (participant.agent.clone(), participant.stretch(call.at.start), call.unit.pieces.clone())
    };
    let scripts = all.iter().filter(|participant| participant.role != Role::Input);
    let mut seen: FxHashSet<_> = scripts
        .flat_map(|script| script.calls.all.iter().map(|call| place(script, call)))
        .collect();
    all.retain(|participant| {
        let is_new = |call| seen.insert(place(participant, call));
        participant.role != Role::Input
            || participant.calls.all.iter().map(is_new).filter(|is_new| *is_new).count() > 0
            || participant.calls.is_open
            || participant.is_unread()
    });
    all
}
