//! A race in words.

use std::fmt;

use crate::diagnostic::{Code, Diagnostic};
use crate::effects::{Item, Kind, Making};
use crate::races::{Race, Thing, Waiting};

impl Race {
    pub fn message(&self) -> String {
        let Self { needer, maker, .. } = self;
        let how = match self.waiting {
            Waiting::Not => "but does not wait for it",
            Waiting::Sleeps => "and waits for it only by sleeping",
            Waiting::Polls => "and waits for it by polling",
        };

        match &self.thing {
            Thing::Item(_, Making::MayBring, _) => {
                format!("{needer} runs a script that {maker} may bring, {how}")
            }
            Thing::Item(item, ..) => {
                format!("{needer} needs {item}, which {maker} {}, {how}", verb(item))
            }
            Thing::Output => {
                format!("{needer} uses an output of {maker}, but does not wait for its scripts")
            }
            Thing::DependsOn => format!(
                "{needer} does not wait for {maker}: `depends_on` orders only Terraform's work"
            ),
        }
    }

    /// A sentence for a comment above the rule, which holds in every build.
    pub fn reason(&self) -> String {
        let needer = short_name(&self.needer).replacen("the s", "The s", 1);
        let maker = short_name(&self.maker);

        match &self.thing {
            Thing::Item(_, Making::MayBring, _) => {
                format!("{needer} runs a script that {maker} may bring.")
            }
            Thing::Item(item, ..) if self.is_spelled_out => {
                let name = item.to_string().replace('`', "");
                format!("{needer} needs {name}, which {maker} {}.", verb(item))
            }
            Thing::Item(item, ..) => {
                let what = match item.kind {
                    Kind::Path | Kind::Lock => "files",
                    Kind::Program => "a program",
                    Kind::Process | Kind::Port => "a server",
                    Kind::Host => "SSH settings",
                };
                format!("{needer} needs {what} that {maker} {}.", verb(item))
            }
            Thing::Output => format!("{needer} uses an output of {maker}."),
            Thing::DependsOn => format!("{needer} depends on {maker}."),
        }
    }

    /// The `missing-order` note, without help or a fix.
    pub(super) fn note(&self) -> Diagnostic {
        let note = Diagnostic::new(Code::MissingOrder, self.need.span, self.message())
            .label(&self.need.message)
            .labels([self.make.clone()])
            .labels(self.related.iter().cloned())
            .race(&*self.needer, &*self.maker);
        self.assumptions.iter().fold(note, |note, assumption| note.assuming(assumption))
    }
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Item(_, Making::MayBring, _) => f.write_str("the personalize script"),
            Self::Item(item, ..) => item.fmt(f),
            Self::Output => f.write_str("an output"),
            Self::DependsOn => f.write_str("`depends_on`"),
        }
    }
}

fn verb(item: &Item) -> &'static str {
    match item.kind {
        Kind::Path | Kind::Lock => "makes",
        Kind::Program => "installs",
        Kind::Process => "starts",
        Kind::Port => "opens",
        Kind::Host => "records",
    }
}

/// An address without its instance keys, which may differ between builds.
pub(super) fn short_name(address: &str) -> String {
    let mut name = String::new();
    let mut is_in_key = false;
    let mut is_quoted = false;

    let mut characters = address.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '"' => is_quoted = !is_quoted,
            '[' | ']' if !is_quoted => is_in_key = character == '[',
            _ if !is_in_key => name.push(character),
            _ => {}
        }
    }

    // An agent's own script is about to become a resource with another address.
    match name.rsplit('.').next() {
        Some("startup_script") if name.contains("coder_agent.") => "the startup script".into(),
        Some("shutdown_script") if name.contains("coder_agent.") => "the shutdown script".into(),
        _ => name,
    }
}
