//! Whether a source may come to mean other files.

use super::{Package, RemoteSource, host_and_path, parameter, split_source};
use crate::terraform::{Constraint, Version};

/// Whether a call may come to mean another release, so that no copy of it proves anything.
pub fn source_floats(source: &str, constraint: &Constraint) -> bool {
    if constraint.exact().is_some() {
        return false;
    }
    if let Ok(parsed) = RemoteSource::parse(source) {
        return parsed.package.floats();
    }

    // Of the other kinds, a path is not downloaded and an archive's address names one file.
    let (address, _, query) = split_source(source);
    let is_archive =
        [".zip", ".tar", ".tgz", ".tbz2", ".txz"].iter().any(|ending| address.contains(ending));
    let is_path = address.starts_with(['.', '/']) || address.starts_with("file:");
    !is_archive && !is_path && !query_is_pinned(query)
}

impl Package {
    fn floats(&self) -> bool {
        match self {
            Self::Registry(_) => true,
            Self::Git { reference, .. } => !reference.as_deref().is_some_and(is_pinned),
            Self::Archive { checksum: Some(_), .. } => false,
            // An archive's address names one file, unless it names a branch.
            Self::Archive { url, .. } => host_and_path(url)
                .1
                .split(['/', '.', '-'])
                .any(|word| matches!(word, "latest" | "main" | "master" | "heads")),
            Self::Redirection { url } => !query_is_pinned(split_source(url).2),
        }
    }

    /// Whether the address alone says which files it stands for, so that one download is enough.
    pub fn is_fixed(&self) -> bool {
        let Self::Archive { url, checksum: None, .. } = self else { return !self.floats() };

        // A file that is named without a version is updated in place.
        let path = host_and_path(url).1;
        let stem = [".zip", ".tar.gz", ".tgz"].iter().find_map(|ending| path.strip_suffix(ending));
        let has_version = stem.unwrap_or(path).split('/').any(is_pinned);
        !self.floats() && (has_version || query_is_pinned(split_source(url).2))
    }
}

pub fn looks_like_commit(reference: &str) -> bool {
    reference.len() >= 7 && reference.chars().all(|digit| digit.is_ascii_hexdigit())
}

fn query_is_pinned(query: &str) -> bool {
    ["ref", "rev", "version"]
        .iter()
        .filter_map(|name| parameter(query, name))
        .any(|value| is_pinned(&value))
}

/// Whether a git reference looks like a commit or a version's tag, such as `v2`, `1.4.0-rc1` or
/// `release/zed/v1.2.0`, and not like a branch, such as `main` or `fix-12`. Once it is fetched, git
/// says which it is.
fn is_pinned(reference: &str) -> bool {
    if reference.starts_with("refs/heads/") {
        return false;
    }
    if looks_like_commit(reference) || reference.starts_with("refs/tags/") {
        return true;
    }

    let last = reference.rsplit(['/', '@']).next().unwrap_or(reference);
    if last.starts_with('v') && last[1..].parse::<u64>().is_ok() {
        return true;
    }

    // The version may follow a name, as in `zed-v1.2`.
    let after_name = last.match_indices(['-', '_']).map(|(at, _)| &last[at + 1..]);
    let has_two_numbers =
        |text: &str| text.split('-').next().is_some_and(|core| core.contains('.'));
    [last]
        .into_iter()
        .chain(after_name)
        .any(|text| has_two_numbers(text) && Version::parse(text).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commits_and_version_tags_are_pinned() {
        let floats = |reference| {
            source_floats(&format!("github.com/a/b?ref={reference}"), &Constraint::default())
        };

        let pinned = ["v2", "1.4.0-rc1", "release/zed/v1.2.0", "zed-v1.2", "51d4629", "a%2Fv1.0"];
        assert_eq!(pinned.map(floats), [false; 6]);
        let floating = ["", "main", "fix-12", "2024", "v2-next", "feature-v2", "release/1.x"];
        assert_eq!(floating.map(floats), [true; 7]);
    }

    #[test]
    fn an_archive_is_fixed_by_a_version_or_a_checksum() {
        let is_fixed =
            |path| RemoteSource::parse(&format!("https://h.io/{path}")).unwrap().package.is_fixed();

        let fixed = ["kit-1.2.0.zip", "v2/kit.tgz", "kit.zip?checksum=md5:0", "k.zip?version=1.0"];
        assert_eq!(fixed.map(is_fixed), [true; 4]);
        assert_eq!(["kit.zip", "v2/latest.tar.gz"].map(is_fixed), [false; 2]);
    }
}
