//! What to say of a selector that selects nothing, and what to write in its place.

use std::ops::Range;

use super::select::Selecting;
use super::selector_fix::replace_in_selector;
use super::{Selector, selector_help};
use crate::coder::SCRIPT;
use crate::diagnostic::{Code, Diagnostic, Fix, Label, Near, Touches, nearest, words};
use crate::eval::{Expansion, Kind, Repetition};
use crate::source::Span;
use crate::terraform::{Declaration, Key, Mode, Module};

/// How many keys, and how many called modules, are searched for what was meant.
const MOST_KEYS: usize = 200;
const MOST_CALLS: usize = 100;

impl Selecting<'_> {
    pub fn undeclared(&self, module: &Module, selector: &Selector) -> Diagnostic {
        let kind = selector.kind();
        let names = module.names(selector.mode, kind);
        // A block's label may be any string, and a selector has room only for a name.
        let near = names.nearest(selector.name).filter(|near| Selector::is_name(&near.name));

        let place = if self.rule.module.parent.is_some() { "module" } else { "template" };
        let address = selector.address();
        let message = format!("`{}` is not declared in this {place}", words::clip(&address));
        if let Some((moved, to)) = self.moved(module, selector) {
            let near = Near { name: moved.name.clone(), is_clear: true, is_alone: true };
            let help = format!(
                "a `moved` block renames it to {}, and selectors do not follow it",
                moved.address
            );
            return self
                .fault(Code::UnknownSelector, message, selector.name_range.clone(), Some(&near))
                .help(help)
                .labels([Label::declaration(moved.block.header)])
                .related(to, "moved here");
        }

        let mut fault =
            self.fault(Code::UnknownSelector, message, selector.name_range.clone(), near.as_ref());
        // One string that is split into selectors may have several faults.
        if fault.span == self.written.span {
            fault.subject = fault.fix.as_ref().map(|fix| fix.edits[0].span);
        }

        let other_kind = if selector.mode == Mode::Module { SCRIPT } else { "module" };
        let other = format!("{other_kind}.{}", selector.name);
        if module.declarations.contains_key(&other) {
            fault.fix = None;
            if near.is_none() && selector.key == Key::None {
                fault.fix = self.rewrite(0..self.text().len(), &other);
            }
            return suggest(fault, module, &other);
        }

        if let Some(call) = self.call_beside(&address) {
            return fault.fix(None).help(self.rule_for_the_caller(call));
        }
        if let Some(near) = near {
            return suggest(fault, module, &format!("{kind}.{}", near.name));
        }
        if let Some(child) = self.child_that_declares(module, &address) {
            return fault.help(format!(
                "it is inside module.{child}, which a rule here can only select whole: \
                 \"module.{child}\""
            ));
        }
        if let Some(help) = selector_help::for_script_of_agent(selector.name) {
            return fault.help(help);
        }

        if names.names().is_empty() {
            return fault.help(format!("this {place} has no `{kind}` block"));
        }
        let all = words::some_of(names.names().iter().map(|name| format!("{kind}.{name}")));
        fault.help(format!("this {place} has {all}"))
    }

    pub fn no_such_instance(
        &self,
        selector: &Selector,
        declaration: &Declaration,
        expansion: &Expansion,
    ) -> Diagnostic {
        let address = &declaration.address;
        let near = nearest_key(&selector.key, expansion);
        let help = instance_help(address, &selector.key, expansion, near.as_ref());

        let quotes = usize::from(matches!(selector.key, Key::Name(_)));
        let part = selector.key_range.start + quotes..selector.key_range.end - quotes;
        // A key that needs escapes cannot be written in as it is.
        let near = near.filter(|near| words::quote(&near.name).len() == near.name.len() + 2);
        let key = words::clip(&selector.key.to_string());
        let message = format!("{address} has no instance {key}");
        let fault = self.fault(Code::UnknownInstance, message, part, near.as_ref()).help(help);

        let Some(repetition) = declaration.value("count").or(declaration.value("for_each")) else {
            return fault.related(declaration.block.header, "declared here");
        };
        if expansion.unknown.is_some() {
            return fault.related(repetition.span, "repeated here");
        }
        let instances = words::count(expansion.instances.len(), "instance");
        fault.related(repetition.span, format!("this gives {instances}"))
    }

    pub fn invalid(&self, module: &Module) -> Diagnostic {
        let end = self.text().len();
        let span = self.written.span;
        let message = format!("{} is not a selector", self.written.value.describe());
        let fault = Diagnostic::new(Code::InvalidSelector, span, message);

        if let Some(selector) = self.text().strip_suffix(".id")
            && Selector::parse(selector, span).is_some_and(|parsed| parsed.mode == Mode::Resource)
            && !self.written.value.is_secret
        {
            let sources = self.build.template.sources();
            let fix = replace_in_selector(sources, self.written, selector.len()..end, "");
            let fix = fix.map(|fix| fix.touching(Touches::Form));
            return fault.help(format!("write {}", words::quote(&words::clip(selector)))).fix(fix);
        }
        fault.help(selector_help::for_invalid(module, &words::clip(self.text().trim()), span))
    }

    /// Starts a finding about one part of the selector, where that part was written, with the fix
    /// for `near`.
    fn fault(
        &self,
        code: Code,
        message: String,
        part: Range<usize>,
        near: Option<&Near>,
    ) -> Diagnostic {
        let span = self.literal_of(&part).unwrap_or(self.written.span);
        let alone = near.filter(|near| near.is_alone);
        let fix = alone.and_then(|near| Some(self.rewrite(part, &near.name)?.guessing(near)));
        Diagnostic::new(code, span, message).fix(fix)
    }

    /// A name that was put in from a literal elsewhere is to be changed there.
    pub fn literal_of(&self, part: &Range<usize>) -> Option<Span> {
        let Kind::String(text) = &self.written.value.kind else { return None };
        let sources = self.build.template.sources();
        let wrong = &self.text()[part.clone()];

        let mark = text.marks.iter().find(|mark| {
            mark.is_inserted
                && mark.range.start <= part.start
                && part.end <= mark.range.end
                && mark.span.range().len() <= self.text().len() + 2
                && sources.text(mark.span).trim_matches(['"', '\'']) == wrong
        })?;
        Some(mark.span)
    }

    /// Puts `right` in place of a part of the selector. If the rule has the result already,
    /// something else was meant.
    fn rewrite(&self, part: Range<usize>, right: &str) -> Option<Fix> {
        let result = [&self.text()[..part.start], right, &self.text()[part.end..]].concat();
        let texts = self.texts.get_or_init(|| {
            let all = self.rule.run.selectors.iter().chain(&self.rule.after.selectors);
            all.filter_map(|written| written.value.as_str()).map(str::to_owned).collect()
        });
        if texts.contains(&result) {
            return None;
        }
        replace_in_selector(self.build.template.sources(), self.written, part, right)
    }

    /// The block of the same kind that the selected one was renamed to.
    fn moved<'m>(
        &self,
        module: &'m Module,
        selector: &Selector,
    ) -> Option<(&'m Declaration, Span)> {
        self.build.evaluator.charge(module.moves.len(), self.written.span).ok()?;
        let (moved, to) = module.moved_to(&selector.address())?;
        moved.is(selector.mode, selector.kind()).then_some((moved, to))
    }

    /// The call that leads here from the nearest module above that declares the address.
    fn call_beside(&self, address: &str) -> Option<&Declaration> {
        let mut modules =
            std::iter::successors(Some(&self.rule.module), |module| module.parent.as_ref());
        let called = modules.find(|module| {
            let caller =
                module.parent.as_ref().and_then(|caller| self.build.evaluator.module_of(caller));
            caller.is_some_and(|caller| caller.declarations.contains_key(address))
        });
        called?.declaration.as_deref()
    }

    fn rule_for_the_caller(&self, call: &Declaration) -> String {
        let mut sides = [words::quote(&call.address), words::quote(&words::clip(self.text()))];
        if std::ptr::eq(self.side, &self.rule.run) {
            sides.reverse();
        }
        let [run, after] = sides;
        format!(
            "a rule sees only its own module; in the module that declares this, write a rule with \
             `run = [{run}]` and `after = [{after}]`"
        )
    }

    /// The name of a call whose module declares the address.
    fn child_that_declares<'m>(&self, module: &'m Module, address: &str) -> Option<&'m String> {
        let tree = self.build.template.tree();
        let node = tree.node(self.rule.module.node);
        module.names(Mode::Module, "module").names().iter().take(MOST_CALLS).find(|name| {
            let child = node.child(name).and_then(|child| tree.node(child).module());
            child.is_some_and(|child| child.declarations.contains_key(address))
        })
    }
}

