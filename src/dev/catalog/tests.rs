//! The generator and its verification, on small repositories of invented modules.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use super::{Built, Clones, Totals};

struct Repository(TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(tempdir().unwrap());
        repository.git(&["init"]);
        repository
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        // In a git hook, these would point at the project's own repository.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        git.current_dir(self.0.path()).env("GIT_CONFIG_GLOBAL", self.0.path().join("none"));
        let output = git
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(arguments)
            .output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    fn tag(self, tag: &str, folder: &str, main: &str) -> Self {
        fs::create_dir_all(self.0.path().join(folder)).unwrap();
        fs::write(
            self.0.path().join(folder).join("main.tf"),
            format!("variable \"agent_id\" {{}}\n{main}"),
        )
        .unwrap();
        self.git(&["add", "."]);
        self.git(&["commit", "--allow-empty", "-m", tag]);
        self.git(&["tag", tag]);
        self
    }

    fn release(self, name: &str, version: &str, main: &str) -> Self {
        self.tag(
            &format!("release/coder/{name}/v{version}"),
            &format!("registry/coder/modules/{name}"),
            main,
        )
    }
}

fn with_clones<T>(repositories: &[&Repository], work: impl FnOnce(&Clones) -> T) -> T {
    let folders: Vec<PathBuf> = repositories.iter().map(|clone| clone.0.path().into()).collect();
    let scratch = tempdir().unwrap();
    work(&Clones::unpack(&folders, scratch.path()).unwrap())
}

fn build(repositories: &[&Repository]) -> Built {
    with_clones(repositories, super::build)
}

fn verify(text: &str, repository: &Repository) -> Totals {
    with_clones(&[repository], |clones| super::verify(text.to_owned().leak(), clones).unwrap())
}

/// `arguments` are separated by `; `.
fn script(name: &str, arguments: &str) -> String {
    format!(
        "resource \"coder_script\" \"{name}\" {{\nagent_id = var.agent_id\n{}\n}}\n",
        arguments.replace("; ", "\n")
    )
}

fn variable(name: &str, kind: &str, default: &str) -> String {
    format!("variable \"{name}\" {{\ntype = {kind}\ndefault = {default}\n}}\n")
}

#[track_caller]
fn assert_has(text: &str, lines: &[&str]) {
    let facts: Vec<&str> =
        text.lines().filter_map(|line| line.trim().split(" # ").next()).collect();
    assert!(facts.windows(lines.len()).any(|window| window == lines), "no {lines:?} in\n{text}");
}

const AGENT: &str = "agent {agent_id}";

#[test]
fn conditions_are_stated_or_are_maybe() {
    let main = [
        variable("late", "bool", "false"),
        variable("plugins", "list(string)", "[]"),
        variable("seconds", "number", "60"),
        "data \"coder_workspace\" \"me\" {}\ndata \"coder_parameter\" \"p\" {\nname = \"p\"\ndefault = \"a\"\n}\n"
            .into(),
        script("either", "run_on_start = !var.late; run_on_stop = var.late; timeout = var.seconds"),
        script("both", "count = data.coder_workspace.me.start_count; run_on_start = true; run_on_stop = true"),
        script("neither", "count = length(var.plugins) > 0 && var.late ? 1 : 0; cron = \"0 0 * * * *\""),
        script("never", "count = 0"),
    ];
    let unsure = [
        script("asked", "count = data.coder_parameter.p.value == \"a\" ? 1 : 0"),
        script("many", "count = length(var.plugins)"),
        script("each", "for_each = toset(var.plugins)"),
    ];
    let sure = Repository::new().release("a", "1.0.0", &main.concat());
    let totals = verify(&build(&[&sure]).text, &sure);
    assert!(
        totals.calls > totals.refused + 10 && totals.maybe.is_empty() && totals.wrong.is_empty(),
        "{:?}",
        totals.wrong
    );

    let repository = sure.release("a", "2.0.0", &(main.concat() + &unsure.concat()));
    let text = build(&[&repository]).text;
    let phases = ["phase start if late is not true", "phase stop if late is true"];
    assert_has(&text, &["script either", AGENT, "timeout {seconds}", phases[0], phases[1]]);
    assert_has(
        &text,
        &["script both[0] if workspace.start_count is 1", AGENT, "phase start", "phase stop"],
    );
    assert_has(
        &text,
        &[
            "script neither[0] if late is true and plugins is not empty",
            AGENT,
            "script asked[0] if maybe",
        ],
    );
    assert_has(&text, &["script many[*]", AGENT, "script each[\"*\"]"]);
    let totals = verify(&text, &repository);
    assert!(!totals.maybe.is_empty() && totals.wrong.is_empty(), "{:?}", totals.wrong);
}

