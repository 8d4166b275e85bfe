//! A comparison as JSON. Its types are the public format: fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::{Comparison, sentence};
use crate::query::Phase;
use crate::query::compare::{self, Difference, History, Line, Side};
use crate::report::json::{VERSION, When, when, write_document};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    base: &'a str,
    changes: Vec<Change<'a>>,
    templates: Vec<Template<'a>>,
    gaps: Vec<Gap<'a>>,
}

#[derive(Serialize)]
struct Change<'a> {
    template: &'a str,
    #[serde(flatten)]
    kind: Kind<'a>,
    when: Option<When<'a>>,
    message: String,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upgrade: Option<Upgrade<'a>>,
}

#[derive(Serialize)]
struct Upgrade<'a> {
    module: &'a str,
    from: &'a str,
    to: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Kind<'a> {
    WaitRemoved(Wait<'a>),
    WaitChanged(Wait<'a>),
    WaitAdded(Wait<'a>),
    ScriptRemoved { address: &'a str },
    ScriptChanged { address: &'a str, old: Behavior<'a>, new: Behavior<'a> },
    ScriptRenamed { address: &'a str, from: &'a str },
    ScriptAdded { address: &'a str },
}

#[derive(Serialize)]
struct Wait<'a> {
    run: &'a str,
    after: &'a str,
    phase: &'a str,
    requires: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<&'a str>,
}

#[derive(Serialize)]
struct Behavior<'a> {
    phases: Vec<&'a str>,
    runtime: Option<&'a str>,
    timeout: Option<u64>,
    blocks_login: Option<bool>,
}

#[derive(Serialize)]
struct Template<'a> {
    template: &'a str,
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<&'a str>,
}

#[derive(Serialize)]
struct Gap<'a> {
    template: &'a str,
    message: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    side: &'a str,
}

pub fn write(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let (mut changes, mut templates, mut gaps) = (Vec::new(), Vec::new(), Vec::new());

    for compared in comparison.templates {
        let template = compared.name.as_str();
        let (status, from) = match &compared.history {
            History::Kept => ("kept", None),
            History::Added => ("added", None),
            History::Removed => ("removed", None),
            History::Moved(from) => ("moved", Some(from.as_str())),
        };
        templates.push(Template { template, status, from });

        changes.extend(compared.changes.iter().map(|change| Change {
            template,
            kind: kind(&change.difference),
            when: change.when.as_ref().map(when),
            message: sentence(change, &str::to_owned),
            place: change.place.as_ref().map(place),
            unknown: change.doubt.as_deref(),
            upgrade:
                change.upgrade.as_deref().map(|compare::Upgrade { module, from, to }| Upgrade {
                    module,
                    from,
                    to,
                }),
        }));
        gaps.extend(compared.uncompared.iter().map(|gap| Gap {
            template,
            message: &gap.reason,
            place: gap.place.as_ref().map(place),
        }));
    }

    let base = comparison.base;
    write_document(out, &Document { version: VERSION, base, changes, templates, gaps })
}

fn kind(difference: &Difference) -> Kind<'_> {
    match difference {
        Difference::WaitRemoved(own) => Kind::WaitRemoved(wait(own)),
        Difference::WaitChanged(own, _) => Kind::WaitChanged(wait(own)),
        Difference::WaitAdded(own) => Kind::WaitAdded(wait(own)),
        Difference::ScriptRemoved(address) => Kind::ScriptRemoved { address },
        Difference::ScriptAdded(address) => Kind::ScriptAdded { address },
        Difference::ScriptChanged { address, old, new } => {
            Kind::ScriptChanged { address, old: behavior(old), new: behavior(new) }
        }
        Difference::ScriptRenamed { address, from } => Kind::ScriptRenamed { address, from },
    }
}

fn wait(wait: &compare::Wait) -> Wait<'_> {
    Wait {
        run: &wait.run,
        after: &wait.after,
        phase: wait.phase.name(),
        requires: wait.requires.name(),
        through: wait.through.as_deref(),
    }
}

fn behavior(behavior: &compare::Behavior) -> Behavior<'_> {
    let runs = |phase: &Phase| behavior.runs_on[*phase as usize] == Some(true);
    Behavior {
        phases: Phase::BOTH.into_iter().filter(runs).map(Phase::name).collect(),
        runtime: behavior.runtime.as_deref(),
        timeout: behavior.timeout.filter(|&seconds| seconds > 0),
        blocks_login: behavior.blocks_login,
    }
}

fn place(line: &Line) -> Place<'_> {
    let side = match line.side {
        Side::Old => "old",
        Side::New => "new",
    };
    Place { file: &line.file, line: line.number, side }
}
