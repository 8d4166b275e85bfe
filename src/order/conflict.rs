//! One edge with two requirements.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::link::on_evidence;
use super::{Link, MOST_DEPENDENCIES, Member};
use crate::coder::{Phase, Requires};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::terraform::Tree;

/// How many edges are looked through for contested ones.
const MOST_EDGES: usize = 5 * MOST_DEPENDENCIES;

/// A link's share in an edge.
pub struct Claim<'a> {
    /// An index into the links that were given.
    pub link: usize,
    run: &'a Member,
    after: &'a Member,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Run,
    After,
}

/// For each edge that the links give with different requirements, all the claims to it. `None` if
/// there are too many edges to look through.
pub fn contested_edges<'a>(links: &[&'a Link]) -> Option<Vec<Vec<Claim<'a>>>> {
    let used = links.iter().fold(0, |used, link| used | requirement_bit(link));
    if used.count_ones() < 2 {
        return Some(Vec::new());
    }

    // An edge can be contested only if both requirements have its scripts on the same sides.
    let requirements = requirements_by_script(links);
    let with_both = |side: Side, members: &'a [Member]| -> Vec<&'a Member> {
        members
            .iter()
            .filter(|member| requirements[&(side, &**member.script.address())].count_ones() > 1)
            .collect()
    };

    let mut edges: IndexMap<(Phase, &str, &str), Vec<Claim>, FxBuildHasher> = IndexMap::default();
    let mut count = 0_usize;
    for (index, link) in links.iter().enumerate() {
        if link.requires.is_none() {
            continue;
        }
        let runs = with_both(Side::Run, &link.run);
        let afters = with_both(Side::After, &link.after);
        count = count.saturating_add(runs.len().saturating_mul(afters.len()));
        if count > MOST_EDGES {
            return None;
        }

        for &run in &runs {
            for &after in &afters {
                let claims =
                    edges.entry((link.phase, run.script.address(), after.script.address()));
                claims.or_default().push(Claim { link: index, run, after });
            }
        }
    }

    let is_contested = |claims: &Vec<Claim>| {
        claims.iter().any(|claim| links[claim.link].requires != links[claims[0].link].requires)
    };
    Some(edges.into_values().filter(is_contested).collect())
}

/// Each requirement has a bit of its own, and an unknown one has none.
fn requirement_bit(link: &Link) -> u8 {
    link.requires.map_or(0, |requires| 1 << requires as u8)
}

/// The bits of the requirements with which each script stands on each side.
fn requirements_by_script<'a>(links: &[&'a Link]) -> FxHashMap<(Side, &'a str), u8> {
    let mut requirements: FxHashMap<(Side, &str), u8> = FxHashMap::default();
    for &link in links {
        for (side, members) in [(Side::Run, &link.run), (Side::After, &link.after)] {
            for member in members {
                let bits = requirements.entry((side, member.script.address())).or_default();
                *bits |= requirement_bit(link);
            }
        }
    }
    requirements
}

pub fn conflicts(tree: &Tree, links: &[&Link]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut reported = FxHashSet::default();

    for mut claims in contested_edges(links).unwrap_or_default() {
        // The other claims are held against a sure one, if there is any.
        claims.sort_by_key(|claim| links[claim.link].condition.is_some());
        let first = &claims[0];
        let earlier = links[first.link];

        for second in &claims {
            let later = links[second.link];
            if later.requires == earlier.requires {
                continue;
            }

            let standing = later
                .standing(second.run)
                .max(later.standing(second.after))
                .max(earlier.standing(first.run));
            if reported.insert((earlier.header, later.header, standing as u8)) {
                found.extend(describe(tree, links, first, second));
            }
        }
    }
    found
}

fn describe(tree: &Tree, links: &[&Link], first: &Claim, second: &Claim) -> Option<Diagnostic> {
    let earlier = links[first.link];
    let later = links[second.link];
    let before = earlier.requires.map_or("", Requires::name);
    let now = later.requires.map_or("", Requires::name);

    let message = format!(
        "{} waits for {} with both \"{before}\" and \"{now}\"",
        second.run.name(tree),
        second.after.name(tree)
    );
    let by_default = if earlier.requires_span.is_none() { ", by default" } else { "" };
    let stated = [later, earlier]
        .into_iter()
        .filter_map(|link| Some(Label::new(link.requires_span?, "the requirement")));
    let finding = Diagnostic::new(Code::ConflictingRequires, second.after.selector, message)
        .about(later.header)
        .label(format!("requires \"{now}\""))
        .related(first.after.selector, format!("requires \"{before}\"{by_default}"))
        .labels(stated)
        .labels(tree.call_labels(later.node))
        .help("give both rules the same `requires`, or take the pair out of one");

    let conditions = earlier.condition.iter().chain(&later.condition);
    on_evidence(finding, tree, conditions, [&*second.run.script, &*second.after.script])
}
