//! Versions, and Terraform's constraints on them. Cargo's `semver` has other operators and other defaults.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    numbers: [u64; 3],
    prerelease: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constraint(Vec<Bound>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Bound {
    operator: &'static str,
    version: Version,
    /// How many numbers were written, which is what `~>` goes by.
    written: usize,
}

impl Version {
    pub const fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self { numbers: [major, minor, patch], prerelease: None }
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_counting(text).map(|(version, _)| version)
    }

    fn parse_counting(text: &str) -> Option<(Self, usize)> {
        let text = text.trim().trim_start_matches('v').split('+').next()?;
        let (core, prerelease) =
            text.split_once('-').map_or((text, None), |(core, tag)| (core, Some(tag.to_owned())));

        // A version becomes part of a URL and of a file's name.
        let is_unfit = |c: char| !c.is_ascii_alphanumeric() && !".-~".contains(c);
        if prerelease.as_ref().is_some_and(|tag| tag.is_empty() || tag.contains(is_unfit)) {
            return None;
        }

        let mut numbers = [0; 3];
        for (index, part) in core.split('.').enumerate() {
            *numbers.get_mut(index)? = part.parse().ok()?;
        }
        Some((Self { numbers, prerelease }, core.split('.').count()))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let rank = |version: &Self| (version.numbers, version.prerelease.is_none());
        rank(self).cmp(&rank(other)).then_with(|| self.prerelease.cmp(&other.prerelease))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        self.prerelease.iter().try_for_each(|tag| write!(f, "-{tag}"))
    }
}

impl std::fmt::Display for Constraint {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let bounds: Vec<String> = self.0.iter().map(Bound::to_string).collect();
        f.write_str(&bounds.join(", "))
    }
}

impl std::fmt::Display for Bound {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [major, minor, _] = self.version.numbers;
        match self.operator {
            "=" => write!(f, "{}", self.version),
            "~>" if self.written == 2 => write!(f, "~> {major}.{minor}"),
            operator => write!(f, "{operator} {}", self.version),
        }
    }
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        let bound = |text: &str| {
            let text = text.trim();
            let operator = ["~>", ">=", "<=", "!=", ">", "<", "="]
                .into_iter()
                .find(|sign| text.starts_with(sign));
            let (version, written) =
                Version::parse_counting(&text[operator.map_or(0, str::len)..])?;
            Some(Bound { operator: operator.unwrap_or("="), version, written })
        };
        text.split(',').map(bound).collect::<Option<_>>().map(Self)
    }

    /// Terraform reads a module's constraint by other rules than a provider's: here `~> 1` allows 2.0 too.
    pub fn parse_for_module(text: &str) -> Option<Self> {
        let mut constraint = Self::parse(text)?;
        for bound in
            constraint.0.iter_mut().filter(|bound| bound.operator == "~>" && bound.written == 1)
        {
            bound.operator = ">=";
        }
        Some(constraint)
    }

    /// The one version that this names, if it is no range.
    pub fn exact(&self) -> Option<&Version> {
        self.0.iter().find(|bound| bound.operator == "=").map(|bound| &bound.version)
    }

    /// A prerelease fits only a constraint that names it, or another prerelease of the same version.
    pub fn allows(&self, version: &Version) -> bool {
        let is_sibling = |bound: &Bound| {
            bound.version.prerelease.is_some() && bound.version.numbers == version.numbers
        };
        (version.prerelease.is_none() || self.0.iter().any(is_sibling))
            && self.0.iter().all(|bound| bound.allows(version))
    }

    /// The version that Terraform picks for a module. It takes a prerelease only if that is named
    /// exactly.
    pub fn newest_of<'a>(
        &self,
        versions: impl IntoIterator<Item = &'a Version>,
    ) -> Option<&'a Version> {
        let is_candidate = |version: &&Version| {
            self.allows(version) && (version.prerelease.is_none() || self.exact().is_some())
        };
        versions.into_iter().filter(is_candidate).max()
    }

    /// Whether some version, released or not, is allowed and is not older than `first`.
    pub fn allows_any_from(&self, first: &Version) -> bool {
        // If any version fits, then one at or just above a bound does.
        let edges = self.0.iter().map(|bound| &bound.version).chain([first]);
        let just_above = |edge: &Version| {
            Version::new(edge.numbers[0], edge.numbers[1], edge.numbers[2].saturating_add(1))
        };
        let mut tried = edges.flat_map(|edge| [edge.clone(), just_above(edge)]);
        tried.any(|version| version.numbers >= first.numbers && self.allows(&version))
    }
}

impl Bound {
    fn allows(&self, version: &Version) -> bool {
        let order = version.cmp(&self.version);
        match self.operator {
            "!=" => order.is_ne(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            "~>" => {
                let fixed = self.written.saturating_sub(1).max(1);
                order.is_ge() && version.numbers[..fixed] == self.version.numbers[..fixed]
            }
            _ => order.is_eq(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_follow_terraform() {
        for (constraint, version, fits) in [
            ("~> 4.7", "4.9.2", true),
            ("~> 4.7", "5.0.0", false),
            ("~> 4.7.1", "4.7.5", true),
            ("~> 4.7.1", "4.8.0", false),
            (">= 1.0, != 1.2.0, <2", "1.2.0", false),
            ("1.2", "1.2.0", true),
            ("v1.2.0", "1.2.0", true),
            (">= 1.0", "2.0.0-rc1", false),
            ("=2.0.0-rc1", "2.0.0-rc1", true),
            (">= 1.0.0-rc1", "1.0.0-rc2", true),
            ("~> 1", "2.0.0", true),
            ("~> 1.0", "2.0.0", false),
        ] {
            let allowed = Constraint::parse_for_module(constraint)
                .unwrap()
                .allows(&Version::parse(version).unwrap());
            assert_eq!(allowed, fits, "{constraint} and {version}");
        }
        assert!(Constraint::parse("latest").is_none());
    }

    #[test]
    fn a_constraint_may_leave_room_above_a_version() {
        let first = Version::new(2, 20, 0);
        let room = |text| Constraint::parse(text).unwrap().allows_any_from(&first);
        assert_eq!(["~> 2.4", "> 3.0, != 3.0.1", "<= 2.20", "2.20.0-pre1"].map(room), [true; 4]);
        assert_eq!(["~> 2.4.0", "< 2.20.0", "2.19.9", "~> 1.0", "~> 1"].map(room), [false; 5]);
    }
}
