//! "Did you mean": the valid name that is closest to a wrong one.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// Longer text is no typo of a name, and comparing it is slow.
const LONGEST_NAME: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Near {
    pub name: String,
    /// It is a slip of the keys away and nothing else is as close, so a fix may rely on it.
    pub is_clear: bool,
}

pub fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<Near> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let wrong = fold(wrong);
    let slips = (wrong.chars().count() / 3).clamp(1, 3);
    let mut close: Vec<(usize, &str)> = names
        .into_iter()
        .filter(|name| name.len() <= LONGEST_NAME)
        .filter_map(|name| {
            let folded = fold(name);
            let distance = strsim::osa_distance(&wrong, &folded);
            let is_part = wrong.len().min(folded.len()) >= 3
                && (folded.contains(&wrong) || wrong.contains(&folded));
            (distance <= slips || is_part).then_some((distance, name))
        })
        .collect();
    close.sort_unstable();
    close.dedup();
    let &(distance, name) = close.first()?;
    let is_alone =
        close.get(1).is_none_or(|next| next.0 > distance && (distance == 0 || next.0 > slips));
    let is_slip = distance == 0 || (distance <= slips.min(2) && wrong.len() >= 3);
    Some(Near { name: name.to_owned(), is_clear: is_alone && is_slip })
}

/// Case, and dash against underscore, are the commonest slips.
fn fold(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

/// Names to search many times. A long list is indexed by one-character deletions, so a search need not scan it.
#[derive(Debug, Default)]
pub struct NameIndex {
    names: Vec<String>,
    deletions: Vec<(u64, usize)>,
}

impl NameIndex {
    const SCANNED: usize = 100;

    pub fn new(names: Vec<String>) -> Self {
        let mut deletions = Vec::new();
        if names.len() > Self::SCANNED {
            for (index, name) in names.iter().enumerate() {
                deletions.extend(deletions_of(name).into_iter().map(|hash| (hash, index)));
            }
            deletions.sort_unstable();
        }
        Self { names, deletions }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn nearest(&self, wrong: &str) -> Option<Near> {
        if self.names.len() <= Self::SCANNED {
            return nearest(wrong, self.names.iter().map(String::as_str));
        }
        let sharing = |hash: u64| {
            let first = self.deletions.partition_point(|entry| entry.0 < hash);
            self.deletions[first..].iter().take_while(move |entry| entry.0 == hash).take(8)
        };
        nearest(
            wrong,
            deletions_of(wrong)
                .into_iter()
                .flat_map(sharing)
                .map(|entry| self.names[entry.1].as_str()),
        )
    }
}

fn deletions_of(name: &str) -> Vec<u64> {
    let name = fold(name);
    let without =
        |(at, character): (usize, char)| [&name[..at], &name[at + character.len_utf8()..]].concat();
    let shorter = name.char_indices().take(LONGEST_NAME).map(without);
    shorter.chain([name.clone()]).map(|text| FxBuildHasher.hash_one(text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(name: &str, is_clear: bool) -> Option<Near> {
        Some(Near { name: name.into(), is_clear })
    }

    #[test]
    fn only_a_single_close_name_is_clear() {
        assert_eq!(nearest("clnoe", ["clone", "install"]), near("clone", true));
        assert_eq!(nearest("git_clone", ["git-clone", "git-clones"]), near("git-clone", true));
        assert_eq!(nearest("step3", ["step1", "step2"]), near("step1", false));
        assert_eq!(nearest("clone", ["clone_repository"]), near("clone_repository", false));
        assert_eq!(nearest("a", ["b"]), near("b", false));
        assert_eq!(nearest("backup", ["clone"]), None);
    }

    #[test]
    fn a_long_list_is_searched_by_its_index() {
        let index = NameIndex::new((0..500).map(|n| format!("script{n}")).collect());
        assert_eq!(index.nearest("scirpt123").map(|near| near.name), Some("script123".into()));
    }
}
