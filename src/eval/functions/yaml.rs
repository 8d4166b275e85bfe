//! YAML, with the scalar types that Terraform gives it.

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::encoding::source_file;
use super::{Arguments, Returned, Stop};
use crate::eval::value::Fields;
use crate::eval::{Number, Unknown, Value};
use crate::limits;
use crate::source::{SourceFile, Span};

pub(super) fn yamldecode(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    arguments.charge(text.len() / 4)?;
    let file =
        source_file(&arguments[0]).map(|span| arguments.evaluator.context.sources().get(span.file));
    // The parser is not Terraform's, so its refusal proves nothing.
    let mut decoder = Decoder::new(&text, file.as_deref(), true);
    let value = decoder.document().map_err(|reason| {
        Stop::Unknown(Unknown::because(format!("orderlint cannot read the YAML: {reason}")))
    });
    arguments.reserve(decoder.size)?;
    value
}

/// A map of names to text, as Coder's variables file is.
pub fn decode_yaml(text: &str) -> Result<Vec<(String, String)>, String> {
    let value = Decoder::new(text, None, false).document()?;
    let fields = value.as_fields().ok_or("expected a map of variable names to values")?;
    let text = |(name, value): (&String, &Value)| {
        (name.clone(), value.to_text().unwrap_or_else(|| super::encoding::to_json(value)))
    };
    Ok(fields.iter().map(text).collect())
}

struct Decoder<'a> {
    parser: Parser<std::str::Chars<'a>>,
    file: Option<&'a SourceFile>,
    /// Whether plain scalars become numbers, bools and nulls.
    is_typed: bool,
    anchors: FxHashMap<usize, Value>,
    /// Of the largest value so far, which aliases can make huge.
    size: usize,
}

impl<'a> Decoder<'a> {
    fn new(text: &'a str, file: Option<&'a SourceFile>, is_typed: bool) -> Self {
        let parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
        Self { parser, file, is_typed, anchors: FxHashMap::default(), size: 0 }
    }

    fn next(&mut self) -> Result<(Event, Marker), String> {
        self.parser
            .next_token()
            .map_err(|error| format!("it is not valid on line {}", error.marker().line()))
    }

    fn document(&mut self) -> Result<Value, String> {
        let mut document = None;
        loop {
            match self.next()?.0 {
                Event::DocumentStart if document.is_some() => {
                    return Err("it has several documents".into());
                }
                Event::DocumentStart => document = self.node(0)?,
                Event::StreamEnd => return document.ok_or_else(|| "it is empty".into()),
                _ => {}
            }
        }
    }

    /// `None` at the end of a sequence or mapping.
    fn node(&mut self, depth: usize) -> Result<Option<Value>, String> {
        let (event, marker) = self.next()?;
        let (value, anchor) = match event {
            _ if depth > limits::NESTING => return Err("it is nested too deeply".into()),
            Event::Alias(anchor) => {
                (self.anchors.get(&anchor).cloned().ok_or("an alias refers to itself")?, 0)
            }
            Event::Scalar(.., Some(tag)) if self.is_typed && tag.handle == "!" => {
                return Err("it has a tag of its own".into());
            }
            Event::Scalar(text, style, anchor, tag) => {
                let is_plain = style == TScalarStyle::Plain
                    && self.is_typed
                    && tag.is_none_or(|tag| tag.suffix != "str");
                let origin = self.locate(&text, marker);
                (
                    Value { origin, ..if is_plain { plain_scalar(text) } else { text.into() } },
                    anchor,
                )
            }
            Event::SequenceStart(anchor, _) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose())
                    .collect::<Result<_, _>>()?;
                (Value::tuple(items), anchor)
            }
            Event::MappingStart(anchor, _) => (Value::object(self.fields(depth + 1)?), anchor),
            _ => return Ok(None),
        };
        self.size = self.size.max(value.size());
        if self.size > limits::VALUE_SIZE || value.summary().depth > limits::VALUE_DEPTH {
            return Err("it is too large".into());
        }
        if anchor > 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }

    fn fields(&mut self, depth: usize) -> Result<Fields, String> {
        let (mut fields, mut merged) = (Fields::new(), 0_usize);
        while let Some(key) = self.node(depth)? {
            let (key, value) = (
                key.to_text().ok_or("a key is not a string")?,
                self.node(depth)?.unwrap_or_else(Value::null),
            );
            match value.as_fields() {
                Some(base) if key == "<<" => {
                    merged += value.size();
                    self.size = self.size.saturating_add(merged);
                    fields.extend(base.clone());
                }
                None if key == "<<" => return Err("it merges a list of maps".into()),
                _ => drop(fields.insert(key, value)),
            }
        }
        Ok(fields)
    }

    /// Where a scalar stands, if it is written there as it reads.
    fn locate(&self, text: &str, marker: Marker) -> Option<Span> {
        let file = self.file?;
        let start = file.line_range(marker.line()).start + marker.col();
        let quote = usize::from(file.text.get(start..)?.starts_with(['"', '\'']));
        let end = start + text.len() + 2 * quote;
        (file.text.get(start + quote..)?.starts_with(text) && file.text.is_char_boundary(end))
            .then(|| file.span(start..end))
    }
}

fn plain_scalar(text: String) -> Value {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let is_date = matches!(
        text.as_bytes(),
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', b'0'..=b'9', ..]
    );
    let has_base = matches!(digits.as_bytes(), [b'0', b'0'..=b'9' | b'x' | b'o' | b'b', ..]);
    let has_separator = digits.contains('_') && Number::is_numeric(&digits.replace('_', ""));
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ if is_date
            || has_base
            || has_separator
            || matches!(digits.to_lowercase().as_str(), ".inf" | ".nan") =>
        {
            Unknown::because("orderlint does not evaluate YAML's dates and rarer number forms")
                .into()
        }
        _ => Number::parse(&text).map_or_else(|| text.into(), Value::from),
    }
}
