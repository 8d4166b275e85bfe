//! The bridge to hcl-rs, which supplies the grammar and the precedence of expressions.
//!
//! hcl-rs refuses some valid Terraform (a repeated key, `list.01`, some line ends), misreads the
//! text of strings, keeps numbers as `f64`, and is quadratic in an object's keys. So it never sees
//! the source. It sees a *mask* of one expression: its brackets and operators, with a letter in
//! place of everything else.
//!
//! ```text
//! source   var.on ? concat(local.all, ["a${x}"]) : {k = 1}[0].name
//! mask     v?v(v,[v]):v[v].n
//! values   var.on   concat   local.all   "a${x}"   {k = 1}   0
//! ```
//!
//! Each `v` is a value that we have read ourselves, and `lower` puts these back in order. An `n` is
//! a name, which is looked up in the source. Most expressions are a single value, and need no mask.

use std::ops::Range;

use super::cursor::{Cursor, Parsed};
use super::token::TokenKind::{
    Arrow, Colons, Ellipsis, End, LineEnd, Mark, Name, Number, Operator,
};
use super::token::{Opening, Token};
use super::{Expr, ExprKind};

/// What a line end does to an expression, outside the expression's own brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineEnds {
    EndIt,
    MeanNothing,
}

#[derive(Default)]
pub(super) struct Mask {
    pub text: String,
    /// For each byte of `text`, the range in the source that it stands for.
    pub places: Vec<Range<usize>>,
    /// What each `v` stands for.
    pub values: Vec<Expr>,
    /// The most brackets that are open at once.
    deepest: usize,
    /// How many `?`, `-` and `!` it has, each of which may add a level too.
    nesting_operators: usize,
}

impl Mask {
    /// No fewer than the levels that the parser will descend.
    pub fn levels(&self) -> usize {
        self.deepest + self.nesting_operators
    }

    /// Where the expression stands, if it is a list of values and nothing more. A mask is written
    /// with values and commas in turn, so their order needs no second look.
    pub fn place_of_plain_list(&self) -> Option<Range<usize>> {
        let items = self.text.strip_prefix('[')?.strip_suffix(']')?;
        if !items.bytes().all(|byte| byte == b'v' || byte == b',') {
            return None;
        }
        Some(self.places.first()?.start..self.places.last()?.end)
    }

    fn push(&mut self, text: &str, place: Range<usize>) {
        // Growing from nothing takes several steps, and few masks are longer than this.
        if self.text.is_empty() {
            self.text.reserve(32);
            self.places.reserve(32);
        }

        self.text.push_str(text);
        self.places.resize(self.text.len(), place);
    }

    fn push_value(&mut self, value: Expr, place: Range<usize>) {
        self.push("v", place);
        self.values.push(value);
    }
}

impl Cursor<'_> {
    /// Reads an expression, up to the first token that cannot go on with it.
    pub fn expression(&mut self, line_ends: LineEnds) -> Parsed<Expr> {
        let tallest_before = std::mem::take(&mut self.tallest);

        let masking = Masking {
            cursor: self,
            mask: Mask::default(),
            line_ends,
            brackets: Vec::new(),
            open_conditionals: 0,
        };
        let expr = masking.read()?;

        self.tallest = self.tallest.max(tallest_before);
        Ok(expr)
    }
}

/// Writes a mask. Values and what joins them take turns, and checking that here gives most of the
/// messages that say what is missing.
struct Masking<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    mask: Mask,
    line_ends: LineEnds,
    /// The open brackets, innermost last.
    brackets: Vec<Bracket<'a>>,
    /// How many `?` outside all brackets still wait for their `:`.
    open_conditionals: usize,
}

struct Bracket<'a> {
    /// The tokens from the bracket on.
    tokens: &'a [Token],
    closing: u8,
    is_for: bool,
}

/// What may come next.
enum Next {
    Value,
    /// An operator, a step, a separator or a closing bracket.
    Joint,
    Nothing,
}

