//! The templates in `testdata/cases`, against their `expected.json` and against a snapshot of the
//! human output.

mod edges;
mod fixes;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Output, repository_root, run_in, text};

macro_rules! groups {
    ($($group:ident),*) => {$(
        #[test]
        fn $group() {
            check_group(stringify!($group));
        }
    )*};
}

groups!(rules, files, expressions, explore, random, sync, agreement, remote, advice, draft);
groups!(verdicts, races, rewrites, templates, starts, needs, shell);

/// Most cases are sketches, whose agents and names Coder would refuse. Only one that says `whole`
/// is held to these codes.
const WHOLE_TEMPLATE: [&str; 4] =
    ["duplicate-name", "invalid-name", "invalid-parameter", "unused-agent"];

fn check_group(group: &str) {
    let mut human = String::new();
    let mut cases: Vec<PathBuf> =
        fs::read_dir(repository_root().join("testdata/cases").join(group))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
    cases.sort();
    assert!(!cases.is_empty());
    for folder in cases {
        let case = Case::read(&folder);
        case.judge();
        let output = case.run(&[&["check"], &case.arguments()[..]].concat());
        human += &format!("━━━ {}\n{}\n", case.name, output.stdout);
    }
    insta::assert_snapshot!(group, human);
}

struct Case {
    name: String,
    root: PathBuf,
    expected: Value,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn codes<'a>(diagnostics: &'a [Value], severity: &str) -> Vec<&'a str> {
    let mut codes: Vec<_> = diagnostics
        .iter()
        .filter(|found| found["severity"] == severity)
        .map(|found| text(&found["code"]))
        .collect();
    codes.sort_unstable();
    codes
}

impl Case {
    fn read(folder: &Path) -> Self {
        let expected: Value =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let name = folder.file_name().unwrap().to_string_lossy().into();
        Self { name, root: folder.join(text(&expected["root"])), expected }
    }

    fn arguments(&self) -> Vec<&str> {
        list(&self.expected["args"]).iter().map(text).collect()
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let allowed = if self.expected["whole"] == true { &[][..] } else { &WHOLE_TEMPLATE };
        let flags = allowed.iter().flat_map(|code| ["--allow", code]);
        run_in(&self.root, &arguments.iter().copied().chain(flags).collect::<Vec<_>>())
    }

    fn check(&self, arguments: &[&str]) -> Vec<Value> {
        let output = self.run(&[&["check", "--format", "json"], arguments].concat());
        let found = output.diagnostics();
        assert_eq!(
            output.status,
            i32::from(!codes(&found, "error").is_empty()),
            "{}: exit status",
            self.name
        );
        found
    }

    /// Terraform stops at a rule's first error, so we may report more, but never fewer.
    fn same_verdict(&self, found: &[Value], expected: BTreeSet<&str>, arguments: &[&str]) {
        let reported: BTreeSet<&str> = codes(found, "error").into_iter().collect();
        let agrees = reported.is_empty() == expected.is_empty() && expected.is_subset(&reported);
        assert!(agrees, "{} {arguments:?}: errors {reported:?}, expected {expected:?}", self.name);
    }

    fn judge(&self) {
        let builds = list(&self.expected["builds"]);
        for build in builds {
            self.judge_build(build);
        }

        let found = self.check(&self.arguments());
        if self.expected["all_builds"] == true {
            let errors = builds.iter().flat_map(|build| list(&build["errors"])).map(text);
            self.same_verdict(&found, errors.collect(), &[]);
        }
        self.judge_diagnostics(&found);
        for got in found.iter().filter(|got| got["severity"] == "error" && !got["when"].is_null()) {
            self.reproduce(got);
        }

        if let Some(patterns) = self.expected["sync"].as_array() {
            self.judge_sync_edges(patterns);
        }
        for wanted in list(&self.expected["fixes"]) {
            self.judge_fix(wanted);
        }
    }

