//! Functions that read files, from the template's folder and only inside the readable area.
//!
//! <https://developer.hashicorp.com/terraform/language/functions/templatefile>

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::encoding::{base64, base64_digest, hex_digest};
use super::fileset::fileset;
use super::gives::{BOOL, SET_OF_STRINGS, STRING, UNKNOWN};
use super::{Arguments, Effort, Estimate, Function, Needs, Returned, Stop, function};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::value::weight_of_text;
use crate::eval::{Blame, Cause, Failure, Scope, Text, Value};
use crate::limits;
use crate::source::{ReadError, SourceFile, normalize};
use crate::syntax::{self, Expr, Placement, SyntaxError};

/// One call to the system.
pub(super) const SYSTEM_STEPS: usize = 20;
/// Parsing a template costs this much for each byte.
const TEMPLATE_STEPS: usize = 3;

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    let reading = |run| function(All, 1..=1, STRING, run);
    Some(match name {
        "file" => reading(file),
        "filebase64" => reading(|a| Ok(base64(&bytes(a)?).into())),
        "filemd5" => reading(|a| Ok(hex_digest::<Md5>(&bytes(a)?))),
        "filesha1" => reading(|a| Ok(hex_digest::<Sha1>(&bytes(a)?))),
        "filesha256" => reading(|a| Ok(hex_digest::<Sha256>(&bytes(a)?))),
        "filesha512" => reading(|a| Ok(hex_digest::<Sha512>(&bytes(a)?))),
        "filebase64sha256" => reading(|a| Ok(base64_digest::<Sha256>(&bytes(a)?))),
        "filebase64sha512" => reading(|a| Ok(base64_digest::<Sha512>(&bytes(a)?))),
        "abspath" => reading(abspath),
        "pathexpand" => reading(pathexpand),
        "fileexists" => function(All, 1..=1, BOOL, fileexists),
        "fileset" => function(All, 2..=2, SET_OF_STRINGS, fileset),
        "templatefile" => {
            function(Structure, 2..=2, UNKNOWN, templatefile).with_effort(Effort::Copy)
        }
        "templatestring" => {
            function(Structure, 2..=2, STRING, templatestring).with_estimate(|values| {
                Estimate::steps(TEMPLATE_STEPS * values[0].text_or_empty().len())
            })
        }
        _ => return None,
    })
}

/// A path as Terraform spells it on every system.
pub(super) fn with_slashes(path: &Path) -> Value {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/").into()
}

fn abspath(arguments: &Arguments) -> Returned {
    let folder = &arguments.evaluator.context.tree.root().folder;
    Ok(with_slashes(&normalize(&folder.join(&*arguments[0].string()?))))
}

fn pathexpand(arguments: &Arguments) -> Returned {
    let path = arguments[0].string()?;
    if path.starts_with('~') {
        return Err(Stop::unsupported("the home folder of the machine that runs Terraform"));
    }
    Ok(path.into_owned().into())
}

/// The path that the first argument names, if it means the same here as where Coder runs Terraform.
pub(super) fn named_path(arguments: &Arguments) -> Returned<PathBuf> {
    let text = arguments[0].string()?;
    let path = PathBuf::from(&*text);
    let folder = &arguments.evaluator.context.tree.root().folder;
    if text.starts_with('~') || (path.is_absolute() && !path.starts_with(folder)) {
        let error = ReadError::Failed("it is on the machine that runs Terraform".into());
        return Err(unread(arguments, &error));
    }
    Ok(path)
}

/// Follows a path, or says why it leads nowhere.
pub(super) fn resolve(arguments: &Arguments, path: &Path) -> Returned<Result<PathBuf, ReadError>> {
    let length = path.as_os_str().len();
    if length > limits::PATH_LENGTH {
        // Terraform shortens a path before it hands it to the system, which refuses one this long.
        if normalize(path).as_os_str().len() > limits::PATH_LENGTH {
            return Err(Stop::invalid("its path is too long"));
        }
        return Ok(Err(ReadError::Failed("its path is too long".into())));
    }

    // Each folder on the way is looked up, and again for each one after it that is missing.
    let context = arguments.evaluator.context;
    let depth = path.components().count();
    let calls = if context.has_resolved(path) { 1 } else { (depth + 2).pow(2) };
    arguments.pay(Estimate::steps(calls * SYSTEM_STEPS + length))?;
    Ok(context.resolve(path))
}

pub(super) fn unread(arguments: &Arguments, error: &ReadError) -> Stop {
    let path = arguments[0].describe();
    let reason = format!("{path} is not read: {error}");
    match error {
        ReadError::Missing => missing(arguments),
        ReadError::TooLarge => Failure::limit(arguments.span, reason).into(),
        _ => Stop::Unknown(Cause::at(arguments.span, reason).into()),
    }
}

