//! What a template's variables are given: tfvars files and flags.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::secrets::{Feeders, is_named_secret};
use super::{FileRole, Loader, Module, Tree, Variable, file_role};
use crate::diagnostic::Diagnostic;
use crate::source::{Entry, SourceFile, Sources, secrets};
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
    feeders: Feeders,
}

/// Whom some values are meant for. A name that their only template lacks may be a sensitive
/// variable's, misspelled. Among many templates, it is hidden unless another shows it harmless.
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

        let mut entries: Vec<_> = root.root_files.iter().collect();
        entries.retain(|entry| file_role(&entry.name) == Some(FileRole::Values));
        entries.sort_by_key(|entry| entry.name.contains(".auto."));

        let mut values = Self { feeders: Feeders::conceal(sources, tree), ..Self::default() };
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

    /// Whether a value for this name is, or may be, a secret.
    pub fn is_secret_variable(&self, root: &Module, name: &str) -> bool {
        let variable = root.variables.get(name);
        let kind = variable.and_then(|variable| variable.block.body.value("type")?.as_reference());
        let is_switch = kind.is_some_and(|kind| kind.root == "bool");

        variable.is_some_and(Variable::is_sensitive)
            || root.may_hide_secret(name)
            || (!is_switch && (self.feeders.variables.contains(name) || is_named_secret(name)))
    }

    pub fn is_secret_parameter(&self, name: &str) -> bool {
        self.feeders.parameters.contains(name) || is_named_secret(name)
    }

    fn add(
        &mut self,
        sources: &Sources,
        root: &Module,
        given: &[(String, Given)],
        audience: Audience,
    ) {
        for (name, value) in given {
            let is_declared = root.variables.contains_key(name);
            let is_secret = self.is_secret_variable(root, name)
                || (!is_declared && audience == Audience::ThisTemplate);
            let text = match value {
                Given::Text(text) => Some(text.as_str()),
                Given::Expr(expr) => {
                    match (is_secret, is_declared) {
                        (true, _) => sources.conceal(expr.span),
                        (false, false) => sources.suspect(expr.span),
                        (false, true) => sources.clear(expr.span),
                    }
                    expr.as_str()
                }
            };
            if let Some(text) = text.filter(|_| is_secret) {
                secrets::remember(text);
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
    Ok(arguments.map(|argument| (argument.name, Given::Expr(Arc::new(argument.value)))).collect())
}
