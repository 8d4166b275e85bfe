//! Wanted units that nothing provides, or that nothing completes.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use super::{Verdict, assuming, context, quoted};
use crate::coder::sync::{Certainty, LostTrap, Name, Participant, Units, Use, Verb, may_reach};
use crate::coder::{Build, Phase, Script};
use crate::diagnostic::{Code, Diagnostic, nearest, words};

/// After looking through this many calls for nearest names, we suggest no more.
const MOST_COMPARISONS: usize = 50_000;

/// A `sync-unknown-unit`, as far as one start can tell.
pub struct Missing {
    pub unit: String,
    pub finding: Diagnostic,
    /// The `want` may not run in this start, so only a misspelling is a fault.
    pub is_conditional: bool,
}

/// What could provide a unit without our seeing it.
struct Unseen {
    scripts: Vec<Rc<Script>>,
    open_texts: Vec<Rc<Participant>>,
    is_anywhere: bool,
}

struct Check<'a> {
    build: &'a Build<'a>,
    units: &'a Units<'a>,
    unseen: OnceCell<Unseen>,
    comparisons: Cell<usize>,
}

pub fn check(build: &Build, units: &Units, verdict: &mut Verdict) {
    let check = Check { build, units, unseen: OnceCell::new(), comparisons: Cell::new(0) };
    // Without a runtime, this is a module on its own, and its callers may provide anything.
    let is_want = |used: &Use| {
        used.call.verb == Verb::Want
            && used.call.certainty != Certainty::Possible
            && used.by.has_runtime
            && used.by.is_script()
    };
    for want in units.uses().filter(is_want) {
        for (name, unit) in want.call.wanted.iter().filter_map(|name| Some((name, name.known()?))) {
            let reaching = |verb| {
                units.matching(verb, unit).find(|used| may_reach(used.by, want.by, phase(want)))
            };
            if reaching(Verb::Complete).is_some() || check.may_be_unseen(want) {
                continue;
            }
            match reaching(Verb::Start) {
                Some(started) if started.call.unit.known().is_none() => {}
                Some(started) => verdict.findings.push(check.never_completes(want, name, started)),
                None => verdict.missing.extend(check.unknown(want, name, unit)),
            }
        }
    }
}

/// The earliest phase in which a call is surely made. Later, more units exist.
fn phase(want: Use) -> Phase {
    if want.by.runs_in(Phase::Start) { Phase::Start } else { Phase::Stop }
}

impl<'a> Check<'a> {
    /// What this reads is not noted: the inputs of scripts without sync calls are not worth exploring.
    fn unseen(&self) -> &Unseen {
        let find = || {
            let (scripts, bystanders) = (self.build.all_scripts(), self.build.bystanders());
            let open =
                self.units.participants.iter().filter(|text| self.build.may_hide_calls(text));
            // Calls can be put together in ways that no reference shows.
            let untraced = bystanders
                .all
                .iter()
                .filter(|text| !text.calls.all.is_empty() || self.build.may_hide_calls(text));
            Unseen {
                is_anywhere: self.build.template.tree().root().is_partial
                    || self.build.template.has_sync_text_elsewhere()
                    || !(scripts.failures.is_empty() && bystanders.failures.is_empty()),
                scripts: scripts
                    .scripts
                    .into_iter()
                    .filter(|it| it.opaque.is_some() || it.assumed.is_some())
                    .collect(),
                open_texts: open.chain(untraced).cloned().collect(),
            }
        };
        self.unseen.get_or_init(|| self.build.evaluator.tracked(find).0)
    }

    fn scripts_beside(&self, want: Use) -> impl Iterator<Item = &Rc<Script>> {
        let is_beside = move |script: &&Rc<Script>| {
            script.runtime.address().is_none_or(|agent| Some(agent) == want.by.agent.as_ref())
        };
        self.unseen().scripts.iter().filter(is_beside)
    }

    fn may_be_unseen(&self, want: Use) -> bool {
        self.unseen().is_anywhere
            || self.unseen().open_texts.iter().any(|text| may_reach(text, want.by, phase(want)))
            || self.scripts_beside(want).any(|script| script.opaque.is_some())
    }

