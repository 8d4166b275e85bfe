//! Compares the evaluator with the answers of real Terraform in `testdata/expressions`. See
//! `docs/development.md`.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Context, Evaluator, Instance, Kind, Outcome, Provider, Scope, Shape, Value};
use crate::source::{Area, Span};
use crate::terraform::{Loader, Remotes, Tree, Variable};

/// A world with no provider and no catalogue, where variables have their defaults.
struct Plain;

impl Provider for Plain {
    fn attribute(&self, _: &Evaluator, _: &Rc<Instance>, _: &str, _: Span) -> Option<Outcome> {
        None
    }

    fn root_variable(&self, evaluator: &Evaluator, variable: &Variable) -> Outcome {
        Ok(evaluator.root_value(variable, None)?.expect("every variable has a default"))
    }
}

fn data_folder() -> PathBuf {
    dunce::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/expressions")).unwrap()
}

/// Our answer, in the notation of the data files. `source` ends with a line break.
fn answer(source: &str) -> String {
    let folder = data_folder().join("module");
    let mut loader = Loader::default();
    loader.set_buffer(
        &folder.join("subject.tf"),
        Some(format!("locals {{\nsubject = {source}}}\n").into_bytes()),
    );
    let tree = Tree::load(&loader, &folder, Area::default(), Remotes::default());
    if !tree.problems.is_empty() {
        return "error".into();
    }

    let context = Context::new(&tree, &loader.reader);
    let evaluator = Evaluator::new(&context, Some(Rc::new(Plain)));
    match evaluator.evaluate(&Scope::inside(&evaluator.root), &tree.root().locals["subject"].value)
    {
        Ok(value) if value.summary().unknown.is_some() => "unknown".into(),
        Ok(value) => render(&value),
        Err(_) => "error".into(),
    }
}

fn render(value: &Value) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match &value.kind {
        Kind::String(text) => quoted(&text.string),
        Kind::Sequence(shape, items) => {
            let name = match shape {
                Shape::Structural => "",
                Shape::Uniform => "list",
                Shape::Set => "set",
            };
            format!("{name}[{}]", items.iter().map(render).collect::<Vec<_>>().join(", "))
        }
        Kind::Mapping(shape, fields) => {
            let fields: Vec<_> = fields
                .iter()
                .map(|(key, field)| format!("{}: {}", quoted(key), render(field)))
                .collect();
            format!(
                "{}{{{}}}",
                if *shape == Shape::Uniform { "map" } else { "" },
                fields.join(", ")
            )
        }
        _ => value.to_text().unwrap_or_else(|| "null".into()),
    }
}

struct Entry {
    line: usize,
    source: String,
    arrow: String,
    terraform: String,
    terraform_with_crlf: Option<String>,
}

fn entries(text: &str) -> Vec<Entry> {
    let mut entries = Vec::<Entry>::new();
    let mut source = String::new();
    for (line, text) in (1..).zip(text.lines()) {
        match text.split_once(' ').unwrap_or((text, "")) {
            (arrow @ ("=>" | "?>" | "!>"), answer) => entries.push(Entry {
                line,
                source: std::mem::take(&mut source),
                arrow: arrow.into(),
                terraform: answer.into(),
                terraform_with_crlf: None,
            }),
            ("crlf>", answer) => {
                entries.last_mut().unwrap().terraform_with_crlf = Some(answer.into())
            }
            _ if text.is_empty() && source.is_empty() => {}
            _ => source.extend([text, "\n"]),
        }
    }
    assert_eq!(source, "", "the last expression has no answer");
    entries
}

impl Entry {
    fn disagreement(&self) -> Option<String> {
        let mut spellings = vec![(self.source.clone(), &self.terraform)];
        if self.source.lines().count() > 1 {
            let terraform = self.terraform_with_crlf.as_ref().unwrap_or(&self.terraform);
            spellings.push((self.source.replace('\n', "\r\n"), terraform));
        }

        spellings.into_iter().find_map(|(source, terraform)| {
            let ours = answer(&source);
            let agrees = match self.arrow.as_str() {
                "?>" => ours == "unknown",
                // A listed difference, which is never an error of ours.
                "!>" => ours != *terraform && ours != "error" && ours != "unknown",
                _ => ours == *terraform,
            };
            if agrees {
                return None;
            }
            let Entry { line, arrow, .. } = self;
            Some(format!("{line}: {source:?} {arrow} {terraform}, but we give {ours}"))
        })
    }
}

#[test]
fn expressions_have_the_values_that_terraform_gives_them() {
    let mut checked = 0;
    let mut wrong = Vec::new();
    for file in fs::read_dir(data_folder())
        .unwrap()
        .map(Result::unwrap)
        .filter(|file| file.path().is_file())
    {
        for entry in entries(&fs::read_to_string(file.path()).unwrap()) {
            checked += 1;
            wrong.extend(
                entry.disagreement().map(|how| format!("{}:{how}", file.file_name().display())),
            );
        }
    }
    assert!(checked > 1_000, "only {checked} expressions were found");
    assert!(wrong.is_empty(), "{} of {checked} disagree:\n{}", wrong.len(), wrong.join("\n"));
}
