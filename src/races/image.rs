//! The image that an agent runs in, as far as the template says.

use std::cell::RefCell;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::group::spell;
use super::host::agents_given_to;
use crate::effects::dockerfile::{self, Dockerfile, Origin};
use crate::effects::{self, Effects, Item, Kind, image};
use crate::eval::{Instance, Scope};
use crate::limits;
use crate::order::plan::{Ordered, Script};
use crate::shell::{Command, Session};
use crate::source::FileId;
use crate::syntax::{Body, Expr};
use crate::terraform::references::{Follow, Walk};
use crate::terraform::{Mode, Tree};

#[derive(Default)]
pub struct Image {
    items: FxHashSet<Item>,
    /// We know the image that it is built on, so it lacks the common programs that are not listed.
    is_known: bool,
    /// The template names an image that we do not know, so likely one that was made for it.
    pub is_custom: bool,
    /// The Dockerfile that builds it, and the folder that is the build's context.
    built: Option<(Dockerfile, PathBuf)>,
    /// What its scripts do, by their text.
    scripts: RefCell<FxHashMap<String, Rc<Effects>>>,
    session: Rc<Session>,
}

/// The Dockerfiles that have been read.
#[derive(Default)]
pub struct Images {
    built: RefCell<FxHashMap<(FileId, PathBuf), Rc<Image>>>,
    session: Rc<Session>,
}

impl Image {
    fn named(reference: &str) -> Self {
        let programs = image::programs(reference);
        let is_known = programs.is_some();
        let items =
            programs.into_iter().flatten().map(|name| Item::new(Kind::Program, name)).collect();
        Self { items, is_known, is_custom: !is_known, ..Self::default() }
    }

    /// What `file` does, if it is a shell script that the Dockerfile writes or copies. `caller`
    /// gives the command that leads to it.
    pub fn effects_of<'s>(
        &self,
        ordered: &Ordered,
        file: &Item,
        caller: impl FnOnce() -> Option<&'s Command>,
        files_left: &mut usize,
    ) -> Option<Rc<Effects>> {
        let text = self.text_of(ordered, file, files_left)?;
        let text = dockerfile::as_called(&text, file, caller()?)?;
        let read = |text: &String| {
            log::debug!("reading the image's {file}");
            Rc::new(Effects::of(&effects::read(text, &self.session)))
        };
        Some(self.scripts.borrow_mut().entry(text).or_insert_with_key(read).clone())
    }

    /// The text of a file that the Dockerfile writes or copies.
    fn text_of(&self, ordered: &Ordered, file: &Item, files_left: &mut usize) -> Option<String> {
        ordered.plan.charge(1).ok()?;
        let (dockerfile, context) = self.built.as_ref()?;
        let origins = dockerfile.origins(file);
        ordered.plan.charge(origins.len()).ok()?;
        let text = origins.into_iter().find_map(|origin| {
            *files_left = files_left.checked_sub(1)?;
            match origin {
                Origin::Text(text) => Some(text.to_owned()),
                Origin::Context(path) => Some(
                    ordered.build.template.context.file(&context.join(path)).ok()?.text.clone(),
                ),
            }
        })?;
        ordered.plan.charge(text.len() / 64).ok()?;
        Some(text)
    }

    pub fn has(&self, item: &Item) -> bool {
        (item.kind == Kind::Program && image::is_in_all(&item.name)) || self.items.contains(item)
    }

    /// Whether it has a program that modules take for granted, though a script installs that too.
    /// `is_guarded` if the script first looks for it.
    pub fn provides_for_modules(&self, program: &str, is_guarded: bool) -> bool {
        image::is_taken_for_granted(program) && (self.is_custom || (is_guarded && !self.is_known))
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
                    let runs_it = |host: &&Rc<Instance>| {
                        agents_given_to(ordered.build, host, container).contains(&agent.address)
                    };
                    if let Some(host) = ordered.build.instances(node, resource).iter().find(runs_it)
                    {
                        return self.given(ordered, host, image).unwrap_or_default();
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
            let instances = ordered.build.instances(used.node, block);
            let Some(instance) = instances.first() else { continue };
            let Some(build) = block.block.body.blocks_of("build").next() else {
                return Some(Rc::new(Image::named(&text(instance, block.value("name")?)?)));
            };

            let context =
                text(instance, build.body.value("context").or(build.body.value("path"))?)?;
            let name = match build.body.value("dockerfile") {
                Some(name) => text(instance, name)?,
                None => "Dockerfile".into(),
            };
            return self.built(ordered, Path::new(&context), &name);
        }
        Some(Rc::new(Image::named(&text(host, image)?)))
    }

    fn built(&self, ordered: &Ordered, context: &Path, name: &str) -> Option<Rc<Image>> {
        let path = context.join(name);
        let file = ordered.build.template.context.file(&path);
        let file = file
            .inspect_err(|error| log::debug!("{} is not read: {error}", path.display()))
            .ok()?;

        let read = || {
            let mut dockerfile = Dockerfile::read(&file.text, &self.session);
            let (items, runs) = (take(&mut dockerfile.items), take(&mut dockerfile.runs));
            let mut image =
                Image { session: self.session.clone(), ..Image::named(&dockerfile.base) };
            image.built = Some((dockerfile, context.into()));
            image.items.extend(items);

            let mut files_left = limits::IMAGE_FILES;
            for script in &runs {
                if let Some(text) = image.text_of(ordered, script, &mut files_left) {
                    let effects = Effects::of(&effects::read(&text, &self.session));
                    image.items.extend(dockerfile::lasting(effects));
                }
            }
            log::debug!(
                "{} gives its image {} programs and folders",
                path.display(),
                image.items.len()
            );
            Rc::new(image)
        };
        Some(self.built.borrow_mut().entry((file.id, context.into())).or_insert_with(read).clone())
    }
}

pub fn is_any_built(tree: &Tree) -> bool {
    let mut images =
        tree.modules().flat_map(|(_, module)| module.of_kind(Mode::Resource, "docker_image"));
    images.any(|image| image.block.body.blocks_of("build").next().is_some())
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
