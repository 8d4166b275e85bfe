//! From what a user types to the scripts that it names.

use std::collections::{BTreeMap, BTreeSet};

use super::{Form, Graph, Script, Step};
use crate::diagnostic::{nearest, words};
use crate::terraform::Key;

/// The scripts that an address names, and its full spelling.
pub struct Named {
    pub address: String,
    pub scripts: Vec<usize>,
}

impl Named {
    /// Leaves no script on both sides: a module and one of its scripts means the rest of the module and that script.
    pub fn part_from(&mut self, other: &mut Self) -> Result<(), String> {
        let (larger, smaller) =
            if self.scripts.len() > other.scripts.len() { (self, other) } else { (other, self) };
        let before = larger.scripts.len();
        larger.scripts.retain(|script| smaller.scripts.binary_search(script).is_err());
        if larger.scripts.is_empty() {
            return Err(format!(
                "both addresses name {}; give two different scripts or modules",
                smaller.address
            ));
        }
        if larger.scripts.len() < before {
            larger.address = format!("the rest of {}", larger.address);
        }
        Ok(())
    }
}

/// A step as it was typed: the kind and the index may be left out.
struct Typed<'a> {
    kind: Option<&'a str>,
    name: &'a str,
    key: Option<&'a str>,
}

impl Typed<'_> {
    fn names_block(&self, step: &Step) -> bool {
        self.name == step.name && self.kind.is_none_or(|kind| kind == step.kind)
    }

    /// A shell takes the quotes from `a["x"]`, so a key is also matched without them.
    fn names(&self, step: &Step) -> bool {
        let is_key = |typed: &str| {
            let bare =
                typed.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(typed);
            step.key == Key::Unknown
                || format!("[{typed}]") == step.key.to_string()
                || step.key.name() == Some(bare)
        };
        self.names_block(step) && self.key.is_none_or(|typed| typed == "*" || is_key(typed))
    }
}

fn parse(text: &str) -> Option<Vec<Typed<'_>>> {
    let (mut typed, mut kind, mut rest) = (Vec::new(), None, text.trim());
    while !rest.is_empty() {
        let (name, mut tail) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let mut key = None;
        if let Some(inside) = tail.strip_prefix('[') {
            let end = key_length(inside)?;
            (key, tail) = (Some(&inside[..end]), inside[end..].strip_prefix(']')?);
        }
        rest = if tail.is_empty() { tail } else { tail.strip_prefix('.')? };
        let is_kind = matches!(name, "module" | "coder_script" | "coder_agent")
            && key.is_none()
            && !rest.is_empty();
        match kind {
            None if is_kind => kind = Some(name),
            _ => typed.push(Typed { kind: kind.take(), name, key }),
        }
    }
    Some(typed).filter(|typed| !typed.is_empty())
}

/// How far the key goes in what follows a `[`.
fn key_length(text: &str) -> Option<usize> {
    let Some(quoted) = text.strip_prefix('"') else {
        return text.find("].").or_else(|| text.rfind(']'));
    };
    let mut is_escaped = false;
    let end = quoted.find(|character| {
        let closes = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        closes
    })?;
    Some(end + 2)
}

fn spell<'a>(steps: impl IntoIterator<Item = (&'a Step, bool)>) -> String {
    let one = |(step, is_keyed): (&Step, bool)| {
        if is_keyed { format!("{}{}", step.block(), step.key) } else { step.block() }
    };
    steps.into_iter().map(one).collect::<Vec<_>>().join(".")
}

