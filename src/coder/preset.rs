//! Presets: named sets of parameter values, some of which keep prebuilt workspaces.

use std::collections::BTreeMap;

use super::Build;
use crate::eval::{Instance, Scope, Value};
use crate::source::Span;
use crate::terraform::{Mode, nested_kind};

pub struct Preset {
    /// Without those that flags have fixed.
    pub parameters: BTreeMap<String, String>,
    /// It surely keeps prebuilds, and we know all of its values.
    pub has_prebuilds: bool,
    /// Its header, if it may keep prebuilds that an unknown keeps us from checking.
    pub unknown_prebuilds: Option<Span>,
}

impl Build<'_> {
    /// Reads the presets, and notes their values as ones to try.
    pub fn presets(&self) -> Vec<Preset> {
        let preset = |instance: &Instance| {
            let value = self.evaluator.argument(instance, "parameters").ok()?;
            let known = |(name, value): (&String, &Value)| {
                Some((name.clone(), value.to_text().filter(|_| !value.is_secret)?))
            };
            let mut parameters: BTreeMap<_, _> =
                value.as_fields().into_iter().flatten().filter_map(known).collect();
            let is_whole = value.is_null()
                || value.as_fields().is_some_and(|fields| fields.len() == parameters.len());
            parameters.retain(|name, _| !self.template.fixed_parameters.contains_key(name));
            parameters
                .iter()
                .for_each(|(name, value)| self.template.hints.borrow_mut().preset(name, value));
            let keeps = self.keeps_prebuilds(instance);
            let has_prebuilds = is_whole && instance.condition.is_none() && keeps == Some(true);
            let header = instance.declaration.as_ref().map(|declaration| declaration.block.header);
            Some(Preset {
                parameters,
                has_prebuilds,
                unknown_prebuilds: header.filter(|_| !has_prebuilds && keeps != Some(false)),
            })
        };
        self.instances_of(Mode::Data, "coder_workspace_preset")
            .iter()
            .filter_map(|instance| preset(instance))
            .collect()
    }

    /// The names of the parameters that this build declares, or `None` if there may be more than we see.
    pub fn parameter_names(&self) -> Option<Vec<String>> {
        let tree = self.template.tree();
        if tree.nodes().any(|(_, node)| {
            node.module().is_none_or(|module| module.is_partial) || node.provenance.is_catalogued
        }) {
            return None;
        }
        let declarations =
            tree.modules().flat_map(|(_, module)| module.of_kind(Mode::Data, "coder_parameter"));
        let written = declarations
            .filter_map(|declaration| Some(Some(declaration.value("name")?.as_str()?.to_owned())));
        let instances = self.instances_of(Mode::Data, "coder_parameter");
        instances
            .iter()
            .map(|instance| self.evaluator.argument(instance, "name").ok()?.to_text())
            .chain(written)
            .collect()
    }

    fn keeps_prebuilds(&self, preset: &Instance) -> Option<bool> {
        let (mut keeps, mut may_keep) = (false, false);
        for block in preset
            .body()
            .iter()
            .flat_map(|body| &body.blocks)
            .filter(|block| nested_kind(block) == "prebuilds")
        {
            let visited = self.evaluator.each_block(
                &Scope::arguments_of(preset),
                block,
                &mut |scope, body, condition| {
                    let schedules = body
                        .blocks_of("scheduling")
                        .flat_map(|scheduling| scheduling.body.blocks_of("schedule"));
                    for expr in schedules
                        .map(|schedule| &schedule.body)
                        .chain([body])
                        .filter_map(|body| body.value("instances"))
                    {
                        let count = self.evaluator.evaluate(scope, expr)?;
                        may_keep |=
                            !count.is_null() && count.to_text().is_none_or(|count| count != "0");
                        keeps |= condition.is_none()
                            && count.to_text().is_some_and(|count| count != "0");
                    }
                    Ok(())
                },
            );
            keeps &= visited.is_ok();
        }
        (keeps || !may_keep).then_some(keeps)
    }
}
