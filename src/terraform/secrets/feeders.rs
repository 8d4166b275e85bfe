//! Conceals each value that is given to a secret, and whatever that is taken from.

use std::ptr;

use rustc_hash::FxHashSet;

use crate::diagnostic::nearest;
use crate::source::{Sources, secrets};
use crate::syntax::{Attribute, Body, Expr, ExprKind, Part, Reference};
use crate::terraform::references::{Target, resolve};
use crate::terraform::{CALL_ARGUMENTS, Mode, Module, NodeId, Tree};

const TERRAFORMS_ROOTS: [&str; 7] =
    ["var", "local", "module", "data", "path", "count", "terraform"];

/// A template's inputs that pass their values on to a secret.
#[derive(Default)]
pub struct Feeders {
    pub variables: FxHashSet<String>,
    /// By their `name`.
    pub parameters: FxHashSet<String>,
}

struct Tracer<'t> {
    tree: &'t Tree,
    sources: &'t Sources,
    pending: Vec<(NodeId, &'t Expr)>,
    seen: FxHashSet<(NodeId, *const Expr)>,
    /// The modules in whose broken blocks a secret may be written.
    broken: FxHashSet<NodeId>,
    feeders: Feeders,
}

impl Feeders {
    pub fn conceal(sources: &Sources, tree: &Tree) -> Self {
        let (seen, broken, feeders) = Default::default();
        let mut tracer = Tracer { tree, sources, pending: Vec::new(), seen, broken, feeders };

        for (id, node) in tree.nodes() {
            if let Some((above, call)) = &node.caller {
                tracer.add_inputs(*above, &call.block.body, id);
            }
            for declaration in node.module().iter().flat_map(|module| module.declarations.values())
            {
                let body = &declaration.block.body;
                tracer.add_environment(id, body, declaration.is(Mode::Resource, "coder_env"));
            }
        }

        while let Some((node, value)) = tracer.pending.pop() {
            if tracer.seen.insert((node, ptr::from_ref(value))) {
                tracer.conceal_value(node, value);
            }
        }
        tracer.feeders
    }
}

impl<'t> Tracer<'t> {
    fn add_inputs(&mut self, caller: NodeId, arguments: &'t Body, callee: NodeId) {
        let callee = self.tree.node(callee);
        let module = callee.module().map(|module| &**module);
        let variables = module.iter().flat_map(|module| module.variables.values());
        let sensitive: Vec<&str> = variables
            .filter(|variable| variable.is_sensitive())
            .map(|variable| variable.name.as_str())
            .collect();

        for argument in &arguments.attributes {
            let name = argument.name.as_str();
            let is_secret = match module.and_then(|module| module.variables.get(name)) {
                Some(variable) => variable.is_sensitive() || super::is_named_secret(name),
                None if CALL_ARGUMENTS.contains(&name) => continue,
                // The catalogue leaves out most inputs, but no sensitive one.
                None if callee.provenance.is_catalogued => {
                    super::is_named_secret(name)
                        || nearest(name, sensitive.iter().copied()).is_some()
                }
                // It may be a sensitive input, misspelled.
                None => super::is_named_secret(name) || !sensitive.is_empty(),
            };

            if is_secret {
                self.pending.push((caller, &argument.value));
            } else if module.is_none_or(|module| module.may_hide_secret(name))
                && may_be_secret(argument)
            {
                self.sources.conceal(argument.value.span);
            }
        }
    }

    /// Providers take a variable as `name` and `value`, or many as a map called `env`.
    fn add_environment(&mut self, node: NodeId, body: &'t Body, is_variable: bool) {
        let is_secret = |name: &Expr| match &name.kind {
            ExprKind::Template(parts) => {
                matches!(parts.last(), Some(Part::Text(end, _)) if secrets::is_secret_name(end))
            }
            _ => name.as_str().is_some_and(secrets::is_secret_name),
        };
        if is_variable && body.value("name").is_some_and(is_secret) {
            self.pending.extend(body.value("value").map(|value| (node, value)));
        }
        if let Some(Expr { kind: ExprKind::Object(variables), .. }) = body.value("env") {
            let secret = variables.iter().filter(|(name, _)| is_secret(name));
            self.pending.extend(secret.map(|(_, value)| (node, value)));
        }

        for block in &body.blocks {
            self.add_environment(node, &block.body, block.kind == "env");
        }
    }

