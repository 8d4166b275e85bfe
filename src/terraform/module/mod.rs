//! What the files of one folder declare, with override files applied.
//!
//! <https://developer.hashicorp.com/terraform/language/files/override>

mod declare;
mod escaping;
mod header;
mod unread;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use escaping::CALL_ARGUMENTS;
pub(super) use header::TOP_LEVEL_KINDS;
pub use header::opens_top_level_block;

use super::Mode;
use super::references::Name;
use crate::diagnostic::{Diagnostic, NameIndex};
use crate::source::{Entry, FileId, Span};
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use unread::BrokenParts;

/// Moves can be chained, and a faulty chain can be a circle.
const LONGEST_CHAIN_OF_MOVES: usize = 20;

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
    /// Each later declaration of an address in `declarations`, by its header.
    pub duplicates: Vec<(String, Span)>,
    /// What Terraform refuses about a name, by its address. It is reported if ordering reads it.
    pub refusals: Named<Vec<Diagnostic>>,
    /// Top-level blocks of kinds that Terraform does not have.
    pub strays: Vec<Arc<Declaration>>,
    /// The entries of `required_providers`, by local name.
    pub providers: Named<Attribute>,
    /// The deprecated `version` of each `provider` block, by local name.
    pub provider_versions: Named<Expr>,
    /// The `to` of each `import` block.
    pub imports: Vec<Expr>,
    /// The `from` and `to` of each `moved` block.
    pub moves: Vec<[Expr; 2]>,
    pub files: Vec<FileId>,
    pub comments: Vec<Span>,
    /// The tfvars and lock files beside the module's own, which count only if it is a template.
    pub root_files: Vec<Entry>,
    /// Why some of its files could not be read.
    pub problems: Vec<Diagnostic>,
    /// The start of each file that OpenTofu reads and Terraform does not.
    pub tofu_files: Vec<Span>,
    /// A file or a block was not read, so the module may declare more than we see.
    pub is_partial: bool,
    /// An override file could not be opened, so nothing that we see can be trusted.
    pub has_unread_override: bool,
    broken: BrokenParts,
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
    /// It is the data source of a `check` block.
    pub is_in_check: bool,
    /// An override file changes it.
    pub is_overridden: bool,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub block: Block,
}

impl Declaration {
    fn new(mode: Mode, kind: String, name: String, block: Block) -> Self {
        let address = [if mode == Mode::Data { "data." } else { "" }, &kind, ".", &name].concat();
        Self { mode, kind, name, address, block, is_in_check: false, is_overridden: false }
    }

    pub fn is(&self, mode: Mode, kind: &str) -> bool {
        self.mode == mode && self.kind == kind
    }

    /// Makes a fault of an argument or a nested block that it cannot have. Terraform merges an
    /// override by picking what it knows from both bodies, and then ignores the rest in silence.
    pub fn refuse_stray(&self, fault: Diagnostic) -> Diagnostic {
        if !self.is_overridden {
            return fault;
        }
        let label = "an override file changes this block, so Terraform ignores that in silence";
        fault.at_most_warning().related(self.block.header, label)
    }

    pub fn value(&self, argument: &str) -> Option<&Expr> {
        self.block.body.value(argument)
    }
}

impl Variable {
    /// An argument that must be a literal, such as `sensitive`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        literal_flag(self.block.body.value(name)?)
    }

    pub fn is_sensitive(&self) -> bool {
        is_sensitive(&self.block)
    }
}

/// Anything but a plain `false` counts, since it is surely meant to be something else.
pub(super) fn is_sensitive(variable: &Block) -> bool {
    variable.body.value("sensitive").is_some_and(|flag| literal_flag(flag) != Some(false))
}

fn literal_flag(expr: &Expr) -> Option<bool> {
    match &expr.kind {
        ExprKind::Bool(value) => Some(*value),
        ExprKind::String(text) => text.parse().ok(),
        _ => None,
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

    /// Whether a value given for this name may be a secret, although no variable says so: the
    /// variable may be in a part that was not read, or be made sensitive there.
    pub fn may_hide_secret(&self, name: &str) -> bool {
        self.has_unread_override || (!self.variables.contains_key(name) && self.may_declare(name))
    }

    /// The block of this module that `moved` blocks make of the whole block at `address`, with the
    /// `to` that says so.
    /// <https://developer.hashicorp.com/terraform/language/modules/develop/refactoring>
    pub fn moved_to(&self, address: &str) -> Option<(&Arc<Declaration>, Span)> {
        let whole = |expr: &Expr| {
            let reference = expr.as_reference()?;
            Name::of(reference)
                .filter(|name| name.steps == reference.steps.len())
                .map(|name| name.address())
        };

        let mut address = address.to_owned();
        for _ in 0..LONGEST_CHAIN_OF_MOVES {
            let [_, to] =
                self.moves.iter().find(|[from, _]| whole(from).as_ref() == Some(&address))?;
            address = whole(to)?;
            if let Some(declaration) = self.declarations.get(&address) {
                return Some((declaration, to.span));
            }
        }
        None
    }

    pub fn calls(&self) -> impl Iterator<Item = &Arc<Declaration>> {
        self.of_kind(Mode::Module, "module")
    }

    /// The names of the module calls, or else of the resources of one kind. The result is kept, so
    /// that kind must be the same in every call.
    pub fn names(&self, mode: Mode, kind: &str) -> &NameIndex {
        let index = if mode == Mode::Module { &self.call_names } else { &self.script_names };
        index.get_or_init(|| {
            NameIndex::new(self.of_kind(mode, kind).map(|found| found.name.clone()).collect())
        })
    }

    /// Why Terraform refuses a name, such as a second declaration of it. The name is given as a
    /// reference spells it: `("var", "x")`, `("data", "http.x")`, and also `("output", "x")`.
    pub fn refusal(&self, root: &str, name: &str) -> Option<&Diagnostic> {
        if self.refusals.is_empty() {
            return None;
        }
        self.refusals.get(&address(root, name))?.first()
    }
}

fn address(root: &str, name: &str) -> String {
    [root, ".", name].concat()
}

/// The kind of the blocks that a nested block gives: a `dynamic` block names it in its label.
pub fn nested_kind(block: &Block) -> &str {
    match &block.labels[..] {
        [kind] if block.kind == "dynamic" => kind,
        _ => &block.kind,
    }
}
