//! Lists of patterns in the syntax of `.gitignore`, which `exclude` in the settings uses too.

mod glob;

use std::path::Path;

use globset::GlobBuilder;
use rustc_hash::FxHashMap;

/// A few bytes that every path which a pattern matches must have.
type Clue = [u8; 4];

#[derive(Default)]
pub struct Patterns {
    patterns: Vec<Pattern>,
    /// A path is tried only against the patterns whose clue it has, so that a long list is cheap.
    by_clue: FxHashMap<Clue, Vec<usize>>,
    without_clue: Vec<usize>,
}

struct Pattern {
    glob: Box<str>,
    /// It starts with `!`, and takes back what earlier patterns said.
    is_exception: bool,
    /// It is matched against the whole path, and not against the last name alone.
    is_anchored: bool,
    is_for_folders: bool,
}

impl Patterns {
    /// Adds a line of an ignore file. Comments and blank lines add nothing.
    pub fn add(&mut self, line: &str) -> Result<(), globset::Error> {
        let Some(pattern) = Pattern::parse(line) else { return Ok(()) };
        if pattern.glob.contains(['[', '{', '}', '\\']) {
            let mut builder = GlobBuilder::new(&pattern.glob);
            builder.backslash_escape(true).allow_unclosed_class(true).build()?;
        }

        let sharers = |clue: &Clue| self.by_clue.get(clue).map_or(0, Vec::len);
        let index = self.patterns.len();
        match pattern.clues().min_by_key(sharers) {
            Some(rarest) => self.by_clue.entry(rarest).or_default().push(index),
            None => self.without_clue.push(index),
        }
        self.patterns.push(pattern);
        Ok(())
    }

    /// Whether the last pattern that matches a relative path ignores it. `None` if none matches.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let mut path = path.as_os_str().as_encoded_bytes().to_vec();
        for byte in path.iter_mut().filter(|byte| std::path::is_separator(char::from(**byte))) {
            *byte = b'/';
        }

        let lists = clues_in(&path).filter_map(|clue| self.by_clue.get(&clue));
        let last_match = |list: &Vec<usize>| {
            list.iter().copied().rfind(|&index| self.patterns[index].matches(&path, is_folder))
        };
        let last = lists.chain([&self.without_clue]).filter_map(last_match).max()?;
        Some(!self.patterns[last].is_exception)
    }

    /// Whether a relative path is ignored, by the nearest of itself and its folders that matches.
    pub fn cover(&self, path: &Path, mut is_folder: bool) -> bool {
        for above in path.ancestors().take_while(|above| !above.as_os_str().is_empty()) {
            if let Some(is_ignored) = self.ignores(above, is_folder) {
                return is_ignored;
            }
            is_folder = true;
        }
        false
    }
}

impl Pattern {
    fn parse(line: &str) -> Option<Self> {
        if line.starts_with('#') {
            return None;
        }
        let mut glob = without_trailing_spaces(line);

        let is_exception = glob.starts_with('!');
        glob = &glob[usize::from(is_exception)..];

        let is_rooted = glob.starts_with('/');
        glob = &glob[usize::from(is_rooted)..];

        let is_for_folders = glob.ends_with('/');
        glob = glob.strip_suffix("\\/").or(glob.strip_suffix('/')).unwrap_or(glob);

        if glob.is_empty() {
            return None;
        }
        let is_anchored = is_rooted || glob.contains('/');
        Some(Self { glob: glob.into(), is_exception, is_anchored, is_for_folders })
    }

    /// They are taken from the plain text before and after all classes, alternatives and escapes.
    fn clues(&self) -> impl Iterator<Item = Clue> {
        let is_special = |character| matches!(character, '[' | ']' | '{' | '}' | '\\');
        let mut stretches = self.glob.split(is_special);
        let outermost = stretches.next().into_iter().chain(stretches.next_back());
        let literals = outermost.flat_map(|stretch| stretch.split(['*', '?', '/']));
        literals.flat_map(|literal| clues_in(literal.as_bytes()))
    }

    fn matches(&self, path: &[u8], is_folder: bool) -> bool {
        if self.is_for_folders && !is_folder {
            return false;
        }
        let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
        glob::matches(&self.glob, if self.is_anchored { path } else { name })
    }
}

fn clues_in(text: &[u8]) -> impl Iterator<Item = Clue> {
    text.array_windows().copied()
}

/// A space after a backslash stays.
fn without_trailing_spaces(line: &str) -> &str {
    let trimmed = line.trim_end_matches(' ');
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    &line[..line.len().min(trimmed.len() + backslashes % 2)]
}

#[cfg(test)]
mod tests {
    use ignore::gitignore::GitignoreBuilder;
    use proptest::prelude::*;

    use super::*;

    /// What the patterns are made of, between their slashes.
    const NAME: &str = concat!(
        r"(\*\*|(a|b|docs|\.tf|é|,|\*|\?|\\a|\{a,docs\}|\{,b\}",
        r"|\[a-c\]|\[\]b\]|\[\[:lower:\]\]){1,3})",
    );

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(1000))]

        #[test]
        fn patterns_mean_what_they_mean_to_ripgrep(
            lines in prop::collection::vec(
                prop::string::string_regex(&format!("!?/?{NAME}(/{NAME}){{0,2}}/? ?")).unwrap(),
                1..4,
            ),
            paths in prop::collection::vec(r"(a|b|docs|a\.tf|é){1,2}(/(a|b|docs|a\.tf)){0,3}", 20),
        ) {
            let mut ours = Patterns::default();
            let mut theirs = GitignoreBuilder::new("");
            for line in &lines {
                prop_assert_eq!(ours.add(line).is_ok(), theirs.add_line(None, line).is_ok());
            }

            let theirs = theirs.build().unwrap();
            for path in &paths {
                for is_folder in [false, true] {
                    let verdict = theirs.matched(path, is_folder);
                    let expected = (!verdict.is_none()).then(|| verdict.is_ignore());
                    prop_assert_eq!(ours.ignores(path.as_ref(), is_folder), expected, "{}", path);
                }
            }
        }
    }

    #[test]
    fn classes_can_be_negated_or_unclosed() {
        assert!(glob::matches("[!a-c]x[^y]", b"dxz"));
        assert!(!glob::matches("[!a-c]", b"b"));
        assert!(glob::matches("a[b", b"a[b"));
    }
}
