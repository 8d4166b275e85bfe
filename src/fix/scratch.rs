//! A copy of some templates in memory, in which fixes are tried and the templates checked again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::group::{Claim, Group};
use super::round::{Edited, Round};
use crate::check::{Subject, check_template};
use crate::diagnostic::{Code, Diagnostic, Fix, Level, Safety, Severity, Touches};
use crate::limits;
use crate::query::compare::{self, Revision};
use crate::source::{FileId, Span};
use crate::terraform::{Given, read_values_file};
use crate::workspace::{Levels, Selection, Settings, Target, Workspace, in_parallel};

/// An error or a warning, without its place, which edits move.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fault {
    pub code: Code,
    pub message: String,
    pub template: PathBuf,
    severity: Severity,
    view: usize,
}

/// What the templates come to with some fixes made.
#[derive(Default)]
pub(super) struct Outcome {
    /// How often each is found.
    pub faults: BTreeMap<Fault, usize>,
    /// A start that was not tried may show more.
    pub is_unsettled: bool,
    /// So may a value of a variable.
    pub has_untried_variables: bool,
}

/// The findings whose fixes are not to be made, by code and message.
pub(super) type Held<'r> = FxHashSet<(Code, &'r str)>;

/// One way to check a template.
struct View<'r> {
    subject: &'r Subject,
    /// The real paths of the files that it reads.
    files: &'r BTreeSet<PathBuf>,
    settings: Settings,
    /// No flag narrows its values, so it can tell whether the tried ones settle the template.
    is_widest: bool,
}

pub(super) struct Scratch<'r> {
    original: &'r Workspace,
    group: &'r Group<'r>,
    copy: Workspace,
    views: Vec<View<'r>>,
    /// What the files that a trial has edited held before it, by real path.
    edited: BTreeMap<PathBuf, Vec<u8>>,
    /// What it costs to read the templates once.
    reading_cost: usize,
    /// The work of all trials so far.
    pub steps: usize,
}

impl<'r> Scratch<'r> {
    pub fn new(original: &'r Workspace, group: &'r Group<'r>) -> std::io::Result<Self> {
        let mut copy = Workspace::new(&original.directory)?;
        let reader = &original.loader.reader;

        let mut bytes = 0;
        let files: BTreeSet<_> = group.subjects.iter().flat_map(|(_, files)| files).collect();
        for real in files.into_iter().filter(|real| reader.is_file(real)) {
            let Ok(content) = reader.content(real) else { continue };
            bytes += content.len();
            if reader.is_unsaved(real) {
                copy.loader.set_buffer(real, Some(content));
            }
        }

        let views: Vec<View> =
            group.subjects.iter().flat_map(|(subject, files)| views(subject, files)).collect();
        let reading_cost = bytes + views.len() * limits::RECHECK_STEPS;
        Ok(Self { original, group, copy, views, edited: BTreeMap::new(), reading_cost, steps: 0 })
    }

    /// Checks the templates with `files` in place, and with the safe fixes that those uncover, as
    /// `--fix` would go on to make them.
    pub fn try_out(&mut self, files: Vec<Edited>, held: &Held) -> Outcome {
        let edited = std::mem::take(&mut self.edited);
        self.copy.loader.set_buffers(edited.into_iter().map(|(real, before)| (real, Some(before))));
        self.edit(files);

        let mut uncovered = Vec::new();
        let first = self.recheck(held, &mut uncovered);
        let mut last = None;
        for _ in 0..limits::PROOF_ROUNDS {
            let round = Round::new(&self.copy, &Vec::from_iter(&uncovered));
            if round.files.is_empty() {
                return last.unwrap_or(first);
            }

            self.edit(round.files);
            uncovered.clear();
            last = Some(self.recheck(held, &mut uncovered));
        }

        // The fixes undo each other, as when two callers of a module need different keys.
        first
    }

    /// A template that loses a wait in the last trial, and the loss. A fix that writes a rule removes
    /// sync calls, and another template that runs the same text may not get that rule.
    pub fn lost_wait(&self, claims: &[Claim]) -> Option<(&'r Path, String)> {
        self.views.iter().filter(|view| view.is_widest).find_map(|view| {
            let folder = &*view.subject.folder;
            let foreign = claims.iter().filter(|claim| claim.template != folder);
            let rules = foreign.filter(|claim| claim.fix.touches == Touches::Order);

            let mut replaced = rules.flat_map(|claim| &claim.fix.edits).map(|edit| edit.span);
            let is_read = |span: Span| {
                let real = &self.original.sources().get(span.file).real;
                view.files.contains(real) || self.group.other_names.contains_key(real)
            };
            if !replaced.any(|span| span.start < span.end && is_read(span)) {
                return None;
            }

            let side = |workspace, flags| Revision { workspace, flags, root: folder.to_owned() };
            let old = side(self.original, view.settings.clone());
            Some((folder, compare::lost_wait(&old, &side(&self.copy, self.settings_of(view)))?))
        })
    }

