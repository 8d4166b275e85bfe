use std::fs;

use super::{Follow, Mentions, Target, Walk};
use crate::source::Area;
use crate::terraform::{Loader, Remotes, Tree};

const TEMPLATE: &str = r#"
resource "agent" "a" {}
resource "agent" "b" {}
resource "agent" "c" {}
resource "agent" "d" { env = agent.c.id }
locals {
  tokens = { first = agent.a.token, second = resource.agent.b[0].token }
  circle = local.circle
}
module "pass" {
  source     = "./pass"
  for_each   = { only = local.tokens.first }
  given      = each.value
  unused     = agent.c.id
}
module "unseen" {
  source = "example.com/a/b/c"
  given  = agent.d.token
}
provider "docker" { host = agent.a.host }
output "part" { value = [local.tokens.second, local.circle] }
output "passed" { value = module.pass["only"].result }
output "whole" { value = module.pass }
output "opaque" { value = module.unseen.result }
"#;

const MODULE: &str = r#"
variable "given" {}
variable "unused" {}
resource "agent" "inner" {}
resource "container" "inner" { token = agent.inner.token }
output "result" { value = var.given }
"#;

fn load() -> (Loader, Tree) {
    let temporary = tempfile::tempdir().unwrap();
    let folder = dunce::canonicalize(temporary.path()).unwrap();
    fs::create_dir(folder.join("pass")).unwrap();
    fs::write(folder.join("main.tf"), TEMPLATE).unwrap();
    fs::write(folder.join("pass/main.tf"), MODULE).unwrap();

    let loader = Loader::default();
    let tree = Tree::load(&loader, &folder, Area::default(), Remotes::default());
    (loader, tree)
}

/// The names of the agents that a walk from an output comes to.
fn agents(output: &str, follow: Follow) -> Vec<String> {
    let (_, tree) = load();
    let mut walk = Walk::new(&tree, follow);
    walk.add_body(Tree::ROOT, &tree.root().outputs[output].body);

    let mut names: Vec<String> = walk
        .filter_map(|used| match used.target {
            Target::Declaration(agent) if agent.kind == "agent" => Some(agent.name.clone()),
            _ => None,
        })
        .collect();
    names.sort();
    names
}

#[test]
fn a_value_comes_from_a_part_of_a_local_and_a_dependency_from_all_of_it() {
    assert_eq!(agents("part", Follow::Locals), ["b"]);
    assert_eq!(agents("part", Follow::Dependencies), ["a", "b"]);
}

#[test]
fn a_value_is_followed_through_an_output_an_input_and_for_each() {
    assert_eq!(agents("passed", Follow::Values), ["a"]);
    assert!(agents("passed", Follow::Locals).is_empty());
}

#[test]
fn an_output_depends_on_less_than_its_whole_module() {
    assert_eq!(agents("passed", Follow::Dependencies), ["a", "b"]);
    assert_eq!(agents("whole", Follow::Dependencies), ["a", "b", "c", "inner"]);
}

#[test]
fn an_unseen_module_may_depend_on_all_that_it_is_given() {
    assert_eq!(agents("opaque", Follow::Dependencies), ["c", "d"]);
}

#[test]
fn mentions_include_blocks_that_a_module_does_not_keep() {
    let (loader, tree) = load();
    let sources = &loader.reader.sources;
    let mentions = Mentions::of(sources, tree.root());

    let attributes = mentions.to("agent.a").iter().map(|mention| mention.attribute.as_deref());
    assert_eq!(attributes.collect::<Vec<_>>(), [Some("token"), Some("host")]);
    assert_eq!(sources.text(mentions.to("agent.b")[0].span), "resource.agent.b");
}
