//! From the parser's tree of a mask to ours.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use hcl::edit::expr::{Expression, ForExpr, FuncCall, Traversal, TraversalOperator, UnaryOperator};
use hcl::edit::{Decorated, Span as _, parser};
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed};
use super::mask::Mask;
use super::{Call, Expr, ExprKind, For, Loop, Step, StepKind, SyntaxError, with_stack};
use crate::limits;

/// Any thread's stack holds this many levels of the parser.
const SHALLOW: usize = 8;

/// A thread keeps the trees of this many masks, each of at most `SHORT` bytes.
const KEPT_MASKS: usize = 512;
const SHORT: usize = 32;

/// A mask has no names or values, so a few such as `v(v)` and `v==v?v:v` stand for most
/// expressions. Each is parsed once.
fn parse(mask: &str) -> Result<Rc<Expression>, parser::Error> {
    thread_local! {
        static PARSED: RefCell<FxHashMap<Box<str>, Rc<Expression>>> = RefCell::default();
    }

    PARSED.with_borrow_mut(|known| {
        if let Some(parsed) = known.get(mask) {
            return Ok(parsed.clone());
        }

        let parsed = Rc::new(parser::parse_expr(mask)?);
        if mask.len() <= SHORT && known.len() < KEPT_MASKS {
            known.insert(mask.into(), parsed.clone());
        }
        Ok(parsed)
    })
}

impl Cursor<'_> {
    /// Has the parser read a mask, and puts the values back.
    pub fn lower(&mut self, mask: Mask) -> Parsed<Expr> {
        // A list may be very long, and the parser's tree would be ten times the size of ours.
        if let Some(place) = mask.place_of_plain_list() {
            self.tallest += 1;
            return Ok(Expr { span: self.span(place), kind: ExprKind::Tuple(mask.values) });
        }

        // Asking how much stack is left costs the main thread more than parsing a file does.
        if mask.levels() <= SHALLOW {
            return self.parse_and_lower(mask);
        }
        with_stack(|| self.parse_and_lower(mask))
    }

    fn parse_and_lower(&mut self, mask: Mask) -> Parsed<Expr> {
        let parsed = parse(&mask.text).map_err(|error| self.refusal(&mask, &error))?;

        let mut lowering = Lowering {
            cursor: self,
            places: &mask.places,
            values: mask.values.into_iter(),
            level: 0,
            height: 0,
        };
        let expr = lowering.expr(&parsed)?;

        // The parser limits each mask, but the values in one may hold masks of their own.
        self.tallest += lowering.height;
        if self.tallest > limits::EXPRESSION_HEIGHT {
            let most = limits::EXPRESSION_HEIGHT;
            let message = format!("over {most} operations are nested in this expression");
            return Err(SyntaxError::limit(expr.span, message));
        }
        Ok(expr)
    }

    /// The parser saw only the mask, so just the place and the kind of its error carry over.
    fn refusal(&self, mask: &Mask, error: &parser::Error) -> SyntaxError {
        let place = mask.places.get(error.location().offset());
        let place = place.cloned().unwrap_or_else(|| self.peek().range());
        let said = error.message();

        if said.contains("nesting depth") {
            return SyntaxError::too_deep(self.span(place));
        }
        if said.contains("binary operation") {
            return SyntaxError::limit(self.span(place), "over 128 operators are chained here");
        }

        let wanted = if said.contains("invalid expression") {
            "a value"
        } else {
            let marks = ["`=>`", "`:`", "`]`", "`)`", "`}`"];
            marks.into_iter().find(|mark| said.contains(mark)).unwrap_or("something else")
        };
        self.expected_at(place.start, wanted)
    }
}

/// Its methods go from left to right, as that is the order of `values`.
struct Lowering<'a> {
    cursor: &'a Cursor<'a>,
    places: &'a [Range<usize>],
    values: std::vec::IntoIter<Expr>,
    level: usize,
    /// The greatest `level` so far.
    height: usize,
}

