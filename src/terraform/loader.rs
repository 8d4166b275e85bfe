//! Reads folders into modules, each once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FileRole, Module, file_role, json};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Area, Entry, EntryKind, ReadError, Reader, SourceFile, lock};
use crate::syntax::{
    Document, SyntaxError, {self},
};

type Slot = Arc<OnceLock<Arc<Module>>>;

#[derive(Default)]
pub struct Loader {
    pub reader: Reader,
    listings: Mutex<FxHashMap<PathBuf, Arc<[Entry]>>>,
    modules: Mutex<FxHashMap<(PathBuf, Area), Slot>>,
}

impl Loader {
    pub fn new(reader: Reader) -> Self {
        Self { reader, ..Self::default() }
    }

    /// `folder` is a real path.
    pub fn module(&self, folder: &Path, area: &Area) -> Arc<Module> {
        let key = (folder.to_owned(), area.clone());
        let slot = lock(&self.modules).entry(key).or_default().clone();
        slot.get_or_init(|| Arc::new(self.read_module(folder, area))).clone()
    }

    /// The folders, the hidden entries and Terraform's files in a real folder. The search, the
    /// settings and the module all need these, so the disk is asked once.
    pub fn listing(&self, folder: &Path) -> Result<Arc<[Entry]>, ReadError> {
        if let Some(known) = lock(&self.listings).get(folder) {
            return Ok(known.clone());
        }

        let is_wanted = |name: &str, kind| {
            kind == EntryKind::Folder || name.starts_with('.') || file_role(name).is_some()
        };
        let entries: Arc<[Entry]> = self.reader.list(folder, is_wanted)?.into();
        lock(&self.listings).insert(folder.to_owned(), entries.clone());
        Ok(entries)
    }

    /// Whether a real folder holds anything with this name, which starts with a dot.
    pub fn has_hidden_entry(&self, folder: &Path, name: &str) -> bool {
        // A snapshot does not list `.git`, which it leaves to the disk.
        if !self.reader.has_snapshot()
            && let Some(entries) = lock(&self.listings).get(folder)
        {
            return entries.iter().any(|entry| entry.name == name);
        }
        self.reader.kind(&folder.join(name)).is_ok()
    }

    /// Sets or drops a file's unsaved content, and forgets the modules that it is part of.
    pub fn set_buffer(&mut self, path: &Path, content: Option<Vec<u8>>) {
        self.set_buffers([(path.to_owned(), content)]);
    }

    /// Like `set_buffer` for each, with one pass over the modules.
    pub fn set_buffers(&mut self, buffers: impl IntoIterator<Item = (PathBuf, Option<Vec<u8>>)>) {
        let set = |(path, content): (PathBuf, _)| self.reader.set_buffer(&path, content);
        let files: FxHashSet<PathBuf> = buffers.into_iter().map(set).collect();
        let folders: FxHashSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();

        for folder in &folders {
            lock(&self.listings).remove(*folder);
        }

        let sources = &self.reader.sources;
        let links_to_one = |module: &Arc<Module>| {
            module.files.iter().any(|&id| files.contains(&sources.get(id).real))
        };
        lock(&self.modules).retain(|(folder, _), slot| {
            !folders.contains(&**folder) && !slot.get().is_some_and(links_to_one)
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
            if area.allows(folder) { self.listing(folder) } else { Err(ReadError::Outside) };
        let entries = listing.unwrap_or_else(|error| {
            module.problems.push(self.unreadable(folder, &error));
            module.add_unseen_part();
            Arc::new([])
        });
        let mut overrides = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind != EntryKind::Folder) {
            match file_role(&entry.name) {
                Some(FileRole::Configuration) => self.read_file(&mut module, entry, area, false),
                Some(FileRole::Override) => overrides.push(entry),
                Some(FileRole::Values | FileRole::Lock) => module.root_files.push(entry.clone()),
                Some(FileRole::OpenTofu) | None => {}
            }
        }
        for entry in overrides {
            self.read_file(&mut module, entry, area, true);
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
                module.add_unseen_part();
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
