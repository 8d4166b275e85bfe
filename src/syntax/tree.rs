//! The syntax tree: only what evaluation and diagnostics need.

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub name_span: Span,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    /// The kind and the labels.
    pub header: Span,
    pub span: Span,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// As written, so that no digits are lost.
    Number(String),
    String(String),
    Template(Vec<Part>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Name(String),
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
    /// What Terraform refuses only if it is evaluated, such as a JSON string that is no valid
    /// template, with the message.
    Invalid(String),
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String, Span),
    Value(Expr),
    If(Expr, Vec<Part>, Vec<Part>),
    For(Box<Loop>, Vec<Part>),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Attribute(String),
    Index(Expr),
    /// `.0`
    LegacyIndex(u64),
    /// `[*]`, which applies all later steps to each element.
    Splat,
    /// `.*`, which applies only the dotted steps that follow it.
    LegacySplat,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    pub arguments: Vec<Expr>,
    /// The last argument ends in `...`.
    pub spreads: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
}

#[derive(Clone, Debug)]
pub struct For {
    pub head: Loop,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub condition: Option<Expr>,
}

pub use hcl::edit::expr::BinaryOperator as Operator;

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

impl Loop {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.key_name.as_deref().into_iter().chain([self.value_name.as_str()])
    }
}

impl Step {
    pub fn attribute(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        }
    }
}

/// A name that no enclosing `for` binds, with the steps after it.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub root: &'a str,
    pub root_span: Span,
    pub steps: &'a [Step],
}

impl Expr {
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_reference(&self) -> Option<Reference<'_>> {
        let (root, steps) = match &self.kind {
            ExprKind::Traversal(root, steps) => (&**root, &steps[..]),
            _ => (self, &[][..]),
        };
        match &root.kind {
            ExprKind::Name(name) => Some(Reference { root: name, root_span: root.span, steps }),
            _ => None,
        }
    }

    /// Every reference in the expression, whether evaluation would reach it or not.
    pub fn references(&self) -> Vec<Reference<'_>> {
        let mut walk = Walk::default();
        walk.expr(self);
        walk.found
    }

    /// Whether it takes nothing from elsewhere. A bare name refers to nothing, so it is likely text
    /// that lacks its quotes.
    pub fn is_written_out(&self) -> bool {
        self.references().iter().all(|reference| reference.steps.is_empty())
    }

    pub fn has_call(&self) -> bool {
        !self.calls().is_empty()
    }

    /// Every function call in the expression, whether evaluation would reach it or not.
    pub fn calls(&self) -> Vec<&Call> {
        let mut walk = Walk::default();
        walk.expr(self);
        walk.calls
    }
}

#[derive(Default)]
struct Walk<'a> {
    /// The names that the enclosing `for`s bind.
    bound: Vec<&'a str>,
    found: Vec<Reference<'a>>,
    calls: Vec<&'a Call>,
}

impl<'a> Walk<'a> {
    fn expr(&mut self, expr: &'a Expr) {
        let reference = expr.as_reference();
        if let Some(reference) = reference
            && !self.bound.contains(&reference.root)
        {
            self.found.push(reference);
        }
        if let ExprKind::Call(call) = &expr.kind {
            self.calls.push(call);
        }

        match &expr.kind {
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Tuple(items) => self.all(items),
            ExprKind::Object(items) => self.all(items.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Traversal(root, steps) => {
                if reference.is_none() {
                    self.expr(root);
                }
                for step in steps {
                    if let StepKind::Index(index) = &step.kind {
                        self.expr(index);
                    }
                }
            }
            // Its second argument is a type, in which names refer to nothing.
            ExprKind::Call(call) if matches!(call.name.as_str(), "convert" | "core::convert") => {
                self.all(call.arguments.first());
            }
            ExprKind::Call(call) => self.all(&call.arguments),
            ExprKind::Not(operand) | ExprKind::Negate(operand) => self.expr(operand),
            ExprKind::Binary(_, operands) => self.all(&**operands),
            ExprKind::Conditional(operands) => self.all(&**operands),
            ExprKind::For(each) => {
                self.inside(&each.head, |walk| {
                    walk.all(each.key.iter().chain([&each.value]).chain(&each.condition))
                });
            }
            _ => {}
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        for expr in exprs {
            self.expr(expr);
        }
    }

    fn parts(&mut self, parts: &'a [Part]) {
        for part in parts {
            match part {
                Part::Text(..) => {}
                Part::Value(value) => self.expr(value),
                Part::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
                Part::For(head, body) => self.inside(head, |walk| walk.parts(body)),
            }
        }
    }

    fn inside(&mut self, head: &'a Loop, visit: impl FnOnce(&mut Self)) {
        self.expr(&head.collection);

        let outer = self.bound.len();
        self.bound.extend(head.names());
        visit(self);
        self.bound.truncate(outer);
    }
}
