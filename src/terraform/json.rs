//! A `.tf.json` file as blocks. JSON does not say what is a block, so that is known here by name.

use crate::syntax::{Attribute, Block, Body, Json, JsonKind, SyntaxError};

/// The kinds of block that may stand in a block of kind `parent`, with how many labels each has.
fn labels_of(parent: &str, kind: &str) -> Option<usize> {
    match (parent, kind) {
        ("", "resource" | "data") | ("check", "data") => Some(2),
        ("", "module" | "variable" | "output" | "provider" | "check") => Some(1),
        ("", "coder_script_order") => Some(1),
        ("resource" | "data" | "module", "_") => Some(0),
        ("", "locals" | "terraform" | "import") | ("terraform", "required_providers") => Some(0),
        ("variable", "validation") | ("dynamic", "content") => Some(0),
        (
            "resource" | "data" | "_" | "content" | "coder_script_order" | "prebuilds"
            | "scheduling",
            _,
        ) => match kind {
            "dynamic" => Some(1),
            "lifecycle" | "rule" | "option" | "validation" | "prebuilds" | "scheduling"
            | "schedule" => Some(0),
            _ => None,
        },
        _ => None,
    }
}

pub fn file_body(json: &Json) -> Result<Body, SyntaxError> {
    let mut whole = Body::default();
    for object in objects(json)? {
        whole.blocks.extend(body("", object)?.blocks);
    }
    Ok(whole)
}

/// A block, or a level of labels, is an object or a list of them.
fn objects(json: &Json) -> Result<Vec<&[(Json, Json)]>, SyntaxError> {
    let items = match &json.kind {
        JsonKind::Null => &[],
        JsonKind::Array(items) => &items[..],
        _ => std::slice::from_ref(json),
    };
    items
        .iter()
        .map(|item| match &item.kind {
            JsonKind::Object(pairs) => Ok(&pairs[..]),
            _ => Err(SyntaxError::new(item.span, "expected a JSON object here")),
        })
        .collect()
}

fn body(kind: &str, pairs: &[(Json, Json)]) -> Result<Body, SyntaxError> {
    let mut body = Body::default();
    for (key, value) in pairs {
        let name = key.as_str().unwrap_or_default();
        // Another provider may have an argument with the name of one of Coder's blocks.
        let labels = labels_of(kind, name).filter(|_| kind.is_empty() || objects(value).is_ok());
        match (labels, kind, name) {
            (_, _, "//") => {}
            (Some(labels), ..) => {
                blocks(name, &mut Vec::new(), labels, key, value, &mut body.blocks)?
            }
            (None, ..) => {
                let value = match (kind, name) {
                    ("variable", "type") | ("dynamic", "iterator") | ("import", "to") => {
                        value.to_code()
                    }
                    ("resource" | "data" | "module", "depends_on") => value.to_code(),
                    ("variable" | "required_providers", _) => value.to_constant(),
                    _ => value.to_template(),
                };
                body.attributes.push(Attribute { name: name.into(), name_span: key.span, value });
            }
        }
    }
    Ok(body)
}

fn blocks(
    kind: &str,
    labels: &mut Vec<String>,
    wanted: usize,
    key: &Json,
    value: &Json,
    found: &mut Vec<Block>,
) -> Result<(), SyntaxError> {
    for (index, pairs) in objects(value)?.into_iter().enumerate() {
        if labels.len() == wanted {
            // Blocks in a list share their key, so each is told apart by its opening brace.
            let (header, span) = match &value.kind {
                JsonKind::Array(items) => {
                    let span = items[index].span;
                    (crate::source::Span { end: span.start + 1, ..span }, span)
                }
                _ => (key.span, key.span.to(value.span)),
            };
            found.push(Block {
                kind: kind.into(),
                labels: labels.clone(),
                header,
                span,
                body: body(kind, pairs)?,
            });
            continue;
        }
        for (label, inner) in pairs.iter().filter(|(label, _)| label.as_str() != Some("//")) {
            labels.push(label.as_str().unwrap_or_default().into());
            blocks(kind, labels, wanted, label, inner, found)?;
            labels.pop();
        }
    }
    Ok(())
}
