//! What to say of a selector that selects nothing, and what to write in its place.

use std::ops::Range;

use super::Selector;
use super::select::Selecting;
use super::selector_fix::replace_in_selector;
use crate::coder::SCRIPT;
use crate::diagnostic::{Code, Diagnostic, Fix, Label, Near, nearest, words};
use crate::eval::{Expansion, Kind, Repetition};
use crate::terraform::{Declaration, Key, Mode, Module};

impl Selecting<'_> {
    /// Starts a finding about one part of the selector, where that part was written, with the fix for `near`.
    fn fault(
        &self,
        code: Code,
        message: String,
        part: Range<usize>,
        near: Option<&Near>,
    ) -> Diagnostic {
        let (text, sources) = (self.text(), self.build.template.sources());
        let wrong = &text[part.clone()];
        let marks =
            if let Kind::String(text) = &self.written.value.kind { &text.marks[..] } else { &[] };
        // A name that was put in from a literal elsewhere is to be changed there.
        let inserted = marks.iter().filter(|mark| {
            mark.is_inserted && mark.range.start <= part.start && part.end <= mark.range.end
        });
        let literal = inserted.map(|mark| mark.span).find(|&span| {
            span.range().len() <= text.len() + 2
                && sources.text(span).trim_matches(['"', '\'']) == wrong
        });
        let span = literal.unwrap_or(self.written.span);
        let fix = near.filter(|near| near.is_clear).and_then(|near| self.rewrite(part, &near.name));
        Diagnostic::new(code, span, message).fix(fix)
    }

    /// Puts `right` in place of a part of the selector. If the rule has the result already, something else was meant.
    fn rewrite(&self, part: Range<usize>, right: &str) -> Option<Fix> {
        let result = [&self.text()[..part.start], right, &self.text()[part.end..]].concat();
        let mut others = self.rule.run.selectors.iter().chain(&self.rule.after.selectors);
        replace_in_selector(self.build.template.sources(), self.written, part, right)
            .filter(|_| others.all(|other| other.value.as_str() != Some(&result)))
    }

    pub fn undeclared(&self, module: &Module, selector: &Selector) -> Diagnostic {
        let (kind, names) = (selector.kind(), module.names(selector.mode, selector.kind()));
        // A block's label may be any string, and a selector has room only for a name.
        let near = names.nearest(selector.name).filter(|near| Selector::is_name(&near.name));
        let place = if self.rule.module.parent.is_some() { "module" } else { "template" };
        let message =
            format!("`{}` is not declared in this {place}", words::clip(&selector.address()));
        let mut fault =
            self.fault(Code::UnknownSelector, message, selector.name_range.clone(), near.as_ref());
        // One string that is split into selectors may have several faults.
        fault.subject = fault
            .fix
            .as_ref()
            .map(|fix| fix.edits[0].span)
            .filter(|_| fault.span == self.written.span);
        let other =
            [if selector.mode == Mode::Module { SCRIPT } else { "module" }, ".", selector.name]
                .concat();
        let declared_here = |fault: Diagnostic, address: &str| {
            fault.labels(
                module
                    .declarations
                    .get(address)
                    .map(|found| Label::declaration(found.block.header)),
            )
        };
        let mut above = std::iter::successors(self.rule.module.parent.as_ref(), |instance| {
            instance.parent.as_ref()
        });
        if module.declarations.contains_key(&other) {
            let is_clear = near.is_none() && selector.key == Key::None;
            let fix = is_clear.then(|| self.rewrite(0..self.text().len(), &other)).flatten();
            return declared_here(
                fault.help(format!("did you mean \"{other}\"?")).fix(fix),
                &other,
            );
        }
        if above.any(|caller| {
            self.build
                .evaluator
                .module_of(caller)
                .is_some_and(|caller| caller.declarations.contains_key(&selector.address()))
        }) {
            return fault
                .fix(None)
                .help("a rule sees only its own module; move it to the module that declares this");
        }
        if let Some(near) = near {
            let address = format!("{kind}.{}", near.name);
            return declared_here(fault.help(format!("did you mean \"{address}\"?")), &address);
        }
        let node = self.build.template.tree().node(self.rule.module.node);
        let has_it = |name: &&String| {
            let child =
                node.child(name).and_then(|child| self.build.template.tree().node(child).module());
            child.is_some_and(|child| child.declarations.contains_key(&selector.address()))
        };
        fault.help(match module.names(Mode::Module, "module").names().iter().take(100).find(has_it) {
            Some(child) => {
                format!("it is inside module.{child}, which a rule here can only select whole: \"module.{child}\"")
            }
            None if names.names().is_empty() => format!("this {place} has no `{kind}` block"),
            None => format!(
                "this {place} has {}",
                words::some_of(names.names().iter().map(|name| format!("{kind}.{name}")))
            ),
        })
    }

    pub fn no_such_instance(
        &self,
        selector: &Selector,
        declaration: &Declaration,
        expansion: &Expansion,
    ) -> Diagnostic {
        let address = &declaration.address;
        let keys = || expansion.instances.iter().map(|instance| &instance.key);
        let mut near = None;
        let help = match (expansion.repetition, &selector.key) {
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
            _ if expansion.instances.is_empty() => {
                format!(
                    "write \"{address}\", which selects however many instances there are, even none"
                )
            }
            (Repetition::Count, _) => {
                format!(
                    "its last index is {}; \"{address}\" selects every instance",
                    expansion.instances.len() - 1
                )
            }
            (_, key) => {
                if let Key::Name(wrong) = key {
                    near = nearest(wrong, keys().take(200).filter_map(Key::name)).map(|near| {
                        Near { is_clear: near.is_clear && keys().len() <= 200, ..near }
                    });
                }
                let all = words::some_of(
                    keys().map(|key| words::quote(&words::clip(key.name().unwrap_or_default()))),
                );
                near.as_ref().map_or(String::new(), |near| {
                    format!("did you mean {}? ", words::quote(&near.name))
                }) + &format!("its keys are {all}")
            }
        };
        let quotes = usize::from(matches!(selector.key, Key::Name(_)));
        let part = selector.key_range.start + quotes..selector.key_range.end - quotes;
        let near = near.filter(|near| words::quote(&near.name).len() == near.name.len() + 2);
        let fault = self.fault(
            Code::UnknownInstance,
            format!("{address} has no instance {}", words::clip(&selector.key.to_string())),
            part,
            near.as_ref(),
        );
        let repeated = declaration.value("count").or(declaration.value("for_each"));
        let gives = if expansion.unknown.is_some() {
            "repeated here".into()
        } else {
            format!("this gives {}", words::count(expansion.instances.len(), "instance"))
        };
        fault.help(help).labels([repeated
            .map_or(Label::new(declaration.block.header, "declared here"), |expr| {
                Label::new(expr.span, gives)
            })])
    }

    pub fn invalid(&self, module: &Module) -> Diagnostic {
        let text = self.text().trim();
        let fault = Diagnostic::new(
            Code::InvalidSelector,
            self.written.span,
            format!("{} is not a selector", self.written.value.describe()),
        );
        let without_id = self.text().strip_suffix(".id").filter(|rest| {
            let is_a_script = Selector::parse(rest, self.written.span)
                .is_some_and(|it| it.mode == Mode::Resource);
            is_a_script && !self.written.value.is_secret
        });
        if let Some(selector) = without_id {
            let fix = replace_in_selector(
                self.build.template.sources(),
                self.written,
                selector.len()..self.text().len(),
                "",
            );
            return fault.help(format!("write {}", words::quote(&words::clip(selector)))).fix(fix);
        }
        let words: Vec<&str> =
            text.split(['.', '[', ']']).filter(|word| !word.is_empty()).take(8).collect();
        let declared =
            |address: String| module.declarations.contains_key(&address).then_some(address);
        let script = words.iter().find_map(|word| declared(format!("{SCRIPT}.{word}")));
        let call = words.iter().find_map(|word| declared(format!("module.{word}")));
        let help = match (&words[..], script, call) {
            (["module", _, _, ..], _, Some(call)) => {
                format!("a module is selected whole, with all its instances and scripts: \"{call}\"")
            }
            ([SCRIPT, _, "*"] | [SCRIPT, _, "*", "id"], Some(script), _) => {
                format!("\"{script}\" selects every instance")
            }
            ([SCRIPT, _, key], Some(script), _) if !key.contains(['"', '\'', ' ', '-']) => {
                let key = key.parse().map_or_else(|_| Key::Name((*key).into()), Key::Index);
                format!("an instance is written {}", words::quote(&format!("{script}{key}")))
            }
            (_, Some(address), _) | (_, _, Some(address)) => format!("did you mean \"{address}\"?"),
            _ => r#"write "coder_script.NAME", "coder_script.NAME[0]", "coder_script.NAME[\"key\"]" or "module.NAME""#
                .into(),
        };
        fault.help(help)
    }
}
