//! What the fuzzers run. Each function panics if its input shows a fault of ours.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::check::{self, Report};
use crate::diagnostic::words::is_invisible;
use crate::diagnostic::{Code, Severity};
use crate::fix::{self, Wanted};
use crate::order::Selector;
use crate::report;
use crate::report::text::Palette;
use crate::source::{Sources, Span};
use crate::syntax::{self, Placement};
use crate::workspace::{Levels, Settings, Workspace};

pub use crate::fetch::fuzz::{archives, replies};

const SCRIPTS: &str = r#"
resource "coder_agent" "main" {}
resource "coder_script" "a" {
  agent_id     = coder_agent.main.id
  run_on_start = true
}
resource "coder_script" "b" {
  for_each     = toset(["x", "y"])
  agent_id     = coder_agent.main.id
  run_on_start = true
}
"#;

const INPUTS: &str = r#"
variable "unknown" {}
variable "secret" {
  sensitive = true
  default   = "s3cr3t-value"
}
data "coder_parameter" "p" {
  name    = "p"
  default = "1"
}
locals {
  p  = data.coder_parameter.p.value
  id = coder_agent.main.id
}
"#;

/// An empty repository, so that the only files are the buffers that a fuzzer sets.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join("orderlint-fuzz");
    std::fs::create_dir_all(folder.join(".git")).expect("the temporary folder can be made");
    folder
});

fn assert_whole(sources: &Sources, span: Span) {
    assert!(
        sources.get(span.file).text.get(span.range()).is_some(),
        "{span:?} is not a stretch of its file"
    );
}

fn rule(after: &str) -> String {
    format!(
        "data \"coder_script_order\" \"o\" {{\n  rule {{\n    run = [\"coder_script.a\"]\n    after = {after}\n  }}\n}}\n"
    )
}

/// Checks a template, and holds every span and the human output to what they promise.
fn check(files: &[(&str, &[u8])]) -> (Workspace, Report, String) {
    let mut workspace = Workspace::new(&FOLDER).expect("the temporary folder exists");
    let paths: Vec<PathBuf> =
        files.iter().map(|(name, _)| workspace.directory.join(name)).collect();
    for (path, (_, content)) in paths.iter().zip(files) {
        workspace.loader.set_buffer(path, Some(content.to_vec()));
    }

    let settings =
        Settings { levels: Levels { advises: true, ..Levels::default() }, ..Settings::default() };
    let report = check::run(&workspace, &workspace.select(&paths[..1], &settings), &settings);
    assert_eq!(report.summary.templates, 1);

    for found in report.findings.iter().map(|finding| &finding.diagnostic) {
        let edits = found.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        let spans = found.related.iter().map(|label| label.span).chain(edits).chain([found.span]);
        for span in spans {
            assert_whole(workspace.sources(), span);
        }
    }

    let mut shown = Vec::new();
    report::human::write(&mut shown, &workspace, &report, Palette { is_colored: false }, &[])
        .expect("memory takes any output");
    let shown = String::from_utf8(shown).expect("the output is UTF-8");
    assert!(!shown.contains(|character| character != '\n' && is_invisible(character)), "{shown:?}");
    (workspace, report, shown)
}

/// The bridge to the HCL parser, as a file, an expression and a template.
pub fn syntax(data: &[u8]) {
    let sources = Sources::default();
    let file = sources.add(Path::new("a"), Path::new("a"), data.to_vec());
    let recovered = crate::terraform::parse_configuration(&file);
    assert_eq!(recovered.broken.is_empty(), syntax::parse_file(&file).is_ok());
    for part in &recovered.broken {
        assert_whole(&sources, part.span);
        assert_whole(&sources, part.error.span);
    }

    let start = Placement::Exact(file.span(0..0));
    let attributes = |document: syntax::Document| {
        document.body.attributes.into_iter().map(|attribute| attribute.value).collect()
    };
    let embedded = [syntax::parse_expression, syntax::parse_template]
        .map(|parse| parse(&file.text, start).map(|expr| vec![expr]));
    for parsed in embedded.into_iter().chain([syntax::parse_file(&file).map(attributes)]) {
        let exprs = match parsed {
            Ok(exprs) => exprs,
            Err(error) => {
                assert_whole(&sources, error.span);
                continue;
            }
        };

        for expr in &exprs {
            assert_whole(&sources, expr.span);
            for reference in expr.references() {
                assert_whole(&sources, reference.root_span);
            }
        }
    }
}

pub fn json(data: &[u8]) {
    check(&[("main.tf.json", data), ("scripts.tf", SCRIPTS.as_bytes())]);
}

