//! The checks of every template, where a block reads more values than can be combined.

use serde_json::json;

use super::{checkbox, error_when, found, options, parameter};
use crate::support::{AGENT, Project, script};

/// A script that reads 40 boxes, and fails to render if `condition` holds.
fn failing_if(condition: &str, more: &str) -> Project {
    let boxes: String = (0..40).map(|index| checkbox(&format!("p{index}"), index == 7)).collect();
    let read: String = (0..40).map(|index| format!("${{local.p{index}}} ")).collect();
    let text = format!("script = \"echo {read}${{({condition}) ? {{}}.a : 1}}\"");
    Project::with(boxes + AGENT + more + &script("a", &text))
}

#[test]
fn a_fault_behind_any_two_boxes_is_found_with_those_alone() {
    let cases = [
        ("local.p3 && local.p38", json!({ "p3": "true", "p38": "true" })),
        ("local.p3 && !local.p35", json!({ "p3": "true" })),
        ("!local.p7 && !local.p6", json!({ "p7": "false" })),
    ];
    for (condition, values) in cases {
        assert_eq!(found(&failing_if(condition, ""), &[]), error_when(values), "{condition}");
    }
}

#[test]
fn each_option_and_each_preset_is_tried() {
    let ide = parameter("ide", &format!("default = \"a\"\n{}", options(&["a", "b", "c", "d"])));
    assert_eq!(
        found(&failing_if(r#"local.ide == "d""#, &ide), &[]),
        error_when(json!({ "ide": "d" }))
    );

    let preset = "data \"coder_workspace_preset\" \"x\" {\nname = \"x\"\n\
                  parameters = { p0 = true, p15 = true, p16 = true }\n}\n";
    let condition = "local.p0 && local.p15 && local.p16 && !local.p1";
    let values = json!({ "p0": "true", "p15": "true", "p16": "true" });
    assert_eq!(found(&failing_if(condition, preset), &[]), error_when(values));
}

#[test]
fn the_number_of_builds_grows_with_the_logarithm_of_the_boxes_and_the_rest_is_no_note() {
    let output = failing_if("false", "").check(&["--verbose"]);
    assert_eq!(output.codes(), [""; 0]);
    assert_eq!(output.stderr.matches("trying the build").count(), 13, "{}", output.stderr);
}

#[test]
fn all_options_of_a_multi_select_are_tried_together() {
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let form = "type = \"list(string)\"\nform_type = \"multi-select\"\ndefault = \"[]\"";
    let ides = parameter("ides", &format!("{form}\n{}", options(&names)));
    let project = failing_if("length(jsondecode(local.ides)) > 5", &ides);
    assert_eq!(found(&project, &[]), error_when(json!({ "ides": json!(names).to_string() })));
}

#[test]
fn a_template_that_was_only_sampled_is_counted() {
    let project = failing_if("false", "");
    assert!(project.run(&[]).stdout.contains("only a sample of the starts of 1 template"));
    let sampled = &project.check(&[]).json()["sampled"];
    assert_eq!(sampled[0]["parameters"].as_array().map(Vec::len), Some(40), "{sampled}");

    assert_eq!(project.check(&["--no-explore"]).json()["sampled"], json!([]));

    let computed = script("a", "script = local.n * 2 > 999 ? \"a\" : \"b\"");
    let project =
        Project::with(parameter("n", "type = \"number\"\ndefault = 1") + AGENT + &computed);
    assert_eq!(project.check(&[]).json()["sampled"][0]["parameters"], json!(["n"]));
}

#[test]
fn a_limit_that_only_a_check_of_every_template_meets_is_counted() {
    let app = "resource \"coder_app\" \"a\" {\nagent_id = coder_agent.main.id\nslug = \"a\"\n\
               url = indent(local.long ? 999999999 : 0, \"a\\nb\")\n}\n";
    let project = Project::with(checkbox("long", false) + AGENT + app);

    let output = project.check(&[]);
    assert_eq!(output.codes(), [""; 0]);
    let unread = &output.json()["unread"];
    assert!(unread[0]["cause"].to_string().contains("larger than"), "{unread}");
    assert_eq!(project.check(&["--param", "long=false"]).json()["unread"], json!([]));
}

#[test]
fn a_prebuild_is_tried() {
    let preset = "data \"coder_workspace\" \"me\" {}\ndata \"coder_workspace_preset\" \"x\" {\n\
                  name = \"x\"\nparameters = { p1 = true, p2 = true }\nprebuilds {\ninstances = 1\n}\n}\n";
    let project = failing_if("data.coder_workspace.me.is_prebuild && local.p2", preset);
    let when = json!({ "build": "prebuild", "parameters": { "p2": "true" }, "variables": {} });
    assert_eq!(found(&project, &[]), json!([["error", when]]));
}
