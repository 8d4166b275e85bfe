//! A `coder_parameter`, and which values a user can choose for it.
//!
//! <https://github.com/coder/terraform-provider-coder/blob/main/provider/parameter.go>

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Hints;
use super::pattern::Pattern;
use crate::coder::Build;
use crate::diagnostic::words;
use crate::eval::{Evaluator, Instance, Outcome, Scope, Value};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Block, Body};
use crate::terraform::{Mode, nested_kind};

pub(super) const PARAMETER: &str = "coder_parameter";

#[derive(Default)]
pub(super) struct Parameter {
    pub header: Option<Span>,
    pub block: Option<Span>,
    pub kind: Kind,
    has_default: bool,
    /// Its default, if that is known.
    pub default: Option<String>,
    pub options: Vec<String>,
    has_multi_select_form: bool,
    /// A number that has one must be whole.
    pub has_validation: bool,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub regex: Option<Rc<Pattern>>,
    /// There may be more options than we see.
    has_unknown_options: bool,
    /// Its type or validation is unknown, so no value is surely allowed.
    has_unknown_checks: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    String,
    Number,
    Bool,
    List,
}

/// How much of what a parameter can be is tried, whatever the template does with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    All,
    /// Every subset of a multi-select's options, but in one order.
    Subsets,
    /// Only the values that its tests suggest.
    Tested,
}

impl Parameter {
    pub fn read(
        evaluator: &Evaluator,
        hints: &Hints,
        instance: &Instance,
        default: &Value,
    ) -> Self {
        let mut parameter = Self {
            header: instance.declaration.as_ref().map(|declaration| declaration.block.header),
            block: instance.declaration.as_ref().map(|declaration| declaration.block.span),
            has_default: !default.is_null(),
            default: public_text(default),
            ..Self::default()
        };

        match parameter.text(evaluator.argument(instance, "type")).as_deref() {
            None | Some("string") => {}
            Some("number") => parameter.kind = Kind::Number,
            Some("bool") => parameter.kind = Kind::Bool,
            Some("list(string)") => parameter.kind = Kind::List,
            Some(_) => parameter.has_unknown_checks = true,
        }
        if parameter.kind == Kind::List {
            let form = parameter.text(evaluator.argument(instance, "form_type"));
            parameter.has_multi_select_form = form.as_deref() == Some("multi-select");
        }

        let scope = Scope::arguments_of(instance);
        for block in instance.body().iter().flat_map(|body| &body.blocks) {
            match nested_kind(block) {
                "option" => parameter.read_options(evaluator, &scope, block),
                "validation" => parameter.read_validation(evaluator, hints, &scope, block),
                _ => {}
            }
        }
        parameter
    }

    fn read_options(&mut self, evaluator: &Evaluator, scope: &Scope, block: &Block) {
        let visited = evaluator.each_block(scope, block, &mut |scope, body, condition| {
            match public_text(&argument(evaluator, scope, body, "value")?) {
                Some(option) if condition.is_none() => self.options.push(option),
                _ => self.has_unknown_options = true,
            }
            Ok(())
        });
        self.has_unknown_options |= visited.is_err();
    }

    fn read_validation(
        &mut self,
        evaluator: &Evaluator,
        hints: &Hints,
        scope: &Scope,
        block: &Block,
    ) {
        let visited = evaluator.each_block(scope, block, &mut |scope, body, _| {
            let value = |name| argument(evaluator, scope, body, name);
            self.has_validation = true;
            self.min = self.parsed(value("min"), |text| text.parse().ok());
            self.max = self.parsed(value("max"), |text| text.parse().ok());
            self.regex = self.parsed(value("regex"), |source| hints.pattern(source));
            Ok(())
        });
        self.has_unknown_checks |= !matches!(visited, Ok(None));
    }

    /// An argument's text. `None` if it is absent, or if it is not known, which is noted.
    fn text(&mut self, argument: Outcome) -> Option<String> {
        let text = argument.as_ref().ok().and_then(public_text);
        self.has_unknown_checks |= text.is_none() && !argument.is_ok_and(|value| value.is_null());
        text
    }

    fn parsed<T>(&mut self, argument: Outcome, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let parsed = parse(&self.text(argument)?);
        self.has_unknown_checks |= parsed.is_none();
        parsed
    }

    pub fn has_options(&self) -> bool {
        !self.options.is_empty() || self.has_unknown_options
    }

    pub fn is_list(&self) -> bool {
        self.kind == Kind::List
    }

    pub fn is_multi_select(&self) -> bool {
        self.has_multi_select_form && self.has_options()
    }

    /// Whether a user may have values that we cannot try.
    pub fn is_partly_unknown(&self) -> bool {
        self.has_unknown_checks || self.has_unknown_options
    }

    /// Whether the provider surely refuses the value.
    pub fn forbids(&self, value: &str) -> bool {
        !self.is_partly_unknown() && !self.allows(value)
    }

    /// Whether the provider surely refuses every value.
    pub fn forbids_all(&self) -> bool {
        let has_no_number = self.range(i64::MAX).is_some_and(|range| range.is_empty());
        let has_no_text =
            self.regex.as_ref().is_some_and(|regex| regex.is_finite && regex.samples.is_empty());
        !self.is_partly_unknown() && (has_no_number || has_no_text)
    }

