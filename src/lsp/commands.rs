//! What the server does when the user asks for it, and what it then tells them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::job::Job;
use super::project::Project;
use super::protocol::{CommandParams, Notice, level};
use super::refusal::Refusal;
use super::search::workspace_with;
use crate::diagnostic::words::{count, some_of};
use crate::fetch::{self, Refresh, Summary};
use crate::report::text::clean;
use crate::workspace::Settings;

/// Takes the URI of an open file. Nothing else in the server opens a connection.
pub const FETCH: &str = "orderlint.fetch";
/// Follows a fix, and takes what the user should know now that it is made.
pub const CAUTION: &str = "orderlint.caution";

#[derive(Default)]
pub struct Commands {
    fetching: Option<Job<Vec<Notice>>>,
    /// Each caution is shown once in a session.
    shown: BTreeSet<String>,
    unsent: Vec<Notice>,
}

impl Commands {
    pub fn execute(&mut self, project: &mut Project, params: CommandParams) -> Result<(), Refusal> {
        match (params.command.as_str(), &params.arguments[..]) {
            (FETCH, [uri]) => self.start_fetching(project, uri),
            (CAUTION, cautions) => {
                for caution in cautions {
                    if self.shown.insert(caution.clone()) {
                        self.unsent.push(notice(level::WARNING, caution));
                    }
                }
                Ok(())
            }
            _ => Err(Refusal::InvalidParams),
        }
    }

    /// What there is to tell the user by now.
    pub fn take_notices(&mut self, project: &mut Project) -> Vec<Notice> {
        self.unsent.extend(project.warnings.drain(..).map(|text| notice(level::WARNING, &text)));
        if let Some(fetching) = self.fetching.take_if(|job| job.is_finished()) {
            self.unsent.extend(fetching.finish());
        }
        std::mem::take(&mut self.unsent)
    }

    fn start_fetching(&mut self, project: &mut Project, uri: &str) -> Result<(), Refusal> {
        if self.fetching.as_ref().is_some_and(|job| !job.is_finished()) {
            return Err(Refusal::StillFetching);
        }
        self.unsent = self.take_notices(project);

        let folders: Vec<PathBuf> = project.templates_of(uri)?.into_iter().collect();
        let directory = project.workspace.directory.clone();
        let buffers = project.documents.buffers();
        let settings = project.settings.clone();

        self.unsent.push(notice(level::INFORMATION, "fetching modules..."));
        self.fetching =
            Some(Job::start(move || download(&directory, buffers, &folders, &settings)));
        Ok(())
    }
}

fn download(
    directory: &Path,
    buffers: Vec<(PathBuf, Vec<u8>)>,
    folders: &[PathBuf],
    settings: &Settings,
) -> Vec<Notice> {
    let Some(workspace) = workspace_with(directory, buffers) else {
        return vec![notice(level::ERROR, "cannot fetch: the workspace's folder is gone")];
    };
    describe(&fetch::templates(&workspace, folders, settings, Refresh::Always))
}

fn describe(summary: &Summary) -> Vec<Notice> {
    let mut notices = Vec::new();
    for warning in &summary.notices {
        notices.push(notice(level::WARNING, warning));
    }

    // A dead network fails every module, and a pop-up for each would bury the editor.
    let failures = [&summary.failures[..], &summary.unusable_paths].concat();
    if !failures.is_empty() {
        notices.push(notice(level::ERROR, &some_of(failures.iter().cloned())));
    }

    if !summary.downloaded.is_empty() {
        let number = count(summary.downloaded.len(), "module");
        let names = some_of(summary.downloaded.iter().cloned());
        notices.push(notice(level::INFORMATION, &format!("fetched {number}: {names}")));
    } else if failures.is_empty() {
        notices.push(notice(level::INFORMATION, "there was no new module to fetch"));
    }
    notices
}

/// VS Code makes a link of `[text](target)` in a message, and a link can run a command.
fn notice(level: u8, text: &str) -> Notice {
    Notice { level, message: format!("orderlint: {}", clean(text).replace("](", "] (")) }
}
