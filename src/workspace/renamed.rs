//! Which added templates or blocks are removed ones under another name, judged by the lines that
//! they share. Git finds renamed files likewise: <https://git-scm.com/docs/gitdiffcore>

use std::cmp::Reverse;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Settings, Workspace};

/// A line that more texts have, such as `}`, does not tell which of them was renamed. Leaving it out
/// of the search also keeps the work linear.
const MOST_HOLDERS: usize = 16;
/// How many of the texts that share the most telling lines are looked at in full.
const MOST_CANDIDATES: usize = 4;
/// The share of lines, in percent, from which two texts are one. It is git's default for files.
const LEAST_LIKENESS: usize = 50;

/// A text that only one revision has.
pub struct OneSided<K> {
    key: K,
    /// Of two that are equally alike, the one with the same hint wins.
    hint: String,
    /// However they are spaced.
    lines: FxHashSet<String>,
}

impl<K> OneSided<K> {
    pub fn new(key: K, hint: &str, text: &str) -> Self {
        let lines = text.lines().map(|line| line.split_whitespace().collect());
        Self { key, hint: hint.into(), lines: lines.collect() }
    }
}

impl Workspace {
    /// The template in a real folder, as the lines of its own Terraform files.
    pub fn one_sided(&self, folder: PathBuf, flags: &Settings) -> OneSided<PathBuf> {
        let module = self.loader.module(&folder, &self.area(&folder, flags));
        let texts = module.files.iter().map(|&file| self.sources().get(file).text.clone());
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        OneSided::new(folder, &name, &Vec::from_iter(texts).join("\n"))
    }
}

/// The keys of each of `gone` that was renamed, and of the one of `added` that it has become.
pub fn renamed<K: Clone>(gone: &[OneSided<K>], added: &[OneSided<K>]) -> Vec<(K, K)> {
    let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut hinted: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, old) in gone.iter().enumerate() {
        hinted.entry(&old.hint).or_default().push(index);
        for line in &old.lines {
            holders.entry(line).or_default().push(index);
        }
    }

    let mut matches = Vec::new();
    for (index, new) in added.iter().enumerate() {
        let hinted = hinted.get(&*new.hint).into_iter().flatten().take(MOST_HOLDERS);
        for &origin in candidates(new, &holders).iter().chain(hinted) {
            let old = &gone[origin];
            let shared = new.lines.intersection(&old.lines).count();
            let likeness = 100 * shared / new.lines.len().max(old.lines.len()).max(1);
            if likeness >= LEAST_LIKENESS {
                matches.push((Reverse((likeness, old.hint == new.hint)), index, origin));
            }
        }
    }

    // The best matches choose first, and each text is in one pair at most.
    matches.sort();
    let (mut is_old_taken, mut is_new_taken) = (vec![false; gone.len()], vec![false; added.len()]);
    let mut pairs = Vec::new();
    for (_, new, old) in matches {
        if !is_old_taken[old] && !is_new_taken[new] {
            (is_old_taken[old], is_new_taken[new]) = (true, true);
            pairs.push((gone[old].key.clone(), added[new].key.clone()));
        }
    }
    pairs
}

/// The old texts that share the most telling lines with `new`.
fn candidates<K>(new: &OneSided<K>, holders: &FxHashMap<&str, Vec<usize>>) -> Vec<usize> {
    let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
    let holders = new.lines.iter().filter_map(|line| holders.get(line.as_str()));
    for &holder in holders.filter(|holders| holders.len() <= MOST_HOLDERS).flatten() {
        *shared.entry(holder).or_default() += 1;
    }

    let mut best: Vec<usize> = shared.keys().copied().collect();
    best.sort_by_key(|holder| (Reverse(shared[holder]), *holder));
    best.truncate(MOST_CANDIDATES);
    best
}