    /// Whether the provider surely accepts the value.
    pub fn allows(&self, value: &str) -> bool {
        let is_valid = match self.kind {
            Kind::String => self.regex.as_ref().is_none_or(|regex| regex.accepts(value)),
            Kind::Number if self.has_validation => value.parse().is_ok_and(|number: i64| {
                self.min.is_none_or(|min| min <= number) && self.max.is_none_or(|max| number <= max)
            }),
            Kind::Number => value.parse::<f64>().is_ok(),
            Kind::Bool => matches!(value, "true" | "false"),
            Kind::List => parse_list(value).is_some(),
        };
        !self.has_unknown_checks && is_valid && self.offers(value)
    }

    fn offers(&self, value: &str) -> bool {
        if self.is_multi_select() {
            return parse_list(value)
                .is_some_and(|list| list.iter().all(|item| self.options.contains(item)));
        }
        !self.has_options() || self.options.iter().any(|option| option == value)
    }

    /// Whether this is the value that the import gives it. The provider checks that value only if
    /// there is a validation.
    pub fn is_import_value(&self, value: &str) -> bool {
        value.is_empty()
            && !self.has_default
            && !self.options.iter().any(String::is_empty)
            && (!self.has_validation || self.allows(""))
    }

    pub fn coverage(&self) -> Coverage {
        if self.is_multi_select() {
            let is_small = self.options.len() <= limits::SUBSET_ELEMENTS;
            return if is_small { Coverage::Subsets } else { Coverage::Tested };
        }

        let is_listed = self.has_options()
            || self.kind == Kind::Bool
            || self.range(limits::NARROW_RANGE).is_some()
            || self.regex.as_ref().is_some_and(|regex| regex.is_finite);
        if is_listed { Coverage::All } else { Coverage::Tested }
    }

    /// Whether it has few enough values to try them all where nothing less will do.
    pub fn can_try_all(&self) -> bool {
        if self.is_multi_select() {
            return self.options.len() <= limits::ORDERED_OPTIONS;
        }
        self.range(limits::WIDE_RANGE).is_some()
    }

    /// The numbers that it can be, if its bounds are at most `width` apart.
    pub fn range(&self, width: i64) -> Option<RangeInclusive<i64>> {
        let (min, max) = (self.min?, self.max?);
        if self.kind != Kind::Number || max.saturating_sub(min) > width {
            return None;
        }
        Some(min..=max)
    }
}

impl Build<'_> {
    /// In words, each value that flags or settings give a parameter and that no user could.
    pub fn forbidden_fixed_values(&self) -> Vec<String> {
        if self.template.fixed_parameters.is_empty() {
            return Vec::new();
        }
        let instances = self.instances_of(Mode::Data, PARAMETER);
        instances.iter().filter_map(|instance| self.forbidden_fixed_value(instance)).collect()
    }

    fn forbidden_fixed_value(&self, instance: &Instance) -> Option<String> {
        let name = public_text(&self.evaluator.argument(instance, "name").ok()?)?;
        let value = self.template.fixed_parameters.get(&name)?;
        let default = self.evaluator.argument(instance, "default").ok()?;
        let parameter = Parameter::read(&self.evaluator, &self.template.hints, instance, &default);
        if !parameter.forbids(value) || parameter.is_import_value(value) {
            return None;
        }

        let why = if parameter.options.is_empty() {
            "its type or validation forbids that".into()
        } else {
            let options = parameter.options.iter().map(|option| words::quote(option));
            format!("its options are {}", words::some_of(options))
        };
        let (name, value) = (words::quote(&name), words::quote(value));
        Some(format!("no user can set the parameter {name} to {value}: {why}"))
    }

    /// The names of the parameters that this build declares, or `None` if there may be more than we
    /// see.
    pub fn parameter_names(&self) -> Option<Vec<String>> {
        let tree = self.template.tree();
        for (_, node) in tree.nodes() {
            if node.module()?.is_partial || node.provenance.is_catalogued {
                return None;
            }
        }

        let mut names = Vec::new();
        for instance in self.instances_of(Mode::Data, PARAMETER) {
            names.push(self.evaluator.argument(&instance, "name").ok()?.to_text()?);
        }

        // A parameter that this build lacks may exist in another.
        let blocks = tree.modules().flat_map(|(_, module)| module.of_kind(Mode::Data, PARAMETER));
        names.extend(blocks.filter_map(|block| block.value("name")?.as_str()).map(String::from));
        Some(names)
    }
}

fn argument(evaluator: &Evaluator, scope: &Scope, body: &Body, name: &str) -> Outcome {
    body.value(name).map_or(Ok(Value::null()), |expr| evaluator.evaluate(scope, expr))
}

/// The text of a known value that a finding may print.
pub(in crate::coder) fn public_text(value: &Value) -> Option<String> {
    if value.is_secret { None } else { value.to_text() }
}

pub(super) fn parse_list(text: &str) -> Option<Vec<String>> {
    serde_json::from_str(text).ok()
}
