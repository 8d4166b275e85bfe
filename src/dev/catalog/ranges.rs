//! One list of facts for all releases of a module, since each release changes only a few.

use similar::{Algorithm, ChangeTag, capture_diff_slices};

/// A line, with the first and the last release that have it, by their indexes.
struct Held<'a> {
    fact: &'a str,
    first: usize,
    last: usize,
}

/// `releases` are versions with their facts, oldest first. Each keeps the order of its own.
pub fn merge(releases: &[(String, Vec<String>)]) -> Vec<String> {
    let mut all: Vec<Held> = Vec::new();
    let mut before: &[String] = &[];

    for (release, (_, facts)) in releases.iter().enumerate() {
        let mut position = 0;
        let steps = capture_diff_slices(Algorithm::Myers, before, facts);
        for (change, lines) in steps.iter().flat_map(|step| step.iter_slices(before, &facts[..])) {
            for fact in lines {
                if change == ChangeTag::Insert {
                    all.insert(position, Held { fact, first: release, last: release });
                } else {
                    position +=
                        all[position..].iter().take_while(|held| held.last + 1 < release).count();
                    all[position].last += usize::from(change == ChangeTag::Equal);
                }
                position += 1;
            }
        }
        before = facts;
    }

    let version = |index: usize, end: usize| if index == end { "" } else { &releases[index].0 };
    let line = |held: &Held| match (version(held.first, 0), version(held.last, releases.len() - 1))
    {
        ("", "") => held.fact.to_owned(),
        (first, last) => format!("{} # {first}..{last}", held.fact),
    };
    all.iter().map(line).collect()
}

#[test]
fn a_fact_that_returns_is_listed_again() {
    let release =
        |version: &str, facts: &str| (version.into(), facts.chars().map(String::from).collect());
    let releases = [release("1", "abc"), release("2", "ac"), release("3", "abcd")];
    assert_eq!(merge(&releases), ["a", "b # 3..", "b # ..1", "c", "d # 3.."]);
}
