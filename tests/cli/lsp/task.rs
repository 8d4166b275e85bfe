//! The VS Code task in the manual.

use serde_json::Value;

use crate::support::{Project, order, repository_root, scripts, text};

#[test]
fn the_problem_matcher_reads_every_finding_and_nothing_else() {
    let page = std::fs::read_to_string(repository_root().join("docs/editors.md")).unwrap();
    let tasks: Value =
        serde_json::from_str(page.split("```json").nth(1).unwrap().split("```").next().unwrap())
            .unwrap();
    let (task, matcher) = (&tasks["tasks"][0], &tasks["tasks"][0]["problemMatcher"]);
    let main = scripts(&["a"])
        + "variable \"v\" {}\nmodule \"empty\" { source = \"./empty\" }\n"
        + &order("error", r#"["coder_script.a"]"#, r#"["x:1:2: note[y] z"]"#)
        + &order("warning", r#"["coder_script.a"]"#, r#"["module.empty"]"#)
        + &order("note", r#"["coder_script.a"]"#, "var.v");
    let project = Project::empty().file("my café/main.tf", main).file("my café/empty/main.tf", "");
    let arguments: Vec<_> = task["args"].as_array().unwrap().iter().map(text).collect();
    let output = project.run(&arguments).stdout;

    let pattern = regex::Regex::new(text(&matcher["pattern"]["regexp"])).unwrap();
    let matched = output.lines().filter_map(|line| pattern.captures(line)).map(|groups| {
        let fields = ["file", "line", "column", "severity", "code", "message"];
        fields.map(|field| groups[matcher["pattern"][field].as_u64().unwrap() as usize].to_owned())
    });
    let findings = project.check(&[]).diagnostics();
    let expected = findings.iter().map(|found| {
        let start = &found["start"];
        [
            &found["file"],
            &start["line"],
            &start["column"],
            &found["severity"],
            &found["code"],
            &found["message"],
        ]
        .map(|field| field.as_str().map_or_else(|| field.to_string(), str::to_owned))
    });
    assert_eq!(matched.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    assert_eq!(
        findings.iter().map(|found| text(&found["severity"])).collect::<Vec<_>>(),
        ["error", "warning", "note"]
    );
}
