//! Units that nothing provides or completes, and what could do so unseen.

use super::*;

#[test]
fn a_conditional_want_is_reported_only_when_misspelt() {
    let with = |wanted| {
        codes(&[
            &unit("clone", ""),
            &running("b", &format!("[ -n \"$X\" ] && SYNC want b {wanted}\nSYNC start b"), ""),
        ])
    };
    assert_eq!(with("proxy"), [UNCHECKED]);
    assert_eq!(with("clnoe"), [UNKNOWN]);
}

#[test]
fn an_agents_own_scripts_take_part() {
    let agent = |wanted| {
        format!(
            "resource \"coder_agent\" \"main\" {{\n  startup_script = <<EOT\n{}\nEOT\n}}\n",
            lines("boot", wanted)
        )
    };
    assert_eq!(Project::with(agent("") + &unit("a", "boot")).check(&[]).codes(), NONE);
    let found = only(&Project::with(agent("a") + &unit("a", "boot")), DEADLOCK);
    assert!(text(&found["message"]).contains("coder_agent.main.startup_script → coder_script.a"));
}

#[test]
fn units_belong_to_an_agent_and_last_until_it_stops() {
    let elsewhere = running("there", &lines("a", ""), "agent_id = coder_agent.other.id");
    let found = only(&project(&[OTHER_AGENT, &elsewhere, &unit("b", "a")]), UNKNOWN);
    assert!(text(&found["help"]).contains("coder_agent.other"));
    assert_eq!(codes(&[OTHER_AGENT, &elsewhere, &unit("a", "")]), NONE);

    let stopping = |name, wanted| running("stop", &lines(name, wanted), ON_STOP);
    assert_eq!(codes(&[&unit("a", ""), &stopping("b", "a")]), NONE);
    assert_eq!(codes(&[&unit("a", ""), &stopping("a", "")]), NONE);
    assert_eq!(codes(&[&unit("a", "b"), &stopping("b", "")]), [UNKNOWN]);
}

#[test]
fn a_unit_that_never_completes_is_one_fault_for_all_who_want_it() {
    let replaced = running("a", &format!("{}\ntrap 'rm x' EXIT", lines("a", "")), "");
    let found = only(&project(&[&replaced, &unit("b", "a"), &unit("c", "a")]), NEVER);
    assert!(text(&found["help"]).contains("one EXIT trap"));
    assert_eq!(codes(&[&replaced]), NONE);
}

#[test]
fn only_sure_starts_share_a_unit() {
    assert_eq!(codes(&[&unit("a", ""), &running("b", "SYNC start a", "")]), [SHARED]);
    assert_eq!(codes(&[&unit("a", ""), &running("b", "[ -f x ] && SYNC start a", "")]), NONE);
    assert_eq!(codes(&[&running("b", "SYNC start a\nSYNC complete a\nSYNC start a", "")]), NONE);
    assert_eq!(codes(&[&running("b", &lines("b-${count.index}", ""), "count = 2")]), NONE);
}

#[test]
fn what_might_provide_a_unit_makes_the_warning_a_note() {
    let beside = |block: &str| codes(&[OWNER, OTHER_AGENT, &unit("b", "clone"), block]);
    let name = "${data.coder_workspace_owner.me.full_name}";
    let module = |agent| {
        format!(
            "module \"m\" {{\n  source = \"git::https://example.com/m\"\n  agent_id = coder_agent.{agent}.id\n}}\n"
        )
    };
    assert_eq!(beside(&module("main")), [UNCHECKED]);
    assert_eq!(beside(&running("a", name, "")), [UNCHECKED]);
    assert_eq!(beside(&script("a", "script = file(\"absent.sh\")")), ["error[invalid-expression]"]);
    assert_eq!(beside(&running("a", &lines(name, ""), "")), [UNCHECKED]);
    for lines in [
        "for one in {clone,build}; do SYNC start $one; SYNC complete $one; done",
        ". ~/helpers.sh; SYNC start clone; finish clone",
    ] {
        assert_eq!(beside(&running("a", lines, "")), [UNCHECKED], "{lines}");
    }

    let counted = running("a", &lines("clone", ""), &format!("count = length(\"{name}\")"));
    assert_eq!(beside(&counted), [UNCHECKED]);

    assert_eq!(beside(&module("other")), [UNKNOWN]);
    assert_eq!(beside(&running("a", &format!("echo hello {name}"), "")), [UNKNOWN]);
    assert_eq!(beside(&running("a", &lines(&format!("home-{name}"), ""), "")), [UNKNOWN]);
    assert_eq!(beside(&running("a", "echo 'SYNC complete clone'", "")), [UNKNOWN]);
}

