//! Keeps `completions/` and the man page current. `UPDATE_GENERATED=1 cargo test generated`
//! rewrites them.

mod manual;

use std::fs;
use std::path::Path;

use clap::CommandFactory;

use super::Cli;
use super::completions::{Shell, script};

fn assert_current(name: &str, content: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_GENERATED").is_some_and(|value| value == "1") {
        fs::write(&path, content).unwrap();
    }
    let is_current = fs::read_to_string(&path).is_ok_and(|saved| saved == content);
    assert!(is_current, "{name} is out of date; run `UPDATE_GENERATED=1 cargo test generated`");
}

#[test]
fn completions_are_current() {
    assert_current("completions/orderlint.bash", &script(Shell::Bash));
    assert_current("completions/_orderlint", &script(Shell::Zsh));
    assert_current("completions/orderlint.fish", &script(Shell::Fish));
    assert_current("completions/_orderlint.ps1", &script(Shell::Powershell));
}

#[test]
fn the_man_page_is_current() {
    assert_current("man/orderlint.1", &manual::page(Cli::command()));
}
