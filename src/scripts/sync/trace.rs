//! Which arguments could hold sync calls, from following references alone. The others are not
//! evaluated.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Role;
use super::mentions_sync;
use crate::coder::{SCRIPT, Template};
use crate::source::{ReadError, SourceFile, Span, relative};
use crate::syntax::{Attribute, Body, Call, Expr, ExprKind, Part, Reference};
use crate::terraform::{Declaration, Given, Mode, Module, NodeId, Tree};

/// An argument whose value is, or may be, script text.
pub struct Slot {
    pub node: NodeId,
    pub declaration: Arc<Declaration>,
    pub argument: String,
    pub role: Role,
    /// Text that mentions sync may reach it.
    pub is_traced: bool,
    /// Such text may reach it as Base64.
    pub is_encoded: bool,
    /// It is a hook of a catalogued module, so it is read as part of the script that runs it.
    pub is_known_hook: bool,
}

pub fn slots(template: &Template) -> Vec<Slot> {
    let mut tracer = Tracer::new(template, true);
    let mut slots = Vec::new();

    for (node, module) in template.tree().modules() {
        for declaration in module.declarations.values() {
            for Attribute { name, value, .. } in &declaration.block.body.attributes {
                let Some(role) = role(declaration, name) else { continue };
                let mentions = tracer.trace(node, value);

                if mentions.any() || role != Role::Input || name.ends_with("script") {
                    slots.push(Slot {
                        node,
                        declaration: declaration.clone(),
                        argument: name.clone(),
                        role,
                        is_traced: mentions.any(),
                        is_encoded: mentions.encoded,
                        is_known_hook: role == Role::Input
                            && is_known_hook(template.tree(), node, declaration, name),
                    });
                }
            }
        }
    }
    slots
}

fn role(declaration: &Declaration, argument: &str) -> Option<Role> {
    match (declaration.mode, declaration.kind.as_str(), argument) {
        (Mode::Resource, SCRIPT, "script") => Some(Role::Script),
        (Mode::Resource, "coder_agent", "startup_script") => Some(Role::Startup),
        (Mode::Resource, "coder_agent", "shutdown_script") => Some(Role::Shutdown),
        (Mode::Module, ..) if !is_meta_argument(argument) => Some(Role::Input),
        _ => None,
    }
}

/// The catalogue lists an input whose name ends in `script` only if a script runs it.
fn is_known_hook(tree: &Tree, caller: NodeId, call: &Declaration, input: &str) -> bool {
    let Some(callee) = tree.node(caller).child(&call.name).map(|id| tree.node(id)) else {
        return false;
    };
    callee.provenance.is_catalogued
        && input.ends_with("script")
        && callee.module().is_some_and(|module| module.variables.contains_key(input))
}

pub fn is_meta_argument(name: &str) -> bool {
    matches!(name, "source" | "version" | "count" | "for_each" | "depends_on" | "providers")
}

/// An argument of a resource that is no script, and that is given sync calls.
pub fn elsewhere(template: &Template) -> Option<Span> {
    let mut tracer = Tracer::new(template, false);
    let is_skipped =
        |name: &str| matches!(name, "depends_on" | "startup_script" | "shutdown_script");

    for (node, module) in template.tree().modules() {
        let others = module
            .declarations
            .values()
            .filter(|it| it.mode == Mode::Resource && it.kind != SCRIPT);
        let mut bodies: Vec<&Body> = others.map(|resource| &resource.block.body).collect();

        while let Some(body) = bodies.pop() {
            bodies.extend(body.blocks.iter().map(|block| &block.body));
            for attribute in body.attributes.iter().filter(|it| !is_skipped(&it.name)) {
                if tracer.trace(node, &attribute.value).any() {
                    return Some(attribute.value.span);
                }
            }
        }
    }
    None
}

/// How text that mentions sync may reach an argument.
#[derive(Clone, Copy, Default)]
struct Mentions {
    plain: bool,
    encoded: bool,
}

impl Mentions {
    fn any(self) -> bool {
        self.plain || self.encoded
    }
}

/// An expression whose text may become part of the argument.
#[derive(Clone, Copy)]
struct Item<'t> {
    node: NodeId,
    expr: &'t Expr,
    is_encoded: bool,
}

