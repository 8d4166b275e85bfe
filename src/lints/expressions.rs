//! `invalid-expression` in the arguments of scripts, agents, apps and `coder_env`, and of the calls
//! of modules that have one, in every template.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::Survey;
use crate::coder::{Build, SCRIPT};
use crate::diagnostic::{Code, Diagnostic, Found, Severity};
use crate::eval::{Blame, Failure, Instance, Scope};
use crate::explore::{Builds, Explorer};
use crate::syntax::{Body, Expr, ExprKind, Part, StepKind};
use crate::terraform::{Declaration, Mode, NodeId, Tree, nested_kind};

const KINDS: [&str; 4] = [SCRIPT, "coder_agent", "coder_app", "coder_env"];

pub fn check(survey: &Survey) -> Found {
    let tree = survey.explorer.template.tree();
    let mut faults = Vec::new();

    for (node, module) in
        tree.modules().filter(|(node, _)| !tree.node(*node).provenance.is_catalogued)
    {
        for block in module.declarations.values().filter(|block| is_ours(tree, node, block)) {
            let own = check_block(survey.explorer, node, block).into_iter();
            faults.extend(own.map(|fault| fault.labels(tree.call_labels(node))));
        }
    }
    faults.into()
}

/// A module that cannot be seen, or not wholly, is taken to be for an agent if it is given one.
fn is_ours(tree: &Tree, node: NodeId, block: &Declaration) -> bool {
    if block.mode != Mode::Module {
        return block.mode == Mode::Resource && KINDS.contains(&block.kind.as_str());
    }

    let has_ours = |callee: NodeId| {
        let mut blocks =
            tree.node(callee).module().into_iter().flat_map(|module| module.declarations.values());
        blocks.any(|block| is_ours(tree, callee, block))
    };
    block.value("agent_id").is_some() || tree.node(node).child(&block.name).is_some_and(has_ours)
}

fn check_block(explorer: &Explorer, node: NodeId, block: &Arc<Declaration>) -> Vec<Diagnostic> {
    let has_sure_instance = Cell::new(false);
    let found = explorer.check(Builds::All, |build| {
        let reader = Reader::read(explorer, build, node, block);
        has_sure_instance.set(has_sure_instance.get() || reader.has_sure_instance);
        reader.faults.into()
    });
    let mut faults = found.faults;
    let are_all_errors = faults.iter().all(|fault| fault.severity == Severity::Error);

    // What fails with every input unknown is an error even where the block has no instance.
    if !(has_sure_instance.get() && are_all_errors) {
        faults.extend(Reader::read(explorer, explorer.validation(), node, block).faults);
    }
    faults
}

/// Evaluates one block in one build.
struct Reader<'a> {
    build: &'a Build<'a>,
    node: NodeId,
    block: &'a Declaration,
    is_default: bool,
    has_sure_instance: bool,
    is_over_budget: bool,
    faults: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn read(
        explorer: &Explorer,
        build: &'a Build,
        node: NodeId,
        block: &'a Arc<Declaration>,
    ) -> Self {
        let mut reader = Self {
            build,
            node,
            block,
            is_default: Rc::ptr_eq(&build.evaluator.root, &explorer.base.evaluator.root),
            has_sure_instance: false,
            is_over_budget: false,
            faults: Vec::new(),
        };

        // A call that fails to expand is a block of its own.
        for module in build.module_instances(node).unwrap_or_default().iter() {
            match build.evaluator.expand(module, block) {
                Ok(expansion) => {
                    expansion.instances.iter().for_each(|instance| reader.instance(instance))
                }
                Err(failure) => {
                    let repetition = block.value("count").or(block.value("for_each"));
                    reader.fail(module, &failure, repetition);
                }
            }
        }
        reader
    }

    fn instance(&mut self, instance: &Instance) {
        self.has_sure_instance |= instance.condition.is_none();
        let (evaluator, body) = (&self.build.evaluator, &self.block.block.body);

        for attribute in &body.attributes {
            if self.is_over_budget
                || self.block.mode.reserves(&attribute.name)
                || is_literal(&attribute.value)
            {
                continue;
            }

            let (outcome, reads) =
                evaluator.tracked(|| evaluator.argument(instance, &attribute.name));
            if outcome.is_err() || self.depends_on_values(&attribute.value) {
                evaluator.recall(&reads);
            }
            if let Err(failure) = outcome {
                self.fail(instance, &failure, Some(&attribute.value));
            }
        }
        self.nested_blocks(instance, &Scope::arguments_of(instance), body);
    }

    fn nested_blocks(&mut self, instance: &Instance, scope: &Scope, body: &Body) {
        let evaluator = &self.build.evaluator;
        for block in &body.blocks {
            if self.is_over_budget || self.block.mode.reserves(nested_kind(block)) {
                continue;
            }

            let visited = evaluator.each_block(scope, block, &mut |scope, body, condition| {
                if condition.is_some() {
                    return Ok(());
                }
                for value in body.attributes.iter().map(|attribute| &attribute.value) {
                    if !is_literal(value)
                        && let Err(failure) = evaluator.evaluate(scope, value)
                    {
                        self.fail(instance, &failure, Some(value));
                    }
                }
                self.nested_blocks(instance, scope, body);
                Ok(())
            });
            if let Err(failure) = visited {
                self.fail(instance, &failure, block.body.value("for_each"));
            }
        }
    }

    /// Whether other values could make it fail. Most arguments only pass a value on or put it into
    /// text, and no other build is tried for those.
    fn depends_on_values(&self, expr: &Expr) -> bool {
        match (&expr.kind, expr.as_reference()) {
            (_, Some(reference)) => {
                let is_computed = matches!(reference.root, "local" | "module" | "each")
                    || (reference.root == "var" && self.node != Tree::ROOT);
                is_computed
                    || reference
                        .steps
                        .iter()
                        .any(|step| !matches!(step.kind, StepKind::Attribute(_)))
            }
            (ExprKind::Template(parts), _) => parts.iter().any(|part| match part {
                Part::Text(..) => false,
                Part::Value(inserted) => self.depends_on_values(inserted),
                _ => true,
            }),
            (ExprKind::Object(pairs), _) => {
                pairs.iter().any(|(key, value)| !is_literal(key) || self.depends_on_values(value))
            }
            _ => !is_literal(expr),
        }
    }

    fn fail(&mut self, instance: &Instance, failure: &Failure, argument: Option<&Expr>) {
        // Terraform may well take what is past a limit of ours. The closing line counts it.
        if failure.is_limit() {
            self.is_over_budget = true;
            return;
        }

        let mut fault = failure.diagnostic();
        let is_excused = match failure.blame {
            Blame::Expression => false,
            // To refuse what a user mistypes is what the validation is for.
            Blame::OpenInput => !self.is_default,
            // Any other path starts in the folder of the template that calls the module.
            Blame::MissingFile => {
                let template = self.build.template;
                template.is_lone_module()
                    && !template.sources().text(fault.span).contains("path.module")
            }
        };
        if is_excused
            || fault.code != Code::InvalidExpression
            || self.faults.iter().any(|known| known.identity() == fault.identity())
        {
            return;
        }
        if let Some(argument) = argument.filter(|argument| !argument.span.contains(fault.span))
            && !fault.related.iter().any(|label| argument.span.contains(label.span))
        {
            fault = fault.related(argument.span, "needed here");
        }
        if !self.build.evaluator.is_validating() {
            fault = instance.if_it_exists(fault);
        }
        self.faults.push(fault);
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_)
    )
}
