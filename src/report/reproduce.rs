//! The command that shows a finding again, in the one build that it needs.

use std::path::Path;

use crate::check::Finding;
use crate::diagnostic::Level;
use crate::diagnostic::words::{is_invisible, shell_word};
use crate::workspace::Workspace;

/// `flags` are the run's own value flags. `None` if the default start shows the finding.
pub fn command(workspace: &Workspace, finding: &Finding, flags: &[String]) -> Option<String> {
    let when = finding.diagnostic.when.as_ref()?;

    let mut arguments = flags.to_vec();
    if finding.diagnostic.code.level() == Level::Advice {
        arguments.push("--advice".into());
    }
    arguments.extend(when.flags());

    let mut words: Vec<String> = arguments.iter().map(|word| quoted(word.as_bytes())).collect();
    words.push(quoted(&folder(&finding.template, &workspace.directory)));
    Some(format!("orderlint check --no-explore {}", words.join(" ")))
}

/// As bytes, since a name need not be UTF-8, and in a form that is no option.
fn folder(template: &Path, directory: &Path) -> Vec<u8> {
    let path = pathdiff::diff_paths(template, directory).unwrap_or_else(|| template.into());
    match path.as_os_str().as_encoded_bytes() {
        [] => b".".into(),
        name @ [b'-', ..] => [b"./", name].concat(),
        name => name.into(),
    }
}

/// What a terminal or a CI runner would act on is written in `$'...'`, where a shell decodes it.
/// <https://www.gnu.org/software/bash/manual/html_node/ANSI_002dC-Quoting.html>
fn quoted(word: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(word)
        && !text.contains(is_invisible)
        && !text.contains("##")
    {
        return shell_word(text);
    }

    let mut escaped = String::new();
    for &byte in word {
        if byte == b' ' || (byte.is_ascii_graphic() && !b"'\\#".contains(&byte)) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("\\{byte:03o}");
        }
    }
    format!("$'{escaped}'")
}