    /// Conditions and keys only choose a value, so they stay in sight.
    fn conceal_value(&mut self, node: NodeId, value: &'t Expr) {
        let inner: Vec<&Expr> = match &value.kind {
            ExprKind::Null | ExprKind::Bool(_) => return,
            ExprKind::String(text) | ExprKind::Number(text) | ExprKind::Name(text) => {
                secrets::remember(text);
                return self.sources.conceal(value.span);
            }
            ExprKind::Template(parts) => return self.conceal_parts(node, parts, value),
            ExprKind::Traversal(root, _) => match value.as_reference() {
                Some(reference) => return self.follow(node, reference, value),
                None => vec![root],
            },
            ExprKind::Tuple(items) => items.iter().collect(),
            ExprKind::Object(fields) => fields.iter().map(|(_, field)| field).collect(),
            ExprKind::Call(call) => {
                let takes_text = call.arguments.iter().any(|argument| argument.as_str().is_some());
                if !takes_text && value.is_written_out() {
                    // It may be text that lacks its quotes, which a note would name as a function.
                    secrets::remember(&format!("`{}()`", call.name));
                }
                call.arguments.iter().collect()
            }
            ExprKind::Conditional(operands) => operands[1..].iter().collect(),
            // Its body has names of its own, which refer to nothing outside it.
            ExprKind::For(each) => vec![&each.head.collection],
            _ => Vec::new(),
        };

        self.pending.extend(inner.into_iter().map(|part| (node, part)));
        if value.is_written_out() {
            self.sources.conceal(value.span);
        }
    }

    fn conceal_parts(&mut self, node: NodeId, parts: &'t [Part], whole: &Expr) {
        for part in parts {
            match part {
                Part::Text(_, span) => self.sources.conceal(*span),
                Part::Value(value) => self.pending.push((node, value)),
                Part::If(..) | Part::For(..) => self.sources.conceal(whole.span),
            }
        }
    }

    fn follow(&mut self, node: NodeId, reference: Reference<'t>, written: &Expr) {
        let Some(used) = resolve(self.tree, node, reference) else {
            if !TERRAFORMS_ROOTS.contains(&reference.root) {
                // It refers to nothing, so it is likely text that lacks its quotes.
                self.sources.conceal(written.span);
            }
            if let Some(module) = self.tree.node(node).module()
                && self.broken.insert(node)
            {
                conceal_faulty_lines(self.sources, module);
            }
            return;
        };

        self.pending.extend(used.sources(self.tree));
        match used.target {
            Target::Variable(variable) if node == Tree::ROOT => {
                self.feeders.variables.insert(variable.name.clone());
            }
            Target::Declaration(parameter) if parameter.is(Mode::Data, "coder_parameter") => {
                let name = parameter.value("name").and_then(Expr::as_str);
                self.feeders.parameters.extend(name.map(String::from));
                // The explorer tries each option, and a finding would name it.
                let options = parameter.block.body.blocks_of("option");
                let values = options.filter_map(|option| option.body.value("value"));
                self.pending
                    .extend(values.chain(parameter.value("default")).map(|value| (node, value)));
            }
            _ => {}
        }
    }
}

/// Whether an input of a module that we cannot see has text that is not plainly something else.
fn may_be_secret(argument: &Attribute) -> bool {
    let is_place = |text: &str| secrets::is_path(text) || text.contains("://");
    !argument.name.ends_with("script")
        && argument.value.as_str().is_some_and(|text| !is_place(text))
}

/// A name that is not declared may be in a broken block, whose error would show its line.
fn conceal_faulty_lines(sources: &Sources, module: &Module) {
    for problem in &module.problems {
        let file = sources.get(problem.span.file);
        let line = file.line_range(file.position(problem.span.start).line);
        if let Some(sign) = file.text[line.clone()].find('=') {
            sources.conceal(file.span(line.start + sign + 1..line.end));
        }
    }
}
