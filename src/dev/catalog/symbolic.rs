//! Reads a module's expressions as terms. What it does not understand is unknown, never a guess.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::decision::{Decision, Test};
use super::term::Term;
use crate::coder::Build;
use crate::eval::{Scope, Type};
use crate::syntax::{Attribute, Expr, ExprKind, Operator, Part, Reference, Step, StepKind};
use crate::terraform::references::{Target, resolve};
use crate::terraform::{Mode, Module, Tree};

pub type Terms = Decision<Term>;

/// The names that a template file is given. A module's own expressions have none.
pub type Names<'a> = Option<&'a FxHashMap<String, Terms>>;

/// More outcomes than this make an expression unknown.
const MOST_OUTCOMES: usize = 256;

pub struct Symbolic<'a> {
    /// Has the module as its template.
    pub build: &'a Build<'a>,
    pub module: &'a Module,
    locals: RefCell<FxHashMap<String, Terms>>,
    maybes: Cell<usize>,
}

impl<'a> Symbolic<'a> {
    pub fn new(build: &'a Build<'a>) -> Self {
        Self {
            build,
            module: build.template.tree().root(),
            locals: RefCell::default(),
            maybes: Cell::new(0),
        }
    }

    pub fn terms(&self, expr: &Expr, names: Names) -> Terms {
        let mut terms = match self.constant(expr, names) {
            Some(constant) => Decision::Leaf(constant),
            None => self.read(expr, names),
        };
        if terms.leaves().len() > MOST_OUTCOMES {
            terms = Decision::Leaf(Term::Unknown);
        }

        if terms.leaves().contains(&&Term::Unknown) && self.mentions_sync(expr, names) {
            return terms
                .map(|term| if *term == Term::Unknown { Term::Hiding } else { term.clone() });
        }
        terms
    }

    pub fn truth(&self, expr: &Expr, names: Names) -> Decision<bool> {
        self.terms(expr, names).and_then(&|term| match term {
            Term::Bool(value) => Decision::Leaf(*value),
            // A flag that is null is off, and a condition that is null fails.
            Term::Null => Decision::Leaf(false),
            Term::Input(name) if self.type_of(name) == Some(Type::Bool) => {
                Decision::is(name, "true")
            }
            _ => self.maybe(),
        })
    }

    pub fn maybe(&self) -> Decision<bool> {
        Test::Maybe(self.maybes.replace(self.maybes.get() + 1)).into()
    }

    pub fn type_of(&self, input: &str) -> Option<Type> {
        self.build.evaluator.variable_type(self.module.variables.get(input)?)
    }

    /// The value of an expression that reads no input.
    fn constant(&self, expr: &Expr, names: Names) -> Option<Term> {
        let evaluator = &self.build.evaluator;
        let scope = if names.is_some() { Scope::CONSTANT } else { Scope::inside(&evaluator.root) };
        let (value, inputs) = self.build.ask(|_| evaluator.evaluate(&scope, expr));
        if inputs.is_empty() { Term::constant(&value.ok()?) } else { None }
    }