#[test]
fn calls_that_are_seen_and_not_understood_make_the_warning_a_note() {
    let beside = |block: &str| codes(&[&unit("b", "a"), block]);
    let started = |rest: &str| beside(&running("a", &format!("SYNC start a\n{rest}"), ""));
    for rest in [
        "cat > a.service <<END\nExecStartPost=/usr/bin/SYNC complete a\nEND",
        "python3 - <<END\nos.system('SYNC complete a')\nEND",
        "alias s='SYNC'\ns complete a",
        "trap 'SYNC complete a' EXIT\nold=$(trap -p EXIT)\ntrap - EXIT\neval \"$old\"",
    ] {
        assert_eq!(started(rest), [UNCHECKED], "{rest}");
    }
    assert_eq!(started("IFS=,\nall=a,c\nfor one in $all; do SYNC complete $one; done"), NONE);
    assert_eq!(started("cat > notes <<END\n# SYNC complete a\nEND"), [NEVER]);

    let variable = |value: &str| {
        beside(&format!("resource \"coder_env\" \"e\" {{\nvalue = \"{value}\"\n}}\n"))
    };
    assert_eq!(variable(&spelled("SYNC complete a")), [UNCHECKED]);
    assert_eq!(variable("sync"), [UNKNOWN]);
}

#[test]
fn a_module_that_is_given_no_agent_provides_nothing() {
    let given = |inputs: &str| {
        let call =
            format!("module \"m\" {{\nsource = \"git::https://example.com/m\"\n{inputs}\n}}\n");
        codes(&[OWNER, &unit("b", "a"), &call])
    };
    for inputs in
        ["", "a = [1]", "a = data.coder_workspace_owner.me.name", "depends_on = [coder_agent.main]"]
    {
        assert_eq!(given(inputs), [UNKNOWN], "{inputs}");
    }
    for inputs in ["a = coder_agent.main.id", "a = { b = [coder_agent.main] }"] {
        assert_eq!(given(inputs), [UNCHECKED], "{inputs}");
    }
}

#[test]
fn a_name_that_is_not_known_gets_a_note() {
    let found = only(&project(&[&unit("a", ""), &unit("b", "a db-$KIND")]), UNCHECKED);
    assert!(text(&found["message"]).contains("\"db-…\", whose name is not known"));
}

#[test]
fn complete_releases_only_a_unit_that_was_started_or_given_a_want() {
    let with_a = |lines| codes(&[&running("a", lines, ""), &unit("b", "a")]);
    assert_eq!(with_a("make\nSYNC complete a"), [NEVER]);
    assert_eq!(with_a("trap 'SYNC complete a' EXIT\nmake"), [NEVER]);
    assert_eq!(with_a("SYNC complete a\nSYNC start a"), [NEVER]);
    assert_eq!(with_a("SYNC start a\ntrap SYNC complete a EXIT"), [NEVER]);
    assert_eq!(
        with_a("end() { SYNC complete a; }\ntrap end EXIT\nSYNC start a\ntrap 'rm x' EXIT"),
        [NEVER]
    );
    assert_eq!(with_a("echo 'SYNC complete $1' >~/bin/end\nSYNC start a\nend a"), NONE);
    assert_eq!(
        with_a("echo 'SYNC complete $1' >/tmp/end\nSYNC start a\npm2 start /tmp/end -- a"),
        [UNCHECKED]
    );
    assert_eq!(with_a("SYNC start a\nend_1() { SYNC complete a; }\nend_$STEP"), NONE);
    assert_eq!(with_a("[ -f x ] && SYNC start a\nSYNC complete a"), [UNCHECKED]);
    assert_eq!(with_a("make && SYNC start a\nSYNC complete a"), NONE);

    let apart = [running("a", "SYNC start a", ""), running("c", "SYNC complete a", "")];
    assert_eq!(codes(&[&apart.concat(), &unit("b", "a")]), NONE);
}

