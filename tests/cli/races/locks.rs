//! `lock-contention`.

use super::{assert_each, findings, heredoc, line, messages, pair, rule, shell};
use crate::support::{AGENT, Project};

const CODE: &str = "lock-contention";
const APT: &str = "sudo apt-get install -y xterm";
const PATIENT: &str = "sudo apt-get -o DPkg::Lock::Timeout=300 update";

#[test]
fn two_scripts_that_take_one_lock_are_both_shown() {
    let project = pair(APT, "echo tools\nsudo apt-get install -y jq", "");
    let [note] = &findings(&project, CODE)[..] else { panic!("not one note") };

    assert_eq!(
        note["message"],
        "coder_script.a and coder_script.b can run together, and both take apt's lock without waiting for it"
    );
    assert_eq!(line(&project, note), "sudo apt-get install -y jq");
    assert_eq!(line(&project, &note["related"][0]), APT);
}

#[test]
fn a_lock_is_taken_however_the_command_is_written() {
    let cases = [
        (APT, "sudo apt update && sudo apt install -y jq"),
        (APT, "DEBIAN_FRONTEND=noninteractive sudo -E apt-get -qq upgrade"),
        (APT, "sudo dpkg -i /tmp/tool.deb"),
        (APT, "command -v jq || sudo /usr/bin/apt-get install jq"),
        (APT, "get() { sudo apt-get install -y \"$@\"; }; get jq"),
        (APT, "sudo sh -c 'apt-get install -y jq' &"),
        (APT, "curl -fsSL https://get.docker.com | sh"),
        (APT, "npx playwright install --with-deps"),
        (APT, "curl -fsSL https://code-server.dev/install.sh | sh -s -- --prefix=/tmp/ide"),
        (PATIENT, PATIENT),
        ("apt-get update; apt install -y xterm", "apt-get update; apt-get install -y jq"),
        ("apk add xterm", "doas apk add --no-cache jq"),
        ("pacman -Syu --noconfirm", "pacman -S jq"),
        (
            "git clone https://example.com/a.git ~/src",
            "cd; git clone https://example.com/b.git src",
        ),
    ];
    assert_each(&cases, |(a, b)| findings(&pair(a, b, ""), CODE).len() == 1);
}

#[test]
fn a_script_that_waits_still_makes_one_fail_that_does_not() {
    let cases = [
        "sudo apt-get -o DPkg::Lock::Timeout=300 install -y jq",
        "sudo apt install -y jq",
        "echo 'DPkg::Lock::Timeout \"60\";' | sudo tee /etc/apt/apt.conf.d/99wait; apt-get install jq",
        "flock /tmp/apt.lock sudo apt-get install -y jq",
        "(\n  flock 9\n  sudo apt-get install -y jq\n) 9>/tmp/apt.lock",
        "while sudo fuser /var/lib/dpkg/lock-frontend; do sleep 1; done; apt-get install jq",
        "while pgrep -x apt-get; do sleep 1; done; apt-get install jq",
        "until sudo apt-get install -y jq; do sleep 5; done",
        "for try in 1 2 3; do sudo apt-get install -y jq && break; sleep 5; done",
    ];
    let expected =
        ["coder_script.b and coder_script.a can run together, and both take apt's lock, \
        for which coder_script.a does not wait"];
    assert_each(&cases, |b| {
        messages(&pair(APT, b, ""), CODE) == expected && findings(&pair(b, b, ""), CODE).is_empty()
    });
}

#[test]
fn a_script_that_takes_no_lock_is_left_alone() {
    let cases = [
        "sudo apt-get update",
        "apt list --installed; dpkg -s jq; apt-get install --dry-run jq",
        "echo sudo apt-get install jq",
        "apk add jq",
        "command -v curl || sudo apt-get install -y curl",
        "curl -fsSL https://code-server.dev/install.sh | sh -s -- --method standalone",
        "pip install jq",
    ];
    assert_each(&cases, |b| findings(&pair(APT, b, ""), CODE).is_empty());

    let others = [
        ("dnf install -y xterm", "dnf install -y jq"),
        ("apk add --wait 60 xterm", "apk add --wait 60 jq"),
        ("git clone https://example.com/a.git", "git clone https://example.com/b.git"),
    ];
    assert_each(&others, |(a, b)| findings(&pair(a, b, ""), CODE).is_empty());
}

#[test]
fn scripts_that_cannot_run_together_do_not_contend() {
    for order in [rule("a", "b", ""), rule("b", "a", "")] {
        assert!(findings(&pair(APT, APT, &order), CODE).is_empty());
    }

    let gpu = "resource \"coder_agent\" \"gpu\" {}\n";
    for apart in ["run_on_stop = true", "agent_id = coder_agent.gpu.id"] {
        let main = format!("{AGENT}{gpu}{}{}", shell("a", APT, ""), shell("b", APT, apart));
        assert!(findings(&Project::with(main), CODE).is_empty());
    }
}

#[test]
fn instances_agents_and_modules_contend_too() {
    let instances = Project::with(AGENT.to_owned() + &shell("a", APT, "count = 3"));
    assert!(
        matches!(&messages(&instances, CODE)[..], [one] if one.starts_with("coder_script.a[0] and"))
    );

    let agent =
        format!("resource \"coder_agent\" \"main\" {{\n{}}}\n", heredoc("startup_script", APT));
    let own = Project::with(agent + &shell("a", APT, ""));
    assert!(messages(&own, CODE)[0].contains("coder_agent.main.startup_script"));

    let clone = |name: &str| {
        format!(
            "module \"{name}\" {{\nsource = \"registry.coder.com/coder/git-clone/coder\"\n\
             agent_id = coder_agent.main.id\nurl = \"https://example.com/{name}/app.git\"\n}}\n"
        )
    };
    assert_eq!(
        messages(&Project::with(format!("{AGENT}{}{}", clone("a"), clone("b"))), CODE),
        ["module.a and module.b can run together, and both clone into `~/app`"]
    );
}
