//! Compares what the catalogue says of a release with what its real source says, under many inputs.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use rayon::prelude::*;

use super::clones::{Clones, Releases};
use super::observe::{FAILS, Observations, effects, observe};
use super::probes::{self, Probe};
use super::with_template;
use crate::coder::Build;
use crate::diagnostic::When;
use crate::eval::Outcome;
use crate::modules::catalog::{BuiltIn, EFFECTS, HOOKS, module_name};
use crate::source::Area;
use crate::terraform::{
    Answer, Constraint, Loader, ModuleProvider, Origin, Release, Request, Version,
};

#[derive(Default)]
pub struct Totals {
    pub releases: usize,
    /// Module calls, each with other inputs. Releases with the same source and facts share theirs.
    pub calls: usize,
    /// The real module fails on these inputs, so there is nothing to compare.
    pub refused: usize,
    /// The calls about which the catalogue knows less than the source does.
    pub maybe: Vec<String>,
    pub wrong: Vec<String>,
    /// The calls whose effects were compared.
    pub effect_calls: usize,
    /// Those of them where the two sides differ, with the statements that only one has.
    pub other_effects: Vec<String>,
}

/// The modules themselves, in place of facts about them.
struct RealSources<'a> {
    releases: &'a Releases,
    loader: &'a Loader,
    /// The release under test, which several tags may have.
    pinned: (&'a str, &'a Path),
}

impl RealSources<'_> {
    fn release(&self, request: &Request) -> Option<Release> {
        let (name, constraint) = (module_name(request.source)?, request.constraint?);
        let (_, folders) =
            self.releases.get(&name)?.iter().rfind(|(version, _)| constraint.allows(version))?;
        let folder =
            if name == self.pinned.0 { self.pinned.1 } else { folders.first()?.as_ref().ok()? };
        let module = self.loader.module(folder, &Area::default());
        Some(Release { module, title: name, origin: Origin::Mapped })
    }
}

impl ModuleProvider for RealSources<'_> {
    fn find(&self, request: &Request) -> Answer {
        self.release(request).map_or(Answer::Pass, Answer::Found)
    }
}

/// Compares a catalogue with the source of every release in the clones.
pub fn verify(catalogue: &'static str, clones: &Clones) -> io::Result<Totals> {
    let each = clones
        .names()
        .into_par_iter()
        .map(|name| module(catalogue, &clones.releases, name, &clones.scratch.join(name)));
    each.try_reduce(Totals::default, |all, one| {
        Ok(Totals {
            releases: all.releases + one.releases,
            calls: all.calls + one.calls,
            refused: all.refused + one.refused,
            maybe: [all.maybe, one.maybe].concat(),
            wrong: [all.wrong, one.wrong].concat(),
            effect_calls: all.effect_calls + one.effect_calls,
            other_effects: [all.other_effects, one.other_effects].concat(),
        })
    })
}

fn module(
    catalogue: &'static str,
    releases: &Releases,
    name: &str,
    scratch: &Path,
) -> io::Result<Totals> {
    let loader = Loader::default();
    let catalog = BuiltIn::new(catalogue);
    let sources = &loader.reader.sources;

    let mut totals = Totals::default();
    let mut seen = BTreeSet::new();
    for (version, folders) in &releases[name] {
        let exactly = Constraint::parse(&version.to_string()).unwrap_or_default();
        let Ok(release) = catalog.release(sources, name, &exactly) else { continue };
        totals.releases += 1;

        let facts = sources.get(release.module.files[0]).text.replace(&release.title, "");
        let inputs = release.module.variables.values().filter(|input| !input.is_sensitive());
        let stated: Vec<&str> = inputs.map(|input| input.name.as_str()).collect();
        let firm = beyond_effects(&stated, &facts);

        // Reading scripts and combining many inputs are slow, so those are done for the last release of each major version.
        let major = |version: &Version| version.to_string().split('.').next().map(String::from);
        let is_last =
            !releases[name].keys().any(|later| later > version && major(later) == major(version));

        for folder in folders.iter().flatten() {
            if !seen.insert((folder, facts.clone())) && !is_last {
                continue;
            }
            let [probes, ordinary] = with_template(&loader, folder, &catalog, &[], |template| {
                let (build, module) =
                    (Build::new(template, When::default()), template.tree().root());
                [
                    probes::of_module(&build.evaluator, module, &firm, if is_last { 6 } else { 3 }),
                    probes::ordinary(&build.evaluator, module, &stated),
                ]
            });

            let caller = scratch.join(format!("caller-{}", totals.calls));
            fs::create_dir_all(&caller)?;
            fs::write(caller.join("main.tf"), template(name, version, &probes))?;

            let real = RealSources { releases, loader: &loader, pinned: (name, folder) };
            let outputs: Vec<&String> = release.module.outputs.keys().collect();
            let [real, catalogued] = [&real as &dyn ModuleProvider, &catalog].map(|catalog| {
                with_template(&loader, &caller, catalog, &[], |template| {
                    (0..probes.len())
                        .map(|index| observe(template, &format!("module.m{index}"), &outputs))
                        .collect::<Vec<_>>()
                })
            });
            for ((probe, real), catalogued) in probes.iter().zip(real).zip(catalogued) {
                totals.judge(|| format!("{name} {version} with {probe:?}"), real, catalogued);
            }

            // Each has a template of its own, and so a whole budget for reading scripts.
            for probe in ordinary.into_iter().filter(|_| is_last) {
                fs::write(
                    caller.join("main.tf"),
                    template(name, version, std::slice::from_ref(&probe)),
                )?;
                let loader = Loader::default();
                let real = RealSources { releases, loader: &loader, pinned: (name, folder) };
                let sides =
                    [&real as &dyn ModuleProvider, &BuiltIn::new(catalogue)].map(|catalog| {
                        with_template(&loader, &caller, catalog, &[], |template| {
                            effects(template, "module.m0")
                        })
                    });
                totals.judge_effects(format!("{name} {version} with {probe:?}"), sides);
            }
        }
    }
    Ok(totals)
}

