//! Proves fixes harmless, and applies them. They are made in memory, round after round, and each
//! file is written once at the end. Knows no particular code.

mod group;
mod interrupt;
mod patch;
mod prove;
mod readers;
mod round;
mod scratch;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use prove::prove;

use crate::check::{Applied, Change, Finding, Fixed, Report, Version};
use crate::diagnostic::{Fix, Safety, Touches};
use crate::limits;
use crate::source::{SourceFile, Sources};
use crate::workspace::Workspace;
use round::{Edited, Round, paths_of};
use write::WriteError;

/// Runs the whole check. It must read its flags' files anew, since a fix may have changed them.
pub type Check<'a, E> = &'a dyn Fn(&Workspace) -> Result<Report, E>;

/// Which fixes to make.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub takes_unsafe: bool,
    /// The real path of the one file that may be edited, if not all may.
    pub only: Option<&'a Path>,
}

/// Files are named by their real paths.
struct Fixer<'a, E> {
    workspace: &'a mut Workspace,
    check: Check<'a, E>,
    wanted: Wanted<'a>,
    refused: BTreeMap<PathBuf, WriteError>,
    /// The files whose fixed content stands in for the disk's.
    buffered: BTreeSet<PathBuf>,
    /// By the folder of the template.
    spent: BTreeMap<PathBuf, Spent>,
}

/// What the rounds so far have come to in one template.
#[derive(Default)]
struct Spent {
    /// The fixes that have added waits.
    rewrites: usize,
    findings: usize,
}

/// Fixes files on the disk, and reports what remains.
pub fn files<E>(workspace: &mut Workspace, check: Check<E>, wanted: Wanted) -> Result<Report, E> {
    let mut fixer = Fixer::new(workspace, check, wanted);
    let mut unrestored = Vec::new();

    // A fix may span files, so after a refusal we begin again without those that touch the
    // file.
    loop {
        let mut report = fixer.run()?;
        let changes = report.fixed.as_ref().map_or(&[][..], |fixed| &fixed.changes);
        let Err(refusals) = write::write_all(changes) else {
            report.failures.extend(unrestored);
            return Ok(report);
        };

        for (real, error) in refusals.unrestored {
            let shown = fixer.workspace.shown(&real);
            unrestored.push(format!("{shown} was changed, and cannot be put back: {error}"));
            fixer.refused.insert(real, error);
        }
        fixer.refused.extend(refusals.refused);
        fixer.drop_buffers();
    }
}

/// Fixes the workspace's buffers and not the disk.
pub fn buffers<E>(workspace: &mut Workspace, check: Check<E>, wanted: Wanted) -> Result<Report, E> {
    Fixer::new(workspace, check, wanted).run()
}

impl<'a, E> Fixer<'a, E> {
    fn new(workspace: &'a mut Workspace, check: Check<'a, E>, wanted: Wanted<'a>) -> Self {
        Self {
            workspace,
            check,
            wanted,
            refused: BTreeMap::new(),
            buffered: BTreeSet::new(),
            spent: BTreeMap::new(),
        }
    }

    fn run(&mut self) -> Result<Report, E> {
        let mut fixed = Fixed::default();
        let mut changes = BTreeMap::new();
        self.spent.clear();

        let mut report = self.check_and_prove()?;
        for _ in 0..limits::FIX_ROUNDS {
            let files = self.round(&report, &mut fixed);
            log::debug!(
                "a round of fixes edits {} files, with {} fixes so far",
                files.len(),
                fixed.applied.len()
            );
            if files.is_empty() {
                break;
            }

            // Which parts of a file are secret is known only of the text that was last checked.
            let befores: Vec<Version> = files
                .iter()
                .map(|one| Version::new(self.workspace.sources(), &one.file, one.before.clone()))
                .collect();
            self.set_buffers(&files);
            report = self.check_and_prove()?;

            for (Edited { file, after, .. }, before) in files.into_iter().zip(befores) {
                let real = file.real.clone();
                let before = changes.remove(&real).map_or(before, |earlier: Change| earlier.before);
                let after = Version::new(self.workspace.sources(), &file, after);
                changes.insert(real.clone(), Change { real, before, after });
            }
        }

        fixed.changes = changes.into_values().collect();
        fixed.changes.retain(|change| change.before.bytes != change.after.bytes);
        fixed.applied.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        for (real, error) in &self.refused {
            let shown = self.workspace.shown(real);
            report.failures.push(format!("cannot fix {shown}: {error}; it is left as it was"));
        }
        Ok(Report { fixed: Some(fixed), ..report })
    }

