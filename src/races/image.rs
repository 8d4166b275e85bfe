//! The image that an agent runs in, as far as the template says.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::group::spell;
use super::host::agents_given_to;
use crate::effects::image::{self, Dockerfile};
use crate::effects::{Effects, Kind};
use crate::eval::{Instance, Scope};
use crate::order::plan::{Ordered, Script};
use crate::shell::{self, Assumptions, Session, Source};
use crate::source::FileId;
use crate::syntax::{Body, Expr};
use crate::terraform::Mode;
use crate::terraform::references::{Follow, Walk};

#[derive(Default)]
pub struct Image {
    programs: FxHashSet<String>,
    /// We know the image that it is built on, so it lacks the common programs that are not listed.
    is_known: bool,
}

/// The Dockerfiles that have been read.
#[derive(Default)]
pub struct Images {
    built: RefCell<FxHashMap<FileId, Rc<Image>>>,
    session: Session,
}

impl Image {
    fn named(reference: &str) -> Self {
        let programs = image::programs(reference);
        let is_known = programs.is_some();
        Self { programs: programs.into_iter().flatten().map(String::from).collect(), is_known }
    }

    pub fn has(&self, program: &str) -> bool {
        image::is_in_all(program) || self.programs.contains(program)
    }

    pub fn likely_has(&self, program: &str) -> bool {
        !self.is_known && image::is_in_most(program)
    }
}

impl Images {
    /// The image of the container that is given the token or the init script of a script's agent.
    pub(super) fn of(&self, ordered: &Ordered, script: &Script) -> Rc<Image> {
        let Some(agent) = script.agent_instance() else { return Rc::default() };

        for (node, module) in ordered.tree.modules() {
            for resource in
                module.declarations.values().filter(|block| block.mode == Mode::Resource)
            {
                for (container, image) in containers(&resource.block.body) {
                    let modules = ordered.build.module_instances(node).unwrap_or_default();
                    let expansions = modules
                        .iter()
                        .filter_map(|module| ordered.build.evaluator.expand(module, resource).ok());

                    for expansion in expansions {
                        let runs_it = |host: &&Rc<Instance>| {
                            agents_given_to(ordered.build, host, container).contains(&agent.address)
                        };
                        if let Some(host) = expansion.instances.iter().find(runs_it) {
                            return self.given(ordered, host, image).unwrap_or_default();
                        }
                    }
                }
            }
        }
        Rc::default()
    }

    /// What the `image` argument of a container stands for.
    fn given(&self, ordered: &Ordered, host: &Instance, image: &Expr) -> Option<Rc<Image>> {
        let evaluator = &ordered.build.evaluator;
        let text = |owner: &Instance, expr| {
            spell(&evaluator.evaluate(&Scope::arguments_of(owner), expr).ok()?)
        };

        let mut walk = Walk::new(ordered.tree, Follow::Values);
        walk.add(host.parent.as_ref()?.node, image);
        while let Some(used) = walk.next() {
            let Some(block) = used.declaration().filter(|block| block.mode == Mode::Resource)
            else {
                continue;
            };
            if block.kind == "docker_registry_image" {
                walk.add(used.node, block.value("name")?);
            }
            if block.kind != "docker_image" {
                continue;
            }

            // https://registry.terraform.io/providers/kreuzwerker/docker/latest/docs/resources/image
            let modules = ordered.build.module_instances(used.node).ok()?;
            let expansion = evaluator.expand(modules.first()?, block).ok()?;
            let Some(instance) = expansion.instances.first() else { continue };
            let Some(build) = block.block.body.blocks_of("build").next() else {
                return Some(Rc::new(Image::named(&text(instance, block.value("name")?)?)));
            };

            let context =
                text(instance, build.body.value("context").or(build.body.value("path"))?)?;
            let name = match build.body.value("dockerfile") {
                Some(name) => text(instance, name)?,
                None => "Dockerfile".into(),
            };
            return self.built(ordered, &Path::new(&context).join(name));
        }
        Some(Rc::new(Image::named(&text(host, image)?)))
    }

    fn built(&self, ordered: &Ordered, path: &Path) -> Option<Rc<Image>> {
        let file = ordered.build.template.context.file(path);
        let file = file
            .inspect_err(|error| log::debug!("{} is not read: {error}", path.display()))
            .ok()?;

        let read = || {
            let dockerfile = Dockerfile::read(&file.text);
            let mut source = Source::default();
            source.push(&dockerfile.script, &[], &[]);
            let effects = Effects::of(&shell::read(&source, Assumptions::NONE, &self.session));

            let mut image = Image::named(&dockerfile.base);
            let programs = effects.makes.into_iter().filter(|make| make.item.kind == Kind::Program);
            image.programs.extend(programs.map(|make| make.item.name));
            log::debug!("{} gives its image {} programs", path.display(), image.programs.len());
            Rc::new(image)
        };
        Some(self.built.borrow_mut().entry(file.id).or_insert_with(read).clone())
    }
}

/// The bodies in a resource that have an `image`, each with that.
fn containers(resource: &Body) -> Vec<(&Body, &Expr)> {
    let mut found = Vec::new();
    let mut pending = vec![resource];
    while let Some(body) = pending.pop() {
        found.extend(body.value("image").map(|image| (body, image)));
        let inner = body.blocks.iter().filter(|block| block.kind != "init_container");
        pending.extend(inner.rev().map(|block| &block.body));
    }
    found
}
