//! Whether the template can get a Coder provider that has `coder_script_order`.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Reader, Span};
use crate::syntax::{self, Attribute, Expr, ExprKind};
use crate::terraform::{Constraint, FileRole, Tree, Version, file_role};

const FIRST: Version = Version::new(2, 20, 0);

/// `used` is the header of a `coder_script_order`.
pub fn check_provider_version(tree: &Tree, reader: &Reader, used: Span) -> Vec<Diagnostic> {
    let too_old = |span, message: String| {
        Diagnostic::new(Code::ProviderTooOld, span, message).related(used, format!("this needs {FIRST}"))
    };
    let mut found = Vec::new();
    for (node, module) in tree.modules() {
        for version in module.providers.values().filter_map(coder_constraint) {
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
        let message =
            format!("the lock file holds the Coder provider at {version}, and `coder_script_order` came in {FIRST}");
        found.push(too_old(span, message).help("run `terraform init -upgrade`").at_most_warning());
    }
    found
}

fn is_coder(source: &str) -> bool {
    source.trim_start_matches("registry.terraform.io/").eq_ignore_ascii_case("coder/coder")
}

/// The version constraint in an entry of `required_providers`, if the entry is Coder's.
fn coder_constraint(entry: &Attribute) -> Option<&Expr> {
    let ExprKind::Object(fields) = &entry.value.kind else { return (entry.name == "coder").then_some(&entry.value) };
    let field = |name| fields.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value);
    field("version").filter(|_| field("source").and_then(Expr::as_str).map_or(entry.name == "coder", is_coder))
}

fn locked_version(tree: &Tree, reader: &Reader) -> Option<(Version, Span)> {
    let entry = tree.root().root_files.iter().find(|entry| file_role(&entry.name) == Some(FileRole::Lock))?;
    let lock = syntax::parse_file(&*reader.read_entry(entry, &tree.area).ok()?).ok()?.body;
    let provider =
        lock.blocks_of("provider").find(|block| block.labels.first().is_some_and(|source| is_coder(source)))?;
    let version = provider.body.value("version")?;
    Some((Version::parse(version.as_str()?)?, version.span))
}
