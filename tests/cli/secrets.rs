//! No output shows a secret, however it is miswritten.

use crate::support::{Project, order, script, scripts};

const SECRET: &str = "hunter2";
const VARIABLE: &str = "variable \"token\" {\n  type = string\n  sensitive = true\n}\n";

/// Ways to get the value wrong, with `@` for the secret.
const MISWRITTEN: [&str; 16] = [
    "@",
    "@.@",
    "@(1)",
    "'@'",
    "\"@",
    "@\"",
    "\"x\"@\"",
    "\"@\" + 1",
    "\"${@}\"",
    "\"x${@\"",
    "\"\\@\"",
    "{ @ = 1 }",
    "\"x\n@\"",
    "<<EOT\n@\n@",
    "<<@\nx",
    "x\n@ = 1\n@ = 2",
];

/// A template whose rule reads the variable `token`.
fn reader() -> String {
    scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, "[var.token]")
}

#[track_caller]
fn assert_kept(project: &Project, flags: &[&str], what: &str) {
    let formats =
        ["human", "json", "sarif", "github"].map(|format| vec!["check", "--format", format]);
    for command in formats.into_iter().chain([vec!["graph"]]) {
        let output = project.run(&[&command, flags].concat());
        assert!(command == ["graph"] || output.status != 0, "{what}: nothing is wrong");

        let all = output.stdout + &output.stderr;
        assert!(!all.contains(SECRET), "{what}: {all}");
    }
}

#[test]
fn a_miswritten_value_in_a_tfvars_file_is_not_shown() {
    for value in MISWRITTEN {
        let values = format!("token = {}\n", value.replace('@', SECRET));
        let project = Project::with(reader() + VARIABLE).file("terraform.tfvars", &values);
        assert_kept(&project, &[], value);
    }
}

#[test]
fn a_miswritten_default_is_not_shown() {
    for value in MISWRITTEN {
        let default = format!("  default = {}\n  type", value.replace('@', SECRET));
        assert_kept(&Project::with(reader() + &VARIABLE.replace("  type", &default)), &[], value);
    }
}

#[test]
fn a_default_is_not_shown_whichever_file_makes_it_sensitive() {
    for value in [SECRET.to_owned(), format!("\"{SECRET}")] {
        let project = Project::with(reader() + VARIABLE)
            .file("override.tf", format!("variable \"token\" {{ default = {value} }}\n"));
        assert_kept(&project, &[], &value);
    }

    let json =
        format!("{{\"variable\": {{\"token\": {{\"sensitive\": true, \"default\":\n{SECRET}}}}}}}");
    assert_kept(&Project::with(reader()).file("v.tf.json", json), &[], "JSON");
}

#[test]
fn a_miswritten_file_of_variables_is_not_quoted() {
    for (name, content) in [
        ("v.tfvars", "token = @"),
        ("v.tfvars", "token @"),
        ("v.json", "{\"token\": @}"),
        ("v.json", "{\"token\": \"@}"),
        ("v.yaml", "token: \"@"),
        ("v.yaml", "token: *@"),
        ("v.yaml", "token: !@ x"),
        ("v.yaml", "token: !!int @"),
        ("v.yaml", "token:@"),
    ] {
        let project = Project::with(reader() + VARIABLE).file(name, content.replace('@', SECRET));
        assert_kept(&project, &["--var-file", name], content);
    }
}

