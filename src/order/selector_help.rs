//! What somebody meant by text that is no selector, and so what they should write.

use crate::coder::SCRIPT;
use crate::diagnostic::words;
use crate::source::Span;
use crate::syntax::is_name_character;
use crate::terraform::{Key, Mode, Module};

const AGENT: &str = "coder_agent";
const FORMS: &str = "write \"coder_script.NAME\", \"coder_script.NAME[0]\", \
                     \"coder_script.NAME[\\\"key\\\"]\" or \"module.NAME\"";
/// A guess is not worth a search of more blocks than this.
const MOST_BLOCKS: usize = 200;

/// `written` is where the text comes from.
pub(super) fn for_invalid(module: &Module, text: &str, written: Span) -> String {
    let parts: Vec<&str> =
        text.split(['.', '[', ']']).filter(|part| !part.is_empty()).take(8).collect();

    for_text_of_agent(module, written)
        .or_else(|| for_other_block(module, &parts))
        .or_else(|| for_several(text))
        .or_else(|| for_declared_name(module, &parts))
        .or_else(|| for_display_name(module, text))
        .or_else(|| for_script_of_agent(text))
        .or_else(|| for_misspelled_name(module, &parts))
        .unwrap_or_else(|| FORMS.into())
}

/// For a name such as `startup_script`, or "Startup Script" as Coder's dashboard shows it.
pub(super) fn for_script_of_agent(name: &str) -> Option<String> {
    let name = name.to_lowercase().replace([' ', '-'], "_");
    if name == "startup_script" || name == "shutdown_script" {
        return Some(move_out_of_agent(&name));
    }
    None
}

fn move_out_of_agent(argument: &str) -> String {
    let (flag, name) = match argument {
        "shutdown_script" => ("run_on_stop", "shutdown"),
        _ => ("run_on_start", "startup"),
    };
    format!(
        "no rule can order an agent's own `{argument}`; move it into a `coder_script` with \
         `{flag} = true`, and select that, as in \"coder_script.{name}\""
    )
}

/// Without quotes, `coder_agent.main.startup_script` gives the script's text.
fn for_text_of_agent(module: &Module, written: Span) -> Option<String> {
    for agent in module.of_kind(Mode::Resource, AGENT).take(MOST_BLOCKS) {
        for argument in ["startup_script", "shutdown_script"] {
            if agent.value(argument).is_some_and(|script| script.span.contains(written)) {
                return Some(move_out_of_agent(argument));
            }
        }
    }
    None
}

/// The address of something that is neither a script nor a module.
fn for_other_block(module: &Module, parts: &[&str]) -> Option<String> {
    match parts {
        [AGENT, .., "shutdown_script"] => Some(move_out_of_agent("shutdown_script")),
        [AGENT, _, ..] => Some(move_out_of_agent("startup_script")),
        [root @ ("var" | "local"), name] => {
            Some(format!("to use the value of `{root}.{name}`, write it without quotes"))
        }
        ["data", "coder_script_order", ..] => {
            Some("a rule cannot wait for another rule; select the scripts that it orders".into())
        }
        [SCRIPT | "module", ..] => None,
        [kind, name, ..] if module.declarations.contains_key(&format!("{kind}.{name}")) => {
            Some(format!(
                "a `{kind}` is no script, so no rule can order it; select \
                 \"coder_script.NAME\" or \"module.NAME\""
            ))
        }
        _ => None,
    }
}

/// An attempt to select more than one thing with one string.
fn for_several(text: &str) -> Option<String> {
    if text.contains('[') {
        return None;
    }
    if text.contains('*') {
        return Some(
            "a selector has no wildcards; list each script, or select their module".into(),
        );
    }
    if !text.contains(',') {
        return None;
    }

    let selectors: Vec<String> =
        text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(words::quote).collect();
    if selectors.len() < 2 {
        return None;
    }
    Some(format!("give each selector a string of its own: {}", words::clip(&selectors.join(", "))))
}

/// The right name in the wrong form.
fn for_declared_name(module: &Module, parts: &[&str]) -> Option<String> {
    let declared = |kind: &str| {
        let mut addresses = parts.iter().map(|part| format!("{kind}.{part}"));
        addresses.find(|address| module.declarations.contains_key(address))
    };

    let help = match (parts, declared(SCRIPT), declared("module")) {
        (["module", _, _, ..], _, Some(call)) => {
            format!("a module is selected whole, with all its instances and scripts: \"{call}\"")
        }
        ([SCRIPT, _, "*"] | [SCRIPT, _, "*", "id"], Some(script), _) => {
            format!("\"{script}\" selects every instance")
        }
        ([SCRIPT, _, "each", "key"], Some(script), _) => {
            format!(r#"put the key into the text: "{script}[\"${{each.key}}\"]""#)
        }
        ([SCRIPT, _, "count", "index"], Some(script), _) => {
            format!(r#"put the index into the text: "{script}[${{count.index}}]""#)
        }
        ([SCRIPT, _, key], Some(script), _) if let Some(key) = miswritten_key(key) => {
            format!("an instance is written {}", words::quote(&format!("{script}{key}")))
        }
        (_, Some(address), _) | (_, _, Some(address)) => format!("did you mean \"{address}\"?"),
        _ => return None,
    };
    Some(help)
}

/// A key that lacks its brackets or its double quotes.
fn miswritten_key(text: &str) -> Option<Key> {
    if let Ok(index) = text.parse() {
        return Some(Key::Index(index));
    }

    let name = text.trim_matches('\'');
    if name.starts_with('-') || !name.chars().all(is_name_character) {
        return None;
    }
    Some(Key::Name(name.into()))
}

fn for_display_name(module: &Module, text: &str) -> Option<String> {
    let script = module.of_kind(Mode::Resource, SCRIPT).take(MOST_BLOCKS).find(|script| {
        let name = script.value("display_name").and_then(|name| name.as_str());
        name.is_some_and(|name| name.eq_ignore_ascii_case(text))
    })?;
    let address = words::quote(&script.address);
    Some(format!("that is a `display_name`, and a rule goes by the address: write {address}"))
}

fn for_misspelled_name(module: &Module, parts: &[&str]) -> Option<String> {
    let ([name] | [_, name]) = parts else { return None };
    for (mode, kind) in [(Mode::Resource, SCRIPT), (Mode::Module, "module")] {
        if let Some(near) = module.names(mode, kind).nearest(name) {
            return Some(format!(
                "did you mean {}?",
                words::quote(&format!("{kind}.{}", near.name))
            ));
        }
    }
    None
}
