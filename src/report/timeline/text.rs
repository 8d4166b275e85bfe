//! A recorded start as text: for each agent the answers, and then the picture.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::chart::Chart;
use super::{SECOND, View, headline, length, milestones, terminal};
use crate::query::timeline::{Absence, Agent, Row};
use crate::query::{Means, Suspected};
use crate::report::graph::{address, evidence, file_and_line, requirement};
use crate::report::text::{Palette, clean, section};

/// Of a longer list, the rest is counted. JSON has all.
const MOST_LINES: usize = 20;
const MOST_RACES: usize = 5;

/// `columns` is the width that the picture may take.
pub fn write(out: &mut dyn Write, view: &View, palette: Palette, columns: usize) -> io::Result<()> {
    let mut paragraphs = Vec::new();
    let list = |heading: &str, lines: Vec<String>, most| {
        let indented = lines.iter().map(|line| format!("  {line}"));
        (!lines.is_empty()).then(|| section(&palette.bold(heading), indented, most))
    };

    for agent in &view.timeline.agents {
        let path = if agent.login.is_some() {
            "The login waited for:"
        } else {
            "The chain that ended last:"
        };
        paragraphs.push(palette.bold(format!("{}.", headline(agent))));
        paragraphs.extend(list(path, critical_path(view, agent), MOST_LINES));
        paragraphs.extend(list("What went wrong:", failures(view, agent), MOST_LINES));
        paragraphs.extend(list("Races that overlapped:", races(view, agent), MOST_RACES));
        paragraphs.extend(list(
            "With the rules as they are now:",
            prediction(view, agent, columns),
            MOST_LINES,
        ));
        paragraphs.push(terminal::draw(&Chart::new(view, agent), palette, columns));
    }

    let absent = |is_identified: bool| {
        let all = view.timeline.unreported.iter();
        all.filter(move |one| (one.reason != Absence::Unidentified) == is_identified).map(|one| {
            format!("{} {}", address(view.timeline.graph, one.script), view.absence(one))
        })
    };
    let unmatched = view.unmatched().into_iter().chain(absent(false));
    paragraphs.extend(list("No end was reported:", absent(true).collect(), MOST_LINES));
    paragraphs.extend(list("Not matched:", unmatched.collect(), MOST_LINES));
    paragraphs.extend(view.remedy());
    paragraphs.extend(list("This could change the answers:", view.gaps(), MOST_LINES));
    writeln!(out, "{}", paragraphs.join("\n\n"))
}

fn critical_path(view: &View, agent: &Agent) -> Vec<String> {
    let mut lines = Vec::new();
    let mut released = 0;
    for &(run, edge) in &agent.critical_path {
        let row = agent.runs[run].row;
        let mut time = row.duration();
        let mut notes = Vec::from_iter(super::outcome(row));

        if let Some(edge) = edge {
            let place = file_and_line(view.workspace, edge.span);
            notes.push(match edge.means {
                Means::Rule(_) => format!("rule at {place}"),
                Means::Sync { .. } => {
                    time = row.end - released;
                    format!("after {} at {place}", requirement(&edge.means))
                }
            });
        }
        // Coder starts a script at once, so a long pause is a wait that is gone or not matched.
        if row.start - released > SECOND {
            let pause = length(row.start - released);
            notes.push(format!("after a pause of {pause} that no wait here explains"));
        }

        let notes =
            if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
        lines.push(format!("{:>7}  {}{notes}", length(time), view.name(agent, run)));
        released = row.end;
    }
    lines
}

/// Each failure with what it skipped, and then the other runs that did not go well.
fn failures(view: &View, agent: &Agent) -> Vec<String> {
    let mut victims: IndexMap<usize, Vec<usize>> = IndexMap::new();
    let mut others = Vec::new();
    for (index, run) in agent.runs.iter().enumerate() {
        for &failure in &run.skipped_by {
            victims.entry(failure).or_default().push(index);
        }
        if run.row.has_failed() {
            victims.entry(index).or_default();
        } else if run.row.status != "ok" && run.skipped_by.is_empty() {
            others.push((index, Vec::new()));
        }
    }

    let line = |(run, victims): (usize, Vec<usize>)| {
        let heading = format!("{} {}", view.name(agent, run), ending(agent.runs[run].row));
        let skips = victims
            .into_iter()
            .map(|victim| format!("  which skipped {}", view.name(agent, victim)));
        section(&heading, skips, MOST_LINES).replace('\n', "\n  ")
    };
    victims.into_iter().chain(others).map(line).collect()
}

fn ending(row: &Row) -> String {
    let after = length(row.duration());
    match (&*row.status, row.exit_code) {
        ("exit_failure", Some(code)) => format!("exited with {code} after {after}"),
        ("exit_failure", None) => format!("failed after {after}"),
        ("timed_out", _) => format!("timed out after {after}"),
        ("pipes_left_open", _) => format!("failed after {after}, as a job still held its output"),
        ("skipped", _) => "was skipped, and no rule here ties it to a matched failure".into(),
        ("canceled", _) => format!("was canceled at {}", length(row.end)),
        (other, _) => format!("ended with the status {} after {after}", super::quoted(other)),
    }
}

fn races(view: &View, agent: &Agent) -> Vec<String> {
    let graph = view.timeline.graph;
    let race = |wait: &&Suspected| {
        let race = &graph.races[wait.race];
        let lead = match agent.row_of(wait.run).zip(agent.row_of(wait.after)) {
            Some((run, after)) => format!("{} ", length(after.end - run.start)),
            None => String::new(),
        };
        let (run, after) = (address(graph, wait.run), address(graph, wait.after));
        let claim = format!("{run} began {lead}before {after} ended");
        [vec![claim], evidence(view.workspace, race)].concat().join("\n  ")
    };

    // Only those that are shown are worded.
    let lines = agent.races.iter().take(MOST_RACES).map(race);
    lines.chain(std::iter::repeat(String::new())).take(agent.races.len()).collect()
}

fn prediction(view: &View, agent: &Agent, columns: usize) -> Vec<String> {
    let graph = view.timeline.graph;
    let Some(prediction) = &agent.prediction else {
        return vec!["There is no prediction, since the rules make a cycle.".into()];
    };
    if agent.scripts.is_empty() {
        return Vec::new();
    }

    let mut lines =
        vec![format!("Predicted: {}.", milestones(prediction.login, prediction.ready, [false; 2]))];
    let wrapping = textwrap::Options::new(columns.saturating_sub(2))
        .subsequent_indent("    ")
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    lines.extend(
        view.prediction_caveats(agent).iter().map(|caveat| textwrap::fill(caveat, &wrapping)),
    );

    let goal = if prediction.login.is_some() { "Login would come" } else { "It would be ready" };
    if let Some(saving) = &prediction.saving {
        let [run, after] = graph.sides(saving.edge).map(|side| clean(graph.address(side)));
        let (time, place) = (length(saving.time), file_and_line(view.workspace, saving.edge.span));
        lines.push(format!("{goal} {time} sooner without this wait:"));
        lines.push(format!("  {place}  {run} waits for {after}"));
    }
    lines
}
