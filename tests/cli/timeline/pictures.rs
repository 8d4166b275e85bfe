//! The bars, in a terminal and as SVG. That the SVG is well formed, whatever the names, is shown by
//! `tests/e2e/pictures.sh`.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::*;

#[test]
fn thirty_scripts_with_long_addresses_fit_the_terminal() {
    let call = r#"
        module "development_environment_toolchains" {
          for_each = toset([for index in range(30) : "言語-runtime-with-a-very-long-name-number-${index}"])
          source   = "./m"
          agent_id = coder_agent.main.id
          name     = each.key
        }
    "#;
    let inner = script("install", "agent_id = var.agent_id\ndisplay_name = var.name");
    let project = Project::with(AGENT.to_owned() + call)
        .file("m/main.tf", "variable \"agent_id\" {}\nvariable \"name\" {}\n".to_owned() + &inner);
    let rows = record((0..30).map(|index| {
        ok(&format!("言語-runtime-with-a-very-long-name-number-{index}"), 0, 10 * index)
    }));

    let output = timeline(&project, &rows, &[]).stdout;
    let picture = Vec::from_iter(output.split("\n\n").last().unwrap().lines());
    let headings = BTreeSet::from_iter(picture.iter().filter(|line| line.contains("module.")));
    assert_eq!((headings.len(), picture.len()), (30, 62), "{output}");
    assert!(picture.iter().all(|line| line.width() <= 80), "{output}");
}

#[test]
fn the_records_text_stays_text() {
    let name = "\u{1b}[31m<b>&\n##[error]\u{202e}";
    let rows = record([with(row(name, 0, 1, name), "workspace_agent_name", name)]);

    for format in ["text", "svg"] {
        let output = timeline(&Project::with(template("a")), &rows, &["--format", format]);
        assert!(format == "text" || !output.stdout.contains("<b>"));
        let all = output.stdout + &output.stderr;
        assert!(!all.contains(['\u{1b}', '\u{202e}']) && !all.contains("##["), "{all}");
    }
}

#[test]
fn a_display_name_that_is_a_secret_is_not_shown() {
    let secret = "variable \"name\" {\n  sensitive = true\n  default = \"hunter2-hunter2\"\n}\n";
    let project = Project::with(template("a") + secret + &script("b", "display_name = var.name"));
    let rows = record([ok("a", 0, 1), ok("hunter2-hunter2", 0, 2)]);

    for format in ["text", "json", "svg"] {
        let output = timeline(&project, &rows, &["--format", format]);
        let all = output.stdout + &output.stderr;
        assert_has(&all, "has a display name that is not known");
        assert!(!all.contains("hunter2"), "{all}");
    }
}
