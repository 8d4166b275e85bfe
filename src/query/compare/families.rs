//! Top-level blocks that have to be compared together.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

/// Divides `blocks`, and those that `pairs` name, so that no pair is parted.
pub(super) fn families<'a>(
    blocks: impl IntoIterator<Item = &'a str>,
    pairs: impl IntoIterator<Item = [&'a str; 2]>,
) -> Vec<Vec<String>> {
    let mut blocks: IndexSet<&str> = blocks.into_iter().collect();
    let pairs: Vec<[usize; 2]> =
        pairs.into_iter().map(|pair| pair.map(|block| blocks.insert_full(block).0)).collect();

    let mut joined = UnionFind::new(blocks.len());
    for [one, other] in pairs {
        joined.union(one, other);
    }

    let mut families: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (index, block) in blocks.into_iter().enumerate() {
        families.entry(joined.find(index)).or_default().push(block.into());
    }
    families.into_values().collect()
}
