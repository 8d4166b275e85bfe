//! A `.tf.json` file as blocks. JSON does not say what is a block, so that is known here by name.

use rustc_hash::FxHashSet;

use crate::source::{SourceFile, Span};
use crate::syntax::{
    Attribute, Block, Body, Broken, Document, Expr, Json, JsonKind, SyntaxError, parse_json,
};

/// The key of a comment.
const COMMENT: &str = "//";

/// How many labels a top-level block has. `None` for the kinds that we have no use for.
fn top_level_labels(kind: &str) -> Option<usize> {
    match kind {
        "resource" | "data" | "ephemeral" => Some(2),
        "module" | "variable" | "output" | "provider" | "check" | "coder_script_order" => Some(1),
        "locals" | "terraform" | "import" | "moved" => Some(0),
        _ => None,
    }
}

/// How many labels a block of `kind` has in one of kind `parent`. `None` for an argument.
fn nested_labels(parent: &str, kind: &str) -> Option<usize> {
    let is_providers = matches!(
        parent,
        "resource" | "data" | "_" | "content" | "coder_script_order" | "prebuilds" | "scheduling"
    );

    match (parent, kind) {
        ("check", "data") => Some(2),
        ("terraform", "required_providers")
        | ("variable", "validation")
        | ("dynamic", "content")
        | ("resource" | "data" | "module", "_") => Some(0),
        _ if !is_providers => None,
        (_, "dynamic") => Some(1),
        (_, "lifecycle" | "rule" | "option" | "validation") => Some(0),
        (_, "prebuilds" | "scheduling" | "schedule") => Some(0),
        _ => None,
    }
}

/// A file that is not JSON is broken whole. In one that is, only the blocks of the wrong shape are.
pub fn parse(file: &SourceFile) -> Document {
    let mut document = Document::default();
    let read = parse_json(file).and_then(|json| {
        for (key, value) in objects(&json)?.into_iter().flatten() {
            let kind = key.as_str().unwrap_or_default();
            if let Some(labels) = top_level_labels(kind) {
                Blocks { kind, labels: Vec::new(), found: &mut document }.add(labels, key, value);
            }
        }
        Ok(())
    });

    if let Err(error) = read {
        document.broken.push(Broken::whole(file, error));
    }
    document
}

/// A block, or a level of labels, is an object or a list of them.
fn objects(json: &Json) -> Result<Vec<&[(Json, Json)]>, SyntaxError> {
    let items = match &json.kind {
        JsonKind::Null => &[],
        JsonKind::Array(items) => &items[..],
        _ => std::slice::from_ref(json),
    };

    let mut objects = Vec::new();
    for item in items {
        match &item.kind {
            JsonKind::Object(pairs) => objects.push(&pairs[..]),
            _ => return Err(SyntaxError::new(item.span, "expected a JSON object here")),
        }
    }
    Ok(objects)
}

/// Collects the blocks of one kind.
struct Blocks<'a> {
    kind: &'a str,
    /// The labels that lead to the object in hand.
    labels: Vec<String>,
    found: &'a mut Document,
}

impl Blocks<'_> {
    /// `value` stands under `key`, and has `labels_left` levels of labels above its blocks.
    fn add(&mut self, labels_left: usize, key: &Json, value: &Json) {
        if let Err(error) = self.try_add(labels_left, key, value) {
            let span = key.span.to(value.span);
            let remains = Some(self.block(key.span, span, Body::default()));
            self.found.broken.push(Broken { error, span, remains });
        }
    }

    fn try_add(&mut self, labels_left: usize, key: &Json, value: &Json) -> Result<(), SyntaxError> {
        for (index, pairs) in objects(value)?.into_iter().enumerate() {
            if labels_left == 0 {
                let (header, span) = place(key, value, index);
                let block = self.block(header, span, body(self.kind, pairs)?);
                self.found.body.blocks.push(block);
                continue;
            }

            for (label, inner) in pairs.iter().filter(|(label, _)| label.as_str() != Some(COMMENT))
            {
                self.labels.push(label.as_str().unwrap_or_default().into());
                self.add(labels_left - 1, label, inner);
                self.labels.pop();
            }
        }
        Ok(())
    }

    fn block(&self, header: Span, span: Span, body: Body) -> Block {
        Block { kind: self.kind.into(), labels: self.labels.clone(), header, span, body }
    }
}

/// The header and the whole of a block. Blocks in a list share their key, so each is told apart by
/// its opening brace.
fn place(key: &Json, value: &Json, index: usize) -> (Span, Span) {
    match &value.kind {
        JsonKind::Array(items) => {
            let span = items[index].span;
            (Span { end: span.start + 1, ..span }, span)
        }
        _ => (key.span, key.span.to(value.span)),
    }
}

fn body(kind: &str, pairs: &[(Json, Json)]) -> Result<Body, SyntaxError> {
    let mut found = Document::default();
    let mut arguments = FxHashSet::default();

    for (key, value) in pairs {
        let name = key.as_str().unwrap_or_default();
        if name == COMMENT {
            continue;
        }

        // Another provider may have an argument with the name of one of Coder's blocks, and a
        // block with any name. Only an argument cannot be repeated.
        let may_be_block = objects(value).is_ok();
        if may_be_block && let Some(labels) = nested_labels(kind, name) {
            Blocks { kind: name, labels: Vec::new(), found: &mut found }.add(labels, key, value);
            continue;
        }
        if !may_be_block && !arguments.insert(name) {
            return Err(SyntaxError::set_twice(name, key.span));
        }

        let value = argument(kind, name, value);
        found.body.attributes.push(Attribute { name: name.into(), name_span: key.span, value });
    }

    match found.broken.into_iter().next() {
        Some(broken) => Err(broken.error),
        None => Ok(found.body),
    }
}

/// What a string means depends on the argument that it stands in.
fn argument(kind: &str, name: &str, value: &Json) -> Expr {
    match (kind, name) {
        ("variable", "type") | ("dynamic", "iterator") | ("import", "to") => value.to_code(),
        ("moved", "from" | "to") => value.to_code(),
        ("resource" | "data" | "module" | "output", "depends_on") => value.to_code(),
        ("variable" | "required_providers", _) => value.to_constant(),
        _ => value.to_template(),
    }
}
