//! The spellings of a Coder registry address.

/// `NAMESPACE/NAME` in lower case, if `source` is a whole module of the Coder registry.
pub fn module_name(source: &str) -> Option<String> {
    let source = source.to_ascii_lowercase();
    let mut parts: Vec<&str> = source.split('/').collect();

    // Coder's own templates take the same modules from this host.
    for part in parts.iter_mut().filter(|part| **part == "dev.registry.coder.com") {
        *part = "registry.coder.com";
    }
    let (namespace, name) = match parts[..] {
        ["registry.coder.com", "modules", name, "coder"]
        | ["https:", "", "registry.coder.com", "modules", name]
        | ["https:", "", "registry.coder.com", "modules", name, ""] => ("coder", name),
        ["registry.coder.com", namespace, name, "coder"] => (namespace, name),
        _ => return None,
    };

    // A query may ask for any commit at all.
    let is_name = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    if !is_name(namespace) || !is_name(name) {
        return None;
    }
    Some(format!("{namespace}/{name}"))
}

#[test]
fn only_whole_registry_modules_have_a_name() {
    for source in [
        "registry.coder.com/coder/zed/coder",
        "dev.registry.coder.com/coder/zed/coder",
        "Registry.Coder.com/Coder/zed/coder",
        "registry.coder.com/modules/zed/coder",
        "https://registry.coder.com/modules/zed",
    ] {
        assert_eq!(module_name(source).as_deref(), Some("coder/zed"), "{source}");
    }
    for source in [
        "coder/zed/coder",
        "registry.coder.com/coder/zed/aws",
        "registry.coder.com/coder/zed/coder//inner",
        "registry.coder.com.example.org/coder/zed/coder",
        "https://registry.coder.com/modules/zed?ref=main",
    ] {
        assert_eq!(module_name(source), None, "{source}");
    }
}
