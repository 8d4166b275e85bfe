//! Which versions of the Coder provider a template can get.

use super::Template;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Reader, Span};
use crate::syntax::{self, Attribute, Expr, ExprKind};
use crate::terraform::{Constraint, FileRole, Module, NodeId, Tree, Version, file_role};

pub const FIRST_WITH_RULES: Version = Version::new(2, 20, 0);

/// What holds the provider at an old version.
pub enum Barrier<'t> {
    Pin { node: NodeId, constraint: &'t Expr },
    Lock { version: Version, span: Span },
}

/// `used` is the header of a `coder_script_order`.
pub fn check_provider_version(template: &Template, used: Span) -> Vec<Diagnostic> {
    let too_old = |span, message: String| {
        Diagnostic::new(Code::ProviderTooOld, span, message)
            .related(used, format!("this needs {FIRST_WITH_RULES}"))
    };

    let report = |barrier| match barrier {
        Barrier::Pin { node, constraint } => {
            let message = format!(
                "this constraint allows no Coder provider with `coder_script_order`, which came \
                 in {FIRST_WITH_RULES}"
            );
            too_old(constraint.span, message)
                .labels(template.tree().call_labels(node))
                .help(format!("write `version = \">= {FIRST_WITH_RULES}\"`"))
        }
        Barrier::Lock { version, span } => {
            let message = format!(
                "the lock file holds the Coder provider at {version}, and `coder_script_order` \
                 came in {FIRST_WITH_RULES}"
            );
            let finding = too_old(span, message).help("run `terraform init -upgrade`");

            // Coder uploads a template's lock file. A module's own does not bind its callers.
            if template.is_lone_module() { finding.at_most_warning() } else { finding }
        }
    };

    // Where there is a pin, the lock file only follows from it.
    let mut barriers = barriers_to_rules(template);
    if barriers.len() > 1 {
        barriers.retain(|barrier| matches!(barrier, Barrier::Pin { .. }));
    }
    barriers.into_iter().map(report).collect()
}

pub fn barriers_to_rules<'t>(template: &Template<'t>) -> Vec<Barrier<'t>> {
    barriers(template, &FIRST_WITH_RULES)
}

/// Whether Coder would install the provider's version `first`, or a later one.
pub fn installs_from(template: &Template, first: &Version) -> bool {
    barriers(template, first).is_empty()
}

/// The pins, and then the lock file.
fn barriers<'t>(template: &Template<'t>, first: &Version) -> Vec<Barrier<'t>> {
    let tree = template.tree();
    let mut barriers = Vec::new();
    for (node, module) in tree.modules() {
        for constraint in provider_constraints(module) {
            let parsed = constraint.as_str().and_then(Constraint::parse);
            if parsed.is_some_and(|parsed| !parsed.allows_any_from(first)) {
                barriers.push(Barrier::Pin { node, constraint });
            }
        }
    }

    if let Some((version, span)) = locked_version(tree, template.context.reader)
        && version < *first
    {
        barriers.push(Barrier::Lock { version, span });
    }
    barriers
}

/// What one module asks of the Coder provider's version.
pub fn provider_constraints(module: &Module) -> impl Iterator<Item = &Expr> {
    let required = module.providers.values().filter(|entry| requires_coder(entry));

    let means_coder =
        |name: &str| module.providers.get(name).map_or(name == "coder", requires_coder);
    let in_blocks = module.provider_versions.iter().filter(move |(name, _)| means_coder(name));

    required.filter_map(constraint).chain(in_blocks.map(|(_, version)| version))
}

fn is_coder(source: &str) -> bool {
    let source = source.to_ascii_lowercase();
    source.strip_prefix("registry.terraform.io/").unwrap_or(&source) == "coder/coder"
}

/// A field of an entry of `required_providers`.
fn field<'a>(entry: &'a Attribute, name: &str) -> Option<&'a Expr> {
    let ExprKind::Object(fields) = &entry.value.kind else { return None };
    fields.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
}

fn requires_coder(entry: &Attribute) -> bool {
    field(entry, "source").and_then(Expr::as_str).map_or(entry.name == "coder", is_coder)
}

fn constraint(entry: &Attribute) -> Option<&Expr> {
    if matches!(entry.value.kind, ExprKind::Object(_)) {
        field(entry, "version")
    } else {
        Some(&entry.value)
    }
}

fn locked_version(tree: &Tree, reader: &Reader) -> Option<(Version, Span)> {
    let mut entries = tree.root().root_files.iter();
    let entry = entries.find(|entry| file_role(&entry.name) == Some(FileRole::Lock))?;
    let lock = syntax::parse_file(&*reader.read_entry(entry, &tree.area).ok()?).ok()?.body;

    let mut providers = lock.blocks_of("provider");
    let coder =
        providers.find(|block| block.labels.first().is_some_and(|source| is_coder(source)))?;
    let version = coder.body.value("version")?;
    Some((Version::parse(version.as_str()?)?, version.span))
}
