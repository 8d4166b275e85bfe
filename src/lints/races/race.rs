//! A race as data, and in words.

use std::fmt;
use std::rc::Rc;

use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Label, words};
use crate::order::plan::{Form, Plan};
use crate::source::Span;

/// Further evidence for a race is shown only until it has this many labels.
const MOST_LABELS: usize = 4;

/// Some scripts need what others make, and do not wait for them.
pub struct Race {
    pub phase: Phase,
    /// By their indexes in the plan.
    pub needers: Vec<usize>,
    pub makers: Vec<usize>,
    /// The two sides by address, as messages name them.
    pub needer: Rc<str>,
    pub maker: Rc<str>,
    pub thing: Thing,
    pub need: Label,
    pub make: Label,
    /// What leads to the two places, and further evidence.
    pub related: Vec<Label>,
    pub assumptions: Vec<String>,
    pub(super) sides: Sides,
    /// The thing's name is written in the template, so it is the same in every build.
    pub(super) is_spelled_out: bool,
}

/// What one side needs of the other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Thing {
    Path(String),
    Program(String),
    /// The script that the registry's `personalize` runs.
    PersonalScript,
    /// Whatever an output of a module stands for.
    Output,
    /// Whatever the author had in mind with `depends_on`.
    DependsOn,
}

/// The blocks that a rule would name, and the module instance that it would be written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sides {
    pub module: usize,
    pub needer: Span,
    pub maker: Span,
}

impl Sides {
    pub fn between(plan: &Plan, needer: usize, maker: usize) -> Option<Self> {
        let lineage = |script: usize| &plan.modules[plan.scripts[script].module].lineage;
        let depth = lineage(needer).iter().zip(lineage(maker)).take_while(|(a, b)| a == b).count();

        let block = |index: usize| {
            let script = &plan.scripts[index];
            if let Some(&module) = lineage(index).get(depth) {
                return Some(plan.modules[module].instance.declaration.as_ref()?.block.header);
            }

            // An agent is one block with a script for each phase.
            let declaration = script.instance.declaration.as_ref()?;
            match script.form {
                Form::Agent => Some(declaration.value(script.address.rsplit('.').next()?)?.span),
                _ => Some(declaration.block.header),
            }
        };

        let module = plan.modules[*lineage(needer).get(depth.checked_sub(1)?)?].instance.id;
        Some(Self { module, needer: block(needer)?, maker: block(maker)? })
    }
}

impl Race {
    /// The same for one race in every build, and in every call of its module.
    pub fn key(&self) -> (Span, Span) {
        (self.sides.needer, self.sides.maker)
    }

    /// Takes in another race between the same two blocks.
    pub(super) fn absorb(&mut self, other: Self) {
        self.needers.extend(other.needers);
        self.makers.extend(other.makers);

        if other.thing != self.thing && self.related.len() < MOST_LABELS {
            self.related.extend([other.need, other.make]);
        }
    }

    pub fn message(&self) -> String {
        let Self { needer, maker, thing, .. } = self;
        match thing {
            Thing::Path(_) => {
                format!("{needer} needs {thing}, which {maker} makes, but does not wait for it")
            }
            Thing::Program(_) => {
                format!("{needer} needs {thing}, which {maker} installs, but does not wait for it")
            }
            Thing::PersonalScript => {
                format!("{needer} runs a script that {maker} may bring, but does not wait for it")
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
            Thing::Path(path) if self.is_spelled_out => {
                format!("{needer} needs {path}, which {maker} makes.")
            }
            Thing::Program(name) if self.is_spelled_out => {
                format!("{needer} needs {name}, which {maker} installs.")
            }
            Thing::Path(_) => format!("{needer} needs files that {maker} makes."),
            Thing::Program(_) => format!("{needer} needs a program that {maker} installs."),
            Thing::PersonalScript => format!("{needer} runs a script that {maker} may bring."),
            Thing::Output => format!("{needer} uses an output of {maker}."),
            Thing::DependsOn => format!("{needer} depends on {maker}."),
        }
    }

    /// The `missing-order` note, without help or a fix.
    pub fn note(&self) -> Diagnostic {
        let note = Diagnostic::new(Code::MissingOrder, self.need.span, self.message())
            .label(&self.need.message)
            .labels([self.make.clone()])
            .labels(self.related.iter().cloned());
        self.assumptions.iter().fold(note, |note, assumption| note.assuming(assumption))
    }
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(name) | Self::Program(name) => write!(f, "`{}`", words::clip(name)),
            Self::PersonalScript => f.write_str("the personalize script"),
            Self::Output => f.write_str("an output"),
            Self::DependsOn => f.write_str("`depends_on`"),
        }
    }
}

/// An address without its instance keys, which may differ between builds.
fn short_name(address: &str) -> String {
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