impl Masking<'_, '_> {
    fn read(mut self) -> Parsed<Expr> {
        self.skip_line_ends()?;

        let mut next = Next::Value;
        if self.is_at_plain_value() {
            let start = self.cursor.peek().range().start;
            let (value, end) = self.cursor.value()?;

            self.skip_line_ends()?;
            if matches!(self.cursor.peek().kind, LineEnd | End | Mark(b',' | b'}' | b'=')) {
                return Ok(value);
            }
            self.mask.push_value(value, start..end);
            next = Next::Joint;
        }

        loop {
            self.skip_line_ends()?;
            next = match next {
                Next::Value => self.value()?,
                Next::Joint => self.joint()?,
                Next::Nothing => return self.cursor.lower(self.mask),
            };
        }
    }

    /// A value, or a step towards one: an opening bracket, a function's name, `-` or `!`.
    fn value(&mut self) -> Parsed<Next> {
        let token = self.cursor.peek();
        if self.is_at_plain_value() {
            let (value, end) = self.cursor.value()?;
            self.mask.push_value(value, token.range().start..end);
            return Ok(Next::Joint);
        }

        let previous = self.mask.text.bytes().next_back();
        match (token.kind, previous) {
            (Name, _) => self.call()?,
            (Mark(b'('), _) => self.open(b')')?,
            (Mark(b'['), _) => self.open_collection(b']')?,
            (Mark(b'{'), _) => self.open_collection(b'}')?,
            (Mark(b'-' | b'!'), _) => {
                self.mask.nesting_operators += 1;
                self.copy();
            }
            (Mark(b'*'), Some(b'[')) => {
                self.copy();
                return Ok(Next::Joint);
            }
            (Mark(b']' | b')' | b'}') | End, Some(b'[' | b'(' | b',')) => return self.close(),
            _ => return Err(self.cursor.expected("a value")),
        }
        Ok(Next::Value)
    }

    fn joint(&mut self) -> Parsed<Next> {
        let is_outermost = self.brackets.is_empty();
        let is_in_for = self.brackets.last().is_some_and(|bracket| bracket.is_for);

        match self.cursor.peek().kind {
            Mark(b'.') => return self.step(),
            Mark(b'[') => self.open(b']')?,
            Operator | Mark(b'+' | b'*' | b'/' | b'%' | b'<' | b'>') => self.copy(),
            // Without the space, `v-v` would be one name.
            Mark(b'-') => self.write(" -"),
            Mark(b'?') => {
                self.open_conditionals += usize::from(is_outermost);
                self.mask.nesting_operators += 1;
                self.copy();
            }
            Mark(b':') if is_outermost && self.open_conditionals > 0 => {
                self.open_conditionals -= 1;
                self.copy();
            }
            _ if is_outermost && self.open_conditionals > 0 => {
                return Err(self.cursor.expected("`:` and a second result"));
            }
            _ if is_outermost => return Ok(Next::Nothing),
            Mark(b',' | b':') | Arrow => self.copy(),
            Name if is_in_for && self.cursor.is_at("if") => self.write(" if "),
            Ellipsis => {
                self.copy();
                return Ok(Next::Joint);
            }
            _ => return self.close(),
        }
        Ok(Next::Value)
    }

    /// Whether `Cursor::value` reads what comes next, which is then no call and no `for`.
    fn is_at_plain_value(&self) -> bool {
        let kind = self.cursor.peek().kind;
        let mut after = self.cursor.tokens.iter().skip(1);

        match kind {
            Name => {
                let next = after.find(|token| token.kind != LineEnd || !self.skips_line_ends());
                !next.is_some_and(|next| matches!(next.kind, Mark(b'(') | Colons))
            }
            Mark(b'{') => {
                let first = after.find(|token| token.kind != LineEnd);
                first.is_none_or(|first| first.text(self.cursor.text) != "for")
            }
            Mark(_) | End => false,
            _ => true,
        }
    }

