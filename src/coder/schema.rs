//! The types of the Coder provider's attributes, and which of them it computes.

use crate::eval::{Schema, Type};
use crate::terraform::{Declaration, Mode};

/// Nested blocks are left out: Terraform reads them as lists whose elements we do not follow.
pub(super) fn schema(declaration: &Declaration, name: &str) -> Option<Schema> {
    let kind = declaration.kind.strip_prefix("coder_")?;
    if let Some(kind) = computed(declaration.mode, kind, name) {
        return Some(Schema { kind, is_computed: true });
    }
    Some(Schema { kind: argument(kind, name)?, is_computed: false })
}

fn computed(mode: Mode, kind: &str, name: &str) -> Option<Type> {
    match (mode, kind, name) {
        (Mode::Data, "external_auth", "id") => None,
        (_, _, "id")
        | (Mode::Resource, "agent", "token" | "init_script")
        | (Mode::Resource, "devcontainer", "subagent_id")
        | (Mode::Data, "external_auth", "access_token")
        | (Mode::Data, "parameter" | "secret", "value")
        | (Mode::Data, "provisioner", "os" | "arch")
        | (Mode::Data, "task", "prompt") => Some(Type::String),
        (Mode::Data, "task", "enabled") | (Mode::Data, "parameter", "optional") => Some(Type::Bool),
        (Mode::Data, "workspace", _) => workspace(name),
        (Mode::Data, "workspace_owner", _) => owner(name),
        _ => None,
    }
}

fn workspace(name: &str) -> Option<Type> {
    match name {
        "access_port" | "prebuild_count" | "start_count" => Some(Type::Number),
        "is_prebuild" | "is_prebuild_claim" => Some(Type::Bool),
        "access_url" | "name" | "template_id" | "template_name" | "template_version"
        | "transition" => Some(Type::String),
        _ => None,
    }
}

fn owner(name: &str) -> Option<Type> {
    let role = || Type::object(["name", "org_id"].map(|name| (name.to_owned(), Type::String)));
    match name {
        "groups" => Some(Type::list(Type::String)),
        "rbac_roles" => Some(Type::list(role())),
        "email" | "full_name" | "login_type" | "name" | "oidc_access_token" | "session_token"
        | "ssh_private_key" | "ssh_public_key" => Some(Type::String),
        _ => None,
    }
}

/// But for `default`, an argument has one type in every block that has it.
fn argument(kind: &str, name: &str) -> Option<Type> {
    Some(match (kind, name) {
        ("workspace_preset", "default") => Type::Bool,
        ("agent", "env") | ("workspace_preset", "parameters") | ("workspace_tags", "tags") => {
            Type::map(Type::String)
        }
        (_, "connection_timeout" | "daily_cost" | "order" | "timeout") => Type::Number,
        (_, "ephemeral" | "external" | "hidden" | "hide" | "mutable" | "optional")
        | (_, "run_on_start" | "run_on_stop" | "start_blocks_login" | "subdomain") => Type::Bool,
        (
            _,
            "agent_id" | "api_key_scope" | "app_id" | "arch" | "auth" | "command" | "config_path",
        )
        | (
            _,
            "cron" | "default" | "description" | "dir" | "display_name" | "form_type" | "group",
        )
        | (
            _,
            "icon" | "id" | "instance_id" | "log_path" | "merge_strategy" | "motd_file" | "name",
        )
        | (_, "open_in" | "os" | "resource_id" | "script" | "share" | "shutdown_script" | "slug")
        | (_, "startup_script" | "startup_script_behavior" | "styling" | "tooltip" | "type")
        | (_, "troubleshooting_url" | "url" | "value" | "workspace_folder") => Type::String,
        _ => return None,
    })
}
