//! Reads folders into modules, each once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FileRole, Module, file_role, json, opens_top_level_block, secrets};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Area, Entry, EntryKind, ReadError, Reader, SourceFile, Span, lock};
use crate::syntax::{self, Broken, Document, SyntaxError};

type Slot = Arc<OnceLock<Arc<Module>>>;

#[derive(Default)]
pub struct Loader {
    pub reader: Reader,
    listings: Mutex<FxHashMap<PathBuf, Arc<[Entry]>>>,
    modules: Mutex<FxHashMap<(PathBuf, Area), Slot>>,
    /// See [`Loader::salvage`].
    salvaged: Option<PathBuf>,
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

    /// The module that has been read from `folder`, in whichever area.
    pub fn known_module(&self, folder: &Path) -> Option<Arc<Module>> {
        let modules = lock(&self.modules);
        let own = modules.iter().filter(|((own, _), _)| own.as_os_str() == folder.as_os_str());
        own.filter_map(|(_, slot)| slot.get()).max_by_key(|module| module.files.len()).cloned()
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
        if self.reader.snapshot().is_none()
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

    /// While a file is set here, what can be read of its broken blocks counts as declared. That
    /// proves nothing, but it lets an editor find its way in a file that is being typed.
    pub fn salvage(&mut self, real: Option<&Path>) {
        self.salvaged = real.map(Path::to_owned);
        lock(&self.modules)
            .retain(|_, slot| slot.get().is_some_and(|module| module.problems.is_empty()));
    }

    /// A finding for a file that has no text to point into.
    pub fn unreadable(&self, path: &Path, error: &ReadError) -> Diagnostic {
        let (code, reason) = match error {
            ReadError::TooLarge => (Code::LimitExceeded, error.to_string()),
            ReadError::Missing => (Code::Unreadable, "it is a link to nothing".into()),
            _ => (Code::Unreadable, error.to_string()),
        };

        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Diagnostic::new(code, self.without_text(path), format!("cannot read {name}: {reason}"))
    }

    fn without_text(&self, path: &Path) -> Span {
        self.reader.sources.add(path, path, Vec::new()).span(0..0)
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

        let mut files = Vec::new();
        let mut overrides = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind != EntryKind::Folder) {
            match file_role(&entry.name) {
                Some(FileRole::Configuration) => files.extend(self.read(&mut module, entry, area)),
                Some(FileRole::Override) => match self.read(&mut module, entry, area) {
                    Some(file) => overrides.push(file),
                    None => module.has_unread_override = true,
                },
                Some(FileRole::OpenTofu) => self.note_tofu_file(&mut module, entry, area),
                Some(FileRole::Values | FileRole::Lock) => module.root_files.push(entry.clone()),
                None => {}
            }
        }

        let first_override = files.len();
        files.append(&mut overrides);
        secrets::conceal_defaults(&self.reader.sources, &mut files);
        for (index, (file, document)) in files.into_iter().enumerate() {
            self.add_file(&mut module, &file, document, index >= first_override);
        }
        module.forget_unread_overrides();
        module
    }

    /// `None` if the file cannot be opened, which the module is then told.
    fn read(
        &self,
        module: &mut Module,
        entry: &Entry,
        area: &Area,
    ) -> Option<(Arc<SourceFile>, Document)> {
        match self.reader.read_entry(entry, area) {
            Ok(file) => {
                let document = parse_configuration(&file);
                Some((file, document))
            }
            Err(error) => {
                module.problems.push(self.unreadable(&entry.path, &error));
                module.add_unseen_part();
                None
            }
        }
    }

    fn add_file(
        &self,
        module: &mut Module,
        file: &SourceFile,
        document: Document,
        overrides: bool,
    ) {
        let Document { mut body, comments, broken } = document;
        module.files.push(file.id);
        module.problems.extend(syntax::runaway_comment(file, &comments));
        module.comments.extend(comments);

        for Broken { error, span, remains } in broken {
            module.problems.push(error.into());
            if remains.is_some() && self.salvaged.as_ref() == Some(&file.real) {
                body.blocks.extend(remains);
            } else if file.is_utf16 {
                module.add_unseen_part();
                module.has_unread_override |= overrides;
            } else {
                module.add_broken(&file.text[span.range()], remains, overrides);
            }
        }
        module.add(body, overrides);
    }

    /// Coder may be set up to run OpenTofu, so the file may declare what the others lack.
    fn note_tofu_file(&self, module: &mut Module, entry: &Entry, area: &Area) {
        let Ok(file) = self.reader.read_entry(entry, area) else {
            module.tofu_files.push(self.without_text(&entry.path));
            module.add_unseen_part();
            return;
        };

        module.tofu_files.push(file.span(0..0));
        module.add_unread_text(&file.text);
        if file.text.contains("sensitive") {
            self.reader.sources.conceal(file.span(0..file.text.len()));
        }
    }
}

/// Reads as much as can be read of a `.tf` or `.tf.json` file.
pub fn parse_configuration(file: &SourceFile) -> Document {
    if file.has_extension("json") {
        return json::parse(file);
    }

    let mut document = syntax::parse_leniently(file, opens_top_level_block);
    if let [only] = &mut document.broken[..]
        && is_path_of_configuration(&file.text)
    {
        let message = "this file holds only a path, as if it were meant to be a symbolic link";
        only.error = SyntaxError::new(only.span, message)
            .help("git checks a link out as such a file where `core.symlinks` is false");
    }
    document
}

fn is_path_of_configuration(text: &str) -> bool {
    text.ends_with(".tf") && !text.contains(['\n', '=', '{', '"'])
}
