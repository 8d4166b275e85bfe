//! What must hold of every template, tried on seeded random ones.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::workspace::{Settings, Workspace};

const PARAMETERS: [(&str, &[&str]); 4] = [
    ("a", &["true", "false"]),
    ("b", &["false", "true"]),
    ("c", &["x", "y", "z"]),
    ("d", &["2", "0", "1"]),
];
const CONDITIONS: [&str; 9] = [
    "true",
    "@a",
    "!@a",
    "@b",
    "@a && @b",
    "@c == \"y\"",
    "@c != \"x\" || @b",
    "@d > 1",
    "@a ? @c == \"z\" : @d < 1",
];
const SCRIPTS: usize = 5;

#[derive(Clone, Debug)]
struct Model {
    /// For each script: the condition of its `count`, whether it is a stop script, and whether it
    /// has another agent.
    scripts: Vec<(usize, bool, bool)>,
    rules: Vec<Rule>,
    /// Pairs of values that a validation does not allow together.
    ruled_out: Vec<[Choice; 2]>,
}

/// A parameter and one of its values, by their indexes.
type Choice = (usize, usize);

#[derive(Clone, Debug)]
struct Rule {
    condition: usize,
    /// A script, of which the last is not declared; whether it is indexed; and the condition under
    /// which it is listed.
    sides: [Vec<(usize, bool, usize)>; 2],
    is_completion: bool,
}

fn models() -> impl Strategy<Value = Model> {
    let rarely = prop::bool::weighted;
    let condition = |weight: u32| prop_oneof![weight => Just(0), 2 => 0..CONDITIONS.len()];
    let side = || {
        prop::collection::vec(
            (prop_oneof![80 => 0..SCRIPTS, 1 => Just(SCRIPTS)], rarely(0.08), condition(12)),
            1..3,
        )
    };
    let rule = (condition(1), [side(), side()], rarely(0.3))
        .prop_map(|(condition, sides, is_completion)| Rule { condition, sides, is_completion });
    let scripts = prop::collection::vec((condition(2), rarely(0.04), rarely(0.04)), SCRIPTS);

    // The first value is no default, so that the default start is allowed.
    let pair = [(0..PARAMETERS.len(), 1..2_usize), (0..PARAMETERS.len(), 0..2_usize)];
    (scripts, prop::collection::vec(rule, 1..7), prop::collection::vec(pair, 0..3))
        .prop_map(|(scripts, rules, ruled_out)| Model { scripts, rules, ruled_out })
}

impl Model {
    /// The template's blocks. Scripts are called `{prefix}N`, and the parameter `hidden` is
    /// replaced by an unknown.
    fn blocks(&self, prefix: &str, hidden: Option<&str>) -> Vec<String> {
        let mut blocks = vec![
            "resource \"coder_agent\" \"main\" {}".to_owned(),
            "resource \"coder_agent\" \"other\" {}".to_owned(),
            "data \"external\" \"x\" {}".to_owned(),
        ];

        for (name, values) in PARAMETERS {
            let option = |value: &&str| format!("option {{ value = \"{value}\" }}\n");
            let options: String = values.iter().map(option).collect();
            let body = format!("name = \"{name}\"\ndefault = \"{}\"\n{options}", values[0]);
            blocks.push(format!("data \"coder_parameter\" \"{name}\" {{\n{body}}}"));

            let value = if hidden == Some(name) {
                "data.external.x.result".into()
            } else {
                format!("data.coder_parameter.{name}.value")
            };
            blocks.push(format!("locals {{ {name} = {value} }}"));
        }

        for (index, pair) in self.ruled_out.iter().enumerate() {
            let [first, second] = pair.map(|(parameter, value)| {
                let (name, values) = PARAMETERS[parameter];
                format!("data.coder_parameter.{name}.value == \"{}\"", values[value])
            });
            let validation = format!("regex = {first} && {second} ? \"no\" : \"ok\"");
            let body = format!("name = \"g{index}\"\ndefault = \"ok\"\n");
            let body = format!(
                "{body}option {{ value = \"ok\" }}\nvalidation {{\n{validation}\nerror = \"No.\"\n}}"
            );
            blocks.push(format!("data \"coder_parameter\" \"g{index}\" {{\n{body}\n}}"));
        }

        for (index, &(count, stops, is_elsewhere)) in self.scripts.iter().enumerate() {
            let phase = if stops { "stop" } else { "start" };
            let agent = if is_elsewhere { "other" } else { "main" };
            let body = format!(
                "count = {} ? 1 : 0\nagent_id = coder_agent.{agent}.id\nrun_on_{phase} = true",
                condition(count)
            );
            blocks.push(format!("resource \"coder_script\" \"{prefix}{index}\" {{\n{body}\n}}"));
        }

        for (index, rule) in self.rules.iter().enumerate() {
            let count = condition(rule.condition);
            let body = format!("count = {count} ? 1 : 0\nrule {{\n{}\n}}", rule.arguments(prefix));
            blocks.push(format!("data \"coder_script_order\" \"r{index}\" {{\n{body}\n}}"));
        }
        blocks
    }

    fn allows(&self, start: &BTreeMap<String, String>) -> bool {
        let is_made = |&(parameter, value): &Choice| {
            let (name, values) = PARAMETERS[parameter];
            start.get(name).map_or(values[0], String::as_str) == values[value]
        };
        !self.ruled_out.iter().any(|pair| pair.iter().all(is_made))
    }
}