impl Graph {
    /// Takes a full address, one without indexes, a module, or the end of any of these if only one fits.
    pub fn find(&self, text: &str) -> Result<Named, String> {
        let is_agents = |script: &Script| {
            script.form == Form::Agent && script.address.ends_with(&format!(".{text}"))
        };
        let mut exact = self
            .plan
            .scripts
            .iter()
            .enumerate()
            .filter(|(_, script)| *script.address == *text || is_agents(script));
        if let (Some((index, script)), None) = (exact.next(), exact.next()) {
            return Ok(Named { address: script.address.to_string(), scripts: vec![index] });
        }
        let typed = parse(text).unwrap_or_default();
        let depths = self.plan.modules.iter().map(|module| module.steps.len()).max().unwrap_or(0);
        let mut found = self.matches(&typed, 0);
        if found.is_empty() && !self.declared.iter().any(|path| names_path(&typed, path)) {
            found.extend((1..=depths).flat_map(|skipped| self.matches(&typed, skipped)));
        }
        if found.len() > 1 {
            return Err(format!(
                "`{text}` could mean several: {}",
                words::some_of(found.into_keys())
            ));
        }
        let (address, scripts) = found.pop_first().ok_or_else(|| self.not_found(text, &typed))?;
        Ok(Named { address, scripts })
    }

    /// The scripts whose addresses go on with `typed` after `skipped` steps, by what it names.
    fn matches(&self, typed: &[Typed], skipped: usize) -> BTreeMap<String, Vec<usize>> {
        let mut found: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, script) in self.plan.scripts.iter().enumerate() {
            let path: Vec<&Step> = self.plan.path(index).collect();
            let rest = path.get(skipped..).unwrap_or_default();
            // Anything may be inside an opaque module.
            let fits = !rest.is_empty()
                && !typed.is_empty()
                && (typed.len() <= rest.len() || script.is_opaque());
            if fits && typed.iter().zip(rest).all(|(typed, step)| typed.names(step)) {
                let keyed = typed.iter().map(|typed| typed.key.is_some_and(|key| key != "*"));
                let keyed = std::iter::repeat_n(false, skipped).chain(keyed);
                found.entry(spell(path.into_iter().zip(keyed))).or_default().push(index);
            }
        }
        found
    }

    fn not_found(&self, text: &str, typed: &[Typed]) -> String {
        let plain = |path: &[Step]| spell(path.iter().map(|step| (step, false)));
        let ends_so =
            |path: &&Vec<Step>| names_path(typed, &path[path.len().saturating_sub(typed.len())..]);
        let block = self
            .declared
            .iter()
            .find(|path| names_path(typed, path))
            .or(self.declared.iter().find(ends_so));
        if let Some(block) = block {
            let is_inside = |&script: &usize| {
                block.iter().zip(self.plan.path(script)).all(|(a, b)| a.block() == b.block())
            };
            let instances: BTreeSet<String> = (0..self.plan.scripts.len())
                .filter(is_inside)
                .map(|script| {
                    spell(self.plan.path(script).take(block.len()).map(|step| (step, true)))
                })
                .collect();
            return match instances.is_empty() {
                true => format!(
                    "{} has no script in this start; --param and --var choose another",
                    plain(block)
                ),
                false => format!(
                    "there is no `{text}` in this start, only {}",
                    words::some_of(instances.into_iter())
                ),
            };
        }
        // Kinds are the same everywhere, so the last name tells most.
        let names = self.declared.iter().filter_map(|path| Some(path.last()?.name.as_str()));
        let addresses: Vec<String> = self.declared.iter().map(|path| plain(path)).collect();
        let by_name = typed.last().and_then(|last| nearest(last.name, names)).and_then(|near| {
            let fitting = self
                .declared
                .iter()
                .filter(|path| path.last().is_some_and(|last| last.name == near.name));
            fitting
                .map(|path| plain(path))
                .min_by_key(|address| strsim::osa_distance(address, text))
        });
        let known = match by_name {
            Some(address) => format!("did you mean `{address}`?"),
            None if addresses.is_empty() => "it has no scripts".into(),
            None => format!("it has {}", words::some_of(addresses.into_iter())),
        };
        format!("`{text}` names no script or module of this template; {known}")
    }
}

fn names_path(typed: &[Typed], path: &[Step]) -> bool {
    !typed.is_empty()
        && typed.len() == path.len()
        && typed.iter().zip(path).all(|(typed, step)| typed.names_block(step))
}