    fn edit(&mut self, files: Vec<Edited>) {
        let mut buffers = Vec::new();
        for Edited { file, before, after } in files {
            let other_names = self.group.other_names.get(&file.real).into_iter().flatten();
            for real in other_names.chain([&file.real]) {
                self.edited.entry(real.clone()).or_insert_with(|| before.clone());
                buffers.push((real.clone(), Some(after.clone())));
            }
        }
        self.copy.loader.set_buffers(buffers);
    }

    fn recheck(&mut self, held: &Held, uncovered: &mut Vec<Fix>) -> Outcome {
        let rechecks = in_parallel(&self.views, |view| {
            let target = Target::new(&view.subject.folder);
            check_template(&self.copy, &target, &Selection::default(), &self.settings_of(view))
        });

        let mut outcome = Outcome::default();
        self.steps += self.reading_cost;
        for (index, (view, recheck)) in
            self.views.iter().zip(rechecks.into_iter().flatten()).enumerate()
        {
            self.steps += recheck.steps;
            if view.is_widest {
                outcome.is_unsettled |= recheck.is_unsettled;
                outcome.has_untried_variables |= recheck.has_untried_variables;
            }

            for found in recheck.diagnostics.iter().chain(&recheck.silenced) {
                if is_a_fault(found, view.subject) {
                    let (code, severity) = (found.code, found.severity);
                    let (message, template) = (found.full_message(), view.subject.folder.clone());
                    let fault = Fault { code, message, template, severity, view: index };
                    *outcome.faults.entry(fault).or_default() += 1;
                }
            }

            for found in recheck.diagnostics {
                if !held.contains(&(found.code, found.message.as_str())) {
                    uncovered.extend(found.fix.filter(|fix| fix.safety == Safety::Safe));
                }
            }
        }
        outcome
    }

    /// Values from a file point into the original's text, so they are read again from the copy.
    fn settings_of(&self, view: &View) -> Settings {
        let mut settings = view.settings.clone();
        let mut files: FxHashMap<FileId, FxHashMap<String, Given>> = FxHashMap::default();

        settings.variables.retain_mut(|(name, given)| {
            let Given::Expr(expr) = given else { return true };
            let values = files.entry(expr.span.file).or_insert_with_key(|&id| self.values_in(id));
            let Some(now) = values.get(name) else { return false };
            *given = now.clone();
            true
        });
        settings
    }

    fn values_in(&self, original: FileId) -> FxHashMap<String, Given> {
        let file = self.original.sources().get(original);
        let Ok(file) = self.copy.loader.reader.read_resolved(&file.path, &file.real) else {
            return FxHashMap::default();
        };
        read_values_file(self.copy.sources(), &file).into_iter().flatten().collect()
    }
}

/// A fix changes the file for every value, whichever ones the user has asked to check.
fn views<'r>(subject: &'r Subject, files: &'r BTreeSet<PathBuf>) -> Vec<View<'r>> {
    let given = Settings {
        explores: true,
        build: None,
        levels: Levels::default(),
        ..subject.settings.clone()
    };

    let mut widest = given.clone();
    widest.parameters.clear();
    widest.variables.retain(|(name, _)| !given.named_variables.contains(name));

    let view = |settings, is_widest| View { subject, files, settings, is_widest };
    let mut views = vec![view(widest.clone(), true)];
    if !widest.variables.is_empty() {
        views.push(view(Settings { variables: Vec::new(), ..widest }, false));
    }
    if !given.parameters.is_empty() || !given.named_variables.is_empty() {
        views.push(view(given, false));
    }
    views
}

/// Hiding an error does not make Coder accept the template. A hidden warning is the user's choice.
fn is_a_fault(found: &Diagnostic, subject: &Subject) -> bool {
    found.severity >= Severity::Warning
        && (found.code.level() == Level::Error || subject.settings.levels.shows(found.code))
}
