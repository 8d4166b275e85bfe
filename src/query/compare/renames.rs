//! Which scripts of the new side are scripts of the old side at another address.
//!
//! Only an address that no start has on both sides can be renamed, so one answer holds for all
//! starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::Names;
use super::scripts::select;
use super::template::{Builds, Explorers, explore};
use crate::coder::Build;
use crate::diagnostic::When;
use crate::explore::Explorer;
use crate::query::address::{keyless, steps, top_block};
use crate::scripts::Script;
use crate::syntax::{Expr, ExprKind, StepKind};
use crate::terraform::{Key, NodeId, Tree};

/// A faulty chain of `moved` blocks can be a circle.
const LONGEST_CHAIN: usize = 20;

/// The new address, by the old one.
#[derive(Default)]
pub(super) struct Renames(pub BTreeMap<Arc<str>, Arc<str>>);

/// A script that only one side has.
struct Unmatched {
    address: Arc<str>,
    /// Where `moved` blocks put it.
    destination: String,
    text: Option<String>,
}

/// What two scripts must share to be one, with the surest sign first. A sign counts only where it
/// fits one script of each side.
const SIGNS: [fn(&Unmatched) -> Option<String>; 5] = [
    |script| Some(script.destination.clone()),
    // Terraform moves a resource that gains or loses `count` to or from index 0 by itself.
    |script| Some(script.destination.replace("[0]", "")),
    |script| Some(format!("{}\0{}", steps(&script.address).pop()?.concat(), script.text.as_ref()?)),
    |script| {
        let keys: String = steps(&script.address).iter().map(|[_, key]| *key).collect();
        Some(format!("{keys}\0{}", script.text.as_ref()?))
    },
    |script| script.text.clone(),
];

impl Renames {
    /// `blocks` are the addresses of the script blocks and module calls of the template itself.
    pub fn find(explorers: &Explorers, blocks: &[String]) -> Self {
        let [Some(old), Some(new)] = explorers else { return Self::default() };

        // For each side, the first start that has each address.
        let mut seen: [BTreeMap<String, When>; 2] = Default::default();
        for block in blocks {
            for (when, sides) in explore(explorers, |builds| addresses(builds, block)).0 {
                for (seen, addresses) in seen.iter_mut().zip(sides) {
                    for address in addresses {
                        seen.entry(address).or_insert_with(|| when.clone());
                    }
                }
            }
        }
        let [mut gone, mut fresh] = seen;
        gone.retain(|address, _| fresh.remove(address).is_none());
        if gone.is_empty() || fresh.is_empty() {
            return Self::default();
        }

        let mut sides = [unmatched(old, gone), unmatched(new, fresh)];
        for script in &mut sides[0] {
            script.destination = moved(new.base.template.tree(), Tree::ROOT, &script.address);
        }

        let mut renames = Self::default();
        for sign in SIGNS {
            renames.pair(&mut sides, sign, |_, _| true);
        }
        // A block that gains or loses `for_each` and has one instance.
        let has_keys = |script: &Unmatched| keyless(&script.destination) != script.destination;
        renames.pair(
            &mut sides,
            |script| Some(keyless(&script.destination)),
            |old, new| has_keys(old) != has_keys(new),
        );
        renames
    }

    pub fn current<'a>(&'a self, old: &'a str) -> &'a str {
        self.0.get(old).map_or(old, |new| new)
    }

    /// The top-level blocks that each script has left and joined.
    pub fn blocks(&self) -> impl Iterator<Item = [&str; 2]> {
        self.0.iter().map(|(old, new)| [top_block(old), top_block(new)])
    }

    fn pair(
        &mut self,
        sides: &mut [Vec<Unmatched>; 2],
        sign: fn(&Unmatched) -> Option<String>,
        fits: impl Fn(&Unmatched, &Unmatched) -> bool,
    ) {
        let mut by_sign: FxHashMap<String, [Vec<Unmatched>; 2]> = FxHashMap::default();
        for (side, scripts) in sides.iter_mut().enumerate() {
            for script in std::mem::take(scripts) {
                match sign(&script) {
                    Some(sign) => by_sign.entry(sign).or_default()[side].push(script),
                    None => scripts.push(script),
                }
            }
        }

        for [gone, fresh] in by_sign.into_values() {
            if let ([old], [new]) = (&gone[..], &fresh[..])
                && fits(old, new)
            {
                self.0.insert(old.address.clone(), new.address.clone());
            } else {
                sides[0].extend(gone);
                sides[1].extend(fresh);
            }
        }
    }
}

