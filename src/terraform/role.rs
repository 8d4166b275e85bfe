//! What Terraform makes of a file, by its name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Configuration,
    Override,
    /// A tfvars file that is read without being named.
    Values,
    Lock,
    /// Configuration that OpenTofu reads and Terraform does not.
    OpenTofu,
}

/// `None` for a file that Terraform passes over.
pub fn file_role(name: &str) -> Option<FileRole> {
    let native = name.strip_suffix(".json").unwrap_or(name);
    if native == "terraform.tfvars" || native.ends_with(".auto.tfvars") {
        return Some(FileRole::Values);
    }
    if name == ".terraform.lock.hcl" {
        return Some(FileRole::Lock);
    }
    if name.starts_with('.') {
        return None;
    }
    if native.ends_with(".tofu") {
        return Some(FileRole::OpenTofu);
    }

    let stem = native.strip_suffix(".tf")?;
    if stem == "override" || stem.ends_with("_override") {
        return Some(FileRole::Override);
    }
    Some(FileRole::Configuration)
}

impl FileRole {
    pub fn is_module_file(self) -> bool {
        matches!(self, Self::Configuration | Self::Override)
    }
}

#[test]
fn files_are_told_apart_by_name() {
    for (name, role) in [
        ("a.tf.json", Some(FileRole::Configuration)),
        ("override.tf", Some(FileRole::Override)),
        ("a_override.tf.json", Some(FileRole::Override)),
        ("nooverride.tf", Some(FileRole::Configuration)),
        ("a.tofu.json", Some(FileRole::OpenTofu)),
        (".a.tf", None),
        ("a.tf~", None),
        ("prod.tfvars", None),
    ] {
        assert_eq!(file_role(name), role, "{name}");
    }
}
