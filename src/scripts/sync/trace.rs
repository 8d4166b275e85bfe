//! Which arguments could hold sync calls, from following references alone. The others are not
//! evaluated.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::mentions_sync;
use crate::coder::{SCRIPT, Template};
use crate::scripts::Slot;
use crate::scripts::inventory::slots_and_inputs;
use crate::source::{ReadError, SourceFile, Span, relative};
use crate::syntax::{Body, Call, Expr, ExprKind, Part, Reference};
use crate::terraform::references::{self, Target};
use crate::terraform::{Given, Mode, NodeId, Tree};

/// Where text that mentions sync can get to.
pub struct Traced {
    pub(super) slots: Vec<TracedSlot>,
    elsewhere: OnceCell<Option<Span>>,
}

pub(super) struct TracedSlot {
    pub slot: Slot,
    /// Text that mentions sync may reach it.
    pub mentions_sync: bool,
    /// Such text may reach it as Base64.
    pub is_encoded: bool,
}

impl Traced {
    pub(super) fn of(template: &Template) -> Self {
        let mut tracer = Tracer::new(template, true);
        let mut slots = Vec::new();

        for slot in slots_and_inputs(template.tree()) {
            let module = template.tree().node(slot.node).module();
            let written = module.and_then(|module| {
                module.declarations.get(&slot.declaration.address)?.value(&slot.argument)
            });
            let mentions = written.map(|value| tracer.trace(slot.node, value)).unwrap_or_default();

            if mentions.any() || !slot.is_input() || slot.is_hook() {
                slots.push(TracedSlot {
                    mentions_sync: mentions.any(),
                    is_encoded: mentions.encoded,
                    slot,
                });
            }
        }
        Self { slots, elsewhere: OnceCell::new() }
    }

    /// Where a resource that is no script is given sync calls, as in a file to upload or an
    /// environment variable.
    pub(super) fn elsewhere(&self, template: &Template) -> Option<Span> {
        *self.elsewhere.get_or_init(|| elsewhere(template))
    }
}

/// An argument of a resource that is no script, and that is given sync calls.
fn elsewhere(template: &Template) -> Option<Span> {
    let mut tracer = Tracer::new(template, false);
    let is_skipped =
        |name: &str| matches!(name, "depends_on" | "startup_script" | "shutdown_script");

    for (node, module) in template.tree().modules() {
        let others = module
            .declarations
            .values()
            .filter(|block| block.mode == Mode::Resource && block.kind != SCRIPT);
        let mut bodies: Vec<&Body> = others.map(|resource| &resource.block.body).collect();

        while let Some(body) = bodies.pop() {
            bodies.extend(body.blocks.iter().map(|block| &block.body));
            for attribute in body.attributes.iter().filter(|written| !is_skipped(&written.name)) {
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
        let tree = self.template.tree();
        let Some(used) = references::resolve(tree, item.node, reference) else { return };
        for (node, source) in used.sources(tree) {
            self.follow(item, node, [source]);
        }

        match used.target {
            Target::Variable(variable) if item.node == Tree::ROOT => {
                match self.template.values.given.get(&variable.name) {
                    Some(Given::Expr(given)) => self.follow(item, item.node, [&**given]),
                    Some(Given::Text(given)) => self.text(item, given),
                    None => {}
                }
            }
            Target::Declaration(block) if block.mode != Mode::Module => match used.attribute() {
                // What a provider computes may come from any argument.
                None | Some("value" | "option" | "output") => self.body(item, &block.block.body),
                Some(argument) => self.follow(item, item.node, block.value(argument)),
            },
            _ => {}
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
