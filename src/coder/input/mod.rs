//! The things that differ from one build to the next, and the values to try for them.
//!
//! `feed` hands their values to the evaluator. `usage` watches what expressions then do with them,
//! and notes each test in `hints`. `candidates` turns those tests into values to try, and says
//! whether that settles them. `guard` rules out the starts that a validation forbids.

mod calls;
mod candidates;
mod feed;
mod guard;
mod hints;
mod parameter;
mod pattern;
mod supposition;
mod usage;
mod variable;

use std::rc::Rc;

pub(super) use feed::Feed;
pub use guard::Guards;
pub(super) use hints::Hints;
use parameter::Parameter;
pub(super) use parameter::public_text;

use super::Template;
use crate::diagnostic::{Label, When, words};
use crate::eval::Type;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    Parameter(String),
    Variable(String),
    /// Whether the workspace starts or stops.
    Transition,
    Prebuild,
}

/// An input as one build has it.
pub struct Reading {
    pub input: Input,
    /// `None` if it is unknown or null, or is a collection of which no other value is tried.
    pub value: Option<String>,
    /// No user can have this value in this build.
    pub is_forbidden: bool,
    /// It is the `""` that only the import gives a parameter without a default.
    pub is_import_only: bool,
    /// It is the default of a lone module's variable, which any caller may replace.
    pub is_module_default: bool,
    /// Explains a value that the template's author may not expect.
    pub surprise: Option<Label>,
    domain: Domain,
}

/// The values that an input can have.
enum Domain {
    /// A fact of the build, which is varied by asking for another kind of build.
    Build,
    /// A flag or the settings have fixed it.
    Fixed,
    Parameter(Rc<Parameter>),
    Boolean,
    /// The remaining ones are variables.
    Text,
    Number,
    /// It is given none of the texts that it is compared with, since a finding prints its value.
    SensitiveText,
    /// A collection or an object, with its type.
    Collection(serde_json::Value, Type),
    /// No other value is tried.
    Untried,
}

/// Why the values that are tried for an input may not stand for all that it can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Untried {
    pub input: Input,
    pub reason: Reason,
    /// The expression that is to blame, or else the declaration of a parameter.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Computed,
    /// The keys of instances, and nothing else, are computed from the elements of a free list.
    Keys,
    Order,
    Count,
    UnknownDefinition,
    TooManyTests,
    CombinedTests,
    NoSample,
    OnlyConstants,
}

/// An answer, with what it rests on.
pub struct Asked<T> {
    pub answer: T,
    /// An input comes after those that define it.
    pub readings: Vec<Rc<Reading>>,
    pub untried: Vec<Untried>,
}

impl Input {
    pub fn is_parameter(&self) -> bool {
        matches!(self, Self::Parameter(_))
    }

    /// Whether it takes values, unlike the facts that tell the kinds of build apart.
    pub fn is_varied(&self) -> bool {
        matches!(self, Self::Parameter(_) | Self::Variable(_))
    }

    pub fn chosen_in<'a>(&self, when: &'a When) -> Option<&'a String> {
        match self {
            Self::Parameter(name) => when.parameters.get(name),
            Self::Variable(name) => when.variables.get(name),
            Self::Transition | Self::Prebuild => None,
        }
    }

    pub fn choose_in(&self, when: &mut When, value: String) {
        let (values, name) = match self {
            Self::Parameter(name) => (&mut when.parameters, name),
            Self::Variable(name) => (&mut when.variables, name),
            Self::Transition | Self::Prebuild => return,
        };
        values.insert(name.clone(), value);
    }

    /// Gives it its default again.
    pub fn reset_in(&self, when: &mut When) {
        match self {
            Self::Parameter(name) => when.parameters.remove(name),
            Self::Variable(name) => when.variables.remove(name),
            Self::Transition | Self::Prebuild => None,
        };
    }

    /// The parameters and variables that have a value in `when`.
    pub fn all_chosen_in(when: &When) -> impl DoubleEndedIterator<Item = Self> {
        let parameters = when.parameters.keys().cloned().map(Self::Parameter);
        parameters.chain(when.variables.keys().cloned().map(Self::Variable))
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

    pub fn in_words(&self) -> String {
        match self {
            Self::Parameter(name) => format!("the parameter {}", words::quote(name)),
            Self::Variable(name) => format!("var.{name}"),
            Self::Transition | Self::Prebuild => "the kind of build".into(),
        }
    }
}

impl Reading {
    fn new(input: Input, value: Option<String>, domain: Domain) -> Self {
        Self {
            input,
            value,
            is_forbidden: false,
            is_import_only: false,
            is_module_default: false,
            surprise: None,
            domain,
        }
    }

