//! Whether the template can get a Coder provider that has `coder_script_order`.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Reader, Span};
use crate::syntax::{
    Attribute, Expr, ExprKind, {self},
};
use crate::terraform::{Constraint, FileRole, Tree, Version, file_role};

const FIRST: Version = Version::new(2, 20, 0);

/// `used` is the header of a `coder_script_order`.
pub fn check_provider_version(tree: &Tree, reader: &Reader, used: Span) -> Vec<Diagnostic> {
    let too_old = |span, message: String| {
        Diagnostic::new(Code::ProviderTooOld, span, message)
            .related(used, format!("this needs {FIRST}"))
    };
    let mut found = Vec::new();
    for (node, module) in tree.modules() {
        let means_coder =
            |name: &str| module.providers.get(name).map_or(name == "coder", is_coders);
        let in_blocks = module
            .provider_versions
            .iter()
            .filter(|(name, _)| means_coder(name))
            .map(|(_, version)| version);
        for version in module
            .providers
            .values()
            .filter(|entry| is_coders(entry))
            .filter_map(constraint)
            .chain(in_blocks)
        {
            if version
                .as_str()
                .and_then(Constraint::parse)
                .is_some_and(|constraint| !constraint.allows_any_from(&FIRST))
            {
                let message = format!(
                    "this constraint allows no Coder provider with `coder_script_order`, which came in {FIRST}"
                );
                found.push(
                    too_old(version.span, message)
                        .labels(tree.call_labels(node))
                        .help(format!("write `version = \">= {FIRST}\"`")),
                );
            }
        }
    }
    if let Some((version, span)) =
        locked_version(tree, reader).filter(|(version, _)| *version < FIRST && found.is_empty())
    {
        let message = format!(
            "the lock file holds the Coder provider at {version}, and `coder_script_order` came in {FIRST}"
        );
        found.push(too_old(span, message).help("run `terraform init -upgrade`").at_most_warning());
    }
    found
}

fn is_coder(source: &str) -> bool {
    source.trim_start_matches("registry.terraform.io/").eq_ignore_ascii_case("coder/coder")
}

/// A field of an entry of `required_providers`.
fn field<'a>(entry: &'a Attribute, name: &str) -> Option<&'a Expr> {
    let ExprKind::Object(fields) = &entry.value.kind else { return None };
    fields.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
}

fn is_coders(entry: &Attribute) -> bool {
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
    let entry = tree
        .root()
        .root_files
        .iter()
        .find(|entry| file_role(&entry.name) == Some(FileRole::Lock))?;
    let lock = syntax::parse_file(&*reader.read_entry(entry, &tree.area).ok()?).ok()?.body;
    let provider = lock
        .blocks_of("provider")
        .find(|block| block.labels.first().is_some_and(|source| is_coder(source)))?;
    let version = provider.body.value("version")?;
    Some((Version::parse(version.as_str()?)?, version.span))
}
