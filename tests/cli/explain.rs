//! `orderlint explain`, the examples in its texts, and the page that is generated from them.

use std::fs;

use crate::support::{Project, repository_root};

const PRELUDE: &str = include_str!("../../testdata/explain/prelude.tf");

struct Explained {
    code: String,
    level: String,
    markdown: String,
}

fn explanations() -> Vec<Explained> {
    let folder = repository_root().join("src/diagnostic/explanations");
    let list = Project::empty().run(&["explain"]).stdout;
    let rows = list.lines().take_while(|row| !row.is_empty()).map(|row| {
        let mut words = row.split_whitespace().map(String::from);
        let (code, level) = (words.next().unwrap(), words.next().unwrap());
        let markdown = fs::read_to_string(folder.join(format!("{code}.md"))).unwrap();
        Explained { code, level, markdown }
    });
    let all: Vec<_> = rows.collect();
    assert_eq!(all.len(), fs::read_dir(folder).unwrap().count());
    all
}

impl Explained {
    fn summary(&self) -> &str {
        self.markdown.lines().next().unwrap()
    }

    /// The example, without the lines of its diffs that start with `dropped`.
    fn example(&self, dropped: char) -> Project {
        let mut project = Project::empty().file("prelude.tf", PRELUDE);
        for block in self.markdown.split("```").skip(1).step_by(2) {
            let (language, text) = block.split_once('\n').unwrap();
            let lines: Vec<&str> = match language {
                "diff" => text
                    .lines()
                    .filter(|line| !line.starts_with(dropped))
                    .map(|line| line.get(1..).unwrap_or(""))
                    .collect(),
                _ => text.lines().collect(),
            };
            project = match lines[0].strip_prefix("# ") {
                #[cfg(unix)]
                Some("symbolic links") => {
                    let (name, target) = lines[1].split_once(" -> ").unwrap();
                    project.link(name, target)
                }
                name => project.file(name.unwrap_or("main.tf"), lines.join("\n") + "\n"),
            };
        }
        project
    }
}

#[test]
fn each_example_has_its_fault_alone_and_is_clean_once_corrected() {
    let mut wrong = Vec::new();
    for text in explanations() {
        if cfg!(not(unix)) && text.markdown.contains("# symbolic links") {
            continue;
        }
        let (severity, flags) = match (text.code.as_str(), text.level.as_str()) {
            ("implicit-phase", _) => ("note", &["--advice", "--allow", "no-timeout"][..]),
            (_, "advice") => ("note", &["--advice"][..]),
            ("unused-agent", _) => ("warning", &[][..]),
            ("invalid-state", level) => (level, &["--allow", "draft-syntax"][..]),
            (_, level) => (level, &[][..]),
        };
        let [faulty, corrected] = ['+', '-'].map(|dropped| {
            text.example(dropped).run(&[&["check", "--format", "json"], flags].concat()).codes()
        });
        if faulty != [format!("{severity}[{}]", text.code)] || !corrected.is_empty() {
            wrong.push(format!("{}: {faulty:?}, and once corrected {corrected:?}", text.code));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_text_has_a_summary_a_fix_and_fits_a_terminal() {
    for text in explanations() {
        assert!(
            text.summary().ends_with('.') && text.markdown.lines().nth(1) == Some(""),
            "{}",
            text.code
        );
        let output = Project::empty().run(&["explain", &text.code]);
        assert!(output.status == 0 && output.stdout.contains("\nFix: "), "{}", text.code);
        for line in output.stdout.lines() {
            assert!(
                line.len() <= 80 && !line.contains("```") && !line.contains("**"),
                "{}: {line}",
                text.code
            );
        }
    }
}

#[test]
fn a_text_reads_well_in_a_terminal() {
    insta::assert_snapshot!(Project::empty().run(&["explain", "no-effect"]).stdout);
    let colored = Project::empty().run(&["explain", "no-effect", "--color", "always"]).stdout;
    assert!(colored.contains("\x1b[32m+     after = [\"coder_script.clone\"]\x1b[0m"), "{colored}");
}

#[test]
fn an_unknown_code_gets_the_nearest_name() {
    for arguments in [&["explain", "unkown-selector"][..], &["--allow", "cycle,unkown-selector"]] {
        let output = Project::empty().run(arguments);
        assert_eq!((output.status, output.stdout.as_str()), (2, ""));
        assert!(output.stderr.contains("did you mean `unknown-selector`?"), "{}", output.stderr);
    }
}

#[test]
fn completion_offers_the_codes_and_help_does_not_list_them() {
    let project = Project::empty();
    // `explain`, and both flags with and without `check`.
    for shell in ["bash", "zsh"] {
        assert_eq!(
            project.run(&["completions", shell]).stdout.matches("mixed-phase-module").count(),
            5,
            "{shell}"
        );
    }
    for command in ["check", "explain"] {
        assert!(!project.run(&[command, "--help"]).stdout.contains("mixed-phase-module"));
    }
}

const INTRODUCTION: &str = "\
<!-- Generated from src/diagnostic/explanations by `UPDATE_GENERATED=1 cargo test --test cli explain`. -->

# Codes

`orderlint explain CODE` prints the same texts. `--allow CODE` hides a code, and `--deny CODE` makes it an error.

| Level | Meaning | Exit status |
|---|---|---|
| error | Terraform or Coder refuses the template in a build that a user can ask for, or orderlint cannot read it. | 1 |
| warning | Legal but almost surely a mistake, or an error's fault that rests on an assumption. | 1 with `--strict` |
| note | Something could not be checked. | 0 |
| advice | The workspace could start or stop badly. Shown as a note, and only with `--advice`. | 0 |
";

const EXAMPLES: &str = "\
Each example is a diff from the fault to its fix, and the tests check both sides. A block is `main.tf` unless its first
line names another file. All of them share this agent and these scripts:
";

#[test]
fn the_page_of_codes_is_current() {
    let texts = explanations();
    let mut page = format!("{INTRODUCTION}\n| Code | Level | Fault |\n|---|---|---|\n");
    for text in &texts {
        page += &format!("| [`{0}`](#{0}) | {1} | {2} |\n", text.code, text.level, text.summary());
    }
    page += &format!("\n{EXAMPLES}\n```hcl\n{PRELUDE}```\n");
    for text in &texts {
        page += &format!("\n## {}\n\n*{}*: {}", text.code, text.level, text.markdown);
    }
    let path = repository_root().join("docs/codes.md");
    if std::env::var_os("UPDATE_GENERATED").is_some_and(|value| value == "1") {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/codes.md is stale; run this with UPDATE_GENERATED=1"
    );
}
