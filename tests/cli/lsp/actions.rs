//! Fixes to review, and fetching.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::editor::Editor;
use crate::compare::revisions::commit;
use crate::support::{Project, command, finish, order, script, scripts, text};

const INSTALL: &str = r#"["coder_script.install"]"#;

/// Serves a module with one start script on loopback. Returns its address, and a count of requests.
fn serve_module() -> (String, Arc<AtomicUsize>) {
    let main = "variable \"agent\" {}\n".to_owned() + &script("s", "agent_id = var.agent");
    let mut header = tar::Header::new_gnu();
    header.set_size(main.len() as u64);
    header.set_mode(0o644);
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    archive.append_data(&mut header, "main.tf", main.as_bytes()).unwrap();
    let body = archive.into_inner().unwrap().finish().unwrap();

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/module.tar.gz", listener.local_addr().unwrap());
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            counter.fetch_add(1, Ordering::SeqCst);
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    (address, requests)
}

fn caller(source: &str) -> String {
    scripts(&["install"])
        + &format!("module \"m\" {{\n  source = \"{source}\"\n  agent = coder_agent.main.id\n}}\n")
        + &order("o", INSTALL, r#"["module.m"]"#)
}

fn execute(editor: &mut Editor, action: &Value) {
    assert_eq!(editor.ask("workspace/executeCommand", action["command"].clone()), Value::Null);
}

#[test]
fn a_guess_is_offered_as_a_fix_to_review() {
    let main = scripts(&["install", "b"])
        + &order("o", r#"["coder_script.b"]"#, r#"["coder_script.uninstall"]"#);
    let project = Project::with(&main);
    let mut editor = Editor::start(&project);
    editor.open("main.tf");
    let guess = editor.actions("main.tf").remove(0);
    assert!(text(&guess["title"]).ends_with("(unsafe: review the change)"), "{guess}");
    assert_eq!(guess["isPreferred"], false);

    editor.edit("main.tf", &main.replace("uninstall", "instal"));
    let slip = editor.actions("main.tf").remove(0);
    assert_eq!(slip["title"], r#"Write "coder_script.install""#);
    assert_eq!(slip["isPreferred"], true);
}

#[test]
fn an_unsafe_fix_asks_for_consent_and_names_the_version_of_its_file() {
    let main = scripts(&["install", "b"])
        + &order("o", r#"["coder_script.b"]"#, r#"["coder_script.uninstall"]"#);
    let project = Project::with(&main);
    let edits = json!({"documentChanges": true, "changeAnnotationSupport": {}});
    let mut editor = Editor::with(&project, &[""], json!({"workspace": {"workspaceEdit": edits}}));
    editor.open("main.tf");

    let edit = editor.actions("main.tf").remove(0)["edit"].take();
    let file = &edit["documentChanges"][0];
    assert!(file["textDocument"]["version"].is_number());
    let annotation = text(&file["edits"][0]["annotationId"]);
    assert_eq!(edit["changeAnnotations"][annotation]["needsConfirmation"], true);

    editor.edit("main.tf", &main.replace("uninstall", "instal"));
    assert!(!editor.actions("main.tf")[0].to_string().contains("nnotation"));
}

#[test]
fn a_selector_follows_its_script_through_moved_blocks() {
    let moved = |from, to| {
        format!("moved {{\n  from = coder_script.{from}\n  to = coder_script.{to}\n}}\n")
    };
    let main = scripts(&["install", "checkout", "clones"])
        + &moved("clone", "fetch")
        + &moved("fetch", "checkout")
        + &order("o", INSTALL, r#"["coder_script.clone"]"#);
    let project = Project::with(main);
    let mut editor = Editor::start(&project);
    editor.open("main.tf");

    let action = editor.actions("main.tf").remove(0);
    assert_eq!(action["title"], r#"Write "coder_script.checkout""#);
    assert_eq!(action["isPreferred"], true);
}

#[test]
fn a_fix_is_made_from_what_a_script_file_holds_now() {
    let sync = |calls: &str| format!("#!/bin/sh\n{}", calls.replace('@', "coder exp sync"));
    let clone = sync("@ start clone\ngit clone https://example.com/a\n@ complete clone\n");
    let main = scripts(&[])
        + &script("clone", "script = file(\"${path.module}/clone.sh\")")
        + &script("install", "script = file(\"${path.module}/install.sh\")");
    let newer = clone.replace("#!/bin/sh\n", "#!/bin/sh\nmkdir -p ~/work\ncd ~/work\n");

    for is_saved in [true, false] {
        let project = Project::with(&main)
            .file("clone.sh", &clone)
            .file("install.sh", sync("@ want install clone\n@ start install\nmake\n"));
        let mut editor = Editor::start(&project);
        editor.notify("workspace/didChangeConfiguration", json!({"settings": {"advice": true}}));
        editor.open("main.tf");
        let index = editor.codes("install.sh").iter().position(|code| code == "prefer-rule");

        // No editor tells the server of this write.
        if is_saved {
            std::fs::write(project.path("clone.sh"), &newer).unwrap();
        } else {
            editor.edit("clone.sh", &newer);
        }
        let action = editor.actions_for("install.sh", index.unwrap()).remove(0);
        editor.edit("clone.sh", &newer);
        let fixed = editor.apply_action("clone.sh", &action);
        assert!(fixed.starts_with("#!/bin/sh\nmkdir -p ~/work\ncd ~/work\ngit clone"), "{fixed}");
        assert!(!fixed.contains("sync"), "{fixed}");
    }
}

#[test]
fn a_fix_that_another_file_has_made_wrong_on_disk_is_not_offered() {
    let rule = order("o", r#"["coder_script.b"]"#, r#"["coder_script.instal"]"#);
    let project = Project::with(scripts(&["install", "b"])).file("order.tf", rule);
    let mut editor = Editor::start(&project);
    editor.open("order.tf");
    assert_eq!(editor.actions("order.tf")[0]["isPreferred"], true);

    std::fs::write(project.path("main.tf"), scripts(&["b"])).unwrap();
    assert!(editor.actions("order.tf").iter().all(|action| action["isPreferred"] == false));
}

#[test]
fn ignoring_a_finding_leaves_its_neighbour() {
    let main = scripts(&["install"]) + &order("o", INSTALL, r#"["module.gone", "module.lost"]"#);
    let project = Project::with(&main);
    let mut editor = Editor::start(&project);

    for (index, left) in ["module.lost", "module.gone"].into_iter().enumerate() {
        editor.edit("main.tf", &main);
        let action = editor.actions_for("main.tf", index).pop().unwrap();
        let silenced = editor.apply_action("main.tf", &action);
        let found = editor.diagnostics("main.tf");
        assert!(found.len() == 1 && text(&found[0]["message"]).contains(left), "{silenced}");
    }
}

#[test]
fn an_ignore_comment_goes_into_a_script_only_where_it_changes_nothing() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    let comment = "# orderlint: ignore[sync-unknown-unit";
    let wait =
        |unit: &str| format!("coder exp sync want {unit} no-{unit}; coder exp sync start {unit}");

    for (body, expected) in [
        (format!("{}\n{}", wait("a"), wait("b")), format!("<<-E\n  {comment}]\n  coder")),
        (format!("true && \\\n{}", wait("a")), format!("<<-E\n  {comment}]\n  true")),
        (format!("cat <<F\nF\n{}", wait("a")), format!("F\n  {comment}]\n  coder")),
        (format!("echo 'a\nb'; {}", wait("a")), format!("{comment}]\n  script")),
        (
            format!("echo 'a\nb'; {}; {}", wait("a"), wait("b")),
            format!("{comment}(no-a)]\n  script"),
        ),
    ] {
        editor
            .edit("main.tf", &(scripts(&[]) + &script("s", &format!("script = <<-E\n{body}\nE"))));
        let before = editor.codes("main.tf").len();
        let action = editor.actions("main.tf").pop().unwrap();
        let silenced = editor.apply_action("main.tf", &action);
        assert!(silenced.contains(&expected), "{silenced}");
        assert_eq!(editor.codes("main.tf").len(), before - 1);
    }
}

#[test]
fn a_fix_is_proved_against_a_template_that_is_not_open() {
    let module = scripts(&["install", "b"])
        + "variable \"run\" {}\n"
        + &order("o", "[var.run]", r#"["coder_script.instal"]"#);
    let call =
        |run| format!("module \"m\" {{\n  source = \"../m\"\n  run = \"coder_script.{run}\"\n}}\n");

    for (other, is_safe) in [("b", true), ("install", false)] {
        let project = Project::empty()
            .file("m/main.tf", &module)
            .file("a/main.tf", call("b"))
            .file("b/main.tf", call(other));
        let project = commit(project);
        let mut editor = Editor::with(&project, &["a"], json!({}));
        editor.open("a/main.tf");
        let actions = editor.actions("m/main.tf");
        assert_eq!(actions.iter().any(|action| action["isPreferred"] == true), is_safe);
    }
}

#[test]
fn a_script_file_that_is_open_alone_is_checked_and_takes_an_ignore_comment() {
    let main = scripts(&[])
        + &script("s", "start_blocks_login = true\nscript = file(\"${path.module}/run.sh\")");
    let project = Project::with(main).file("run.sh", "");
    let mut editor = Editor::start(&project);
    editor.edit("run.sh", "#!/bin/sh\ntail -f /dev/null\n");
    assert_eq!(editor.codes("run.sh"), ["never-ends"]);

    let action = editor.actions("run.sh").pop().unwrap();
    let silenced = editor.apply_action("run.sh", &action);
    assert_eq!(silenced, "#!/bin/sh\n# orderlint: ignore[never-ends]\ntail -f /dev/null\n");
}

#[test]
fn advice_writes_its_rule_across_files_and_cautions_once() {
    let versions = "terraform {\n  required_providers {\n    coder = {\n      \
                    source  = \"coder/coder\"\n      version = \">= 2.0\"\n    }\n  }\n}\n";
    let main = scripts(&["clone"]) + &script("install", "depends_on = [coder_script.clone]");
    let project = Project::with(main).file("versions.tf", versions);
    let mut editor = Editor::start(&project);
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"advice": true}}));
    editor.open("main.tf");
    assert_eq!(editor.codes("main.tf"), ["missing-order"]);

    let action = editor.actions("main.tf").remove(0);
    assert!(text(&action["title"]).ends_with("(unsafe: review the change to 2 files)"), "{action}");
    assert!(action["edit"]["changes"][editor.uri("versions.tf")].to_string().contains("2.20"));
    assert!(editor.apply_action("main.tf", &action).contains("data \"coder_script_order\""));
    assert!(!editor.codes("main.tf").contains(&"missing-order".into()));

    execute(&mut editor, &action);
    execute(&mut editor, &action);
    editor.wait_for("window/showMessage");
    editor.wait();
    let is_caution = |sent: &&Value| text(&sent["params"]["message"]).contains("2.39");
    assert_eq!(editor.received.iter().filter(is_caution).count(), 1);
}

#[test]
fn modules_are_fetched_by_the_users_action_and_by_no_setting() {
    let (source, requests) = serve_module();
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    let settings = json!({"settings": {"orderlint": {"fetch": true}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    editor.edit("main.tf", &caller(&source));
    assert_eq!(editor.codes("main.tf"), ["unchecked"]);

    let action = editor.actions("main.tf").remove(0);
    assert_eq!(action["command"]["command"], "orderlint.fetch");
    assert_eq!(action["isPreferred"], false);
    assert_eq!(requests.load(Ordering::SeqCst), 0);

    editor.received.clear();
    execute(&mut editor, &action);
    editor.wait_for("fetched 1 module");
    editor.wait_for(r#""diagnostics":[]"#);
    assert_eq!(requests.load(Ordering::SeqCst), 1);
}

#[test]
fn a_fetch_elsewhere_is_noticed_without_a_message() {
    let project = Project::with(caller(&serve_module().0));
    let mut editor = Editor::start(&project);
    editor.open("main.tf");
    assert_eq!(editor.codes("main.tf"), ["unchecked"]);

    let mut fetch = command(&project.path(""), &["fetch"]);
    assert_eq!(finish(fetch.env("ORDERLINT_CACHE_DIR", project.path(".cache")), b"").status, 0);
    editor.wait_for(r#""diagnostics":[]"#);
}

#[test]
fn a_missing_local_module_is_not_offered_for_fetching() {
    let project = Project::with(caller("./gone"));
    let mut editor = Editor::start(&project);
    editor.open("main.tf");
    assert!(editor.actions("main.tf").iter().all(|action| action["command"].is_null()));
}
