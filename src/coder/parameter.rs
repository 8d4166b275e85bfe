//! A `coder_parameter`: which values a user can choose, and which of them are worth trying.

use std::rc::Rc;

use regex_lite::Regex;

use super::Build;
use super::input::{Constants, Coverage};
use crate::diagnostic::words;
use crate::eval::{Evaluator, Instance, Outcome, Scope, Value};
use crate::syntax::Body;
use crate::terraform::{Mode, nested_kind};

/// A multi-select with more options than this is tried in pairs.
const MOST_OPTIONS: usize = 8;
/// Every whole number between two bounds is tried if they are no further apart than this.
const WIDEST_RANGE: i64 = 8;

#[derive(Default)]
pub(super) struct Parameter {
    kind: Kind,
    has_default: bool,
    options: Vec<String>,
    is_multi_select: bool,
    has_validation: bool,
    min: Option<i64>,
    max: Option<i64>,
    regex: Option<Regex>,
    /// There may be more options than we see.
    has_unknown_options: bool,
    /// Its type or validation is unknown, so no value is surely allowed.
    is_obscure: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    String,
    Number,
    Bool,
    List,
}

impl Parameter {
    pub fn read(evaluator: &Evaluator, instance: &Rc<Instance>, has_default: bool) -> Self {
        let mut parameter = Self { has_default, ..Self::default() };
        match parameter.text(evaluator.argument(instance, "type")).as_deref() {
            None | Some("string") => {}
            Some("number") => parameter.kind = Kind::Number,
            Some("bool") => parameter.kind = Kind::Bool,
            Some("list(string)") => parameter.kind = Kind::List,
            Some(_) => parameter.is_obscure = true,
        }
        if parameter.kind == Kind::List {
            parameter.is_multi_select =
                parameter.text(evaluator.argument(instance, "form_type")).as_deref()
                    == Some("multi-select");
        }
        for block in instance.body().iter().flat_map(|body| &body.blocks) {
            let scope = Scope::arguments_of(instance);
            let argument = |scope: &Scope, body: &Body, name| {
                body.value(name).map_or(Ok(Value::null()), |expr| evaluator.evaluate(scope, expr))
            };
            match nested_kind(block) {
                "option" => {
                    let visited =
                        evaluator.each_block(&scope, block, &mut |scope, body, condition| {
                            let value = argument(scope, body, "value")?;
                            match value
                                .to_text()
                                .filter(|_| condition.is_none() && !value.is_secret)
                            {
                                Some(option) => parameter.options.push(option),
                                None => parameter.has_unknown_options = true,
                            }
                            Ok(())
                        });
                    parameter.has_unknown_options |= visited.is_err();
                }
                "validation" => {
                    let visited = evaluator.each_block(&scope, block, &mut |scope, body, _| {
                        parameter.has_validation = true;
                        let [min, max, regex] = ["min", "max", "regex"]
                            .map(|name| parameter.text(argument(scope, body, name)));
                        (parameter.min, parameter.max) = (
                            parameter.parsed(min, |text| text.parse().ok()),
                            parameter.parsed(max, |text| text.parse().ok()),
                        );
                        parameter.regex =
                            parameter.parsed(regex, |pattern| Regex::new(pattern).ok());
                        Ok(())
                    });
                    parameter.is_obscure |= !matches!(visited, Ok(None));
                }
                _ => {}
            }
        }
        parameter
    }

    /// An argument's text. `None` if it is absent, or if it is not known, which makes the parameter obscure.
    fn text(&mut self, argument: Outcome) -> Option<String> {
        let text = argument.as_ref().ok().filter(|value| !value.is_secret).and_then(Value::to_text);
        self.is_obscure |= text.is_none() && !argument.is_ok_and(|value| value.is_null());
        text
    }

    fn parsed<T>(&mut self, text: Option<String>, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let parsed = parse(&text?);
        self.is_obscure |= parsed.is_none();
        parsed
    }

    fn has_options(&self) -> bool {
        !self.options.is_empty() || self.has_unknown_options
    }

    /// Whether the provider surely refuses the value.
    pub fn forbids(&self, value: &str) -> bool {
        !self.is_partly_unknown() && !self.allows(value)
    }

    /// Whether the provider surely accepts the value.
    pub fn allows(&self, value: &str) -> bool {
        let list = || serde_json::from_str::<Vec<String>>(value).ok();
        let is_offered = match self.has_options() {
            true if self.is_multi_select => {
                list().is_some_and(|list| list.iter().all(|item| self.options.contains(item)))
            }
            true => self.options.iter().any(|option| option == value),
            false => true,
        };
        let is_valid = match self.kind {
            Kind::String => self.regex.as_ref().is_none_or(|regex| regex.is_match(value)),
            Kind::Number if self.has_validation => value.parse().is_ok_and(|number: i64| {
                self.min.is_none_or(|min| min <= number) && self.max.is_none_or(|max| number <= max)
            }),
            Kind::Number => value.parse::<f64>().is_ok(),
            Kind::Bool => matches!(value, "true" | "false"),
            Kind::List => list().is_some(),
        };
        !self.is_obscure && is_offered && is_valid
    }

