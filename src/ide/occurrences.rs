//! Everywhere that a script or a module call is named: in its headers, in Terraform's references
//! and in selectors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::{Cursor, View, each_view, explore, in_every_build, templates_of};
use crate::coder::{self, Build, SCRIPT, Site, Written};
use crate::eval::Kind;
use crate::explore::Explorer;
use crate::order::Selector;
use crate::source::{Sources, Span};
use crate::syntax::is_name_character;
use crate::terraform::references::{Follow, Mentions, Walk};
use crate::terraform::{Declaration, Mode, Module, parse_configuration};
use crate::workspace::{Settings, Workspace, is_downloaded};

/// The block that the text at a cursor names.
pub struct Symbol {
    pub declaration: Declaration,
    /// The real path of the block's file.
    pub file: PathBuf,
    /// Its name at the cursor. `None` in a selector that is computed.
    pub written: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occurrence {
    /// The name in the block's header, or in that of an override.
    Header,
    /// The name in a reference or in a selector.
    Use,
    /// The name in a selector that also selects a block of another module.
    Shared,
    /// A whole selector that comes to the block without spelling out its address.
    Computed,
    /// A whole list of selectors that may hold the block.
    Unknown,
}

#[derive(Default)]
pub struct Occurrences {
    /// By real path and offset, since several links may lead to one file.
    found: BTreeMap<Place, (Span, Occurrence)>,
    /// The names in the selectors of namesakes in other modules.
    foreign: BTreeSet<Place>,
    /// The names that other blocks of its kind have, in any module that has it.
    pub taken_names: BTreeSet<String>,
    /// A part that does not parse may name it too.
    pub is_partial: bool,
    pub is_downloaded: bool,
}

type Place = (PathBuf, u32);

pub fn symbol_at(
    workspace: &mut Workspace,
    cursor: &Cursor,
    settings: &Settings,
) -> Option<Symbol> {
    let mut symbol = None;
    each_view(workspace, cursor, settings, |view| symbol = symbol.take().or_else(|| view.symbol()));
    symbol
}

/// Looks through every template under `roots` that has the block, or reads a file that names it.
pub fn occurrences(
    workspace: &Workspace,
    symbol: &Symbol,
    roots: &[PathBuf],
    flags: &Settings,
) -> Occurrences {
    let mut occurrences = Occurrences::default();
    let mut searched_files = BTreeSet::new();
    let mut searched_templates = BTreeSet::new();

    let mut files = BTreeSet::from([symbol.file.clone()]);
    while !files.is_empty() {
        let named = Vec::from_iter(files.iter().cloned());
        let mut templates: BTreeSet<PathBuf> =
            templates_of(workspace, roots, &named, flags).into_iter().flatten().collect();
        if templates.is_empty() && searched_templates.is_empty() {
            templates.extend(symbol.file.parent().map(PathBuf::from));
        }

        for folder in templates.difference(&searched_templates) {
            explore(workspace, folder, flags, |explorer| {
                occurrences.add_template(explorer, symbol)
            });
        }
        searched_templates.append(&mut templates);
        searched_files.append(&mut files);
        files.extend(occurrences.found.keys().map(|(file, _)| file.clone()));
        files.retain(|file| !searched_files.contains(file));
    }
    occurrences
}

impl View<'_, '_> {
    fn symbol(&self) -> Option<Symbol> {
        let sources = self.explorer.template.sources();
        let (declaration, span) = self.reference().or_else(|| {
            let subject = self.subject()?;
            Some((subject.targets.first()?.declaration.as_ref().clone(), subject.span))
        })?;

        let written = if span == declaration.block.header {
            last_word(sources, span, &declaration.name)
        } else {
            let names = names_in(sources, span, &declaration);
            names.iter().find(|name| name.end >= self.at.start).or(names.last()).copied()
        };
        let file = sources.get(declaration.block.header.file).real.clone();
        Some(Symbol { declaration, file, written })
    }

    /// The block that a reference of Terraform's at the cursor names.
    fn reference(&self) -> Option<(Declaration, Span)> {
        let module = self.tree().node(*self.nodes.first()?).module()?;
        let mentions = Mentions::of(self.explorer.template.sources(), module);

        module.of_kind(Mode::Resource, SCRIPT).chain(module.calls()).find_map(|declaration| {
            let mut all = mentions.to(&declaration.address).iter();
            let mention = all.find(|mention| mention.span.contains(self.at))?;
            Some((declaration.as_ref().clone(), mention.span))
        })
    }
}

impl Occurrences {
    /// By file and position.
    pub fn all(&self) -> impl Iterator<Item = (Span, Occurrence)> {
        self.found.iter().map(|(place, &(span, kind))| match kind {
            Occurrence::Use if self.foreign.contains(place) => (span, Occurrence::Shared),
            _ => (span, kind),
        })
    }

    fn add(&mut self, sources: &Sources, spans: impl IntoIterator<Item = Span>, kind: Occurrence) {
        for span in spans {
            self.found.entry(place(sources, span)).or_insert((span, kind));
        }
    }

