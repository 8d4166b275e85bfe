//! A few starts that stand in for too many.
//!
//! Most faults take one value or two. So the sample has every value of every input, and changes
//! every two inputs in all four ways: neither, either and both. That takes a number of starts that
//! grows with the logarithm of the number of inputs.

use super::search::Alternatives;
use crate::coder::{Input, Preset};
use crate::diagnostic::When;
use crate::limits;

/// Every input at its first other value, then at its second, and so on. Of a list's many values
/// that is each element alone, and then all together.
pub(super) fn each_value(base: &When, alternatives: &Alternatives) -> Vec<When> {
    let mut alternatives = alternatives.clone();
    for values in alternatives.values_mut().filter(|values| values.len() > limits::QUICK_STARTS) {
        let length =
            |value: &str| serde_json::from_str::<Vec<String>>(value).map_or(0, |list| list.len());
        let longest = values.iter().map(|value| length(value)).max().unwrap_or_default();
        values.retain(|value| length(value) < 2 || length(value) == longest);
    }

    let most = alternatives.values().map(|values| values.len()).max().unwrap_or_default();
    let turns = 0..most.min(limits::SAMPLED_VALUES);
    turns.map(|turn| changing(base, &alternatives, turn, |_| true)).collect()
}

/// Numbers the inputs. Two of them differ in some bit, so changing those with that bit set, and
/// then the others, changes each without the other.
pub(super) fn each_pair(base: &When, alternatives: &Alternatives) -> Vec<When> {
    let bits = alternatives.len().next_power_of_two().ilog2() as usize;
    let half = |turn: usize| {
        changing(base, alternatives, turn / 2, |position| (position >> (turn / 2)) & 1 == turn % 2)
    };
    (0..2 * bits).map(half).collect()
}

pub(super) fn preset(base: &When, alternatives: &Alternatives, preset: &Preset) -> When {
    let mut when = base.clone();
    for (name, value) in &preset.parameters {
        let input = Input::Parameter(name.clone());
        if alternatives.get(&input).is_some_and(|values| values.contains(value)) {
            input.choose_in(&mut when, value.clone());
        }
    }
    when
}

fn changing(
    base: &When,
    alternatives: &Alternatives,
    turn: usize,
    is_changed: impl Fn(usize) -> bool,
) -> When {
    let mut when = base.clone();
    for (position, (input, values)) in alternatives.iter().enumerate() {
        if is_changed(position) {
            input.choose_in(&mut when, values[turn % values.len()].clone());
        }
    }
    when
}
