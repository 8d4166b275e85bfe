//! Strings that know where their stretches were written, and where stretches are missing.

use std::ops::Range;
use std::rc::Rc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Kind, Unknown, Value};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Text {
    /// The known stretches, joined.
    pub string: String,
    /// In order. A string that was written whole has none, only its value's origin.
    pub marks: Vec<Mark>,
    /// The offsets in `string` at which unknown text stands, in order.
    pub holes: Vec<usize>,
    /// In order.
    pub encoded: Vec<Encoded>,
    unknown: Option<Rc<Unknown>>,
    /// A secret was put into it, as a stretch without a mark.
    pub has_secret: bool,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub range: Range<usize>,
    pub span: Span,
    /// It was put in from another expression, and is not the template's own text.
    pub is_inserted: bool,
}

/// A stretch that is another text as Base64, which is how modules carry their callers' scripts.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// It is empty, and stands at a hole, if the other text is known only in part.
    pub range: Range<usize>,
    pub plain: Rc<Value>,
}

impl Encoded {
    fn moved_to(&self, start: usize) -> Self {
        Self { range: start..start + self.range.len(), plain: self.plain.clone() }
    }
}

impl Value {
    /// Notes that this value is `plain` as Base64.
    pub fn encoding(self, plain: &Value) -> Self {
        let (Kind::String(inner) | Kind::Partial(inner, _)) = &plain.kind else { return self };
        if inner.string.is_empty() {
            return self;
        }

        let mut text = Text::plain(self.as_str().unwrap_or_default().into());
        text.encoded.push(Encoded { range: 0..text.string.len(), plain: Rc::new(plain.clone()) });
        if let Some(unknown) = self.as_unknown() {
            text.push_hole(unknown);
        }
        self.becomes(text)
    }
}

impl Text {
    pub fn plain(string: String) -> Self {
        Self { string, ..Self::default() }
    }

    pub fn size(&self) -> usize {
        self.string.len()
            + self.marks.len() * size_of::<Mark>()
            + self.holes.len() * size_of::<usize>()
            + self.encoded.len() * size_of::<Encoded>()
    }

    /// The text before the first hole.
    pub fn known_prefix(&self) -> &str {
        &self.string[..self.holes.first().copied().unwrap_or(self.string.len())]
    }

    /// A stretch that has all the holes, with the marks in it.
    pub fn slice(&self, kept: Range<usize>) -> Text {
        let clip = |mark: &Mark| {
            let (start, end) = (mark.range.start.max(kept.start), mark.range.end.min(kept.end));
            let is_verbatim = mark.range.len() == mark.span.range().len();
            let in_source = |at: usize| mark.span.start as usize + at - mark.range.start;
            (start < end).then(|| Mark {
                range: start - kept.start..end - kept.start,
                span: if is_verbatim {
                    Span::new(mark.span.file, in_source(start)..in_source(end))
                } else {
                    mark.span
                },
                is_inserted: mark.is_inserted,
            })
        };
        let is_kept = |it: &&Encoded| kept.start <= it.range.start && it.range.end <= kept.end;
        let encoded = self.encoded.iter().filter(is_kept);
        Text {
            encoded: encoded.map(|it| it.moved_to(it.range.start - kept.start)).collect(),
            string: self.string[kept.clone()].into(),
            marks: self.marks.iter().filter_map(clip).collect(),
            holes: self.holes.iter().map(|hole| hole - kept.start).collect(),
            unknown: self.unknown.clone(),
            has_secret: self.has_secret,
        }
    }

    /// Where it is written, if it is one stretch of source byte for byte.
    pub fn sole_mark(&self) -> Option<Span> {
        match &self.marks[..] {
            [only]
                if only.range == (0..self.string.len())
                    && only.span.range().len() == self.string.len()
                    && !only.is_inserted =>
            {
                Some(only.span)
            }
            _ => None,
        }
    }

    /// The file, if this is its text from the first byte on.
    pub fn as_file(&self) -> Option<Span> {
        self.sole_mark().filter(|span| span.start == 0)
    }

    pub fn push_written(&mut self, text: &str, span: Span) {
        self.push_marked(text, Some(span), false);
    }

    pub fn push_hole(&mut self, unknown: &Rc<Unknown>) {
        self.holes.push(self.string.len());
        self.unknown = Unknown::weaker(self.unknown.take(), Some(unknown.clone()));
    }

    /// Appends a value as a string. Returns false if it converts to none.
    pub fn push(&mut self, value: &Value) -> bool {
        self.has_secret |= value.is_secret;
        if let Kind::String(text) | Kind::Partial(text, _) = &value.kind {
            let shift = self.string.len();
            self.encoded.extend(text.encoded.iter().map(|it| it.moved_to(it.range.start + shift)));
        }
        match &value.kind {
            Kind::String(text) if text.marks.is_empty() || value.is_secret => {
                self.push_marked(&text.string, value.origin, true)
            }
            Kind::String(text) | Kind::Partial(text, _) => {
                let shift = self.string.len();
                let shifted = |mark: &Mark| Mark {
                    range: mark.range.start + shift..mark.range.end + shift,
                    ..mark.clone()
                };
                self.marks.extend(text.marks.iter().map(shifted));
                self.holes.extend(text.holes.iter().map(|hole| hole + shift));
                self.unknown = Unknown::weaker(self.unknown.take(), text.unknown.clone());
                self.string.push_str(&text.string);
            }
            Kind::Unknown(unknown) => self.push_hole(unknown),
            _ => match value.to_text() {
                Some(text) => self.push_marked(&text, value.origin, true),
                None => return false,
            },
        }
        true
    }

    pub fn mark_secret(&mut self, is_secret: bool) {
        self.has_secret |= is_secret;
    }

    pub fn push_marked(&mut self, text: &str, span: Option<Span>, is_inserted: bool) {
        let start = self.string.len();
        self.string.push_str(text);
        let mark = span.filter(|_| !text.is_empty()).map(|span| Mark {
            range: start..self.string.len(),
            span,
            is_inserted,
        });
        self.marks.extend(mark);
    }
}

impl From<Text> for Value {
    fn from(mut text: Text) -> Self {
        let has_secret = text.has_secret;
        let kind = match &text.unknown {
            Some(unknown) => {
                let whole = Rc::new(unknown.derived());
                Kind::Partial(Rc::new(text), whole)
            }
            // Terraform keeps every string in composed form.
            None if !text.string.is_ascii() && !is_nfc(&text.string) => {
                text = Text::plain(text.string.nfc().collect());
                Kind::String(Rc::new(text))
            }
            None => Kind::String(Rc::new(text)),
        };
        Value::from(kind).secret_if(has_secret)
    }
}
