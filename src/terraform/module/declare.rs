//! Adds the blocks of a file to its module.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Declaration, Module, Variable, address, escaping, header, nested_kind};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::source::Span;
use crate::syntax::{Attribute, Block, Body};
use crate::terraform::Mode;

impl Module {
    /// Adds a file's blocks. All ordinary files come before the first override file.
    pub fn add(&mut self, body: Body, overrides: bool) {
        for block in body.blocks {
            self.add_block(block, overrides);
        }
    }

    fn add_block(&mut self, mut block: Block, overrides: bool) {
        if let Some(fault) = header::fault(&block) {
            self.refuse_header(block, fault, overrides);
            return;
        }

        let mut labels = std::mem::take(&mut block.labels);
        let name = labels.pop().unwrap_or_default();
        match block.kind.as_str() {
            "resource" | "data" | "module" => {
                let mode = match block.kind.as_str() {
                    "resource" => Mode::Resource,
                    "data" => Mode::Data,
                    _ => Mode::Module,
                };
                let kind = labels.pop().unwrap_or_else(|| "module".into());
                self.declare(Declaration::new(mode, kind, name, block), overrides);
            }
            "variable" => self.add_variable(name, block, overrides),
            "output" => self.add_output(name, block, overrides),
            "locals" => {
                for local in block.body.attributes {
                    self.add_local(local, overrides);
                }
            }
            "check" => self.add_check(block.body, overrides),
            "import" => self.imports.extend(block.body.value("to").cloned()),
            "moved" => {
                if let [Some(from), Some(to)] = ["from", "to"].map(|name| block.body.value(name)) {
                    self.moves.push([from.clone(), to.clone()]);
                }
            }
            "terraform" => self.add_requirements(block.body),
            "provider" => {
                if let Some(version) = block.body.value("version") {
                    self.provider_versions.insert(name, version.clone());
                }
            }
            kind if header::TOP_LEVEL_KINDS.contains(&kind) => {}
            kind => {
                labels.push(name);
                let stray = Declaration::new(Mode::Resource, kind.into(), labels.join("."), block);
                self.strays.push(Arc::new(stray));
            }
        }
    }

    /// A block that ordering is made of is reported at once. Any other waits until it is read.
    fn refuse_header(&mut self, block: Block, fault: Diagnostic, overrides: bool) {
        if header::concerns_ordering(&block) {
            self.problems.push(fault);
            if header::lacks_selectable_name(&block) {
                self.add_unseen_part();
                self.has_unread_override |= overrides;
            }
            self.add_broken("", Some(block), overrides);
            return;
        }

        let addresses = match (block.kind.as_str(), &block.labels[..]) {
            ("locals", _) => {
                block.body.attributes.iter().map(|local| address("local", &local.name)).collect()
            }
            ("variable", [name, ..]) => vec![address("var", name)],
            ("output", [name, ..]) => vec![address("output", name)],
            ("resource", [kind, name, ..]) => vec![address(kind, name)],
            ("data", [kind, name, ..]) => vec![address("data", &address(kind, name))],
            _ => Vec::new(),
        };
        for address in addresses {
            self.refuse(address, fault.clone());
        }
    }

    fn declare(&mut self, mut declaration: Declaration, overrides: bool) {
        let address = declaration.address.clone();
        let header = declaration.block.header;
        if let Err(fault) = escaping::lift(&mut declaration.block.body, declaration.mode) {
            self.refuse(address.clone(), fault);
        }

        match self.declarations.get_mut(&address) {
            Some(base) if overrides => {
                let depends_on = declaration.block.body.attribute("depends_on");
                let depends_on = depends_on.map(|argument| argument.name_span);
                let base = Arc::make_mut(base);
                merge(&mut base.block.body, declaration.block.body);
                base.is_overridden = true;
                if let Some(span) = depends_on {
                    self.refuse(address, invalid(span, "`depends_on` cannot be overridden"));
                }
            }
            Some(first) => {
                let first = first.block.header;
                self.duplicates.push((address.clone(), header));
                self.refuse_second(address, first, header);
            }
            None => {
                if !overrides || self.admit_without_base(&address, header) {
                    self.declarations.insert(address, Arc::new(declaration));
                }
            }
        }
    }

