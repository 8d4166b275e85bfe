//! The open files and the templates that they concern. An edit rechecks those templates and no
//! others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::checks::{Checked, Group};
use super::documents::{Document, Documents, in_real_folder};
use super::job::Job;
use super::protocol::Change;
use super::refusal::Refusal;
use super::search::{self, Concerned};
use super::text::Text;
use super::uri::{Spellings, path_of};
use crate::ide;
use crate::terraform::file_role;
use crate::workspace::{CONFIG_FILE, Settings, Workspace};

/// How much of what we know is out of date. Each includes the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    Findings,
    /// Which templates each document concerns.
    Templates,
    Disk,
}

pub struct Project {
    pub workspace: Workspace,
    pub settings: Settings,
    pub documents: Documents,
    /// The URIs of the workspace folders.
    folders: Vec<String>,
    stale: Stale,
    pub checked: BTreeMap<Group, Checked>,
    /// What the user has yet to be told.
    pub warnings: Vec<String>,
    /// The notices of checks that were passed on since the settings last changed.
    pub noticed: BTreeSet<String>,
    search: Option<Job<Concerned>>,
    /// Something has changed that no search has seen.
    needs_search: bool,
    /// What the cache of fetched modules said of itself when we last looked.
    cache_stamp: Option<String>,
}

impl Project {
    pub fn new(workspace: Workspace, settings: Settings) -> Self {
        Self {
            cache_stamp: workspace.modules.cache.stamp(),
            workspace,
            settings,
            documents: Documents::default(),
            folders: Vec::new(),
            stale: Stale::Disk,
            checked: BTreeMap::new(),
            warnings: Vec::new(),
            noticed: BTreeSet::new(),
            search: None,
            needs_search: false,
        }
    }

    pub fn open(&mut self, uri: String, version: i32, text: String) {
        self.close(&uri);
        let text = Text::new(text, self.documents.encoding);
        self.documents.open.extend(Document::new(uri, version, text));
        self.reread();
    }

    pub fn close(&mut self, uri: &str) {
        if self.documents.take(uri).is_some() {
            self.reread();
        }
    }

    pub fn change(&mut self, uri: &str, version: i32, changes: Vec<Change>) {
        let Some(mut document) = self.documents.take(uri) else { return };
        for change in changes {
            let text = match change.range {
                Some(range) => document.text.edited(range, &change.text),
                None => change.text,
            };
            document.text = Text::new(text, self.documents.encoding).into();
        }
        self.workspace.loader.set_buffer(&document.real, Some(document.text.content().into()));

        self.checked.retain(|group, _| !document.concerns(group));
        if document.path.ends_with(CONFIG_FILE) {
            self.expire(Stale::Templates);
        } else if !is_terraform(&document.path) {
            // Any template may have come to read it.
            self.expire(Stale::Findings);
        }
        self.documents.open.push(Document { version, is_edited: true, ..document });
    }

    pub fn change_folders(&mut self, added: Vec<String>, removed: &[String]) {
        self.folders.retain(|folder| !removed.contains(folder) && !added.contains(folder));
        self.folders.extend(added);
        self.reread();
    }

    /// Takes an editor's settings, bare or in a section named `orderlint`: some editors send every
    /// server the settings of all. They come from workspaces that may be a stranger's, so none of
    /// them names a file or turns on the network.
    pub fn prefer(&mut self, all: &Value) {
        let settings = match &all["orderlint"] {
            section if section.is_object() => section,
            _ if all["advice"].is_boolean() || all["parameters"].is_object() => all,
            _ => return,
        };

        // Coder passes every value as text, and a list as JSON.
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let parameters = settings["parameters"].as_object().into_iter().flatten();
        let parameters = parameters.filter(|(_, value)| !value.is_null());
        self.settings.parameters =
            parameters.map(|(name, value)| (name.clone(), text(value))).collect();
        self.settings.levels.advises = settings["advice"] == true;
        self.noticed.clear();
        self.expire(Stale::Findings);
    }

    /// Anything on disk may have changed.
    pub fn reread(&mut self) {
        self.expire(Stale::Disk);
    }

    /// Like `reread`, at once and without looking again for the templates that files concern.
    pub fn read_again(&mut self) {
        self.checked.clear();
        self.start_afresh();
    }

    /// One file or folder was created, changed or deleted.
    pub fn changed_on_disk(&mut self, uri: &str) {
        let Some(path) = path_of(uri) else { return };
        if path.iter().any(|part| part == ".git") {
            return;
        }

        let is_layout = is_terraform(&path)
            || [CONFIG_FILE, ".gitignore", "modules.json"].iter().any(|name| path.ends_with(name));
        // What is gone may have been a folder. Other files are read anew by every check.
        self.expire(if is_layout || !path.is_file() { Stale::Disk } else { Stale::Findings });
    }

