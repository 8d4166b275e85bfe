//! The values under which a finding happens.

use std::collections::BTreeMap;

use super::{Code, Diagnostic, words};
use crate::source::secrets::hide;

/// What a variable is given where a test needs text that the template does not name.
pub const SOME_TEXT: &str = "some-text";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BuildKind {
    #[default]
    Start,
    Stop,
    Prebuild,
}

/// One build of a template, as what sets it apart from the default start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct When {
    pub build: BuildKind,
    pub parameters: BTreeMap<String, String>,
    pub variables: BTreeMap<String, String>,
    /// In a finding: a variable has a value that we made up, and the template does not name.
    pub has_made_up_value: bool,
}

impl Diagnostic {
    /// Whether it shows only that a variable cannot take a value which we made up. An administrator
    /// would give it a fitting one, such as a key of the map that it indexes.
    pub fn rests_on_made_up_value(&self) -> bool {
        self.when.as_ref().is_some_and(|when| when.has_made_up_value)
            && (matches!(self.code, Code::InvalidExpression | Code::Unchecked)
                || self.message.contains(SOME_TEXT))
    }
}

impl BuildKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Stop => "stop",
            Self::Prebuild => "prebuild",
        }
    }
}

impl When {
    /// How many flags it takes to ask for this build.
    pub fn size(&self) -> usize {
        self.parameters.len() + self.variables.len() + usize::from(self.build != BuildKind::Start)
    }

    /// Such as `when docker = false and ide = "vim"`.
    pub fn in_words(&self) -> String {
        let parameters = self.parameters.iter().map(|(name, value)| setting("", name, value));
        let variables = self.variables.iter().map(|(name, value)| setting("var.", name, value));
        let settings: Vec<String> = parameters.chain(variables).collect();
        let settings = words::join(&settings, "and");

        match (self.build, settings.is_empty()) {
            (BuildKind::Start, _) => format!("when {settings}"),
            (BuildKind::Stop, true) => "when the workspace stops".into(),
            (BuildKind::Stop, false) => format!("when the workspace stops with {settings}"),
            (BuildKind::Prebuild, true) => "in a prebuild".into(),
            (BuildKind::Prebuild, false) => format!("in a prebuild with {settings}"),
        }
    }

    /// The arguments that, with `--no-explore`, check this build.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if self.build != BuildKind::Start {
            flags.extend(["--build".into(), self.build.name().into()]);
        }
        for (flag, values) in [("--param", &self.parameters), ("--var", &self.variables)] {
            for (name, value) in values {
                flags.extend(words::flag_with_value(flag, format!("{name}={}", hide(value))));
            }
        }
        flags
    }
}

/// Such as `var.region = "eu"`. Booleans, lists and whole numbers have no quotes.
fn setting(prefix: &str, name: &str, value: &str) -> String {
    let is_bare =
        matches!(value, "true" | "false") || value.starts_with('[') || value.parse::<i64>().is_ok();

    let name = if name.contains(' ') { words::quote(name) } else { name.into() };
    let value = if is_bare { value.into() } else { words::quote(value) };
    format!("{prefix}{name} = {value}")
}
