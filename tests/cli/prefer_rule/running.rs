//! The scripts in a real shell, before and after the fix, with a stand-in for `coder`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;

/// Ways to provide the unit `a`. `work` prints its argument, and fails if that is `$FAIL`.
const PROVIDERS: &[&str] = &[
    "trap 'SYNC complete a' EXIT\nSYNC start a\nwork 1\nwork 2",
    "set -e\ntrap 'work tidy; SYNC complete a' EXIT\nSYNC start a\nwork 1\nwork 2",
    "trap 'rc=$?; SYNC complete a; exit $rc' EXIT\nSYNC start a\nwork 1\nwork 2",
    "set -e\nend() {\n  [ -f x ] && work x\n  SYNC complete a\n}\ntrap end EXIT\nSYNC start a\nwork 1",
    "set -e\nend() { SYNC complete a; }\ntrap end EXIT\nSYNC start a || exit 3\nwork 1\nwork 2",
    "trap 'work old' EXIT\ntrap \"SYNC complete a\" EXIT\nSYNC start a\nwork 1",
    "set -e\nSYNC start a\nwork 1\nwork 2\nSYNC complete a",
    "set -e\nSYNC start a\nwork 1\n[ -f x ] && work x\nSYNC complete a",
    "SYNC start a\nwork 1\nwork 2\nSYNC complete a",
    "SYNC start a; work 1 || exit 4; work 2; SYNC complete a; exit",
    "SYNC start a\nwork 1 && work 2 && SYNC complete a",
    "set -e\nmain() {\n  SYNC start a\n  work 1\n  work 2\n  SYNC complete a\n}\nmain",
];

const WAITERS: &[&str] = &[
    "set -e\nif command -v coder >/dev/null; then\n  SYNC want b a\n  SYNC start b\nelse\n  work x\nfi\nwork 1",
    "for need in a; do SYNC want b $need; done\nif ! SYNC start b; then exit 9; fi\nwork 1",
    "s() { SYNC \"$@\"; }\ns want b a && s start b && work 1\nwork 2\ns complete b",
    "set -e\nSYNC want b a\nSYNC start b\nwork 1 && SYNC complete b\nwork 2",
];

#[derive(Debug, PartialEq)]
struct Outcome {
    status: Option<i32>,
    output: String,
}

/// Runs a script file, and returns also the calls that it made.
fn run(project: &Project, file: &str, failing: &str) -> (Outcome, String) {
    fs::write(project.path("calls"), "").unwrap();
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());

    let mut bash = Command::new("bash");
    bash.arg(file).current_dir(project.path("")).env("PATH", path).env("FAIL", failing);
    let ran = bash.output().unwrap();

    let output = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
    (Outcome { status: ran.status.code(), output }, read(project, "calls"))
}

fn with_files(a: &str, b: &str) -> Project {
    let blocks = ["a", "b"].map(|name| script(name, &format!("script = file(\"{name}.sh\")")));
    let project = project(&[&blocks.concat()])
        .file("a.sh", spelled(a) + "\n")
        .file("b.sh", spelled(b) + "\n")
        .file("bin/coder", "#!/bin/sh\necho \"$*\" >> calls\n")
        .file("bin/work", "#!/bin/sh\necho \"$1\"\n[ \"$1\" != \"$FAIL\" ]\n");

    for program in ["bin/coder", "bin/work"] {
        fs::set_permissions(project.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    project
}

#[test]
fn but_for_the_calls_the_scripts_do_what_they_did() {
    const FAILING: [&str; 3] = ["none", "1", "2"];

    for (a, b) in PROVIDERS.iter().zip(WAITERS.iter().cycle()) {
        let project = with_files(a, b);
        let run_all =
            || ["a.sh", "b.sh"].map(|file| FAILING.map(|failing| run(&project, file, failing)));

        let before = run_all();
        fix(&project);
        let scripts = read(&project, "a.sh") + "---\n" + &read(&project, "b.sh");
        for (old, new) in before.iter().flatten().zip(run_all().iter().flatten()) {
            assert_eq!((&new.0, new.1.as_str()), (&old.0, ""), "{a}\n---\n{b}\nbecame\n{scripts}");
        }

        // The rule lets `b` go on in just the runs in which the unit did.
        let requires_success = rules(&project) == ["b a success"];
        for (outcome, calls) in &before[0] {
            let goes_on = !requires_success || outcome.status == Some(0);
            assert_eq!(goes_on, calls.contains("complete a"), "{a}: {outcome:?}");
        }
    }
}
