//! Scripts that are the same at another address.

use super::*;

/// A script `name` between `a` and `c`.
fn between_others(name: &str, extra: &str) -> String {
    scripts(&["a", "c"]) + &script(name, extra) + &waits(name, "a", "") + &waits("c", name, "")
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}\n")
}

const MAKE: &str = "script = \"make\"";

#[test]
fn a_script_with_unchanged_text_keeps_its_waits() {
    let (old, new) = (between_others("b", MAKE), between_others("build", MAKE));
    assert_eq!(between(&old, &new), ["script-renamed build"]);
    assert_eq!(compare(&both(&old, &new)).json()["changes"][0]["from"], "coder_script.b");

    let changed =
        new.replace(&waits("c", "build", ""), "").replace(MAKE, &format!("{MAKE}\ntimeout = 5"));
    let expected = ["wait-removed c build", "script-changed build", "script-renamed build"];
    assert_eq!(between(&old, &changed), expected);
}

#[test]
fn other_text_or_text_that_several_share_is_no_rename() {
    let old = scripts(&[]) + &script("b", MAKE);
    let other = scripts(&[]) + &script("x", "script = \"npm ci\"");
    assert_eq!(between(&old, &other), ["script-removed b", "script-added x"]);

    let twins = scripts(&[]) + &script("x", MAKE) + &script("y", MAKE);
    assert_eq!(between(&old, &twins), ["script-removed b", "script-added x", "script-added y"]);
}

#[test]
fn moved_blocks_are_followed_along_chains_and_to_keys() {
    let chain =
        moved("coder_script.b", "coder_script.x") + &moved("coder_script.x", "coder_script.y");
    let new = between_others("y", "count = 2") + &chain;
    assert_eq!(
        between(&between_others("b", "count = 2"), &new),
        ["script-renamed y[0]", "script-renamed y[1]"]
    );

    let new = between_others("b", "for_each = toset([\"api\", \"web\"])")
        + &moved("coder_script.b[0]", "coder_script.b[\"web\"]")
        + &moved("coder_script.b[1]", "coder_script.b[\"api\"]");
    let output = compare(&both(&between_others("b", "count = 2"), &new));
    assert_eq!(changes(&output), ["script-renamed b[\"api\"]", "script-renamed b[\"web\"]"]);
    assert_eq!(output.json()["changes"][0]["from"], "coder_script.b[1]");
}

#[test]
fn a_script_that_gains_an_index_is_lost_only_where_it_has_no_instance() {
    let old = between_others("b", "");
    assert_eq!(between(&old, &between_others("b", "count = 1")), ["script-renamed b[0]"]);
    assert_eq!(between(&between_others("b", "for_each = { x = 1 }"), &old), ["script-renamed b"]);

    let optional =
        between_others("b", "count = data.coder_parameter.docker.value ? 1 : 0") + DOCKER;
    let output = compare(&both(&old, &optional));
    let expected =
        ["wait-removed c a", "wait-removed c b[0]", "script-removed b", "script-renamed b[0]"];
    assert_eq!(changes(&output), expected);
    assert_eq!(output.json()["changes"][2]["when"]["parameters"], json!({"docker": "false"}));
}

#[test]
fn a_script_may_move_into_a_module_and_a_module_be_renamed() {
    let call = |name: &str, source: &str| {
        let module = format!("module.{name}");
        format!("module \"{name}\" {{\nsource = \"{source}\"\nagent_id = coder_agent.main.id\n}}\n")
            + &scripts(&["a", "c"])
            + &waits(&module, "a", "")
            + &waits("c", &module, "")
    };
    let inner = "variable \"agent_id\" {}\n".to_owned()
        + &script("b", &format!("agent_id = var.agent_id\n{MAKE}"));
    let project = both(&between_others("b", MAKE), &call("m", "../m")).file("m/main.tf", inner);
    assert_eq!(changes(&compare(&project)), ["script-renamed module.m.b"]);

    let unseen = "example.com/acme/kit/coder";
    let output = compare(&both(&call("m", unseen), &call("kit", unseen)));
    assert_eq!(changes(&output), ["script-renamed module.kit"]);
}
