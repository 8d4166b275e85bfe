//! The `_` block, whose content belongs to the resource or the module call around it. It lets a
//! provider have an argument with a name that Terraform uses itself, such as `count`.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, words};
use crate::syntax::Body;
use crate::terraform::Mode;

const RESOURCE_NAMES: &[&str] =
    &["count", "for_each", "depends_on", "provider", "lifecycle", "connection", "provisioner"];
/// The arguments of a module call that are Terraform's own, and no inputs.
pub const CALL_ARGUMENTS: &[&str] =
    &["count", "for_each", "depends_on", "providers", "source", "version"];

impl Mode {
    /// Whether an argument or a nested block of this name is Terraform's own.
    pub fn reserves(self, name: &str) -> bool {
        if self == Mode::Module { CALL_ARGUMENTS } else { RESOURCE_NAMES }.contains(&name)
    }
}

/// Moves the content of the `_` block into `body`. What has one of Terraform's own names stays
/// behind, since outside the block it would mean something else.
pub fn lift(body: &mut Body, mode: Mode) -> Result<(), Diagnostic> {
    let Some(index) = body.blocks.iter().position(|block| block.kind == "_") else {
        return Ok(());
    };
    let mut escaping = body.blocks.remove(index);
    let second = body.blocks_of("_").next().map(|block| block.header);

    let is_free = |name: &str| !mode.reserves(name);
    let outer = body.attributes.len();
    let inner = &mut escaping.body;
    body.attributes.extend(inner.attributes.extract_if(.., |argument| is_free(&argument.name)));
    body.blocks.extend(inner.blocks.extract_if(.., |block| is_free(&block.kind)));

    let header = escaping.header;
    let has_label = !escaping.labels.is_empty();
    if !escaping.body.attributes.is_empty() || !escaping.body.blocks.is_empty() {
        body.blocks.push(escaping);
    }

    let refuse = |span, message: &str| Diagnostic::new(Code::InvalidExpression, span, message);
    if has_label {
        return Err(refuse(header, "a `_` block takes no label"));
    }
    if let Some(second) = second {
        return Err(refuse(second, "there can be only one `_` block here"));
    }

    let (own, lifted) = body.attributes.split_at(outer);
    let own: FxHashMap<_, _> =
        own.iter().map(|argument| (&argument.name, argument.name_span)).collect();
    for argument in lifted {
        if let Some(&first) = own.get(&argument.name) {
            let message = format!("`{}` is set twice in this block", words::clip(&argument.name));
            return Err(refuse(argument.name_span, &message).related(first, "also set here"));
        }
    }
    Ok(())
}
