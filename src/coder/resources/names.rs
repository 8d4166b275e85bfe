//! The names of agents, apps and parameters, which `ConvertState` checks in every plan.
//! <https://github.com/coder/coder/blob/main/provisioner/terraform/resources.go>

use super::{AGENT, APP, Block, BlockKind, Check, Judged, PARAMETER, Place, Stage, Verdict};
use crate::diagnostic::words::{clip, quote};

pub(super) const AGENT_CHECKS: &[Check] = &[Check::new(Stage::Plan, agent_name)];
pub(super) const APP_CHECKS: &[Check] = &[Check::new(Stage::Validate, app_slug)];

/// Names of which one build can have each only once, across all its modules.
pub struct Namespace {
    pub block: BlockKind,
    /// What its names are called.
    pub noun: &'static str,
    /// Two blocks clash if this gives them the same.
    pub name: fn(&Block) -> Judged<(String, Place)>,
    pub help: &'static str,
}

pub const NAMESPACES: &[Namespace] = &[
    Namespace {
        block: AGENT,
        noun: "name",
        name: |agent| Ok((label(agent).to_lowercase(), agent.header())),
        help: "Coder names an agent by its label alone, so write a block with its own label for each",
    },
    Namespace {
        block: APP,
        noun: "slug",
        name: |app| required(app, "slug"),
        help: "give one of them another `slug`; it must be unique across all agents and modules",
    },
    Namespace {
        block: PARAMETER,
        noun: "name",
        name: |parameter| required(parameter, "name"),
        help: "give one of them another `name`, or declare the parameter once and pass its value on",
    },
];

fn label<'a>(block: &Block<'a>) -> &'a str {
    block.instance.declaration.as_ref().map_or("", |declaration| &declaration.name)
}

/// Its absence is for `terraform validate` to report.
fn required(block: &Block, name: &str) -> Judged<(String, Place)> {
    let argument = block.argument(name)?;
    Ok((argument.text.ok_or(Verdict::Unknown)?, argument.place))
}

fn agent_name(agent: &Block) -> Judged<()> {
    if is_host_name(&label(agent).to_lowercase()) {
        return Ok(());
    }
    let predicate =
        "has a name that Coder refuses: it takes only letters, digits and single hyphens";
    agent.header().refuse(predicate, help(label(agent)))
}

fn app_slug(app: &Block) -> Judged<()> {
    let (slug, place) = required(app, "slug")?;
    if is_host_name(&slug) {
        return Ok(());
    }
    let predicate = format!(
        "has the slug {}, and Coder takes only small letters, digits and single hyphens",
        quote(&clip(&slug))
    );
    place.refuse(predicate, help(&slug))
}

/// `^[a-z0-9](-?[a-z0-9])*$`. <https://github.com/coder/coder/blob/main/provisioner/regexes.go>
fn is_host_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    name.split('-').all(|word| !word.is_empty() && word.bytes().all(is_plain))
}

fn help(name: &str) -> String {
    let words = name.split(|sign: char| !sign.is_ascii_alphanumeric());
    match words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-") {
        near if near.is_empty() => "start it with a letter or a digit".into(),
        near => format!("Coder would take {}", quote(&clip(&near.to_lowercase()))),
    }
}
