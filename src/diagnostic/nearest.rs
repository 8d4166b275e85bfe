//! "Did you mean": the valid name that is closest to a wrong one.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// Longer text is no typo of a name.
const LONGEST_NAME: usize = 128;

/// Parts that make another word of a word, and that one wrong key can turn into each other, as in
/// `upload` and `unload`, or `login` and `logon`.
const PREFIXES: [&str; 11] = ["", "a", "u", "de", "en", "in", "on", "re", "un", "up", "pre"];
const SUFFIXES: [&str; 2] = ["in", "on"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Near {
    pub name: String,
    /// No other name is as close.
    pub is_alone: bool,
    /// It is alone and a slip of the keys away, so a safe fix may rely on it.
    pub is_clear: bool,
}

pub fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<Near> {
    let names = names.into_iter().filter(|name| name.len() <= LONGEST_NAME);
    nearest_folded(wrong, names.map(|name| (name, fold(name))))
}

fn nearest_folded<'a, F: AsRef<str>>(
    wrong: &str,
    names: impl Iterator<Item = (&'a str, F)>,
) -> Option<Near> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let wrong = fold(wrong);
    let most_slips = (wrong.chars().count() / 3).clamp(1, 3);

    let mut close = Vec::new();
    for (name, folded) in names {
        let folded = folded.as_ref();
        if let Some(distance) = distance(&wrong, folded, most_slips) {
            close.push((distance, name));
        } else if is_part_of(&wrong, folded) || is_part_of(folded, &wrong) {
            close.push((wrong.chars().count().abs_diff(folded.chars().count()), name));
        }
    }
    close.sort_unstable();
    close.dedup();

    let &(distance, name) = close.first()?;
    let is_alone = close
        .get(1)
        .is_none_or(|&(next, _)| next > distance && (distance == 0 || next > most_slips));
    let is_slip = distance == 0
        || (distance <= most_slips.min(2) && wrong.len() >= 3 && is_slip(&wrong, &fold(name)));
    Some(Near { name: name.to_owned(), is_alone, is_clear: is_alone && is_slip })
}

/// Case, and dash against underscore, are the commonest slips.
fn fold(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

fn is_part_of(part: &str, whole: &str) -> bool {
    (3..whole.len()).contains(&part.len()) && whole.contains(part)
}

/// How many characters must be added, dropped, changed or swapped, if that is at most `most`.
fn distance(a: &str, b: &str, most: usize) -> Option<usize> {
    let (a, b) = without_common_ends(a, b);
    if a.chars().count().abs_diff(b.chars().count()) > most {
        return None;
    }
    Some(strsim::osa_distance(a, b)).filter(|&distance| distance <= most)
}

fn without_common_ends<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let start = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    let (a, b) = (&a[start..], &b[start..]);

    let same = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    let same = a.len() - a.ceil_char_boundary(a.len() - same);
    (&a[..a.len() - same], &b[..b.len() - same])
}

/// Whether two close names are one name mistyped, and not two names that differ on purpose.
fn is_slip(wrong: &str, right: &str) -> bool {
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    if digits(wrong) != digits(right) {
        return false;
    }

    let (wrong_words, right_words) = (wrong.split('_'), right.split('_'));
    if wrong_words.clone().count() != right_words.clone().count() {
        // `gitclone` for `git_clone` is a slip, and `clone_a` for `clone` is not.
        return wrong.replace('_', "") == right.replace('_', "")
            || distance(wrong, right, 1).is_some();
    }
    !wrong_words.zip(right_words).any(|(a, b)| a != b && is_another_word(a, b))
}

fn is_another_word(a: &str, b: &str) -> bool {
    let (typed, meant) = without_common_ends(a, b);
    if typed.chars().count() == 2 && typed.chars().rev().eq(meant.chars()) {
        return false;
    }

    // In `repo_a` and `repo_b`, the one letter is all that the word has.
    if a.len().max(b.len()) <= 2 {
        return true;
    }

    // Two letters at an end are a word part: `mount` and `unmount`, `import` and `export`.
    let is_at_an_end = a.chars().next() != b.chars().next()
        || a.chars().next_back() != b.chars().next_back()
        || [(a, b), (b, a)]
            .iter()
            .any(|(long, short)| long.starts_with(short) || long.ends_with(short));
    if is_at_an_end && typed.chars().count().max(meant.chars().count()) == 2 {
        return true;
    }

    let shares_stem = |parts: &[&str], strip: for<'a> fn(&'a str, &str) -> Option<&'a str>| {
        let mut stems = parts.iter().filter_map(|part| strip(a, part));
        stems.any(|stem| stem.len() >= 3 && parts.iter().any(|part| strip(b, part) == Some(stem)))
    };
    shares_stem(&PREFIXES, |word, part| word.strip_prefix(part))
        || shares_stem(&SUFFIXES, |word, part| word.strip_suffix(part))
}