    /// Whether this is the value that the import gives it. The provider checks that only if there is a validation.
    pub fn is_import_value(&self, value: &str) -> bool {
        value.is_empty()
            && !self.has_default
            && !self.options.iter().any(String::is_empty)
            && (!self.has_validation || self.allows(""))
    }

    /// Whether a user may have values that we cannot try.
    pub fn is_partly_unknown(&self) -> bool {
        self.is_obscure || self.has_unknown_options
    }

    pub fn coverage(&self) -> Coverage {
        match self.kind {
            _ if self.is_partly_unknown() => Coverage::Telling,
            _ if self.is_multi_select && self.options.len() > MOST_OPTIONS => Coverage::Pairs,
            _ if self.has_options() || self.small_range().is_some() => Coverage::All,
            Kind::Bool => Coverage::All,
            _ => Coverage::Telling,
        }
    }

    fn small_range(&self) -> Option<std::ops::RangeInclusive<i64>> {
        let (min, max) = (self.min?, self.max?);
        (self.kind == Kind::Number && max.saturating_sub(min) <= WIDEST_RANGE).then_some(min..=max)
    }

    pub fn candidates(&self, constants: &Constants) -> Vec<String> {
        let mut values: Vec<String> = match self.kind {
            Kind::List if self.is_multi_select && self.has_options() => self.subsets(),
            _ if self.has_options() => self.options.clone(),
            Kind::Bool => vec!["true".into(), "false".into()],
            Kind::Number => {
                let bounds = self
                    .min
                    .into_iter()
                    .chain(self.max)
                    .chain(self.small_range().into_iter().flatten());
                bounds.map(|number| number.to_string()).chain(constants.at_and_around()).collect()
            }
            Kind::List => constants
                .texts
                .iter()
                .map(|item| json_list([item]))
                .chain([json_list([])])
                .collect(),
            Kind::String => {
                // Text that is none of the constants, for when the empty text is one of them or is not allowed.
                let is_empty_enough =
                    self.allows("") && self.has_default && !constants.texts.contains("");
                let unlike = constants
                    .texts
                    .last()
                    .filter(|_| !is_empty_enough)
                    .map(|last| format!("{last}x"));
                constants.at_and_around().chain([String::new()]).chain(unlike).collect()
            }
        };
        values.extend(constants.presets.iter().cloned());
        values.retain(|value| self.allows(value));
        values.extend(self.is_import_value("").then(String::new));
        values
    }

    /// Smallest first.
    fn subsets(&self) -> Vec<String> {
        let options = &self.options;
        if options.len() <= MOST_OPTIONS {
            let mut masks: Vec<u32> = (0..1 << options.len()).collect();
            masks.sort_by_key(|mask| mask.count_ones());
            let ticked = |mask: u32| {
                options
                    .iter()
                    .enumerate()
                    .filter(move |(bit, _)| mask >> bit & 1 == 1)
                    .map(|(_, option)| option)
            };
            return masks.into_iter().map(|mask| json_list(ticked(mask))).collect();
        }
        let singles = options.iter().map(|option| json_list([option]));
        let pairs = (0..options.len()).flat_map(|second| {
            options[..second].iter().map(move |first| json_list([first, &options[second]]))
        });
        [json_list([])]
            .into_iter()
            .chain(singles)
            .chain(pairs.take(crate::limits::STARTS))
            .chain([json_list(options)])
            .collect()
    }
}

impl Build<'_> {
    /// In words, each value that flags or settings give a parameter and that no user could.
    pub fn forbidden_fixed_values(&self) -> Vec<String> {
        let fixed = &self.template.fixed_parameters;
        let refusal = |instance: Rc<Instance>| {
            let name = self
                .evaluator
                .argument(&instance, "name")
                .ok()
                .filter(|name| !name.is_secret)?
                .to_text()?;
            let value = fixed.get(&name)?;
            let parameter = Parameter::read(
                &self.evaluator,
                &instance,
                !self.evaluator.argument(&instance, "default").ok()?.is_null(),
            );
            let why = match &parameter.options[..] {
                [] => "its type or validation forbids that".into(),
                options => format!(
                    "its options are {}",
                    words::some_of(options.iter().map(|it| words::quote(it)))
                ),
            };
            (parameter.forbids(value) && !parameter.is_import_value(value)).then(|| {
                format!(
                    "no user can set the parameter {} to {}: {why}",
                    words::quote(&name),
                    words::quote(value)
                )
            })
        };
        if fixed.is_empty() {
            return Vec::new();
        }
        self.instances_of(Mode::Data, "coder_parameter").into_iter().filter_map(refusal).collect()
    }
}

fn json_list<'a>(items: impl IntoIterator<Item = &'a String>) -> String {
    serde_json::Value::from_iter(items.into_iter().cloned()).to_string()
}
