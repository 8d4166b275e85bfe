//! Arguments and blocks.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, Parsed};
use super::mask::LineEnds;
use super::token::TokenKind::{End, LineEnd, Mark, Name, Quoted};
use super::{Attribute, Block, Body, SyntaxError};

impl Cursor<'_> {
    /// Reads all the tokens that are left.
    pub fn file(&mut self) -> Parsed<Body> {
        let body = self.body()?;
        if self.peek().kind != End {
            let error = self.error(self.peek().range(), "this bracket closes nothing");
            return Err(error.help("remove it, or add the opening bracket that is missing"));
        }
        Ok(body)
    }

    /// Reads an argument or a block, through the end of its line.
    pub fn item(&mut self, body: &mut Body) -> Parsed<()> {
        if matches!(self.tokens, [_, second, ..] if second.kind == Mark(b'=')) {
            body.attributes.push(self.attribute()?);
        } else {
            body.blocks.push(self.block()?);
        }

        if matches!(self.peek().kind, LineEnd | End) {
            return Ok(());
        }
        let error = self.expected("the end of the line");
        Err(match self.peek().kind {
            Mark(b',' | b';') => {
                error.help("each argument has a line of its own, with no separator")
            }
            _ => error,
        })
    }

    /// Reads a block's kind and labels. The block has no body yet.
    pub fn header(&mut self) -> Parsed<Block> {
        let kind = self.expect(Name, "an argument or a block")?;

        let mut labels = Vec::new();
        let mut last = kind;
        while matches!(self.peek().kind, Name | Quoted) {
            last = self.peek();
            labels.push(self.label()?);
        }

        let header = self.span_of(kind, last);
        let kind = kind.text(self.text).into();
        Ok(Block { kind, labels, header, span: header, body: Body::default() })
    }

    /// Reads items up to a closing bracket or the last token.
    fn body(&mut self) -> Parsed<Body> {
        let mut body = Body::default();
        loop {
            self.skip_line_ends();
            if matches!(self.peek().kind, End | Mark(b'}' | b']' | b')')) {
                break;
            }
            self.item(&mut body)?;
        }

        match first_repeated(&body.attributes) {
            Some(again) => Err(SyntaxError::set_twice(&again.name, again.name_span)),
            None => Ok(body),
        }
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let name = self.expect(Name, "an argument or a block")?;
        self.expect(Mark(b'='), "`=`")?;

        Ok(Attribute {
            name: name.text(self.text).into(),
            name_span: self.span(name.range()),
            value: self.expression(LineEnds::EndIt)?,
        })
    }

    fn block(&mut self) -> Parsed<Block> {
        let mut block = self.header()?;
        let from_brace = self.tokens;
        let wanted = if block.labels.is_empty() { "`=` or `{`" } else { "`{`" };
        let opening =
            self.expect(Mark(b'{'), wanted).map_err(|error| match block.labels.len() {
                1 if error.help.is_none() => {
                    error.help("if this is an argument, its `=` is missing")
                }
                _ => error,
            })?;

        self.enter(opening)?;
        let is_one_line = self.peek().kind == Name;
        if is_one_line {
            block.body.attributes.push(self.attribute()?);
        } else if matches!(self.peek().kind, LineEnd | End | Mark(b'}')) {
            block.body = self.body()?;
        } else {
            return Err(self.expected("an argument or a block"));
        }
        self.leave();

        match self.peek().kind {
            Mark(b'}') => {
                let closing = self.advance();
                block.span = block.span.to(self.span(closing.range()));
                Ok(block)
            }
            End => Err(self.unclosed_bracket(from_brace)),
            _ if is_one_line => Err(self.expected("`}`").help(
                "a block on one line holds one argument; for more, start a new line after its `{`",
            )),
            _ => Err(self.error(self.peek().range(), "this bracket closes nothing")),
        }
    }

    fn label(&mut self) -> Parsed<String> {
        if let Some(sequence) = self.inner_tokens().first() {
            return Err(self.error(sequence.range(), "a block's label must be plain text"));
        }

        let label = self.advance();
        if label.kind == Name {
            return Ok(label.text(self.text).into());
        }
        self.quoted_text(label)
    }
}

/// The first attribute that has the name of an earlier one.
fn first_repeated(attributes: &[Attribute]) -> Option<&Attribute> {
    // Most bodies are so short that a set would cost more than it saves.
    if attributes.len() <= 16 {
        let is_repeated = |(index, later): &(usize, &Attribute)| {
            attributes[..*index].iter().any(|earlier| earlier.name == later.name)
        };
        return attributes.iter().enumerate().find(is_repeated).map(|(_, later)| later);
    }

    let mut names = FxHashSet::default();
    attributes.iter().find(|attribute| !names.insert(&attribute.name))
}