/// Names to search many times. A long list is indexed by one-character deletions, so that a search
/// need not scan it.
#[derive(Debug, Default)]
pub struct NameIndex {
    names: Vec<String>,
    folded: Vec<String>,
    /// The hash of each name less one character, with the index of that name.
    deletions: Vec<(u64, usize)>,
}

impl NameIndex {
    const SCANNED: usize = 100;
    /// How many of the names that share a deletion are looked at.
    const SHARING: usize = 8;

    pub fn new(names: Vec<String>) -> Self {
        let folded: Vec<String> = names.iter().map(|name| fold(name)).collect();

        let mut deletions = Vec::new();
        if names.len() > Self::SCANNED {
            for (index, name) in folded.iter().enumerate() {
                deletions.extend(deletions_of(name).into_iter().map(|hash| (hash, index)));
            }
            deletions.sort_unstable();
        }
        Self { names, folded, deletions }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn nearest(&self, wrong: &str) -> Option<Near> {
        let mut indices = Vec::new();
        if self.names.len() <= Self::SCANNED {
            indices.extend(0..self.names.len());
        } else {
            for hash in deletions_of(&fold(wrong)) {
                let first = self.deletions.partition_point(|entry| entry.0 < hash);
                let sharing = self.deletions[first..].iter().take_while(|entry| entry.0 == hash);
                indices.extend(sharing.take(Self::SHARING).map(|entry| entry.1));
            }
            indices.sort_unstable();
            indices.dedup();
        }

        let names = indices.into_iter().map(|index| (&*self.names[index], &self.folded[index]));
        nearest_folded(wrong, names.filter(|(name, _)| name.len() <= LONGEST_NAME))
    }
}

fn deletions_of(name: &str) -> Vec<u64> {
    if name.len() > LONGEST_NAME {
        return Vec::new();
    }

    let mut hashes = vec![FxBuildHasher.hash_one(name)];
    for (at, character) in name.char_indices() {
        let shorter = [&name[..at], &name[at + character.len_utf8()..]].concat();
        hashes.push(FxBuildHasher.hash_one(shorter));
    }
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(wrong: &str, names: &[&str]) -> Option<(String, bool)> {
        nearest(wrong, names.iter().copied()).map(|near| (near.name, near.is_clear))
    }

    #[test]
    fn only_a_single_close_name_is_clear() {
        let is = |name: &str, is_clear| Some((name.to_owned(), is_clear));
        assert_eq!(near("clnoe", &["clone", "install"]), is("clone", true));
        assert_eq!(near("git_clone", &["git-clone", "git-clones"]), is("git-clone", true));
        assert_eq!(near("cafè", &["café"]), is("café", true));
        assert_eq!(near("step3", &["step1", "step2"]), is("step1", false));
        assert_eq!(near("clone", &["clone_repository"]), is("clone_repository", false));
        assert_eq!(near("a", &["b"]), is("b", false));
        assert_eq!(near("backup", &["clone"]), None);
    }

    #[test]
    fn a_word_part_or_a_digit_is_no_slip() {
        for (wrong, name, is_slip) in [
            ("uninstall", "install", false),
            ("install", "reinstall", false),
            ("db_setup", "db_set", false),
            ("unload", "upload", false),
            ("export", "import", false),
            ("async", "sync", false),
            ("clone2", "clone", false),
            ("node18", "node20", false),
            ("repo_a", "repo_b", false),
            ("install_a", "install", false),
            ("instal", "install", true),
            ("dotfis", "dotfiles", true),
            ("gitclone", "git_clone", true),
            ("ndoe18", "node18", true),
        ] {
            assert_eq!(near(wrong, &[name]), Some((name.to_owned(), is_slip)), "{wrong}");
        }
    }

    #[test]
    fn a_long_list_is_searched_by_its_index() {
        let index = NameIndex::new((0..500).map(|n| format!("script{n}")).collect());
        assert_eq!(index.nearest("scirpt123").map(|near| near.name), Some("script123".into()));
    }
}
