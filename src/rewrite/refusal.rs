//! Why a rule is not written.

use crate::coder::{FIRST_WITH_RULES, Phase};
use crate::diagnostic::words::clip;
use crate::order::plan::{Obstacle, Plan};

/// Each reads well after "because".
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    /// Each pin and lock file that is in the way, with what to do about it.
    #[error("rules need the Coder provider at {FIRST_WITH_RULES}, and {}", .0.join(", and "))]
    Provider(Vec<String>),
    #[error("its module has only JSON files, override files and links")]
    NoFile,
    #[error("{script} would have to move into a `coder_script`, and {reason}")]
    Unmovable { script: String, reason: Unmovable },
    #[error("{0} does not run in exactly one phase, so no rule can order it")]
    Unorderable(String),
    #[error("it would also select {script}, which does not run at {}", phase.name())]
    OtherPhase { script: String, phase: Phase },
    #[error("both scripts are inside {0}, which is not yours to edit")]
    Remote(String),
    #[error("both scripts belong to {0}, and a selector would take them together")]
    OneCall(String),
    #[error("it would select {0} and {1}, which run on different agents")]
    Runtimes(String, String),
    #[error("it would close a cycle: what {0} would wait for already waits for it")]
    Cycle(String),
    #[error(
        "{script} may never end, since it runs `{program}` in the foreground; start that in the \
         background with its output redirected, as in `COMMAND >/tmp/server.log 2>&1 &`"
    )]
    MayNeverEnd { script: String, program: String },
    #[error(
        "{script} makes {item} well before it ends, so a rule would wait for more than the poll \
         does; split that script there"
    )]
    MadeEarly { script: String, item: String },
    #[error(
        "{script} makes {item} in a background job, and a rule does not wait for jobs; do that in \
         the foreground"
    )]
    MadeInBackground { script: String, item: String },
    #[error("{script} uses an output of {module}, so each may need the other; split that script")]
    UsesOutput { script: String, module: String },
    #[error("{script} first {work}, and a rule would hold that back too; split that script there")]
    HoldsBack { script: String, work: &'static str },
    #[error("{0} and {1} each need something of the other; split one of them")]
    Mutual(String, String),
    /// `poll` is such as "for port 80" or "with `kubectl`".
    #[error("{script} polls {poll}, which may be a wait for the other script; split it there")]
    Polls { script: String, poll: String },
    #[error("it would also apply in {module}, which has no {selector}")]
    NoInstance { module: String, selector: String },
    #[error("other rules order these scripts, and differ in what they require")]
    Conflict,
    #[error("the rules would come to more dependencies than Coder allows")]
    TooManyDependencies,
    #[error("the phase or the agent of one of its scripts is not known")]
    Uncertain,
    #[error("different starts need different rules")]
    Varies,
    #[error("this template needs too many at once; fix the others first")]
    TooMuchWork,
}

/// Why an agent's own script cannot move.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unmovable {
    #[error("its agent is in a JSON file or a link, or an override file changes it")]
    Elsewhere,
    #[error("the agent's arguments do not have lines of their own")]
    Crowded,
    #[error("something refers to the agent's `{0}`")]
    Mentioned(&'static str),
    #[error("the agent sets `{0}`, which no provider with rules has")]
    Outdated(&'static str),
}

impl Refusal {
    /// Whether it concerns only the move of a script, so that the rule itself would be right.
    pub fn is_about_move(&self) -> bool {
        matches!(self, Self::Unmovable { .. })
    }

    /// `phase` is that of the rule which was asked for.
    pub fn of(obstacle: Obstacle, plan: &Plan, phase: Phase) -> Self {
        let script = |index: usize| clip(&plan.scripts[index].address);
        let module = |index: usize| clip(&plan.modules[index].address);

        match obstacle {
            Obstacle::Unorderable(index) => Self::Unorderable(script(index)),
            Obstacle::OtherPhase(index) => Self::OtherPhase { script: script(index), phase },
            Obstacle::Remote(index) => Self::Remote(module(index)),
            Obstacle::OneCall(block) => Self::OneCall(block),
            Obstacle::Runtimes(one, other) => Self::Runtimes(script(one), script(other)),
            Obstacle::Cycle(index) => Self::Cycle(script(index)),
            Obstacle::NoInstance(index, selector) => {
                Self::NoInstance { module: module(index), selector }
            }
            Obstacle::Conflict => Self::Conflict,
            Obstacle::TooMany => Self::TooManyDependencies,
            Obstacle::TooMuchWork => Self::TooMuchWork,
        }
    }
}
