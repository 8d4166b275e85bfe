//! Wanted units that nothing provides, or that nothing completes.

use super::{SyncCalls, Verdict, as_argument, assuming, quoted};
use crate::coder::{Phase, unchecked};
use crate::diagnostic::{Code, Diagnostic, Found, Gap, Label, Near, nearest, words};
use crate::scripts::sync::{LostTrap, Name, Participant, Use, Verb, may_reach};
use crate::shell::{Blocked, Blocker};
use crate::terraform::references::{Follow, Walk};
use crate::terraform::{Content, Declaration, Opaque, Tree};

/// After looking through this many calls for nearest names, we suggest no more.
const MOST_COMPARISONS: usize = 50_000;

/// A `sync-unknown-unit`, as far as one build can tell.
pub struct Missing {
    pub unit: String,
    pub finding: Diagnostic,
    /// The `want` may not run in this build, so only a misspelling is a fault.
    pub is_conditional: bool,
}

/// One name in one `want`.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    sync: &'a SyncCalls<'a>,
    want: Use<'a>,
    name: &'a Name,
}

pub fn check<'a>(sync: &'a SyncCalls<'a>, verdict: &mut Verdict) {
    let mut comparisons_left = MOST_COMPARISONS;
    for want in sync.units.wants().filter(|want| !is_never_felt(sync, *want)) {
        for name in &want.call.wanted {
            Wanted { sync, want, name }.check(verdict, &mut comparisons_left);
        }
    }
}

/// Whether this build's values rule out the `start`s that a `want` would hold.
fn is_never_felt<'a>(sync: &SyncCalls<'a>, want: Use<'a>) -> bool {
    let Some(unit) = want.call.unit.known() else { return false };
    let mut starts = sync.units.matching(Verb::Start, unit).peekable();
    starts.peek().is_some() && starts.all(|start| !start.is_reached())
}

impl<'a> Wanted<'a> {
    fn check(self, verdict: &mut Verdict, comparisons_left: &mut usize) {
        let Verdict { found, missing, .. } = verdict;
        let Some(unit) = self.name.known() else {
            return found.gaps.push(self.unknown_name());
        };

        let units = &self.sync.units;
        let is_named = |used: &Use| used.call.unit.known().is_some();
        let completions =
            || self.calls(Verb::Complete, unit).filter(|used| units.may_complete(*used, unit));
        let completion = completions().next();
        if let Some(complete) = completion.filter(is_named) {
            // A `complete` fails where the calls that register its unit were passed by.
            let starts = || self.calls(Verb::Start, unit).chain(self.calls(Verb::Want, unit));
            if completions().all(|other| other.call.bypass.is_some()) {
                found.gaps.extend(self.bypassed(complete));
            } else if starts().all(|start| start.call.bypass.is_some()) {
                found.gaps.extend(starts().next().and_then(|start| self.bypassed(start)));
            }
            if completions().all(|other| self.may_lack(other).is_some()) {
                found.gaps.extend(self.may_lack(complete));
            }
            return;
        }

        let start = self.calls(Verb::Start, unit).find(Use::is_reached);
        if let Some(vague) = completion.or(start).filter(|used| !is_named(used)) {
            let what = format!("a call of {} whose unit is not known", vague.by.address);
            let gap = self.gap(&format!("which only {what} could complete"));
            return found.gaps.push(gap.related(self.sync.unit_span(vague), "this may be it"));
        }
        if let Some(hidden) = self.sync.hidden_beside(self.want.by, self.want.phase()) {
            return found.gaps.extend(self.unseen(hidden, start.is_some()));
        }

        if let Some(failing) = self.calls(Verb::Complete, unit).find(is_named) {
            return match &failing.call.blocked_by {
                Some(blocker) => found.append(self.unreached(failing, blocker)),
                None => found.faults.push(self.unregistered(failing)),
            };
        }
        if let Some(start) = start {
            return found.faults.push(self.never_completes(start));
        }

        let near = self.nearest(unit, comparisons_left);
        let is_conditional = !self.want.is_sure();
        if is_conditional && !near.as_ref().is_some_and(|near| near.is_clear) {
            let which = "which nothing provides, under a condition that is not known";
            return found.gaps.push(self.gap(which));
        }
        missing.push(Missing {
            unit: unit.into(),
            finding: self.unknown(unit, near),
            is_conditional,
        });
    }

