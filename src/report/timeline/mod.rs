//! A recorded start, one format a file.

mod caveats;
mod chart;
pub mod json;
pub mod svg;
mod terminal;
pub mod text;

use super::text::{clean, fit};
use crate::diagnostic::{When, words};
use crate::query::timeline::{Agent, Microseconds, Row, Timeline};
use crate::workspace::Workspace;

const SECOND: Microseconds = 1_000_000;

/// All that a format shows.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub timeline: &'a Timeline<'a>,
    /// Other values with which the template fits the record better.
    pub better_values: Option<&'a When>,
}

impl View<'_> {
    /// A run by its script's address, or else by the display name that its row has.
    fn name(&self, agent: &Agent, run: usize) -> String {
        match agent.runs[run].script {
            Some(script) => super::graph::address(self.timeline.graph, script),
            None => quoted(&agent.runs[run].row.display_name),
        }
    }
}

fn quoted(display_name: &str) -> String {
    format!("\"{}\"", words::clip(&clean(display_name)))
}

/// Such as `250 ms`, `42.0 s` or `4m 05s`.
fn length(time: Microseconds) -> String {
    let whole = time.saturating_add(SECOND / 2) / SECOND;
    match whole {
        _ if time < SECOND => format!("{} ms", time / 1_000),
        ..100 => format!("{:.1} s", seconds(time)),
        100..3_600 => format!("{}m {:02}s", whole / 60, whole % 60),
        _ => format!("{}h {:02}m", whole / 3_600, whole / 60 % 60),
    }
}

fn seconds(time: Microseconds) -> f64 {
    time as f64 / SECOND as f64
}

/// Such as `login after 20.0 s, ready after 50.0 s`. `is_open` says of each that it may be later.
fn milestones(login: Option<Microseconds>, ready: Microseconds, is_open: [bool; 2]) -> String {
    let [login_bound, ready_bound] = is_open.map(|is_open| if is_open { "at least " } else { "" });
    let login = match login {
        Some(login) => format!("login after {login_bound}{}", length(login)),
        None if is_open[0] => "the time of login is not known".into(),
        None => "nothing blocks login".into(),
    };
    format!("{login}, ready after {ready_bound}{}", length(ready))
}

fn headline(agent: &Agent) -> String {
    let is_open = [agent.may_log_in_later(), agent.may_be_ready_later()];
    let milestones = milestones(agent.login, agent.ready, is_open);
    format!("Agent {}: {milestones}", words::clip(&clean(agent.name)))
}

/// How a run ended, unless it went well.
fn outcome(row: &Row) -> Option<String> {
    Some(match (&*row.status, row.exit_code) {
        ("ok", _) => return None,
        ("exit_failure", Some(code)) => format!("exit {code}"),
        ("exit_failure", None) => "failed".into(),
        ("timed_out", _) => "timed out".into(),
        ("pipes_left_open", _) => "output left open".into(),
        (other, _) => fit(other, 16),
    })
}
