//! Strict JSON with spans, and its strings read as HCL.
//!
//! <https://developer.hashicorp.com/terraform/language/syntax/json>

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::{
    Expr, ExprKind, Placement, SyntaxError, parse_expression, parse_template, require_utf8,
    with_stack,
};
use crate::limits;
use crate::source::{SourceFile, Span};

#[derive(Debug)]
pub struct Json {
    pub span: Span,
    pub kind: JsonKind,
}

#[derive(Debug)]
pub enum JsonKind {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    Array(Vec<Json>),
    /// Keys are strings, in order, and may repeat.
    Object(Vec<(Json, Json)>),
}

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse_json(file: &SourceFile) -> Result<Json, SyntaxError> {
    require_utf8(file)?;
    Json::parse(&file.text, Placement::Exact(file.span(0..0)))
}

impl Json {
    pub fn parse(text: &str, placement: Placement) -> Result<Json, SyntaxError> {
        let locate = |range: Range<usize>| {
            placement
                .span(text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end))
        };
        if let Some(at) =
            memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).nth(limits::TOKENS)
        {
            return Err(SyntaxError::too_long(locate(at..at)));
        }

        let whole = without_lone_surrogates(text);
        let parsed =
            with_stack(|| jsonc_parser::parse_to_ast(&whole, &CollectOptions::default(), &STRICT));
        let parsed = parsed.map_err(|error| {
            let start = error.range().start;
            let said = error.kind().to_string().to_lowercase();
            if said.contains("nesting") {
                return SyntaxError::too_deep(locate(start..start + 1));
            }
            SyntaxError::new(
                locate(start..error.range().end),
                format!("this is not valid JSON: {said}"),
            )
        })?;

        match parsed.value {
            Some(value) => lower(value, &locate, 0),
            None => Err(SyntaxError::new(locate(0..0), "expected JSON, found nothing")),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            JsonKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// As a constant: strings mean themselves.
    pub fn to_constant(&self) -> Expr {
        self.to_expr(&|json, text| Expr { span: json.span, kind: ExprKind::String(text.into()) })
    }

    /// As Terraform reads an argument: strings are templates.
    pub fn to_template(&self) -> Expr {
        self.to_expr(&|json, text| {
            let is_plain = !text.contains("${") && !text.contains("%{");
            let kind = if is_plain {
                ExprKind::String(text.into())
            } else {
                json.embedded(text, parse_template).kind
            };
            Expr { span: json.span, kind }
        })
    }

    /// As Terraform reads a type or `depends_on`: strings are expressions.
    pub fn to_code(&self) -> Expr {
        self.to_expr(&|json, text| json.embedded(text, parse_expression))
    }

    fn embedded(
        &self,
        text: &str,
        parse: fn(&str, Placement) -> Result<Expr, SyntaxError>,
    ) -> Expr {
        let has_escapes = self.span.range().len() != text.len() + 2;
        let inside = Span { start: self.span.start + 1, ..self.span };
        let placement =
            if has_escapes { Placement::Within(self.span) } else { Placement::Exact(inside) };

        // The string may be a sensitive value, of which the message must show nothing.
        parse(text, placement).unwrap_or_else(|error| {
            let message = format!("this string is not valid HCL: {}", error.discreet());
            Expr { span: self.span, kind: ExprKind::Invalid(message) }
        })
    }

    fn to_expr(&self, string: &dyn Fn(&Json, &str) -> Expr) -> Expr {
        let kind = match &self.kind {
            JsonKind::Null => ExprKind::Null,
            JsonKind::Bool(value) => ExprKind::Bool(*value),
            JsonKind::Number(digits) => ExprKind::Number(digits.clone()),
            JsonKind::String(text) => return string(self, text),
            JsonKind::Array(items) => {
                ExprKind::Tuple(items.iter().map(|item| item.to_expr(string)).collect())
            }
            JsonKind::Object(pairs) => ExprKind::Object(
                pairs
                    .iter()
                    .map(|(key, value)| (key.to_expr(string), value.to_expr(string)))
                    .collect(),
            ),
        };
        Expr { span: self.span, kind }
    }
}

/// Go reads the escape of half a surrogate pair as U+FFFD, whose escape is as long.
/// <https://pkg.go.dev/encoding/json#Unmarshal>
fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    const LENGTH: usize = r"\ufffd".len();
    let unit_at = |at: usize| {
        let digits = text.get(at..at + LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };

    let mut whole = Cow::Borrowed(text);
    let mut escaped_until = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < escaped_until {
            continue;
        }
        escaped_until = at + 2;
        match (unit_at(at), unit_at(at + LENGTH)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => escaped_until = at + 2 * LENGTH,
            (Some(0xd800..0xe000), _) => whole.to_mut().replace_range(at..at + LENGTH, r"\ufffd"),
            _ => {}
        }
    }
    whole
}

fn lower(
    value: Value,
    locate: &dyn Fn(Range<usize>) -> Span,
    depth: usize,
) -> Result<Json, SyntaxError> {
    if depth > limits::NESTING {
        return Err(SyntaxError::too_deep(locate(value.start()..value.start() + 1)));
    }

    let span = locate(value.start()..value.end());
    let inner = |value| lower(value, locate, depth + 1);
    let kind = match value {
        Value::NullKeyword(_) => JsonKind::Null,
        Value::BooleanLit(literal) => JsonKind::Bool(literal.value),
        Value::NumberLit(literal) => JsonKind::Number(literal.value.into()),
        Value::StringLit(literal) => JsonKind::String(literal.value.into()),
        Value::Array(array) => {
            JsonKind::Array(array.elements.into_iter().map(inner).collect::<Result<_, _>>()?)
        }
        Value::Object(object) => {
            let mut pairs = Vec::with_capacity(object.properties.len());
            for pair in object.properties {
                let span = locate(pair.name.start()..pair.name.end());
                let key = Json { span, kind: JsonKind::String(pair.name.into_string()) };
                pairs.push((key, inner(pair.value)?));
            }
            JsonKind::Object(pairs)
        }
    };
    Ok(Json { span, kind })
}