    fn check_and_prove(&self) -> Result<Report, E> {
        let mut report = (self.check)(self.workspace)?;
        prove(self.workspace, &mut report);
        Ok(report)
    }

    /// Chooses the fixes of one round, enters them in `fixed`, and returns the files that they
    /// edit.
    fn round(&mut self, report: &Report, fixed: &mut Fixed) -> Vec<Edited> {
        let candidates = self.candidates(report);
        let fixes: Vec<&Fix> = candidates.iter().map(|&(_, fix)| fix).collect();
        let round = Round::new(self.workspace, &fixes);
        self.refused.extend(round.stale.into_iter().map(|real| (real, WriteError::Changed)));

        for (finding, fix) in round.taken.into_iter().map(|index| candidates[index]) {
            let span = finding.diagnostic.span;
            let file = self.workspace.sources().get(span.file);
            fixed.applied.push(Applied {
                path: file.path.clone(),
                line: file.position(span.start).line,
                code: finding.diagnostic.code,
                title: fix.title.clone(),
            });
            fixed.cautions.extend(fix.cautions.iter().cloned());
            if fix.touches == Touches::Order {
                self.spent.entry(finding.template.clone()).or_default().rewrites += 1;
            }
        }
        for findings in report.findings.chunk_by(|a, b| a.template == b.template) {
            self.spent.entry(findings[0].template.clone()).or_default().findings += findings.len();
        }
        round.files
    }

    fn candidates<'r>(&self, report: &'r Report) -> Vec<(&'r Finding, &'r Fix)> {
        let mut candidates = Vec::new();
        let mut gaining_waits = BTreeSet::new();
        for finding in &report.findings {
            if let Some(fix) = &finding.diagnostic.fix
                && self.wants(&finding.template, fix)
            {
                candidates.push((finding, fix));
                if fix.touches == Touches::Order && !fix.is_implied {
                    gaining_waits.insert(&finding.template);
                }
            }
        }

        // If the fixes that imply it turn out not to be made, a later round finds it again.
        candidates
            .retain(|(finding, fix)| !fix.is_implied || !gaining_waits.contains(&finding.template));
        candidates
    }

    fn wants(&self, template: &Path, fix: &Fix) -> bool {
        // Each round of rules needs another check, and makes it slower.
        let is_spent = |spent: &Spent| {
            spent.rewrites >= limits::REWRITES || spent.findings >= limits::REWRITE_FINDINGS
        };
        if fix.touches == Touches::Order && self.spent.get(template).is_some_and(is_spent) {
            return false;
        }

        let may_edit = |real: &PathBuf| {
            self.wanted.only.is_none_or(|only| only == real) && !self.refused.contains_key(real)
        };
        (fix.safety == Safety::Safe || self.wanted.takes_unsafe)
            && !fix.edits.is_empty()
            && paths_of(self.workspace.sources(), fix).iter().all(may_edit)
    }

    fn set_buffers(&mut self, files: &[Edited]) {
        self.buffered.extend(files.iter().map(|edited| edited.file.real.clone()));
        let buffers = files.iter().map(|one| (one.file.real.clone(), Some(one.after.clone())));
        self.workspace.loader.set_buffers(buffers);
    }

    fn drop_buffers(&mut self) {
        let buffered = std::mem::take(&mut self.buffered);
        self.workspace.loader.set_buffers(buffered.into_iter().map(|real| (real, None)));
    }
}

impl Version {
    /// `bytes` are what `file` was last read from.
    fn new(sources: &Sources, file: &SourceFile, bytes: Vec<u8>) -> Self {
        let concealed = sources.concealed(file.id);
        let secrets = concealed
            .iter()
            .map(|span| span.range().start + file.skipped..span.range().end + file.skipped);
        Self { bytes, secrets: secrets.collect() }
    }
}
