//! `script-syntax` and `doubled-dollar`: text that the shell does not read as it was meant.

use super::Subject;
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, Label, words};
use crate::scripts::Form;
use crate::shell::{Command, Dialect, Reason, Script};
use crate::source::Span;

/// A warning labels this many places of one script. Its fix edits all.
const LABELLED_PLACES: usize = 8;

pub fn syntax_error(subject: &Subject) -> Option<Diagnostic> {
    let script = own_shell_text(subject)?;
    let error = script.syntax_error.as_ref()?;
    // `$$(` is a syntax error too, and has the clearer warning.
    if !script.doubled_dollars.is_empty() {
        return None;
    }

    // A module may give its hook to bash, and a script may start itself again in that.
    let tree = subject.build.template.tree();
    let is_passed_on = subject.script.form == Form::Hook && !subject.script.is_known_hook(tree);
    let is_restarted =
        |command: &Command| command.is_wrapped_by("exec") && command.program() == "bash";
    if error.dialect == Dialect::Dash && (is_passed_on || script.commands.iter().any(is_restarted))
    {
        return None;
    }

    let (shell, help) = match error.dialect {
        Dialect::Dash => (
            "sh",
            "`sh` is dash on Debian and Ubuntu; if the script needs bash, start it with `#!/bin/bash`",
        ),
        _ if subject.text.has_shebang() => ("bash", "the script stops here at every start"),
        _ => (
            "bash",
            "without a shebang it runs in the user's login shell, which is taken to be bash",
        ),
    };
    let fault = format!("cannot be parsed by {shell}: {}", error.message);

    // A quote that is never closed reaches to the end of the script.
    let refused = subject.text.strings().next()?.get(error.at.clone()).unwrap_or_default();
    let end = refused.find('\n').map_or(error.at.end, |line| error.at.start + line.max(1));
    Some(subject.warning(Code::ScriptSyntax, &(error.at.start..end), &fault).help(help))
}

/// Terraform's only escape for a dollar is `$${`:
/// <https://developer.hashicorp.com/terraform/language/expressions/strings#escape-sequences>
pub fn doubled_dollar(subject: &Subject) -> Option<Diagnostic> {
    let offsets = &own_shell_text(subject)?.doubled_dollars;
    let (&first, others) = offsets.split_first()?;

    let sources = subject.build.template.sources();
    let edit = |&at: &usize| {
        let span = subject.text.exact_span(sources, &(at..at + 2))?;
        (&*sources.text(span) == "$$").then(|| Edit { span, text: "$".into() })
    };
    let mut edits: Vec<Edit> = offsets.iter().filter_map(edit).collect();
    // A loop in a template file renders one place several times.
    edits.sort_by_key(|edit| sources.order(edit.span));
    edits.dedup();
    let fix = (!edits.is_empty()).then(|| Fix::to_review("Write one `$`", edits));

    let places = match others.len() {
        0 => String::new(),
        more => format!(", in {}", words::count(more + 1, "place")),
    };
    let fault = format!("has `$$` where the shell takes it for its process id{places}");
    let label = |&at: &usize| Label::new(subject.span(&(at..at + 2)), "and here");
    let warning = subject.warning(Code::DoubledDollar, &(first..first + 2), &fault);
    Some(
        warning
            .label("this becomes a number")
            .labels(others.iter().take(LABELLED_PLACES - 1).map(label))
            .help("write one `$`; Terraform's only escape is `$${`, in a string or a template file")
            .fix(fix),
    )
}

/// A heredoc keeps the line ends of its file, and so does `file()`.
pub fn carriage_returns(subject: &Subject) -> Option<Diagnostic> {
    let text = subject.text.strings().next()?;
    let end = text.find("\r\n")?;
    let is_first_line = !text[..end].contains('\n');

    // Further down, an escape in a quoted string may have put it there on purpose.
    let written = subject.build.template.sources().text(subject.span(&(end..end + 1)));
    let is_line_end = &*written == "\r" || (is_first_line && !written.contains("\\r"));
    if !is_line_end || own_shell_text(subject).is_none() {
        return None;
    }

    let word = text[..end].trim_end().rsplit([' ', '\t', '\n', '\u{feff}']).next()?;
    let word_end = text[..end].trim_end().len();
    let at = if word.is_empty() { end..end + 1 } else { word_end - word.len()..word_end };

    // It is one fault for all the scripts of a file.
    let mut warning = subject.warning(Code::ScriptSyntax, &at, "");
    warning.message = "script text has Windows line ends, which a Unix shell does not take".into();
    let file = Span::new(warning.span.file, 0..0);
    Some(warning.about(file).label("a carriage return becomes part of this word").help(
        "save the file with LF line ends; `* text=auto eol=lf` in .gitattributes keeps git from \
         converting them",
    ))
}

/// The catalogue's text is not what runs, and the hooks in it are checked by themselves.
fn own_shell_text<'s>(subject: &'s Subject) -> Option<&'s Script> {
    let Subject { build, script, text, .. } = subject;
    if script.is_catalogued(build.template.tree()) || !script.is_surely_shell(build, text) {
        return None;
    }
    let read = text.shell.script();
    let mut unread = read.unread.iter();
    (!unread.any(|part| part.reason == Reason::OtherLanguage && part.text.at.start == 0))
        .then_some(read)
}