/// The inputs that more than effects depend on, in the text of a catalogued module.
fn beyond_effects<'a>(inputs: &[&'a str], text: &str) -> Vec<&'a str> {
    let is_of_effects =
        |line: &str| [EFFECTS, HOOKS].iter().any(|name| line.contains(&format!("{name} = [")));
    let others: String = text.lines().filter(|line| !is_of_effects(line)).collect();
    inputs.iter().copied().filter(|input| others.contains(&format!("var.{input}"))).collect()
}

fn address(name: &str) -> String {
    format!("registry.coder.com/{name}/coder")
}

fn template(name: &str, version: &Version, probes: &[Probe]) -> String {
    let mut text =
        "resource \"coder_agent\" \"main\" {}\nresource \"coder_agent\" \"other\" {}\n".to_owned();
    for (index, probe) in probes.iter().enumerate() {
        text += &format!(
            "module \"m{index}\" {{\nsource = \"{}\"\nversion = \"{version}\"\n",
            address(name)
        );
        text.extend(probe.iter().map(|(input, value)| format!("{input} = {value}\n")));
        text += "}\n";
    }
    text
}

impl Totals {
    fn judge_effects(&mut self, call: String, [real, catalogued]: [Option<BTreeSet<String>>; 2]) {
        let (Some(real), catalogued) = (real, catalogued.unwrap_or_default()) else { return };
        self.effect_calls += 1;
        if real != catalogued {
            let (lacked, added) = (&real - &catalogued, &catalogued - &real);
            self.other_effects.push(format!("{call}: lacks {lacked:?}, adds {added:?}"));
        }
    }

    fn judge(
        &mut self,
        call: impl Fn() -> String,
        real: Outcome<Observations>,
        catalogued: Outcome<Observations>,
    ) {
        self.calls += 1;
        let (real, catalogued) = match (real, catalogued) {
            (Err(_), _) => {
                self.refused += 1;
                return;
            }
            (_, Err(failure)) => {
                let failure = failure.diagnostic().message;
                self.wrong.push(format!("{}: only the catalogue fails: {failure}", call()));
                return;
            }
            (Ok(real), Ok(catalogued)) => (real, catalogued),
        };

        // Where Terraform fails on a script, nobody gets the module's outputs either.
        let fails = |fact: &Option<String>| fact.as_deref() == Some(FAILS);
        let has_outputs = !real.values().any(fails);
        let of_source = |subject: &String| {
            real.get(subject)
                .filter(|fact| !fails(fact) && (has_outputs || !subject.starts_with("output ")))
        };
        // Which scripts there are is a subject too, so one that a side lacks is not overlooked.
        let both = || {
            catalogued
                .iter()
                .filter_map(|(subject, fact)| Some((subject, of_source(subject)?, fact)))
        };
        if let Some((subject, real, fact)) =
            both().find(|(_, real, fact)| fact.is_some() && real != fact)
        {
            self.wrong.push(format!("{}: {subject} is {real:?}, not {fact:?}", call()));
        } else if let Some((subject, ..)) =
            both().find(|(_, real, fact)| fact.is_none() && real.is_some())
        {
            self.maybe.push(format!("{}: {subject}", call()));
        }
    }
}
