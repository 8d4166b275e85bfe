//! `--since`: leaves out the findings that the same check of an earlier revision has too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Finding, Report, Subject, check_template, merge};
use crate::diagnostic::{Code, Severity};
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::syntax::is_name_character;
use crate::terraform::{Declaration, Tree};
use crate::workspace::{
    Configs, OneSided, Selection, Settings, Target, Workspace, in_parallel, renamed,
};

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
    /// Its folder as it is now.
    template: PathBuf,
    /// The lines around it, which tell apart equal faults in one block.
    surroundings: String,
}

/// A template of the earlier revision.
struct Earlier<'r> {
    folder: PathBuf,
    /// With today's levels, so a commit that turns a code on is not blamed for all that this finds.
    settings: Settings,
    /// `None` if it is gone. It may still have shown a fault in a module that others call.
    now: Option<&'r Subject>,
}

/// What has become of an earlier template.
#[derive(Default)]
struct Renames {
    folder: PathBuf,
    /// The new names of its blocks, by their old ones.
    blocks: FxHashMap<String, String>,
}

impl Baseline {
    /// `report` is what `selection` has come to in `now`.
    pub fn drop_old(&self, now: &Workspace, selection: &Selection, report: &mut Report) {
        if report.findings.is_empty() {
            return;
        }
        let base = &self.workspace;
        let templates = self.counterparts(now, &report.subjects);
        let checked = in_parallel(&templates, |template| {
            check_template(base, &Target::new(&template.folder), selection, &template.settings)
        });
        let mut checked = Vec::from_iter(checked.into_iter().flatten());
        let old = merge::across_templates(base.sources(), &mut checked);
        log::debug!("the base revision has {} findings in these templates", old.len());

        let mut renames = FxHashMap::default();
        let all = in_parallel(&templates, |template| self.renames(now, template));
        for (template, own) in templates.iter().zip(&all) {
            renames.extend([(&*template.folder, own), (&*own.folder, own)]);
        }
        let old = sightings(base.sources(), &old, &renames);
        let new = sightings(now.sources(), &report.findings, &renames);

        let mut is_new = unmatched(&old, &new).into_iter();
        report.findings.retain(|_| is_new.next().unwrap_or(true));
        report.summary.old_findings = new.len() - report.findings.len();
    }

    fn counterparts<'r>(&self, now: &Workspace, subjects: &'r [Subject]) -> Vec<Earlier<'r>> {
        let base = &self.workspace;
        let configs = Configs::new(base, &self.flags);
        let earlier = |folder: &Path, now: Option<&'r Subject>| {
            let levels = now.unwrap_or(&subjects[0]).settings.levels.clone();
            let settings = Settings { levels, ..configs.settings_or_flags(folder) };
            Earlier { folder: folder.to_owned(), settings, now }
        };
        let (kept, added): (Vec<_>, Vec<_>) =
            subjects.iter().partition(|subject| base.has_module_files(&subject.folder));
        let mut templates = Vec::from_iter(kept.iter().map(|now| earlier(&now.folder, Some(now))));

        if let Some(root) = now.repository(&now.directory).filter(|_| !added.is_empty()) {
            let mut gone = base.select(&[root], &self.flags).templates;
            gone.retain(|target| !now.has_module_files(&target.folder));

            let old = gone.iter().map(|target| base.one_sided(target.folder.clone(), &self.flags));
            let new = added.iter().map(|one| now.one_sided(one.folder.clone(), &one.settings));
            let moves = FxHashMap::from_iter(renamed(&Vec::from_iter(old), &Vec::from_iter(new)));
            let added = FxHashMap::from_iter(added.iter().map(|&one| (&one.folder, one)));
            templates.extend(gone.iter().map(|Target { folder, .. }| {
                earlier(folder, moves.get(folder).map(|moved| added[moved]))
            }));
        }
        templates
    }

    fn renames(&self, now: &Workspace, earlier: &Earlier) -> Renames {
        let Some(Subject { folder, settings, .. }) = earlier.now else {
            return Renames { folder: earlier.folder.clone(), ..Renames::default() };
        };
        let old = self.workspace.load_tree(&earlier.folder, &earlier.settings);
        let new = now.load_tree(folder, settings);

        let gone = blocks_only_in(&old, &new, self.workspace.sources());
        let added = blocks_only_in(&new, &old, now.sources());
        Renames { folder: folder.clone(), blocks: renamed(&gone, &added).into_iter().collect() }
    }
}

