//! From what a user types to the scripts that it names.

use std::collections::{BTreeMap, BTreeSet};

use super::typed::{Typed, names_path, parse};
use super::{Form, Graph, Step};
use crate::diagnostic::{nearest, words};

/// The scripts that an address names, and its full spelling.
pub struct Named {
    pub address: String,
    pub scripts: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("both addresses name {0}; give two different scripts or modules")]
    Same(String),
    #[error("`{typed}` could mean several: {meanings}")]
    Ambiguous { typed: String, meanings: String },
    #[error("{0} has no script in this start; --param and --var choose another")]
    NoScript(String),
    #[error("there is no `{typed}` in this start, only {instances}")]
    NoInstance { typed: String, instances: String },
    #[error("`{typed}` names no script or module of this template; {hint}")]
    Unknown { typed: String, hint: String },
}

impl Named {
    /// Leaves no script on both sides: a module and one of its scripts means the rest of the module
    /// and that script.
    pub fn part_from(&mut self, other: &mut Self) -> Result<(), AddressError> {
        let (larger, smaller) =
            if self.scripts.len() > other.scripts.len() { (self, other) } else { (other, self) };

        let before = larger.scripts.len();
        larger.scripts.retain(|script| smaller.scripts.binary_search(script).is_err());

        if larger.scripts.is_empty() {
            return Err(AddressError::Same(smaller.address.clone()));
        }
        if larger.scripts.len() < before {
            larger.address = format!("the rest of {}", larger.address);
        }
        Ok(())
    }
}

impl Graph {
    /// Takes a full address, one without indexes, a module, the end of any of these if only one
    /// fits, or a display name.
    pub fn find(&self, text: &str) -> Result<Named, AddressError> {
        if let Some(script) = self.plan.script_at(text).or_else(|| self.only_agent_script(text)) {
            let address = self.plan.scripts[script].address.to_string();
            return Ok(Named { address, scripts: vec![script] });
        }

        // What the root module declares comes first, also if it has no instance.
        let typed = parse(text).unwrap_or_default();
        let mut found = self.matches(&typed, 0);
        if found.is_empty() && !self.declared.iter().any(|path| names_path(&typed, path)) {
            let depth =
                self.plan.modules.iter().map(|module| module.steps.len()).max().unwrap_or(0);
            found.extend((1..=depth).flat_map(|skipped| self.matches(&typed, skipped)));
        }

        if found.len() != 1 {
            let displayed = self.displayed_as(text);
            if found.is_empty() || displayed.len() == 1 {
                found = displayed;
            }
        }

        if found.len() > 1 {
            let meanings = words::some_of(found.into_keys());
            return Err(AddressError::Ambiguous { typed: text.into(), meanings });
        }
        let (address, scripts) = found.pop_first().ok_or_else(|| self.not_found(text, &typed))?;
        Ok(Named { address, scripts })
    }

    /// The scripts with this display name, by address. Case counts only to tell names apart.
    fn displayed_as(&self, text: &str) -> BTreeMap<String, Vec<usize>> {
        let those = |fits: &dyn Fn(&str) -> bool| -> BTreeMap<String, Vec<usize>> {
            let scripts = self.plan.scripts.iter().zip(&self.facts).enumerate();
            let fitting =
                scripts.filter(|(_, (_, facts))| facts.display_name.as_deref().is_some_and(fits));
            fitting.map(|(index, (script, _))| (script.address.to_string(), vec![index])).collect()
        };

        let exact = those(&|name| name == text);
        let lower = text.to_lowercase();
        if exact.is_empty() { those(&|name| name.to_lowercase() == lower) } else { exact }
    }

    /// The one agent's script whose address ends in `text`, such as `startup_script`.
    fn only_agent_script(&self, text: &str) -> Option<usize> {
        let ending = format!(".{text}");
        let mut fitting = (0..self.plan.scripts.len()).filter(|&index| {
            let script = &self.plan.scripts[index];
            script.form == Form::Agent && script.address.ends_with(&ending)
        });

        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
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
                let keyed =
                    std::iter::repeat_n(false, skipped).chain(typed.iter().map(Typed::has_key));
                found.entry(spell(path.into_iter().zip(keyed))).or_default().push(index);
            }
        }
        found
    }

    fn not_found(&self, text: &str, typed: &[Typed]) -> AddressError {
        let ends_so =
            |path: &&Vec<Step>| names_path(typed, &path[path.len().saturating_sub(typed.len())..]);
        let whole = self.declared.iter().find(|path| names_path(typed, path));
        let Some(block) = whole.or_else(|| self.declared.iter().find(ends_so)) else {
            return AddressError::Unknown { typed: text.into(), hint: self.hint(text, typed) };
        };

        let mut instances = BTreeSet::new();
        for script in 0..self.plan.scripts.len() {
            if block.iter().zip(self.plan.path(script)).all(|(a, b)| a.block() == b.block()) {
                let steps = self.plan.path(script).take(block.len());
                instances.insert(spell(steps.map(|step| (step, true))));
            }
        }

        if instances.is_empty() {
            return AddressError::NoScript(without_keys(block));
        }
        let instances = words::some_of(instances.into_iter());
        AddressError::NoInstance { typed: text.into(), instances }
    }

    /// The address that may be meant, or else those that there are.
    fn hint(&self, text: &str, typed: &[Typed]) -> String {
        // Kinds are the same everywhere, so the last name tells most.
        let names = self.declared.iter().filter_map(|path| Some(path.last()?.name.as_str()));
        let near = typed.last().and_then(|last| nearest(last.name, names));

        let mut candidates = Vec::new();
        for path in &self.declared {
            if path.last().zip(near.as_ref()).is_some_and(|(last, near)| last.name == near.name) {
                candidates.push(without_keys(path));
            }
        }

        let display_names = self.facts.iter().filter_map(|facts| facts.display_name.as_deref());
        candidates.extend(nearest(text, display_names).map(|near| near.name));

        match candidates.iter().min_by_key(|address| strsim::osa_distance(address, text)) {
            Some(address) => format!("did you mean `{address}`?"),
            None if self.declared.is_empty() => "it has no scripts".into(),
            None => {
                let addresses = self.declared.iter().map(|path| without_keys(path));
                format!("it has {}", words::some_of(addresses))
            }
        }
    }
}

/// An address, with the keys of those steps that are paired with `true`.
fn spell<'a>(steps: impl IntoIterator<Item = (&'a Step, bool)>) -> String {
    let one = |(step, is_keyed): (&Step, bool)| {
        if is_keyed { format!("{}{}", step.block(), step.key) } else { step.block() }
    };
    steps.into_iter().map(one).collect::<Vec<_>>().join(".")
}

fn without_keys(path: &[Step]) -> String {
    spell(path.iter().map(|step| (step, false)))
}
