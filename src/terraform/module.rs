//! What the files of one folder declare, with override files applied.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use indexmap::map::Entry as MapEntry;
use rustc_hash::FxBuildHasher;

use super::Mode;
use crate::diagnostic::{Diagnostic, NameIndex};
use crate::source::{Entry, FileId, Span};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};

type Named<T> = IndexMap<String, T, FxBuildHasher>;

#[derive(Default)]
pub struct Module {
    /// A real path.
    pub folder: PathBuf,
    pub variables: Named<Variable>,
    pub locals: Named<Attribute>,
    pub outputs: Named<Block>,
    /// Resources, data sources and module calls by address, in the order of their files.
    pub declarations: Named<Arc<Declaration>>,
    /// Each later declaration of an address that is taken, by its header.
    pub duplicates: Vec<(String, Span)>,
    /// Top-level blocks of kinds that Terraform does not have.
    pub strays: Vec<Arc<Declaration>>,
    /// The entries of `required_providers`, by local name.
    pub providers: Named<Attribute>,
    /// The deprecated `version` of each `provider` block, by local name.
    pub provider_versions: Named<Expr>,
    pub files: Vec<FileId>,
    pub comments: Vec<Span>,
    /// The tfvars and lock files beside the module's own, which count only if it is a template.
    pub root_files: Vec<Entry>,
    /// Why some of its files could not be read.
    pub problems: Vec<Diagnostic>,
    /// A file could not be read, so the module may declare more than we see.
    pub is_partial: bool,
    /// An override file could not be read, so nothing that we see can be trusted.
    pub has_unread_override: bool,
    script_names: OnceLock<NameIndex>,
    call_names: OnceLock<NameIndex>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub mode: Mode,
    /// The resource type; `module` for a call.
    pub kind: String,
    pub name: String,
    /// Within its module, such as `data.http.x`.
    pub address: String,
    pub block: Block,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub block: Block,
}

impl Declaration {
    fn new(mode: Mode, kind: String, name: String, block: Block) -> Self {
        let address = [if mode == Mode::Data { "data." } else { "" }, &kind, ".", &name].concat();
        Self { mode, kind, name, address, block }
    }

    pub fn is(&self, mode: Mode, kind: &str) -> bool {
        self.mode == mode && self.kind == kind
    }

    pub fn value(&self, argument: &str) -> Option<&Expr> {
        self.block.body.value(argument)
    }
}

impl Variable {
    /// An argument that must be a literal, such as `sensitive`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        match &self.block.body.value(name)?.kind {
            ExprKind::Bool(value) => Some(*value),
            ExprKind::String(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub fn is_sensitive(&self) -> bool {
        self.block.body.value("sensitive").is_some() && self.flag("sensitive") != Some(false)
    }
}

impl Module {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, ..Self::default() }
    }

    pub fn of_kind<'a>(
        &'a self,
        mode: Mode,
        kind: &'a str,
    ) -> impl Iterator<Item = &'a Arc<Declaration>> {
        self.declarations.values().filter(move |declaration| declaration.is(mode, kind))
    }

    pub fn calls(&self) -> impl Iterator<Item = &Arc<Declaration>> {
        self.of_kind(Mode::Module, "module")
    }

    /// The names of the module calls, or else of the resources of one kind, which must be the same in every call.
    pub fn names(&self, mode: Mode, kind: &str) -> &NameIndex {
        let index = if mode == Mode::Module { &self.call_names } else { &self.script_names };
        index.get_or_init(|| {
            NameIndex::new(self.of_kind(mode, kind).map(|found| found.name.clone()).collect())
        })
    }

    /// Adds a file's blocks. All ordinary files come before the first override file.
    pub fn add(&mut self, body: Body, overrides: bool) {
        for mut block in body.blocks {
            let labels = std::mem::take(&mut block.labels);
            match (block.kind.as_str(), &labels[..]) {
                ("resource", [kind, name]) => {
                    self.declare(Mode::Resource, kind, name, block, overrides)
                }
                ("data", [kind, name]) => self.declare(Mode::Data, kind, name, block, overrides),
                ("module", [name]) => self.declare(Mode::Module, "module", name, block, overrides),
                ("variable", [name]) => match self.variables.get_mut(name) {
                    Some(base) if overrides => merge(&mut base.block.body, block.body),
                    _ => drop(
                        self.variables.insert(name.clone(), Variable { name: name.clone(), block }),
                    ),
                },
                ("output", [name]) => match self.outputs.get_mut(name) {
                    Some(base) if overrides => merge(&mut base.body, block.body),
                    _ => drop(self.outputs.insert(name.clone(), block)),
                },
                ("locals", _) => self.locals.extend(by_name(block.body)),
                ("terraform", _) => {
                    let lists = block
                        .body
                        .blocks
                        .into_iter()
                        .filter(|inner| inner.kind == "required_providers");
                    self.providers.extend(lists.flat_map(|list| by_name(list.body)));
                }
                ("provider", [name]) => {
                    self.provider_versions
                        .extend(block.body.value("version").map(|it| (name.clone(), it.clone())));
                }
                (
                    "provider" | "check" | "moved" | "import" | "removed" | "ephemeral" | "action",
                    _,
                ) => {}
                (kind, _) => {
                    let (kind, name) = (kind.to_owned(), labels.join("."));
                    self.strays.push(Arc::new(Declaration::new(Mode::Resource, kind, name, block)));
                }
            }
        }
    }

    fn declare(&mut self, mode: Mode, kind: &str, name: &str, block: Block, overrides: bool) {
        let declaration = Declaration::new(mode, kind.into(), name.into(), block);
        match self.declarations.entry(declaration.address.clone()) {
            MapEntry::Occupied(base) if overrides => {
                merge(&mut Arc::make_mut(base.into_mut()).block.body, declaration.block.body)
            }
            MapEntry::Occupied(_) => {
                self.duplicates.push((declaration.address, declaration.block.header))
            }
            // Its base may be in a file that could not be read.
            MapEntry::Vacant(_) if overrides && self.is_partial => {}
            MapEntry::Vacant(vacant) => drop(vacant.insert(Arc::new(declaration))),
        }
    }
}

fn by_name(body: Body) -> impl Iterator<Item = (String, Attribute)> {
    body.attributes.into_iter().map(|attribute| (attribute.name.clone(), attribute))
}

/// The kind of the blocks that a nested block gives: a `dynamic` block names it in its label.
pub fn nested_kind(block: &Block) -> &str {
    match &block.labels[..] {
        [kind] if block.kind == "dynamic" => kind,
        _ => &block.kind,
    }
}

/// An overriding argument replaces its namesake, and an overriding block replaces all of its kind.
fn merge(base: &mut Body, overriding: Body) {
    base.attributes.retain(|old| overriding.attribute(&old.name).is_none());
    base.blocks
        .retain(|old| overriding.blocks.iter().all(|new| nested_kind(new) != nested_kind(old)));
    base.attributes.extend(overriding.attributes);
    base.blocks.extend(overriding.blocks);
}
