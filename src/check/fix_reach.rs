//! How far a fix reaches. One that edits what is not the user's is taken away, and one that changes
//! more than a rule is unsafe.

use std::cell::LazyCell;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::coder::Template;
use crate::diagnostic::{Diagnostic, Safety};
use crate::source::{FileId, Sources, Span};
use crate::syntax::Expr;
use crate::terraform::references::{Follow, Mentions, Walk};
use crate::terraform::{Given, Module, NodeId, Tree};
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

    !file.real.ancestors().any(holds_downloads)
        && !sources.is_concealed(span)
        && !file.invalid.iter().any(|at| span.range().contains(at))
}

/// Where the template's variables get their values.
fn variable_values(template: &Template, settings: &Settings) -> Places {
    let root = template.tree().root();
    let defaults =
        root.variables.values().filter_map(|variable| variable.block.body.value("default"));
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

    fn overlap(&self, other: Span) -> bool {
        let spans = self.0.get(&other.file).map_or(&[][..], Vec::as_slice);
        let before = &spans[..spans.partition_point(|span| span.start < other.end)];
        before.last().is_some_and(|span| span.end > other.start)
    }
}

/// The rules, and the expressions whose values reach rules and nothing else.
fn private_places(tree: &Tree, sources: &Sources) -> Places {
    let rules: Vec<Span> = tree.modules().flat_map(|(_, module)| rule_spans(module)).collect();
    let definitions: Vec<Definition> =
        tree.modules().flat_map(|(node, module)| definitions(tree, node, module)).collect();
    let defining = definitions.iter().map(|definition| definition.value.span);
    let accounted_for = Places::new(defining.chain(rules.iter().copied()));

    // Whatever defines a name that anything else mentions is public, through any call of its module.
    let mut mentions = FxHashMap::default();
    let mut public = FxHashSet::default();
    let mut walk = Walk::new(tree, Follow::Values);
    for Definition { module, root, name, node, value } in &definitions {
        let known = mentions.entry(&module.folder).or_insert_with(|| Mentions::of(sources, module));
        let mut mentioned = known.to(&format!("{root}.{name}")).iter();
        if module.may_declare(name) || mentioned.any(|mention| !accounted_for.contain(mention.span))
        {
            public.insert(value.span);
            walk.add(*node, value);
        }
    }
    for used in walk {
        public.extend(used.sources(tree).into_iter().map(|(_, value)| value.span));
    }

    // Of a local that is read in part, the rest may be private, but we do not look that closely.
    let public = Places::new(public);
    let values = definitions.iter().map(|definition| definition.value.span);
    Places::new(values.filter(|span| !public.overlap(*span)).chain(rules))
}

/// An expression that gives a local or a variable of `module` its value.
struct Definition<'t> {
    module: &'t Module,
    root: &'static str,
    name: &'t str,
    /// Where the expression stands, which for an input is in the caller.
    node: NodeId,
    value: &'t Expr,
}

fn definitions<'t>(tree: &'t Tree, node: NodeId, module: &'t Module) -> Vec<Definition<'t>> {
    let mut found = Vec::new();
    let mut define = |root, name: &'t String, node, value| {
        found.push(Definition { module, root, name, node, value });
    };

    for (name, local) in &module.locals {
        define("local", name, node, &local.value);
    }

    // The catalogue keeps only some of a module's uses of its inputs.
    let is_whole = !tree.node(node).provenance.is_catalogued && !module.is_partial;
    for (name, variable) in &module.variables {
        if let Some(default) = variable.block.body.value("default") {
            define("var", name, node, default);
        }
        if let Some((caller, call)) = tree.node(node).caller.as_ref().filter(|_| is_whole)
            && let Some(input) = call.value(name)
        {
            define("var", name, *caller, input);
        }
    }
    found
}

fn rule_spans(module: &Module) -> Vec<Span> {
    let declarations = module.declarations.values().chain(&module.strays);

    let mut spans = Vec::new();
    for order in declarations.filter(|declaration| declaration.kind == "coder_script_order") {
        // An override file puts parts of a block outside its span.
        let body = &order.block.body;
        spans.push(order.block.span);
        spans.extend(body.attributes.iter().map(|attribute| attribute.value.span));
        spans.extend(body.blocks.iter().map(|block| block.span));
    }
    spans
}
