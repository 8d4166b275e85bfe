//! Completion, hover and go to definition.

use serde_json::{Value, json};

use super::editor::Editor;
use crate::support::{Project, order, script, scripts, text};

const CALL: &str = "module \"ide\" {\n  source = \"./ide\"\n  agent = coder_agent.main.id\n}\n";
const KEYS: &str = "locals {\n  repos = [\"api\", \"a\\\"$${b}\"]\n}\n";

fn declarations() -> String {
    [&scripts(&["install"]), &script("clone", "for_each = toset(local.repos)"), CALL, KEYS].concat()
}

fn module() -> String {
    [
        "variable \"agent\" {}\n".into(),
        script("get", "agent_id = var.agent"),
        script("serve", "agent_id = var.agent"),
    ]
    .concat()
}

fn project() -> Project {
    Project::with(declarations()).file("ide/main.tf", module())
}

fn labels(list: &Value) -> Vec<&str> {
    list["items"].as_array().unwrap().iter().map(|item| text(&item["label"])).collect()
}

const SELECTORS: [&str; 5] = [
    "coder_script.install",
    "coder_script.clone",
    r#"coder_script.clone["a\"$${b}"]"#,
    r#"coder_script.clone["api"]"#,
    "module.ide",
];

#[test]
fn every_completion_of_a_selector_is_a_valid_one() {
    let project = project();
    let mut editor = Editor::start(&project);
    for after in [r#"["|"]"#, r#"["coder_script.c|xx"]"#, "[|]", "[coder_|]", "[\"|]", "|"] {
        for selector in SELECTORS {
            let marked = script("last", "") + &order("o", r#"["coder_script.last"]"#, after);
            let list = editor.ask_at("completion", "order.tf", &marked);
            let items = list["items"].as_array().unwrap();
            let item = items.iter().find(|item| item["label"] == selector).unwrap();
            let completed = editor.apply("order.tf", &[item["textEdit"].clone()]);
            assert!(editor.codes("order.tf").is_empty(), "{completed}");
        }
    }
}

#[test]
fn completion_works_in_a_file_that_has_never_parsed() {
    let half = "data \"coder_script_order\" \"o\" {\n  rule {\n    run = [\"|\n";
    let in_local = declarations().replace("locals {\n", "locals {\n  first = [\"module.|\n");
    for marked in [declarations() + half.trim_end(), half.to_owned() + &declarations(), in_local] {
        for marked in [marked.clone(), format!("\u{feff}{}", marked.replace('\n', "\r\n"))] {
            let project = project().file("main.tf", marked.replace('|', ""));
            let mut editor = Editor::start(&project);
            assert_eq!(
                labels(&editor.ask_at("completion", "main.tf", &marked)),
                SELECTORS,
                "{marked}"
            );
            assert_eq!(editor.codes("main.tf"), ["syntax-error"]);
        }
    }
}

#[test]
fn selectors_are_relative_to_the_module_of_the_file() {
    let project = project();
    let list =
        Editor::start(&project).ask_at("completion", "ide/order.tf", &order("o", "[\"|", "[]"));
    assert_eq!(labels(&list), ["coder_script.get", "coder_script.serve"]);
}

#[test]
fn requires_and_phase_offer_their_words() {
    let project = project();
    let mut editor = Editor::start(&project);
    let mut complete = |rest: &str| {
        editor.ask_at("completion", "order.tf", &order("o", "[]", &format!("[]\n{rest}")))
    };
    assert_eq!(labels(&complete("requires = \"|")), ["success", "completion"]);
    assert_eq!(complete("phase = |")["items"][1]["textEdit"]["newText"], "\"stop\"");
    assert_eq!(labels(&complete("|\nphase = \"start\"")), ["requires"]);
}

#[test]
fn a_rule_can_be_written_by_completion_alone() {
    let project = project();
    let mut editor = Editor::start(&project);
    let mut accept = |marked: &str| {
        let list = editor.ask_at("completion", "order.tf", marked);
        editor.apply("order.tf", &[list["items"][0]["textEdit"].clone()])
    };

    let whole = order("startup", r#"[""]"#, r#"[""]"#);
    for start in ["|\n", "da|\n", "data \"cod|\n", "data \"|\"\n"] {
        assert_eq!(accept(start), whole);
    }
    let header = "data \"coder_script_order\" \"startup\" {\n";
    assert_eq!(accept("data \"co|\" \"startup\" {\n"), header);
    assert_eq!(accept(&format!("{header}  r|\n}}\n")), whole);
    assert!(accept(&format!("{header}  rule {{\n    r|\n")).ends_with("    run = [\"\"]\n"));
    assert!(accept(&format!("{whole}|")).contains("\"startup_2\""));

    let elsewhere = "resource \"aws_lb\" \"a\" {\n  rule {\n    |\n  }\n}\n";
    assert_eq!(editor.ask_at("completion", "order.tf", elsewhere), Value::Null);
    assert_eq!(editor.ask_at("completion", "a.tfvars", "|"), Value::Null);
}

#[test]
fn selectors_that_would_be_an_error_come_last_with_the_reason() {
    let main = scripts(&["waits", "later", "listed"])
        + "resource \"coder_agent\" \"other\" {}\n"
        + "data \"coder_parameter\" \"p\" {\n  name = \"p\"\n  type = \"bool\"\n  default = true\n}\n"
        + &script("stops", "run_on_stop = true")
        + &script("both", "run_on_start = true\nrun_on_stop = true")
        + &script("away", "agent_id = coder_agent.other.id")
        + &script("optional", "count = data.coder_parameter.p.value ? 1 : 0")
        + &order("first", r#"["coder_script.later"]"#, r#"["coder_script.waits"]"#);
    let project = Project::with(main);

    let rule = order("o", r#"["coder_script.waits"]"#, r#"["coder_script.listed", "|"]"#);
    let list = Editor::start(&project).ask_at("completion", "order.tf", &rule);
    let line = |item: &Value| format!("{}: {}\n", text(&item["label"]), text(&item["detail"]));
    insta::assert_snapshot!(list["items"].as_array().unwrap().iter().map(line).collect::<String>(), @r"
    coder_script.optional: runs on start
    coder_script.waits: not here: it would wait for itself
    coder_script.later: not here: it would close a cycle
    coder_script.listed: not here: it is listed already
    coder_script.stops: not here: it runs in the other phase
    coder_script.both: not here: only a script that runs either on start or on stop can be ordered
    coder_script.away: not here: it runs on another agent
    coder_script.optional[0]: not here: some values leave this instance out
    ");
}

#[test]
fn many_instances_are_narrowed_by_what_is_typed() {
    let project = Project::with(script("s", "count = 5000"));
    let mut editor = Editor::start(&project);
    let list = editor.ask_at("completion", "order.tf", &order("o", "[\"|\"]", "[]"));
    assert_eq!((labels(&list).len(), &list["isIncomplete"]), (201, &json!(true)));
    let list =
        editor.ask_at("completion", "order.tf", &order("o", "[\"coder_script.s[4999|\"]", "[]"));
    assert_eq!(labels(&list), ["coder_script.s", "coder_script.s[4999]"]);
}

#[test]
fn hover_shows_what_is_selected_and_what_waits_for_what() {
    let rules =
        order("a", r#"["module.ide"]"#, "[\"coder_script.install\"]\nrequires = \"completion\"")
            + &order("b", r#"["coder_script.install"]"#, r#"["coder_script.clone[\"api\"]"]"#);
    let project = project().file("order.tf", &rules);
    let mut editor = Editor::start(&project);
    let mut hover = |name, marked: String| {
        text(&editor.ask_at("hover", name, &marked)["contents"]["value"]).to_owned()
    };
    insta::assert_snapshot!(hover("order.tf", rules.replace("module.ide", "modu|le.ide")), @r"
    `module.ide`: 2 scripts
    - `module.ide.coder_script.get` runs on start, on `coder_agent.main`
    - `module.ide.coder_script.serve` runs on start, on `coder_agent.main`

    Waits for:
    - `coder_script.install` (requires completion)
    ");
    insta::assert_snapshot!(hover("main.tf", declarations().replace("\"install", "\"|install")), @r#"
    `coder_script.install` runs on start, on `coder_agent.main`

    Waits for:
    - `coder_script.clone["api"]` (requires success)

    Awaited by:
    - `module.ide.coder_script.get` (requires completion)
    - `module.ide.coder_script.serve` (requires completion)
    "#);
    assert!(
        hover("ide/main.tf", module().replace("\"get", "\"|get"))
            .contains("Waits for:\n- `coder_script.install`")
    );
    assert!(
        hover("main.tf", declarations().replace("module \"", "|module \"")).contains("Waits for:")
    );
    assert_eq!(hover("main.tf", declarations().replace("for_each", "for|_each")), "");
}

#[test]
fn hover_says_under_which_values_and_keeps_keys_as_text() {
    let parameter = "data \"coder_parameter\" \"p\" {\n  name = \"extra\"\n  type = \"bool\"\n  default = false\n}\n";
    let main = scripts(&["a"])
        + parameter
        + &script("b", "for_each = toset(data.coder_parameter.p.value ? [\"`[x](y)\"] : [])")
        + &order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let project = Project::empty();
    let hover =
        Editor::start(&project).ask_at("hover", "main.tf", &main.replace(r#""a" {"#, r#""a|" {"#));
    let expected = "- `` coder_script.b[\"`[x](y)\"] `` (requires success), when extra = true";
    assert!(text(&hover["contents"]["value"]).ends_with(expected), "{hover}");
    let plain = Editor::with(&project, &[], json!({})).ask_at(
        "hover",
        "main.tf",
        &main.replace("t.b", "t.|b"),
    );
    assert_eq!(plain["contents"]["kind"], "plaintext");
    assert!(text(&plain["contents"]["value"]).starts_with("coder_script.b: 1 script\n"), "{plain}");
}

#[test]
fn a_selector_leads_to_its_block_wherever_it_is_written() {
    let project = project();
    let mut editor = Editor::start(&project);
    let rule = |after: &str| order("o", r#"["coder_script.install"]"#, after);
    let local = "locals {\n  first = [\"coder_script.cl|one\"]\n}\n";
    for (marked, line) in [
        (rule(r#"["coder_script.clo|ne[\"api\"]"]"#), 5),
        (
            rule(
                r#"[for repo in local.repos : "coder_|script.clone[${jsonencode(repo)}]" if repo == "api"]"#,
            ),
            5,
        ),
        (rule("local.first") + local, 5),
        (local.to_owned(), 5),
        (rule(r#"["|module.ide"]"#) + "locals {\n  broken = [\"é\n", 10),
    ] {
        let found = editor.ask_at("definition", "order.tf", &marked);
        assert_eq!(found.as_array().map(Vec::len), Some(1), "{marked}");
        assert_eq!(
            (text(&found[0]["uri"]), &found[0]["range"]["start"]["line"]),
            (&*editor.uri("main.tf"), &json!(line))
        );
    }
    assert_eq!(editor.ask_at("definition", "order.tf", &rule(r#"["module.go|ne"]"#)), Value::Null);
}

#[test]
fn a_selector_in_a_value_is_relative_to_the_module_that_uses_it() {
    let inner = module()
        + "variable \"first\" {}\n"
        + &order("o", r#"["coder_script.serve"]"#, "[var.first]");
    let project = project().file("ide/main.tf", inner);
    let mut editor = Editor::start(&project);
    let marked = declarations().replace("  source", "  first = \"coder_script.|get\"\n  source");
    assert_eq!(
        editor.ask_at("definition", "main.tf", &marked)[0]["uri"],
        editor.uri("ide/main.tf")
    );
}

#[test]
fn a_sensitive_value_is_never_sent() {
    let main = scripts(&["a"])
        + "variable \"key\" {\n  sensitive = true\n  default = \"hunter2\"\n}\n"
        + "variable \"whole\" {\n  sensitive = true\n  default = \"coder_script.b[\\\"hunter2\\\"]\"\n}\n"
        + &script("b", "for_each = toset([var.key])")
        + &script("c", "")
        + &order("plain", r#"["coder_script.a"]"#, r#"["coder_script.c"]"#)
        + &order(
            "o",
            r#"["coder_script.a"]"#,
            r#"["coder_script.b", "module.${var.key}", var.whole]"#,
        );
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    for (at, _) in main.match_indices(['"', '.']) {
        for method in ["hover", "completion"] {
            editor.ask_at(method, "main.tf", &[&main[..=at], "|", &main[at + 1..]].concat());
        }
    }
    editor.actions("main.tf");
    let all = json!(editor.received).to_string();
    assert!(all.contains("Waits for") && all.contains("newText"), "{all}");
    assert!(!all.contains("hunter2"), "{all}");
}

#[test]
fn hover_counts_waits_through_sync_units() {
    let main = scripts(&[])
        + &script("a", r#"script = "coder exp sync start a\ncoder exp sync complete a""#)
        + &script("b", r#"script = "coder exp sync want b a\ncoder exp sync start b""#);
    let project = Project::empty();
    let hover =
        Editor::start(&project).ask_at("hover", "main.tf", &main.replace(r#""b" {"#, r#""b|" {"#));
    let expected = "Waits for:\n- `coder_script.a` (through the sync unit `a`)";
    assert!(text(&hover["contents"]["value"]).ends_with(expected), "{hover}");
}

#[test]
fn json_files_are_answered_too() {
    let project = project();
    let mut editor = Editor::start(&project);
    let marked = r#"{"data": {"coder_script_order": {"o": {"rule": [
        {"run": ["module.|ide"], "after": ["coder_script.install"]}]}}}}"#;
    let awaited_last = [&SELECTORS[1..], &SELECTORS[..1]].concat();
    assert_eq!(labels(&editor.ask_at("completion", "order.tf.json", marked)), awaited_last);
    assert_eq!(
        editor.ask_at("definition", "order.tf.json", marked)[0]["uri"],
        editor.uri("main.tf")
    );
    assert!(
        text(&editor.ask_at("hover", "order.tf.json", marked)["contents"]["value"])
            .contains("Waits for:")
    );
}
