//! The open files and the templates that they concern. An edit rechecks those templates and no others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gen_lsp_types::TextDocumentContentChangeEvent as Change;

use super::documents::{Document, Documents};
use super::findings::{ByFile, Shown, merge};
use super::text::Text;
use super::uri::{Spellings, path_of};
use crate::ide::Silencer;
use crate::terraform::file_role;
use crate::workspace::{CONFIG_FILE, Settings, Workspace};

/// The folders of templates that share an open file. They are checked together, so that a fault is shown once.
type Group = BTreeSet<PathBuf>;

/// How much of what we know is out of date. Each includes the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    Findings,
    /// Which templates each document concerns.
    Reach,
    Disk,
}

pub struct Project {
    pub workspace: Workspace,
    pub settings: Settings,
    pub documents: Documents,
    /// The URIs of the workspace folders.
    folders: Vec<String>,
    stale: Stale,
    checked: BTreeMap<Group, Checked>,
}

struct Checked {
    findings: ByFile,
    failures: Vec<String>,
}

impl Project {
    pub fn new(workspace: Workspace, settings: Settings) -> Self {
        let (documents, folders, checked) = Default::default();
        Self { workspace, settings, documents, folders, stale: Stale::Disk, checked }
    }

    pub fn open(&mut self, uri: String, version: i32, text: String) {
        self.close(&uri);
        self.documents.open.extend(Document::new(
            uri,
            version,
            Text::new(text, self.documents.encoding),
        ));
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
            let text = match change {
                Change::TextDocumentContentChangePartial(part) => {
                    document.text.edited(part.range, &part.text)
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    Text::new(whole.text, self.documents.encoding)
                }
            };
            document.text = text.into();
        }
        self.workspace.loader.set_buffer(&document.real, Some(document.text.content().into()));
        self.checked.retain(|group, _| group.is_disjoint(&document.templates));
        if document.path.ends_with(CONFIG_FILE) {
            self.expire(Stale::Reach);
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

    /// Anything on disk may have changed.
    pub fn reread(&mut self) {
        self.expire(Stale::Disk);
    }

    /// One file or folder was created, changed or deleted.
    pub fn changed_on_disk(&mut self, uri: &str) {
        let Some(path) = path_of(uri).filter(|path| path.iter().all(|part| part != ".git")) else {
            return;
        };
        let is_layout = is_terraform(&path)
            || [CONFIG_FILE, ".gitignore", "modules.json"].iter().any(|name| path.ends_with(name));
        // What is gone may have been a folder. Other files are read anew by every check.
        self.expire(if is_layout || !path.is_file() { Stale::Disk } else { Stale::Findings });
    }

    /// Brings up to date which templates each document concerns.
    pub fn settle(&mut self) {
        let has_new_calls = |document: &Document| {
            let calls = self.workspace.calls_beside(&document.path, &self.settings);
            calls.is_some() && calls != document.calls
        };
        if self.stale < Stale::Reach
            && self.documents.open.iter().filter(|one| one.is_edited).any(has_new_calls)
        {
            self.stale = Stale::Reach;
        }
        let stale = std::mem::replace(&mut self.stale, Stale::Nothing);
        if stale >= Stale::Findings {
            self.checked.clear();
        }
        if stale >= Stale::Disk {
            self.start_afresh();
        }
        if stale >= Stale::Reach && !self.documents.open.is_empty() {
            let files: Vec<_> =
                self.documents.open.iter().map(|document| document.path.clone()).collect();
            let reach = self.workspace.templates_of(&self.roots(), &files, &self.settings);
            for (document, templates) in self.documents.open.iter_mut().zip(reach) {
                document.templates = templates;
                document.calls = self.workspace.calls_beside(&document.path, &self.settings);
            }
        }
    }

    /// The findings of every template that an open file concerns.
    pub fn findings(&mut self) -> ByFile {
        self.settle();
        let mut all = ByFile::new();
        for group in self.groups() {
            if !self.checked.contains_key(&group) {
                self.checked.insert(group.clone(), self.check(&group));
            }
            let Checked { findings, failures } = &self.checked[&group];
            for (uri, found) in findings {
                merge(all.entry(uri.clone()).or_default(), found);
            }
            for document in self.documents.concerning(&group) {
                all.entry(document.uri.clone())
                    .or_default()
                    .extend(failures.iter().map(|reason| Shown::failure(reason)));
            }
        }
        all
    }

    fn expire(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
    }

    /// Drops all that was read, which also keeps a long session from growing.
    fn start_afresh(&mut self) {
        let first = self.folders.iter().find_map(|folder| path_of(folder));
        let directory = first.unwrap_or_else(|| self.workspace.directory.clone());
        if let Some(fresh) = directory.ancestors().find_map(|folder| Workspace::new(folder).ok()) {
            self.workspace = fresh;
        }
        let mut spellings = Spellings::default();
        self.folders.iter().for_each(|folder| spellings.learn(folder));
        for document in &self.documents.open {
            self.workspace.loader.set_buffer(&document.real, Some(document.text.content().into()));
            spellings.learn(document.uri.rsplit_once('/').map_or("", |(folder, _)| folder));
        }
        self.documents.spellings = spellings;
    }

    /// Where callers are looked for: the workspace folders, and the repository of each file that is in none.
    fn roots(&self) -> Vec<PathBuf> {
        let mut roots: Vec<_> =
            self.folders.iter().filter_map(|uri| dunce::canonicalize(path_of(uri)?).ok()).collect();
        for folder in self.documents.open.iter().filter_map(|document| document.path.parent()) {
            if !roots.iter().any(|root| folder.starts_with(root)) {
                roots.extend(self.workspace.repository(folder));
            }
        }
        roots
    }

    fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for templates in self
            .documents
            .open
            .iter()
            .map(|document| &document.templates)
            .filter(|all| !all.is_empty())
        {
            let met = groups.extract_if(.., |group| !group.is_disjoint(templates)).flatten();
            let merged = met.chain(templates.iter().cloned()).collect();
            groups.push(merged);
        }
        groups.sort();
        groups
    }

    fn check(&self, group: &Group) -> Checked {
        let files =
            self.documents.concerning(group).map(|document| document.path.clone()).collect();
        let report = self.workspace.check_templates(group, files, &self.settings);
        let (mut places, mut findings) =
            (self.documents.places(self.workspace.sources()), ByFile::new());
        let mut silencer = Silencer::new(self.workspace.sources());
        for finding in report.findings.iter().map(|finding| &finding.diagnostic) {
            let (uri, shown) = Shown::new(finding, silencer.comment_for(finding), &mut places);
            findings.entry(uri).or_default().push(shown);
        }
        Checked { findings, failures: report.failures }
    }
}

fn is_terraform(file: &Path) -> bool {
    file.file_name().is_some_and(|name| file_role(&name.to_string_lossy()).is_some())
}
