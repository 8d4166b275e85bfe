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

/// In the order of `Code`, which indexes it.
const TABLE: &[(Code, &str, Level)] = &[
    (Code::MissingRule, "missing-rule", Level::Error),
    (Code::MissingArgument, "missing-argument", Level::Error),
    (Code::UnknownArgument, "unknown-argument", Level::Error),
    (Code::InvalidType, "invalid-type", Level::Error),
    (Code::EmptySelectorList, "empty-selector-list", Level::Error),
    (Code::EmptySelector, "empty-selector", Level::Error),
    (Code::InvalidRequires, "invalid-requires", Level::Error),
    (Code::InvalidPhase, "invalid-phase", Level::Error),
    (Code::UnknownAtPlan, "unknown-at-plan", Level::Error),
    (Code::InvalidSelector, "invalid-selector", Level::Error),
    (Code::UnknownSelector, "unknown-selector", Level::Error),
    (Code::UnknownInstance, "unknown-instance", Level::Error),
    (Code::UnorderableScript, "unorderable-script", Level::Error),
    (Code::PhaseMismatch, "phase-mismatch", Level::Error),
    (Code::MixedPhase, "mixed-phase", Level::Error),
    (Code::MixedPhaseModule, "mixed-phase-module", Level::Error),
    (Code::PhaseFiltered, "phase-filtered", Level::Warning),
    (Code::SelfDependency, "self-dependency", Level::Error),
    (Code::ConflictingRequires, "conflicting-requires", Level::Error),
    (Code::Cycle, "cycle", Level::Error),
    (Code::TooManyDependencies, "too-many-dependencies", Level::Error),
    (Code::UnresolvedRuntime, "unresolved-runtime", Level::Error),
    (Code::CrossRuntime, "cross-runtime", Level::Error),
    (Code::SyntaxError, "syntax-error", Level::Error),
    (Code::Unreadable, "unreadable", Level::Error),
    (Code::ModuleRecursion, "module-recursion", Level::Error),
    (Code::InvalidExpression, "invalid-expression", Level::Error),
    (Code::ProviderTooOld, "provider-too-old", Level::Error),
    (Code::LimitExceeded, "limit-exceeded", Level::Error),
    (Code::DraftSyntax, "draft-syntax", Level::Error),
    (Code::InvalidState, "invalid-state", Level::Error),
    (Code::NoEffect, "no-effect", Level::Warning),
    (Code::UnusedIgnore, "unused-ignore", Level::Warning),
    (Code::SyncDeadlock, "sync-deadlock", Level::Warning),
    (Code::SyncUnknownUnit, "sync-unknown-unit", Level::Warning),
    (Code::SyncNeverCompletes, "sync-never-completes", Level::Warning),
    (Code::SyncSharedUnit, "sync-shared-unit", Level::Warning),
    (Code::Unchecked, "unchecked", Level::Note),
    (Code::MissingOrder, "missing-order", Level::Advice),
    (Code::NoTimeout, "no-timeout", Level::Advice),
    (Code::DelaysLogin, "delays-login", Level::Advice),
    (Code::GracePeriod, "grace-period", Level::Advice),
    (Code::ImplicitPhase, "implicit-phase", Level::Advice),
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

    pub fn severity(self) -> Severity {
        match self.level() {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note | Level::Advice => Severity::Note,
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
