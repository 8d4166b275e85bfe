//! Which scripts were read, and why the others were not.

use std::rc::Rc;

use super::sync::is_given_an_agent;
use super::{Form, Script, Slot};
use crate::coder::Build;
use crate::diagnostic::Gap;
use crate::eval::Failure;
use crate::shell::{self, Certainty, Reason};
use crate::source::Span;

const SMALLER: &str = "this is a limit of orderlint; split the script into smaller ones";
const ONLY_SHELL: &str = "only scripts for sh, bash and their kin are read";
const PLAINER: &str = "if `bash -n` accepts it, try a plainer form";
const WRITE_OUT: &str = "write the commands in the template, and put in only values";

/// The scripts of a template. Each block counts as in one start that has it.
#[derive(Clone, Default)]
pub struct Coverage {
    pub read: usize,
    /// Those of which the catalogue has the facts, but not the text.
    pub catalogued: usize,
    pub unread: Vec<Uncovered>,
}

/// A script, or a module with whatever scripts it has, that could not be read in full.
#[derive(Clone)]
pub struct Uncovered {
    pub address: Rc<str>,
    pub is_module: bool,
    /// A clause, such as "it is not installed".
    pub cause: String,
    /// It has no remedy if an error already says what to do.
    pub gap: Gap,
}

impl Coverage {
    pub fn is_empty(&self) -> bool {
        self.read + self.catalogued + self.unread.len() == 0
    }

    pub fn append(&mut self, other: Self) {
        self.read += other.read;
        self.catalogued += other.catalogued;
        self.unread.extend(other.unread);
    }

    pub fn add(&mut self, build: &Build, script: &Script) {
        let tree = build.template.tree();
        let is_counted = match script.form {
            // A template without an agent may have it in that very module.
            Form::Opaque(_) => {
                build.template.is_lone_module() || is_given_an_agent(build, &script.instance)
            }
            Form::Resource => true,
            // A module on disk has its hooks in the text of its scripts.
            Form::Hook if !script.is_known_hook(tree) => false,
            Form::Hook | Form::Agent => !script.is_empty(build),
        };

        if !is_counted || script.is_callers(build) {
            return;
        }
        if script.is_catalogued(tree) {
            self.catalogued += 1;
            return;
        }
        match script.unread(build) {
            Some(unread) => self.unread.push(unread),
            None => self.read += 1,
        }
    }

    /// For a slot whose instances cannot be told. The check of expressions reports any but a limit.
    pub fn add_failure(&mut self, slot: &Slot, failure: &Failure) {
        let cause = failure.diagnostic();
        let remedy = failure.is_limit().then_some(SMALLER);
        let address = slot.declaration.address.as_str().into();
        let unread = Uncovered::new(address, cause.span, &cause.message, remedy);
        self.unread.push(Uncovered { is_module: slot.is_input(), ..unread });
    }
}

impl Uncovered {
    fn new(address: Rc<str>, span: Span, cause: &str, remedy: Option<&str>) -> Self {
        let message = format!("what {address} does is not checked: {cause}");
        let gap = Gap { remedy: remedy.map(String::from), ..Gap::new(span, message) };
        Self { address, is_module: false, cause: cause.into(), gap }
    }
}

impl Script {
    /// Whether it is in a lone module, and all of its text comes from a variable.
    fn is_callers(&self, build: &Build) -> bool {
        let Ok(Some(text)) = self.text_alone(build) else { return false };
        let is_variable =
            text.unknown.as_ref().is_some_and(|all| all.cause.name.starts_with("var."));
        is_variable && text.is_blank() && build.template.is_lone_module()
    }

    fn unread(&self, build: &Build) -> Option<Uncovered> {
        let because = |span, cause: &str, remedy: Option<&str>| {
            let Uncovered { address, cause, gap, .. } =
                Uncovered::new(self.address.clone(), span, cause, remedy);
            let caller = self.instance.parent.as_ref()?;
            let gap = gap.labels(build.template.tree().call_labels(caller.node));
            Some(Uncovered { address, is_module: self.is_opaque(), cause, gap })
        };

        if let Some(opaque) = self.resource.as_ref().and_then(|script| script.opaque.as_ref()) {
            return because(self.header(), &opaque.reason, opaque.remedy.as_deref());
        }
        let text = match self.text_alone(build) {
            Ok(text) => text?,
            Err(limit) => return because(self.span(), &limit.diagnostic().message, Some(SMALLER)),
        };

        if let Some(unknown) = text.unknown.as_ref().filter(|_| text.is_blank()) {
            if unknown.cause.is_reported {
                return because(text.argument, "its text cannot be evaluated", None);
            }
            let remedy = unknown.cause.remedy.as_deref().unwrap_or(WRITE_OUT);
            return because(text.argument, &unknown.cause.reason, Some(remedy));
        }
        if self.is_on_windows(build) {
            return because(text.argument, "it runs on Windows", Some(ONLY_SHELL));
        }

        // What a script only stores, or hands to another interpreter, need not be shell at all.
        let script = text.shell.script();
        let counts = |part: &&shell::Unread| match part.reason {
            Reason::Limit => true,
            Reason::Syntax => {
                part.certainty != Certainty::Possible
                    && (script.syntax_error.is_none() || !self.is_surely_shell(build, &text))
            }
            Reason::OtherLanguage => part.text.at.start == 0,
        };
        let (cause, remedy) = match script.unread.iter().find(counts)?.reason {
            Reason::Syntax if !self.is_surely_shell(build, &text) => {
                ("it has no shebang, and does not read as shell", ONLY_SHELL)
            }
            reason => cause_and_remedy(reason),
        };
        because(text.argument, cause, Some(remedy))
    }
}

pub fn cause_and_remedy(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Limit => ("it is too large or too deeply nested", SMALLER),
        Reason::Syntax => ("part of it cannot be read as shell", PLAINER),
        Reason::OtherLanguage => ("it is not a shell script", ONLY_SHELL),
    }
}
