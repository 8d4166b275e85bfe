//! The scripts that rules wait for, with what they do. The warnings about scripts start here.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Found};
use crate::effects::Effects;
use crate::lints::{Ordered, Survey};
use crate::order::{Link, Member};
use crate::scripts::ScriptText;

/// One script on the `after` side of a rule.
pub struct Awaited<'a> {
    pub link: &'a Link,
    pub member: &'a Member,
    /// Its index in the plan.
    pub script: usize,
    pub text: ScriptText,
    pub effects: Rc<Effects>,
}

/// Runs a check on the scripts that the rules which `count` wait for, each script once, in each
/// nearby build. A template without rules costs nothing.
pub fn check_each(
    survey: &Survey,
    counts: impl Fn(&Link) -> bool,
    check: impl Fn(&Ordered, &[Awaited]) -> Found,
) -> Found {
    // The draft form's waits ended by themselves.
    let sites = &survey.rules.sites;
    if sites.is_empty() || sites.iter().any(|site| site.is_draft) {
        return Found::default();
    }

    survey.each_plan(|ordered| {
        let awaited = awaited(ordered, &counts);
        let mut found = check(ordered, &awaited);

        if let Some(unread) = awaited.iter().find(|one| one.effects.is_cut_short) {
            found.gaps.extend(ordered.plan.scripts[unread.script].gap(ordered.build));
        }
        found
    })
}

fn awaited<'a>(ordered: &Ordered<'a>, counts: impl Fn(&Link) -> bool) -> Vec<Awaited<'a>> {
    let plan = ordered.plan;
    let mut seen = FxHashSet::default();
    let mut awaited = Vec::new();

    for link in plan.links.iter().filter(|link| counts(link)) {
        for member in &link.after {
            let Some(script) = plan.index_of(&member.script) else { continue };
            if !seen.insert(script) {
                continue;
            }

            // The only failure is a spent budget, which the survey reports.
            let Ok(text) = plan.scripts[script].text(ordered.build) else { return awaited };
            if let Some(text) = text {
                let effects = text.shell.effects().clone();
                awaited.push(Awaited { link, member, script, text, effects });
            }
        }
    }
    awaited
}

impl Awaited<'_> {
    /// The first script that waits for it.
    pub fn waiter(&self) -> &str {
        self.link.run[0].script.address()
    }

    /// A warning at one of its commands, which also shows the rule.
    pub fn warning(
        &self,
        ordered: &Ordered,
        code: Code,
        at: &Range<usize>,
        message: String,
    ) -> Diagnostic {
        let template = ordered.build.template;
        let script = &self.member.script;

        let warning = Diagnostic::new(code, self.text.span(template.sources(), at), message)
            .related(self.member.selector, "waited for here")
            .labels(self.text.trail(template, script.address(), at));
        match &script.assumed {
            Some(release) => warning.assuming(release),
            None => warning,
        }
    }
}

/// The first of each block's instances that has a fault. The others would only repeat it.
pub fn first_in_each_block<'a>(
    awaited: impl IntoIterator<Item = &'a Awaited<'a>>,
    fault: impl Fn(&Awaited) -> Option<Diagnostic>,
) -> Found {
    let mut reported = FxHashSet::default();
    let mut faults = Vec::new();

    for one in awaited {
        let block = (one.member.script.instance.node, one.member.script.header);
        if !reported.contains(&block)
            && let Some(fault) = fault(one)
        {
            reported.insert(block);
            faults.push(fault);
        }
    }
    faults.into()
}
