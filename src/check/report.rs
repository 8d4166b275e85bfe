//! What a run of `check` comes to.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Fixed, Subject};
use crate::coder::Input;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;

#[derive(Default)]
pub struct Report {
    /// By file and position.
    pub findings: Vec<Finding>,
    pub summary: Summary,
    /// By template.
    pub skipped: Vec<Skipped>,
    /// The real path of each template that has too many starts for some check, which tried a sample of
    /// them, with the inputs that those checks read.
    pub sampled: Vec<(PathBuf, Vec<Input>)>,
    /// What was asked for and could not be done, such as checking a path that does not exist.
    pub failures: Vec<String>,
    /// What the user should hear of the run itself, such as a flag that nothing took.
    pub notices: Vec<String>,
    /// The flags, such as `--var token`, whose values must not be printed.
    pub secret_flags: BTreeSet<String>,
    /// The templates that were checked.
    pub subjects: Vec<Subject>,
    /// Present if fixes were asked for. `findings` are then what remains.
    pub fixed: Option<Fixed>,
    /// The user gave `--unsafe-fixes`, so formats that programs apply unread may hold those too.
    pub takes_unsafe_fixes: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub templates: usize,
    /// Scripts whose text was read.
    pub scripts: usize,
    /// Scripts that are known from the catalogue alone.
    pub catalogued_scripts: usize,
    /// `rule` blocks, counted once for each template that has them.
    pub rules: usize,
    /// Those of `rules` that could not be checked in full.
    pub unchecked_rules: usize,
    /// Templates that have no rule, and scripts that may run at the same time.
    pub unordered_templates: usize,
    /// Those of them that `--advice` would search for races, and this run did not.
    pub unadvised_templates: usize,
    /// Templates with a file that could not be read, or past a limit.
    pub unread_templates: usize,
    /// Folders and file arguments that `.orderlint.toml` excludes.
    pub excluded_paths: usize,
    /// Findings that a comment silences, or that lie in an excluded file.
    pub ignored: usize,
    /// Findings that `--since` leaves out.
    pub old_findings: usize,
}

/// A script or a module of a template that could not be read.
pub struct Skipped {
    /// A real path.
    pub template: PathBuf,
    pub address: String,
    pub is_module: bool,
    /// In the user's own file.
    pub span: Span,
    pub cause: String,
    pub remedy: Option<String>,
    /// `orderlint fetch` would bring it.
    pub is_fetchable: bool,
}

impl Summary {
    /// Adds the counts of one template.
    pub(super) fn add(&mut self, template: Self) {
        self.templates += template.templates;
        self.scripts += template.scripts;
        self.catalogued_scripts += template.catalogued_scripts;
        self.rules += template.rules;
        self.unchecked_rules += template.unchecked_rules;
        self.unordered_templates += template.unordered_templates;
        self.unadvised_templates += template.unadvised_templates;
        self.unread_templates += template.unread_templates;
    }
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The real path of the first template that shows it.
    pub template: PathBuf,
}
