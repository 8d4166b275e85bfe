//! What a call of a registry module makes and needs beyond the text that it is known to run.

use std::rc::Rc;

use super::group::spell;
use super::side::{Place, Side};
use crate::effects::{Effect, Effects, Item, Kind, Making, Needing, PERSONAL_SCRIPT, path};
use crate::eval::{Instance, Scope, Value};
use crate::modules::catalog::{self, BuiltIn};
use crate::order::plan::Ordered;
use crate::shell::flags::is_listed;
use crate::syntax::{Body, Expr, ExprKind};
use crate::terraform::{Declaration, Mode};

/// Inputs that become a server's settings: the module, the input, and the key of a folder without
/// which that server does not start.
const FOLDER_SETTINGS: &[(&str, &str, &str)] = &[("coder/jupyterlab", "config", "root_dir")];

/// The catalogue cannot say that a module writes a file only for one key of an input: the modules,
/// the input, the key, and the file.
const FILES_BY_KEY: &[(&str, &str, &str, &str)] = &[
    (JFROG, "package_managers", "npm", "~/.npmrc"),
    (JFROG, "package_managers", "pypi", "~/.pip/pip.conf"),
    (JFROG, "package_managers", "maven", "~/.m2/settings.xml"),
    (JFROG, "package_managers", "conda", "~/.condarc"),
];
const JFROG: &str = "coder/jfrog-oauth coder/jfrog-token";

/// `NAMESPACE/NAME`, if it calls a module of the Coder registry.
pub fn registry_name(call: &Declaration) -> Option<String> {
    catalog::module_name(call.value("source")?.as_str()?)
}

#[derive(Default)]
pub struct Registry {
    catalog: BuiltIn,
}

impl Registry {
    /// `folder` is where the side's scripts start.
    pub(super) fn complete(&self, ordered: &Ordered, side: &mut Side, folder: &str) -> Option<()> {
        let call = side.call.clone()?;
        let declaration = call.declaration.as_ref()?;
        let (name, header) = (registry_name(declaration)?, declaration.block.header);
        let mut effects = Effects::default();

        // Each user names their own dotfiles, so they count even if the template names none.
        if name == "coder/dotfiles" {
            effects
                .makes
                .push(Effect::new(Item::new(Kind::Path, PERSONAL_SCRIPT), Making::MayBring));
        }
        for (_, input, key) in FOLDER_SETTINGS.iter().filter(|(module, ..)| *module == name) {
            let path = folder_setting(ordered, &call, input, key);
            effects
                .needs
                .extend(path.map(|path| Effect::new(Item::new(Kind::Path, path), Needing::Uses)));
        }

        // A release that the catalogue lacks most likely does what the nearest one does.
        if ordered.plan.scripts[side.scripts[0]].is_opaque() {
            let argument = |name: &str| ordered.build.evaluator.argument(&call, name).ok();
            if let Some(title) = self.statements(ordered, declaration, &argument, &mut effects) {
                side.assumption = Some(format!("that {} does what {title} does", side.name));
            }
        }
        side.add(ordered, &effects, &Place::call(header), Some(folder));

        for (_, input, key, file) in FILES_BY_KEY.iter().filter(|row| is_listed(row.0, &name)) {
            let given = ordered.build.evaluator.argument(&call, input).ok()?;
            let entry = given.as_fields().and_then(|fields| fields.get(*key));
            if entry.is_none_or(|entry| entry.as_items().is_some_and(|items| items.is_empty())) {
                side.makes.retain(|make| make.item.name != *file);
            }
        }
        Some(())
    }

    /// Adds the catalogue's effects for a call, and returns the title of their release.
    fn statements(
        &self,
        ordered: &Ordered,
        call: &Declaration,
        argument: &dyn Fn(&str) -> Option<Value>,
        effects: &mut Effects,
    ) -> Option<String> {
        let version = call.value("version").and_then(Expr::as_str).unwrap_or_default();
        let sources = ordered.build.template.sources();
        let release = self.catalog.nearest(sources, &registry_name(call)?, version)?;

        // The release is no part of the tree, so its inputs are given to it as a plain name.
        let evaluator = &ordered.build.evaluator;
        let inputs = release.module.variables.values().filter_map(|input| {
            let default =
                || evaluator.evaluate(&Scope::CONSTANT, input.block.body.value("default")?).ok();
            let given = call.value(&input.name).and_then(|_| argument(&input.name));
            Some((input.name.as_str().into(), given.or_else(default)?))
        });
        let names =
            Value::object([("var".into(), Value::object(inputs.collect()))].into_iter().collect());
        let scope = Scope::only(names.as_fields()?);
        let value = |body: &Body, name: &str| evaluator.evaluate(&scope, body.value(name)?).ok();

        for block in release.module.declarations.values() {
            let body = &block.block.body;
            if value(body, "count").and_then(|count| count.to_text()).as_deref() == Some("0") {
                continue;
            }
            if block.mode == Mode::Module {
                self.statements(ordered, block, &|name| value(body, name), effects);
            } else if let Some(statements) = value(body, catalog::EFFECTS) {
                add_statements(effects, &statements);
            }
        }
        Some(release.title)
    }
}

/// `statements` is the value of a catalogued script's [`catalog::EFFECTS`].
pub fn add_statements(effects: &mut Effects, statements: &Value) {
    match statements.as_items() {
        Some(items) => items.iter().for_each(|item| add_statements(effects, item)),
        None => effects.add_statements(&spell(statements).unwrap_or_default()),
    }
}

/// The rest of the settings may well be unknown, so only the one is evaluated.
fn folder_setting(
    ordered: &Ordered,
    call: &Rc<Instance>,
    input: &str,
    key: &str,
) -> Option<String> {
    let mut pending = vec![call.body()?.value(input)?];
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Call(function) => pending.extend(&function.arguments),
            ExprKind::Object(fields) => {
                if let Some((_, folder)) =
                    fields.iter().find(|(name, _)| name.as_str() == Some(key))
                {
                    let folder =
                        ordered.build.evaluator.evaluate(&Scope::arguments_of(call), folder);
                    return path::exact(&spell(&folder.ok()?)?, None);
                }
                pending.extend(fields.iter().map(|(_, value)| value));
            }
            _ => {}
        }
    }
    None
}
