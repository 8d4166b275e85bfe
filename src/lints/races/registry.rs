//! What we know of the Coder registry's modules, beyond the text of their scripts.
//!
//! To teach orderlint about another module, add a row to `MODULES`.

use crate::terraform::Declaration;

/// The facts hold for all of a module's releases, wherever its files come from.
const MODULES: &[(&str, &[Fact])] = &[
    ("coder/amazon-dcv-windows", &[Fact::PassesOn(&["username", "password", "port"])]),
    ("coder/dotfiles", &[Fact::MayBringPersonalScript, Fact::PassesOn(&["dotfiles_uri"])]),
    (
        "coder/git-clone",
        &[
            Fact::Clones { url: "url", parent: "base_dir", name: "folder_name", folder: "path" },
            Fact::RunsHookInClone("post_clone_script"),
            Fact::PassesOn(&["branch_name", "clone_url", "git_provider", "web_url"]),
        ],
    ),
    ("coder/jfrog-oauth", &[Fact::PassesOn(&["access_token", "username"])]),
    ("coder/jfrog-token", &[Fact::PassesOn(&["access_token", "username"])]),
    ("coder/personalize", &[Fact::RunsPersonalScript { path: "path" }]),
    ("coder/supabase", &[Fact::PassesOn(&["access_token"])]),
    ("coder/vault-cli", &[Fact::PassesOn(&["vault_cli_version"])]),
    ("dy-ma/tailscale", &[Fact::PassesOn(&["hostname"])]),
];

/// Outputs of any module that name what Coder has before a script runs.
pub const CODER_OUTPUTS: &[&str] = &["agent_id", "task_app_id"];

/// What `personalize` runs unless it is told otherwise.
pub const PERSONAL_SCRIPT: &str = "~/personalize";

/// Each text is the name of an input or of an output.
pub enum Fact {
    /// It clones `url` into `folder`, or else into `name` inside `parent`. Those two default to the
    /// repository's name and to the home folder.
    Clones { url: &'static str, parent: &'static str, name: &'static str, folder: &'static str },
    /// This hook starts in the folder of the clone.
    RunsHookInClone(&'static str),
    /// It runs the user's own script, which is at `path`.
    RunsPersonalScript { path: &'static str },
    /// It installs the user's own files, and that script may be among them.
    MayBringPersonalScript,
    /// These outputs come from inputs, parameters or a provider, and no script makes them.
    PassesOn(&'static [&'static str]),
}

/// What is known of the module that a call names.
pub fn facts(call: &Declaration) -> &'static [Fact] {
    let source = call.value("source").and_then(|source| source.as_str());
    let Some(name) = source.and_then(crate::modules::catalog::module_name) else { return &[] };

    MODULES.iter().find(|(known, _)| *known == name).map_or(&[], |(_, facts)| facts)
}
