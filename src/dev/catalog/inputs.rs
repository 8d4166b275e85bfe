//! The states in which each input of a module is tried, to learn what its scripts do with it.
//!
//! Free text is given a *marker*, a word that stands nowhere else. Wherever that turns up in an
//! effect, the catalogue has a slot for the input.

use crate::eval::{Evaluator, Kind, Scope, Type};
use crate::scripts::is_hook;
use crate::syntax::ExprKind;
use crate::terraform::Variable;

/// Every marker of text has this.
pub const MARK: &str = "zqz";
/// The first marker of a number. It can be a port.
const FIRST_NUMBER: usize = 41_700;

const PATH_ENDINGS: &str = "dir directory file folder home location path prefix root workspace";
const URL_ENDINGS: &str = "repo uri url";

pub struct Input {
    pub name: String,
    pub form: Form,
    pub marker: String,
    /// The first is the default, if there is one. At most one has no test, and stands for all
    /// values that fail the others.
    pub states: Vec<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Path,
    Url,
    Word,
    Number,
    Hook,
    /// A bool, a list, or one of some words.
    Choice,
}

pub struct State {
    /// As `--var` takes it. `None` leaves the default.
    pub value: Option<String>,
    /// What follows `is` in a test for this state.
    pub test: Option<String>,
}

fn state(value: Option<&str>, test: Option<&str>) -> State {
    State { value: value.map(String::from), test: test.map(String::from) }
}

impl Input {
    /// `None` for what is not varied. `index` tells its marker from the others.
    pub fn new(evaluator: &Evaluator, variable: &Variable, index: usize) -> Option<Self> {
        if variable.is_sensitive() || variable.name == "agent_id" {
            return None;
        }
        let default = variable.block.body.value("default");
        let default = default.and_then(|expr| evaluator.evaluate(&Scope::CONSTANT, expr).ok());
        let text = default.as_ref().and_then(|value| value.to_text()).unwrap_or_default();

        let mut marker = format!("{MARK}{index}{MARK}");
        let choices = choices(variable);
        let (form, mut states) = match evaluator.variable_type(variable).unwrap_or(Type::String) {
            Type::Bool => {
                let mut states =
                    vec![state(Some("false"), None), state(Some("true"), Some("true"))];
                states.rotate_left(usize::from(text == "true"));
                (Form::Choice, states)
            }
            Type::List(element) | Type::Set(element) if *element == Type::String => {
                default.as_ref()?.as_items().filter(|items| items.is_empty())?;
                // A command would take a plain word among its arguments for an operand.
                let dashes = if variable.name.ends_with("args") { "--" } else { "" };
                let filled = format!("[\"{dashes}{marker}\"]");
                (Form::Choice, vec![state(None, Some("empty")), state(Some(&filled), None)])
            }
            Type::Number => {
                marker = (FIRST_NUMBER + index).to_string();
                (Form::Number, vec![state(Some(&marker), None)])
            }
            Type::String if !choices.is_empty() => {
                let others = choices.iter().filter(|choice| **choice != text);
                let states =
                    others.map(|choice| state(Some(choice), Some(&format!("\"{choice}\""))));
                (Form::Choice, states.collect())
            }
            Type::String => {
                let form = form_of_text(&variable.name, &text);
                (form, marked(form, &marker))
            }
            _ => return None,
        };

        let is_text = !matches!(form, Form::Choice | Form::Number) || !choices.is_empty();
        match default.map(|value| value.kind) {
            None if form == Form::Url => states.push(state(Some(""), Some("blank"))),
            Some(Kind::Null) => states.insert(0, state(None, Some("blank"))),
            Some(_) if is_text && text.is_empty() => states.insert(0, state(None, Some("blank"))),
            Some(_) if is_text => states.insert(0, state(None, Some(&format!("\"{text}\"")))),
            _ => {}
        }

        let is_plain = |test: &String| {
            test.chars().all(|c| c.is_ascii_alphanumeric() || "\"$-_./:@+~".contains(c))
        };
        states.retain(|state| state.test.as_ref().is_none_or(is_plain));
        (!states.is_empty()).then(|| Self { name: variable.name.clone(), form, marker, states })
    }

    /// Whether its first state is a default that may be text like any other.
    pub fn has_written_default(&self) -> bool {
        let is_written = |test: &String| test.starts_with('"');
        self.form != Form::Choice && self.states[0].test.as_ref().is_some_and(is_written)
    }

    /// Puts its slot in place of its marker. In a tidied path, the marker's slash may also be the
    /// one that the script wrote before it. `{input}/..` is the folder around a path.
    pub fn slotted(&self, word: &str, is_tidied: bool) -> String {
        let (marker, slot) = (&self.marker, format!("{{{}}}", self.name));
        match self.form {
            Form::Path => {
                let slash =
                    if is_tidied && !word.starts_with(&format!("/{marker}")) { "" } else { "/" };
                let word = word.replace(&format!("{slash}{marker}-folder/{marker}"), &slot);
                word.replace(&format!("{slash}{marker}-folder"), &format!("{slot}/.."))
            }
            Form::Url if word == format!("{marker}.example") => slot,
            Form::Url => {
                word.replace(&format!("{marker}-name"), &format!("{{{}/repository}}", self.name))
            }
            Form::Word | Form::Number => word.replace(marker, &slot),
            Form::Hook | Form::Choice => word.into(),
        }
    }
}

/// Only its name and its default can tell.
fn form_of_text(name: &str, default: &str) -> Form {
    let ends_in = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    if is_hook(name) {
        Form::Hook
    } else if ends_in(URL_ENDINGS) {
        Form::Url
    } else if ends_in(PATH_ENDINGS) || default.starts_with(['/', '~', '$']) {
        Form::Path
    } else {
        Form::Word
    }
}

fn marked(form: Form, marker: &str) -> Vec<State> {
    let plain = |value: String| State { value: Some(value), test: None };
    match form {
        Form::Path => vec![plain(format!("/{marker}-folder/{marker}"))],
        Form::Hook => vec![plain(format!("#!/bin/sh\ntest -e {marker}\n"))],
        Form::Url => vec![
            plain(format!("https://{marker}.example/{MARK}/{marker}-name.git")),
            state(Some(&format!("git@{marker}.example:{MARK}/{marker}-name.git")), Some("ssh")),
            state(
                Some(&format!("https://github.com/{MARK}/{marker}-name/tree/{MARK}?{MARK}")),
                Some("a-page"),
            ),
        ],
        _ => vec![plain(marker.into())],
    }
}

/// The words of a validation such as `contains(["a", "b"], var.x)`.
fn choices(variable: &Variable) -> Vec<&str> {
    let validations = variable.block.body.blocks_of("validation");
    let calls =
        validations.filter_map(|block| block.body.value("condition")).flat_map(|test| test.calls());
    let mut lists = calls.filter_map(|call| match (call.name.as_str(), &call.arguments[..]) {
        ("contains", [list, value]) if value.as_reference()?.root == "var" => match &list.kind {
            ExprKind::Tuple(items) => items.iter().map(|item| item.as_str()).collect(),
            _ => None,
        },
        _ => None,
    });
    lists.next().unwrap_or_default()
}
