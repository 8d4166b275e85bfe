//! Reads folders into modules, each once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::{Module, json};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Area, Entry, EntryKind, ReadError, Reader, SourceFile, lock};
use crate::syntax::{
    Document, SyntaxError, {self},
};

/// What Terraform makes of a file, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Configuration,
    Override,
    /// A tfvars file that is read without being named.
    Values,
    Lock,
}

pub fn file_role(name: &str) -> Option<FileRole> {
    let native = name.strip_suffix(".json").unwrap_or(name);
    match native.strip_suffix(".tf") {
        _ if name == ".terraform.lock.hcl" => Some(FileRole::Lock),
        _ if native == "terraform.tfvars" || native.ends_with(".auto.tfvars") => {
            Some(FileRole::Values)
        }
        _ if name.starts_with('.') => None,
        Some(stem) if stem == "override" || stem.ends_with("_override") => Some(FileRole::Override),
        Some(_) => Some(FileRole::Configuration),
        None => None,
    }
}

impl FileRole {
    pub fn is_module_file(self) -> bool {
        matches!(self, Self::Configuration | Self::Override)
    }
}

type Slot = Arc<OnceLock<Arc<Module>>>;

#[derive(Default)]
pub struct Loader {
    pub reader: Reader,
    modules: Mutex<FxHashMap<(PathBuf, Area), Slot>>,
}

impl Loader {
    /// `folder` is a real path.
    pub fn module(&self, folder: &Path, area: &Area) -> Arc<Module> {
        let slot =
            lock(&self.modules).entry((folder.to_owned(), area.clone())).or_default().clone();
        slot.get_or_init(|| Arc::new(self.read_module(folder, area))).clone()
    }

    /// Sets or drops a file's unsaved content, and forgets the modules that it is part of.
    pub fn set_buffer(&mut self, path: &Path, content: Option<Vec<u8>>) {
        let real = self.reader.set_buffer(path, content);
        let sources = &self.reader.sources;
        lock(&self.modules).retain(|(folder, _), slot| {
            let links_to_it =
                |module: &Arc<Module>| module.files.iter().any(|&id| sources.get(id).real == real);
            real.parent() != Some(folder) && !slot.get().is_some_and(links_to_it)
        });
    }

    /// A finding for a file that has no text to point into.
    pub fn unreadable(&self, path: &Path, error: &ReadError) -> Diagnostic {
        let span = self.reader.sources.add(path, path, Vec::new()).span(0..0);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let code =
            if *error == ReadError::TooLarge { Code::LimitExceeded } else { Code::Unreadable };
        let reason = if *error == ReadError::Missing {
            "it is a link to nothing".into()
        } else {
            error.to_string()
        };
        Diagnostic::new(code, span, format!("cannot read {name}: {reason}"))
    }

    fn read_module(&self, folder: &Path, area: &Area) -> Module {
        let mut module = Module::new(folder.to_owned());
        let listing =
            if area.allows(folder) { self.reader.list(folder) } else { Err(ReadError::Outside) };
        let entries = listing.unwrap_or_else(|error| {
            module.problems.push(self.unreadable(folder, &error));
            module.is_partial = true;
            Vec::new()
        });
        let mut overrides = Vec::new();
        for entry in entries.into_iter().filter(|entry| entry.kind != EntryKind::Folder) {
            match file_role(&entry.name) {
                Some(FileRole::Configuration) => self.read_file(&mut module, &entry, area, false),
                Some(FileRole::Override) => overrides.push(entry),
                Some(FileRole::Values | FileRole::Lock) => module.root_files.push(entry),
                None => {}
            }
        }
        for entry in overrides {
            self.read_file(&mut module, &entry, area, true);
        }
        let secrets = module.variables.values().filter(|variable| variable.is_sensitive());
        for default in secrets.filter_map(|variable| variable.block.body.value("default")) {
            self.reader.sources.conceal(default.span);
        }
        module
    }

    fn read_file(&self, module: &mut Module, entry: &Entry, area: &Area, overrides: bool) {
        let file = self
            .reader
            .read_entry(entry, area)
            .map_err(|error| self.unreadable(&entry.path, &error));
        let document = file.and_then(|file| {
            module.files.push(file.id);
            let document = parse(&file).inspect_err(|_| self.conceal_defaults(&file))?;
            module.problems.extend(syntax::runaway_comment(&file, &document.comments));
            Ok(document)
        });
        match document {
            Ok(document) => {
                module.comments.extend(document.comments);
                module.add(document.body, overrides);
            }
            Err(problem) => {
                module.problems.push(problem);
                module.is_partial = true;
                module.has_unread_override |= overrides;
            }
        }
    }

    /// In a file that does not parse, any default may be a sensitive variable's.
    fn conceal_defaults(&self, file: &SourceFile) {
        if file.text.contains("sensitive") {
            let mut concealed_to = 0;
            for (at, word) in file.text.match_indices("default").filter(|(at, _)| *at > 0) {
                if at >= concealed_to {
                    concealed_to = file.line_range(file.position(at as u32).line).end;
                    self.reader.sources.conceal(file.span(at + word.len()..concealed_to));
                }
            }
        }
    }
}

fn parse(file: &SourceFile) -> Result<Document, SyntaxError> {
    if file.path.extension().is_some_and(|extension| extension == "json") {
        return Ok(Document {
            body: json::file_body(&syntax::parse_json(file)?)?,
            comments: Vec::new(),
        });
    }
    syntax::parse_file(file)
}

#[test]
fn files_are_told_apart_by_name() {
    use FileRole::*;
    let names = [
        "a.tf.json",
        "override.tf",
        "a_override.tf.json",
        "nooverride.tf",
        ".a.tf",
        "a.tf~",
        "prod.tfvars",
    ];
    assert_eq!(
        names.map(file_role),
        [
            Some(Configuration),
            Some(Override),
            Some(Override),
            Some(Configuration),
            None,
            None,
            None
        ]
    );
}