/// A file that git ignores is likely made by a build step before the template is pushed.
fn missing(arguments: &Arguments) -> Stop {
    let (path, span) = (arguments[0].describe(), arguments.span);
    if arguments.evaluator.context.is_ignored(Path::new(&*arguments[0].text_or_empty())) {
        let reason = format!("{path} is missing, and git ignores it");
        let remedy = Some("make the file before the check".into());
        return Stop::Unknown(Cause { remedy, ..Cause::at(span, reason) }.into());
    }

    let message = format!("`{}` fails: there is no file {path}", arguments.name);
    Failure::invalid(span, message).blaming(Blame::MissingFile).into()
}

fn read(arguments: &Arguments) -> Returned<Arc<SourceFile>> {
    let path = named_path(arguments)?;
    let file = resolve(arguments, &path)?.and_then(|_| arguments.evaluator.context.file(&path));
    file.map_err(|error| unread(arguments, &error))
}

fn read_text(arguments: &Arguments) -> Returned<Arc<SourceFile>> {
    let file = read(arguments)?;
    if !file.invalid.is_empty() {
        let encoding = if file.is_utf16 { "is saved as UTF-16, not" } else { "is not" };
        return Err(Stop::invalid(format!("{} {encoding} UTF-8", arguments[0].describe())));
    }
    Ok(file)
}

fn byte_order_mark(file: &SourceFile) -> &'static str {
    if file.skipped > 0 { "\u{feff}" } else { "" }
}

fn bytes(arguments: &Arguments) -> Returned<Vec<u8>> {
    let file = read(arguments)?;
    if !file.invalid.is_empty() {
        return Err(Stop::unsupported("the content of binary files"));
    }
    arguments.pay(Estimate::steps(file.text.len() / 16))?;
    Ok([byte_order_mark(&file), &file.text].concat().into_bytes())
}

fn file(arguments: &Arguments) -> Returned {
    let file = read_text(arguments)?;
    arguments.pay(Estimate::steps(weight_of_text(&file.text) / limits::ELEMENT_SIZE))?;

    let mut text = Text::plain(byte_order_mark(&file).into());
    text.push_written(&file.text, file.span(0..file.text.len()));
    Ok(text.into())
}

fn fileexists(arguments: &Arguments) -> Returned {
    match resolve(arguments, &named_path(arguments)?)? {
        Ok(real) if arguments.evaluator.context.reader.is_file(&real) => Ok(true.into()),
        Ok(_) => Err(unread(arguments, &ReadError::NotRegular)),
        Err(ReadError::Missing) => Ok(false.into()),
        Err(error) => Err(unread(arguments, &error)),
    }
}

fn templatefile(arguments: &Arguments) -> Returned {
    let file = read_text(arguments)?;
    let template = arguments.evaluator.context.template(&file);
    let template = template.map_err(|error| malformed(arguments, error))?;
    render(arguments, &template)
}

fn templatestring(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    if arguments[0].is_secret {
        return Err(Stop::unsupported("a template that is a sensitive value"));
    }
    let template = syntax::parse_template(&text, Placement::Within(arguments.span));
    render(arguments, &template.map_err(|error| malformed(arguments, error))?)
}

fn malformed(arguments: &Arguments, error: SyntaxError) -> Stop {
    if error.is_limit {
        return Failure::limit(error.span, error.message).into();
    }
    let fault = Diagnostic { code: Code::InvalidExpression, ..error.into() };
    Failure::catchable(fault.related(arguments.span, "rendered here")).into()
}

fn is_surely_no_name(name: &str) -> bool {
    let is_punctuation =
        |sign: char| sign.is_ascii() && !sign.is_ascii_alphanumeric() && !"_-".contains(sign);
    name.chars().next().is_none_or(|first| first.is_ascii_digit() || first == '-')
        || name.chars().any(is_punctuation)
}

fn render(arguments: &Arguments, template: &Expr) -> Returned {
    let variables = arguments.opened(1)?;
    let names = variables.fields()?;
    if names.keys().any(|name| is_surely_no_name(name)) {
        return Err(Stop::invalid("the keys of its variables must be names"));
    }

    match arguments.evaluator.evaluate(&Scope::only(names), template) {
        // Its marks lead into the file; as a whole, it was made by this call.
        Ok(rendered) => Ok(Value { origin: None, ..rendered }),
        Err(failure) if failure.is_catchable => {
            let diagnostic = failure.diagnostic().related(arguments.span, "rendered here");
            Err(Failure::catchable(diagnostic).into())
        }
        Err(failure) => Err(failure.into()),
    }
}
