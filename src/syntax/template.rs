//! Strings, heredocs and template files: text with interpolations and nested directives.
//!
//! <https://github.com/hashicorp/hcl/blob/main/hclsyntax/spec.md#templates>

use std::borrow::Cow;
use std::ops::Range;

use super::cursor::{Cursor, Parsed};
use super::mask::LineEnds;
use super::text::{self, Flaw, Form, Piece};
use super::token::{Token, TokenKind, outermost};
use super::{Expr, ExprKind, Loop, Part};

const LITERAL_DIRECTIVE: &str = "write `%%{` for a literal `%{`";

/// What a sequence says.
enum Sequence {
    Value(Expr),
    If(Expr),
    For(Loop),
    Closer(Closer),
}

/// A directive that ends the parts of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Closer {
    Else,
    EndIf,
    EndFor,
}

/// The pieces of a template that are still to be read.
struct Pieces<'a> {
    rest: std::vec::IntoIter<Piece<'a>>,
    form: Form,
    /// The directive at which `parts` last stopped, if it did not reach the end.
    closer: Option<(Closer, Token)>,
}

impl<'a> Cursor<'a> {
    /// Reads the next token, a string or a heredoc, without passing it.
    pub fn string(&mut self) -> Parsed<ExprKind> {
        let token = self.peek();
        let Range { start, end } = token.range();
        let sequences = self.inner_tokens();

        if token.kind == TokenKind::Quoted {
            if sequences.is_empty() {
                return self.quoted_text(token).map(ExprKind::String);
            }
            return self.template(start + 1..end - 1, sequences, Form::Quoted);
        }

        // A heredoc's text is the lines between those of its two markers.
        let written = token.text(self.text);
        let after_line = |line_end: Option<usize>| start + line_end.map_or(0, |at| at + 1);
        let lines = after_line(written.find('\n'))..after_line(written.rfind('\n'));
        let form = if written.starts_with("<<-") { Form::Indented } else { Form::Heredoc };
        self.template(lines, sequences, form)
    }

    /// What a string without sequences stands for.
    pub fn quoted_text(&self, token: Token) -> Parsed<String> {
        let Range { start, end } = token.range();
        Ok(self.decode(start + 1..end - 1, Form::Quoted)?.into_owned())
    }

    /// `tokens` are the sequences in `range`, each followed by the tokens in it.
    pub fn template(
        &mut self,
        range: Range<usize>,
        tokens: &'a [Token],
        form: Form,
    ) -> Parsed<ExprKind> {
        if range.is_empty() {
            return Ok(ExprKind::String(String::new()));
        }

        let mut pieces = self.pieces(range, tokens);
        text::strip(self.text, &mut pieces, form);
        if form == Form::Indented {
            text::dedent(self.text, &mut pieces);
        }

        let mut pieces = Pieces { rest: pieces.into_iter(), form, closer: None };
        let parts = self.parts(&mut pieces)?;
        match pieces.closer {
            Some((_, stray)) => {
                Err(self.error(stray.range(), "this directive has no `if` or `for` to end"))
            }
            None => Ok(ExprKind::Template(parts)),
        }
    }

    /// Reads `value in` or `key, value in`, after a `for`.
    pub fn loop_names(&mut self) -> Parsed<(Option<Token>, Token)> {
        let mut key = None;
        let mut value = self.loop_name()?;
        if self.take(TokenKind::Mark(b',')).is_some() {
            key = Some(value);
            value = self.loop_name()?;
        }

        if !self.is_at("in") {
            return Err(self.expected("`in`"));
        }
        self.advance();
        Ok((key, value))
    }

    fn loop_name(&mut self) -> Parsed<Token> {
        self.skip_line_ends();
        let name = self.expect(TokenKind::Name, "a name after `for`")?;
        self.skip_line_ends();
        Ok(name)
    }

    fn pieces(&self, range: Range<usize>, tokens: &'a [Token]) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        let add_lines = |pieces: &mut Vec<Piece>, text: Range<usize>| {
            let mut start = text.start;
            for at in memchr::memchr_iter(b'\n', &self.text.as_bytes()[text.clone()]) {
                pieces.push(Piece::Text(start..text.start + at + 1));
                start = text.start + at + 1;
            }
            if start < text.end {
                pieces.push(Piece::Text(start..text.end));
            }
        };

