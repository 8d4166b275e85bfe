//! Versions, and Terraform's constraints on them. Cargo's `semver` has other operators and other
//! defaults.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/version-constraints>

use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    numbers: [u64; 3],
    prerelease: Option<String>,
}

/// Bounds that all have to hold. Without any, it allows every release.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constraint(Vec<Bound>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Bound {
    operator: Operator,
    version: Version,
    /// How many numbers were written, which is what `~>` goes by.
    written: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Operator {
    /// `~>`: only the last number that is written may grow.
    Pessimistic,
    AtLeast,
    AtMost,
    Not,
    Above,
    Below,
    Exactly,
}

impl Version {
    pub const fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self { numbers: [major, minor, patch], prerelease: None }
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_counting(text).map(|(version, _)| version)
    }

    /// Also says how many numbers were written.
    fn parse_counting(text: &str) -> Option<(Self, usize)> {
        let text = text.trim().trim_start_matches('v').split('+').next()?;
        let (core, prerelease) = match text.split_once('-') {
            Some((core, tag)) => (core, Some(tag.to_owned())),
            None => (text, None),
        };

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

    fn next_patch(&self) -> Self {
        let [major, minor, patch] = self.numbers;
        Self::new(major, minor, patch.saturating_add(1))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        // A prerelease comes before its release.
        let rank = |version: &Self| (version.numbers, version.prerelease.is_none());
        rank(self).cmp(&rank(other)).then_with(|| self.prerelease.cmp(&other.prerelease))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        text.split(',').map(Bound::parse).collect::<Option<_>>().map(Self)
    }

    /// Terraform reads a module's constraint by other rules than a provider's: here `~> 1` allows
    /// 2.0 too.
    pub fn parse_for_module(text: &str) -> Option<Self> {
        let mut constraint = Self::parse(text)?;
        for bound in &mut constraint.0 {
            if bound.operator == Operator::Pessimistic && bound.written == 1 {
                bound.operator = Operator::AtLeast;
            }
        }
        Some(constraint)
    }

    /// The one version that this names, if it is no range.
    pub fn exact(&self) -> Option<&Version> {
        let bound = self.0.iter().find(|bound| bound.operator == Operator::Exactly)?;
        Some(&bound.version)
    }

    /// A prerelease fits only a constraint that names it, or another prerelease of the same
    /// version.
    pub fn allows(&self, version: &Version) -> bool {
        let is_sibling = |bound: &Bound| {
            bound.version.prerelease.is_some() && bound.version.numbers == version.numbers
        };
        if version.prerelease.is_some() && !self.0.iter().any(is_sibling) {
            return false;
        }
        self.0.iter().all(|bound| bound.allows(version))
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
        let mut candidates = edges.flat_map(|edge| [edge.clone(), edge.next_patch()]);
        candidates.any(|version| version.numbers >= first.numbers && self.allows(&version))
    }
}

impl Bound {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let mut operators = Operator::ALL.into_iter();
        let signed =
            operators.find_map(|operator| Some((operator, text.strip_prefix(operator.sign())?)));
        let (operator, rest) = signed.unwrap_or((Operator::Exactly, text));

        let (version, written) = Version::parse_counting(rest)?;
        Some(Self { operator, version, written })
    }

    fn allows(&self, version: &Version) -> bool {
        let order = version.cmp(&self.version);
        match self.operator {
            Operator::Exactly => order.is_eq(),
            Operator::Not => order.is_ne(),
            Operator::Above => order.is_gt(),
            Operator::AtLeast => order.is_ge(),
            Operator::Below => order.is_lt(),
            Operator::AtMost => order.is_le(),
            Operator::Pessimistic => {
                let fixed = self.written.saturating_sub(1).max(1);
                order.is_ge() && version.numbers[..fixed] == self.version.numbers[..fixed]
            }
        }
    }
}

impl Operator {
    /// A sign comes before those that it starts with.
    const ALL: [Self; 7] = [
        Self::Pessimistic,
        Self::AtLeast,
        Self::AtMost,
        Self::Not,
        Self::Above,
        Self::Below,
        Self::Exactly,
    ];

    fn sign(self) -> &'static str {
        match self {
            Self::Pessimistic => "~>",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
            Self::Not => "!=",
            Self::Above => ">",
            Self::Below => "<",
            Self::Exactly => "=",
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        match &self.prerelease {
            Some(tag) => write!(f, "{major}.{minor}.{patch}-{tag}"),
            None => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bounds: Vec<String> = self.0.iter().map(Bound::to_string).collect();
        f.write_str(&bounds.join(", "))
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, _] = self.version.numbers;
        match self.operator {
            Operator::Exactly => write!(f, "{}", self.version),
            Operator::Pessimistic if self.written < 3 => write!(f, "~> {major}.{minor}"),
            operator => write!(f, "{} {}", operator.sign(), self.version),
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
