//! The edits that remedy a fault, and what their author claims for them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Diagnostic, Near};
use crate::source::Span;

/// A remedy for a fault. A check states its claims, and the proof may then lower them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// They are whole: they need no other fix to be made.
    pub edits: Vec<Edit>,
    pub safety: Safety,
    pub touches: Touches,
    /// The edited text is good for nothing but a rule, wherever it is written. Any other text may
    /// have more readers, which have to be looked for.
    pub is_only_for_rules: bool,
    /// It was worked out from the instances of one build, and other builds may have others.
    pub rests_on_build: bool,
    /// It edits the value that a variable is given, so it changes nothing for any other value.
    pub is_in_variable: bool,
    /// The template's other fixes, made together, leave no need for this one.
    pub is_implied: bool,
    /// What the user should know once it is made. A run says each of them once.
    pub cautions: Vec<String>,
    pub rewrite: Option<Arc<Rewrite>>,
}

/// What the edits of a fix that writes rules were derived from. Such fixes share blocks, so the edits
/// of several are derived again as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub rules: Vec<WantedRule>,
    /// What it changes besides: the text of scripts, and the provider's lower bound.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantedRule {
    /// The real path of the module that is to have it.
    pub module: PathBuf,
    /// The selectors of `run` and of `after`.
    pub sides: [BTreeSet<String>; 2],
    pub is_for_stop: bool,
    pub states_phase: bool,
    pub needs_success: bool,
    /// A `.tflint.hcl` applies to its module.
    pub is_linted: bool,
    /// Sentences for the comment above it.
    pub reasons: Vec<String>,
    /// The agents whose own script it selects, by their module and their name.
    pub moved_agents: Vec<(PathBuf, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// It has one reading, and changes nothing but the fault.
    Safe,
    /// Somebody has to review it.
    Unsafe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touches {
    /// It writes the same thing in the form that Coder takes, so any fault that then shows was
    /// already written.
    Form,
    /// It decides something, such as which script was meant. If that brings a fault, it is unsafe.
    Meaning,
    /// It adds waits. If that brings a fault, it is not made at all.
    Order,
}

impl Fix {
    pub fn safe(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self {
            title: title.into(),
            edits,
            safety: Safety::Safe,
            touches: Touches::Meaning,
            is_only_for_rules: false,
            rests_on_build: false,
            is_in_variable: false,
            is_implied: false,
            cautions: Vec::new(),
            rewrite: None,
        }
    }

    /// A fix that is applied only with `--unsafe-fixes`.
    pub fn to_review(title: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { safety: Safety::Unsafe, ..Self::safe(title, edits) }
    }

    /// A safe fix that writes what `span` says in its correct form.
    pub fn replace(span: Span, text: String) -> Self {
        Self::safe(format!("Write {text}"), vec![Edit { span, text }]).touching(Touches::Form)
    }

    pub fn touching(self, touches: Touches) -> Self {
        Self { touches, ..self }
    }

    /// Says that it writes `near` for a wrong name, which is safe only for a slip of the keys.
    pub fn guessing(self, near: &Near) -> Self {
        if near.is_clear { self } else { Self { safety: Safety::Unsafe, ..self } }
    }
}

impl Diagnostic {
    /// Makes a safe fix unsafe, and says why in the help.
    pub fn doubt_fix(&mut self, reason: impl Display) {
        if let Some(fix) = &mut self.fix
            && fix.safety == Safety::Safe
        {
            fix.safety = Safety::Unsafe;
            self.add_to_help(&format!("the fix is unsafe, because {reason}"));
        }
    }

    /// Takes the fix away, and says why in the help.
    pub fn withdraw_fix(&mut self, reason: impl Display) {
        let Some(fix) = self.fix.take() else { return };

        if fix.touches == Touches::Order {
            // The help recommends the very rule.
            self.help = Some(format!("no rule is written, because {reason}"));
        } else {
            self.add_to_help(&format!("--fix leaves this alone, because {reason}"));
        }
    }

    fn add_to_help(&mut self, clause: &str) {
        self.help = Some(match self.help.take() {
            None => clause.to_owned(),
            Some(help) if help.ends_with('?') => format!("{help} {clause}"),
            Some(help) => format!("{help}; {clause}"),
        });
    }
}