impl Rule {
    fn arguments(&self, prefix: &str) -> String {
        let selector = |&(script, is_indexed, listed): &(usize, bool, usize)| {
            let index = if is_indexed { "[0]" } else { "" };
            format!("{} ? \"coder_script.{prefix}{script}{index}\" : \"\",", condition(listed))
        };
        let [run, after] =
            self.sides.each_ref().map(|side| side.iter().map(selector).collect::<String>());

        let requires = if self.is_completion { "completion" } else { "success" };
        format!("run = compact([{run}])\nafter = compact([{after}])\nrequires = \"{requires}\"")
    }
}

fn condition(index: usize) -> String {
    format!("({})", CONDITIONS[index].replace('@', "local."))
}

struct Folder {
    workspace: Workspace,
    _kept: tempfile::TempDir,
}

impl Folder {
    fn new(files: &[Vec<String>]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (index, blocks) in files.iter().enumerate() {
            std::fs::write(folder.path().join(format!("{index}.tf")), blocks.join("\n")).unwrap();
        }
        Self { workspace: Workspace::new(folder.path()).unwrap(), _kept: folder }
    }

    /// The errors of one start, or with `None` of all.
    fn errors(&self, build: Option<&BTreeMap<String, String>>) -> Vec<Diagnostic> {
        let settings = Settings {
            explores: build.is_none(),
            parameters: build.cloned().unwrap_or_default(),
            ..Settings::default()
        };
        let selection = self.workspace.select(&[".".into()], &settings);
        let findings = crate::check::run(&self.workspace, &selection, &settings).findings;
        findings
            .into_iter()
            .map(|finding| finding.diagnostic)
            .filter(|found| found.severity == Severity::Error)
            .collect()
    }

    fn codes(&self) -> BTreeSet<Code> {
        self.errors(None).iter().map(|found| found.code).collect()
    }
}

/// Every start, as the values in it that are not defaults.
fn all_starts() -> Vec<BTreeMap<String, String>> {
    PARAMETERS.iter().fold(vec![BTreeMap::new()], |starts, (name, values)| {
        let changed = |build: &BTreeMap<String, String>, value: &str| {
            build.clone().into_iter().chain([(name.to_string(), value.into())]).collect()
        };
        let more: Vec<_> = starts
            .iter()
            .flat_map(|build| values[1..].iter().map(move |value| changed(build, value)))
            .collect();
        [starts, more].concat()
    })
}

/// For each fault, the fewest values that show it. A fault between rules may be shown at any of
/// them.
fn fewest<'a>(
    found: impl Iterator<Item = (&'a Diagnostic, usize)>,
) -> BTreeMap<(Code, u32), usize> {
    let mut fewest = BTreeMap::new();
    for (diagnostic, values) in found {
        let (code, subject) = diagnostic.identity();
        let place =
            if matches!(code, Code::Cycle | Code::ConflictingRequires) { 0 } else { subject.start };
        fewest
            .entry((code, place))
            .and_modify(|known: &mut usize| *known = values.min(*known))
            .or_insert(values);
    }
    fewest
}

fn config() -> Config {
    Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn compare_with_brute_force(model: &Model) {
    let folder = Folder::new(&[model.blocks("s", None)]);
    let explored = folder.errors(None);

    let mut in_each = Vec::new();
    for start in all_starts().into_iter().filter(|start| model.allows(start)) {
        in_each.extend(folder.errors(Some(&start)).into_iter().map(|found| (found, start.len())));
    }
    let values = |found: &Diagnostic| found.when.as_ref().map_or(0, |when| when.size());
    assert_eq!(
        fewest(explored.iter().map(|found| (found, values(found)))),
        fewest(in_each.iter().map(|(found, values)| (found, *values)))
    );

    for found in &explored {
        let start = found.when.clone().unwrap_or_default().parameters;
        assert!(model.allows(&start), "{found:?} is in a start that is ruled out");

        let again = folder.errors(Some(&start));
        assert!(
            again.iter().any(|other| other.code == found.code),
            "{found:?} is not in its own start"
        );
    }
}

/// `keys` give each block its place and its file.
fn compare_with_shuffled(model: &Model, keys: &[u8]) {
    let mut blocks: Vec<_> = keys.iter().zip(model.blocks("renamed-é", None)).collect();
    blocks.sort();

    let mut files = [Vec::new(), Vec::new(), Vec::new()];
    for (key, block) in blocks {
        files[usize::from(key % 3)].push(block);
    }
    assert_eq!(Folder::new(&files).codes(), Folder::new(&[model.blocks("s", None)]).codes());
}

/// What is an error whatever the value is must be one for each value, though perhaps under another
/// code.
fn compare_with_unknown(model: &Model, (name, values): (&str, &[&str])) {
    let known = Folder::new(&[model.blocks("s", None)]);
    for found in Folder::new(&[model.blocks("s", Some(name))]).errors(None) {
        for value in values {
            let mut start = found.when.clone().unwrap_or_default().parameters;
            start.insert(name.into(), value.to_string());
            assert!(!known.errors(Some(&start)).is_empty(), "{found:?} does not hold for {value}");
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn exploring_finds_what_brute_force_finds_with_as_few_values(model in models()) {
        compare_with_brute_force(&model);
    }

    #[test]
    fn reordering_splitting_and_renaming_change_no_verdict(
        model in models(),
        keys in prop::collection::vec(any::<u8>(), 40),
    ) {
        compare_with_shuffled(&model, &keys);
    }

    #[test]
    fn making_a_value_unknown_adds_no_error(model in models(), hidden in 0..PARAMETERS.len()) {
        compare_with_unknown(&model, PARAMETERS[hidden]);
    }
}