#[test]
fn lists_that_the_shell_takes_apart_are_followed() {
    for wants in [
        "IFS=, read -ra all <<< 'a,LAST'\nfor one in \"$${all[@]}\"; do SYNC want b \"$one\"; done",
        "all=(a)\nall+=(LAST)\nSYNC want b \"$${all[@]}\"",
        "all=a,LAST\nSYNC want b $${all//,/ }",
        "for one in $(echo a,LAST | tr , ' '); do SYNC want b $one; done",
        "printf '%s\\n' a LAST | while read -r one; do SYNC want b $one; done",
        "one=LAST\ncase $one in '' | none) ;; *) SYNC want b $one ;; esac",
    ] {
        let with = |last| {
            let b = running("b", &format!("{}\nSYNC start b", wants.replace("LAST", last)), "");
            codes(&[&unit("a", ""), &unit("clone", ""), &b])
        };
        assert_eq!(with("clone"), NONE, "{wants}");
        assert_eq!(with("proxy"), [UNKNOWN], "{wants}");
    }
}

#[test]
fn no_exit_trap_runs_after_exec() {
    let ending_in = |last: &str| {
        project(&[&unit("b", "a"), &running("a", &format!("{}\n{last}", lines("a", "")), "")])
    };
    assert!(text(&only(&ending_in("exec code-server"), NEVER)["help"]).contains("after `exec`"));
    assert_eq!(ending_in("[ -f a ] && exec b").check(&[]).codes(), [UNCHECKED]);
    for last in ["exec >log 2>&1", "(exec make)", "SYNC complete a\nexec b", "exec \"$@\""] {
        assert_eq!(ending_in(last).check(&[]).codes(), NONE, "{last}");
    }
}

#[test]
fn a_file_that_cannot_be_read_may_provide_it() {
    assert_eq!(
        project(&[&unit("b", "a")]).file("more.tf", "resource {{").check(&[]).codes(),
        ["error[syntax-error]"]
    );
}

#[test]
fn a_module_on_its_own_may_want_what_others_provide() {
    let own = |name, wanted| running(name, &lines(name, wanted), "agent_id = var.agent_id");
    let module = |blocks: &[String]| {
        Project::with("variable \"agent_id\" {}\n".to_owned() + &blocks.concat())
    };
    assert_eq!(module(&[own("a", "theirs")]).check(&[]).codes(), [UNCHECKED]);
    assert_eq!(module(&[own("a", "b"), own("b", "a")]).check(&[]).codes(), [DEADLOCK]);
}

#[test]
fn the_closing_line_counts_wanted_units_as_something_to_check() {
    let unordered = |wanted| {
        let output = project(&[&unit("a", ""), &unit("b", wanted)]).check(&[]);
        output.json()["summary"]["unordered_templates"].clone()
    };
    assert_eq!([unordered(""), unordered("a")], [1, 0]);
}

#[test]
fn no_start_can_count_on_a_script_that_only_cron_runs() {
    let cron = running("a", &lines("a", ""), "run_on_start = false\ncron = \"0 0 * * * *\"");
    let found = only(&project(&[&cron, &unit("b", "a")]), UNKNOWN);
    assert!(text(&found["help"]).starts_with("only cron runs"));
}

#[test]
fn a_job_that_is_written_first_may_complete_a_unit_that_is_started_later() {
    let provider = |lines: &str| codes(&[&running("a", lines, ""), &unit("b", "a")]);
    assert_eq!(provider("(sleep 1; SYNC complete a) >/dev/null 2>&1 &\nSYNC start a"), NONE);
    assert_eq!(provider("(SYNC complete a; SYNC start a) >/dev/null 2>&1 &"), [NEVER]);
}