#[test]
fn units_pass_through_a_wrapped_module_and_a_false_fact_is_caught() {
    let inner = variable("name", "string", "\"x\"")
        + &script(
            "run",
            r#"run_on_start = true; script = "trap 'coder exp sync complete ${var.name}-up' EXIT\ncoder exp sync start ${var.name}-up""#,
        )
        + &script(
            "hidden",
            r#"count = var.name == "" ? 1 : 0; script = lower("coder exp sync start ${var.name}b")"#,
        )
        + "output \"scripts\" {\nvalue = [\"${var.name}-up\"]\n}\n";
    let outer = "module \"in\" {\nsource = \"registry.coder.com/coder/inner/coder\"\nversion = \"1.0.0\"\n\
                 agent_id = var.agent_id\nname = \"outer\"\n}\noutput \"scripts\" {\nvalue = module.in.scripts\n}\n";
    let repository =
        Repository::new().release("inner", "1.0.0", &inner).release("outer", "1.0.0", outer);
    let text = build(&[&repository]).text;
    assert_has(&text, &["sync start {name}-up", "sync-on-exit complete {name}-up"]);
    assert_has(&text, &["script hidden[0] if name is \"\"", AGENT, "sync ?"]);
    assert_has(&text, &["pass name \"outer\"", "output scripts", "units {in.scripts}"]);
    assert_eq!(verify(&text, &repository).wrong, [""; 0]);
    for (fact, falsehood) in [
        ("phase start", "phase stop"),
        ("complete {name}-up", "complete b"),
        ("\"outer\"", "\"b\""),
        ("is \"\"", "is null"),
    ] {
        assert!(
            !verify(&text.replace(fact, falsehood), &repository).wrong.is_empty(),
            "{falsehood}"
        );
    }
}

#[test]
fn the_repositories_share_one_list_without_what_is_in_doubt() {
    let [starts, stops] =
        ["start", "stop"].map(|phase| script("s", &format!("run_on_{phase} = true")));
    let old = Repository::new()
        .tag("v1.0.0", "a", &starts)
        .tag("release/a/1.0.1", "a", &starts)
        .tag("release/a/v1.0.2", "a", &starts);
    let new = Repository::new()
        .release("a", "1.0.1", &format!("# The same.\n{starts}"))
        .release("a", "1.0.2", &stops);
    let new = new
        .release("a", "1.0.3", "# Lost.\n")
        .release("a", "1.0.4", "resource {")
        .release("a", "1.0.10", &starts);
    let lost = new.git(&["rev-parse", "release/coder/a/v1.0.3:registry/coder/modules/a/main.tf"]);
    fs::remove_file(new.0.path().join(".git/objects").join(&lost[..2]).join(&lost[2..])).unwrap();
    let built = build(&[&new, &old]);
    assert_has(&built.text, &["module coder/a 1.0.0 1.0.1 1.0.10"]);
    assert_eq!(built.left_out.len(), 3);
    assert_eq!(built.left_out[0], "coder/a 1.0.2: its tags disagree");
    assert!(built.left_out[1].ends_with("the clone lacks main.tf"), "{}", built.left_out[1]);
}

#[test]
fn a_hook_is_placed_among_the_calls_and_the_work_of_its_script() {
    let hook = |name: &str| format!("echo '${{base64encode(var.{name})}}' | base64 -d | sh");
    let text = [
        "set -e",
        &hook("early_script"),
        "coder exp sync start a",
        "make",
        &(hook("late_script") + " &"),
        "coder exp sync complete a",
    ];
    let main = variable("early_script", "string", "\"\"")
        + &variable("late_script", "string", "\"\"")
        + &script("run", &format!("run_on_start = true; script = \"{}\"", text.join("\\n")));
    let repository = Repository::new().release("a", "1.0.0", &main);

    let text = build(&[&repository]).text;
    let steps =
        ["runs {early_script}", "sync start a", "works or-exits", "runs {late_script} detached"];
    assert_has(&text, &steps);
    assert_eq!(verify(&text, &repository).wrong, [""; 0]);
    assert!(!verify(&text.replace("runs {early_script}", "works"), &repository).wrong.is_empty());
}

