//! Which scripts were read, and why the others were not.

use std::rc::Rc;

use super::{Library, Script};
use crate::coder::Build;
use crate::diagnostic::Gap;
use crate::shell::{Certainty, Reason};
use crate::source::Span;

/// The scripts of a template, over all the starts that were checked.
#[derive(Clone, Default)]
pub struct Coverage {
    pub read: usize,
    /// Those of which the catalogue has the facts, but not the text.
    pub catalogued: usize,
    pub unread: Vec<Unread>,
}

/// A script, or a module with whatever scripts it has, that could not be read in full.
#[derive(Clone)]
pub struct Unread {
    pub address: Rc<str>,
    pub is_module: bool,
    /// A clause, such as "it is not installed".
    pub cause: String,
    /// It has no remedy if an error already says what to do.
    pub gap: Gap,
}

#[derive(Clone)]
pub enum Extent {
    Read,
    Catalogued,
    Unread(Box<Unread>),
}

impl Library {
    /// Notes that the checks have been through a script. If it is unread in one start, it stays so.
    pub fn record(&self, address: &Rc<str>, extent: Extent) {
        let mut extents = self.extents.borrow_mut();
        if !matches!(extents.get(address), Some(Extent::Unread(_))) {
            extents.insert(address.clone(), extent);
        }
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        for extent in self.extents.borrow().values() {
            match extent {
                Extent::Read => coverage.read += 1,
                Extent::Catalogued => coverage.catalogued += 1,
                Extent::Unread(unread) => coverage.unread.push(Unread::clone(unread)),
            }
        }
        coverage
    }
}

impl Script {
    /// Why it cannot be read in full, if it cannot.
    pub fn gap(&self, build: &Build) -> Option<Gap> {
        self.unread(build).map(|unread| unread.gap)
    }

    pub fn extent(&self, build: &Build) -> Extent {
        if self.is_catalogued(build.template.tree()) {
            return Extent::Catalogued;
        }
        self.unread(build).map_or(Extent::Read, |unread| Extent::Unread(unread.into()))
    }

    fn unread(&self, build: &Build) -> Option<Unread> {
        let because = |span: Span, cause: &str, remedy: Option<&str>| {
            let message = format!("what {} does is not checked: {cause}", self.address);
            let caller = self.instance.parent.as_ref();
            let calls = caller.map(|caller| build.template.tree().call_labels(caller.node));
            let gap = Gap { remedy: remedy.map(String::from), ..Gap::new(span, message) };
            Some(Unread {
                address: self.address.clone(),
                is_module: self.is_opaque(),
                cause: cause.into(),
                gap: gap.labels(calls.into_iter().flatten()),
            })
        };

        if let Some(opaque) = self.resource.as_ref().and_then(|script| script.opaque.as_ref()) {
            return because(self.header(), &opaque.reason, opaque.remedy.as_deref());
        }
        let text = match self.text(build) {
            Ok(text) => text?,
            Err(limit) => return because(self.span(), &limit.diagnostic().message, Some(SMALLER)),
        };

        if let Some(unknown) = &text.unknown {
            if unknown.cause.is_reported {
                return because(text.argument, "its text cannot be evaluated", None);
            }
            let remedy = unknown.cause.remedy.as_deref().unwrap_or(WRITE_OUT);
            return because(text.argument, &unknown.cause.reason, Some(remedy));
        }
        if self.is_on_windows(build) {
            return because(text.argument, "it runs on Windows", Some(ONLY_SHELL));
        }

        // Text that is only stored need not be shell at all.
        let unread = &text.shell.script().unread;
        let first = unread.iter().find(|part| {
            part.reason == Reason::Limit
                || (part.certainty == Certainty::Sure && part.reason == Reason::Syntax)
                || (part.text.at.start == 0 && part.reason == Reason::OtherLanguage)
        })?;
        let (cause, remedy) = explain(first.reason);
        because(text.argument, cause, Some(remedy))
    }
}

const SMALLER: &str = "this is a limit of orderlint; split the script into smaller ones";
const ONLY_SHELL: &str = "only scripts for sh, bash and their kin are read";
const WRITE_OUT: &str = "write the commands in the template, and put in only values";

/// Why the shell reader left some text out, and what to do about it.
fn explain(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Syntax => {
            ("part of it cannot be read as shell", "if `bash -n` accepts it, try a plainer form")
        }
        Reason::OtherLanguage => ("it is not a shell script", ONLY_SHELL),
        Reason::Limit => ("it is too large or too deeply nested", SMALLER),
    }
}
