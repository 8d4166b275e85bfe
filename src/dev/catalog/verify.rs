//! Compares what the catalogue says of a release with what its real source says, under many inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use super::clones::Releases;
use super::probes::{self, Probe};
use super::with_template;
use crate::catalog::{BuiltIn, module_name};
use crate::coder::{Script, Standing, Start, Template};
use crate::diagnostic::When;
use crate::eval::{Outcome, Value};
use crate::source::{Area, Sources};
use crate::terraform::{Catalog, Constraint, Loader, Release, Version};

#[derive(Default)]
pub struct Totals {
    pub releases: usize,
    /// Module calls, each with other inputs. A source that several releases share is called once for each entry.
    pub calls: usize,
    /// The real module fails on these inputs, so there is nothing to compare.
    pub refused: usize,
    /// The calls about which the catalogue knows less than the source does.
    pub maybe: Vec<String>,
    pub wrong: Vec<String>,
}

/// What is true of a call, by subject. `None` is unknown.
type Observations = BTreeMap<String, Option<String>>;

/// The modules themselves, in place of facts about them.
struct RealSources<'a> {
    releases: &'a Releases,
    loader: &'a Loader,
    /// The release under test, which several tags may have.
    pinned: (&'a str, &'a Path),
}

impl Catalog for RealSources<'_> {
    fn find(&self, _: &Sources, source: &str, constraint: &Constraint) -> Option<Result<Release, String>> {
        let name = module_name(source)?;
        let (_, folders) = self.releases.get(&name)?.iter().rfind(|(version, _)| constraint.allows(version))?;
        let folder = if name == self.pinned.0 { self.pinned.1 } else { folders.first()?.as_ref().ok()? };
        Some(Ok(Release { module: self.loader.module(folder, &Area::default()), title: name, floats: false }))
    }
}

pub fn all(catalogue: &'static str, releases: &Releases, scratch: &Path) -> io::Result<Totals> {
    let (mut totals, mut seen) = (Totals::default(), BTreeSet::new());
    for (name, versions) in releases {
        let (loader, catalog) = (Loader::default(), BuiltIn::new(catalogue));
        let sources = &loader.reader.sources;
        for (version, folders) in versions {
            let exactly = Constraint::parse(&version.to_string()).unwrap_or_default();
            let Some(Ok(release)) = catalog.find(sources, &address(name), &exactly) else { continue };
            totals.releases += 1;
            let matter: Vec<&str> = release.module.variables.keys().map(String::as_str).collect();
            let facts = sources.get(release.module.files[0]).text.replace(&release.title, "");
            for folder in folders.iter().flatten().filter(|folder| seen.insert((*folder, facts.clone()))) {
                let probes = with_template(&loader, folder, &catalog, |template| {
                    probes::of_module(&Start::new(template, When::default()).evaluator, template.tree().root(), &matter)
                });
                let caller = scratch.join(format!("caller-{}", totals.calls));
                fs::create_dir(&caller)?;
                fs::write(caller.join("main.tf"), template(name, version, &probes))?;
                let real = RealSources { releases, loader: &loader, pinned: (name, folder) };
                let outputs: Vec<&String> = release.module.outputs.keys().collect();
                let [real, catalogued] = [&real as &dyn Catalog, &catalog].map(|catalog| {
                    with_template(&loader, &caller, catalog, |template| {
                        (0..probes.len()).map(|index| observe(template, index, &outputs)).collect::<Vec<_>>()
                    })
                });
                for ((probe, real), catalogued) in probes.iter().zip(real).zip(catalogued) {
                    totals.judge(|| format!("{name} {version} with {probe:?}"), real, catalogued);
                }
            }
        }
    }
    Ok(totals)
}

fn address(name: &str) -> String {
    format!("registry.coder.com/{name}/coder")
}