    /// The calls that may be about the unit, and that the `want` would notice.
    fn calls(self, verb: Verb, unit: &'a str) -> impl Iterator<Item = Use<'a>> {
        let Self { sync, want, .. } = self;
        sync.units
            .matching(verb, unit)
            .filter(move |used| may_reach(used.by, want.by, want.phase()))
    }

    fn message(self, which: &str) -> String {
        format!("{} wants the unit {}, {which}", self.want.by.address, quoted(self.name))
    }

    fn gap(self, which: &str) -> Gap {
        Gap::new(self.sync.name_span(self.want, self.name), self.message(which))
            .labels(self.sync.context(self.want, self.name))
    }

    /// The note for a name that is not known, with the cause where we can tell it.
    fn unknown_name(self) -> Gap {
        let gap = self.gap("whose name is not known");
        let by = self.want.by;
        if let Some((call, module)) = opaque_source(self.sync.build.template.tree(), by) {
            let message = format!(
                "{}: {} cannot be seen, since {}",
                gap.message, call.address, module.reason
            );
            let gap = gap.related(call.block.header, "the name may come from this module");
            return Gap { message, remedy: module.remedy.clone(), ..gap };
        }

        let remedy = by.text.unknown.as_ref().and_then(|unknown| unknown.cause.remedy.as_deref());
        gap.remedy(remedy.unwrap_or("write the name out in the script"))
    }

    /// `None` if another finding already says that `hidden` cannot be read.
    fn unseen(self, hidden: Gap, is_started: bool) -> Option<Gap> {
        let verb = if is_started { "complete" } else { "provide" };
        let gap = self.gap(&format!("which only {} could {verb}", hidden.message));
        let is_elsewhere = hidden.span != self.want.by.text.argument;
        let place = is_elsewhere.then(|| Label::new(hidden.span, "its sync calls cannot be seen"));
        Some(gap.labels(hidden.related.into_iter().chain(place)).remedy(hidden.remedy?))
    }

    fn finding(self, code: Code, which: &str) -> Diagnostic {
        Diagnostic::new(code, self.sync.name_span(self.want, self.name), self.message(which))
            .label("wanted here")
            .labels(self.sync.context(self.want, self.name))
    }

    fn never_completes(self, start: Use) -> Diagnostic {
        let script = &start.by.address;
        let help = match start.by.calls.lost_trap {
            Some(LostTrap::Exec) => format!(
                "no EXIT trap runs after `exec`, and {script} ends in one; complete the unit \
                 before it"
            ),
            Some(LostTrap::Replaced) => format!(
                "a shell has one EXIT trap, and {script} sets another; complete the unit in the \
                 last one"
            ),
            None => {
                let unit = as_argument(self.name);
                format!("add `trap 'coder exp sync complete {unit}' EXIT` to {script}")
            }
        };
        self.blaming(start, "which nothing completes", format!("{script} starts it here"))
            .help(help)
    }

    /// The note for a `complete` in a script that may not exist where the one that wants it does.
    fn may_lack(self, complete: Use) -> Option<Gap> {
        let sources = self.sync.build.template.sources();
        let condition = complete.by.instance.condition.as_ref()?;
        let own = self.want.by.instance.condition.as_ref();
        if own.is_some_and(|own| sources.text(own.span) == sources.text(condition.span)) {
            return None;
        }

        let what = self.message(&format!("but {} may not exist", complete.by.address));
        let gap = unchecked(self.sync.name_span(self.want, self.name), &what, &condition.unknown)?;
        Some(gap.related(condition.span, "this is unknown"))
    }

    /// The note for a unit whose only `start` or `complete` some runs miss, as a restart may.
    fn bypassed(self, missed: Use) -> Option<Gap> {
        let (template, by) = (self.sync.build.template, missed.by);
        // What a registry module does in its own text is not the user's to change.
        if by.is_catalogued(template.tree()) && !by.text.is_carried(missed.call.at.start) {
            return None;
        }

        let test = by.text.span(template.sources(), missed.call.bypass.as_ref()?);
        let call = self.sync.unit_span(missed);
        let which =
            format!("which {} completes only if a test of the workspace lets it", by.address);
        let trap = format!("`trap 'coder exp sync complete {}' EXIT`", as_argument(self.name));
        let (label, remedy) = match missed.call.verb {
            Verb::Complete => (
                "completed here",
                format!("complete it on every path, with {trap} before the test"),
            ),
            _ => ("`complete` fails without this call", "start the unit before the test".into()),
        };
        let gap = self.gap(&which).about(call).related(test, "this test can pass the call by");
        Some(gap.related(call, label).labels(by.trail(template, missed.call)).remedy(remedy))
    }

    /// What to say of a unit whose `complete` no run gets to.
    fn unreached(self, complete: Use, blocker: &Blocker) -> Found {
        let (build, by) = (self.sync.build, complete.by);
        let (label, help) = match blocker.cause {
            Blocked::Test => (
                "with these values, this test leads past it",
                "complete the unit in every branch, or want it only under the same condition",
            ),
            Blocked::Jump => {
                ("this comes first", "complete the unit from an EXIT trap that is set before")
            }
            Blocked::Signal => {
                ("this trap runs only on a signal", "add EXIT to the trap's signals")
            }
            Blocked::Stay => (
                "this never ends",
                "run it in the background with its output redirected, and then complete the unit",
            ),
        };
        let place = by.text.span(build.template.sources(), &blocker.at);

        // A conditional `want` may be made only where the unit is completed, and a script that is
        // stopped at its timeout still runs its trap.
        let is_open = match blocker.cause {
            Blocked::Test | Blocked::Jump => !self.want.is_sure(),
            Blocked::Stay => {
                complete.call.is_trapped && by.timeout(build).is_some_and(|limit| limit > 0)
            }
            Blocked::Signal => false,
        };
        if is_open {
            let gap = self.gap(&format!("which {} may not complete in time", by.address));
            return gap.related(place, label).remedy(help).into();
        }

        let which = format!("whose `complete` {} never gets to", by.address);
        let fault = self.blaming(complete, &which, "this call is not reached".into());
        vec![fault.related(place, label).help(help)].into()
    }

    fn unregistered(self, complete: Use) -> Diagnostic {
        let (script, unit) = (&complete.by.address, as_argument(self.name));
        let label = "this fails, since no `start` or `want` of the unit comes first";
        self.blaming(complete, "which is not started before it is completed", label.into())
            .help(format!("add `coder exp sync start {unit}` near the top of {script}"))
    }

    /// A `sync-never-completes`. It is one fault for all that want the unit of `culprit`.
    fn blaming(self, culprit: Use, which: &str, label: String) -> Diagnostic {
        let span = self.sync.unit_span(culprit);
        let finding = self
            .finding(Code::SyncNeverCompletes, which)
            .about(span)
            .related(span, label)
            .labels(culprit.by.trail(self.sync.build.template, culprit.call));
        assuming(finding, [self.want, culprit].iter().filter_map(|used| used.by.assumed.as_ref()))
    }

    fn nearest(self, unit: &str, comparisons_left: &mut usize) -> Option<Near> {
        if self.name.is_secret {
            return None;
        }
        let want = self.want;
        let is_offered = |used: &Use| {
            used.call.verb != Verb::Want
                && !used.call.unit.is_secret
                && used.call.unit.pieces != want.call.unit.pieces
                && may_reach(used.by, want.by, want.phase())
        };

        let compared: Vec<Use> = self.sync.units.uses().take(*comparisons_left).collect();
        *comparisons_left -= compared.len();
        nearest(
            unit,
            compared.into_iter().filter(is_offered).filter_map(|used| used.call.unit.known()),
        )
    }

    fn unknown(self, unit: &'a str, near: Option<Near>) -> Diagnostic {
        let Self { sync, want, name } = self;
        let agent = want.by.agent.as_deref().unwrap_or_default();
        let mut finding =
            self.finding(Code::SyncUnknownUnit, &format!("which nothing on {agent} provides"));

        let out_of_reach = [Verb::Start, Verb::Complete]
            .iter()
            .find_map(|&verb| sync.units.named(verb, unit).first());
        let help = if let Some(&other) = out_of_reach {
            finding =
                finding.related(sync.unit_span(other), format!("{} has it", other.by.address));
            match other.by.agent.as_deref() {
                Some(there) if there != agent => {
                    format!("it is on {there}, and agents do not share units")
                }
                _ if other.by.runs_in(Phase::Stop) => {
                    "it exists only once the workspace stops".into()
                }
                _ => "only cron runs that script; set its `run_on_start`, or do not want the unit"
                    .into(),
            }
        } else if let Some(near) = near {
            format!("did you mean {}?", words::quote(&near.name))
        } else if sync.unseen().releases(want.by).next().is_some() {
            "provide the unit, or do not want it; if a newer release of a module has it, run \
             `orderlint fetch`"
                .into()
        } else {
            "its `coder exp sync start` would wait until it times out; provide the unit, or do not \
             want it"
                .into()
        };

        // One helper function may be given many names, and one name may be wanted in many places.
        if !name.is_secret {
            finding = finding.about(want.by.text.span(sync.build.template.sources(), &name.origin));
        }
        assuming(finding.help(help), sync.unseen().releases(want.by))
    }
}

/// The first module that cannot be seen and whose output may be part of a text.
fn opaque_source<'t>(tree: &'t Tree, by: &Participant) -> Option<(&'t Declaration, &'t Opaque)> {
    let node = by.instance.parent.as_ref()?.node;
    let block =
        tree.node(node).module()?.declarations.get(&by.instance.declaration.as_ref()?.address)?;

    let mut walk = Walk::new(tree, Follow::Values);
    walk.add(node, block.value(&by.argument)?);
    walk.find_map(|used| match &tree.node(used.callee(tree)?).content {
        Content::Opaque(module) => Some((&**used.declaration()?, module)),
        Content::Loaded(_) => None,
    })
}
