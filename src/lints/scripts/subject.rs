//! What a check of one script is given.

use std::ops::Range;

use crate::coder::Build;
use crate::diagnostic::{Code, Diagnostic};
use crate::lints::Survey;
use crate::scripts::{Script, ScriptText};
use crate::source::Span;

/// One script in one build.
pub struct Subject<'a, 't> {
    pub survey: &'a Survey<'a, 't>,
    pub build: &'a Build<'a>,
    pub script: &'a Script,
    /// With nothing known of its environment, unless [`Subject::in_environment`] has added that.
    pub text: ScriptText,
}

impl Subject<'_, '_> {
    /// The script with its agent's variables. Each of their values costs another reading, so a check
    /// asks for this only where it may have something to report.
    pub fn in_environment(&self) -> Option<Self> {
        Some(Self { text: self.script.text(self.build).ok()??, ..*self })
    }

    /// Where a range of the text is written.
    pub fn span(&self, at: &Range<usize>) -> Span {
        self.text.span(self.build.template.sources(), at)
    }

    /// A warning at a range of the text. `fault` follows the script's name.
    pub fn warning(&self, code: Code, at: &Range<usize>, fault: &str) -> Diagnostic {
        let address = &self.script.address;
        let warning = Diagnostic::new(code, self.span(at), format!("{address} {fault}"))
            .labels(self.text.trail(self.build.template, address, at));

        match &self.script.assumed {
            Some(release) => warning.assuming(release),
            None => warning,
        }
    }
}
