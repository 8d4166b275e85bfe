//! One edge with two requirements.

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::on_evidence;
use super::{Link, MOST_DEPENDENCIES, Member};
use crate::coder::{Phase, Requires};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::terraform::Tree;

/// A link's share in an edge.
pub struct Claim<'a> {
    /// An index into the links that were given.
    pub link: usize,
    run: &'a Member,
    after: &'a Member,
}

/// For each edge that the links give with different requirements, all the claims to it. `None` if there are too many
/// edges to look through.
pub fn contested_edges<'a>(links: &[&'a Link]) -> Option<Vec<Vec<Claim<'a>>>> {
    // An edge can be contested only if links of two kinds have its scripts on the same sides.
    let bit = |link: &Link| link.requires.map_or(0_u8, |requires| 1 << requires as u8);
    if links.iter().fold(0, |kinds, link| kinds | bit(link)).count_ones() < 2 {
        return Some(Vec::new());
    }
    let mut kinds: FxHashMap<(bool, &str), u8> = FxHashMap::default();
    for link in links {
        for (waits, member) in link
            .run
            .iter()
            .map(|member| (true, member))
            .chain(link.after.iter().map(|member| (false, member)))
        {
            *kinds.entry((waits, member.script.address())).or_default() |= bit(link);
        }
    }
    let mut edges: indexmap::IndexMap<(Phase, &str, &str), Vec<Claim>, rustc_hash::FxBuildHasher> =
        indexmap::IndexMap::default();
    let mut seen = 0_usize;
    for (index, link) in links.iter().enumerate().filter(|(_, link)| link.requires.is_some()) {
        let shared = |waits: bool, side: &'a [Member]| -> Vec<&'a Member> {
            side.iter()
                .filter(|member| kinds[&(waits, &**member.script.address())].count_ones() > 1)
                .collect()
        };
        let (runs, afters) = (shared(true, &link.run), shared(false, &link.after));
        seen = seen.saturating_add(runs.len().saturating_mul(afters.len()));
        if seen > 5 * MOST_DEPENDENCIES {
            return None;
        }
        for (&run, &after) in
            runs.iter().flat_map(|run| afters.iter().map(move |after| (run, after)))
        {
            edges
                .entry((link.phase, run.script.address(), after.script.address()))
                .or_default()
                .push(Claim { link: index, run, after });
        }
    }
    let is_contested = |claims: &Vec<Claim>| {
        claims.iter().any(|claim| links[claim.link].requires != links[claims[0].link].requires)
    };
    Some(edges.into_values().filter(is_contested).collect())
}

pub fn conflicts(tree: &Tree, links: &[&Link]) -> Vec<Diagnostic> {
    let (mut found, mut reported) = (Vec::new(), FxHashSet::default());
    for mut claims in contested_edges(links).unwrap_or_default() {
        claims.sort_by_key(|claim| links[claim.link].condition.is_some());
        let (first, earlier) = (&claims[0], links[claims[0].link]);
        for (second, later) in claims
            .iter()
            .map(|claim| (claim, links[claim.link]))
            .filter(|(_, link)| link.requires != earlier.requires)
        {
            let standing = later
                .standing(second.run)
                .max(later.standing(second.after))
                .max(earlier.standing(first.run));
            if !reported.insert((earlier.header, later.header, standing as u8)) {
                continue;
            }
            let [before, now] =
                [earlier, later].map(|link| link.requires.map_or("", Requires::name));
            let message = format!(
                "{} waits for {} with both \"{before}\" and \"{now}\"",
                second.run.name(tree),
                second.after.name(tree)
            );
            let stated = [later, earlier]
                .into_iter()
                .filter_map(|link| Some(Label::new(link.requires_span?, "the requirement")));
            let finding =
                Diagnostic::new(Code::ConflictingRequires, second.after.selector, message)
                    .about(later.header)
                    .label(format!("requires \"{now}\""))
                    .related(
                        first.after.selector,
                        format!(
                            "requires \"{before}\"{}",
                            if earlier.requires_span.is_none() { ", by default" } else { "" }
                        ),
                    )
                    .labels(stated)
                    .labels(tree.call_labels(later.node))
                    .help("give both rules the same `requires`, or take the pair out of one");
            found.extend(on_evidence(
                finding,
                tree,
                earlier.condition.iter().chain(&later.condition),
                [&*second.run.script, &*second.after.script],
            ));
        }
    }
    found
}