        let mut start = range.start;
        for (index, sequence) in outermost(tokens) {
            add_lines(&mut pieces, start..sequence.range().start);
            pieces.push(Piece::Sequence(sequence, &tokens[index + 1..][..sequence.inner as usize]));
            start = sequence.range().end;
        }
        add_lines(&mut pieces, start..range.end);
        pieces
    }

    /// Reads parts up to the end of the template, or through a closer.
    fn parts(&mut self, pieces: &mut Pieces<'a>) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        pieces.closer = None;

        while let Some(piece) = pieces.rest.next() {
            let (token, inner) = match piece {
                Piece::Sequence(token, inner) => (token, inner),
                Piece::Text(range) => {
                    self.add_text(&mut parts, range, pieces.form)?;
                    continue;
                }
            };

            self.enter(token)?;
            match self.sequence(token, inner)? {
                Sequence::Value(value) => parts.push(Part::Value(value)),
                Sequence::If(condition) => {
                    let then = self.parts(pieces)?;
                    let mut otherwise = Vec::new();
                    if matches!(pieces.closer, Some((Closer::Else, _))) {
                        otherwise = self.parts(pieces)?;
                    }
                    self.take_closer(pieces, token, Closer::EndIf)?;
                    parts.push(Part::If(condition, then, otherwise));
                }
                Sequence::For(head) => {
                    let body = self.parts(pieces)?;
                    self.take_closer(pieces, token, Closer::EndFor)?;
                    parts.push(Part::For(Box::new(head), body));
                }
                Sequence::Closer(closer) => pieces.closer = Some((closer, token)),
            }
            self.leave();

            if pieces.closer.is_some() {
                break;
            }
        }
        Ok(parts)
    }

    fn take_closer(&self, pieces: &mut Pieces, opener: Token, wanted: Closer) -> Parsed<()> {
        if pieces.closer.take().is_some_and(|(closer, _)| closer == wanted) {
            return Ok(());
        }
        let word = if wanted == Closer::EndIf { "endif" } else { "endfor" };
        Err(self.error(opener.range(), format!("this directive has no `%{{ {word} }}`")))
    }

    /// Joins the text to the one before it where both stand in the file as they read, so that each
    /// offset in a part still maps to one in its span.
    fn add_text(&self, parts: &mut Vec<Part>, range: Range<usize>, form: Form) -> Parsed<()> {
        let text = self.decode(range.clone(), form)?;
        let span = self.span(range);

        if let Some(Part::Text(earlier, earlier_span)) = parts.last_mut()
            && earlier_span.end == span.start
            && earlier_span.range().len() == earlier.len()
            && span.range().len() == text.len()
        {
            earlier.push_str(&text);
            earlier_span.end = span.end;
        } else {
            parts.push(Part::Text(text.into_owned(), span));
        }
        Ok(())
    }

    fn decode(&self, range: Range<usize>, form: Form) -> Parsed<Cow<'a, str>> {
        let byte = |at: usize| range.start + at..range.start + at + 1;

        text::decode(&self.text[range.clone()], form).map_err(|flaw| match flaw {
            Flaw::Escape(at) => self
                .error(byte(at), "this backslash starts no valid escape")
                .help(r"write `\\` for a backslash"),
            Flaw::CarriageReturn(at) => self
                .error(byte(at), "a string cannot hold a carriage return without a line feed")
                .help(r#"remove it, or write `\r` in double quotes"#),
        })
    }

    /// `inner` are the tokens between the braces of `token`.
    fn sequence(&mut self, token: Token, inner: &'a [Token]) -> Parsed<Sequence> {
        let is_directive = token.text(self.text).starts_with('%');

        self.aside(inner, token.range().end - 1, |cursor| {
            let sequence = if is_directive {
                cursor.directive()?
            } else {
                Sequence::Value(cursor.expression(LineEnds::MeanNothing)?)
            };

            cursor.skip_line_ends();
            if cursor.peek().kind != TokenKind::End {
                let literal_value =
                    "if this is meant for the shell, write `$${` for a literal `${`";
                let help = if is_directive { LITERAL_DIRECTIVE } else { literal_value };
                return Err(cursor.expected("`}`").help(help));
            }
            Ok(sequence)
        })
    }

    fn directive(&mut self) -> Parsed<Sequence> {
        self.skip_line_ends();
        let keyword = self.peek().text(self.text);
        if !matches!(keyword, "if" | "else" | "endif" | "for" | "endfor") {
            let error = self.expected("`if`, `else`, `endif`, `for` or `endfor`");
            return Err(error.help(LITERAL_DIRECTIVE));
        }

        self.advance();
        Ok(match keyword {
            "if" => Sequence::If(self.expression(LineEnds::MeanNothing)?),
            "else" => Sequence::Closer(Closer::Else),
            "endif" => Sequence::Closer(Closer::EndIf),
            "endfor" => Sequence::Closer(Closer::EndFor),
            _ => {
                let (key, value) = self.loop_names()?;
                Sequence::For(Loop {
                    key_name: key.map(|key| key.text(self.text).into()),
                    value_name: value.text(self.text).into(),
                    collection: self.expression(LineEnds::MeanNothing)?,
                })
            }
        })
    }
}