struct Tracer<'t> {
    template: &'t Template<'t>,
    pending: Vec<Item<'t>>,
    /// What references have led to. It stays from one trace to the next until something is found.
    seen: FxHashSet<(NodeId, Span, bool)>,
    found: Mentions,
    /// The bare word `sync`, and a file that we cannot name, count as mentions.
    is_wary: bool,
}

impl<'t> Tracer<'t> {
    fn new(template: &'t Template<'t>, is_wary: bool) -> Self {
        Self {
            template,
            pending: Vec::new(),
            seen: FxHashSet::default(),
            found: Mentions::default(),
            is_wary,
        }
    }

    fn trace(&mut self, node: NodeId, expr: &'t Expr) -> Mentions {
        self.pending.push(Item { node, expr, is_encoded: false });
        while let Some(item) = self.pending.pop() {
            self.visit(item);
        }

        if self.found.any() {
            self.seen.clear();
        }
        std::mem::take(&mut self.found)
    }

    fn push(&mut self, from: Item<'t>, exprs: impl IntoIterator<Item = &'t Expr>) {
        self.pending.extend(exprs.into_iter().map(|expr| Item { expr, ..from }));
    }

    fn follow(&mut self, from: Item<'t>, node: NodeId, exprs: impl IntoIterator<Item = &'t Expr>) {
        let unseen =
            exprs.into_iter().filter(|expr| self.seen.insert((node, expr.span, from.is_encoded)));
        self.pending.extend(unseen.map(|expr| Item { node, expr, ..from }));
    }

    fn note_mention(&mut self, item: Item) {
        if item.is_encoded {
            self.found.encoded = true;
        } else {
            self.found.plain = true;
        }
    }

    fn text(&mut self, item: Item, text: &str) {
        if (self.is_wary && text == "sync") || mentions_sync(text) {
            self.note_mention(item);
        }
    }

    /// Conditions and indices only choose among texts, so they are not followed.
    fn visit(&mut self, item: Item<'t>) {
        if let Some(reference) = item.expr.as_reference() {
            return self.reference(item, reference);
        }
        match &item.expr.kind {
            ExprKind::String(text) => self.text(item, text),
            ExprKind::Template(parts) => self.parts(item, parts),
            ExprKind::Tuple(items) => self.push(item, items),
            ExprKind::Object(fields) => {
                self.push(item, fields.iter().flat_map(|(key, value)| [key, value]))
            }
            ExprKind::Traversal(root, _) => self.push(item, [&**root]),
            ExprKind::Conditional(operands) => self.push(item, &operands[1..]),
            ExprKind::For(each) => {
                self.push(item, each.key.iter().chain([&each.value, &each.head.collection]))
            }
            ExprKind::Call(call) => self.call(item, call),
            _ => {}
        }
    }

    fn parts(&mut self, item: Item<'t>, parts: &'t [Part]) {
        for part in parts {
            match part {
                Part::Text(text, _) => self.text(item, text),
                Part::Value(expr) => self.push(item, [expr]),
                Part::If(_, then, otherwise) => {
                    self.parts(item, then);
                    self.parts(item, otherwise);
                }
                Part::For(head, body) => {
                    self.push(item, [&head.collection]);
                    self.parts(item, body);
                }
            }
        }
    }

    fn call(&mut self, item: Item<'t>, call: &'t Call) {
        let name = call.name.trim_start_matches("core::");
        let encodes = name.contains("base64") && name != "base64decode";
        let item = Item { is_encoded: item.is_encoded || encodes, ..item };

        if let ("file" | "filebase64" | "templatefile", Some(path)) = (name, call.arguments.first())
        {
            self.file(item, path, name == "templatefile");
        }
        self.push(item, &call.arguments);
    }

    fn file(&mut self, item: Item, path: &Expr, is_template: bool) {
        let file = self.plain_path(item.node, path).map(|path| self.template.context.file(&path));
        let is_possible = match file {
            Some(Ok(file)) => {
                mentions_sync(&file.text) || (self.is_wary && is_template && self.reads_more(&file))
            }
            Some(Err(ReadError::TooLarge)) | None => self.is_wary,
            Some(Err(_)) => false,
        };
        if is_possible {
            self.note_mention(item);
        }
    }

