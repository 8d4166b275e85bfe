//! The answer to `why` for one side, as text: what it waits for, and whose failure would skip it.

use std::io::{self, Write};

use super::{Question, races, wait_row};
use crate::diagnostic::words;
use crate::query::{Fate, Prerequisites};
use crate::report::graph::{address, placed};
use crate::report::text::{clean, section};

/// Of a longer list, the rest is counted. JSON has all.
const MOST_LINES: usize = 40;

/// What the failure of a prerequisite can do, from the worst to the best.
const THREATS: [(Fate, &str); 5] = [
    (Fate::Skipped, "is skipped"),
    (Fate::MayBeSkipped, "may be skipped"),
    (Fate::Stalls, "blocks in `coder exp sync start` until that times out"),
    (Fate::MayStall, "may block in `coder exp sync start` until that times out"),
    (Fate::Runs, "still runs"),
];

impl Question<'_> {
    pub fn write_single(&self, out: &mut dyn Write, answers: &[Prerequisites]) -> io::Result<()> {
        let mut paragraphs = Vec::new();
        if answers.is_empty() {
            paragraphs
                .push(self.headline("runs neither at start nor at stop, so it waits for nothing."));
        }
        for answer in answers {
            paragraphs.extend(self.prerequisites(answer));
            paragraphs.extend(races(self.workspace, self.graph, &answer.suspected));
        }
        self.conclude(out, paragraphs, &self.caveats_of_prerequisites(answers))
    }

    fn headline(&self, claim: &str) -> String {
        self.palette.bold(format!("{} {claim}", clean(&self.run.address)))
    }

    fn prerequisites(&self, Prerequisites { phase, all, .. }: &Prerequisites) -> Vec<String> {
        if all.is_empty() {
            return vec![self.headline(&format!("waits for no other script at {}.", phase.name()))];
        }

        let count = words::count(all.len(), "script");
        let headline = self.headline(&format!("waits for {count} at {}:", phase.name()));
        let rows = all.iter().map(|prerequisite| wait_row(self.graph, prerequisite.edge));
        let lines = placed(self.workspace, rows.collect());
        let mut paragraphs = vec![section(&headline, lines.into_iter(), MOST_LINES)];

        let subject =
            if self.run.scripts.len() == 1 { "It" } else { "At least one of its scripts" };
        for (fate, effect) in THREATS {
            let causes = all.iter().filter(|prerequisite| prerequisite.threat == fate);
            let lines = Vec::from_iter(
                causes.map(|cause| format!("  {}", address(self.graph, cause.edge.after))),
            );
            let subject = if fate == Fate::Runs { "It" } else { subject };
            let which = if lines.len() == 1 { "this" } else { "one of these" };
            if !lines.is_empty() {
                let heading = format!("{subject} {effect} if {which} fails:");
                paragraphs.push(section(&heading, lines.into_iter(), MOST_LINES));
            }
        }
        paragraphs
    }
}
