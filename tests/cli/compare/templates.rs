//! Templates that are added, removed and moved.

use std::fs;

use super::revisions::{commit, since_head};
use super::*;

fn statuses(output: &Output) -> Vec<String> {
    let spell =
        |template: &Value| ["template", "status", "from"].map(|key| text(&template[key])).join(" ");
    let templates = output.json()["templates"].as_array().unwrap().clone();
    templates.iter().map(|template| spell(template).trim().to_owned()).collect()
}

fn repository() -> Project {
    let other = "# A template of another kind.\nlocals {\none = 1\ntwo = 2\nthree = 3\n}\n";
    let project = Project::empty()
        .file("web/main.tf", template(&["b a"]))
        .file("api/main.tf", scripts(&["api"]) + other);
    commit(project)
}

#[test]
fn an_added_template_adds_its_scripts_and_waits() {
    let project = repository().file("new/main.tf", scripts(&["x", "y"]) + &waits("y", "x", ""));

    let output = since_head(&project, &[]);
    assert_eq!(statuses(&output), ["api kept", "new added", "web kept"]);
    assert_eq!(changes(&output), ["wait-added y x", "script-added x", "script-added y"]);
}

#[test]
fn a_removed_template_takes_its_scripts_along_and_can_still_be_named() {
    let project = repository();
    fs::remove_dir_all(project.path("api")).unwrap();

    assert_eq!(statuses(&since_head(&project, &[])), ["api removed", "web kept"]);
    assert_eq!(changes(&since_head(&project, &["api"])), ["script-removed api"]);
}

#[test]
fn a_moved_template_is_compared_with_what_it_was() {
    let project = repository();
    fs::rename(project.path("web"), project.path("site")).unwrap();

    let output = since_head(&project, &["--exit-code"]);
    assert_eq!(statuses(&output), ["api kept", "site moved web"]);
    assert_eq!((changes(&output), output.status), (vec![], 0));

    let project = project.file("site/main.tf", template(&["b c"]));
    let output = since_head(&project, &["site"]);
    assert_eq!(statuses(&output), ["site moved web"]);
    assert_eq!(changes(&output), ["wait-removed b a", "wait-added b c"]);
}

#[test]
fn a_file_selects_its_template() {
    assert_eq!(statuses(&since_head(&repository(), &["web/main.tf"])), ["web kept"]);
}

#[test]
fn a_folder_to_compare_with_is_no_part_of_the_new_side() {
    let project = Project::empty()
        .file("web/main.tf", template(&[]))
        .file("before/web/main.tf", template(&["b a"]));

    let output = project.run(&["compare", "before", "--format", "json"]);
    assert_eq!(statuses(&output), ["web kept"]);
    assert_eq!(changes(&output), ["wait-removed b a"]);
}
