//! `not-uploaded`: a module or a file that `coder templates push` leaves out.
//! <https://github.com/coder/coder/blob/main/provisionersdk/archive.go>

use std::ffi::OsStr;
use std::path::Path;

use crate::coder::{Build, Template};
use crate::diagnostic::words::{clip, quote};
use crate::diagnostic::{Code, Diagnostic, Found};
use crate::eval::Scope;
use crate::lints::Survey;
use crate::source::{EntryKind, Span, normalize, relative};
use crate::syntax::{Body, Expr};
use crate::terraform::{Module, NodeId, Tree};

pub fn check(survey: &Survey) -> Found {
    let (template, build) = (survey.explorer.template, &survey.explorer.base);
    let tree = template.tree();
    let mut faults = Vec::new();
    if template.is_lone_module() {
        return faults.into();
    }

    // What is in a module that is left out needs no note of its own.
    let mut pending = vec![(Tree::ROOT, tree.root())];
    while let Some((node, module)) = pending.pop() {
        for file in module.files.iter().map(|file| template.sources().get(*file)) {
            faults.extend(finding(template, &file.path, file.span(0..0)));
        }
        for (path, span) in files_read(build, node, module) {
            faults.extend(finding(template, &tree.root().folder.join(path), span));
        }

        for call in module.calls() {
            let Some((source, child)) = call.value("source").zip(tree.node(node).child(&call.name))
            else {
                continue;
            };
            let is_local = |path: &&str| path.starts_with("./") || path.starts_with("../");
            let Some(path) = source.as_str().filter(is_local) else { continue };
            match finding(template, &module.folder.join(path), source.span) {
                Some(fault) => faults.push(fault),
                None => pending.extend(tree.node(child).module().map(|module| (child, module))),
            }
        }
    }
    faults.into()
}

/// The known paths that a module's expressions give to the functions which fail without a file.
fn files_read(build: &Build, node: NodeId, module: &Module) -> Vec<(String, Span)> {
    let instances = build.module_instances(node).unwrap_or_default();
    let Some(instance) = instances.first() else { return Vec::new() };

    let mut expressions: Vec<&Expr> = module.locals.values().map(|local| &local.value).collect();
    let blocks = module.declarations.values().map(|declaration| &declaration.block);
    let mut bodies: Vec<&Body> =
        blocks.chain(module.outputs.values()).map(|block| &block.body).collect();
    while let Some(body) = bodies.pop() {
        expressions.extend(body.attributes.iter().map(|argument| &argument.value));
        bodies.extend(body.blocks.iter().map(|block| &block.body));
    }

    let reads =
        |name: &str| name == "templatefile" || (name.starts_with("file") && name != "fileexists");
    let calls = expressions.into_iter().flat_map(Expr::calls).filter(|call| reads(&call.name));
    let paths = calls.filter_map(|call| {
        let argument = call.arguments.first()?;
        let path = build.evaluator.evaluate(&Scope::inside(instance), argument).ok()?;
        // Any other path is one on the machine that runs Terraform.
        let text = path.as_str().filter(|text| !path.is_secret && !text.starts_with(['/', '~']))?;
        Some((text.to_owned(), argument.span))
    });
    paths.collect()
}

fn finding(template: &Template, path: &Path, span: Span) -> Option<Diagnostic> {
    let (root, path) = (&template.tree().root().folder, normalize(path));
    let reader = template.context.reader;
    let inside = || path.ancestors().take_while(|part| part != root);

    let reason = if !path.starts_with(root) {
        "is outside the template's folder"
    } else if inside().filter_map(Path::file_name).any(is_hidden) {
        "is hidden"
    } else if inside().any(|part| matches!(reader.kind(part), Ok(EntryKind::Link))) {
        "is a symbolic link, or behind one"
    } else {
        return None;
    };
    // What is missing here too is no matter of the upload.
    reader.resolve(&path, &template.tree().area).ok()?;

    let shown = quote(&clip(&relative(&path, root)));
    let message = format!("{shown} {reason}, so `coder templates push` leaves it out");
    let help = "copy it into the template's folder, under a name that does not start with a dot";
    Some(Diagnostic::new(Code::NotUploaded, span, message).help(help))
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && name != ".terraform.lock.hcl"
}
