//! Starts that the validation of another parameter or variable rules out.

use serde_json::json;

use super::{broken_if, checkbox, edge_if, error_when, found, options, parameter};
use crate::support::{Project, scripts};

/// Two checkboxes, and a parameter that has no valid value if `forbidden` holds.
fn guarded(ide: bool, forbidden: &str) -> String {
    let validation = format!("validation {{\nregex = ({forbidden}) ? \"[^\\\\s\\\\S]\" : \"\"\n}}");
    checkbox("ide", ide)
        + &checkbox("git", true)
        + &parameter("guard", &format!("default = \"ok\"\n{validation}"))
}

#[test]
fn a_start_that_leaves_a_parameter_no_value_is_skipped() {
    let inputs = guarded(false, "local.ide && !local.git");
    assert_eq!(found(&broken_if("local.ide && !local.git", &inputs), &[]), json!([]));

    let bounds = "type = \"number\"\nvalidation {\nmin = local.git ? 1 : 5\nmax = 4\n}";
    let inputs = checkbox("git", true) + &parameter("size", bounds);
    assert_eq!(found(&broken_if("!local.git", &inputs), &[]), json!([]));
}

#[test]
fn a_fault_is_found_with_the_values_that_get_it_past_the_validation() {
    let inputs = guarded(true, "local.ide && !local.git");
    assert_eq!(
        found(&broken_if("!local.git", &inputs), &[]),
        error_when(json!({ "git": "false", "ide": "false" }))
    );

    let sizes = "default = \"s\"\ndynamic \"option\" {\nfor_each = local.gpu ? [\"xl\"] : [\"s\"]\n\
                 content { value = option.value }\n}";
    let inputs = checkbox("gpu", false) + &parameter("size", sizes);
    assert_eq!(
        found(&broken_if("local.gpu", &inputs), &[]),
        error_when(json!({ "gpu": "true", "size": "xl" }))
    );
}

#[test]
fn rules_do_not_meet_in_a_start_that_is_ruled_out() {
    let template = |forbidden: &str| {
        let edges = edge_if("local.ide", "a", "b") + &edge_if("!local.git", "b", "a");
        let inputs = guarded(false, forbidden) + &checkbox("expert", false);
        Project::with(inputs + &scripts(&["a", "b"]) + &edges)
    };

    assert_eq!(found(&template("local.ide && !local.git"), &[]), json!([]));
    assert_eq!(
        found(&template("local.ide && !local.git && !local.expert"), &[]),
        error_when(json!({ "expert": "true", "git": "false", "ide": "true" }))
    );
}

#[test]
fn a_cycle_is_found_if_only_a_larger_one_around_it_is_ruled_out() {
    let edges = edge_if("local.ide", "a", "c")
        + &edge_if("true", "c", "b")
        + &edge_if("true", "a", "b")
        + &edge_if("!local.git", "b", "a");

    for (ide, forbidden, when) in [
        (false, "false", json!({ "git": "false" })),
        (false, "local.ide && !local.git", json!({ "git": "false" })),
        (true, "local.ide && !local.git", json!({ "git": "false", "ide": "false" })),
    ] {
        let project = Project::with(guarded(ide, forbidden) + &scripts(&["a", "b", "c"]) + &edges);
        assert_eq!(found(&project, &[]), error_when(when), "{ide}, {forbidden}");
    }
}

#[test]
fn a_conflict_is_found_if_only_the_nearest_start_that_has_it_is_ruled_out() {
    let completion = edge_if("local.ide || local.expert", "a", "b")
        .replace("\"a_b\"", "\"completion\"")
        .replace("rule {", "rule {\nrequires = \"completion\"");
    let edges = completion + &edge_if("!local.git", "a", "b");
    let inputs = guarded(false, "local.ide && !local.git") + &checkbox("expert", false);

    assert_eq!(
        found(&Project::with(inputs + &scripts(&["a", "b"]) + &edges), &[]),
        error_when(json!({ "expert": "true", "git": "false" }))
    );
}

#[test]
fn a_variables_validation_may_read_another_variable() {
    let variables = "variable \"ide\" {\ntype = bool\ndefault = true\n}\n\
                     variable \"git\" {\ntype = bool\ndefault = true\n\
                     validation { condition = var.git || !var.ide }\n}\n";

    assert_eq!(found(&broken_if("var.ide && !var.git", variables), &[]), json!([]));
    assert_eq!(
        found(&broken_if("!var.git", variables), &[]),
        json!([["warning", { "parameters": {}, "variables": { "git": "false", "ide": "false" } }]])
    );
}

#[test]
fn a_preset_with_a_value_that_is_not_offered_has_no_prebuild() {
    let template = |size: &str| {
        let preset = format!(
            "data \"coder_workspace_preset\" \"p\" {{\nparameters = {{ size = \"{size}\" }}\n\
             prebuilds {{ instances = 1 }}\n}}\n"
        );
        let size = parameter("size", &format!("default = \"s\"\n{}", options(&["s", "m"])));
        broken_if("data.coder_workspace.me.is_prebuild", &(size + &preset))
    };

    assert_eq!(template("m").check(&[]).codes(), ["error[unknown-selector]"]);
    assert_eq!(template("retired").check(&[]).codes(), [""; 0]);
}