#[test]
fn a_name_from_a_release_that_the_catalogue_lacks_says_so() {
    let module = "module \"m\" {\nsource = \"registry.coder.com/coder/git-clone/coder\"\n\
                  version = \"99.0.0\"\nagent_id = coder_agent.main.id\n}\n";
    let wanted = "${join(\" \", module.m.scripts)}";
    let greeting = running("c", "echo ${data.coder_workspace_owner.me.name}", "");
    let found = only(&project(&[OWNER, module, &greeting, &unit("b", wanted)]), UNCHECKED);

    assert!(text(&found["message"]).contains("has no git-clone 99.0.0"), "{found}");
    assert!(text(&found["help"]).contains("orderlint fetch"), "{found}");
}

#[test]
fn a_complete_counts_only_where_a_run_gets_to_it() {
    for (lines, blocker) in [
        ("SYNC start a\nredis-server\nSYNC complete a", "redis-server"),
        ("trap 'SYNC complete a' EXIT\nSYNC start a\nredis-server", "redis-server"),
        ("SYNC start a\nexit 0\nSYNC complete a", "exit"),
        ("SYNC start a\nif [ x = y ]; then SYNC complete a; fi", "x = y"),
        ("trap 'SYNC complete a' INT TERM\nSYNC start a", "INT"),
    ] {
        let project = project(&[&running("a", lines, ""), &unit("b", "a")]);
        let found = only(&project, NEVER);
        let mut places = found["related"].as_array().unwrap().iter();
        assert!(places.any(|place| underlined(&project, place).contains(blocker)), "{found}");
    }
}

#[test]
fn a_complete_that_is_not_reached_is_no_fault_where_nothing_surely_waits_in_vain() {
    let skipped = running("a", "if false; then SYNC start a; SYNC complete a; fi", "");
    let waiter = |lines: &str| codes(&[&skipped, &running("b", lines, "")]);
    assert_eq!(waiter("if false; then SYNC want b a; fi\nSYNC start b"), NONE);
    assert_eq!(waiter("SYNC want b a\nif false; then SYNC start b; fi"), NONE);
    assert_eq!(waiter("if [ -d ~/a ]; then SYNC want b a; fi\nSYNC start b"), [UNCHECKED]);

    let stopped = running("a", &format!("{}\nredis-server", lines("a", "")), "timeout = 60");
    assert_eq!(codes(&[&stopped, &unit("b", "a")]), [UNCHECKED]);
}

#[test]
fn a_test_of_the_workspace_that_can_pass_the_only_complete_by_is_named() {
    let provider = |lines: &str| project(&[&running("a", lines, ""), &unit("b", "a")]);
    let restart = provider("SYNC start a\n[ -d repo ] && exit 0\nSYNC complete a");
    let found = only(&restart, UNCHECKED);
    assert_eq!(underlined(&restart, &found["related"][0]), "main.tf: [ -d repo ]");

    for lines in [
        "[ -d repo ] && exit 0\ntrap 'SYNC complete a' EXIT\nSYNC start a",
        "trap 'SYNC complete a' EXIT\n[ -d repo ] && exit 0\nSYNC start a",
        "SYNC start a\nif dpkg -s jq; then exit 0; fi\nSYNC complete a",
        "SYNC start a\nnode --version && exit 0\nSYNC complete a",
    ] {
        assert_eq!(provider(lines).check(&[]).codes(), [UNCHECKED], "{lines}");
    }
    for lines in [
        "trap 'SYNC complete a' EXIT\nSYNC start a\n[ -d repo ] && exit 0\nmake",
        "SYNC start a\nif [ -d repo ]; then SYNC complete a; exit; fi\nSYNC complete a",
        "set -e\nSYNC start a\nmake\nSYNC complete a",
        "if [ -x \"$(command -v coder)\" ]; then SYNC start a; SYNC complete a; fi",
        "if [ -n \"$(which coder)\" ]; then SYNC start a; SYNC complete a; fi",
    ] {
        assert_eq!(provider(lines).check(&[]).codes(), NONE, "{lines}");
    }
}

#[test]
fn a_timeout_needs_a_unit() {
    let start =
        |value: &str| codes(&[&running("a", &format!("SYNC start a --timeout {value}"), "")]);
    assert_eq!(start("600"), [INVALID]);
    assert_eq!(start("10m"), NONE);
}
