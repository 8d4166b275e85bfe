//! The starts in which sync calls are looked at: the default one, and as many others as is cheap.

use std::rc::Rc;

use crate::coder::{Build, Input};
use crate::explore::{Depth, Explored, Explorer};
use crate::limits;

/// Asks a question of the starts that differ in what it reads, and of prebuilds if it asks for
/// them.
pub fn explore_starts<T>(
    explorer: &Explorer,
    depth: Depth,
    question: impl Fn(&Build) -> T,
) -> Explored<T> {
    let first = Rc::new(explorer.ask(explorer.base_when.clone(), &question));
    let mut explored = explorer.explore_at_most(limits::SYNC_STARTS, depth, first, &question);

    // The import runs no script.
    explored.trials.retain(|trial| !trial.is_import());
    if explorer.is_build_fixed || !explored.reads(&Input::Prebuild) {
        return explored;
    }

    for mut when in explorer.prebuilds().take_while(|_| !explorer.is_spent()) {
        let mut trial = explorer.ask(when.clone(), &question);
        when.parameters.retain(|name, _| trial.reads(&Input::Parameter(name.clone())));
        trial.when = when;
        if !trial.is_forbidden() {
            explored.trials.push(Rc::new(trial));
        }
    }
    explored
}