    fn read(&self, expr: &Expr, names: Names) -> Terms {
        match &expr.kind {
            ExprKind::Template(parts) => match &parts[..] {
                [Part::Value(only)] => self.terms(only, names),
                _ => self.template(parts, names),
            },
            ExprKind::Tuple(items) => self.all(items, names).map(|items| Term::List(items.clone())),
            ExprKind::Name(_) | ExprKind::Traversal(..) => self.traversal(expr, names),
            ExprKind::Call(call) if !call.spreads => self.call(call, expr, names),
            ExprKind::Not(operand) => self.truth(operand, names).map(|holds| Term::Bool(!holds)),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands, names),
            ExprKind::Conditional(operands) => {
                let [condition, yes, no] = &**operands;
                self.truth(condition, names).choose(&self.terms(yes, names), &self.terms(no, names))
            }
            _ => Decision::Leaf(Term::Unknown),
        }
    }

    pub fn all(&self, exprs: &[Expr], names: Names) -> Decision<Vec<Term>> {
        exprs.iter().fold(Decision::Leaf(Vec::new()), |all, expr| {
            all.zip(&self.terms(expr, names), &|all, next| {
                all.iter().chain([next]).cloned().collect()
            })
        })
    }

    fn template(&self, parts: &[Part], names: Names) -> Terms {
        let mut text = Decision::Leaf(Term::written(""));
        for part in parts {
            let next = match part {
                Part::Text(written, _) => Decision::Leaf(Term::written(written)),
                Part::Value(value) => self.terms(value, names),
                Part::If(condition, yes, no) => self
                    .truth(condition, names)
                    .choose(&self.template(yes, names), &self.template(no, names)),
                Part::For(..) => return Decision::Leaf(Term::Unknown),
            };
            text = text.zip(&next, &Term::followed_by);
            if text.leaves().len() > MOST_OUTCOMES {
                return Decision::Leaf(Term::Unknown);
            }
        }
        text
    }

    fn traversal(&self, expr: &Expr, names: Names) -> Terms {
        let (terms, steps) = match (expr.as_reference(), &expr.kind) {
            (Some(reference), _) => self.reference(reference, names),
            (None, ExprKind::Traversal(root, steps)) => (self.terms(root, names), &steps[..]),
            (None, _) => return Decision::Leaf(Term::Unknown),
        };
        steps.iter().fold(terms, |terms, step| match &step.kind {
            StepKind::Index(index) => terms.zip(&self.terms(index, names), &element),
            _ => Decision::Leaf(Term::Unknown),
        })
    }

    fn reference<'e>(&'e self, reference: Reference<'e>, names: Names) -> (Terms, &'e [Step]) {
        let unknown = || Decision::Leaf(Term::Unknown);
        if let Some(names) = names {
            return (names.get(reference.root).cloned().unwrap_or_else(unknown), reference.steps);
        }

        let starting = |yes, no| {
            Decision::is("workspace.start_count", "1")
                .choose(&Decision::Leaf(yes), &Decision::Leaf(no))
        };

        let Some(used) = resolve(self.build.template.tree(), Tree::ROOT, reference) else {
            return (unknown(), reference.steps);
        };

        let is_workspace =
            used.declaration().is_some_and(|block| block.is(Mode::Data, "coder_workspace"));
        let terms = match (used.target, used.rest.first().and_then(Step::attribute)) {
            (Target::Variable(variable), _) => {
                return (Decision::Leaf(Term::Input(variable.name.clone())), used.rest);
            }
            (Target::Local(local), _) => return (self.local(local), used.rest),
            (Target::Declaration(call), Some(output)) if call.mode == Mode::Module => {
                Decision::Leaf(Term::Output(format!("{}.{output}", call.name)))
            }
            (_, Some("start_count")) if is_workspace => {
                starting(Term::Number("1".into()), Term::Number("0".into()))
            }
            (_, Some("transition")) if is_workspace => {
                starting(Term::written("start"), Term::written("stop"))
            }
            _ => return (unknown(), reference.steps),
        };
        (terms, &used.rest[1..])
    }

    /// Each local is read once, so that a test which it cannot state is the same test wherever it
    /// is used.
    fn local(&self, Attribute { name, value, .. }: &Attribute) -> Terms {
        if let Some(known) = self.locals.borrow().get(name) {
            return known.clone();
        }

        // A local that refers to itself finds this.
        self.locals.borrow_mut().insert(name.into(), Decision::Leaf(Term::Unknown));
        let terms = self.terms(value, None);
        self.locals.borrow_mut().insert(name.into(), terms.clone());
        terms
    }

    fn binary(&self, operator: Operator, [left, right]: &[Expr; 2], names: Names) -> Terms {
        let pairs = || {
            self.terms(left, names).zip(&self.terms(right, names), &|a, b| (a.clone(), b.clone()))
        };
        let logic = |join: fn(bool, bool) -> bool| {
            self.truth(left, names).zip(&self.truth(right, names), &|a, b| Term::Bool(join(*a, *b)))
        };
        let compare = |is_equal: bool| {
            pairs().and_then(&|(a, b)| match self.equals(a, b).or_else(|| self.equals(b, a)) {
                Some(equals) => equals.map(|equals| Term::Bool(*equals == is_equal)),
                None => Decision::Leaf(Term::Unknown),
            })
        };

        match operator {
            Operator::And => logic(|a, b| a && b),
            Operator::Or => logic(|a, b| a || b),
            Operator::Eq => compare(true),
            Operator::NotEq => compare(false),
            Operator::Greater => {
                pairs().and_then(&|(length, zero)| match (length, self.equals(length, zero)) {
                    (Term::Length(..), Some(is_empty)) => {
                        is_empty.map(|is_empty| Term::Bool(!is_empty))
                    }
                    _ => Decision::Leaf(Term::Unknown),
                })
            }
            Operator::Minus => pairs().map(|(a, b)| match (a, b.as_whole()) {
                (Term::Length(of, less), Some(more)) => Term::Length(of.clone(), less + more),
                _ => Term::Unknown,
            }),
            _ => Decision::Leaf(Term::Unknown),
        }
    }

    fn equals(&self, term: &Term, constant: &Term) -> Option<Decision<bool>> {
        Some(match (term, constant) {
            _ if !constant.is_constant() => return None,
            _ if term.is_constant() => Decision::Leaf(term == constant),
            (_, Term::Null) if term.is_never_null() => Decision::Leaf(false),
            (Term::Input(name), Term::Null) => Decision::is(name, "null"),
            // Only these types are kept, and another would convert the input differently.
            (Term::Input(name), _)
                if matches!(self.type_of(name)?, Type::String | Type::Number | Type::Bool) =>
            {
                Decision::is(name, &constant.word()?)
            }
            (Term::Shortened(name), _) if constant.as_written() == Some("") => {
                let otherwise =
                    Decision::is(name, "\"\"").choose(&Decision::Leaf(true), &self.maybe());
                Decision::is(name, "wordlike").choose(&Decision::Leaf(false), &otherwise)
            }
            (Term::Length(of, 0), _) if constant.as_whole() == Some(0) => match &**of {
                Term::Input(name) => match self.type_of(name)? {
                    Type::List(_) | Type::Set(_) | Type::Map(_) => Decision::is(name, "empty"),
                    Type::String => Decision::is(name, "\"\""),
                    _ => return None,
                },
                _ => return None,
            },
            _ => return None,
        })
    }
}

fn element(collection: &Term, index: &Term) -> Term {
    match (collection, index, index.as_whole()) {
        (Term::Segments(input), Term::Length(of, less @ 1..), _) if **of == *collection => {
            Term::Element(format!("{input}/-{less}"))
        }
        (Term::Output(output), _, Some(index)) => Term::Element(format!("{output}/{index}")),
        _ => Term::Unknown,
    }
}
