//! Turns a template's pieces into parts: escapes, `~`, heredoc indentation and nested directives.

use super::{Form, Piece, PieceKind, Template, escape};
use crate::limits;
use crate::syntax::lower::Lowering;
use crate::syntax::problem::Problem;
use crate::syntax::{Expr, ExprKind, Loop, Part};

type Range = std::ops::Range<usize>;

impl Template {
    /// `exprs` are the template's expressions, in order.
    pub fn lower(&self, lowering: &Lowering, exprs: Vec<Expr>) -> Result<ExprKind, Problem> {
        match &self.pieces[..] {
            [] => return Ok(ExprKind::String(String::new())),
            [only] if only.kind == PieceKind::Text && self.form == Form::Quoted => {
                return Ok(ExprKind::String(self.decode(&lowering.text[only.range.clone()])));
            }
            _ => {}
        }
        let mut ranges = self.stripped(lowering.text);
        if self.form == Form::Indented {
            self.dedent(lowering.text, &mut ranges);
        }
        let text = |range: Range| {
            Part::Text(self.decode(&lowering.text[range.clone()]), (lowering.locate)(range))
        };
        let mut nesting = Nesting {
            pieces: self.pieces.iter().zip(ranges),
            exprs: exprs.into_iter(),
            text: &text,
        };
        match nesting.parts(0)? {
            (_, Some(stray)) => {
                Err(Problem::new(stray.range.clone(), "this directive has no `if` or `for` to end"))
            }
            (parts, None) => Ok(ExprKind::Template(parts)),
        }
    }

    /// Each piece's range, less the white space that a neighbour's `~` takes.
    fn stripped(&self, source: &str) -> Vec<Range> {
        let strip = |(index, piece): (usize, &Piece)| {
            let mut range = piece.range.clone();
            if index > 0 && self.pieces[index - 1].strips.1 {
                range.start = range.end - self.trim_start(&source[range.clone()]).len();
            }
            if self.pieces.get(index + 1).is_some_and(|next| next.strips.0) {
                range.end = range.start + self.trim_end(&source[range.clone()]).len();
            }
            range
        };
        self.pieces.iter().enumerate().map(strip).collect()
    }

    fn trim_start<'a>(&self, text: &'a str) -> &'a str {
        let mut text = text.trim_start();
        while let Some(length) = self.escaped_space(text) {
            text = text[length..].trim_start();
        }
        text
    }

    fn trim_end<'a>(&self, text: &'a str) -> &'a str {
        let mut text = text.trim_end();
        while let Some(at) =
            text.rfind('\\').filter(|&at| self.escaped_space(&text[at..]) == Some(text.len() - at))
        {
            if text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
                break;
            }
            text = text[..at].trim_end();
        }
        text
    }

    /// The length of the escape that starts `text`, if it stands for white space.
    fn escaped_space(&self, text: &str) -> Option<usize> {
        let (character, length) =
            escape(text.strip_prefix('\\').filter(|_| self.form == Form::Quoted)?)?;
        character.is_whitespace().then_some(1 + length)
    }

    /// Removes the indentation that all lines share. As in Terraform, this comes after stripping, blank lines keep
    /// theirs, and a line that starts with a directive has none.
    fn dedent(&self, source: &str, ranges: &mut [Range]) {
        let (mut shared, mut starts_line, mut indented) = (usize::MAX, true, Vec::new());
        for (piece, range) in self.pieces.iter().zip(ranges) {
            let text = if piece.kind == PieceKind::Text { &source[range.clone()] } else { "" };
            let is_blank = text.ends_with('\n') && text.trim_start().is_empty();
            if starts_line && !is_blank {
                shared = shared.min(text.chars().take_while(|c| c.is_whitespace()).count());
                indented.push((text, range));
            }
            starts_line = text.ends_with('\n');
        }
        for (text, range) in indented {
            range.start += text.chars().take(shared).map(char::len_utf8).sum::<usize>();
        }
    }

    fn decode(&self, mut raw: &str) -> String {
        let mut text = String::with_capacity(raw.len());
        while let Some(at) = raw.bytes().position(|byte| matches!(byte, b'\\' | b'$' | b'%')) {
            text.push_str(&raw[..at]);
            let (character, length) = match raw.as_bytes()[at..] {
                [b'\\', ..] if self.form == Form::Quoted => {
                    escape(&raw[at + 1..]).unwrap_or(('\\', 0))
                }
                [b'$', b'$', b'{', ..] => ('$', 1),
                [b'%', b'%', b'{', ..] => ('%', 1),
                _ => (char::from(raw.as_bytes()[at]), 0),
            };
            text.push(character);
            raw = &raw[at + 1 + length..];
        }
        text + raw
    }
}

struct Nesting<'a, Pieces> {
    pieces: Pieces,
    exprs: std::vec::IntoIter<Expr>,
    text: &'a dyn Fn(Range) -> Part,
}

impl<'a, Pieces: Iterator<Item = (&'a Piece, Range)>> Nesting<'a, Pieces> {
    /// Parts up to the end, or up to the directive that ends them, which is returned too.
    fn parts(&mut self, depth: usize) -> Result<(Vec<Part>, Option<&'a Piece>), Problem> {
        let mut parts = Vec::new();
        while let Some((piece, range)) = self.pieces.next() {
            if depth > limits::NESTING {
                return Err(Problem::too_deep(piece.range.start));
            }
            let unclosed = |end: &str| {
                Problem::new(piece.range.clone(), format!("this directive has no `%{{ {end} }}`"))
            };
            let is = |end: Option<&Piece>, kind: PieceKind| end.is_some_and(|end| end.kind == kind);
            parts.push(match &piece.kind {
                PieceKind::Text => (self.text)(range),
                PieceKind::Value => Part::Value(self.expr(piece)?),
                PieceKind::If => {
                    let condition = self.expr(piece)?;
                    let (then, end) = self.parts(depth + 1)?;
                    let (otherwise, end) = if is(end, PieceKind::Else) {
                        self.parts(depth + 1)?
                    } else {
                        (Vec::new(), end)
                    };
                    if !is(end, PieceKind::EndIf) {
                        return Err(unclosed("endif"));
                    }
                    Part::If(condition, then, otherwise)
                }
                PieceKind::For(key, value) => {
                    let head = Loop {
                        key_name: key.clone(),
                        value_name: value.clone(),
                        collection: self.expr(piece)?,
                    };
                    let (body, end) = self.parts(depth + 1)?;
                    if !is(end, PieceKind::EndFor) {
                        return Err(unclosed("endfor"));
                    }
                    Part::For(Box::new(head), body)
                }
                PieceKind::Else | PieceKind::EndIf | PieceKind::EndFor => {
                    return Ok((parts, Some(piece)));
                }
            });
        }
        Ok((parts, None))
    }

    fn expr(&mut self, piece: &Piece) -> Result<Expr, Problem> {
        self.exprs
            .next()
            .ok_or_else(|| Problem::new(piece.range.clone(), "expected a value between the braces"))
    }
}
