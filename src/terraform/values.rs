//! What a template's variables are given: tfvars files and flags.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{FileRole, Loader, Tree, file_role};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Sources};
use crate::syntax::{
    Expr, JsonKind, SyntaxError, {self},
};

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

impl RootValues {
    /// Reads the template's own tfvars files, and then lets `overriding` win.
    pub fn read(loader: &Loader, tree: &Tree, overriding: &[(String, Given)]) -> Self {
        let sources = &loader.reader.sources;
        let mut values = Self::default();
        let mut entries: Vec<_> = tree.root().root_files.iter().collect();
        entries.retain(|entry| file_role(&entry.name) == Some(FileRole::Values));
        entries.sort_by_key(|entry| entry.name.contains(".auto."));
        for entry in entries {
            let file = loader
                .reader
                .read_entry(entry, &tree.area)
                .map_err(|error| loader.unreadable(&entry.path, &error));
            match file.and_then(|file| Ok(read_values_file(sources, &file)?)) {
                Ok(given) => values.add(sources, tree, &given),
                Err(problem) => {
                    values.problems.push(problem);
                    values.given.clear();
                    values.is_partial = true;
                }
            }
        }
        values.add(sources, tree, overriding);
        values
    }

    fn add(&mut self, sources: &Sources, tree: &Tree, given: &[(String, Given)]) {
        for (name, value) in given {
            if let (Given::Expr(expr), Some(variable)) = (value, tree.root().variables.get(name))
                && variable.is_sensitive()
            {
                sources.conceal(expr.span);
            }
            self.given.insert(name.clone(), value.clone());
        }
    }
}

/// Reads a tfvars file, as JSON if its name says so.
pub fn read_values_file(
    sources: &Sources,
    file: &SourceFile,
) -> Result<Vec<(String, Given)>, SyntaxError> {
    // Nothing tells which parts of a broken file are secret.
    assignments(file).inspect_err(|_| sources.conceal(file.span(0..file.text.len())))
}

fn assignments(file: &SourceFile) -> Result<Vec<(String, Given)>, SyntaxError> {
    let given = |name: &str, expr| (name.to_owned(), Given::Expr(Arc::new(expr)));
    if file.path.extension().is_some_and(|extension| extension == "json") {
        let json = syntax::parse_json(file)?;
        let JsonKind::Object(pairs) = &json.kind else {
            return Err(SyntaxError::new(json.span, "expected a JSON object"));
        };
        return Ok(pairs
            .iter()
            .map(|(key, value)| given(key.as_str().unwrap_or_default(), value.to_constant()))
            .collect());
    }
    let body = syntax::parse_file(file)?.body;
    if let Some(block) = body.blocks.first() {
        return Err(SyntaxError::new(
            block.header,
            "a tfvars file has only `name = value` lines, and no blocks",
        ));
    }
    Ok(body
        .attributes
        .into_iter()
        .map(|attribute| given(&attribute.name, attribute.value))
        .collect())
}