    /// No editor reports changes to the cache of fetched modules. Returns whether it has changed.
    pub fn look_at_cache(&mut self) -> bool {
        let stamp = self.workspace.modules.cache.stamp();
        if stamp == self.cache_stamp {
            return false;
        }

        self.cache_stamp = stamp;
        self.reread();
        true
    }

    /// The folders of the templates that a file concerns, of which there is at least one.
    pub fn templates_of(&mut self, uri: &str) -> Result<BTreeSet<PathBuf>, Refusal> {
        self.settle();
        let templates = match self.documents.get(uri) {
            Some(document) => document.templates.clone(),
            None => in_real_folder(uri).and_then(|path| {
                ide::templates_of(&self.workspace, &self.roots(), &[path], &self.settings).pop()
            }),
        };
        templates.filter(|templates| !templates.is_empty()).ok_or(Refusal::NoTemplate)
    }

    /// Drops what is out of date, and gives every document templates to go on with. Where it can,
    /// it does not wait for a search: what was found before, or can be foreseen, stands meanwhile.
    pub fn settle(&mut self) {
        if self.documents.open.iter().any(|document| self.has_new_calls(document)) {
            self.expire(Stale::Templates);
        }

        let stale = std::mem::replace(&mut self.stale, Stale::Nothing);
        if stale >= Stale::Findings {
            self.checked.clear();
        }
        if stale >= Stale::Disk {
            self.start_afresh();
        }
        if stale >= Stale::Templates {
            self.needs_search = !self.documents.open.is_empty();
            let roots = self.roots();
            for document in &mut self.documents.open {
                document.calls = ide::calls_beside(&self.workspace, &document.path, &self.settings);
                if document.templates.is_none() {
                    document.templates =
                        search::foresee(&self.workspace, &roots, &document.path, &self.settings);
                }
            }
        }

        if self.documents.open.iter().any(|document| document.templates.is_none()) {
            self.finish_searching();
        }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Starts a search that is due, and takes the result of one that has ended. Returns whether a
    /// document's templates changed.
    pub fn advance_search(&mut self) -> bool {
        let mut has_changed = false;
        loop {
            if let Some(search) = self.search.take_if(|search| search.is_finished()) {
                has_changed |= self.adopt(search.finish());
            }
            if self.search.is_some() || !self.needs_search {
                return has_changed;
            }
            self.start_search();
        }
    }

    /// Like `advance_search`, but waits until no search is running or due.
    pub fn finish_searching(&mut self) -> bool {
        // A search that is running has been overtaken if another is due.
        if self.needs_search {
            self.start_search();
        }
        match self.search.take() {
            Some(search) => self.adopt(search.finish()),
            None => false,
        }
    }

    fn expire(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
    }

    fn has_new_calls(&self, document: &Document) -> bool {
        if self.stale >= Stale::Templates || !document.is_edited {
            return false;
        }
        let calls = ide::calls_beside(&self.workspace, &document.path, &self.settings);
        calls.is_some() && calls != document.calls
    }

    /// Drops all that was read, which also keeps a long session from growing.
    fn start_afresh(&mut self) {
        let first = self.folders.iter().find_map(|folder| path_of(folder));
        let directory = first.as_ref().unwrap_or(&self.workspace.directory);
        if let Some(fresh) = search::workspace_with(directory, self.documents.buffers()) {
            self.workspace = fresh;
        }

        let mut spellings = Spellings::default();
        for folder in &self.folders {
            spellings.learn(folder);
        }
        for document in &self.documents.open {
            spellings.learn(document.uri.rsplit_once('/').map_or("", |(folder, _)| folder));
        }
        self.documents.spellings = spellings;
    }

    fn start_search(&mut self) {
        let directory = &self.workspace.directory;
        self.search = Some(search::start(directory, self.roots(), &self.documents, &self.settings));
        self.needs_search = false;
    }

    /// Returns whether anything changed.
    fn adopt(&mut self, concerned: Concerned) -> bool {
        let mut has_changed = false;
        for document in &mut self.documents.open {
            if let Some(templates) = concerned.get(&document.path)
                && document.templates.as_ref() != Some(templates)
            {
                document.templates = Some(templates.clone());
                has_changed = true;
            }
        }

        if has_changed {
            self.checked.clear();
        }
        has_changed
    }

    /// Where callers are looked for: the workspace folders, and the repository of each file that is
    /// in none.
    pub fn roots(&self) -> Vec<PathBuf> {
        let mut roots: Vec<_> =
            self.folders.iter().filter_map(|uri| dunce::canonicalize(path_of(uri)?).ok()).collect();
        for folder in self.documents.open.iter().filter_map(|document| document.path.parent()) {
            if !roots.iter().any(|root| folder.starts_with(root)) {
                // A stray `.git` at the top of the disk must not have all of that searched.
                roots
                    .extend(self.workspace.repository(folder).filter(|top| top.parent().is_some()));
            }
        }
        roots
    }
}

fn is_terraform(file: &Path) -> bool {
    file.file_name().is_some_and(|name| file_role(&name.to_string_lossy()).is_some())
}
