//! The waits that a build lacks, as far as the text of its scripts shows.

use super::Graph;
use super::Race;

/// `run` needs what `after` makes, and does not wait for it.
pub struct Suspected {
    pub run: usize,
    pub after: usize,
    /// An index into `Graph::races`.
    pub race: usize,
}

/// How many pairs of scripts the races come to.
pub(super) fn pairs(races: &[Race]) -> usize {
    let each = races.iter().map(|race| race.needers.len().saturating_mul(race.makers.len()));
    each.fold(0, usize::saturating_add)
}

/// One for each pair of scripts and phase, by the script that should wait.
pub(super) fn waits(races: &[Race]) -> Vec<Suspected> {
    let mut waits = Vec::new();
    for (index, race) in races.iter().enumerate() {
        for &run in &race.needers {
            waits.extend(race.makers.iter().map(|&after| Suspected { run, after, race: index }));
        }
    }

    let identity = |wait: &Suspected| (wait.run, wait.after, races[wait.race].phase);
    waits.sort_by_key(identity);
    waits.dedup_by_key(|wait| identity(wait));
    waits
}

impl Graph {
    /// What a script should wait for, in any phase, each with its evidence.
    pub fn suspected_of(&self, script: usize) -> impl Iterator<Item = (&Suspected, &Race)> {
        let rest = &self.suspected[self.suspected.partition_point(|wait| wait.run < script)..];
        let own = rest.iter().take_while(move |wait| wait.run == script);
        own.map(|wait| (wait, &self.races[wait.race]))
    }
}