#[test]
fn a_value_beside_a_fault_is_not_shown() {
    let open = scripts(&["a", "build"])
        + &order("o", r#"["coder_script.a"]"#, "[var.open]")
        + "variable \"open\" {}\n";

    // The variable is sensitive, or its name is misspelled, or its block is broken.
    for (variable, name) in [(VARIABLE, "token"), (VARIABLE, "tokn"), (&VARIABLE[..30], "token")] {
        let values = format!(r#"{{"{name}": "{SECRET}", "open": "coder_script.biuld"}}"#);
        let project = Project::with(open.clone() + variable).file("terraform.tfvars.json", values);
        assert_kept(&project, &[], name);

        let diff = project.run(&["--diff", "--unsafe-fixes"]);
        assert!(!(diff.stdout + &diff.stderr).contains(SECRET), "{name}");
    }
}

#[test]
fn a_flag_is_not_repeated_if_its_variable_may_be_sensitive() {
    let flipped = scripts(&["a", "b"])
        + "variable \"on\" {\ntype = bool\ndefault = false\n}\n"
        + &order("o", r#"["coder_script.a"]"#, r#"[var.on ? "typo" : "coder_script.b"]"#);

    for (variable, name) in [(VARIABLE, "tokn"), (&VARIABLE[..30], "token")] {
        let project = Project::with(flipped.clone() + variable);
        let output = project.run(&["--var", &format!("{name}={SECRET}")]);
        assert!(output.stdout.contains(&format!("{name}=...")), "{}", output.stdout);
        assert!(!(output.stdout + &output.stderr).contains(SECRET));
    }
}

#[test]
fn what_a_call_writes_for_a_sensitive_input_is_not_shown() {
    for value in [SECRET.to_owned(), format!("\"{SECRET}\"")] {
        let call = format!("module \"m\" {{\n  source = \"./m\"\n  token = {value}\n}}\n");
        let project = Project::with(call).file("m/main.tf", reader() + VARIABLE);
        assert_kept(&project, &[], &value);
    }
}

#[test]
fn a_password_in_a_module_source_is_not_repeated_in_help() {
    let call = "module \"m\" {\nsource = \"git::https://me:hunter2@example.com/m.git\"\n}\n";
    let rule = order("o", r#"["coder_script.a"]"#, r#"["module.m"]"#);

    let shown = Project::with(scripts(&["a"]) + call + &rule).check(&[]).stdout;
    assert!(shown.contains("--module-path SOURCE=DIR") && !shown.contains("hunter2"), "{shown}");
}

const MODULE: &str = "variable \"license\" {\n  sensitive = true\n}\nvariable \"agent_id\" {}\n";

fn call(source: &str, arguments: &str) -> String {
    format!("module \"m\" {{\n  source = \"{source}\"\n  agent_id = 1\n  {arguments}\n}}\n")
}

/// A rule that is at fault only when the checkbox `on` is ticked.
fn flipped() -> String {
    let after = r#"[data.coder_parameter.on.value ? "typo" : "coder_script.b"]"#;
    scripts(&["a", "b"])
        + "data \"coder_parameter\" \"on\" {\nname = \"on\"\ntype = \"bool\"\ndefault = false\n}\n"
        + &order("o", r#"["coder_script.a"]"#, after)
}

/// Puts a fix right below `text`, whose end is then the context of a diff.
#[track_caller]
fn assert_not_in_diff(project: Project, text: &str) {
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b"]"#);
    let main = scripts(&["a", "b"]) + text + &rule.replace("data ", "resource ");
    let output = project.file("main.tf", main).run(&["--diff", "--unsafe-fixes", "--verbose"]);

    assert!(output.stdout.contains("+data \"coder_script_order\""), "{text}: {}", output.stderr);
    let all = output.stdout + &output.stderr;
    assert!(!all.contains(SECRET), "{all}");
}

#[test]
fn what_feeds_a_sensitive_input_is_not_shown() {
    let default = "variable \"v\" {\n  default = \"hunter2\"\n}\n";
    let parameter = "data \"coder_parameter\" \"p\" {\nname = \"p\"\ndefault = \"hunter2\"\n}\n";
    for (argument, feeder) in [
        ("license = var.v", default),
        ("license = \"x-${trimspace(var.v)}\"", default),
        ("license = local.all.one", "locals {\n  all = { one = \"hunter2\" }\n}\n"),
        ("license = data.coder_parameter.p.value", parameter),
        ("license = path.module == \"\" ? \"\" : \"hunter2\"", ""),
        ("licence = \"hunter2\"", ""),
    ] {
        let project = Project::empty().file("m/main.tf", MODULE);
        assert_not_in_diff(project, &(call("./m", argument) + feeder));
    }
}

#[test]
fn inputs_of_modules_that_are_not_on_disk_are_not_shown() {
    let catalogued = "registry.coder.com/coder/windows-rdp/coder";
    for (source, argument) in [
        (catalogued, "version = \"1.3.0\"\n  admin_password = \"hunter2\""),
        (catalogued, "version = \"1.3.0\"\n  admin_pasword = \"hunter2\""),
        ("example.com/a/b/c", "anything = \"hunter2\""),
    ] {
        assert_not_in_diff(Project::empty(), &call(source, argument));
    }
}

#[test]
fn tokens_in_script_text_and_env_are_not_shown() {
    for text in [
        script("c", "script = \"export NPM_TOKEN=hunter2\""),
        script("c", "script = \"git clone https://me:hunter2@example.com/a\""),
        "resource \"coder_env\" \"e\" {\nname = \"API_KEY\"\nvalue = \"hunter2\"\n}\n".into(),
        "resource \"coder_agent\" \"two\" {\nenv = { key = \"hunter2\" }\n}\n".into(),
        script("c", "script = \"TOKEN=hunter2\"") + &script("d", "script = \"login hunter2\""),
    ] {
        assert_not_in_diff(Project::empty(), &text);
    }
}

#[test]
fn a_token_stays_hidden_where_the_shell_has_put_it() {
    let text = "script = \"TOKEN=hunter2; coder exp sync want me $TOKEN; coder exp sync start me\"";
    assert_kept(
        &Project::with(scripts(&[]) + &script("a", text)),
        &["--deny=sync-unknown-unit"],
        text,
    );
}

#[test]
fn a_miswritten_input_is_not_shown() {
    let rule = scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, r#"["module.m", "typo"]"#);
    let module = MODULE.to_owned() + &script("s", "agent_id = var.agent_id\nscript = var.license");
    let feeder = "license = local.l\n}\nlocals {\n  l = \"hunter2\",".to_owned();

    let values =
        MISWRITTEN.into_iter().chain(["\"@\","]).filter(|value| !value.contains("@ = 1\n"));
    let arguments = values.map(|value| format!("license = {}", value.replace('@', SECRET)));
    for argument in arguments.chain([feeder]) {
        let project = Project::with(call("./m", &argument) + &rule).file("m/main.tf", &module);
        assert_kept(&project, &[], &argument);
    }
}

#[test]
fn a_flag_that_feeds_a_secret_is_not_repeated() {
    let main = flipped() + "variable \"v\" {}\n" + &call("./m", "license = var.v");
    let project = Project::with(main).file("m/main.tf", MODULE);
    for flag in ["--var=v=@", "--param=api_key=@", "--module-path=git::https://a:@@example.com=m"] {
        assert_kept(&project, &[&flag.replacen('@', SECRET, 1), "--verbose"], flag);
    }
    for pair in ["v=", "v=two"] {
        assert_kept(&project, &["--var", pair, SECRET], "a value with a space");
    }
}

#[test]
fn a_shared_value_is_shown_only_if_a_checked_template_calls_it_harmless() {
    let reader = scripts(&["a"]) + &order("o", r#"["coder_script.a"]"#, "[var.open]");
    let project = Project::empty()
        .file("a/main.tf", reader + "variable \"open\" {}\n")
        .file("b/main.tf", MODULE)
        .file("ci.tfvars.json", r#"{"license": "hunter2", "open": "coder_script.typo"}"#);

    let shown = project.run(&["--var-file", "ci.tfvars.json", "a"]).stdout;
    assert!(shown.contains(r#"*, "open": "coder_script.typo"}"#) && !shown.contains(SECRET));
    let shown = project.run(&["--var-file", "ci.tfvars.json"]).stdout;
    assert!(shown.contains(r#"*, "open": "coder_script.typo"}"#) && !shown.contains(SECRET));
}

#[test]
fn a_password_that_is_also_a_name_spoils_no_address() {
    let main = scripts(&[]) + &script("postgres16", "script = \"PGPASSWORD=postgres16 psql\"");
    let graph = Project::with(main).run(&["graph", "--format", "json"]).json();
    assert_eq!(graph["scripts"][0]["address"], "coder_script.postgres16");
}

#[test]
fn a_fix_that_moves_a_secret_is_made_exactly_and_never_printed() {
    let main = "resource \"coder_agent\" \"main\" {\n  startup_script = <<-EOT\n    \
                export TOKEN=hunter2\n    git clone https://example.com/a ~/a\n  EOT\n}\n"
        .to_owned()
        + &script("build", "script = \"cd ~/a\"");
    let project = Project::with(main);
    let flags = ["--deny=missing-order", "--unsafe-fixes"];
    assert_kept(&project, &flags, "a moved script");
    assert!(project.check(&flags).diagnostics()[0]["fix"].is_null());
    assert!(!project.run(&[flags[0], flags[1], "--diff"]).stdout.contains(SECRET));

    assert_eq!(project.run(&[flags[0], flags[1], "--fix"]).status, 0);
    let fixed = std::fs::read_to_string(project.path("main.tf")).unwrap();
    assert!(fixed.contains("export TOKEN=hunter2\n") && !fixed.contains("  startup_script"));
}

#[test]
fn a_value_in_another_broken_block_is_not_shown() {
    let env = "resource \"coder_env\" \"e\" {\nname = \"TOKEN\"\nvalue = \"hunter2\",\n}\n";
    assert_kept(&Project::with(env), &[], env);

    let json = r#"{"module": {"m": {"source": "./m", "license": "hunter2",,}}}"#;
    assert_kept(&Project::empty().file("main.tf.json", json), &[], json);

    let misspelled = call("./m", "license = \"hunter2\"").replace("module", "modul");
    assert_not_in_diff(Project::empty(), &misspelled);
}

#[test]
fn a_plain_word_that_feeds_a_secret_is_not_quoted() {
    let rule = order("o", r#"["coder_script.a"]"#, "[local.word]");
    let main = scripts(&["a"]) + &rule + "locals {\n  word = \"sesame\"\n}\n";
    let project = Project::with(main + &call("./m", "license = local.word"));
    let shown = project.file("m/main.tf", MODULE).run(&[]).stdout;
    assert!(shown.contains("invalid-selector") && !shown.contains("sesame"), "{shown}");
}

#[test]
fn an_option_that_feeds_a_secret_is_not_named_as_a_tried_value() {
    let inputs = r#"
data "coder_parameter" "access" {
  name    = "access"
  default = "Alpha1word"
  option { value = "Alpha1word" }
  option { value = "Beta2word" }
}
resource "coder_env" "token" {
  name  = "API_TOKEN"
  value = data.coder_parameter.access.value
}
"#;
    let counted =
        script("b", r#"count = startswith(data.coder_parameter.access.value, "A") ? 1 : 0"#);
    let rule = order("o", r#"["coder_script.a"]"#, r#"["coder_script.b[0]"]"#);
    let project = Project::with(scripts(&["a"]) + inputs + &counted + &rule);

    for format in ["human", "json"] {
        let shown = project.run(&["--format", format]).stdout;
        assert!(shown.contains("unknown-instance") && !shown.contains("Beta2word"), "{shown}");
    }
}
