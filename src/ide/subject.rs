//! What the cursor is on: a selector, or the header of a script or of a module call.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::{Cursor, View, each_view, in_every_build};
use crate::coder::{self, Build, SCRIPT, Script};
use crate::order::Selector;
use crate::source::Span;
use crate::syntax::{Placement, Scan, TokenKind, parse_expression};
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

/// The headers of the blocks that the selector at the cursor names.
pub fn definitions(workspace: &mut Workspace, cursor: &Cursor, settings: &Settings) -> Vec<Span> {
    let mut headers = Vec::new();
    each_view(workspace, cursor, settings, |view| {
        let targets = view.selector().into_iter().flat_map(|subject| subject.targets);
        headers.extend(targets.map(|target| target.declaration.block.header));
    });

    headers.sort_by_cached_key(|&header| workspace.sources().order(header));
    headers.dedup();
    headers
}

impl View<'_, '_> {
    pub(super) fn subject(&self) -> Option<Subject> {
        self.header().or_else(|| self.selector())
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

        // A computed list is the origin of the elements that have none of their own, and may hold
        // literals too. The innermost text is the one that is meant.
        let span = written.iter().map(|(span, ..)| *span).min_by_key(|span| span.range().len())?;
        let meant: BTreeSet<(NodeId, String)> = written
            .into_iter()
            .filter(|(own, ..)| *own == span)
            .map(|(_, node, text)| (node, text))
            .collect();

        let targets: Vec<Target> =
            meant.iter().filter_map(|(node, text)| self.target(*node, text, span)).collect();
        if targets.is_empty() { None } else { Some(Subject { span, targets }) }
    }

    fn target(&self, node: NodeId, selector: &str, span: Span) -> Option<Target> {
        let selector = Selector::parse(selector, span)?;
        let module = self.tree().node(node).module()?;
        let declaration = module.declarations.get(&selector.address())?.clone();
        Some(Target { node, declaration, key: selector.key })
    }

    /// The selectors that rules take from the text at the cursor, each with the module that it is
    /// relative to.
    fn used_selectors(&self) -> Vec<(Span, NodeId, String)> {
        let mut used = Vec::new();
        for site in coder::sites(self.tree(), self.explorer.template.sources()) {
            for (_, found) in in_every_build(self.explorer, |build| self.used_by(build, &site)) {
                used.extend(found);
            }
        }
        used
    }

    fn used_by(&self, build: &Build, site: &coder::Site) -> Vec<(Span, NodeId, String)> {
        let (rules, _) = build.rules(site);
        let sides = rules.iter().flat_map(|rule| [&rule.run, &rule.after]);

        let mut used = Vec::new();
        for written in sides.flat_map(|side| &side.selectors) {
            if written.span.contains(self.at)
                && !written.value.is_secret
                && let Some(text) = written.value.as_str()
            {
                used.push((written.span, site.node, text.to_owned()));
            }
        }
        used
    }

    /// The plain string at the cursor, which no rule has to use yet.
    fn literal(&self) -> Option<(Span, String)> {
        let sources = self.explorer.template.sources();
        if sources.is_concealed(self.at) {
            return None;
        }

        let file = sources.get(self.at.file);
        let scan = if file.has_extension("json") { Scan::of_json } else { Scan::of_code };
        let at = self.at.range().start;
        let token = scan(&file.text).tokens().find(|token| token.range().contains(&at))?;
        if token.kind != TokenKind::Quoted {
            return None;
        }

        let span = file.span(token.range());
        let string = parse_expression(token.text(&file.text), Placement::Within(span)).ok()?;
        Some((span, string.as_str()?.to_owned()))
    }
}

impl Subject {
    /// The scripts that it stands for in one build, with a `None` for each fault that hides some.
    pub fn scripts(&self, build: &Build) -> Vec<Option<Rc<Script>>> {
        let mut scripts = Vec::new();
        for Target { node, declaration, key } in &self.targets {
            let Ok(modules) = build.module_instances(*node) else {
                scripts.push(None);
                continue;
            };

            let is_meant = |script: &&Rc<Script>| {
                let own = &script.instance.key;
                *key == Key::None || own == key || *own == Key::Unknown
            };
            for module in modules.iter() {
                let selection = build.select(module, declaration);
                scripts.extend(selection.scripts.iter().filter(is_meant).cloned().map(Some));
                scripts.extend(selection.failures.iter().map(|_| None));
            }
        }
        scripts
    }
}
