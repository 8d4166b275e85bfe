//! What the cursor is on: a selector, or the header of a script or of a module call.

use std::rc::Rc;
use std::sync::Arc;

use super::tokens::{Kind, tokens};
use super::{Cursor, View};
use crate::coder::{
    Build, SCRIPT, Script, {self},
};
use crate::diagnostic::When;
use crate::order::Selector;
use crate::source::Span;
use crate::syntax::{Placement, parse_expression};
use crate::terraform::{Declaration, Key, Mode, NodeId};
use crate::workspace::{Settings, Workspace};

pub(super) struct Subject {
    /// The text that the cursor is on.
    pub span: Span,
    pub targets: Vec<Target>,
}

/// A block, or one instance of it.
pub(super) struct Target {
    /// The module that has the block.
    node: NodeId,
    pub declaration: Arc<Declaration>,
    pub key: Key,
}

impl Workspace {
    /// The headers of the blocks that the selector at the cursor names.
    pub fn definitions(&mut self, cursor: &Cursor, settings: &Settings) -> Vec<Span> {
        let mut headers = Vec::new();
        self.each_view(cursor, settings, |view| {
            let targets = view.selector().into_iter().flat_map(|subject| subject.targets);
            headers.extend(targets.map(|target| target.declaration.block.header));
        });
        headers.sort_by_cached_key(|&header| self.sources().order(header));
        headers.dedup();
        headers
    }
}

impl View<'_, '_> {
    pub(super) fn subject(&self) -> Option<Subject> {
        self.header().or_else(|| self.selector())
    }

    /// Asks a question of the default start, and then of every start that could answer it differently.
    pub(super) fn in_every_start<T>(&self, question: impl Fn(&Build) -> T) -> Vec<(When, T)> {
        let first = Rc::new(self.explorer.ask(self.explorer.base_when.clone(), &question));
        let trials = self.explorer.explore(first, question).trials;
        trials
            .into_iter()
            .filter_map(Rc::into_inner)
            .map(|trial| (trial.when, trial.answer))
            .collect()
    }

    fn header(&self) -> Option<Subject> {
        let mut targets = Vec::new();
        for &node in &self.nodes {
            let module = self.tree().node(node).module()?;
            let mut blocks = module.of_kind(Mode::Resource, SCRIPT).chain(module.calls());
            let declaration =
                blocks.find(|declaration| declaration.block.header.contains(self.at))?.clone();
            targets.push(Target { node, declaration, key: Key::None });
        }
        Some(Subject { span: targets.first()?.declaration.block.header, targets })
    }

    fn selector(&self) -> Option<Subject> {
        let mut written = self.used_selectors();
        if written.is_empty() {
            let (span, text) = self.literal()?;
            written.extend(self.nodes.iter().map(|&node| (span, node, text.clone())));
        }
        // A computed list is the origin of elements that have none of their own, and may hold literals too.
        let span =
            written.iter().map(|(span, ..)| *span).min_by_key(|span| span.end - span.start)?;
        let mut written: Vec<_> =
            written.iter().filter(|one| one.0 == span).map(|one| (one.1, &one.2)).collect();
        written.sort();
        written.dedup();
        let targets = written.into_iter().filter_map(|(node, text)| {
            let selector = Selector::parse(text, span)?;
            let declaration =
                self.tree().node(node).module()?.declarations.get(&selector.address())?.clone();
            Some(Target { node, declaration, key: selector.key })
        });
        Some(Subject { span, targets: targets.collect() }).filter(|found| !found.targets.is_empty())
    }

    /// The selectors that rules take from the text at the cursor, each with the module that it is relative to.
    fn used_selectors(&self) -> Vec<(Span, NodeId, String)> {
        let in_site = |build: &Build, site: &coder::Site| -> Vec<_> {
            let (rules, _) = build.rules(site);
            let written = rules
                .iter()
                .flat_map(|rule| rule.run.selectors.iter().chain(&rule.after.selectors));
            let here = written
                .filter(|written| written.span.contains(self.at) && !written.value.is_secret);
            here.filter_map(|written| {
                Some((written.span, site.node, written.value.as_str()?.to_owned()))
            })
            .collect()
        };
        let sites = coder::sites(self.tree(), self.explorer.template.sources());
        let answers =
            sites.iter().flat_map(|site| self.in_every_start(|build| in_site(build, site)));
        answers.flat_map(|(_, found)| found).collect()
    }

    /// The plain string at the cursor, which no rule has to use yet.
    fn literal(&self) -> Option<(Span, String)> {
        let sources = self.explorer.template.sources();
        if sources.concealed(self.at.file).iter().any(|secret| secret.contains(self.at)) {
            return None;
        }
        let file = sources.get(self.at.file);
        let mut strings = tokens(&file.text)
            .into_iter()
            .filter(|token| token.kind == Kind::Quoted { is_closed: true });
        let string = strings.find(|token| token.range.contains(&(self.at.start as usize)))?;
        let span = file.span(string.range);
        Some((
            span,
            parse_expression(string.text, Placement::Within(span)).ok()?.as_str()?.to_owned(),
        ))
    }
}

impl Subject {
    /// The scripts that it stands for in one start, with a `None` for each fault that hides some.
    pub fn scripts(&self, build: &Build) -> Vec<Option<Rc<Script>>> {
        let mut scripts = Vec::new();
        for Target { node, declaration, key } in &self.targets {
            let modules = build.module_instances(*node).inspect_err(|_| scripts.push(None));
            for selection in modules
                .iter()
                .flat_map(|all| all.iter())
                .map(|module| build.select(module, declaration))
            {
                let is_meant = |script: &&Rc<Script>| {
                    *key == Key::None
                        || script.instance.key == *key
                        || script.instance.key == Key::Unknown
                };
                scripts.extend(selection.scripts.iter().filter(is_meant).cloned().map(Some));
                scripts.extend(selection.failures.iter().map(|_| None));
            }
        }
        scripts
    }
}
