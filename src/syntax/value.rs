//! The values that need no operator or square bracket: literals, dotted names, strings and objects.

use super::cursor::{Cursor, Parsed};
use super::mask::LineEnds;
use super::token::TokenKind::{End, Heredoc, LineEnd, Mark, Name, Number, Quoted};
use super::{Expr, ExprKind, Step, StepKind, Token};

impl Cursor<'_> {
    /// Reads one value. Also returns the offset at which it ends.
    pub fn value(&mut self) -> Parsed<(Expr, usize)> {
        let token = self.peek();
        let kind = match token.kind {
            Quoted | Heredoc => self.string()?,
            Number => self.number()?,
            Mark(b'{') => return self.object(),
            Name => match token.text(self.text) {
                "null" => ExprKind::Null,
                "true" => ExprKind::Bool(true),
                "false" => ExprKind::Bool(false),
                _ => return Ok(self.dotted_name()),
            },
            _ => return Err(self.expected("a value")),
        };

        self.advance();
        Ok((Expr { span: self.span(token.range()), kind }, token.range().end))
    }

    fn number(&self) -> Parsed<ExprKind> {
        let token = self.peek();
        let digits = token.text(self.text);
        if digits.len() > 1 && digits.parse::<f64>().is_err() {
            let error = self.error(token.range(), "this is not a number");
            return Err(error.help("text, such as a version, goes in double quotes"));
        }
        Ok(ExprKind::Number(digits.into()))
    }

    /// `a`, or `a.b.c`.
    fn dotted_name(&mut self) -> (Expr, usize) {
        let first = self.advance();
        let name = ExprKind::Name(first.text(self.text).into());
        let root = Expr { span: self.span(first.range()), kind: name };

        let (pairs, _) = self.tokens.as_chunks();
        let is_step = |[dot, name]: &&[Token; 2]| dot.kind == Mark(b'.') && name.kind == Name;
        let pairs = &pairs[..pairs.iter().take_while(is_step).count()];
        let Some(&[_, last]) = pairs.last() else { return (root, first.range().end) };

        let steps = pairs.iter().map(|&[dot, name]| Step {
            span: self.span_of(dot, name),
            kind: StepKind::Attribute(name.text(self.text).into()),
        });
        let kind = ExprKind::Traversal(Box::new(root), steps.collect());

        self.tokens = &self.tokens[2 * pairs.len()..];
        (Expr { span: self.span_of(first, last), kind }, last.range().end)
    }

    fn object(&mut self) -> Parsed<(Expr, usize)> {
        let from_brace = self.tokens;
        let opening = self.advance();
        self.enter(opening)?;

        let mut pairs = Vec::new();
        let closing = loop {
            self.skip_line_ends();
            match self.peek().kind {
                Mark(b'}') => break self.advance(),
                End | Mark(b']' | b')') => return Err(self.unclosed_bracket(from_brace)),
                _ => pairs.push(self.pair()?),
            }

            match self.peek().kind {
                Mark(b',') => _ = self.advance(),
                LineEnd | End | Mark(b'}' | b']' | b')') => {}
                _ => return Err(self.expected("a comma or the end of the line")),
            }
        };

        self.leave();
        let object = Expr { span: self.span_of(opening, closing), kind: ExprKind::Object(pairs) };
        Ok((object, closing.range().end))
    }

    fn pair(&mut self) -> Parsed<(Expr, Expr)> {
        let key = self.key()?;
        if !matches!(self.peek().kind, Mark(b'=' | b':')) {
            return Err(self.expected("`=` after the key"));
        }

        self.advance();
        Ok((key, self.expression(LineEnds::EndIt)?))
    }

    /// A bare name stands for itself. Only in parentheses is it a reference.
    fn key(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        if let [_, second, ..] = self.tokens
            && first.kind == Name
            && matches!(second.kind, Mark(b'=' | b':'))
        {
            self.advance();
            let kind = ExprKind::String(first.text(self.text).into());
            return Ok(Expr { span: self.span(first.range()), kind });
        }

        let mut key = self.expression(LineEnds::EndIt)?;
        let is_dotted = key
            .as_reference()
            .is_some_and(|reference| reference.steps.iter().all(|step| step.attribute().is_some()));
        if first.kind == Name && is_dotted {
            let advice = "put a reference in parentheses, and a name with dots in quotes";
            key.kind = ExprKind::Invalid(format!("this key is ambiguous: {advice}"));
        }
        Ok(key)
    }
}
