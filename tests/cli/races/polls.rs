//! `poll-deadlock`.

use super::{assert_each, findings, line, messages, pair, rule, shell};

const DEADLOCK: [&str; 1] = ["warning[poll-deadlock]"];
const POLL: &str = "until [ -e /tmp/ready ]; do sleep 1; done";
const TOUCH: &str = "touch /tmp/ready";

/// What a plain check says when `maker` waits for `poller`.
fn behind(maker: &str, poller: &str, more: &str) -> Vec<String> {
    pair(maker, poller, &(rule("a", "b", "") + more)).check(&[]).codes()
}

#[test]
fn a_poll_for_what_comes_later_never_ends() {
    let cases = [
        (TOUCH, POLL),
        (TOUCH, "while [ ! -f /tmp/ready ]; do echo waiting; sleep 1; done"),
        (TOUCH, "while ! test -f /tmp/ready; do sleep 1; done"),
        (TOUCH, "MARK=/tmp/ready; until [[ -f $MARK ]]; do :; done"),
        (TOUCH, "await() { until [ -e \"$1\" ]; do sleep 1; done; }; await /tmp/ready"),
        (TOUCH, "while true; do\n  if [ -f /tmp/ready ]; then break; fi\n  sleep 1\ndone"),
        ("git clone https://example.com/shop.git", "until [ -d ~/shop/.git ]; do sleep 1; done"),
        ("mkdir -p ~/data", "until [ -d ~/data ]; do sleep 1; done"),
        ("npm i -g pnpm", "until command -v pnpm >/dev/null; do sleep 1; done"),
    ];
    assert_each(&cases, |(maker, poller)| behind(maker, poller, "") == DEADLOCK);
}

#[test]
fn a_poll_that_can_end_is_no_deadlock() {
    let pollers = [
        "for i in $(seq 30); do [ -e /tmp/ready ] && break; sleep 1; done",
        "timeout 30 sh -c 'until [ -e /tmp/ready ]; do sleep 1; done'",
        "n=0; until [ -e /tmp/ready ]; do n=$((n+1)); [ $n -gt 30 ] && exit 1; sleep 1; done",
        "until [ -e /tmp/ready ] || [ $SECONDS -gt 30 ]; do sleep 1; done",
        "while [ ! -e /tmp/ready ] && [ $SECONDS -lt 30 ]; do sleep 1; done",
        "while [[ ! -e /tmp/ready && $SECONDS -lt 30 ]]; do sleep 1; done",
        "while true; do [ -e /tmp/ready ] && break; [ $SECONDS -gt 30 ] && break; sleep 1; done",
        "while [ -e /tmp/ready ]; do sleep 1; done",
        "(until [ -e /tmp/ready ]; do sleep 1; done) >/dev/null 2>&1 &",
        "if [ -n \"$WAIT\" ]; then until [ -e /tmp/ready ]; do sleep 1; done; fi",
        "until [ -e /tmp/ready ]; do make && touch /tmp/ready; done",
        "./serve --pid-file /tmp/ready >/dev/null 2>&1 &\nuntil [ -e /tmp/ready ]; do sleep 1; done",
        "./serve >/dev/null 2>&1 &\nuntil [ -e /tmp/ready ]; do sleep 1; done",
        "until [ -e /tmp/other ]; do sleep 1; done",
        "until [ -e /tmp/ready ]; do ./build.sh; done",
        "(sleep 60; kill $$) >/dev/null 2>&1 &\nuntil [ -e /tmp/ready ]; do sleep 1; done",
    ];
    assert_each(&pollers, |poller| behind(TOUCH, poller, "").is_empty());
}

#[test]
fn any_maker_that_is_not_behind_the_poll_may_end_it() {
    for other in
        [TOUCH, "cp /etc/hostname /tmp/ready", "./serve --pid-file=/tmp/ready", ". /opt/setup.sh"]
    {
        assert!(behind(TOUCH, POLL, &shell("c", other, "")).is_empty(), "{other}");
    }

    assert_eq!(behind(TOUCH, POLL, &shell("c", POLL, "")), DEADLOCK);
    assert_eq!(behind(TOUCH, POLL, &shell("c", "echo already done", "")), DEADLOCK);
    assert_eq!(behind(TOUCH, POLL, &(shell("c", TOUCH, "") + &rule("c", "a", ""))), DEADLOCK);
    assert!(pair(TOUCH, POLL, &rule("b", "a", "")).check(&[]).codes().is_empty());
}

#[test]
fn each_part_of_a_test_is_polled_for() {
    let maker = "touch /tmp/ready; ./serve --port 8100 >/dev/null 2>&1 &";
    let pollers = [
        "until [ -e /tmp/other ] || [ -e /tmp/ready ]; do sleep 1; done",
        "while ! [ -e /tmp/other ] || ! [ -e /tmp/ready ]; do sleep 1; done",
        "while [ ! -e /tmp/ready ] || [ ! -e /tmp/other ]; do sleep 1; done",
        "for i in 1 2; do if [ -e /tmp/other ] || [ -e /tmp/ready ]; then break; fi; sleep 1; done",
        "while :; do nc -z localhost 8100 || [ -e /tmp/other ] && break; sleep 1; done",
        "while ! curl -s localhost:8100 | grep -q ok; do sleep 1; done",
        "while [ \"$(curl -s localhost:8100)\" != ok ]; do sleep 1; done",
        "while :; do said=$(curl localhost:8100); [ -n \"$said\" ] && break; sleep 1; done",
    ];
    let notes = |poller: &str| messages(&pair(maker, poller, ""), "missing-order");
    assert_each(
        &pollers,
        |poller| matches!(&notes(poller)[..], [one] if one.ends_with("by polling")),
    );

    let for_the_end = [
        "while [ -e /tmp/ready ] || [ -e /tmp/other ]; do sleep 1; done",
        "while curl -s localhost:8100 | grep -q ok; do sleep 1; done",
    ];
    assert_each(&for_the_end, |poller| notes(poller).is_empty());
}

#[test]
fn the_warning_shows_both_lines_and_is_not_also_a_race() {
    let project = pair(TOUCH, POLL, &rule("a", "b", ""));
    let warning = &findings(&project, "poll-deadlock")[0];

    assert_eq!(line(&project, warning), POLL);
    assert_eq!(line(&project, &warning["related"][0]), TOUCH);
    assert!(findings(&project, "missing-order").is_empty());
}

#[test]
fn what_may_be_there_already_is_no_deadlock() {
    let cases = [
        ("echo x >> ~/.bashrc", "[ -f ~/.bashrc ]"),
        ("mkdir -p /mnt/data/cache", "[ -d /mnt/data ]"),
        ("sudo apt-get install -y git", "command -v git"),
        ("tar xf a.tgz -C /mnt/data", "[ -f /mnt/data/.mounted ]"),
        ("touch /vault/token", "[ -s /vault/token ]"),
        ("cp /srv/a.yml /tmp/a; yq . /tmp/a >/srv/a.yml", "[ -f /srv/a.yml ]"),
    ];
    assert_each(&cases, |(maker, test)| {
        behind(maker, &format!("until {test}; do sleep 1; done"), "").is_empty()
    });
}

#[test]
fn a_test_that_the_maker_waits_for_is_meant_to_come_first() {
    let project = pair(TOUCH, "if [ -e /tmp/ready ]; then echo again; fi", &rule("a", "b", ""));
    assert!(findings(&project, "missing-order").is_empty());
}
