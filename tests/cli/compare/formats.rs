//! Text and Markdown. That Mermaid takes the picture is shown by `tests/e2e/pictures.sh`.

use super::*;

fn shown(project: &Project, format: &str) -> String {
    project.run(&["compare", "old", "new", "--format", format]).stdout
}

#[test]
fn every_kind_of_change_reads_well() {
    let old = template(&["b a", "c b", "d c"]) + &script("gone", "") + &script("late", "");
    let new = template(&["d c"])
        + DOCKER
        + &waits("c", "b", COMPLETION)
        + &script("late", "run_on_stop = true")
        + &script("docker", "count = data.coder_parameter.docker.value ? 0 : 1")
        + &waits("d", "docker", "")
        + "module \"corp\" {\nsource = \"git::https://example.com/corp.git\"\n}\n";
    let project = both(&old, &new);

    insta::assert_snapshot!("text", shown(&project, "text"));
    insta::assert_snapshot!("markdown", shown(&project, "markdown"));
}

#[test]
fn no_change_takes_one_sentence() {
    let project = both(&template(&["b a"]), &template(&["b a"]));

    assert_eq!(shown(&project, "text"), "Compared 1 template with old: the order is the same.\n");
    assert_eq!(shown(&project, "markdown").lines().count(), 3);
}

#[test]
fn users_text_stays_text() {
    let key = r#"x`` <img src=x> @all\n```\n::error::\u001b[31m ##[y"#;
    let new = AGENT.to_owned() + &script("s", &format!("for_each = toset([\"{key}\"])"));
    let project = both(&scripts(&["a"]), &(new + &script("a", "") + &waits("s", "a", "")));

    for format in ["text", "markdown"] {
        let output = shown(&project, format);
        assert!(!output.contains('\u{1b}') && !output.contains("##["), "{output}");
        assert!(!output.lines().any(|line| line.starts_with("::")), "{output}");
    }

    // A code span is fenced by more backticks than it holds, and the picture has none.
    let markdown = shown(&project, "markdown");
    assert!(markdown.contains("```` coder_script.s[\"x`` <img src=x> @all"), "{markdown}");
    let picture = markdown.split("```mermaid\n").nth(1).unwrap();
    assert_eq!((picture.matches('`').count(), picture.contains('<')), (3, false), "{picture}");
}

#[test]
fn a_large_change_still_fits_in_a_comment() {
    let many = scripts(&["a"]) + &script(&"long".repeat(60), "count = 400");
    let mut project = Project::empty();
    for number in 0..12 {
        project = project
            .file(&format!("old/{number}/main.tf"), scripts(&["a"]))
            .file(&format!("new/{number}/main.tf"), &many);
    }

    let markdown = shown(&project, "markdown");
    assert!(markdown.len() < 65_536, "{}", markdown.len());
    assert!(markdown.contains("And 375 more changes.") && markdown.contains("no room for"));
}