fn addresses(builds: Builds, block: &str) -> [Vec<String>; 2] {
    let selections = builds.map(|side| select(side, block));
    let names = Names::new(selections.iter().flat_map(|selection| &selection.scripts));
    selections.map(|all| all.scripts.iter().map(|script| names.of(&script.instance)).collect())
}

/// The texts are evaluated outside the search, which would otherwise vary all that they read.
fn unmatched(explorer: &Explorer, first_seen: BTreeMap<String, When>) -> Vec<Unmatched> {
    let mut places: BTreeMap<(&When, &str), Vec<&String>> = BTreeMap::new();
    for (address, when) in &first_seen {
        places.entry((when, top_block(address))).or_default().push(address);
    }

    let mut found = Vec::new();
    for ((when, block), addresses) in places {
        let build = explorer.build(when);
        let inventory = explorer.scripts.inventory(&build);
        let selection = select(Some(inventory), block);
        let names = Names::new(selection.scripts.iter());
        let by_name: FxHashMap<String, _> =
            selection.scripts.iter().map(|script| (names.of(&script.instance), script)).collect();

        for address in addresses {
            let script = by_name.get(address).map(|script| inventory.resource(script));
            let text = script.and_then(|script| text_of(&script, &build));
            found.push(Unmatched {
                address: (&**address).into(),
                destination: address.clone(),
                text,
            });
        }
    }
    found
}

/// What a script runs. We may not have the text of a remote module's script, so its call stands in.
fn text_of(script: &Script, build: &Build) -> Option<String> {
    if let Some(call) = script.owner(build.template.tree()) {
        let mut text =
            keyless(script.address.strip_prefix(&*call.address)?.trim_start_matches('.'));
        for argument in call.body()?.attributes.iter().filter(|argument| argument.name != "version")
        {
            let value = build.template.sources().text(argument.value.span);
            text += &format!("\0{}={value}", argument.name);
        }
        return Some(text);
    }

    let text = script.text(build).ok()?.filter(|text| text.unknown.is_none())?;
    Some(text.strings().collect::<String>()).filter(|text| !text.trim().is_empty())
}

/// Where the `moved` blocks of a module, and of those that it calls, put an address within it.
///
/// <https://developer.hashicorp.com/terraform/language/modules/develop/refactoring>
fn moved(tree: &Tree, node: NodeId, address: &str) -> String {
    let mut address = address.to_owned();
    let moves = tree.node(node).module().map_or(&[][..], |module| &module.moves);

    for _ in 0..LONGEST_CHAIN {
        let apply = |[from, to]: &[Expr; 2]| {
            let from = spelled(from)?;
            let rest = address.strip_prefix(&from)?;
            let to = spelled(to)?;

            // A move that names no key takes every instance along.
            let takes_keys = rest.starts_with('[') && !to.ends_with(']');
            (rest.is_empty() || rest.starts_with('.') || takes_keys).then(|| to + rest)
        };
        let Some(next) = moves.iter().find_map(apply) else { break };
        address = next;
    }

    let inside = || {
        let [block, key] = *steps(&address).first()?;
        let callee = tree.node(node).child(block.strip_prefix("module.")?)?;
        let rest = address.get(block.len() + key.len() + 1..)?;
        Some(format!("{block}{key}.{}", moved(tree, callee, rest)))
    };
    inside().unwrap_or(address)
}

/// The `from` or `to` of a `moved` block as an address.
fn spelled(expr: &Expr) -> Option<String> {
    let reference = expr.as_reference()?;
    let mut address = reference.root.to_owned();
    for step in reference.steps {
        address += &match &step.kind {
            StepKind::Attribute(name) => format!(".{name}"),
            StepKind::Index(Expr { kind: ExprKind::Number(index), .. }) => format!("[{index}]"),
            StepKind::Index(key) => Key::Name(key.as_str()?.into()).to_string(),
            _ => return None,
        };
    }
    Some(address)
}
