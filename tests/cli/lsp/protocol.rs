//! The life cycle, bad messages, positions and URIs.

use serde_json::{Value, json};

use super::editor::{Editor, framed};
use crate::support::{Project, order, scripts};

fn misspelled() -> String {
    scripts(&["clone", "install"])
        + &order("o", r#"["coder_script.install"]"#, r#"["coder_script.clon"]"#)
}

#[test]
fn the_exit_status_says_whether_a_shutdown_came_first() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), 0);

    for mut editor in [Editor::spawn(&project), Editor::start(&project)] {
        editor.notify("exit", Value::Null);
        assert_eq!(editor.exit_status(), 1);
    }
    let mut editor = Editor::start(&project);
    editor.write("Content-Length: 50\r\n\r\n{");
    assert_eq!(editor.exit_status(), 1, "the input ends inside a message");
}

#[test]
fn initialize_comes_first_and_once() {
    let project = Project::empty();
    let mut editor = Editor::spawn(&project);
    editor.edit("main.tf", &misspelled());
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(editor.request("initialize", json!([]))["error"]["code"], -32602);
    let greeting = editor.ask("initialize", json!({"capabilities": {"general": 7}}));
    assert_eq!(greeting["capabilities"]["positionEncoding"], "utf-16");
    assert_eq!(editor.request("initialize", json!({}))["error"]["code"], -32600);
    assert!(editor.codes("main.tf").is_empty());
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_one_an_answer() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    let body = r#"{"jsonrpc":"2.0","method":"a"}"#;
    let with_length = |length: &str| format!("Content-Length: {length}\r\n\r\n{body}").into_bytes();
    for (bytes, code) in [
        (framed("{oops").into_bytes(), -32700),
        (framed("").into_bytes(), -32700),
        (framed("[".repeat(100_000)).into_bytes(), -32700),
        (b"Content-Length: 3\r\n\r\n\"\xff\"".to_vec(), -32700),
        (format!("Content-Type: text\r\n\r\n{body}").into_bytes(), -32700),
        (format!("\u{1}no colon\r\n\r\n{}", "x".repeat(300_000)).into_bytes(), -32700),
        (with_length("many"), -32700),
        (with_length("-1"), -32700),
        (with_length("999999999999"), -32700),
        (with_length("99999999999999999999999"), -32700),
        (with_length("10"), -32700),
        (with_length("35"), -32700),
        (with_length("5000"), -32700),
        (framed("[]").into_bytes(), -32600),
        (framed("{}").into_bytes(), -32600),
        (framed(r#"{"id":{},"method":"shutdown"}"#).into_bytes(), -32600),
        (framed(r#"{"id":"x","method":5}"#).into_bytes(), -32600),
        (
            framed(r#"{"id":"x","method":"textDocument/hover","params":{"position":-1}}"#)
                .into_bytes(),
            -32602,
        ),
    ] {
        editor.received.clear();
        editor.write(&bytes);
        editor.wait();
        let codes: Vec<_> =
            editor.received.iter().map(|message| &message["error"]["code"]).collect();
        assert_eq!(
            codes,
            [code, -32601],
            "{}",
            String::from_utf8_lossy(&bytes[..bytes.len().min(80)])
        );
    }
    editor.edit("main.tf", &misspelled());
    assert_eq!(editor.codes("main.tf"), ["unknown-selector"]);
}

#[test]
fn what_needs_no_answer_gets_none() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    editor.received.clear();
    editor.write(framed(r#"{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":""}}"#));
    editor.write("content-length:14\nContent-Type: x\n\n{\"method\":\"a\"}\n");
    editor.notify("$/cancelRequest", json!({"id": 99}));
    let unopened = json!({"uri": editor.uri("other.tf"), "version": 2});
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": unopened, "contentChanges": [{"text": "{"}]}),
    );
    for uri in ["untitled:Untitled-1", "git:/main.tf", "file:///", "file:///%ff.tf", "nonsense"] {
        let document = json!({"uri": uri, "languageId": "terraform", "version": 1, "text": "{"});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        let at = json!({"textDocument": document, "position": {"line": 0, "character": 0}});
        assert_eq!(editor.ask("textDocument/hover", at), Value::Null);
    }
    assert!(
        editor.received.iter().all(|message| message.get("result").is_some()),
        "{:?}",
        editor.received
    );
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    editor.wait();
    assert!(editor.received.iter().any(|message| message["method"] == "window/logMessage"));
}

#[test]
fn every_position_in_every_beginning_of_a_file_has_an_answer() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    let whole = misspelled().replace("clone", "é🚀").replace('\n', "\r\n");
    for (end, _) in whole.char_indices().step_by(3) {
        editor.edit("main.tf", &whole[..end]);
        let last = whole[..end].matches('\n').count();
        for (line, character) in [(last, 9999), (last, 15), (u32::MAX as usize, 0)] {
            let at = json!({
                "textDocument": {"uri": editor.uri("main.tf")},
                "position": {"line": line, "character": character},
            });
            for method in ["completion", "hover", "definition"] {
                editor.ask(&format!("textDocument/{method}"), at.clone());
            }
        }
    }
    assert!(
        editor.received.iter().all(|message| !message.to_string().contains("orderlint failed"))
    );
}

#[test]
fn columns_are_in_the_first_encoding_of_the_client_that_we_know() {
    let rule = order("o", r#"["coder_script.a"]"#, "local.a");
    let local = "\u{feff}locals { a = /*é🚀*/ [\"x\"] }\r\n";
    let project = Project::with(scripts(&["a"]) + &rule).file("locals.tf", local);
    for (offered, mark, column) in
        [(["utf-8", "utf-16"], 3, 25), (["ebcdic", "utf-16"], 1, 22), (["utf-32", "utf-8"], 1, 21)]
    {
        let mut editor =
            Editor::with(&project, &[""], json!({"general": {"positionEncodings": offered}}));
        editor.open("main.tf");
        // A byte order mark has a column only if the editor has sent it to us.
        assert_eq!(
            editor.diagnostics("locals.tf")[0]["range"]["start"],
            json!({"line": 0, "character": column})
        );
        editor.open("locals.tf");
        assert_eq!(
            editor.diagnostics("locals.tf")[0]["range"]["start"]["character"],
            column + mark
        );

        let range = editor.diagnostics("locals.tf")[0]["range"].clone();
        let document = json!({"uri": editor.uri("locals.tf"), "version": 99});
        let change = json!({"range": range, "text": "\"module.m\""});
        editor.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        assert_eq!(editor.codes("locals.tf"), ["unknown-selector"]);
    }
}

#[cfg(unix)]
#[test]
fn answers_name_files_as_the_client_does() {
    let project = Project::empty()
        .file("real/t/main.tf", "module \"m\" { source = \"../é #1\" }\n")
        .file("real/é #1/main.tf", misspelled())
        .link("my link", "real");
    for folders in [&["my link"][..], &[]] {
        let mut editor = Editor::with(&project, folders, json!({}));
        editor.open("my link/t/main.tf");
        assert_eq!(editor.codes("my link/é #1/main.tf"), ["unknown-selector"]);
        assert!(editor.received.iter().all(|message| !message.to_string().contains("/real/")));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_works_where_no_thread_can_be_started() {
    let project = Project::empty()
        .file("web/main.tf", "module \"m\" { source = \"../m\" }\n")
        .file("m/main.tf", misspelled());

    // No address space has room for a stack of this size.
    let mut editor = Editor::spawn_in(&project, &[("RUST_MIN_STACK", "1000000000000000000")]);
    editor.ask("initialize", json!({"capabilities": {}, "rootUri": editor.uri("")}));
    editor.open("m/main.tf");
    editor.wait_for("unknown-selector");

    editor.ask("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), 0);
}

#[test]
fn every_request_in_a_burst_of_edits_gets_one_answer_and_the_last_a_result() {
    let project = Project::with("");
    let mut editor = Editor::start(&project);
    editor.open("main.tf");

    let mut burst = String::new();
    for id in 100..140 {
        let document = json!({"uri": editor.uri("main.tf"), "version": id});
        let change =
            json!({"textDocument": document, "contentChanges": [{"text": format!("# {id}")}]});
        let place = json!({"textDocument": document, "position": {"line": 0, "character": 0}});
        burst += &framed(json!({"method": "textDocument/didChange", "params": change}));
        burst += &framed(json!({"id": id, "method": "textDocument/hover", "params": place}));
        if id % 2 == 0 {
            burst += &framed(json!({"method": "$/cancelRequest", "params": {"id": id}}));
        }
    }
    editor.write(burst);
    editor.wait();

    let answers: Vec<_> =
        editor.received.iter().filter(|sent| sent["id"].as_i64() >= Some(100)).collect();
    assert!(answers.iter().map(|answer| answer["id"].as_i64().unwrap()).eq(100..140));
    assert!(answers[39].get("result").is_some());
    for code in answers.iter().filter_map(|answer| answer["error"]["code"].as_i64()) {
        assert!([-32800, -32801].contains(&code));
    }
}
