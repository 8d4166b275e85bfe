//! How far a fix reaches. One that edits what is not the user's is taken away, and one that changes
//! more than a rule is unsafe.

use std::cell::LazyCell;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::coder::Template;
use crate::diagnostic::{Diagnostic, Safety};
use crate::source::{FileId, Sources, Span};
use crate::syntax::{Body, Expr, is_name_character};
use crate::terraform::{Declaration, Given, Module, NodeId, Tree};
use crate::workspace::Settings;

pub fn limit_fixes(template: &Template, settings: &Settings, diagnostics: &mut [Diagnostic]) {
    let (tree, sources) = (template.tree(), template.sources());
    let private = LazyCell::new(|| private_places(tree, sources));
    let variables = LazyCell::new(|| variable_values(template, settings));

    for diagnostic in diagnostics {
        let Some(fix) = &mut diagnostic.fix else { continue };
        let mut spans = fix.edits.iter().map(|edit| edit.span);
        fix.is_in_variable = spans.clone().all(|span| variables.contain(span));

        if !spans.clone().all(|span| is_editable(sources, &settings.data_folder, span)) {
            diagnostic.fix = None;
        } else if fix.rests_on_build && diagnostic.when.is_some() {
            diagnostic.doubt_fix("the text is right in other starts");
        } else if fix.safety == Safety::Safe
            && !fix.is_only_for_rules
            && !spans.all(|span| private.contain(span))
        {
            diagnostic.doubt_fix("something other than a rule may read this value");
        }
    }
}

fn is_editable(sources: &Sources, data_folder: &Path, span: Span) -> bool {
    let file = sources.get(span.file);

    // `source = "./.terraform/modules/x"`, or a check run inside that folder, does not make a
    // download the user's.
    let holds_downloads =
        |folder: &Path| folder.ends_with(".terraform") || folder.ends_with(data_folder);
    let overlaps = |secret: &Span| secret.start < span.end && span.start < secret.end;

    !file.real.ancestors().any(holds_downloads)
        && !sources.concealed(span.file).iter().any(overlaps)
        && !file.invalid.iter().any(|at| span.range().contains(at))
}

/// Where the template's variables get their values.
fn variable_values(template: &Template, settings: &Settings) -> Places {
    let root = template.tree().root();
    let defaults = root.variables.values().filter_map(|it| it.block.body.value("default"));
    let mut spans: Vec<Span> = defaults.map(|expr| expr.span).collect();

    for (_, given) in &settings.variables {
        if let Given::Expr(expr) = given {
            spans.push(expr.span);
        }
    }
    for entry in &root.root_files {
        if let Ok(file) = template.context.reader.read_entry(entry, &template.tree().area) {
            spans.push(file.span(0..file.text.len()));
        }
    }
    Places::new(spans)
}

/// Spans by file, in order, and none inside another.
struct Places(FxHashMap<FileId, Vec<Span>>);

impl Places {
    fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut by_file: FxHashMap<FileId, Vec<Span>> = FxHashMap::default();
        for span in spans {
            by_file.entry(span.file).or_default().push(span);
        }

        for spans in by_file.values_mut() {
            spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
            spans.dedup_by(|later, kept| kept.contains(*later));
        }
        Self(by_file)
    }

    fn contain(&self, inner: Span) -> bool {
        let spans = self.0.get(&inner.file).map_or(&[][..], Vec::as_slice);
        let before = &spans[..spans.partition_point(|span| span.start <= inner.start)];
        before.last().is_some_and(|span| span.contains(inner))
    }
}