#[test]
fn names_and_sensitive_inputs_are_held() {
    let main = [
        variable("slug", "string", "\"ide\""),
        variable("asks", "bool", "true"),
        "variable \"token\" {\nsensitive = true\ndefault = null\n}\n".into(),
        script("run", "run_on_start = true; display_name = \"Run ${var.slug} if it is new\""),
        "resource \"coder_app\" \"web\" {\nslug = \"${var.slug}-web\"\n}\n".into(),
        "data \"coder_parameter\" \"p\" {\ncount = var.asks ? 1 : 0\nname = \"size\"\n}\n".into(),
    ];
    let repository = Repository::new().release("a", "1.0.0", &main.concat());

    let text = build(&[&repository]).text;
    assert_has(&text, &["input token default null sensitive"]);
    assert_has(&text, &[AGENT, "named \"Run {slug} if it is new\""]);
    assert_has(&text, &["app web", "named \"{slug}-web\""]);
    assert_has(&text, &["parameter p[0] if asks is true", "named \"size\""]);
    assert_eq!(verify(&text, &repository).wrong, [""; 0]);
    for (fact, falsehood) in [("is new", "is old"), ("-web", "-app"), (" if asks is true", "")] {
        let wrong = verify(&text.replace(fact, falsehood), &repository).wrong;
        assert!(!wrong.is_empty(), "{fact}");
    }
}

#[test]
fn effects_follow_the_inputs_and_agree_with_the_source() {
    let text = [
        "git clone ${var.url} ${local.dir}",
        "%{if var.build}cargo install ripgrep%{endif}",
        "cd ${local.dir}",
        "echo '${base64encode(var.last_script)}' | base64 -d | sh",
    ];
    let main = [
        "variable \"url\" {}\n".into(),
        variable("base_dir", "string", "\"\""),
        variable("label", "string", "\"\""),
        variable("build", "bool", "false"),
        variable("last_script", "string", "\"\""),
        "locals {\ndir = \"${var.base_dir == \"\" ? \"~\" : var.base_dir}/code\"\n}\n".into(),
        "output \"repo_dir\" {\nvalue = local.dir\n}\n".into(),
        script("run", &format!("run_on_start = true; script = \"{}\"", text.join("\\n"))),
    ];
    let repository = Repository::new().release("a", "1.0.0", &main.concat());

    let text = build(&[&repository]).text;
    for line in [
        "effect clones path ~/code if url is not blank and base_dir is blank",
        "effect clones path {base_dir}/code if url is not blank and base_dir is not blank",
        "effect installs program rg if build is true",
        "hook {last_script} {base_dir}/code if base_dir is not blank",
        "value \"{base_dir}/code\" if base_dir is not blank",
    ] {
        assert_has(&text, &[line]);
    }
    assert!(!text.contains("label"), "{text}");

    let totals = verify(&text, &repository);
    assert!(totals.effect_calls > 2);
    assert_eq!([totals.wrong, totals.other_effects], [[""; 0]; 2]);
    assert!(!verify(&text.replace(" if build is true", ""), &repository).other_effects.is_empty());
}

#[test]
fn a_hook_that_a_blank_input_keeps_from_running_says_so() {
    let text =
        "[ -n '${var.url}' ] || exit 1\\necho '${base64encode(var.last_script)}' | base64 -d | sh";
    let main = "variable \"url\" {}\n".to_owned()
        + &variable("last_script", "string", "\"\"")
        + &script("run", &format!("run_on_start = true; script = \"{text}\""));
    let repository = Repository::new().release("a", "1.0.0", &main);

    let text = build(&[&repository]).text;
    let condition = " if last_script is not null and url is not blank";
    assert_has(&text, &[&format!("runs {{last_script}}{condition}")]);
    assert_eq!(verify(&text, &repository).wrong, [""; 0]);
    assert!(!verify(&text.replace(condition, ""), &repository).wrong.is_empty());
}

#[test]
fn effects_are_found_where_the_defaults_have_none() {
    let text = "%{if var.log_file != \"\"}date >${var.log_file}%{endif}";
    let main = variable("log_file", "string", "\"\"")
        + &script("run", &format!("run_on_start = true; script = \"{text}\""));
    let repository = Repository::new().release("a", "1.0.0", &main);

    let text = build(&[&repository]).text;
    assert_has(&text, &["effect writes path {log_file} if log_file is not blank"]);
    assert_has(&text, &["effect uses path {log_file}/.. if log_file is not blank"]);
    assert_eq!(verify(&text, &repository).other_effects, [""; 0]);
}
