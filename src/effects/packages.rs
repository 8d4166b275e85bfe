//! The programs that a package or an install script brings.

use super::arguments::is_listed;
use super::known::{self, Packages};
use super::path;

/// `operand` is a package as its manager is given it, perhaps with a version.
pub fn programs(manager: Packages, operand: &str) -> Vec<&str> {
    let Some(package) = package_name(manager, operand) else { return Vec::new() };
    if manager == Packages::Python && is_listed(known::PYTHON_LIBRARIES, package) {
        return Vec::new();
    }

    match known::PACKAGES.iter().find(|(name, _)| *name == package) {
        Some((_, programs)) => programs.split_whitespace().collect(),
        None => vec![path::name(package)],
    }
}

/// The programs that the install script at a URL brings.
pub fn of_installer(url: &str) -> impl Iterator<Item = &'static str> {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let rows = known::INSTALLERS.iter().filter(move |(start, _)| address.starts_with(start));
    rows.flat_map(|(_, programs)| programs.split_whitespace())
}

/// `None` for a file or a URL.
fn package_name(manager: Packages, operand: &str) -> Option<&str> {
    if operand.starts_with(['.', '/', '~', '$']) || operand.contains("://") {
        return None;
    }

    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "-_.+/".contains(c);
    let scope = usize::from(operand.starts_with('@'));
    let end = operand[scope..].find(|c| !is_in_name(c)).map_or(operand.len(), |at| at + scope);
    let (name, rest) = operand.split_at(end);

    // Anything but a version after the name leaves the name itself unknown.
    if name.len() == scope
        || !(rest.is_empty() || rest.starts_with(['=', '<', '>', '~', '@', '[', ':']))
    {
        return None;
    }

    // The last part of a Go module's path may be its major version.
    let is_major = |part: &str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    match name.rsplit_once('/') {
        Some((module, last)) if manager == Packages::Go && is_major(last) => Some(module),
        _ => Some(name),
    }
}