    fn add_variable(&mut self, name: String, block: Block, overrides: bool) {
        match self.variables.get_mut(&name) {
            Some(base) if overrides => merge(&mut base.block.body, block.body),
            Some(first) => {
                let header = first.block.header;
                let second = Variable { name, block };
                self.refuse_second(address("var", &second.name), header, second.block.header);
                // Whichever of them is meant, its value may be a secret.
                if second.is_sensitive() {
                    self.variables.insert(second.name.clone(), second);
                }
            }
            None => {
                if !overrides || self.admit_without_base(&address("var", &name), block.header) {
                    self.variables.insert(name.clone(), Variable { name, block });
                }
            }
        }
    }

    fn add_output(&mut self, name: String, block: Block, overrides: bool) {
        match self.outputs.get_mut(&name) {
            Some(base) if overrides => merge(&mut base.body, block.body),
            Some(first) => {
                let first = first.header;
                self.refuse_second(address("output", &name), first, block.header);
            }
            None => {
                if !overrides || self.admit_without_base(&address("output", &name), block.header) {
                    self.outputs.insert(name, block);
                }
            }
        }
    }

    fn add_local(&mut self, local: Attribute, overrides: bool) {
        let name = &local.name;
        let span = local.name_span;
        match self.locals.get_mut(name) {
            Some(base) if overrides => *base = local,
            Some(first) => {
                let first = first.name_span;
                self.refuse_second(address("local", name), first, span);
            }
            None => {
                if !overrides || self.admit_without_base(&address("local", name), span) {
                    self.locals.insert(name.clone(), local);
                }
            }
        }
    }

    /// The data source of a `check` block is planned like any other.
    fn add_check(&mut self, body: Body, overrides: bool) {
        let sources = body.blocks.into_iter().filter(|block| block.kind == "data");
        for (index, source) in sources.enumerate() {
            let address = address("data", &source.labels.join("."));
            if index > 0 {
                let message = "a `check` block can hold only one data source";
                self.refuse(address.clone(), invalid(source.header, message));
            }
            for name in ["count", "for_each"] {
                if let Some(argument) = source.body.attribute(name) {
                    let message = format!("a data source in a `check` block cannot have `{name}`");
                    self.refuse(address.clone(), invalid(argument.name_span, message));
                }
            }

            self.add_block(source, overrides);
            if let Some(declared) = self.declarations.get_mut(&address) {
                Arc::make_mut(declared).is_in_check = true;
            }
        }
    }

    fn add_requirements(&mut self, body: Body) {
        for list in body.blocks.into_iter().filter(|block| block.kind == "required_providers") {
            for provider in list.body.attributes {
                self.providers.insert(provider.name.clone(), provider);
            }
        }
    }

    /// Refuses an override that has nothing to override, and says whether to declare it all the
    /// same. If its base may be in a part that was not read, it is only a piece, and is left out.
    fn admit_without_base(&mut self, address: &str, span: Span) -> bool {
        if self.may_declare(address) {
            return false;
        }

        let message = format!("there is no {} for this file to override", words::clip(address));
        let help = "declare it in a file whose name does not end in `override.tf`";
        self.refuse(address.into(), invalid(span, message).help(help));
        true
    }

    fn refuse_second(&mut self, address: String, first: Span, second: Span) {
        let fault = invalid(second, format!("{} is declared twice", words::clip(&address)))
            .help("rename or remove one of them")
            .related(first, "first declared here");
        self.refuse(address, fault);
    }

    fn refuse(&mut self, address: String, fault: Diagnostic) {
        self.refusals.entry(address).or_default().push(fault);
    }
}

fn invalid(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidExpression, span, message)
}

/// An overriding argument replaces its namesake, and an overriding block replaces all of its kind.
fn merge(base: &mut Body, overriding: Body) {
    let names: FxHashSet<&str> = overriding.attributes.iter().map(|new| &*new.name).collect();
    let kinds: FxHashSet<&str> = overriding.blocks.iter().map(nested_kind).collect();
    base.attributes.retain(|old| !names.contains(&*old.name));
    base.blocks.retain(|old| !kinds.contains(nested_kind(old)));

    base.attributes.extend(overriding.attributes);
    base.blocks.extend(overriding.blocks);
}