    /// Another release of any module on the agent may have the unit.
    fn releases(&self, want: Use) -> Vec<Arc<str>> {
        self.scripts_beside(want).filter_map(|script| script.assumed.clone()).collect()
    }

    fn at_want(&self, code: Code, want: Use, name: &Name, which: &str) -> Diagnostic {
        let span = want.by.name_span(self.build.template.sources(), want.call, name);
        let message = format!("{} wants the unit {}, which {which}", want.by.address, quoted(name));
        Diagnostic::new(code, span, message)
            .label("wanted here")
            .labels(context(self.build, want.by, want.call, name))
    }

    fn never_completes(&self, want: Use, name: &Name, started: Use) -> Diagnostic {
        let sources = self.build.template.sources();
        let span = started.by.name_span(sources, started.call, &started.call.unit);
        let unit = if name.is_secret { "UNIT".into() } else { words::shell_word(&name.shown()) };
        let script = &started.by.address;
        let help = match started.by.calls.lost_trap {
            Some(LostTrap::Exec) => {
                format!(
                    "no EXIT trap runs after `exec`, and {script} ends in one; complete the unit before it"
                )
            }
            Some(LostTrap::Replaced) => {
                format!(
                    "a shell has one EXIT trap, and {script} sets another; complete the unit in the last one"
                )
            }
            None => format!("add `trap 'coder exp sync complete {unit}' EXIT` to {script}"),
        };
        let finding = self
            .at_want(Code::SyncNeverCompletes, want, name, "nothing completes")
            .about(span)
            .related(span, format!("{script} starts it here"))
            .labels(started.by.trail(self.build.template, started.call))
            .help(help);
        assuming(finding, [want, started].into_iter().filter_map(|used| used.by.assumed.as_ref()))
    }

    fn unknown(&self, want: Use, name: &Name, unit: &'a str) -> Option<Missing> {
        let sources = self.build.template.sources();
        let is_offered = |used: &Use| {
            used.call.verb != Verb::Want
                && !used.call.unit.is_secret
                && used.call.unit.pieces != want.call.unit.pieces
                && may_reach(used.by, want.by, phase(want))
        };
        let is_affordable =
            |_: &Use| self.comparisons.replace(self.comparisons.get() + 1) < MOST_COMPARISONS;
        let offered = self
            .units
            .uses()
            .take_while(is_affordable)
            .filter(is_offered)
            .filter_map(|used| used.call.unit.known());
        let near = nearest(unit, offered).filter(|_| !name.is_secret);
        if !want.is_sure() && !near.as_ref().is_some_and(|near| near.is_clear) {
            return None;
        }
        let agent = want.by.agent.as_deref().unwrap_or_default();
        let finding = self.at_want(
            Code::SyncUnknownUnit,
            want,
            name,
            &format!("nothing on {agent} provides"),
        );
        let elsewhere = [Verb::Start, Verb::Complete]
            .into_iter()
            .find_map(|verb| self.units.named(verb, unit).first());
        let finding = match (elsewhere, near) {
            (Some(other), _) => {
                let help = match &other.by.agent {
                    Some(there) if **there != *agent => format!("it is on {there}, and agents do not share units"),
                    _ => "it exists only once the workspace stops".into(),
                };
                let span = other.by.name_span(sources, other.call, &other.call.unit);
                finding.related(span, format!("{} has it", other.by.address)).help(help)
            }
            (None, Some(near)) => finding.help(format!("did you mean {}?", words::quote(&near.name))),
            (None, None) => finding
                .help("its `coder exp sync start` would wait until it times out; provide the unit, or do not want it"),
        };
        // One helper function may be given many names, and one name may be wanted in many places.
        let finding = if name.is_secret {
            finding
        } else {
            finding.about(want.by.text.span(sources, &name.origin))
        };
        let finding = assuming(finding, self.releases(want));
        Some(Missing { unit: unit.into(), finding, is_conditional: !want.is_sure() })
    }
}
