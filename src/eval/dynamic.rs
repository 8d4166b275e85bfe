//! Nested blocks, of which a `dynamic` one stands for many.
//!
//! <https://developer.hashicorp.com/terraform/language/expressions/dynamic-blocks>

use std::rc::Rc;

use super::value::Fields;
use super::{Condition, Evaluator, Failure, Operation, Outcome, Scope, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::{Block, Body, Expr};

/// Takes a block's scope and body, and the unknown on which its existence depends.
type BlockVisitor<'a> = dyn FnMut(&Scope, &Body, Option<&Rc<Condition>>) -> Outcome<()> + 'a;

impl Evaluator<'_> {
    /// Visits a nested block: once, or once for each element if it is `dynamic`. If the elements
    /// are unknown, it is visited once with an unknown iterator, and the condition is returned.
    pub fn each_block(
        &self,
        scope: &Scope,
        block: &Block,
        visit: &mut BlockVisitor,
    ) -> Outcome<Option<Rc<Condition>>> {
        if block.kind != "dynamic" {
            visit(scope, &block.body, None)?;
            return Ok(None);
        }

        let for_each = block.body.value("for_each").ok_or_else(|| lacks(block, "`for_each`"))?;
        let content = block.body.blocks_of("content").next();
        let content = &content.ok_or_else(|| lacks(block, "`content` block"))?.body;
        let iterator = iterator_name(block);
        let mut visit_with = |key: &Value, value: &Value, condition: Option<&Rc<Condition>>| {
            self.add_instances(1, block.header)?;
            let fields = [("key".into(), key.clone()), ("value".into(), value.clone())];
            let element = Value::object(Fields::from(fields));
            visit(&scope.with(iterator, &element), content, condition)
        };

        let span = for_each.span;
        let (collection, reads) = self.tracked(|| self.evaluate(scope, for_each));
        self.recall(&reads);
        let collection = collection?;
        self.report(Operation::Loop { has_key_name: false }, &collection, span)?;

        // An empty sequence has no keys, whatever its type.
        let needs_keys = collection.of_any_type().as_items().is_none_or(|items| !items.is_empty());
        let mut visit_known = |key: &Value, value: &Value| visit_with(key, value, None);
        let Some(unknown) = self.each_element(&collection, needs_keys, span, &mut visit_known)?
        else {
            return Ok(None);
        };

        let element = Value::from(unknown.inconclusive());
        let is_known_at_plan = unknown.cause.is_known_at_plan && !reads.may_fail;
        let condition = Rc::new(Condition { unknown, span, is_known_at_plan });
        visit_with(&element, &element, Some(&condition))?;
        Ok(Some(condition))
    }
}

fn iterator_name(block: &Block) -> &str {
    match block.body.value("iterator").and_then(Expr::as_reference) {
        Some(name) => name.root,
        None => block.labels.first().map_or("", String::as_str),
    }
}

fn lacks(block: &Block, part: &str) -> Failure {
    let message = format!("this `dynamic` block has no {part}");
    Failure::fatal(Diagnostic::new(Code::MissingArgument, block.header, message))
}
