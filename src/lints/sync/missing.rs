//! Wanted units that nothing provides, or that nothing completes.

use super::{Scene, Verdict, as_argument, assuming, quoted};
use crate::coder::Phase;
use crate::diagnostic::{Code, Diagnostic, Gap, Label, Near, nearest, words};
use crate::scripts::sync::{LostTrap, Name, Participant, Use, Verb, may_reach};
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
    scene: &'a Scene<'a>,
    want: Use<'a>,
    name: &'a Name,
}

pub fn check<'a>(scene: &'a Scene<'a>, verdict: &mut Verdict) {
    let mut comparisons_left = MOST_COMPARISONS;
    for want in scene.units.wants() {
        for name in &want.call.wanted {
            Wanted { scene, want, name }.check(verdict, &mut comparisons_left);
        }
    }
}

impl<'a> Wanted<'a> {
    fn check(self, verdict: &mut Verdict, comparisons_left: &mut usize) {
        let Verdict { found, missing, .. } = verdict;
        let Some(unit) = self.name.known() else {
            return found.gaps.push(self.unknown_name());
        };

        let units = &self.scene.units;
        let is_named = |used: &Use| used.call.unit.known().is_some();
        let completion =
            self.calls(Verb::Complete, unit).find(|used| units.is_registered(*used, unit));
        if completion.is_some_and(|used| is_named(&used)) {
            return;
        }

        let start = self.calls(Verb::Start, unit).next();
        if let Some(vague) = completion.or(start).filter(|used| !is_named(used)) {
            let what = format!("a call of {} whose unit is not known", vague.by.address);
            let gap = self.gap(&format!("which only {what} could complete"));
            return found.gaps.push(gap.related(self.scene.unit_span(vague), "this may be it"));
        }
        if let Some(hidden) = self.scene.hidden_beside(self.want.by, self.want.phase()) {
            return found.gaps.extend(self.unseen(hidden, start.is_some()));
        }

        if let Some(refused) = self.calls(Verb::Complete, unit).find(is_named) {
            return found.faults.push(self.unregistered(refused));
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
        let Self { scene, want, .. } = self;
        scene
            .units
            .matching(verb, unit)
            .filter(move |used| may_reach(used.by, want.by, want.phase()))
    }

    fn message(self, which: &str) -> String {
        format!("{} wants the unit {}, {which}", self.want.by.address, quoted(self.name))
    }

    fn gap(self, which: &str) -> Gap {
        Gap::new(self.scene.name_span(self.want, self.name), self.message(which))
            .labels(self.scene.context(self.want, self.name))
    }

    /// The note for a name that is not known, with the cause where we can tell it.
    fn unknown_name(self) -> Gap {
        let gap = self.gap("whose name is not known");
        let by = self.want.by;
        if let Some((call, module)) = opaque_source(self.scene.build.template.tree(), by) {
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
        Diagnostic::new(code, self.scene.name_span(self.want, self.name), self.message(which))
            .label("wanted here")
            .labels(self.scene.context(self.want, self.name))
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

    fn unregistered(self, complete: Use) -> Diagnostic {
        let (script, unit) = (&complete.by.address, as_argument(self.name));
        let label = "this fails, since no `start` or `want` of the unit comes first";
        self.blaming(complete, "which is not started before it is completed", label.into())
            .help(format!("add `coder exp sync start {unit}` near the top of {script}"))
    }

    /// A `sync-never-completes`. It is one fault for all that want the unit of `culprit`.
    fn blaming(self, culprit: Use, which: &str, label: String) -> Diagnostic {
        let span = self.scene.unit_span(culprit);
        let finding = self
            .finding(Code::SyncNeverCompletes, which)
            .about(span)
            .related(span, label)
            .labels(culprit.by.trail(self.scene.build.template, culprit.call));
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

        let compared: Vec<Use> = self.scene.units.uses().take(*comparisons_left).collect();
        *comparisons_left -= compared.len();
        nearest(
            unit,
            compared.into_iter().filter(is_offered).filter_map(|used| used.call.unit.known()),
        )
    }

    fn unknown(self, unit: &'a str, near: Option<Near>) -> Diagnostic {
        let Self { scene, want, name } = self;
        let agent = want.by.agent.as_deref().unwrap_or_default();
        let mut finding =
            self.finding(Code::SyncUnknownUnit, &format!("which nothing on {agent} provides"));

        let out_of_reach = [Verb::Start, Verb::Complete]
            .iter()
            .find_map(|&verb| scene.units.named(verb, unit).first());
        let help = if let Some(&other) = out_of_reach {
            finding =
                finding.related(scene.unit_span(other), format!("{} has it", other.by.address));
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
        } else if scene.unseen().releases(want.by).next().is_some() {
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
            finding =
                finding.about(want.by.text.span(scene.build.template.sources(), &name.origin));
        }
        assuming(finding.help(help), scene.unseen().releases(want.by))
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
