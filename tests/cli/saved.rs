//! The examples, written again as people's editors save them.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, repository_root};

const FILES: [&str; 3] = ["broken/main.tf", "ordered/main.tf", "ordered/modules/git/main.tf"];
const BOM: &str = "\u{feff}";

fn examples(folder: &str, save: impl Fn(String) -> Vec<u8>) -> Project {
    FILES.iter().fold(Project::empty().git("."), |project, name| {
        let text = fs::read_to_string(repository_root().join("examples").join(name)).unwrap();
        project.file(&format!("{folder}/{name}"), save(text.replace("\r\n", "\n")))
    })
}

/// All that the way of saving must not change: the findings but for their columns, the counts and
/// the graph. Carriage returns do change a script, and have a test of their own.
fn result(project: &Project, folder: &str) -> Value {
    let report = project.check(&["--allow", "script-syntax", folder]);
    let findings = report.diagnostics();
    let findings = findings
        .iter()
        .map(|found| json!([found["message"], found["when"], found["start"]["line"]]));
    let graph = project.run(&["graph", "--format", "json", &format!("{folder}/ordered")]);
    let graph: Value =
        serde_json::from_str(&graph.stdout.replace(&format!("{folder}/"), "")).unwrap();
    json!([report.codes(), findings.collect::<Vec<_>>(), report.json()["summary"], graph])
}

fn clean() -> Value {
    let clean = result(&examples("clean", String::into_bytes), "clean");
    assert_eq!(
        clean[0],
        json!(["error[unknown-selector]", "error[cycle]", "error[unknown-instance]"])
    );
    assert_eq!(clean[3]["sync_dependencies"].as_array().unwrap().len(), 1);
    clean
}

#[test]
fn line_ends_marks_and_tabs_change_nothing() {
    type Save = fn(String) -> String;
    let ways: [(&str, Save); 6] = [
        ("Windows line ends", |text| text.replace('\n', "\r\n")),
        ("mixed line ends", |text| text.replace("}\n", "}\r\n")),
        ("a byte order mark", |text| BOM.to_owned() + &text),
        ("tabs", |text| text.replace("  ", "\t")),
        ("no final newline", |text| text.trim_end().into()),
        ("all at once", |text| {
            BOM.to_owned() + &text.trim_end().replace('\n', "\r\n").replace("  ", "\t")
        }),
    ];
    let clean = clean();
    for (name, save) in ways {
        assert_eq!(result(&examples("saved", |text| save(text).into()), "saved"), clean, "{name}");
    }
}

#[test]
fn windows_line_ends_in_a_script_are_named() {
    let project = examples("saved", |text| text.replace('\n', "\r\n").into());
    let output = project.run(&["--format", "concise", "saved/ordered"]);
    assert!(
        output.stdout.contains("[script-syntax] script text has Windows line ends"),
        "{}",
        output.stdout
    );
}

#[test]
fn accents_and_spaces_in_paths_change_nothing() {
    let clean = clean();
    for folder in ["My Templates (copy)", "modèles d'équipe", "mode\u{300}les", "模板 [1]"] {
        assert_eq!(result(&examples(folder, String::into_bytes), folder), clean, "{folder}");
    }
}

#[test]
fn a_comment_in_a_legacy_encoding_changes_nothing() {
    let project =
        examples("saved", |text| [text.as_bytes(), b"# Cr\xe9\xe9 par l'\xe9quipe\n"].concat());
    assert_eq!(result(&project, "saved"), clean());
}

#[test]
fn what_terraform_cannot_read_either_gets_its_cause() {
    type Save = fn(String) -> Vec<u8>;
    let ways: [(&str, Save); 6] = [
        ("UTF-16", |text| {
            (BOM.to_owned() + &text).encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        ("UTF-16", |text| {
            (BOM.to_owned() + &text).encode_utf16().flat_map(u16::to_be_bytes).collect()
        }),
        ("UTF-8", |text| [text.as_bytes(), b"locals { a = \"caf\xe9\" }\n"].concat()),
        ("carriage return", |text| {
            text[text.find("terraform").unwrap()..].replace('\n', "\r").into()
        }),
        ("no-break space", |text| text.replace(" = ", "\u{a0}= ").into()),
        ("curly quote", |text| text.replace("\"linux\"", "\u{201c}linux\u{201d}").into()),
    ];
    for (cause, save) in ways {
        let output = examples("saved", save).check(&["saved/broken"]);
        assert_eq!((output.status, &*output.codes()[0]), (1, "error[syntax-error]"), "{cause}");
        assert!(output.stdout.contains(cause), "{cause}: {}", output.stdout);
    }
}

#[test]
fn a_comment_that_swallows_the_file_is_pointed_out() {
    let output = examples("saved", |text| text.replace('\n', "\r").into()).check(&["saved/broken"]);
    assert_eq!(output.codes(), ["warning[syntax-error]"]);
    assert!(output.stdout.contains("carriage return"), "{}", output.stdout);
}