/// By their names, the blocks of the user's own modules whose address no module of `other` has.
fn blocks_only_in(tree: &Tree, other: &Tree, sources: &Sources) -> Vec<OneSided<String>> {
    fn by_address(tree: &Tree) -> BTreeMap<&str, &Declaration> {
        let own = tree.modules().filter(|(id, _)| tree.node(*id).provenance.remote_call.is_none());
        let blocks = own.flat_map(|(_, module)| module.declarations.values());
        blocks.map(|block| (&*block.address, &**block)).collect()
    }

    let others = by_address(other);
    let blocks = by_address(tree).into_values().filter(|own| !others.contains_key(&*own.address));
    let one_sided = |Declaration { name, kind, block, .. }: &Declaration| {
        let body = Span { start: block.header.end, ..block.span };
        OneSided::new(name.clone(), kind, &sources.text(body))
    };
    blocks.map(one_sided).collect()
}

impl Renames {
    /// Both revisions' texts pass through here, since a name may be an ordinary word too.
    fn apply(&self, text: &str) -> String {
        let pieces = text.split_inclusive(|character| !is_name_character(character));
        let renamed = pieces.flat_map(|piece| {
            let word = piece.trim_end_matches(|character| !is_name_character(character));
            [self.blocks.get(word).map_or(word, String::as_str), &piece[word.len()..]]
        });
        renamed.collect()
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
    fn key(&self, by_file: bool, by_surroundings: bool) -> (&Fault, &Path, &str) {
        let scope = if by_file { &self.file } else { &self.template };
        (&self.fault, scope, if by_surroundings { &self.surroundings } else { "" })
    }
}

fn sightings(
    sources: &Sources,
    findings: &[Finding],
    renames: &FxHashMap<&Path, &Renames>,
) -> Vec<Sighting> {
    let mut block_lines: FxHashMap<FileId, Vec<usize>> = FxHashMap::default();

    let mut sightings = Vec::new();
    for Finding { diagnostic, template } in findings {
        let unchanged = Renames { folder: template.clone(), ..Renames::default() };
        let renames = renames.get(&**template).copied().unwrap_or(&unchanged);
        let compact = |text: &str| compact(text, renames);
        let file = sources.get(diagnostic.span.file);
        let line = file.position(diagnostic.span.start).line;
        let text_of = |line: usize| compact(&file.text[file.line_range(line)]);
        let blocks = block_lines.entry(file.id).or_insert_with(|| lines_of_blocks(&file));
        let block = blocks[..blocks.partition_point(|&start| start <= line)].last();

        let fault = Fault {
            code: diagnostic.code,
            severity: diagnostic.severity,
            message: without_numbers(&renames.apply(&diagnostic.message)),
            block: block.copied().map(text_of).unwrap_or_default(),
            text: compact(file.text.get(diagnostic.span.range()).unwrap_or_default()),
        };
        sightings.push(Sighting {
            fault,
            file: file.real.clone(),
            template: renames.folder.clone(),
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
fn compact(text: &str, renames: &Renames) -> String {
    let line = text[..text.floor_char_boundary(MOST_BYTES)].lines().next().unwrap_or_default();
    renames.apply(line).split_whitespace().collect()
}

/// Drops the numbers of `line 12`, `main.tf:12` and a module's release `1.2.3`.
fn without_numbers(message: &str) -> String {
    static NUMBERS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"line [0-9]+|\.tf:[0-9]+| [0-9]+\.[0-9]+\.[0-9]+").ok());
    NUMBERS.as_ref().map_or(message.into(), |numbers| numbers.replace_all(message, "").into())
}
