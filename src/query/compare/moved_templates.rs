//! Which added templates are removed ones in another folder, judged by the lines that they share.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Revision;

/// A line that more templates have, such as `}`, does not tell which of them was moved. Leaving it
/// out of the search also keeps the work linear.
const MOST_HOLDERS: usize = 16;
/// How many of the templates that share the most telling lines are looked at in full.
const MOST_CANDIDATES: usize = 4;
/// The share of lines, in percent, from which two templates are one. It is git's default for files.
const LEAST_LIKENESS: usize = 50;

type Lines = FxHashSet<String>;

/// For each of `added` that was moved, the one of `gone` that it was. All are real paths.
pub(super) fn find(
    old: &Revision,
    gone: &[PathBuf],
    new: &Revision,
    added: &[PathBuf],
) -> FxHashMap<PathBuf, PathBuf> {
    let old_lines: Vec<Lines> = gone.iter().map(|folder| lines(old, folder)).collect();
    let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut namesakes: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, folder) in gone.iter().enumerate() {
        namesakes.entry(folder.file_name()).or_default().push(index);
        for line in &old_lines[index] {
            holders.entry(line).or_default().push(index);
        }
    }

    let mut matches = Vec::new();
    for folder in added {
        let own = lines(new, folder);
        let namesakes = namesakes.get(&folder.file_name()).map_or(&[][..], Vec::as_slice);

        for &origin in candidates(&own, &holders).iter().chain(namesakes.iter().take(MOST_HOLDERS))
        {
            let likeness = likeness(&own, &old_lines[origin]);
            let is_namesake = gone[origin].file_name() == folder.file_name();
            if likeness >= LEAST_LIKENESS {
                matches.push((Reverse((likeness, is_namesake)), folder, origin));
            }
        }
    }

    // The best matches choose first, and a template is moved only once.
    matches.sort();
    let mut taken = FxHashSet::default();
    let mut origins = FxHashMap::default();
    for (_, folder, origin) in matches {
        if !origins.contains_key(folder) && taken.insert(origin) {
            origins.insert(folder.clone(), gone[origin].clone());
        }
    }
    origins
}

/// The old templates that share the most telling lines with `own`.
fn candidates(own: &Lines, holders: &FxHashMap<&str, Vec<usize>>) -> Vec<usize> {
    let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
    for holders in own.iter().filter_map(|line| holders.get(line.as_str())) {
        if holders.len() <= MOST_HOLDERS {
            for &holder in holders {
                *shared.entry(holder).or_default() += 1;
            }
        }
    }

    let mut best: Vec<usize> = shared.keys().copied().collect();
    best.sort_by_key(|holder| (Reverse(shared[holder]), *holder));
    best.truncate(MOST_CANDIDATES);
    best
}

fn likeness(one: &Lines, other: &Lines) -> usize {
    100 * one.intersection(other).count() / one.len().max(other.len()).max(1)
}

/// The distinct lines of a template's own Terraform files, however they are spaced.
fn lines(revision: &Revision, folder: &Path) -> Lines {
    let workspace = revision.workspace;
    let module = workspace.loader.module(folder, &workspace.area(folder, &revision.flags));

    let mut lines = Lines::default();
    for &file in &module.files {
        let text = &workspace.sources().get(file).text;
        lines.extend(text.lines().map(|line| line.split_whitespace().collect::<String>()));
    }
    lines
}
