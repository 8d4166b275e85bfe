//! The values that Coder gives Terraform in one build.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::parameter::{Coverage, Parameter};
use super::supposition::SUPPOSED;
use super::usage::{Trace, View};
use super::{Asked, Domain, Input, Reading, Untried};
use crate::coder::Template;
use crate::diagnostic::{BuildKind, Label, When};
use crate::eval::{Cause, Evaluator, Failure, InputId, Instance, Outcome, Reads, Type, Value};
use crate::source::Span;

const TRANSITION: InputId = InputId(0);
const PREBUILD: InputId = InputId(1);
/// What reading a parameter's definition costs, in evaluation steps.
const PARAMETER_COST: usize = 25;

pub struct Feed<'t> {
    pub(super) template: &'t Template<'t>,
    pub(super) when: When,
    /// The variables of a lone module are unknown unless they are given a value.
    pub(super) hides_defaults: bool,
    /// Indexed by `InputId`.
    entries: RefCell<Vec<Entry>>,
    traces: RefCell<FxHashMap<Trace, InputId>>,
    untried: RefCell<FxHashMap<Untried, InputId>>,
}

/// What an `InputId` stands for. The evaluator remembers the ids that each result read, so a doubt
/// that is noted as read comes back with every result that rests on it.
enum Entry {
    Reading(Rc<Reading>),
    Trace(Trace),
    Untried(Untried),
}

impl<'t> Feed<'t> {
    pub fn new(template: &'t Template<'t>, when: When, hides_defaults: bool) -> Self {
        let fact = |input| {
            let reading = Reading::new(input, Some(when.build.name().into()), Domain::Build);
            Entry::Reading(Rc::new(reading))
        };
        let entries = RefCell::new(vec![fact(Input::Transition), fact(Input::Prebuild)]);

        Self {
            template,
            when,
            hides_defaults,
            entries,
            traces: RefCell::default(),
            untried: RefCell::default(),
        }
    }

    pub fn explain<T>(&self, answer: T, reads: &Reads) -> Asked<T> {
        let mut asked = Asked { answer, readings: Vec::new(), untried: Vec::new() };
        let entries = self.entries.borrow();
        for id in reads.ids() {
            match &entries[id.0 as usize] {
                Entry::Reading(reading) => asked.readings.push(reading.clone()),
                Entry::Untried(doubt) => asked.untried.push(doubt.clone()),
                Entry::Trace(_) => {}
            }
        }
        asked
    }

    fn push(&self, entry: Entry) -> InputId {
        let mut entries = self.entries.borrow_mut();
        entries.push(entry);
        InputId(entries.len() as u32 - 1)
    }

    /// Notes that an input is read, and returns the mark for its value.
    pub(super) fn read(&self, evaluator: &Evaluator, reading: Reading) -> InputId {
        let is_collection = matches!(reading.domain, Domain::Collection(..));
        let source = self.push(Entry::Reading(Rc::new(reading)));
        evaluator.note_read(source);
        if is_collection {
            return source;
        }
        self.mark(Trace { view: View::Whole, sources: [source].into() })
    }

    pub(super) fn mark(&self, trace: Trace) -> InputId {
        let mut traces = self.traces.borrow_mut();
        *traces.entry(trace).or_insert_with_key(|trace| self.push(Entry::Trace(trace.clone())))
    }

    pub(super) fn note_untried(&self, evaluator: &Evaluator, doubt: Untried) {
        let mut untried = self.untried.borrow_mut();
        let id =
            untried.entry(doubt).or_insert_with_key(|new| self.push(Entry::Untried(new.clone())));
        evaluator.note_read(*id);
    }

    /// How a value as a whole comes from inputs, if it does.
    pub(super) fn trace(&self, value: &Value) -> Option<Trace> {
        match &self.entries.borrow()[value.input?.0 as usize] {
            Entry::Trace(trace) => Some(trace.clone()),
            Entry::Reading(_) | Entry::Untried(_) => None,
        }
    }

    /// The variable with a collection that a value is. Its mark is its reading, and no trace.
    pub(super) fn collection_variable(&self, value: &Value) -> Option<Rc<Reading>> {
        self.readings(&[value.input?]).pop()
    }

    pub(super) fn readings(&self, sources: &[InputId]) -> Vec<Rc<Reading>> {
        let entries = self.entries.borrow();
        let reading = |id: &InputId| match &entries[id.0 as usize] {
            Entry::Reading(reading) => Some(reading.clone()),
            Entry::Trace(_) | Entry::Untried(_) => None,
        };
        sources.iter().filter_map(reading).collect()
    }

