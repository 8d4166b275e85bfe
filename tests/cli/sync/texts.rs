//! Where the text of a script comes from, and where a finding points.

use super::*;

#[test]
fn text_that_is_passed_to_a_module_provides_and_wants() {
    for body in [
        "echo ${base64encode(var.post_script)} | base64 -d > f; sh f",
        "${var.post_script}",
        "make",
    ] {
        let module = "variable \"agent_id\" {}\nvariable \"post_script\" {}\n".to_owned()
            + &running("run", body, "agent_id = var.agent_id");
        let with = |wanted| {
            let call = "module \"m\" {\n  source = \"./m\"\n  agent_id = coder_agent.main.id\n  post_script = <<EOT";
            let call = format!("{call}\n{}\nEOT\n}}\n", lines("ready", wanted));
            project(&[&call, &unit("clone", ""), &unit("b", "ready")]).file("m/main.tf", &module)
        };
        assert_eq!(with("clone").check(&[]).codes(), NONE);
        let typo = with("clnoe");
        assert_eq!(underlined(&typo, &only(&typo, UNKNOWN)), "main.tf: clnoe");
    }
}

#[test]
fn names_come_from_module_inputs_and_outputs() {
    let module = "variable \"agent_id\" {}\nvariable \"name\" {}\noutput \"units\" { value = [\"${var.name}-ready\"] }\n";
    let module = module.to_owned()
        + &running("run", &lines("${var.name}-ready", ""), "agent_id = var.agent_id");
    let call = "module \"m\" {\n  source = \"./m\"\n  agent_id = coder_agent.main.id\n  name = \"db\"\n}\n";
    let with = |wanted| project(&[call, &unit("b", wanted)]).file("m/main.tf", &module);
    assert_eq!(with("${join(\" \", module.m.units)}").check(&[]).codes(), NONE);
    assert_eq!(text(&only(&with("db_ready"), UNKNOWN)["help"]), "did you mean \"db-ready\"?");
}

#[test]
fn a_call_in_a_file_is_shown_there_and_labels_the_argument() {
    let saved =
        spelled("\u{feff}#!/bin/sh\r\n# é\r\nA=$B SYNC want b \\\r\n\tclnoe\r\nSYNC start b");
    for read in ["file(\"${path.module}/run é.sh\")", "templatefile(local.path, {})"] {
        let blocks = [
            &unit("clone", ""),
            "locals { path = \"run é.sh\" }\n",
            &script("b", &format!("script = {read}")),
        ];
        let project = project(&blocks).file("run é.sh", &saved);
        let [line_ends, found] = &project.check(&[]).diagnostics()[..] else { panic!("{read}") };
        assert_eq!(underlined(&project, line_ends), "run é.sh: #!/bin/sh");
        assert_eq!(underlined(&project, found), "run é.sh: clnoe");
        assert_eq!(underlined(&project, &found["related"][0]), format!("main.tf: {read}"));
    }
}

#[test]
fn a_name_from_elsewhere_is_labelled_where_it_is_written() {
    let quoted = script(
        "b",
        &spelled("script = \"echo \\\"x\\\"\\nD=clnoe\\nSYNC want b $D\\nSYNC start b\""),
    );
    let from_local = "locals { name = \"clnoe\" }\n".to_owned() + &unit("b", "${local.name}");
    for (block, primary) in [(quoted, "main.tf: $D"), (from_local, "main.tf: want")] {
        let project = project(&[&block]);
        let found = only(&project, UNKNOWN);
        assert_eq!(underlined(&project, &found), primary);
        assert_eq!(underlined(&project, &found["related"][0]), "main.tf: clnoe");
    }
}

#[test]
fn a_changed_script_rechecks_the_template_that_reads_it() {
    let main =
        AGENT.to_owned() + &script("b", "script = file(\"${path.module}/../shared/run.sh\")");
    let project =
        Project::empty().git(".").file("web/main.tf", main).file("shared/run.sh", lines("b", "a"));
    assert_eq!(project.check(&["shared/run.sh"]).codes(), [UNKNOWN]);
    // Without its calls, it may have been the provider of another script's unit.
    assert_eq!(
        project.file("shared/run.sh", "make").check(&["shared/run.sh"]).json()["summary"]["templates"],
        1
    );
}

#[test]
fn a_secret_is_never_printed() {
    let secret = |value: &str| {
        format!("variable \"s\" {{\n  sensitive = true\n  default = <<EOT\n{value}\nEOT\n}}\n")
    };
    let name = "${trimspace(var.s)}";
    for blocks in [
        [secret("hunter2"), unit("a", name), String::new()],
        [secret("hunter2"), unit(name, "").replacen(name, "a", 1), unit("b", "hunter")],
        [
            secret("hunter2"),
            running("a", &format!("SYNC start {name}"), "count = 2"),
            unit("b", name),
        ],
        [secret(&lines("a", "hunter2")), script("a", "script = var.s"), String::new()],
    ] {
        let project = project(&[&blocks.concat()]);
        for format in ["human", "json"] {
            let output = project.run(&["check", "--format", format]).stdout;
            assert!(output.contains("sync-") && !output.contains("hunter2"), "{output}");
        }
    }
}

#[test]
fn text_that_cannot_be_read_gets_a_note_and_no_warning() {
    let call = spelled("SYNC complete a\n");
    let python = format!("#!/usr/bin/env python3\nos.system('{}')", call.trim());
    let broken = project(&[&script("a", "script = file(\"a\")"), &unit("b", "a")]);
    only(&broken.file("a", format!("echo \"x\n{call}")), "warning[script-syntax]");

    for text in [python, call.clone() + &"$(".repeat(100_000), call + &"x ".repeat(600_000)] {
        only(
            &project(&[&script("a", "script = file(\"a\")"), &unit("b", "a")]).file("a", text),
            UNCHECKED,
        );
    }
    only(&project(&[&running("a", "SYNC want a b c d e f g h i j k", "count = 2000")]), UNCHECKED);
    only(&project(&[&running("a", "SYNC complete a-$X", "count = 501")]), UNCHECKED);
}

#[test]
fn a_script_inside_another_may_provide_a_unit_only_if_it_has_an_unknown_command() {
    let around = |inner: &str| {
        let encoded = format!("echo '${{base64encode(\"{inner}\")}}' | base64 -d > /tmp/inner");
        let outer = running("a", &format!("{}\n{encoded}\n/tmp/inner", lines("a", "")), "");
        codes(&[OWNER, &outer, &unit("b", "inner")])
    };

    assert_eq!(around("make"), [UNKNOWN]);
    assert_eq!(around("echo ${data.coder_workspace_owner.me.name}"), [UNKNOWN]);
    assert_eq!(around("cd && ${data.coder_workspace_owner.me.full_name}"), [UNCHECKED]);
    assert_eq!(around("SYNC start inner; SYNC complete inner"), NONE);
}