fn suggest(fault: Diagnostic, module: &Module, address: &str) -> Diagnostic {
    let declaration = module.declarations.get(address);
    let label = declaration.map(|found| Label::declaration(found.block.header));
    fault.help(format!("did you mean \"{address}\"?")).labels(label)
}

fn nearest_key(wrong: &Key, expansion: &Expansion) -> Option<Near> {
    let keys =
        expansion.instances.iter().take(MOST_KEYS).filter_map(|instance| instance.key.name());
    let mut near = nearest(wrong.name()?, keys)?;

    // A key that was not looked at may be as close.
    if expansion.instances.len() > MOST_KEYS {
        near.is_alone = false;
    }
    Some(near)
}

fn instance_help(address: &str, key: &Key, expansion: &Expansion, near: Option<&Near>) -> String {
    let instances = &expansion.instances;
    match (expansion.repetition, key) {
        (Repetition::Single, _) => {
            format!("it has neither `count` nor `for_each`; write \"{address}\"")
        }
        (Repetition::Count, Key::Name(_)) => {
            format!(
                "it has `count`, so its keys are numbers without quotes, as in \"{address}[0]\""
            )
        }
        (Repetition::ForEach, Key::Index(_)) if expansion.unknown.is_some() => {
            "it has `for_each`, so its keys are strings".into()
        }
        _ if instances.is_empty() => {
            format!(
                "write \"{address}\", which selects however many instances there are, even none"
            )
        }
        (Repetition::Count, _) => {
            let last = instances.len() - 1;
            format!("its last index is {last}; \"{address}\" selects every instance")
        }
        _ => {
            let keys = instances.iter().map(|instance| instance.key.name().unwrap_or_default());
            let all = words::some_of(keys.map(|key| words::quote(&words::clip(key))));
            match near {
                Some(near) => {
                    format!("did you mean {}? its keys are {all}", words::quote(&near.name))
                }
                None => format!("its keys are {all}"),
            }
        }
    }
}
