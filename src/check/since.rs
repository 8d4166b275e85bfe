//! `--since`: leaves out the findings that the same check of an earlier revision has too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Finding, Report, merge};
use crate::diagnostic::{Code, Severity};
use crate::source::{FileId, SourceFile, Sources};
use crate::workspace::{Configs, Levels, Selection, Settings, Target, Workspace, in_parallel};

/// How much of a line is compared. One line can be a whole file.
const MOST_BYTES: usize = 512;
const BLOCK_OPENINGS: [&str; 6] =
    ["resource \"", "data \"", "module \"", "variable \"", "output \"", "locals {"];

/// The files at an earlier revision, and the flags as they read there.
pub struct Baseline {
    pub workspace: Workspace,
    pub flags: Settings,
}

/// What stays the same about a finding when its lines move.
#[derive(PartialEq, Eq, Hash)]
struct Fault {
    code: Code,
    severity: Severity,
    message: String,
    block: String,
    text: String,
}

struct Sighting {
    fault: Fault,
    file: PathBuf,
    /// `None` if the other revision has no template there, so it may have been renamed.
    template: Option<PathBuf>,
    /// The lines around it, which tell apart equal faults in one block.
    surroundings: String,
}

impl Baseline {
    /// `report` is what `selection` has come to in `now`.
    pub fn drop_old(&self, now: &Workspace, selection: &Selection, report: &mut Report) {
        if report.findings.is_empty() {
            return;
        }
        let templates = self.counterparts(now, report);
        let old = self.findings(&templates, selection);
        log::debug!("the base revision has {} findings in these templates", old.len());

        let has_template =
            |workspace: &Workspace, folder: &Path| workspace.has_module_files(folder);
        let old = sightings(self.workspace.sources(), &old, |folder| has_template(now, folder));
        let new = sightings(now.sources(), &report.findings, |folder| {
            has_template(&self.workspace, folder)
        });

        let mut is_new = unmatched(&old, &new).into_iter();
        report.findings.retain(|_| is_new.next().unwrap_or(true));
        report.summary.old_findings = new.len() - report.findings.len();
    }

    /// The folders to check, each with today's levels. So a commit that turns a code on is not
    /// blamed for all that this finds.
    fn counterparts<'r>(&self, now: &Workspace, report: &'r Report) -> Vec<(PathBuf, &'r Levels)> {
        let base = &self.workspace;
        let (kept, added): (Vec<_>, Vec<_>) =
            report.subjects.iter().partition(|subject| base.has_module_files(&subject.folder));
        let mut templates: Vec<_> =
            kept.iter().map(|subject| (subject.folder.clone(), &subject.settings.levels)).collect();

        if let Some(added) = added.first()
            && let Some(root) = now.repository(&now.directory)
        {
            let folders = base.select(&[root], &self.flags).templates.into_iter();
            let gone: BTreeSet<PathBuf> = folders
                .map(|target| target.folder)
                .filter(|folder| !now.has_module_files(folder))
                .collect();
            templates.extend(gone.into_iter().map(|folder| (folder, &added.settings.levels)));
        }
        templates
    }

    fn findings(&self, templates: &[(PathBuf, &Levels)], selection: &Selection) -> Vec<Finding> {
        let configs = Configs::new(&self.workspace, &self.flags);
        let checked = in_parallel(templates, |(folder, levels)| {
            let settings = configs.settings_for(folder).unwrap_or_else(|_| self.flags.clone());
            let settings = Settings { levels: Levels::clone(levels), ..settings };
            let target = Target { folder: folder.clone(), is_conditional: false };
            self.workspace.check_template(&target, selection, &settings, &self.flags)
        });
        merge::across_templates(self.workspace.sources(), checked.into_iter().flatten().collect())
    }
}

/// For each of `new`, whether none of `old` stands for it. Each old one stands for one at most, and
/// the closest likenesses are paired first.
fn unmatched(old: &[Sighting], new: &[Sighting]) -> Vec<bool> {
    let mut is_old_free = vec![true; old.len()];
    let mut is_new_free = vec![true; new.len()];

    for (by_file, by_surroundings) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut free: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, sighting) in old.iter().enumerate().filter(|(index, _)| is_old_free[*index]) {
            free.entry(sighting.key(by_file, by_surroundings)).or_default().push(index);
        }

        for (sighting, is_free) in new.iter().zip(&mut is_new_free).filter(|(_, free)| **free) {
            let key = sighting.key(by_file, by_surroundings);
            if let Some(index) = free.get_mut(&key).and_then(Vec::pop) {
                is_old_free[index] = false;
                *is_free = false;
            }
        }
    }
    is_new_free
}

impl Sighting {
    fn key(&self, by_file: bool, by_surroundings: bool) -> (&Fault, Option<&Path>, &str) {
        let scope = if by_file { Some(self.file.as_path()) } else { self.template.as_deref() };
        (&self.fault, scope, if by_surroundings { &self.surroundings } else { "" })
    }
}

fn sightings(
    sources: &Sources,
    findings: &[Finding],
    is_in_both: impl Fn(&Path) -> bool,
) -> Vec<Sighting> {
    let mut block_lines: FxHashMap<FileId, Vec<usize>> = FxHashMap::default();
    let mut kept: FxHashMap<&Path, bool> = FxHashMap::default();

    let mut sightings = Vec::new();
    for Finding { diagnostic, template } in findings {
        let file = sources.get(diagnostic.span.file);
        let line = file.position(diagnostic.span.start).line;
        let text_of = |line: usize| compact(&file.text[file.line_range(line)]);
        let blocks = block_lines.entry(file.id).or_insert_with(|| lines_of_blocks(&file));
        let block = blocks[..blocks.partition_point(|&start| start <= line)].last();

        let fault = Fault {
            code: diagnostic.code,
            severity: diagnostic.severity,
            message: without_line_numbers(&diagnostic.message),
            block: block.copied().map(text_of).unwrap_or_default(),
            text: compact(file.text.get(diagnostic.span.range()).unwrap_or_default()),
        };
        let is_kept = *kept.entry(template).or_insert_with(|| is_in_both(template));
        sightings.push(Sighting {
            fault,
            file: file.real.clone(),
            template: is_kept.then(|| template.clone()),
            surroundings: (line - 1..=line + 1).map(text_of).collect(),
        });
    }
    sightings
}

fn lines_of_blocks(file: &SourceFile) -> Vec<usize> {
    let opens_block = |line: &str| BLOCK_OPENINGS.iter().any(|opening| line.starts_with(opening));
    let lines = file.text.lines().zip(1..);
    lines.filter(|(text, _)| opens_block(text)).map(|(_, line)| line).collect()
}

/// The start of a text's first line, without the white space that a formatter may change.
fn compact(text: &str) -> String {
    let line = text[..text.floor_char_boundary(MOST_BYTES)].lines().next().unwrap_or_default();
    line.split_whitespace().collect()
}

/// Drops the numbers of `line 12` and `main.tf:12`.
fn without_line_numbers(message: &str) -> String {
    let mut kept = String::new();
    for character in message.chars() {
        if !(character.is_ascii_digit() && (kept.ends_with("line ") || kept.ends_with(".tf:"))) {
            kept.push(character);
        }
    }
    kept
}
