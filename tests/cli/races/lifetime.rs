//! `never-ends` and `background-output`.

use super::{assert_each, findings, heredoc, line, pair, rule, shell};
use crate::support::{AGENT, Project, order};

const NEVER_ENDS: [&str; 1] = ["warning[never-ends]"];
const HOLDS_OUTPUT: [&str; 1] = ["warning[background-output]"];

/// What a plain check says when a rule waits for these commands.
fn awaited(commands: &str) -> Vec<String> {
    pair(commands, "true", &rule("b", "a", "")).check(&[]).codes()
}

#[test]
fn servers_and_endless_loops_never_end() {
    let cases = [
        "python3 -m http.server 8000",
        "cd ~/site && exec python -u -m http.server \"$PORT\"",
        "sudo -E code-server --auth none --port \"$PORT\" >/tmp/log 2>&1",
        "PORT=1 nohup /tmp/code-server/bin/code-server --auth none",
        "jupyter lab --no-browser 2>&1 | tee /tmp/log",
        "python -m uvicorn app:app",
        "bundle exec rails s -p 3000",
        "npx -y vite --host",
        "nginx -g 'daemon off;'",
        "dockerd || echo failed",
        "watch -n 60 git pull",
        "postgres -D ~/data",
        "sleep infinity",
        "echo fg >st; [ \"$(cat st)\" = bg ] || code-server",
        "echo code-server >$CODER_SCRIPT_BIN_DIR/edit; edit",
        "case \"${1:-start}\" in start) code-server;; esac",
        "tail -f /dev/null",
        "tail -n 20 -F /tmp/log",
        "serve() { php -S 0.0.0.0:80; }\nserve",
        "bash -c 'sleep infinity'",
        "[ -d ~/site ] || exit 1\nmkdocs serve",
        "while true; do git pull; sleep 60; done",
        "while :; do sleep 1; done >/dev/null",
        "until false; do sleep 1; done",
        "while sleep 60; do date; done",
        "for ((;;)); do sleep 1; done",
        "while true; do for x in a b; do break; done; sleep 1; done",
        "ttyd bash >/dev/null 2>&1 &\nwait",
        "ttyd bash >/dev/null 2>&1 &\nwait $!",
    ];
    assert_each(&cases, |commands| awaited(commands) == NEVER_ENDS);
}

#[test]
fn a_script_that_may_end_gets_no_warning() {
    let cases = [
        "code-server --install-extension golang.go",
        "code-server --version",
        "code-server --update-extensions",
        "sudo /etc/init.d/redis-server start",
        "mysqld --validate-config",
        "until coder exp sync status a | grep -q completed; do sleep 1; done",
        "echo wait >st; until [ \"$(cat st)\" = ready ]; do sleep 1; done",
        "echo fg >st; ./setup; [ \"$(cat st)\" = bg ] || code-server",
        "echo true >~/.local/bin/code-server; code-server",
        "nginx -g 'daemon off;' -s reload",
        "set -e; while true; do kill -0 $PID; sleep 1; done",
        "set -e; busy() { [ -f x ] || return 1; }; while :; do busy; done",
        "while :; do if ready; then $ON_READY; fi; done",
        "redis-server --test-memory 2",
        "code-server $FLAGS",
        "jupyter lab build",
        "rails s -d",
        "redis-server --daemonize yes",
        "redis-server /etc/redis.conf",
        "nginx",
        "flock -n /tmp/lock -c 'sleep infinity'; true",
        "shopt -s nocasematch; case A in a) ;; *) sleep infinity;; esac",
        "npm start",
        "sleep 30",
        "tail -n 5 /tmp/log",
        "tail --pid=$PID -f /dev/null",
        "tail -f /tmp/log | grep -m1 ready",
        "grep -q ready <(tail -f /tmp/log)",
        "timeout 60 tail -f /tmp/log",
        "timeout 60 bash -c 'while true; do sleep 1; done'",
        "tmux new -d 'python3 -m http.server'",
        "echo python3 -m http.server",
        "cat > run.sh <<END\nsleep infinity\nEND",
        "serve() { sleep infinity; }",
        "if [ -n \"$DEBUG\" ]; then tail -f /tmp/log; fi",
        "[ -f /tmp/skip ] && exit 0\nsleep infinity",
        "exec ./other.sh\nsleep infinity",
        "while true; do curl -s localhost && break; sleep 1; done",
        "while true; do if ready; then exit 0; fi; done",
        "ready() { while true; do test -f x && return; sleep 1; done; }; ready",
        "check() { ready && exit 0; }; while true; do check; sleep 1; done",
        "n=0; while [ $n -lt 5 ]; do n=$((n + 1)); done",
        "n=0; while [ $n != 5 ]; do echo \"try $((n += 1))\"; done",
        "n=0; while [ $n -lt 5 ]; do : $((n++)); done",
        "set -e; while true; do read -r line; echo \"$line\"; done < list",
        "set -e; while true; do pgrep make; sleep 1; done",
        "done=no; while [ $done = no ]; do ready && done=yes; done",
        "while true; do ready && kill $$; done",
        "while read -r line; do echo \"$line\"; done < list",
        "while true; do sleep 1; done >/dev/null 2>&1 &",
        "ttyd bash >/dev/null 2>&1 &\npid=$!\nmake test\nkill $pid\nwait",
        "#!/usr/bin/env python3\nsleep infinity",
    ];
    assert_each(&cases, |commands| awaited(commands).is_empty());
}

