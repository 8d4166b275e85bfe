//! Finds the pieces of a template, and masks it as a tuple of its expressions.

use super::{Form, Piece, PieceKind, Template, escape};
use crate::syntax::mask::{Group, Masker, hide};
use crate::syntax::problem::Problem;

impl Masker<'_> {
    /// A block's label is left for the parser to read.
    pub fn quoted(&mut self, is_label: bool) -> Result<(), Problem> {
        let opening = self.at;
        self.at += 1;
        let mut pieces = Vec::new();
        self.line(&mut pieces, self.source.len(), true)?;
        if !self.rest().starts_with(b"\"") {
            let help = "add the closing quote; for text of several lines, use a heredoc";
            return Err(Problem::new(
                opening..opening + 1,
                "this string is not closed on its line",
            )
            .help(help));
        }
        self.at += 1;
        if !is_label {
            self.finish(opening, Form::Quoted, pieces);
        }
        Ok(())
    }

    pub fn heredoc(&mut self) -> Result<(), Problem> {
        let opening = self.at;
        let form = if self.rest().starts_with(b"<<-") { Form::Indented } else { Form::Verbatim };
        self.blank(if form == Form::Indented { 3 } else { 2 });
        let marker = self.name();
        self.blank(marker.len());
        let header = opening..self.at;
        match self.rest() {
            _ if marker.is_empty() => return Err(self.expected("a heredoc's marker")),
            [b'\n', ..] => self.blank(1),
            [b'\r', b'\n', ..] => self.blank(2),
            _ => return Err(Problem::new(header, "a heredoc's marker must end its line")),
        }
        let mut pieces = Vec::new();
        while let Some(line) = self.source[self.at..].lines().next() {
            if line.trim() == marker {
                let (closing, end) = (self.at + line.trim_end().len(), self.at + line.len());
                self.blank(line.len());
                self.at = closing;
                self.finish(opening, form, pieces);
                self.at = end;
                return Ok(());
            }
            self.line(&mut pieces, self.source.len(), false)?;
        }
        Err(Problem::new(header, "this heredoc is never closed")
            .help("end it with a line that has only its marker"))
    }

    pub fn bare_template(&mut self) -> Result<(), Problem> {
        let end = self.source.len() - 1;
        self.at = 1;
        let mut pieces = Vec::new();
        while self.at < end {
            self.line(&mut pieces, end, false)?;
        }
        self.at = self.source.len();
        self.finish(0, Form::Verbatim, pieces);
        Ok(())
    }

    fn finish(&mut self, opening: usize, form: Form, pieces: Vec<Piece>) {
        let is_text = |piece: &Piece| piece.kind == PieceKind::Text;
        for lines in
            pieces.chunk_by(|a, b| is_text(a) && is_text(b)).filter(|lines| is_text(&lines[0]))
        {
            hide(&mut self.copy[lines[0].range.start..lines[lines.len() - 1].range.end]);
        }
        (self.copy[opening], self.copy[self.at - 1]) = (b'[', b']');
        self.templates.insert(opening, Template { form, pieces });
    }

    /// Scans one line of text: up to its closing quote, or through its line break.
    fn line(
        &mut self,
        pieces: &mut Vec<Piece>,
        end: usize,
        is_quoted: bool,
    ) -> Result<(), Problem> {
        let text = |range: std::ops::Range<usize>| {
            (!range.is_empty()).then_some(Piece {
                range,
                kind: PieceKind::Text,
                strips: (false, false),
            })
        };
        let mut start = self.at;
        while self.at < end {
            match self.rest() {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.at += 3,
                [b'$' | b'%', b'{', ..] => {
                    pieces.extend(text(start..self.at));
                    pieces.push(self.sequence()?);
                    start = self.at;
                }
                [b'"' | b'\n', ..] if is_quoted => break,
                [b'\\', ..] if is_quoted => match escape(&self.source[self.at + 1..]) {
                    Some((_, length)) => self.at += 1 + length,
                    None => {
                        let problem = Problem::new(
                            self.at..self.at + 1,
                            "this backslash starts no valid escape",
                        );
                        return Err(problem.help(r"write `\\` for a backslash"));
                    }
                },
                [b'\n', ..] => {
                    self.at += 1;
                    break;
                }
                rest => {
                    let is_plain = |byte: &&u8| !matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n');
                    self.at = end.min(self.at + rest.iter().take_while(is_plain).count().max(1));
                }
            }
        }
        pieces.extend(text(start..self.at));
        Ok(())
    }

    /// Scans `${...}` or `%{...}`.
    fn sequence(&mut self) -> Result<Piece, Problem> {
        let opening = self.at;
        let is_directive = self.rest().starts_with(b"%");
        self.blank(2);
        let strips_before = self.take(b'~');
        let kind = if is_directive { self.directive()? } else { PieceKind::Value };
        let has_expression = matches!(kind, PieceKind::Value | PieceKind::If | PieceKind::For(..));
        if has_expression {
            self.group(Group::Sequence, opening)?;
        }
        let strips_after = self.take(b'~');
        if !self.take(b'}') {
            return Err(self.expected("`}`"));
        }
        if has_expression {
            self.copy[self.at - 1] = b',';
        }
        Ok(Piece { range: opening..self.at, kind, strips: (strips_before, strips_after) })
    }

    fn directive(&mut self) -> Result<PieceKind, Problem> {
        self.skip_space(true)?;
        let wrong = self
            .expected("`if`, `else`, `endif`, `for` or `endfor`")
            .help("write `%%{` for a literal `%{`");
        Ok(match self.word()?.as_str() {
            "if" => PieceKind::If,
            "else" => PieceKind::Else,
            "endif" => PieceKind::EndIf,
            "endfor" => PieceKind::EndFor,
            "for" => {
                let first = self.word()?;
                let (key, value) =
                    if self.take(b',') { (Some(first), self.word()?) } else { (None, first) };
                if self.name() != "in" {
                    return Err(self.expected("`in`"));
                }
                self.word()?;
                PieceKind::For(key, value)
            }
            _ => return Err(wrong),
        })
    }

    fn word(&mut self) -> Result<String, Problem> {
        self.skip_space(true)?;
        let word = self.name();
        self.blank(word.len());
        self.skip_space(true)?;
        Ok(word.to_owned())
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_there = self.rest().first() == Some(&byte);
        self.blank(usize::from(is_there));
        is_there
    }
}