    /// `name(` or `provider::kind::name(`.
    fn call(&mut self) -> Parsed<()> {
        let first = self.cursor.advance();
        let mut name = first.text(self.cursor.text).to_owned();

        self.skip_line_ends()?;
        while self.cursor.take(Colons).is_some() {
            self.skip_line_ends()?;
            name += "::";
            name += self.cursor.expect(Name, "a function's name")?.text(self.cursor.text);
            self.skip_line_ends()?;
        }
        if self.cursor.peek().kind != Mark(b'(') {
            return Err(self.cursor.expected("`(`"));
        }

        let span = self.cursor.span(first.range());
        self.mask.push_value(Expr { span, kind: ExprKind::Name(name) }, first.range());
        self.open(b')')
    }

    /// `.name`, `.0` or `.*`.
    fn step(&mut self) -> Parsed<Next> {
        self.copy();
        self.skip_line_ends()?;

        let token = self.cursor.peek();
        match token.kind {
            Name => self.write("n"),
            Mark(b'*') => self.copy(),
            Number if token.text(self.cursor.text).contains('.') => {
                let error =
                    self.cursor.error(token.range(), "two indexes cannot be joined by a dot");
                return Err(error.help("write each in square brackets"));
            }
            Number => self.write("0"),
            _ => return Err(self.cursor.expected("a name after the dot")),
        }
        Ok(Next::Joint)
    }

    fn open(&mut self, closing: u8) -> Parsed<()> {
        self.cursor.enter(self.cursor.peek())?;
        self.brackets.push(Bracket { tokens: self.cursor.tokens, closing, is_for: false });
        self.mask.deepest = self.mask.deepest.max(self.brackets.len());
        self.copy();
        Ok(())
    }

    /// Opens a tuple or a `for`. Of a `for`, it also reads `for key, value in`.
    fn open_collection(&mut self, closing: u8) -> Parsed<()> {
        self.open(closing)?;
        self.skip_line_ends()?;
        if !self.cursor.is_at("for") {
            return Ok(());
        }

        if let Some(bracket) = self.brackets.last_mut() {
            bracket.is_for = true;
        }
        self.write("for ");

        let (key, value) = self.cursor.loop_names()?;
        if let Some(key) = key {
            self.mask.push("n,", key.range());
        }
        self.mask.push("n in ", value.range());
        Ok(())
    }

    /// Closes the innermost bracket, as nothing else can come here.
    fn close(&mut self) -> Parsed<Next> {
        let Some(bracket) = self.brackets.pop() else {
            return Err(self.cursor.expected("a value"));
        };

        match self.cursor.peek().kind {
            Mark(mark) if mark == bracket.closing => {
                self.cursor.leave();
                self.copy();
                Ok(Next::Joint)
            }
            Mark(b']' | b')' | b'}') | End => Err(self.cursor.unclosed_bracket(bracket.tokens)),
            _ if bracket.is_for => Err(self.cursor.expected("the next part of the `for`")),
            _ => {
                Err(self.cursor.expected(&format!("a comma or `{}`", char::from(bracket.closing))))
            }
        }
    }

    fn skips_line_ends(&self) -> bool {
        self.line_ends == LineEnds::MeanNothing || !self.brackets.is_empty()
    }

    /// Passes line ends where they mean nothing.
    fn skip_line_ends(&mut self) -> Parsed<()> {
        if self.cursor.peek().kind != LineEnd || !self.skips_line_ends() {
            return Ok(());
        }
        self.cursor.skip_line_ends();

        // No bracket can hold `name =`, so the next argument has begun.
        let opening = Opening::of(self.cursor.tokens, self.cursor.text);
        match self.brackets.last() {
            Some(bracket) if opening == Some(Opening::Argument) => {
                Err(self.cursor.unclosed_bracket(bracket.tokens))
            }
            _ => Ok(()),
        }
    }

    /// Passes a token, which stands in the mask as it is.
    fn copy(&mut self) {
        self.write(self.cursor.peek().text(self.cursor.text));
    }

    /// Passes a token, for which `text` stands in the mask.
    fn write(&mut self, text: &str) {
        self.mask.push(text, self.cursor.advance().range());
    }
}
