//! Presets: named sets of parameter values, some of which keep prebuilt workspaces.
//!
//! <https://github.com/coder/terraform-provider-coder/blob/main/provider/workspace_preset.go>

use std::collections::BTreeMap;

use super::Build;
use super::input::public_text;
use crate::eval::{Instance, Outcome, Scope};
use crate::source::Span;
use crate::syntax::Body;
use crate::terraform::{Mode, nested_kind};

/// The blocks that lead from a preset to its schedules. The first and the last have `instances`.
const PREBUILD_BLOCKS: [&str; 3] = ["prebuilds", "scheduling", "schedule"];

pub struct Preset {
    /// Without those that flags have fixed.
    pub parameters: BTreeMap<String, String>,
    /// It surely keeps prebuilds, and we know all of its values.
    pub has_prebuilds: bool,
    /// Its header, if it may keep prebuilds that an unknown keeps us from checking.
    pub unknown_prebuilds: Option<Span>,
}

/// Whether a preset keeps prebuilds at any time of the week.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Keeps {
    No,
    Maybe,
    Yes,
}

impl Build<'_> {
    /// Reads the presets, and notes their values as ones to try.
    pub fn presets(&self) -> Vec<Preset> {
        let instances = self.instances_of(Mode::Data, "coder_workspace_preset");
        instances.iter().filter_map(|instance| self.preset(instance)).collect()
    }

    fn preset(&self, instance: &Instance) -> Option<Preset> {
        let block = &instance.declaration.as_ref()?.block;
        let values = self.evaluator.argument(instance, "parameters").ok()?;

        let mut parameters = BTreeMap::new();
        let mut is_known = values.is_null() || values.as_fields().is_some();
        for (name, value) in values.as_fields().into_iter().flatten() {
            if self.template.fixed_parameters.contains_key(name) {
                continue;
            }
            let Some(text) = public_text(value) else {
                is_known = false;
                continue;
            };
            self.template.hints.add_preset(name, &text);
            parameters.insert(name.clone(), text);
        }

        let scope = Scope::arguments_of(instance);
        let mut keeps = self.keeps(&scope, &block.body, &PREBUILD_BLOCKS).unwrap_or(Keeps::Maybe);
        if !is_known || instance.condition.is_some() {
            keeps = keeps.min(Keeps::Maybe);
        }

        let unknown_prebuilds = if keeps == Keeps::Maybe { Some(block.header) } else { None };
        Some(Preset { parameters, has_prebuilds: keeps == Keeps::Yes, unknown_prebuilds })
    }

    /// Looks at the `instances` of `body`, and of the blocks that `kinds` lead to from there.
    fn keeps(&self, scope: &Scope, body: &Body, kinds: &[&str]) -> Outcome<Keeps> {
        let mut keeps = Keeps::No;
        if let Some(expr) = body.value("instances") {
            let count = self.evaluator.evaluate(scope, expr)?;
            keeps = match count.to_text().as_deref() {
                Some("0") => Keeps::No,
                Some(_) => Keeps::Yes,
                None if count.is_null() => Keeps::No,
                None => Keeps::Maybe,
            };
        }

        let [kind, deeper @ ..] = kinds else { return Ok(keeps) };
        for block in body.blocks.iter().filter(|block| nested_kind(block) == *kind) {
            self.evaluator.each_block(scope, block, &mut |scope, body, condition| {
                let at_most = if condition.is_some() { Keeps::Maybe } else { Keeps::Yes };
                keeps = keeps.max(self.keeps(scope, body, deeper)?.min(at_most));
                Ok(())
            })?;
        }
        Ok(keeps)
    }
}
