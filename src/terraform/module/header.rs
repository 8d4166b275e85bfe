//! The headers that Terraform takes for a top-level block.

use crate::diagnostic::{Code, Diagnostic, nearest, words};
use crate::syntax::{Block, Opening, is_name};

const SCRIPT: &str = "coder_script";
const ORDER: &str = "coder_script_order";

pub const TOP_LEVEL_KINDS: &[&str] = &[
    "resource",
    "data",
    "module",
    "variable",
    "output",
    "locals",
    "terraform",
    "provider",
    "check",
    "moved",
    "import",
    "removed",
    "ephemeral",
    "action",
];

/// Whether a line surely starts a top-level block. Providers have nested blocks such as `data` and
/// `check`, but without labels.
pub fn opens_top_level_block(line: Opening) -> bool {
    let Opening::Block { kind, has_label } = line else { return false };
    let is_bare = matches!(kind, "locals" | "terraform" | "moved" | "import" | "removed");
    has_label != is_bare && (TOP_LEVEL_KINDS.contains(&kind) || kind == ORDER)
}

/// What is wrong with the header, for the kinds of block that ordering can read.
pub fn fault(block: &Block) -> Option<Diagnostic> {
    let refuse = |message: String| Diagnostic::new(Code::SyntaxError, block.header, message);
    let kind = block.kind.as_str();
    let (wanted, in_words) = match kind {
        "resource" | "data" => (2, "a type and a name"),
        "module" | "variable" | "output" => (1, "a name"),
        "locals" => (0, "no label"),
        // The draft form has a finding of its own.
        _ if kind == ORDER || TOP_LEVEL_KINDS.contains(&kind) => return None,
        _ if concerns_ordering(block) => {
            let message = format!("Terraform has no `{}` blocks", words::clip(kind));
            return Some(refuse(message).help(form(block)));
        }
        _ => return None,
    };

    if block.labels.len() < wanted {
        return Some(refuse(format!("this `{kind}` block has no name")).help(form(block)));
    }
    if block.labels.len() > wanted {
        return Some(refuse(format!("a `{kind}` block takes {in_words}")).help(form(block)));
    }
    if let Some(label) = block.labels.iter().find(|label| !is_name(label)) {
        let help = "start it with a letter or `_`, and use only letters, digits, `_` and `-`";
        let label = words::quote(&words::clip(label));
        return Some(refuse(format!("{label} is not a valid name")).help(help));
    }
    if is_misspelled_order(block) {
        let message = format!("the provider has no data source `{}`", block.labels[0]);
        return Some(refuse(message).help(form(block)));
    }
    None
}

/// Whether the block is meant to be a script, a module call or a list of rules.
pub fn concerns_ordering(block: &Block) -> bool {
    block.kind == "module" || is_script(block) || is_order(block)
}

/// Whether a selector may mean the block, by a name that its header does not have.
pub fn lacks_selectable_name(block: &Block) -> bool {
    !is_order(block) && block.labels.iter().all(|label| label == SCRIPT)
}

fn is_script(block: &Block) -> bool {
    has_type(block, SCRIPT)
}

fn is_order(block: &Block) -> bool {
    has_type(block, ORDER) || is_misspelled_order(block)
}

/// `data "coder_script_order.name"` counts too.
fn has_type(block: &Block, wanted: &str) -> bool {
    if matches!(block.kind.as_str(), "variable" | "output" | "locals") {
        return false;
    }
    let first_word = block.labels.first().and_then(|label| label.split(['.', ' ']).next());
    block.kind == wanted || first_word == Some(wanted)
}

/// A slip in the type would otherwise hide every rule in the block.
fn is_misspelled_order(block: &Block) -> bool {
    let [kind, ..] = &block.labels[..] else { return false };
    block.kind == "data"
        && kind != ORDER
        && block.body.blocks.iter().any(|inner| super::nested_kind(inner) == "rule")
        && nearest(kind, [ORDER]).is_some_and(|near| near.is_clear)
}

fn form(block: &Block) -> String {
    match block.kind.as_str() {
        _ if is_order(block) => format!("write `data \"{ORDER}\" \"NAME\"`"),
        _ if is_script(block) => format!("write `resource \"{SCRIPT}\" \"NAME\"`"),
        kind @ ("resource" | "data") => format!("write `{kind} \"TYPE\" \"NAME\"`"),
        "locals" => "write `locals`".into(),
        kind => format!("write `{kind} \"NAME\"`"),
    }
}
