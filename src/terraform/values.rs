//! What a template's variables are given: tfvars files and flags.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{FileRole, Loader, Module, Tree, file_role, secrets};
use crate::diagnostic::Diagnostic;
use crate::source::{Entry, SourceFile, Sources};
use crate::syntax::{self, Expr, JsonKind, SyntaxError};

#[derive(Clone, Debug)]
pub enum Given {
    Expr(Arc<Expr>),
    /// As from `-var`: a string, or HCL if the variable's type is complex.
    Text(String),
}

#[derive(Default)]
pub struct RootValues {
    pub given: FxHashMap<String, Given>,
    /// A tfvars file could not be read, so any variable may have a value that we do not see.
    pub is_partial: bool,
    pub problems: Vec<Diagnostic>,
}

/// Whom some values are meant for. A name that their only template lacks may be a sensitive
/// variable's, misspelled. Among many templates, it is likely another's to judge.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    ThisTemplate,
    ManyTemplates,
}

impl RootValues {
    /// Reads the template's own tfvars files, and then lets `overriding` win. What may be the value
    /// of a sensitive variable, of any module, is concealed.
    pub fn read(loader: &Loader, tree: &Tree, overriding: &[(String, Given)]) -> Self {
        let sources = &loader.reader.sources;
        let root = tree.root();
        secrets::conceal_inputs(sources, tree);

        let mut entries: Vec<_> = root.root_files.iter().collect();
        entries.retain(|entry| file_role(&entry.name) == Some(FileRole::Values));
        entries.sort_by_key(|entry| entry.name.contains(".auto."));

        let mut values = Self::default();
        for entry in entries {
            match read_own_file(loader, tree, entry) {
                Ok(given) => values.add(sources, root, &given, Audience::ThisTemplate),
                Err(problem) => {
                    values.problems.push(problem);
                    values.given.clear();
                    values.is_partial = true;
                }
            }
        }

        values.add(sources, root, overriding, Audience::ManyTemplates);
        values
    }

    fn add(
        &mut self,
        sources: &Sources,
        root: &Module,
        given: &[(String, Given)],
        audience: Audience,
    ) {
        for (name, value) in given {
            let is_secret = match root.variables.get(name) {
                Some(variable) => variable.is_sensitive(),
                None => audience == Audience::ThisTemplate,
            };
            if (is_secret || root.may_hide_secret(name))
                && let Given::Expr(expr) = value
            {
                sources.conceal(expr.span);
            }
            self.given.insert(name.clone(), value.clone());
        }
    }
}

fn read_own_file(
    loader: &Loader,
    tree: &Tree,
    entry: &Entry,
) -> Result<Vec<(String, Given)>, Diagnostic> {
    let file = loader.reader.read_entry(entry, &tree.area);
    let file = file.map_err(|error| loader.unreadable(&entry.path, &error))?;
    Ok(read_values_file(&loader.reader.sources, &file)?)
}

/// Reads a tfvars file, as JSON if its name says so.
pub fn read_values_file(
    sources: &Sources,
    file: &SourceFile,
) -> Result<Vec<(String, Given)>, SyntaxError> {
    let read = if file.has_extension("json") { json_values(file) } else { native_values(file) };

    // Nothing tells which parts of a broken file are secret.
    read.map_err(|error| {
        sources.conceal(file.span(0..file.text.len()));
        error.discreet()
    })
}

fn json_values(file: &SourceFile) -> Result<Vec<(String, Given)>, SyntaxError> {
    let json = syntax::parse_json(file)?;
    let JsonKind::Object(pairs) = &json.kind else {
        return Err(SyntaxError::new(json.span, "expected a JSON object"));
    };

    let mut values = Vec::new();
    for (key, value) in pairs {
        let name = key.as_str().unwrap_or_default().to_owned();
        values.push((name, Given::Expr(Arc::new(value.to_constant()))));
    }
    Ok(values)
}

fn native_values(file: &SourceFile) -> Result<Vec<(String, Given)>, SyntaxError> {
    let body = syntax::parse_file(file)?.body;
    if let Some(block) = body.blocks.first() {
        let message = "a tfvars file has only `name = value` lines, and no blocks";
        return Err(SyntaxError::new(block.header, message));
    }

    let arguments = body.attributes.into_iter();
    Ok(arguments.map(|it| (it.name, Given::Expr(Arc::new(it.value)))).collect())
}
