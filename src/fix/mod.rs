//! Applies fixes. They are made and checked in memory, round after round, and each file is written once at the end.

mod patch;
mod round;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::check::{Applied, Change, Fixed, Report, Version};
use crate::source::{SourceFile, Sources};
use crate::workspace::Workspace;
use write::Staged;

/// One fix can uncover the next fault, as in `after = "coder_script.clnoe.id"`.
const MOST_ROUNDS: usize = 10;

/// Runs the whole check. It must read its flags' files anew, since a fix may have changed them.
pub type Check<'a> = &'a dyn Fn(&Workspace) -> Result<Report, String>;

struct Fixer<'a> {
    workspace: &'a mut Workspace,
    check: Check<'a>,
    /// The real path of the one file that may be edited, if not all may.
    only: Option<&'a Path>,
    /// The files that cannot be fixed, each with the reason.
    refused: BTreeMap<PathBuf, String>,
    buffered: BTreeSet<PathBuf>,
    changes: BTreeMap<PathBuf, Change>,
    applied: Vec<Applied>,
}

impl Workspace {
    /// Fixes files on the disk, and reports what remains.
    pub fn fix_files(&mut self, check: Check) -> Result<Report, String> {
        let mut fixer = Fixer::new(self, check, None);
        loop {
            let mut report = fixer.run()?;
            let changes = report.fixed.as_ref().map_or(&[][..], |fixed| &fixed.changes);
            let refusals = fixer.refused.len();
            let mut refuse =
                |change: &Change, reason| _ = fixer.refused.insert(change.real.clone(), reason);
            let stage = |change| Staged::new(change).map_err(|reason| refuse(change, reason)).ok();
            let staged: Vec<_> = changes.iter().filter_map(stage).collect();
            // A fix may span files, so those that touch a refused one are taken back before anything is written.
            if fixer.refused.len() > refusals {
                fixer.drop_buffers();
                continue;
            }
            let failed = |(change, staged): (&Change, Staged)| {
                Some((change.real.clone(), staged.commit().err()?))
            };
            let failed: BTreeMap<_, _> = changes.iter().zip(staged).filter_map(failed).collect();
            if !failed.is_empty() {
                report = fixer.as_on_disk(report.fixed.unwrap_or_default(), failed)?;
            }
            return Ok(fixer.with_refusals(report));
        }
    }

    /// Fixes the workspace's buffers and not the disk. `only` is the real path of the one file to edit, if not all.
    pub fn fix_buffers(&mut self, check: Check, only: Option<&Path>) -> Result<Report, String> {
        let mut fixer = Fixer::new(self, check, only);
        let report = fixer.run()?;
        Ok(fixer.with_refusals(report))
    }
}

impl<'a> Fixer<'a> {
    fn new(workspace: &'a mut Workspace, check: Check<'a>, only: Option<&'a Path>) -> Self {
        let (refused, buffered, changes, applied) = Default::default();
        Self { workspace, check, only, refused, buffered, changes, applied }
    }

    fn run(&mut self) -> Result<Report, String> {
        let mut report = (self.check)(self.workspace)?;
        for _ in 0..MOST_ROUNDS {
            match self.round(&report)? {
                Some(next) => report = next,
                None => break,
            }
        }
        let changes = std::mem::take(&mut self.changes).into_values();
        let changes = changes.filter(|change| change.before.bytes != change.after.bytes).collect();
        let mut applied = std::mem::take(&mut self.applied);
        applied.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        Ok(Report { fixed: Some(Fixed { applied, changes, is_preview: false }), ..report })
    }

    fn may_edit(&self, real: &Path) -> bool {
        self.only.is_none_or(|only| only == real) && !self.refused.contains_key(real)
    }

    fn drop_buffers(&mut self) {
        std::mem::take(&mut self.buffered)
            .iter()
            .for_each(|real| self.workspace.loader.set_buffer(real, None));
    }

    /// The report after some files were written and others `failed`.
    fn as_on_disk(
        &mut self,
        mut fixed: Fixed,
        failed: BTreeMap<PathBuf, String>,
    ) -> Result<Report, String> {
        self.refused.extend(failed);
        fixed.changes.retain(|change| self.may_edit(&change.real));
        fixed.applied.retain(|applied| {
            dunce::canonicalize(&applied.path).is_ok_and(|real| self.may_edit(&real))
        });
        self.drop_buffers();
        Ok(Report { fixed: Some(fixed), ..(self.check)(self.workspace)? })
    }

    fn with_refusals(&self, mut report: Report) -> Report {
        let failure = |(real, reason): (&PathBuf, &String)| {
            format!("cannot fix {}: {reason}; it is left as it was", self.workspace.shown(real))
        };
        report.failures.extend(self.refused.iter().map(failure));
        let sources = self.workspace.sources();
        for found in report.findings.iter_mut().map(|finding| &mut finding.diagnostic) {
            let is_declined = |fix: &mut crate::diagnostic::Fix| {
                fix.edits.iter().all(|edit| self.may_edit(&sources.get(edit.span.file).real))
            };
            if found.fix.take_if(is_declined).is_some() {
                let joined =
                    |help: String| if help.ends_with('?') { help + " " } else { help + "; " };
                let help = found.help.take().map_or(String::new(), joined);
                found.help =
                    Some(help + "--fix leaves this alone, because the change is not safe here");
            }
        }
        report
    }
}

impl Version {
    /// `bytes` are what `file` was last read from.
    fn new(sources: &Sources, file: &SourceFile, bytes: Vec<u8>) -> Self {
        let in_bytes = |range: Range<usize>| range.start + file.skipped..range.end + file.skipped;
        Self {
            bytes,
            secrets: sources
                .concealed(file.id)
                .into_iter()
                .map(|span| in_bytes(span.range()))
                .collect(),
        }
    }
}
