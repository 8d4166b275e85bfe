//! The table of codes.

use super::Severity;

/// Declares `Code` and its table. A code's text is in `explanations/NAME.md`.
macro_rules! codes {
    ($($code:ident, $name:literal, $level:ident, $family:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Code {
            $($code,)*
        }

        /// In the order of `Code`, which indexes it.
        static TABLE: &[Row] = &[$(Row {
            code: Code::$code,
            name: $name,
            level: Level::$level,
            family: Family::$family,
            explanation: include_str!(concat!("explanations/", $name, ".md")),
        },)*];
    };
}

codes! {
    MissingRule, "missing-rule", Error, Rules;
    MissingArgument, "missing-argument", Error, Rules;
    UnknownArgument, "unknown-argument", Error, Rules;
    InvalidType, "invalid-type", Error, Rules;
    EmptySelectorList, "empty-selector-list", Error, Rules;
    EmptySelector, "empty-selector", Error, Rules;
    InvalidRequires, "invalid-requires", Error, Rules;
    InvalidPhase, "invalid-phase", Error, Rules;
    UnknownAtPlan, "unknown-at-plan", Error, Rules;
    InvalidSelector, "invalid-selector", Error, Rules;
    UnknownSelector, "unknown-selector", Error, Rules;
    UnknownInstance, "unknown-instance", Error, Rules;
    UnorderableScript, "unorderable-script", Error, Rules;
    PhaseMismatch, "phase-mismatch", Error, Rules;
    MixedPhase, "mixed-phase", Error, Rules;
    MixedPhaseModule, "mixed-phase-module", Error, Rules;
    PhaseFiltered, "phase-filtered", Warning, Rules;
    SelfDependency, "self-dependency", Error, Rules;
    ConflictingRequires, "conflicting-requires", Error, Rules;
    Cycle, "cycle", Error, Rules;
    TooManyDependencies, "too-many-dependencies", Error, Rules;
    UnresolvedRuntime, "unresolved-runtime", Error, Rules;
    CrossRuntime, "cross-runtime", Error, Rules;
    SyntaxError, "syntax-error", Error, Reading;
    Unreadable, "unreadable", Error, Reading;
    ModuleRecursion, "module-recursion", Error, Evaluation;
    InvalidExpression, "invalid-expression", Error, Evaluation;
    ProviderTooOld, "provider-too-old", Error, Rules;
    InvalidScript, "invalid-script", Error, Template;
    InvalidName, "invalid-name", Error, Template;
    DuplicateName, "duplicate-name", Error, Template;
    InvalidParameter, "invalid-parameter", Error, Template;
    UnusedAgent, "unused-agent", Error, Template;
    LimitExceeded, "limit-exceeded", Error, Reading;
    DraftSyntax, "draft-syntax", Error, Rules;
    InvalidState, "invalid-state", Error, Rules;
    NoEffect, "no-effect", Warning, Rules;
    UnusedIgnore, "unused-ignore", Warning, Comments;
    SyncDeadlock, "sync-deadlock", Warning, Sync;
    SyncUnknownUnit, "sync-unknown-unit", Warning, Sync;
    SyncNeverCompletes, "sync-never-completes", Warning, Sync;
    SyncSharedUnit, "sync-shared-unit", Warning, Sync;
    SyncInvalidCall, "sync-invalid-call", Warning, Sync;
    SyncIdleWant, "sync-idle-want", Warning, Sync;
    NeverEnds, "never-ends", Warning, Behaviour;
    BackgroundOutput, "background-output", Warning, Behaviour;
    ScriptSyntax, "script-syntax", Warning, Behaviour;
    DoubledDollar, "doubled-dollar", Warning, Behaviour;
    PollDeadlock, "poll-deadlock", Warning, Behaviour;
    Unchecked, "unchecked", Note, Doubt;
    MissingOrder, "missing-order", Advice, Behaviour;
    LockContention, "lock-contention", Advice, Behaviour;
    PreferRule, "prefer-rule", Advice, Sync;
    NoTimeout, "no-timeout", Advice, Behaviour;
    DelaysLogin, "delays-login", Advice, Behaviour;
    GracePeriod, "grace-period", Advice, Behaviour;
    ImplicitPhase, "implicit-phase", Advice, Behaviour;
    NotUploaded, "not-uploaded", Advice, Template;
}

struct Row {
    code: Code,
    name: &'static str,
    level: Level,
    family: Family,
    explanation: &'static str,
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

/// What a code is about, which decides how the rest of the program treats its findings.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// Input that we cannot read.
    Reading,
    /// What stops Terraform before Coder sees a rule.
    Evaluation,
    /// What the provider and Coder make of rules.
    Rules,
    /// What the provider and Coder refuse in any template.
    Template,
    /// The `coder exp sync` calls in scripts.
    Sync,
    /// What scripts do when they run.
    Behaviour,
    Comments,
    Doubt,
}

#[derive(Debug, thiserror::Error)]
pub enum UnknownCode {
    #[error("there is no code `{name}`; did you mean `{near}`?")]
    Misspelled { name: String, near: String },
    #[error("there is no code `{0}`; `orderlint explain` lists them")]
    Other(String),
}

impl Code {
    pub fn all() -> impl Iterator<Item = Code> {
        TABLE.iter().map(|row| row.code)
    }

    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn level(self) -> Level {
        self.row().level
    }

    /// One sentence, with Markdown code spans.
    pub fn summary(self) -> &'static str {
        self.explanation().lines().next().unwrap_or_default()
    }

    /// Markdown: the summary, why it matters, the fix, and an example as a diff from faulty to
    /// corrected.
    pub fn explanation(self) -> &'static str {
        self.row().explanation
    }

    pub fn severity(self) -> Severity {
        match self.level() {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note | Level::Advice => Severity::Note,
        }
    }

    /// Whether its help may end in a rule to paste, on lines of its own.
    pub fn shows_a_rule(self) -> bool {
        matches!(
            self,
            Self::MissingOrder | Self::LockContention | Self::PreferRule | Self::UnknownArgument
        )
    }

    /// Whether a finding means that part of the template was not read at all.
    pub fn leaves_unread(self) -> bool {
        self.row().family == Family::Reading
    }

    /// Whether a finding may keep other faults from being found.
    pub fn hides_others(self) -> bool {
        matches!(self.row().family, Family::Reading | Family::Evaluation)
    }

    /// Whether its check may say nothing, not even `unchecked`, of a module that it cannot see.
    pub fn skips_opaque_modules(self) -> bool {
        matches!(self.row().family, Family::Template | Family::Sync | Family::Behaviour)
    }

    /// Whether an editor should offer to write an ignore comment for it.
    pub fn is_worth_ignoring(self) -> bool {
        !matches!(self.row().family, Family::Reading | Family::Comments)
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
    type Err = UnknownCode;

    fn from_str(name: &str) -> Result<Self, UnknownCode> {
        if let Some(code) = Code::all().find(|code| code.name() == name) {
            return Ok(code);
        }

        Err(match super::nearest(name, Code::all().map(Code::name)) {
            Some(near) => UnknownCode::Misspelled { name: name.into(), near: near.name },
            None => UnknownCode::Other(name.into()),
        })
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