impl Lowering<'_> {
    fn expr(&mut self, parsed: &Expression) -> Parsed<Expr> {
        self.level += 1;
        self.height = self.height.max(self.level);
        let expr = self.node(parsed);
        self.level -= 1;
        expr
    }

    fn node(&mut self, parsed: &Expression) -> Parsed<Expr> {
        let place = self.place(range_of(parsed));
        let kind = match parsed {
            Expression::Variable(_) => return self.value(place),
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Array(items) => ExprKind::Tuple(self.all(items.iter(), items.len())?),
            Expression::FuncCall(call) => self.call(call, place.clone())?,
            Expression::Traversal(traversal) => self.traversal(traversal)?,
            Expression::ForExpr(each) => ExprKind::For(Box::new(self.each(each)?)),
            Expression::UnaryOp(unary) => unary_kind(*unary.operator, self.expr(&unary.expr)?),
            Expression::BinaryOp(binary) => {
                let operands = [self.expr(&binary.lhs_expr)?, self.expr(&binary.rhs_expr)?];
                ExprKind::Binary(*binary.operator, Box::new(operands))
            }
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new([
                self.expr(&choice.cond_expr)?,
                self.expr(&choice.true_expr)?,
                self.expr(&choice.false_expr)?,
            ])),
            // No mask has a literal or an object.
            _ => return Err(self.cursor.expected_at(place.start, "a value")),
        };
        Ok(Expr { span: self.cursor.span(place), kind })
    }

    fn value(&mut self, place: Range<usize>) -> Parsed<Expr> {
        self.values.next().ok_or_else(|| self.cursor.expected_at(place.start, "a value"))
    }

    fn all<'e>(
        &mut self,
        parsed: impl Iterator<Item = &'e Expression>,
        count: usize,
    ) -> Parsed<Vec<Expr>> {
        let mut exprs = Vec::with_capacity(count);
        for expr in parsed {
            exprs.push(self.expr(expr)?);
        }
        Ok(exprs)
    }

    fn call(&mut self, call: &FuncCall, place: Range<usize>) -> Parsed<ExprKind> {
        let ExprKind::Name(name) = self.value(place.clone())?.kind else {
            return Err(self.cursor.expected_at(place.start, "a function's name"));
        };

        let arguments = self.all(call.args.iter(), call.args.len())?;
        Ok(ExprKind::Call(Box::new(Call { name, arguments, spreads: call.args.expand_final() })))
    }

    fn traversal(&mut self, traversal: &Traversal) -> Parsed<ExprKind> {
        // A dotted name is a traversal already, and these steps go on with it.
        let (root, mut steps) = match (self.expr(&traversal.expr)?, &traversal.expr) {
            (Expr { kind: ExprKind::Traversal(root, steps), .. }, Expression::Variable(_)) => {
                (root, steps)
            }
            (root, _) => (Box::new(root), Vec::new()),
        };

        steps.reserve_exact(traversal.operators.len());
        let mut is_in_legacy_splat = false;
        for operator in &traversal.operators {
            let step = self.step(operator)?;
            match step.kind {
                StepKind::LegacySplat if is_in_legacy_splat => {
                    let error = SyntaxError::new(step.span, "one `.*` cannot stand in another");
                    return Err(error.help("write `[*]` for each"));
                }
                StepKind::LegacySplat => is_in_legacy_splat = true,
                StepKind::Index(_) | StepKind::Splat => is_in_legacy_splat = false,
                StepKind::Attribute(_) | StepKind::LegacyIndex(_) => {}
            }
            steps.push(step);
        }
        Ok(ExprKind::Traversal(root, steps))
    }

    fn step(&mut self, operator: &Decorated<TraversalOperator>) -> Parsed<Step> {
        let range = operator.span().unwrap_or_default();
        let span = self.cursor.span(self.place(range.clone()));
        let after_dot = Some(range.start + 1..range.end);

        let kind = match operator.value() {
            TraversalOperator::GetAttr(_) => StepKind::Attribute(self.written(after_dot)),
            TraversalOperator::Index(index) => StepKind::Index(self.expr(index)?),
            TraversalOperator::FullSplat(_) => StepKind::Splat,
            TraversalOperator::AttrSplat(_) => StepKind::LegacySplat,
            TraversalOperator::LegacyIndex(_) => {
                // Any number may stand here, even `1e3`.
                let digits = self.written(after_dot);
                match digits.parse() {
                    Ok(index) => StepKind::LegacyIndex(index),
                    Err(_) => StepKind::Index(Expr { span, kind: ExprKind::Number(digits) }),
                }
            }
        };
        Ok(Step { span, kind })
    }

    fn each(&mut self, each: &ForExpr) -> Parsed<For> {
        let head = Loop {
            key_name: each.intro.key_var.as_ref().map(|name| self.written(name.span())),
            value_name: self.written(each.intro.value_var.span()),
            collection: self.expr(&each.intro.collection_expr)?,
        };

        let key = each.key_expr.as_ref().map(|key| self.expr(key)).transpose()?;
        let value = self.expr(&each.value_expr)?;
        let condition = each.cond.as_ref().map(|clause| self.expr(&clause.expr)).transpose()?;
        Ok(For { head, key, value, groups: each.grouping, condition })
    }

    /// The source text for a range of the mask.
    fn written(&self, range: Option<Range<usize>>) -> String {
        self.cursor.text[self.place(range.unwrap_or_default())].into()
    }

    /// The range in the source for a range of the mask.
    fn place(&self, range: Range<usize>) -> Range<usize> {
        match self.places.get(range) {
            Some([only]) => only.clone(),
            Some([first, .., last]) => first.start..last.end,
            _ => 0..0,
        }
    }
}

/// A negative number is a literal, as it is to anyone who reads it.
fn unary_kind(operator: UnaryOperator, operand: Expr) -> ExprKind {
    match (operator, &operand.kind) {
        (UnaryOperator::Not, _) => ExprKind::Not(Box::new(operand)),
        (UnaryOperator::Neg, ExprKind::Number(digits)) if !digits.starts_with('-') => {
            ExprKind::Number(format!("-{digits}"))
        }
        (UnaryOperator::Neg, _) => ExprKind::Negate(Box::new(operand)),
    }
}

/// The parser gives no span to the inner operations of a chain.
fn range_of(parsed: &Expression) -> Range<usize> {
    match (parsed.span(), parsed) {
        (None, Expression::BinaryOp(binary)) => {
            range_of(&binary.lhs_expr).start..range_of(&binary.rhs_expr).end
        }
        (span, _) => span.unwrap_or_default(),
    }
}
