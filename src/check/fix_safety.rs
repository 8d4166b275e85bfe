//! Withdraws the fixes that would change more than the order of scripts.

use std::cell::LazyCell;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Edit};
use crate::source::{FileId, Sources, Span};
use crate::syntax::{Body, Expr};
use crate::terraform::{NodeId, Tree};
use crate::workspace::Settings;

pub fn withdraw_unsafe(
    tree: &Tree,
    sources: &Sources,
    settings: &Settings,
    diagnostics: &mut [Diagnostic],
) {
    let private = LazyCell::new(|| PrivateValues::new(tree));
    for diagnostic in diagnostics {
        let Some(fix) = &diagnostic.fix else { continue };
        let is_safe = |edit: &Edit| {
            is_editable(sources, &settings.data_folder, edit.span)
                && (is_only_for_ordering(sources, diagnostic, edit) || private.contain(edit.span))
        };
        // A key that only some starts lack is right in the others.
        let is_right_elsewhere =
            diagnostic.code == Code::UnknownInstance && diagnostic.when.is_some();
        if is_right_elsewhere || !fix.edits.iter().all(is_safe) {
            diagnostic.fix = None;
        }
    }
}

fn is_editable(sources: &Sources, data_folder: &Path, span: Span) -> bool {
    let file = sources.get(span.file);
    // `source = "./.terraform/modules/x"`, or a check run inside that folder, does not make a download the user's.
    let is_downloaded = file
        .real
        .ancestors()
        .any(|above| above.ends_with(".terraform") || above.ends_with(data_folder));
    let is_secret = |secret: &Span| secret.start < span.end && span.start < secret.end;
    !is_downloaded
        && !sources.concealed(span.file).iter().any(is_secret)
        && !file.invalid.iter().any(|at| span.range().contains(at))
}

/// Text that spells out a selector is good for nothing else, wherever it stands. A bare name or word may be.
fn is_only_for_ordering(sources: &Sources, diagnostic: &Diagnostic, edit: &Edit) -> bool {
    match diagnostic.code {
        Code::UnknownSelector | Code::UnknownInstance | Code::InvalidSelector => {
            let source = sources.text(diagnostic.span);
            diagnostic.span.contains(edit.span)
                && (source.contains("coder_script.") || source.contains("module."))
        }
        code => matches!(
            code,
            Code::DraftSyntax | Code::PhaseFiltered | Code::ImplicitPhase | Code::UnknownArgument
        ),
    }
}

/// A local or a variable, by its module, its root (`local` or `var`) and its name.
type Name<'a> = (NodeId, &'a str, &'a str);

/// The expressions whose values reach ordering rules and nothing else, by file and position.
struct PrivateValues(FxHashMap<FileId, Vec<Span>>);

#[derive(Default)]
struct Flow<'a> {
    /// The expressions that give each name its value.
    definitions: FxHashMap<Name<'a>, Vec<(NodeId, &'a Expr)>>,
    in_rules: Vec<&'a Expr>,
    elsewhere: Vec<(NodeId, &'a Expr)>,
}

impl PrivateValues {
    fn new(tree: &Tree) -> Self {
        let Flow { mut definitions, in_rules, mut elsewhere } = Flow::new(tree);
        // A module's expression is public if it is so through any of its calls.
        let mut public = FxHashSet::default();
        while let Some((node, expr)) = elsewhere.pop() {
            public.insert(expr.span);
            for reference in expr.references() {
                let name =
                    reference.steps.first().and_then(|step| step.attribute()).unwrap_or_default();
                elsewhere
                    .extend(definitions.remove(&(node, reference.root, name)).unwrap_or_default());
            }
        }
        let mut by_file: FxHashMap<FileId, Vec<Span>> = FxHashMap::default();
        for expr in definitions.into_values().flatten().map(|(_, expr)| expr).chain(in_rules) {
            by_file
                .entry(expr.span.file)
                .or_default()
                .extend((!public.contains(&expr.span)).then_some(expr.span));
        }
        by_file.values_mut().for_each(|spans| spans.sort_by_key(|span| span.start));
        Self(by_file)
    }

    fn contain(&self, edit: Span) -> bool {
        let spans = self.0.get(&edit.file).map_or(&[][..], Vec::as_slice);
        spans[..spans.partition_point(|span| span.start <= edit.start)]
            .last()
            .is_some_and(|span| span.contains(edit))
    }
}

impl<'a> Flow<'a> {
    fn new(tree: &'a Tree) -> Self {
        let mut flow = Self::default();
        for (node, module) in tree.modules() {
            for (name, local) in &module.locals {
                flow.define((node, "local", name), node, &local.value);
            }
            for (name, variable) in &module.variables {
                variable
                    .block
                    .body
                    .value("default")
                    .inspect(|value| flow.define((node, "var", name), node, value));
                variable
                    .block
                    .body
                    .blocks
                    .iter()
                    .for_each(|validation| flow.expose(node, &validation.body));
            }
            module.outputs.values().for_each(|output| flow.expose(node, &output.body));
            for declaration in module.declarations.values().chain(&module.strays) {
                let (body, callee) =
                    (&declaration.block.body, tree.node(node).child(&declaration.name));
                let callee =
                    callee.filter(|_| declaration.kind == "module").map(|id| (id, tree.node(id)));
                match callee.filter(|(_, callee)| !callee.provenance.is_catalogued) {
                    Some((id, callee)) => {
                        for argument in &body.attributes {
                            match callee
                                .module()
                                .is_some_and(|callee| callee.variables.contains_key(&argument.name))
                            {
                                true => {
                                    flow.define((id, "var", &argument.name), node, &argument.value)
                                }
                                false => flow.elsewhere.push((node, &argument.value)),
                            }
                        }
                    }
                    None if declaration.kind == "coder_script_order" => {
                        flow.in_rules.extend(expressions(body))
                    }
                    None => flow.expose(node, body),
                }
            }
        }
        flow
    }

    fn define(&mut self, name: Name<'a>, node: NodeId, value: &'a Expr) {
        self.definitions.entry(name).or_default().push((node, value));
    }

    fn expose(&mut self, node: NodeId, body: &'a Body) {
        self.elsewhere.extend(expressions(body).into_iter().map(|expr| (node, expr)));
    }
}

fn expressions(body: &Body) -> Vec<&Expr> {
    let nested = body.blocks.iter().flat_map(|block| expressions(&block.body));
    body.attributes.iter().map(|attribute| &attribute.value).chain(nested).collect()
}