    /// Whether a template file reads another. Its plain text does not count, since shell has names
    /// like `fetch_to_file()`.
    fn reads_more(&self, file: &SourceFile) -> bool {
        let reads = |code: &str| code.contains("file(") || code.contains("filebase64(");
        if !reads(&file.text) {
            return false;
        }

        let has_call = |expr: &Expr| file.text.get(expr.span.range()).is_none_or(reads);
        self.template.context.template(file).is_ok_and(|parsed| match &parsed.kind {
            ExprKind::Template(parts) => any_expression(parts, &has_call),
            kind => !matches!(kind, ExprKind::String(_)),
        })
    }

    /// A path that is text and `path.module` alone.
    fn plain_path(&self, node: NodeId, path: &Expr) -> Option<PathBuf> {
        let tree = self.template.tree();
        let piece = |part: &Part| match part {
            Part::Text(text, _) => Some(text.clone()),
            Part::Value(expr) => match expr.as_reference()? {
                Reference { root: "path", steps: [step], .. }
                    if step.attribute() == Some("module") =>
                {
                    Some(relative(&tree.node(node).module()?.folder, &tree.root().folder))
                }
                _ => None,
            },
            _ => None,
        };
        let path: String = match &path.kind {
            ExprKind::Template(parts) => parts.iter().map(piece).collect::<Option<_>>()?,
            _ => path.as_str()?.into(),
        };
        if Path::new(&path).is_relative() { Some(path.into()) } else { None }
    }

    fn reference(&mut self, item: Item<'t>, reference: Reference<'t>) {
        let node = self.template.tree().node(item.node);
        let mut names = reference.steps.iter().filter_map(|step| step.attribute());
        let (Some(module), Some(name)) = (node.module(), names.next()) else { return };

        match reference.root {
            "local" => {
                self.follow(item, item.node, module.locals.get(name).map(|local| &local.value))
            }
            "var" => self.variable(item, module, name),
            "each" => {
                let holder = module
                    .declarations
                    .values()
                    .find(|block| block.block.span.contains(item.expr.span));
                self.follow(item, item.node, holder.and_then(|block| block.value("for_each")));
            }
            "module" => {
                let Some(child) = node.child(name) else { return };
                let Some(callee) = self.template.tree().node(child).module() else { return };
                let outputs = match names.find_map(|name| callee.outputs.get(name)) {
                    Some(named) => vec![named],
                    None => callee.outputs.values().collect(),
                };
                self.follow(item, child, outputs.iter().filter_map(|it| it.body.value("value")));
            }
            root => {
                let address = match root {
                    "data" => format!("data.{name}.{}", names.next().unwrap_or_default()),
                    _ => format!("{root}.{name}"),
                };
                let Some(declaration) = module.declarations.get(&address) else { return };
                match names.next() {
                    // What a provider computes may come from any argument.
                    None | Some("value" | "option" | "output") => {
                        self.body(item, &declaration.block.body)
                    }
                    Some(argument) => self.follow(item, item.node, declaration.value(argument)),
                }
            }
        }
    }

    fn variable(&mut self, item: Item<'t>, module: &'t Module, name: &str) {
        let default = module.variables.get(name).and_then(|it| it.block.body.value("default"));
        self.follow(item, item.node, default);

        match (&self.template.tree().node(item.node).caller, self.template.values.given.get(name)) {
            (Some((caller, call)), _) => self.follow(item, *caller, call.value(name)),
            (None, Some(Given::Expr(given))) => self.follow(item, item.node, [&**given]),
            (None, Some(Given::Text(given))) => self.text(item, given),
            (None, None) => {}
        }
    }

    fn body(&mut self, item: Item<'t>, body: &'t Body) {
        self.follow(item, item.node, body.attributes.iter().map(|attribute| &attribute.value));
        body.blocks.iter().for_each(|block| self.body(item, &block.body));
    }
}

fn any_expression(parts: &[Part], holds: &impl Fn(&Expr) -> bool) -> bool {
    parts.iter().any(|part| match part {
        Part::Text(..) => false,
        Part::Value(expr) => holds(expr),
        Part::If(_, then, otherwise) => {
            any_expression(then, holds) || any_expression(otherwise, holds)
        }
        Part::For(head, body) => holds(&head.collection) || any_expression(body, holds),
    })
}