/// A selector that parses means the same when we spell it ourselves.
pub fn selector(data: &[u8]) {
    let file = Sources::default().add(Path::new("a"), Path::new("a"), data.to_vec());
    let meaning = |text: &str| {
        Selector::parse(text, file.span(0..0))
            .map(|selector| format!("{}{}", selector.address(), selector.key))
    };
    if let Some(address) = meaning(&file.text) {
        assert_eq!(meaning(&address).as_ref(), Some(&address));
    }
    let main =
        SCRIPTS.to_owned() + &rule(&format!("[{}]", crate::diagnostic::words::quote(&file.text)));
    check(&[("main.tf", main.as_bytes())]);
}

/// One expression, with unknowns, a parameter and a secret in reach.
pub fn evaluator(data: &[u8]) {
    let expression = String::from_utf8_lossy(data);
    let main = rule("flatten([local.x])") + &format!("locals {{\n  x = {expression}\n}}\n");
    let (_, _, shown) = check(&[
        ("main.tf", main.as_bytes()),
        ("scripts.tf", SCRIPTS.as_bytes()),
        ("inputs.tf", INPUTS.as_bytes()),
    ]);
    assert!(
        !shown.contains("s3cr3t-value") || expression.contains("s3c") || expression.contains("t-v"),
        "{shown}"
    );
}

pub fn template(data: &[u8]) {
    check(&[("main.tf", data)]);
}

fn script(name: &str, text: &str) -> String {
    format!(
        "resource \"coder_script\" \"{name}\" {{\n  agent_id = coder_agent.main.id\n  \
         run_on_start = true\n  script = {text}\n}}\n"
    )
}

/// The text of a script, read from a file. Its neighbours give every check of scripts something to
/// do: one wants its unit, one makes what it may need, and a rule waits for it.
pub fn shell(data: &[u8]) {
    let main = script("c", r#"replace(file("run.sh"), "HOLE", var.unknown)"#)
        + &script("d", r#""coder exp sync want d c; coder exp sync start d; cd ~/made""#)
        + &script("e", r#""git clone https://example.com/shop.git; apt-get install -y jq""#)
        + &rule(r#"["coder_script.c"]"#);
    check(&[
        ("main.tf", main.as_bytes()),
        ("scripts.tf", SCRIPTS.as_bytes()),
        ("inputs.tf", INPUTS.as_bytes()),
        ("run.sh", data),
    ]);
}

/// Fixes keep a file readable, and leave nothing that a second run would fix.
pub fn fixes(data: &[u8]) {
    fix(data);
}

/// The fixes that write rules, on script text in a heredoc: as the agent's own script, which may
/// be moved, and as one whose sync calls may be removed. They bring no error or warning.
pub fn rewrites(data: &[u8]) {
    let text = String::from_utf8_lossy(data).replace("${", "$${").replace("%{", "%%{");
    let heredoc = format!("<<-END_OF_TEXT\n{text}\nEND_OF_TEXT");
    let neighbours = script("d", r#""coder exp sync want d c; coder exp sync start d; cd ~/made""#)
        + &script("e", r#""coder exp sync start e\ngit clone x/shop\ncoder exp sync complete e""#);

    let own = format!("resource \"coder_agent\" \"main\" {{\n  startup_script = {heredoc}\n}}\n");
    let apart = "resource \"coder_agent\" \"main\" {}\n".to_owned() + &script("c", &heredoc);
    for template in [own, apart] {
        let [before, after] = fix((template + &neighbours).as_bytes());
        let faults = |report: &Report| -> Vec<Code> {
            let all = report.findings.iter().map(|finding| &finding.diagnostic);
            all.filter(|found| found.severity != Severity::Note).map(|found| found.code).collect()
        };

        let (before, after) = (faults(&before), faults(&after));
        assert!(after.iter().all(|code| before.contains(code)), "{before:?} became {after:?}");
    }
}

/// The reports before and after every fix is made.
fn fix(main: &[u8]) -> [Report; 2] {
    let (mut workspace, before, _) = check(&[("main.tf", main)]);
    let paths = [workspace.directory.join("main.tf")];
    let mut settings = Settings::default();
    settings.levels.advises = true;

    let run = |workspace: &Workspace| {
        Ok::<_, Infallible>(check::run(workspace, &workspace.select(&paths, &settings), &settings))
    };
    let wanted = Wanted { takes_unsafe: true, only: None };
    let Ok(after) = fix::buffers(&mut workspace, &run, wanted);

    let parses = |report: &Report| {
        report.findings.iter().all(|finding| finding.diagnostic.code != Code::SyntaxError)
    };
    assert!(parses(&after) || !parses(&before));
    assert!(after.failures.is_empty());

    let Ok(again) = fix::buffers(&mut workspace, &run, wanted);
    assert!(again.fixed.is_none_or(|fixed| fixed.changes.is_empty()));
    [before, after]
}
