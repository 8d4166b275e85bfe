//! What built-in functions do with a marked value. Any that is not named here computes.

use std::collections::BTreeSet;

use super::hints::{Hint, Position};
use super::parameter::{Kind, Parameter};
use super::public_text;
use super::usage::{Effect, Trace, Usage, View, is_collection};
use crate::eval::{InputId, Value};
use crate::limits;

impl Usage<'_> {
    pub fn call(&self, name: &str, arguments: &[&Value]) -> Effect {
        if let ("split", [separator, text]) | ("replace", [text, separator, _]) = (name, arguments)
        {
            self.hint_piece(text, separator);
        }

        let effect = match (name, arguments) {
            ("tostring" | "sensitive" | "nonsensitive", _) => Some(Effect::Settled),
            ("tobool", [value]) => Some(Effect::computed_from(self.condition(value))),
            ("tonumber", [value]) => self.to_number(value),
            ("lower" | "upper" | "trimspace" | "chomp", [text]) => {
                self.as_text(text).map(|trace| Effect::Marked(trace.seen_as(View::Folded)))
            }
            ("startswith", [text, wanted]) => self.search(Position::Prefix, text, wanted),
            ("endswith", [text, wanted]) => self.search(Position::Suffix, text, wanted),
            ("strcontains", [text, wanted]) => self.search(Position::Anywhere, text, wanted),
            ("regex" | "regexall", [pattern, text]) => self.regex(pattern, text),
            ("can", [value]) => {
                let sources = self.sources_where(&[value], |trace| trace.view == View::Computed);
                Some(Effect::computed_from(sources))
            }
            ("jsondecode", [text]) => self.decode(text),
            ("length", [value]) => self.length(value),
            ("contains", [list, wanted]) => self.contains(list, wanted),
            ("index", [list, wanted]) if self.view(list).is_none() => self.contains(list, wanted),
            ("lookup", [map, key, ..]) => Some(self.index(map, key)),
            ("element", [list, key]) if self.view(list).is_some() || !key.has_input() => {
                Some(self.index(list, key))
            }
            ("alltrue" | "anytrue", [list]) => self.quantify(list),
            ("coalesce", _) => Some(Effect::computed_from(self.test_empty(arguments))),
            ("compact", [list]) => self.rearrange(arguments, self.test_empty(&items(list))),
            ("distinct", [list]) => self.rearrange(arguments, self.test_duplicates(list)),
            ("toset" | "sort" | "setunion" | "setintersection" | "setsubtract", _) => {
                self.unordered(name, arguments)
            }
            ("flatten", [list]) => self.rearrange(&nested_lists(list), Vec::new()),
            ("keys", [map]) => match self.feed.trace(map) {
                Some(trace) => Some(Effect::MarkedThroughout(trace)),
                None => Some(Effect::Settled),
            },
            (
                "concat" | "coalescelist" | "merge" | "values" | "reverse" | "tolist" | "tomap",
                _,
            ) => self.rearrange(arguments, Vec::new()),
            ("one" | "slice", _)
                if arguments.iter().all(|argument| self.view(argument).is_none()) =>
            {
                Some(Effect::Settled)
            }
            _ => None,
        };
        effect.unwrap_or_else(|| self.computed(arguments))
    }

    /// Its trace, if it is an input whose candidates are texts.
    fn as_text(&self, value: &Value) -> Option<Trace> {
        let trace = self.feed.trace(value)?;
        let readings = self.readings(&trace);
        let is_text = readings
            .iter()
            .filter_map(|reading| reading.parameter())
            .all(|text| text.kind == Kind::String);
        if is_text && matches!(trace.view, View::Whole | View::Folded) { Some(trace) } else { None }
    }

    fn to_number(&self, value: &Value) -> Option<Effect> {
        // Text may be a number or not, and `can` tells.
        if let Some(trace) = self.as_text(value).filter(|trace| self.is_of(trace, |_| true)) {
            self.hint(&trace, &Hint::Text("1".into()));
        }

        let trace = self.feed.trace(value)?;
        if trace.view == View::Items { None } else { Some(Effect::Marked(trace)) }
    }

    fn search(&self, search: Position, text: &Value, wanted: &Value) -> Option<Effect> {
        if wanted.has_input() {
            return None;
        }
        let wanted = public_text(wanted)?;

        // A multi-select's text has an option's name whatever the order.
        let trace = self.feed.trace(text)?;
        let is_one_option = search == Position::Anywhere && !wanted.contains([',', '[', ']']);
        if is_one_option && trace.view == View::Whole && self.is_all_subsets(&trace) {
            return Some(Effect::Settled);
        }

        self.hint(&self.as_text(text)?, &Hint::Search(search, wanted));
        Some(Effect::Settled)
    }

    fn regex(&self, pattern: &Value, text: &Value) -> Option<Effect> {
        let trace = self.as_text(text)?;
        let source = public_text(pattern)?;
        if pattern.has_input() || self.feed.template.hints.pattern(&source).is_none() {
            return None;
        }

        // The catalogue's patterns are no tests of a module's. They mark where our knowledge of it
        // ends, and text that is made up to fail one would only lead there.
        if !self.is_in_the_catalogue() {
            self.hint(&trace, &Hint::Regex(source));
        }
        Some(Effect::MarkedThroughout(trace.seen_as(View::Matched)))
    }

    fn decode(&self, text: &Value) -> Option<Effect> {
        let trace = self.feed.trace(text)?;
        if trace.view != View::Whole || !self.is_of(&trace, Parameter::is_list) {
            return None;
        }

        // Where every subset is tried, so is every element.
        let list = trace.seen_as(View::Items);
        if self.is_all_subsets(&list) {
            return Some(Effect::Marked(list));
        }
        Some(Effect::MarkedThroughout(list))
    }

    fn length(&self, value: &Value) -> Option<Effect> {
        let Some(trace) = self.feed.trace(value) else { return Some(Effect::Settled) };

        let is_list = trace.view == View::Items && value.as_str().is_none();
        if is_list && self.is_all_subsets(&trace) {
            return Some(Effect::Unmarked);
        }
        if !is_list && self.as_text(value).is_none() {
            return None;
        }
        Some(Effect::Marked(trace.seen_as(View::Length)))
    }

    fn contains(&self, list: &Value, wanted: &Value) -> Option<Effect> {
        let mut unsettled = Vec::new();
        match self.feed.trace(list) {
            Some(trace) if trace.view != View::Items => return None,
            Some(trace) if !self.is_all_subsets(&trace) => {
                if wanted.has_input() {
                    return None;
                }
                self.hint(&trace, &Hint::Member(public_text(wanted)?));
            }
            _ => {}
        }

        for item in items(list) {
            unsettled.extend(self.compare(item, wanted));
        }
        Some(Effect::computed_from(unsettled))
    }

    fn quantify(&self, list: &Value) -> Option<Effect> {
        if self.view(list).is_some_and(|view| view != View::Items) {
            return None;
        }
        Some(Effect::computed_from(items(list).iter().flat_map(|item| self.condition(item))))
    }

    /// An element of a list parameter is taken not to be empty.
    fn test_empty(&self, values: &[&Value]) -> Vec<InputId> {
        let tested = values.iter().filter(|value| self.view(value) != Some(View::Items));
        tested.flat_map(|value| self.test(value, &"".into())).collect()
    }

    /// The elements of a list parameter are taken to differ from all others.
    fn test_duplicates(&self, list: &Value) -> Vec<InputId> {
        let items = items(list);
        if items.len() > limits::TRIED_LIST_LENGTH {
            return self.sources_where(&items, |trace| trace.view != View::Items);
        }

        let mut unsettled = Vec::new();
        for (index, item) in items.iter().enumerate() {
            for earlier in &items[..index] {
                if ![item, earlier].iter().any(|one| self.view(one) == Some(View::Items)) {
                    unsettled.extend(self.compare(item, earlier));
                }
            }
        }
        unsettled
    }

    /// For a function whose result has no order of its own.
    fn unordered(&self, name: &str, lists: &[&Value]) -> Option<Effect> {
        let is_plain = |list: &&Value| items(list).iter().all(|item| !item.has_input());
        let mut traces = lists.iter().filter_map(|list| self.feed.trace(list));
        if lists.iter().all(is_plain)
            && traces.all(|trace| trace.view == View::Items && self.is_all_subsets(&trace))
        {
            return Some(Effect::Unmarked);
        }
        if let ("toset", [list]) = (name, lists) {
            return self.rearrange(lists, self.test_duplicates(list));
        }

        // The others compare the elements of one list with those of the rest.
        if !self.sources_where(lists, |trace| trace.view != View::Items).is_empty() {
            return None;
        }
        let trace = Trace { view: View::Items, sources: self.sources(lists).into() };
        for list in lists.iter().filter(|list| !list.has_input()) {
            for item in items(list) {
                self.hint(&trace, &Hint::Member(public_text(item)?));
            }
        }
        Some(Effect::MarkedThroughout(trace))
    }

    /// For a function that moves the elements of `collections` into one. `unsettled` is what its
    /// own tests on them came to.
    fn rearrange(&self, collections: &[&Value], unsettled: Vec<InputId>) -> Option<Effect> {
        if !unsettled.is_empty() {
            return None;
        }

        let mut sources = BTreeSet::new();
        for trace in collections.iter().filter_map(|collection| self.feed.trace(collection)) {
            if trace.view != View::Items {
                return None;
            }
            sources.extend(trace.sources.iter());
        }

        if sources.is_empty() {
            return Some(Effect::Settled);
        }
        Some(Effect::Marked(Trace { view: View::Items, sources: sources.into_iter().collect() }))
    }
}

fn items(list: &Value) -> Vec<&Value> {
    list.as_items().into_iter().flatten().collect()
}

/// A list, and the lists in it at any depth that have a mark somewhere.
fn nested_lists(list: &Value) -> Vec<&Value> {
    let mut lists = vec![list];
    let mut next = 0;
    while let Some(&outer) = lists.get(next) {
        lists.extend(
            items(outer).into_iter().filter(|item| is_collection(item) && item.has_input()),
        );
        next += 1;
    }
    lists
}