fn template(name: &str, version: &Version, probes: &[Probe]) -> String {
    let mut text = "resource \"coder_agent\" \"main\" {}\nresource \"coder_agent\" \"other\" {}\n".to_owned();
    for (index, probe) in probes.iter().enumerate() {
        text += &format!("module \"m{index}\" {{\nsource = \"{}\"\nversion = \"{version}\"\n", address(name));
        text.extend(probe.iter().map(|(input, value)| format!("{input} = {value}\n")));
        text += "}\n";
    }
    text
}

fn observe<'t>(template: &'t Template<'t>, index: usize, outputs: &[&String]) -> Result<Observations, String> {
    let start = Start::new(template, When::default());
    let (evaluator, call) = (&start.evaluator, &template.tree().root().declarations[&format!("module.m{index}")]);
    let observe = || -> Outcome<Observations> {
        let selection = start.select(&evaluator.root, call);
        selection.failures.first().cloned().map_or(Ok(()), Err)?;
        let mut found = Observations::new();
        let are_sure =
            selection.scripts.iter().all(|script| script.instance.condition.is_none() && script.opaque.is_none());
        let addresses: Vec<&str> = selection.scripts.iter().map(|script| &**script.address()).collect();
        found.insert("scripts".into(), are_sure.then(|| addresses.join(" ")));
        for script in
            selection.scripts.iter().filter(|script| script.standing() != Standing::Maybe && script.opaque.is_none())
        {
            let of_script = of_script(&start, script)?;
            found.extend(of_script.map(|(subject, fact)| (format!("{subject} of {}", script.address()), fact)));
        }
        for (instance, output) in
            evaluator.expand(&evaluator.root, call)?.instances.iter().zip(std::iter::repeat(outputs))
        {
            for name in output {
                let value = evaluator.output(instance, name, call.block.header)?;
                let units =
                    value.as_items().and_then(|items| items.iter().map(Value::to_text).collect::<Option<Vec<_>>>());
                found.insert(format!("output {name}"), units.map(|units| units.join(" ")));
            }
        }
        Ok(found)
    };
    observe().map_err(|failure| failure.diagnostic().message)
}

fn of_script(start: &Start, script: &Script) -> Outcome<[(&'static str, Option<String>); 5]> {
    let argument = |name, absent: &str| {
        let value = start.evaluator.argument(&script.instance, name)?;
        Ok(if value.is_null() { Some(absent.into()) } else { value.to_text() })
    };
    let runtime = match &script.runtime {
        crate::coder::Runtime::Wrong(_) => Some("none".into()),
        runtime => runtime.address().map(ToString::to_string),
    };
    Ok([
        ("run_on_start", script.runs_on[0].map(|runs| runs.to_string())),
        ("run_on_stop", script.runs_on[1].map(|runs| runs.to_string())),
        ("agent", runtime),
        ("timeout", argument("timeout", "0")?),
        ("start_blocks_login", argument("start_blocks_login", "false")?),
    ])
}

impl Totals {
    fn judge(
        &mut self,
        call: impl Fn() -> String,
        real: Result<Observations, String>,
        catalogued: Result<Observations, String>,
    ) {
        self.calls += 1;
        let (real, catalogued) = match (real, catalogued) {
            (Err(_), _) => return self.refused += 1,
            (_, Err(failure)) => return self.wrong.push(format!("{}: only the catalogue fails: {failure}", call())),
            (Ok(real), Ok(catalogued)) => (real, catalogued),
        };
        // Which scripts there are is a subject too, so one that a side lacks is not overlooked.
        let both = || catalogued.iter().filter_map(|(subject, fact)| Some((subject, real.get(subject)?, fact)));
        if let Some((subject, real, fact)) = both().find(|(_, real, fact)| fact.is_some() && real != fact) {
            self.wrong.push(format!("{}: {subject} is {real:?}, not {fact:?}", call()));
        } else if let Some((subject, ..)) = both().find(|(_, real, fact)| fact.is_none() && real.is_some()) {
            self.maybe.push(format!("{}: {subject}", call()));
        }
    }
}