    fn parameter(&self) -> Option<&Parameter> {
        match &self.domain {
            Domain::Parameter(parameter) => Some(parameter),
            _ => None,
        }
    }

    /// Whether only the import can give it this value.
    pub fn is_import_value(&self, value: &str) -> bool {
        self.parameter().is_some_and(|parameter| parameter.is_import_value(value))
    }

    /// Whether it is free text that a user has typed in place of the default.
    pub fn is_typed(&self) -> bool {
        self.parameter().is_some_and(|text| {
            text.kind == parameter::Kind::String
                && !text.has_options()
                && text.default != self.value
        })
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.domain, Domain::Fixed)
    }

    /// Whether it is a parameter that may have values which we cannot try.
    pub fn has_unknown_values(&self) -> bool {
        self.parameter().is_some_and(Parameter::is_partly_unknown)
    }

    /// Whether it is a parameter that has no value until one of its candidates is tried.
    pub fn awaits_a_value(&self) -> bool {
        self.value.is_none() && self.parameter().is_some() && !self.has_unknown_values()
    }
}

impl Reason {
    /// A clause, in which "it" is the input.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Computed | Self::Keys => "a value that is computed from it decides the order",
            Self::Order => "the order in which its options are ticked matters",
            Self::Count => {
                "it is a `count`, and nothing keeps it from being negative or a fraction"
            }
            Self::UnknownDefinition => "its options or validation are not known",
            Self::TooManyTests => "it is tested against too many values to try them all together",
            Self::CombinedTests => "no text was found for some outcomes of the tests on it",
            Self::NoSample => "too few texts were found that its `regex` accepts",
            Self::OnlyConstants => "only the values that it is compared with are tried",
        }
    }

    /// Whether one expression is to blame.
    pub fn is_a_use(self) -> bool {
        matches!(self, Self::Computed | Self::Keys | Self::Order | Self::Count)
    }

    /// What would settle it, apart from fixing the value.
    pub fn remedy(self) -> Option<&'static str> {
        match self {
            Self::Computed | Self::Keys => {
                Some("compare it directly, or give it options or narrow bounds")
            }
            Self::Order => Some("wrap the list in `sort(...)`"),
            Self::Count => Some("give it a `validation` with `min = 0`"),
            Self::CombinedTests | Self::NoSample => Some("give it options"),
            Self::UnknownDefinition | Self::TooManyTests | Self::OnlyConstants => None,
        }
    }
}

impl Template<'_> {
    /// Grows whenever evaluation learns of another value that is worth trying.
    pub fn hint_count(&self) -> usize {
        self.hints.count()
    }

    /// Whether it is a URL that we made up, for a parameter that does not ask for one.
    pub fn is_unasked_url(&self, reading: &Reading) -> bool {
        let is_url = |text: &String| text.contains(candidates::MADE_UP_URL);
        let Some(parameter) = reading.parameter() else { return false };
        if !reading.value.as_ref().is_some_and(is_url) || parameter.options.iter().any(is_url) {
            return false;
        }

        let text = parameter.block.map(|block| self.sources().text(block).to_lowercase());
        let text = text.unwrap_or_default();
        let mut words = text.split(|sign: char| !sign.is_alphabetic());
        !words
            .any(|word| ["repo", "git", "url", "http"].iter().any(|start| word.starts_with(start)))
    }

    /// Whether we made up the value that `when` gives a variable. The template names the others.
    pub fn has_made_up_value(&self, when: &When) -> bool {
        when.variables.iter().any(|(name, value)| {
            let input = Input::Variable(name.clone());
            self.hints.with(&input, |tests| candidates::is_made_up(tests, value))
        })
    }

    /// The other values to try for an input, given all that we have learned of it.
    pub fn alternatives(&self, reading: &Reading) -> Vec<String> {
        let mut values = self.hints.with(&reading.input, |tests| candidates::of(reading, tests));

        let mut seen: rustc_hash::FxHashSet<_> = reading.value.iter().cloned().collect();
        values.retain(|value| seen.insert(value.clone()));
        values
    }

    /// Why those values do not settle the tests that have been made on the input, if they do not.
    pub fn doubt(&self, reading: &Reading) -> Option<Untried> {
        let reason = self.hints.with(&reading.input, |tests| candidates::doubt(reading, tests))?;
        let span = reading.parameter().and_then(|parameter| parameter.header);
        Some(Untried { input: reading.input.clone(), reason, span })
    }
}
