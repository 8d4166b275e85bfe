//! The table of codes.

use super::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    MissingRule,
    MissingArgument,
    UnknownArgument,
    InvalidType,
    EmptySelectorList,
    EmptySelector,
    InvalidRequires,
    InvalidPhase,
    UnknownAtPlan,
    InvalidSelector,
    UnknownSelector,
    UnknownInstance,
    UnorderableScript,
    PhaseMismatch,
    MixedPhase,
    MixedPhaseModule,
    PhaseFiltered,
    SelfDependency,
    ConflictingRequires,
    Cycle,
    TooManyDependencies,
    UnresolvedRuntime,
    CrossRuntime,
    SyntaxError,
    Unreadable,
    ModuleRecursion,
    InvalidExpression,
    ProviderTooOld,
    LimitExceeded,
    DraftSyntax,
    InvalidState,
    NoEffect,
    UnusedIgnore,
    SyncDeadlock,
    SyncUnknownUnit,
    SyncNeverCompletes,
    SyncSharedUnit,
    Unchecked,
    MissingOrder,
    NoTimeout,
    DelaysLogin,
    GracePeriod,
    ImplicitPhase,
}

/// How a code is reported when nothing lowers or overrides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
    /// A note that is shown only on request.
    Advice,
}

/// A code, its name, its level, and its text from `explanations/NAME.md`.
macro_rules! row {
    ($code:ident, $name:literal, $level:ident) => {
        (Code::$code, $name, Level::$level, include_str!(concat!("explanations/", $name, ".md")))
    };
}

/// In the order of `Code`, which indexes it.
static TABLE: &[(Code, &str, Level, &str)] = &[
    row!(MissingRule, "missing-rule", Error),
    row!(MissingArgument, "missing-argument", Error),
    row!(UnknownArgument, "unknown-argument", Error),
    row!(InvalidType, "invalid-type", Error),
    row!(EmptySelectorList, "empty-selector-list", Error),
    row!(EmptySelector, "empty-selector", Error),
    row!(InvalidRequires, "invalid-requires", Error),
    row!(InvalidPhase, "invalid-phase", Error),
    row!(UnknownAtPlan, "unknown-at-plan", Error),
    row!(InvalidSelector, "invalid-selector", Error),
    row!(UnknownSelector, "unknown-selector", Error),
    row!(UnknownInstance, "unknown-instance", Error),
    row!(UnorderableScript, "unorderable-script", Error),
    row!(PhaseMismatch, "phase-mismatch", Error),
    row!(MixedPhase, "mixed-phase", Error),
    row!(MixedPhaseModule, "mixed-phase-module", Error),
    row!(PhaseFiltered, "phase-filtered", Warning),
    row!(SelfDependency, "self-dependency", Error),
    row!(ConflictingRequires, "conflicting-requires", Error),
    row!(Cycle, "cycle", Error),
    row!(TooManyDependencies, "too-many-dependencies", Error),
    row!(UnresolvedRuntime, "unresolved-runtime", Error),
    row!(CrossRuntime, "cross-runtime", Error),
    row!(SyntaxError, "syntax-error", Error),
    row!(Unreadable, "unreadable", Error),
    row!(ModuleRecursion, "module-recursion", Error),
    row!(InvalidExpression, "invalid-expression", Error),
    row!(ProviderTooOld, "provider-too-old", Error),
    row!(LimitExceeded, "limit-exceeded", Error),
    row!(DraftSyntax, "draft-syntax", Error),
    row!(InvalidState, "invalid-state", Error),
    row!(NoEffect, "no-effect", Warning),
    row!(UnusedIgnore, "unused-ignore", Warning),
    row!(SyncDeadlock, "sync-deadlock", Warning),
    row!(SyncUnknownUnit, "sync-unknown-unit", Warning),
    row!(SyncNeverCompletes, "sync-never-completes", Warning),
    row!(SyncSharedUnit, "sync-shared-unit", Warning),
    row!(Unchecked, "unchecked", Note),
    row!(MissingOrder, "missing-order", Advice),
    row!(NoTimeout, "no-timeout", Advice),
    row!(DelaysLogin, "delays-login", Advice),
    row!(GracePeriod, "grace-period", Advice),
    row!(ImplicitPhase, "implicit-phase", Advice),
];

impl Code {
    pub fn all() -> impl Iterator<Item = Code> {
        TABLE.iter().map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn level(self) -> Level {
        TABLE[self as usize].2
    }

    /// One sentence, with Markdown code spans.
    pub fn summary(self) -> &'static str {
        self.explanation().lines().next().unwrap_or_default()
    }

    /// Markdown: the summary, why it matters, the fix, and an example as a diff from faulty to corrected.
    pub fn explanation(self) -> &'static str {
        TABLE[self as usize].3
    }

    pub fn severity(self) -> Severity {
        match self.level() {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note | Level::Advice => Severity::Note,
        }
    }
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Advice => "advice",
        }
    }
}

impl std::str::FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Code::all().find(|code| code.name() == name).ok_or_else(|| {
            match super::nearest(name, Code::all().map(Code::name)) {
                Some(near) => format!("there is no code `{name}`; did you mean `{}`?", near.name),
                None => format!("there is no code `{name}`; `orderlint explain` lists them"),
            }
        })
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

#[test]
fn the_table_is_in_the_order_of_the_codes() {
    for (index, code) in Code::all().enumerate() {
        assert_eq!(code as usize, index, "{code:?}");
    }
}