/// A local or a variable, by its module, its root (`local` or `var`) and its name.
type Name = (NodeId, &'static str, String);

/// Where the values of a template go.
#[derive(Default)]
struct Flow<'a> {
    /// The expressions that give each name its value.
    definitions: FxHashMap<Name, Vec<(NodeId, &'a Expr)>>,
    /// The text of ordering rules.
    rules: Vec<Span>,
}

/// The rules, and the expressions whose values reach rules and nothing else.
fn private_places(tree: &Tree, sources: &Sources) -> Places {
    let Flow { mut definitions, rules } = Flow::new(tree);

    let defining = definitions.values().flatten().map(|(_, expr)| expr.span);
    let comments = tree.modules().flat_map(|(_, module)| module.comments.iter().copied());
    let accounted_for = Places::new(defining.chain(comments).chain(rules.iter().copied()));
    let mut exposed = Vec::new();
    for (node, module) in tree.modules() {
        exposed.extend(names_outside(&accounted_for, sources, node, module));
    }

    // Whatever defines an exposed name is public, through any call of its module.
    let mut public = FxHashSet::default();
    while let Some(name) = exposed.pop() {
        for (node, expr) in definitions.remove(&name).unwrap_or_default() {
            public.insert(expr.span);
            exposed.extend(names_in(node, expr));
        }
    }

    let unexposed = definitions.into_values().flatten().map(|(_, expr)| expr.span);
    Places::new(unexposed.filter(|span| !public.contains(span)).chain(rules))
}

const ROOTS: [&str; 2] = ["local", "var"];

/// Searches the text, which also finds the references in blocks that a module does not keep, such
/// as `provider`, and in those that do not parse.
fn names_outside(places: &Places, sources: &Sources, node: NodeId, module: &Module) -> Vec<Name> {
    let mut names = Vec::new();

    for file in module.files.iter().map(|&id| sources.get(id)) {
        for root in ROOTS {
            for (at, prefix) in file.text.match_indices(&format!("{root}.")) {
                if !places.contain(file.span(at..at + prefix.len())) {
                    let mut words = file.text[at + prefix.len()..].split(|c| !is_name_character(c));
                    names.extend(words.next().map(|name| (node, root, name.to_owned())));
                }
            }
        }
    }
    names
}

fn names_in(node: NodeId, expr: &Expr) -> impl Iterator<Item = Name> {
    expr.references().into_iter().filter_map(move |reference| {
        let root = ROOTS.into_iter().find(|root| *root == reference.root)?;
        Some((node, root, reference.steps.first()?.attribute()?.to_owned()))
    })
}

impl<'a> Flow<'a> {
    fn new(tree: &'a Tree) -> Self {
        let mut flow = Self::default();

        for (node, module) in tree.modules() {
            for (name, local) in &module.locals {
                flow.define((node, "local", name.clone()), node, &local.value);
            }
            for (name, variable) in &module.variables {
                if let Some(default) = variable.block.body.value("default") {
                    flow.define((node, "var", name.clone()), node, default);
                }
            }
            for call in module.calls() {
                flow.add_inputs(tree, node, call);
            }

            let declarations = module.declarations.values().chain(&module.strays);
            for order in declarations.filter(|it| it.kind == "coder_script_order") {
                flow.rules.push(order.block.span);
                flow.add_rule_parts(&order.block.body);
            }
        }
        flow
    }

    fn define(&mut self, name: Name, node: NodeId, value: &'a Expr) {
        self.definitions.entry(name).or_default().push((node, value));
    }

    fn add_inputs(&mut self, tree: &Tree, node: NodeId, call: &'a Declaration) {
        let Some(id) = tree.node(node).child(&call.name) else { return };
        let Some(callee) = tree.node(id).module() else { return };

        // The catalogue keeps only some of a module's uses of its inputs.
        if tree.node(id).provenance.is_catalogued || callee.is_partial {
            return;
        }
        for argument in &call.block.body.attributes {
            if callee.variables.contains_key(&argument.name) {
                self.define((id, "var", argument.name.clone()), node, &argument.value);
            }
        }
    }

    /// An override file puts parts of a block outside its span.
    fn add_rule_parts(&mut self, body: &Body) {
        self.rules.extend(body.attributes.iter().map(|attribute| attribute.value.span));
        self.rules.extend(body.blocks.iter().map(|block| block.span));
    }
}