#[test]
fn never_ending_matters_only_to_a_rule_and_without_a_timeout() {
    let codes = |extra: &str, rules: &str| {
        let scripts = shell("a", "sleep infinity", extra) + &shell("b", "true", "");
        Project::with(format!("{AGENT}{scripts}{rules}")).check(&[]).codes()
    };

    assert_eq!(codes("count = 3", &rule("b", "a", "requires = \"completion\"")), NEVER_ENDS);
    assert!(codes("timeout = 60", &rule("b", "a", "")).is_empty());
    assert!(codes("", &rule("a", "b", "")).is_empty());
    assert!(codes("", "").is_empty());
}

#[test]
fn unknown_text_may_end_a_script() {
    let project = pair(
        "#{var.first}\nsleep infinity",
        "true",
        &(rule("b", "a", "") + "variable \"first\" {}\n"),
    );
    assert!(findings(&project, "never-ends").is_empty());
}

#[test]
fn the_warning_shows_the_command_and_the_rule() {
    let project = pair("make\nsleep infinity", "true", &rule("b", "a", ""));
    let warning = &findings(&project, "never-ends")[0];

    assert_eq!(warning["message"], "coder_script.a never ends, so coder_script.b never runs");
    assert_eq!(line(&project, warning), "sleep infinity");
    assert_eq!(line(&project, &warning["related"][0]), "after = [\"coder_script.a\"]");
}

#[test]
fn a_job_holds_the_streams_that_it_does_not_redirect() {
    let cases = [
        "./serve &",
        "./serve >/tmp/log &",
        "./serve 2>/dev/null &",
        "./serve 2>&1 >/tmp/log &",
        "nohup ./serve &",
        "setsid ./serve & disown",
        "setsid -f ./serve",
        "sudo -b ./serve",
        "(cd app && ./serve) &",
        "(./serve &)",
        "./serve 2>&1 | tee /tmp/log &",
        "start() { ./serve & }; start",
        "sudo -u app bash -c './serve &'",
        "exec >/tmp/log\n./serve &",
        "pkill serve; ./serve &\nsleep 2",
        "pgrep serve || ./serve &",
        "if ! pgrep -x serve; then ./serve & fi",
        "while true; do date; sleep 5; done &",
        "sleep 600 &",
    ];
    assert_each(&cases, |commands| awaited(commands) == HOLDS_OUTPUT);
}

#[test]
fn a_job_that_is_detached_brief_or_collected_holds_nothing() {
    let cases = [
        "./serve >/tmp/log 2>&1 &",
        "./serve &>/dev/null &",
        "redis-server &\nmake seed\nredis-cli shutdown",
        "./serve &>>/tmp/log &",
        "./serve >&/tmp/log &",
        "./serve >/tmp/out 2>/tmp/err &",
        "./serve >&- 2>&- &",
        "nohup setsid ./serve >>\"$LOG\" 2>&1 </dev/null &",
        "exec >/tmp/log 2>&1\n./serve &",
        "{ ./serve & } >/tmp/log 2>&1",
        "(cd app; ./serve) >/tmp/log 2>&1 &",
        "start() { ./serve; }; start >/tmp/log 2>&1 &",
        "./serve 2>&1 | tee /tmp/log >/dev/null 2>&1 &",
        "bash -c './serve' >/dev/null 2>&1 &",
        "make a & make b & wait",
        "make a &\npid=$!\nwait \"$pid\"",
        "./serve &\ntrap 'kill $!' EXIT\nmake test",
        "sleep 2 &",
        "wget -q -T 2 -t 1 https://example.com &",
        "echo done &",
        "timeout 5 ./serve &",
        "tmux new -d ./serve &",
        "make a && make b",
        "curl 'https://example.com/?a=1&b=2'",
        "if [ -n \"$DEBUG\" ]; then ./serve & fi",
        "tail -f log & trap 'jobs -p | xargs -r kill' EXIT; make",
        "./serve & /bin/kill $!",
        "./serve & fuser -k 80/tcp",
        "./serve & $KILL $!",
        "./serve & . /opt/finish.sh",
        "npm ci & tail --pid=$! -f /dev/null",
        "(npm ci; touch done) & until [ -f done ]; do sleep 1; done",
        "tmux new -d 'code-server'",
    ];
    assert_each(&cases, |commands| awaited(commands).is_empty());
}

#[test]
fn held_output_matters_only_to_a_rule_that_needs_success() {
    let codes = |rules: &str| pair("./serve &", "true", rules).check(&[]).codes();

    assert!(codes(&rule("b", "a", "requires = \"completion\"")).is_empty());
    assert!(codes(&rule("a", "b", "")).is_empty());
    assert_eq!(awaited("./serve &\nsleep infinity"), NEVER_ENDS);
}

#[test]
fn a_script_on_windows_is_not_shell() {
    let agent = "resource \"coder_agent\" \"main\" {\n  os = \"windows\"\n}\n";
    let scripts = shell("a", "./serve.ps1 &", "") + &shell("b", "true", "");
    let project = Project::with(format!("{agent}{scripts}{}", rule("b", "a", "")));
    assert!(project.check(&[]).codes().is_empty());
}

#[test]
fn a_hook_keeps_its_module_from_ending() {
    let clone = format!(
        "module \"clone\" {{\nsource = \"registry.coder.com/coder/git-clone/coder\"\nversion = \"2.0.3\"\n\
         agent_id = coder_agent.main.id\nurl = \"https://example.com/shop.git\"\n{}}}\n",
        heredoc("post_clone_script", "python3 -m http.server")
    );
    let rule = order("o", "[\"coder_script.b\"]", "[\"module.clone\"]");
    let project = Project::with(format!("{AGENT}{clone}{}{rule}", shell("b", "true", "")));

    assert_eq!(line(&project, &findings(&project, "never-ends")[0]), "python3 -m http.server");
}
