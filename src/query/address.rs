//! The parts of an address as text, such as `module.a["x"].coder_script.b[0]`.

use crate::terraform::{NodeId, Tree};

/// The block and the key of each step, such as `module.a` and `["x"]`. Without a key, that is empty.
pub(super) fn steps(mut address: &str) -> Vec<[&str; 2]> {
    let mut steps = Vec::new();
    while !address.is_empty() {
        let (block, rest) = address.split_at(top_block(address).len());
        let (key, rest) = rest.split_at(key_length(rest).unwrap_or(0));
        steps.push([block, key]);
        address = rest.strip_prefix('.').unwrap_or_default();
    }
    steps
}

/// The script block, module call or agent of the template itself that an address starts with.
pub(super) fn top_block(address: &str) -> &str {
    let end = address.match_indices(['.', '[']).nth(1);
    end.map_or(address, |(at, _)| &address[..at])
}

pub(super) fn keyless(address: &str) -> String {
    steps(address).iter().map(|[block, _]| *block).collect::<Vec<_>>().join(".")
}

/// How far the key goes that `text` starts with, its brackets included. A user's shell may have taken
/// its quotes away.
pub(super) fn key_length(text: &str) -> Option<usize> {
    let Some(quoted) = text.strip_prefix("[\"") else {
        return text
            .strip_prefix('[')?
            .find("].")
            .map(|at| at + 2)
            .or_else(|| Some(text.rfind(']')? + 1));
    };

    let mut is_escaped = false;
    for (at, character) in quoted.char_indices() {
        if character == '"' && !is_escaped {
            return quoted[at + 1..].starts_with(']').then_some(at + "[\"\"]".len());
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

/// The address of a module call without keys, such as `module.a.module.b`.
pub(super) fn of_module(tree: &Tree, node: NodeId) -> String {
    Vec::from_iter(tree.calls_to(node).iter().map(|call| &*call.address)).join(".")
}

#[test]
fn a_key_may_hold_anything() {
    let address = r#"module.a["x\"].y"].coder_script.b[0]"#;
    assert_eq!(steps(address), [["module.a", r#"["x\"].y"]"#], ["coder_script.b", "[0]"]]);
    assert_eq!(keyless(address), "module.a.coder_script.b");
}