    /// An attribute of `coder_workspace` that tells the kinds of build apart.
    pub fn workspace(&self, evaluator: &Evaluator, name: &str) -> Option<Value> {
        let starts = self.when.build != BuildKind::Stop;
        let is_prebuild = self.when.build == BuildKind::Prebuild;
        let (input, value) = match name {
            "start_count" => (TRANSITION, usize::from(starts).into()),
            "transition" => (TRANSITION, if starts { "start" } else { "stop" }.into()),
            "is_prebuild" => (PREBUILD, is_prebuild.into()),
            "prebuild_count" => (PREBUILD, usize::from(is_prebuild).into()),
            _ => return None,
        };

        evaluator.note_read(input);
        Some(value)
    }

    /// The `value` of the parameter whose `name` argument is `name`.
    pub fn parameter(
        &self,
        evaluator: &Evaluator,
        instance: &Instance,
        name: &str,
        header: Span,
    ) -> Outcome {
        evaluator.charge(PARAMETER_COST, header)?;
        let input = Input::Parameter(name.into());
        if let Some(fixed) = self.template.fixed_parameters.get(name) {
            self.read(evaluator, Reading::new(input, Some(fixed.clone()), Domain::Fixed));
            return Ok(fixed.as_str().into());
        }

        let (definition, reads) =
            evaluator.tracked(|| self.definition(evaluator, instance, header));
        evaluator.recall(&reads);
        let (default, parameter) = definition?;
        // `each.value` can differ between builds without being read again here.
        let is_constant = reads.ids().is_empty() && !instance.address.contains('[');
        if is_constant && !parameter.is_partly_unknown() && default.as_unknown().is_none() {
            let mut constant = self.template.hints.definitions.borrow_mut();
            constant.entry(instance.address.clone()).or_insert_with(|| parameter.clone());
        }

        let chosen = input.chosen_in(&self.when);
        let is_forgotten = chosen.is_some_and(|chosen| chosen == SUPPOSED);
        let chosen = chosen.filter(|_| !is_forgotten);
        let mut value = match (chosen, default.to_text().filter(|_| !is_forgotten)) {
            (Some(chosen), _) => chosen.as_str().into(),
            (None, Some(text)) => Value::from(text).secret_if(default.is_secret),
            (None, None) => unset_parameter(&input, &default, header, is_forgotten),
        };

        let is_import_only = chosen.is_some_and(|chosen| parameter.is_import_value(chosen));
        let is_forbidden = match (chosen, value.as_str()) {
            (Some(chosen), _) => !is_import_only && !parameter.allows(chosen),
            (None, Some(default)) => parameter.forbids(default),
            (None, None) => parameter.forbids_all(),
        };
        let is_watched = parameter.coverage() != Coverage::All;

        let mut reading = Reading::new(input, value.to_text(), Domain::Parameter(parameter));
        reading.is_forbidden = is_forbidden;
        reading.is_import_only = is_import_only;
        if is_import_only {
            let message = "it has no default, so the template's import gives it \"\"";
            reading.surprise = Some(Label::new(header, message));
        }

        let mark = self.read(evaluator, reading);
        if is_watched {
            value.input = Some(mark);
        }
        Ok(value)
    }

    /// A parameter's default, and what else it says of its values.
    fn definition(
        &self,
        evaluator: &Evaluator,
        instance: &Instance,
        header: Span,
    ) -> Outcome<(Value, Rc<Parameter>)> {
        let default = evaluator.argument(instance, "default")?;
        let default = default.convert(&Type::String).map_err(|reason| {
            let span = default.origin.unwrap_or(header);
            Failure::invalid(span, format!("a parameter's default is text: {reason}"))
        })?;

        let hints = &self.template.hints;
        let known = hints.definitions.borrow().get(&instance.address).cloned();
        let read = || Rc::new(Parameter::read(evaluator, hints, instance, &default));
        let parameter = known.unwrap_or_else(read);
        Ok((default, parameter))
    }
}

fn unset_parameter(input: &Input, default: &Value, header: Span, is_forgotten: bool) -> Value {
    let lacks =
        if default.is_null() { "has no default" } else { "has a default that is not known here" };
    let is_known_at_plan =
        default.as_unknown().is_none_or(|unknown| unknown.cause.is_known_at_plan);
    let cause = Cause::named(input.in_words(), lacks, header);
    Cause { remedy: input.remedy().filter(|_| !is_forgotten), is_known_at_plan, ..cause }.into()
}