    fn judge_diagnostics(&self, found: &[Value]) {
        let name = &self.name;

        if let Some(expected) = self.expected["diagnostics"].as_array() {
            for wanted in expected {
                let is_found = found.iter().any(|got| self.matches(got, wanted));
                assert!(is_found, "{name}: nothing like {wanted} in {found:#?}");
            }
            assert_eq!(codes(found, "error"), codes(expected, "error"), "{name}");
            if self.expected["quiet"] == true {
                assert_eq!(codes(found, "warning"), codes(expected, "warning"), "{name}");
            }
        }

        for code in list(&self.expected["absent"]) {
            assert!(found.iter().all(|got| got["code"] != *code), "{name}: {code} is reported");
        }
        if self.expected["never_silent"] == true {
            let speaks = |got: &Value| got["severity"] != "note" || got["code"] == "unchecked";
            assert!(found.iter().any(speaks), "{name}: no error, warning or `unchecked` note");
        }
    }

    fn judge_build(&self, build: &Value) {
        let arguments: Vec<&str> = list(&build["args"]).iter().map(text).collect();
        let found = self.check(&[&["--no-explore"], &arguments[..]].concat());
        self.same_verdict(&found, list(&build["errors"]).iter().map(text).collect(), &arguments);
        if !list(&build["errors"]).is_empty() || arguments.contains(&"stop") {
            return;
        }
        let is_filtered = list(&build["warnings"]).iter().any(|code| code == "phase-filtered");
        assert_eq!(
            codes(&found, "warning").contains(&"phase-filtered"),
            is_filtered,
            "{} {arguments:?}",
            self.name
        );
        let graph =
            run_in(&self.root, &[&["graph", "--format", "json"], &arguments[..]].concat()).json();
        let parts = [
            ("scripts", &["address", "runtime", "phases"][..]),
            ("dependencies", &["run", "after", "requires", "runtime", "phase"]),
        ];
        for (part, fields) in parts {
            let rows = |side: &Value| {
                let mut rows: Vec<Vec<String>> = list(&side[part])
                    .iter()
                    .map(|row| fields.iter().map(|field| row[field].to_string()).collect())
                    .collect();
                rows.sort();
                rows
            };
            assert_eq!(rows(&graph), rows(build), "{} {arguments:?}: {part}", self.name);
        }
    }

    fn matches(&self, got: &Value, wanted: &Value) -> bool {
        let line = |span: &Value, end: &str| span[end]["line"].as_u64();
        let covers = |span: &Value| {
            span["file"] == wanted["file"]
                && (line(span, "start")..=line(span, "end")).contains(&wanted["line"].as_u64())
        };
        text(&wanted["code"]).split('|').any(|code| got["code"] == code)
            && got["severity"] == wanted["severity"]
            && [got].into_iter().chain(list(&got["related"])).any(covers)
            && wanted["text"]
                .as_str()
                .is_none_or(|wanted| self.underlined(got).trim_matches('"') == wanted)
            && format!("{} {}", text(&got["message"]), text(&got["help"]))
                .contains(text(&wanted["mentions"]))
    }

    fn underlined(&self, span: &Value) -> String {
        let number = |end: &str, part: &str| span[end][part].as_u64().unwrap() as usize - 1;
        let source = fs::read_to_string(self.root.join(text(&span["file"]))).unwrap();
        let line =
            source.trim_start_matches('\u{feff}').split('\n').nth(number("start", "line")).unwrap();
        line.chars().take(number("end", "column")).skip(number("start", "column")).collect()
    }

    /// The values in `when` must show the fault by themselves.
    fn reproduce(&self, found: &Value) {
        let when = &found["when"];
        let mut flags: Vec<String> =
            when["build"].as_str().into_iter().map(|build| format!("--build={build}")).collect();
        for (flag, values) in [("param", &when["parameters"]), ("var", &when["variables"])] {
            flags.extend(
                values
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(name, value)| format!("--{flag}={name}={}", text(value))),
            );
        }
        let arguments: Vec<&str> = ["--no-explore"]
            .into_iter()
            .chain(self.arguments())
            .chain(flags.iter().map(String::as_str))
            .collect();
        assert!(
            codes(&self.check(&arguments), "error").contains(&text(&found["code"])),
            "{}: {when} does not show the fault",
            self.name
        );
    }
}
