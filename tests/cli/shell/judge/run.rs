//! Runs a script in a real shell, with stand-ins for all its programs.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Each logs its words. One that stays becomes a `sleep`, unless a `timeout` is to end it.
const LOG: &str = r#"IFS='|'; echo "${0##*/}|$*" >>"$RUN/calls""#;
/// Like the real `timeout`, it ends all that the timed command has started, unless that has ended.
const STAY: &str = r#"IFS=' '; live=
for timed in $TIMED; do [ ! -e /proc/$timed ] || live="$live $timed"; done
[ -n "$live" ] || exec /bin/sleep 1000
stop() {
  [ $1 != $$ ] && kill -STOP $1 && all="$1 $all" || return
  for child in $(cat /proc/$1/task/$1/children); do stop $child; done
}
: >"$RUN/failed"; for timed in $live; do stop $timed; done; kill -9 $all $$"#;
const PROGRAMS: [(&str, &[&str]); 8] = [
    ("ending", &[r#"[ $1 = 0 ] || : >"$RUN/failing""#]),
    ("work", &[LOG, r#"[ $(($1 % 4)) != "$FAILING" ] || { : >"$RUN/failed"; exit 1; }"#]),
    ("ask", &[LOG, r#"case $YES in *$2*) exit 0;; esac; exit 1"#]),
    ("coder", &[LOG]),
    ("code-server", &[LOG, STAY]),
    // A loop that goes round often is taken to go on for ever.
    (
        "tick",
        &[
            r#"for n in 1 2 3 4; do [ -e "$RUN/$1.$n" ] || { : >"$RUN/$1.$n"; exit; }; done; : >"$RUN/cut""#,
            STAY,
        ],
    ),
    ("timeout", &[r#"shift; TIMED="$TIMED $$" exec "$@""#]),
    ("sudo", &[r#"[ "$1" != -iu ] || shift 2; unset a b c; exec "$@""#]),
];

/// What a workspace is like, as far as a script can tell.
pub struct World {
    /// The questions to which `ask` says yes.
    pub yes: &'static str,
    /// `work` fails if its number leaves this remainder.
    pub failing: &'static str,
    pub from_env: &'static str,
    /// What the files that the script sources and has not written hold.
    pub settings: &'static str,
    pub unseen: &'static str,
}

#[derive(Debug)]
pub struct Run {
    /// `None` if it has not ended.
    pub status: Option<i32>,
    pub calls: Vec<Vec<String>>,
    pub has_failed_work: bool,
    /// A shell has failed, and then run a trap that may hide its status.
    pub is_failing: bool,
    /// A loop was stopped, so what follows it might still have run.
    pub is_cut: bool,
    pub is_output_open: bool,
}

pub fn install(folder: &Path) {
    for (name, lines) in PROGRAMS {
        fs::write(folder.join(name), format!("#!/bin/dash\n{}\n", lines.join("\n"))).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    std::os::unix::fs::symlink("/bin/dash", folder.join("sh")).unwrap();
}

pub fn run(programs: &Path, script: &str, world: &World) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("settings.env"), world.settings).unwrap();
    fs::write(at("unseen"), world.unseen).unwrap();

    // Coder gives the text to the shell with `-c`.
    let (mut output, writer) = std::io::pipe().unwrap();
    let mut child =
        Command::new(if script.starts_with("#!/bin/sh") { "/bin/dash" } else { "/bin/bash" })
            .args(["-c", script])
            .current_dir(folder.path())
            .env_clear()
            .env("PATH", format!("{}:/usr/bin:/bin", programs.display()))
            .env("RUN", folder.path())
            .envs([("YES", world.yes), ("FAILING", world.failing), ("FROM_ENV", world.from_env)])
            .stdin(Stdio::null())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .process_group(0)
            .spawn()
            .unwrap();

    let holders = settle(
        child.id(),
        &fs::read_link(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&output)))
            .unwrap(),
    );
    let status = child.try_wait().unwrap().map(|status| status.code().unwrap_or(128));

    let calls = fs::read_to_string(at("calls")).unwrap_or_default();
    let calls = calls.lines().map(|line| line.split('|').map(Into::into).collect()).collect();
    let run = Run {
        status,
        calls,
        has_failed_work: at("failed").exists(),
        is_failing: at("failing").exists(),
        is_cut: at("cut").exists(),
        is_output_open: holders > 0,
    };

    Command::new("/bin/dash")
        .args(["-c", &format!("kill -9 -{} 2>/dev/null", child.id())])
        .status()
        .unwrap();
    child.wait().unwrap();
    output.read_to_end(&mut Vec::new()).unwrap();
    run
}

/// Waits until every process of a group is asleep and has not run between two looks, so that no
/// clock decides. Returns how many of them have a pipe open.
fn settle(group: u32, pipe: &Path) -> usize {
    let mut before = Vec::new();
    for round in 0.. {
        std::thread::sleep(Duration::from_millis(3 + round.min(20)));
        let now = members(group);
        let is_asleep = now.iter().all(|(_, state, _)| "SZ".contains(*state));

        // On a busy machine, two looks can both miss a child. So a run that stays has a `sleep`.
        let is_over = now.iter().all(|(_, state, _)| *state == 'Z');
        let is_sleep = |(pid, ..): &(u32, char, String)| {
            fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "sleep\n")
        };
        if is_asleep && now == before && (is_over || now.iter().any(is_sleep) || round > 100) {
            break;
        }
        before = now;
    }

    let holds = |(pid, ..): &&(u32, char, String)| {
        let mut descriptors =
            fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        descriptors.any(|entry| fs::read_link(entry.path()).is_ok_and(|target| target == pipe))
    };
    before.iter().filter(holds).count()
}

/// Each process of a group, with its state and how much it has run.
fn members(group: u32) -> Vec<(u32, char, String)> {
    let member = |pid: u32| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        let state = fields.next()?.chars().next()?;
        let is_member = fields.nth(1)?.parse() == Ok(group);
        is_member.then(|| {
            (pid, state, fs::read_to_string(format!("/proc/{pid}/schedstat")).unwrap_or_default())
        })
    };

    // Process ids go up, and start again from the bottom once in a long while.
    let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
    let pids = names.filter_map(|name| name.to_str()?.parse::<u32>().ok());
    pids.filter(|pid| *pid >= group || group - pid > 16_000).filter_map(member).collect()
}
