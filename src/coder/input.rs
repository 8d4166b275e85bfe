//! The things that differ from one build to the next, and the values to try for them.

use std::collections::{BTreeMap, BTreeSet};

use super::parameter::Parameter;
use crate::diagnostic::{When, words};
use crate::eval::{Number, Value};

/// More constants than this for one input are a table, not a set of special cases.
const MOST_HINTS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    Parameter(String),
    Variable(String),
    /// Whether the workspace starts or stops.
    Transition,
    Prebuild,
}

impl Input {
    pub fn chosen_in<'a>(&self, when: &'a When) -> Option<&'a String> {
        match self {
            Self::Parameter(name) => when.parameters.get(name),
            Self::Variable(name) => when.variables.get(name),
            Self::Transition | Self::Prebuild => None,
        }
    }

    /// How a user gives it a value.
    pub fn remedy(&self) -> Option<String> {
        let (flag, name) = match self {
            Self::Parameter(name) => ("--param", name),
            Self::Variable(name) => ("--var", name),
            Self::Transition | Self::Prebuild => return None,
        };
        Some(format!("pass {flag} {}", words::shell_word(&format!("{name}=VALUE"))))
    }

    pub fn choose_in(&self, when: &mut When, value: String) {
        match self {
            Self::Parameter(name) => drop(when.parameters.insert(name.clone(), value)),
            Self::Variable(name) => drop(when.variables.insert(name.clone(), value)),
            Self::Transition | Self::Prebuild => {}
        }
    }
}

/// An input as one build has it.
pub struct Reading {
    pub input: Input,
    /// `None` if it is unknown, or is not a string, number or bool.
    pub value: Option<String>,
    /// No user can have this value in this build.
    pub is_forbidden: bool,
    /// It is the `""` that only the import gives a parameter without a default.
    pub is_import_only: bool,
    pub(super) domain: Domain,
}

pub(super) enum Domain {
    /// A fact of the build, which is varied by asking for another kind of build.
    Build,
    /// Set by a flag, or not open to exploration.
    Fixed,
    Parameter(Parameter),
    /// A variable. It is exhaustive if its type is `bool`.
    Variable {
        is_boolean: bool,
        is_exhaustive: bool,
    },
}

/// How much of what an input can be is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    All,
    /// It has no end of values, and the telling ones are tried.
    Telling,
    /// It has too many combinations, and every pair is tried.
    Pairs,
}

impl Reading {
    pub(super) fn new(input: Input, value: Option<String>, domain: Domain) -> Self {
        Self { input, value, is_forbidden: false, is_import_only: false, domain }
    }

    pub fn coverage(&self) -> Coverage {
        match &self.domain {
            Domain::Build | Domain::Variable { is_exhaustive: true, .. } => Coverage::All,
            Domain::Fixed | Domain::Variable { .. } => Coverage::Telling,
            Domain::Parameter(parameter) => parameter.coverage(),
        }
    }

    pub fn has_unknown_values(&self) -> bool {
        matches!(&self.domain, Domain::Parameter(parameter) if parameter.is_partly_unknown())
    }

    /// Whether it is varied, but has more values than are tried.
    pub fn takes_hints(&self) -> bool {
        !matches!(self.domain, Domain::Fixed) && self.coverage() == Coverage::Telling
    }

    pub(super) fn alternatives(&self, hints: &Hints) -> Vec<String> {
        let none = Constants::default();
        let constants = hints.0.get(&self.input).unwrap_or(&none);
        let mut values = match &self.domain {
            Domain::Build | Domain::Fixed => Vec::new(),
            Domain::Parameter(parameter) => parameter.candidates(constants),
            Domain::Variable { is_boolean: true, .. } => vec!["true".into(), "false".into()],
            Domain::Variable { .. } => constants.at_and_around().collect(),
        };
        let mut seen: BTreeSet<_> = self.value.iter().cloned().collect();
        values.retain(|value| seen.insert(value.clone()));
        values
    }
}

#[derive(Default)]
pub(super) struct Hints(BTreeMap<Input, Constants>);

/// What an input is compared with, and what presets give it.
#[derive(Default)]
pub(super) struct Constants {
    pub texts: BTreeSet<String>,
    pub numbers: BTreeSet<Number>,
    pub presets: BTreeSet<String>,
}

impl Hints {
    pub fn count(&self) -> usize {
        self.0
            .values()
            .map(|known| known.texts.len() + known.numbers.len() + known.presets.len())
            .sum()
    }

    pub fn compared(&mut self, input: &Input, constant: &Value) {
        let known = self.0.entry(input.clone()).or_default();
        match &constant.kind {
            _ if known.texts.len() + known.numbers.len() >= MOST_HINTS => {}
            crate::eval::Kind::Number(number) => drop(known.numbers.insert(number.clone())),
            _ => known.texts.extend(constant.to_text()),
        }
    }

    pub fn preset(&mut self, parameter: &str, value: &str) {
        self.0.entry(Input::Parameter(parameter.into())).or_default().presets.insert(value.into());
    }
}

impl Constants {
    pub fn at_and_around(&self) -> impl Iterator<Item = String> {
        let around = |number: &Number| {
            let below = Number::new(
                number.decimal().with_scale_round(0, bigdecimal::RoundingMode::Ceiling) - 1,
            );
            let above = Number::new(
                number.decimal().with_scale_round(0, bigdecimal::RoundingMode::Floor) + 1,
            );
            [Some(number.clone()), above, below]
                .into_iter()
                .flatten()
                .map(|number| number.to_string())
        };
        self.texts.iter().cloned().chain(self.numbers.iter().flat_map(around))
    }
}