    fn add_template(&mut self, explorer: &Explorer, symbol: &Symbol) {
        let (tree, sources) = (explorer.template.tree(), explorer.template.sources());
        let declaration = &symbol.declaration;
        let has_it = |module: &Module| {
            let found = module.declarations.get(&declaration.address);
            found.is_some_and(|found| sources.get(found.block.header.file).real == symbol.file)
        };

        let mut folders = BTreeSet::new();
        for (node, module) in tree.modules().filter(|(_, module)| has_it(module)) {
            self.is_downloaded |=
                tree.node(node).provenance.remote_call.is_some() || is_downloaded(&symbol.file);
            if folders.insert(&module.folder) {
                self.add_module(sources, module, declaration);
            }
        }

        let sites = coder::sites(tree, sources);
        let mut walk = Walk::new(tree, Follow::Values);
        for site in &sites {
            let is_ours = tree.node(site.node).module().is_some_and(|module| has_it(module));
            let builds = in_every_build(explorer, |build| selectors(build, site, declaration));

            for (span, kind) in builds.into_iter().flat_map(|(_, found)| found) {
                if is_ours {
                    self.add(sources, [span], kind);
                } else if kind == Occurrence::Use {
                    self.foreign.insert(place(sources, span));
                }
            }
            if is_ours && site.block().is_none() {
                walk.add_body(site.node, &site.declaration.block.body);
                self.add_quoted(sources, site.declaration.block.span, declaration);
            }
        }

        // A rule may also take text that no build which we try comes to.
        let mut seen = FxHashSet::default();
        for (_, source) in walk.flat_map(|used| used.sources(tree)) {
            if seen.insert(source.span) {
                self.add_quoted(sources, source.span, declaration);
            }
        }
    }

    fn add_module(&mut self, sources: &Sources, module: &Module, declaration: &Declaration) {
        let Declaration { mode, kind, name, address, block, .. } = declaration;
        self.is_partial |= module.may_declare(name);
        self.taken_names.extend(module.of_kind(*mode, kind).map(|other| other.name.clone()));

        // An override has a header of its own, which the module does not keep.
        for &file in &module.files {
            let blocks = parse_configuration(&sources.get(file)).body.blocks;
            let labels = if *mode == Mode::Module { vec![name] } else { vec![kind, name] };
            for header in blocks.iter().filter(|other| other.kind == block.kind) {
                if header.labels.iter().eq(labels.iter().copied()) {
                    let written = last_word(sources, header.header, name);
                    self.is_partial |= written.is_none();
                    self.add(sources, written, Occurrence::Header);
                }
            }
        }

        for mention in Mentions::of(sources, module).to(address) {
            // In a JSON string with escapes, a reference's span is the whole string.
            let names = names_in(sources, mention.span, declaration);
            if names.is_empty() {
                self.add(sources, [mention.span], Occurrence::Computed);
            }
            self.add(sources, names, Occurrence::Use);
        }
    }

    /// Adds the strings in `span` that are the block's selector, or start one of an instance.
    fn add_quoted(&mut self, sources: &Sources, span: Span, declaration: &Declaration) {
        let file = sources.get(span.file);
        for name in names_in(sources, span, declaration) {
            let start = name.range().end - declaration.address.len();
            let is_selector = file.text[..start].ends_with('"')
                && file.text[name.range().end..].starts_with(['"', '[']);
            if is_selector {
                self.add(sources, [name], Occurrence::Use);
            }
        }
    }
}

/// Where the selectors of a rule that name the block are written, in one build.
fn selectors(build: &Build, site: &Site, declaration: &Declaration) -> Vec<(Span, Occurrence)> {
    let (rules, _) = build.rules(site);
    let mut found = Vec::new();

    for side in rules.iter().flat_map(|rule| [&rule.run, &rule.after]) {
        if side.unknown.is_some() {
            found.push((side.span, Occurrence::Unknown));
        }
        for written in &side.selectors {
            let selector =
                written.value.as_str().and_then(|text| Selector::parse(text, written.span));
            if selector.is_none_or(|selector| selector.address() != declaration.address) {
                continue;
            }

            let names = spelled_out(build.template.sources(), written, declaration);
            if names.is_empty() {
                found.push((written.span, Occurrence::Computed));
            }
            found.extend(names.into_iter().map(|name| (name, Occurrence::Use)));
        }
    }
    found
}

/// Where the address stands in the texts that a selector is made of. A name alone that is put into
/// a selector does not count, since it may as well be a key, a path or a part of other addresses.
fn spelled_out(sources: &Sources, written: &Written, declaration: &Declaration) -> Vec<Span> {
    let mut spans = vec![written.span];
    if let Kind::String(text) = &written.value.kind {
        spans.extend(text.marks.iter().map(|mark| mark.span));
    }
    spans.into_iter().flat_map(|span| names_in(sources, span, declaration)).collect()
}

/// The name in each whole address of the block that stands in `span`.
fn names_in(sources: &Sources, span: Span, declaration: &Declaration) -> Vec<Span> {
    let addresses = words(sources, span, &declaration.address).into_iter();
    addresses.map(|span| Span { start: span.end - declaration.name.len() as u32, ..span }).collect()
}

fn last_word(sources: &Sources, span: Span, word: &str) -> Option<Span> {
    words(sources, span, word).pop()
}

/// Where `word` stands in `span`, and is neither a part of a longer name nor the start of one that
/// is computed.
fn words(sources: &Sources, span: Span, word: &str) -> Vec<Span> {
    let file = sources.get(span.file);
    let text = file.text.get(span.range()).unwrap_or_default();

    let starts = text.match_indices(word).map(|(at, _)| span.range().start + at);
    let is_whole = |start: &usize| {
        let after = &file.text[start + word.len()..];
        !file.text[..*start].ends_with(is_name_character)
            && !after.starts_with(|next| is_name_character(next) || next == '$' || next == '%')
    };
    starts.filter(is_whole).map(|start| file.span(start..start + word.len())).collect()
}

fn place(sources: &Sources, span: Span) -> Place {
    (sources.get(span.file).real.clone(), span.start)
}
