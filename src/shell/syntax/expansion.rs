//! From the parser's parameter and arithmetic expansions to ours.

use std::ops::Range;

use shuck_ast::{
    self as ast, ArithmeticExpr, BourneParameterExpansion as Bourne, ParameterOp, WordPart,
};

use super::parse::Lowering;
use super::tree::{Arithmetic, Expansion, Operation, Part, Place, Subscript, Written};

impl Lowering<'_> {
    pub fn expansion(&mut self, part: &WordPart, span: &Range<usize>, is_quoted: bool) -> Part {
        let (reference, operation) = match part {
            WordPart::Variable(name) => return self.variable(name, span, is_quoted),
            WordPart::Parameter(parameter) => return self.parameter(parameter, span, is_quoted),
            WordPart::ArrayAccess(reference) => (reference, Some(Operation::None)),
            WordPart::Length(reference) | WordPart::ArrayLength(reference) => {
                (reference, Some(Operation::Length))
            }
            WordPart::ParameterExpansion {
                reference,
                operator,
                operand_word_ast,
                colon_variant,
                ..
            } => {
                let operand = operand_word_ast.as_deref();
                (reference, self.operation(operator, operand, *colon_variant, is_quoted))
            }
            _ => return Part::Unknown { is_quoted: false },
        };
        self.reference(reference, operation, is_quoted)
    }

    /// `$name` or `${name}`. The parser also takes `${name.other}` for one.
    pub fn variable(&self, name: &ast::Name, span: &Range<usize>, is_quoted: bool) -> Part {
        let written = self.written(span).trim_start_matches("${").trim_end_matches('}');
        let is_whole = written.strip_prefix('$').filter(|rest| !rest.is_empty()).unwrap_or(written);
        if is_whole != name.as_str() || !self.is_known(span) {
            return Part::Unknown { is_quoted };
        }

        let (name, operation) = (name.as_str(), Operation::None);
        let subscript = whole_subscript(name);
        Part::Variable(Expansion { name: name.into(), subscript, operation, is_quoted }.into())
    }

    fn is_known(&self, span: &Range<usize>) -> bool {
        self.slice(span).iter().all(|byte| byte.is_known())
    }

    pub fn parameter(
        &mut self,
        parameter: &ast::ParameterExpansion,
        span: &Range<usize>,
        is_quoted: bool,
    ) -> Part {
        let (reference, operation) = match parameter.bourne() {
            Some(Bourne::Access { reference }) => (reference, Some(Operation::None)),
            Some(Bourne::Length { reference }) => (reference, Some(Operation::Length)),
            Some(Bourne::Operation {
                reference,
                operator,
                operand_word_ast,
                colon_variant,
                ..
            }) => {
                let operand = operand_word_ast.as_deref();
                (reference, self.operation(operator, operand, *colon_variant, is_quoted))
            }
            // Even in quotes, `${@:2}` and `${!names[@]}` are any number of fields.
            _ => {
                return Part::Unknown { is_quoted: is_quoted && !self.written(span).contains('@') };
            }
        };
        self.reference(reference, operation, is_quoted)
    }

    fn reference(
        &self,
        reference: &ast::VarRef,
        operation: Option<Operation>,
        is_quoted: bool,
    ) -> Part {
        let name = reference.name.as_str();
        let subscript = match &reference.subscript {
            None => Some(whole_subscript(name)),
            Some(subscript) => match subscript.text.slice(self.text) {
                "@" => Some(Subscript::Each),
                "*" => Some(Subscript::Joined),
                index => index.parse().ok().map(Subscript::One),
            },
        };

        match subscript.zip(operation) {
            Some((subscript, operation)) if self.is_known(&self.span(reference.name_span)) => {
                Part::Variable(
                    Expansion { name: name.into(), subscript, operation, is_quoted }.into(),
                )
            }
            _ => Part::Unknown { is_quoted: is_quoted && subscript != Some(Subscript::Each) },
        }
    }

    /// `None` for one that we do not follow.
    fn operation(
        &mut self,
        operator: &ParameterOp,
        operand: Option<&ast::Word>,
        has_colon: bool,
        is_quoted: bool,
    ) -> Option<Operation> {
        let operation = self.deeper(|lowering| {
            let word = operand.map(|word| lowering.word_within(word, is_quoted));
            let mut trim = |pattern, is_suffix, is_longest| {
                Some(Operation::Trim { pattern: lowering.pattern(pattern), is_suffix, is_longest })
            };

            match operator {
                ParameterOp::UseDefault => {
                    Some(Operation::Default { word: word?, has_colon, assigns: false })
                }
                ParameterOp::AssignDefault => {
                    Some(Operation::Default { word: word?, has_colon, assigns: true })
                }
                ParameterOp::UseReplacement => {
                    Some(Operation::Alternative { word: word?, has_colon })
                }
                // Where `${name:?}` is not the value, the script fails.
                ParameterOp::Error => Some(Operation::None),
                ParameterOp::RemovePrefixShort { pattern } => trim(pattern, false, false),
                ParameterOp::RemovePrefixLong { pattern } => trim(pattern, false, true),
                ParameterOp::RemoveSuffixShort { pattern } => trim(pattern, true, false),
                ParameterOp::RemoveSuffixLong { pattern } => trim(pattern, true, true),
                ParameterOp::ReplaceFirst { pattern, replacement_word_ast, .. } => {
                    Some(lowering.replacement(pattern, replacement_word_ast, Place::First))
                }
                ParameterOp::ReplaceAll { pattern, replacement_word_ast, .. } => {
                    Some(lowering.replacement(pattern, replacement_word_ast, Place::All))
                }
                _ => None,
            }
        });
        operation.flatten()
    }

    /// The parser leaves the anchor of `${name/#pattern/with}` in the pattern.
    fn replacement(
        &mut self,
        written: &ast::Pattern,
        with: &ast::Word,
        mut place: Place,
    ) -> Operation {
        let anchor = self.written(&self.span(written.span)).bytes().next();
        let mut pattern = self.pattern(written);

        if let (Place::First, Some(anchor @ (b'#' | b'%'))) = (place, anchor)
            && let Some(Part::Text { bytes, .. }) = pattern.parts.first_mut()
        {
            *bytes = bytes.get(1..).unwrap_or_default().into();
            place = if anchor == b'#' { Place::Start } else { Place::End };
        }
        Operation::Replace { pattern, with: self.assigned_word(with), place }
    }

    /// Arithmetic is not evaluated. Where the parser has no tree, any name in it may be assigned.
    pub fn arithmetic(
        &mut self,
        tree: Option<&ast::ArithmeticExprNode>,
        span: &Range<usize>,
    ) -> Arithmetic {
        let mut arithmetic = Arithmetic::default();
        let Some(tree) = tree else {
            span.clone().for_each(|at| _ = self.follows_dollar(&(at..at)));
            let names = self.written(span).split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            arithmetic.assigns = names.filter(|name| !name.is_empty()).map(Into::into).collect();
            return arithmetic;
        };
        if let ArithmeticExpr::Number(number) = &tree.kind {
            arithmetic.is_true =
                number.slice(self.text).parse().ok().map(|number: u64| number != 0);
        }

        // Each node comes with whether it is what `++` or `--` changes.
        let mut pending = vec![(tree, false)];
        while let Some((node, is_changed)) = pending.pop() {
            match &node.kind {
                ArithmeticExpr::Variable(name) | ArithmeticExpr::Indexed { name, .. }
                    if is_changed =>
                {
                    arithmetic.assigns.push(name.as_str().into());
                }
                ArithmeticExpr::Number(_) | ArithmeticExpr::Variable(_) => {}
                ArithmeticExpr::ShellWord(word) => {
                    let word: Option<Written> = self.deeper(|lowering| lowering.word(word));
                    arithmetic.words.extend(word);
                }
                ArithmeticExpr::Indexed { index: inner, .. }
                | ArithmeticExpr::Parenthesized { expression: inner } => {
                    pending.push((inner, false))
                }
                ArithmeticExpr::Postfix { expr, .. } => pending.push((expr, true)),
                ArithmeticExpr::Unary { op, expr } => {
                    use ast::ArithmeticUnaryOp::{PreDecrement, PreIncrement};
                    pending.push((expr, matches!(op, PreIncrement | PreDecrement)));
                }
                ArithmeticExpr::Binary { left, right, .. } => {
                    pending.extend([(&**left, false), (right, false)])
                }
                ArithmeticExpr::Conditional { condition, then_expr, else_expr } => {
                    pending
                        .extend([condition, then_expr, else_expr].map(|inner| (&**inner, false)));
                }
                ArithmeticExpr::Assignment { target, value, .. } => {
                    let (ast::ArithmeticLvalue::Variable(name)
                    | ast::ArithmeticLvalue::Indexed { name, .. }) = target;
                    arithmetic.assigns.push(name.as_str().into());
                    pending.push((value, false));
                }
            }
        }
        arithmetic
    }
}

/// What a name without a subscript stands for.
fn whole_subscript(name: &str) -> Subscript {
    match name {
        "@" => Subscript::Each,
        "*" => Subscript::Joined,
        _ => Subscript::One(0),
    }
}
