//! `dot`, `mermaid` and `svg`. That Graphviz and Mermaid take them is shown by
//! `tests/e2e/pictures.sh`.

use proptest::prelude::*;

use super::*;

fn picture(project: &Project, format: &str) -> String {
    project.run(&["graph", "--format", format]).stdout
}

#[test]
fn the_picture_in_the_docs_is_current() {
    let committed =
        std::fs::read_to_string(repository_root().join("docs/images/ordered.svg")).unwrap();
    assert!(
        example(&["graph", "--format", "svg", "examples/ordered"]).stdout
            == committed.replace("\r\n", "\n"),
        "run `orderlint graph --format svg examples/ordered > docs/images/ordered.svg`"
    );
}

#[test]
fn modules_kinds_of_edge_cycles_and_unknowns_are_marked() {
    let rules = [
        waits("a", "b", ""),
        waits("b", "a", ""),
        waits("db", "module.git module.corp", COMPLETION),
    ]
    .concat();
    let units =
        unit("db", "", true) + &unit("app", "db", true) + &script("some", "count = var.unset");
    let project =
        Project::with(scripts(&["a", "b"]) + &units + OPAQUE + UNKNOWN + &call("git", "") + &rules)
            .file("git/main.tf", module(&["clone"]));
    insta::assert_snapshot!("dot", picture(&project, "dot"));
    insta::assert_snapshot!("mermaid", picture(&project, "mermaid"));
    let svg = picture(&project, "svg");
    for part in [
        "arrow success cycle",
        "arrow completion",
        "arrow sync",
        "node opaque",
        ">module.git<",
        ">may not exist<",
    ] {
        assert_has(&svg, part);
    }
}

#[test]
fn only_an_edge_that_adds_nothing_to_its_rule_is_left_out() {
    let arrows = |rules: &[String]| {
        picture(&Project::with(scripts(&["a", "b", "c"]) + &rules.concat()), "dot")
            .matches("->")
            .count()
    };
    assert_eq!(arrows(&[waits("b", "a", ""), waits("c", "a b", "")]), 2);
    assert_eq!(arrows(&[waits("b", "a", COMPLETION), waits("c", "a b", "")]), 3);
    assert_eq!(arrows(&[waits("b", "a", ""), waits("c", "a", ""), waits("c", "b", "")]), 3);
}

#[test]
fn a_dense_rule_goes_through_a_junction() {
    let names: Vec<String> = (0..120).map(|index| format!("s{index}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let project =
        Project::with(scripts(&names) + &waits(&names[..60].join(" "), &names[60..].join(" "), ""));
    assert_eq!(picture(&project, "dot").matches("->").count(), 120);
}

#[test]
fn a_ring_of_thousands_is_drawn() {
    let rule = r#"data "coder_script_order" "ring" {
      count = 5000
      rule {
        run   = ["coder_script.s[${count.index}]"]
        after = ["coder_script.s[${(count.index + 1) % 5000}]"]
      }
    }"#;
    let project = Project::with(AGENT.to_owned() + &script("s", "count = 5000") + rule);
    assert_eq!(picture(&project, "svg").matches("class=\"node fault\"").count(), 5000);
    assert_has(&project.run(&["graph", "--format", "mermaid"]).stderr, "maxEdges");
}

/// The left, top, right and bottom of the first rectangle on each line that starts so. Frames share
/// no coordinates.
fn rectangles(frame: &str, start: &str) -> Vec<[f64; 4]> {
    let rectangle = |line: &str| {
        let rect = &line[line.find("<rect").unwrap()..];
        let [x, y, width, height] = [" x=\"", " y=\"", " width=\"", " height=\""].map(|name| {
            rect.split(name).nth(1).unwrap().split('"').next().unwrap().parse::<f64>().unwrap()
        });
        [x, y, x + width, y + height]
    };
    frame.lines().filter(|line| line.starts_with(start)).map(rectangle).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn boxes_never_overlap_and_a_group_holds_only_its_own(
        pairs in prop::collection::btree_set((0..11_usize, 0..11_usize), 0..20),
    ) {
        let name = |index: usize| if index < 8 { format!("s{index}") } else { format!("module.m{index}") };
        let mut main = scripts(&["s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"]);
        main.extend((8..11).map(|index| call(&format!("m{index}"), "").replace(&format!("./m{index}"), "./m")));
        main.extend(pairs.iter().filter(|(a, b)| a != b).map(|&(run, after)| waits(&name(run), &name(after), "")));
        let svg = picture(&Project::with(main).file("m/main.tf", module(&["x", "y"]) + &waits("y", "x", "")), "svg");
        prop_assert_eq!(svg.matches("class=\"node ").count(), 14);
        let meet = |a: &[f64; 4], b: &[f64; 4]| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
        let holds = |a: &[f64; 4], b: &[f64; 4]| a[0] < b[0] && b[2] < a[2] && a[1] < b[1] && b[3] < a[3];
        for frame in svg.split("class=\"frame\"") {
            let (nodes, groups) = (rectangles(frame, "<g class=\"node "), rectangles(frame, "<rect class=\"module\""));
            for boxes in [&nodes, &groups] {
                prop_assert!(boxes.iter().all(|one| boxes.iter().filter(|other| meet(one, other)).count() == 1));
            }
            for group in &groups {
                prop_assert_eq!(nodes.iter().filter(|node| meet(group, node)).count(), 2);
                prop_assert_eq!(nodes.iter().filter(|node| holds(group, node)).count(), 2);
            }
        }
    }
}
