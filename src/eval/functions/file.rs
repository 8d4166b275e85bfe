//! Functions that read files, from the template's folder and only inside the readable area.

use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;
use sha2::Digest;

use super::encoding::{base64, hex};
use super::{Arguments, Function, Needs, Returned, Stop, function};
use crate::eval::{Cause, Failure, Scope, Shape, Text, Value};
use crate::limits;
use crate::source::{EntryKind, ReadError, SourceFile, normalize, relative};
use crate::syntax::{
    Expr, Placement, SyntaxError, {self},
};

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    match name {
        "file" => function(All, 1..=1, file),
        "filebase64" => function(All, 1..=1, |a| Ok(base64(&bytes(a)?).into())),
        "filemd5" => function(All, 1..=1, |a| Ok(hex::<md5::Md5>(&bytes(a)?).into())),
        "filesha1" => function(All, 1..=1, |a| Ok(hex::<sha1::Sha1>(&bytes(a)?).into())),
        "filesha256" => function(All, 1..=1, |a| Ok(hex::<sha2::Sha256>(&bytes(a)?).into())),
        "filesha512" => function(All, 1..=1, |a| Ok(hex::<sha2::Sha512>(&bytes(a)?).into())),
        "filebase64sha256" => {
            function(All, 1..=1, |a| Ok(base64(&sha2::Sha256::digest(bytes(a)?)).into()))
        }
        "filebase64sha512" => {
            function(All, 1..=1, |a| Ok(base64(&sha2::Sha512::digest(bytes(a)?)).into()))
        }
        "abspath" => function(All, 1..=1, |a| {
            let path = normalize(&a.evaluator.context.tree.root().folder.join(a[0].string()?));
            Ok(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into())
        }),
        "pathexpand" => function(All, 1..=1, |a| match a[0].string()? {
            path if path.starts_with('~') => {
                Err(Stop::unsupported("the home folder of the machine that runs Terraform"))
            }
            path => Ok(path.into()),
        }),
        "fileexists" => function(All, 1..=1, fileexists),
        "fileset" => function(All, 2..=2, fileset),
        "templatefile" => function(Structure, 2..=2, templatefile),
        "templatestring" => function(Structure, 2..=2, templatestring),
        _ => None,
    }
}

/// The path that the first argument names, if it means the same here as where Coder runs Terraform.
fn path(arguments: &Arguments) -> Returned<String> {
    let path = arguments[0].string()?;
    arguments.charge(100)?;
    let is_remote = Path::new(&path).is_absolute()
        && !Path::new(&path).starts_with(&arguments.evaluator.context.tree.root().folder);
    if is_remote || path.starts_with('~') {
        return Err(unread(
            arguments,
            &ReadError::Failed("it is on the machine that runs Terraform".into()),
        ));
    }
    Ok(path)
}

fn unread(arguments: &Arguments, error: &ReadError) -> Stop {
    let reason = format!("{} is not read: {error}", arguments[0].describe());
    match error {
        ReadError::Missing => {
            Stop::Invalid(format!("there is no file {}", arguments[0].describe()))
        }
        ReadError::TooLarge => Failure::limit(arguments.span, reason).into(),
        _ => Stop::Unknown(Cause { reason, span: Some(arguments.span), ..Cause::default() }.into()),
    }
}

fn read(arguments: &Arguments) -> Returned<Arc<SourceFile>> {
    let file = arguments
        .evaluator
        .context
        .file(Path::new(&path(arguments)?))
        .map_err(|error| unread(arguments, &error))?;
    arguments.charge(file.text.len() / limits::ELEMENT_SIZE)?;
    Ok(file)
}

fn read_text(arguments: &Arguments) -> Returned<Arc<SourceFile>> {
    let file = read(arguments)?;
    if !file.invalid.is_empty() {
        let encoding = if file.is_utf16 { "is saved as UTF-16, not" } else { "is not" };
        return Err(format!("{} {encoding} UTF-8", arguments[0].describe()).into());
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
    Ok([byte_order_mark(&file), &file.text].concat().into_bytes())
}

fn file(arguments: &Arguments) -> Returned {
    let file = read_text(arguments)?;
    let mut text = Text::plain(byte_order_mark(&file).into());
    text.push_written(&file.text, file.span(0..file.text.len()));
    Ok(text.into())
}

fn fileexists(arguments: &Arguments) -> Returned {
    let context = arguments.evaluator.context;
    match context.resolve(Path::new(&path(arguments)?)) {
        Ok(real) if context.reader.is_file(&real) => Ok(true.into()),
        Ok(_) => Err(unread(arguments, &ReadError::NotRegular)),
        Err(ReadError::Missing) => Ok(false.into()),
        Err(error) => Err(unread(arguments, &error)),
    }
}

fn fileset(arguments: &Arguments) -> Returned {
    let context = arguments.evaluator.context;
    let (base, pattern) = (path(arguments)?, arguments[1].string()?);
    // The walk starts at the last folder that the pattern names outright.
    let wild = pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len());
    let (prefix, rest) = pattern.split_at(pattern[..wild].rfind('/').map_or(0, |slash| slash + 1));
    let folder = Path::new(&base).join(prefix.trim_start_matches('/'));
    let top = match context.resolve(&folder) {
        Ok(top) => top,
        Err(ReadError::Missing) => return Ok(Value::sequence(Shape::Set, Vec::new())),
        Err(error) => return Err(unread(arguments, &error)),
    };
    // To Terraform only `^` negates a class.
    let glob = GlobBuilder::new(rest)
        .literal_separator(true)
        .empty_alternates(true)
        .build()
        .ok()
        .filter(|_| rest.len() < 256 && !rest.contains("[!"));
    let glob = glob
        .and_then(|glob| globset::GlobSetBuilder::new().add(glob).build().ok())
        .ok_or_else(|| Stop::unsupported("this `fileset` pattern"))?;
    arguments.charge(2_000)?;
    let depth = if rest.contains("**") { usize::MAX } else { rest.matches('/').count() + 1 };
    let mut found = Vec::new();
    for (seen, entry) in context.reader.walk(&top, depth, &context.tree.area).enumerate() {
        if seen >= limits::FILESET_ENTRIES {
            return Err(Failure::limit(
                arguments.span,
                format!("`fileset` looks at more than {} files", limits::FILESET_ENTRIES),
            )
            .into());
        }
        arguments.charge(20)?;
        let (entry, level) = entry.map_err(|_| {
            unread(arguments, &ReadError::Failed("a folder in it cannot be listed".into()))
        })?;
        let name = relative(&entry.path, &top);
        if entry.kind == EntryKind::Link && level < depth && context.reader.is_folder(&entry.path) {
            return Err(Stop::unsupported("`fileset` through a linked folder"));
        }
        if glob.is_match(&name) {
            let real = context
                .resolve(&entry.path)
                .map_err(|_| Stop::unsupported("`fileset` over a link that leads out of reach"))?;
            let name = normalize(&Path::new(prefix.trim_start_matches('/')).join(name));
            found.extend(
                context
                    .reader
                    .is_file(&real)
                    .then(|| name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()),
            );
        }
    }
    Ok(Value::sequence(Shape::Set, found))
}

fn templatefile(arguments: &Arguments) -> Returned {
    let file = read_text(arguments)?;
    render(arguments, &*arguments.evaluator.context.template(&file).map_err(malformed)?)
}

fn templatestring(arguments: &Arguments) -> Returned {
    let text = arguments[0].string()?;
    arguments.charge(text.len())?;
    if arguments[0].is_secret {
        return Err(Stop::unsupported("a template that is a sensitive value"));
    }
    render(
        arguments,
        &syntax::parse_template(&text, Placement::Within(arguments.span)).map_err(malformed)?,
    )
}

fn malformed(error: SyntaxError) -> Stop {
    Stop::Failure(if error.is_limit {
        Failure::limit(error.span, error.message)
    } else {
        Failure::invalid(error.span, error.message)
    })
}

fn render(arguments: &Arguments, template: &Expr) -> Returned {
    let names = arguments.opened(1)?;
    let is_surely_no_name = |name: &String| {
        name.chars().next().is_none_or(|first| first.is_ascii_digit() || first == '-')
            || name.chars().any(|c| c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-".contains(c))
    };
    if names.fields()?.keys().any(is_surely_no_name) {
        return Err("the keys of its variables must be names".into());
    }
    let rendered = arguments.evaluator.evaluate(&Scope::only(names.fields()?), template).map_err(
        |failure| match failure.is_catchable {
            true => {
                Failure::catchable(failure.diagnostic().related(arguments.span, "rendered here"))
            }
            false => failure,
        },
    )?;
    // Its marks lead into the file; as a whole, it was made by this call.
    Ok(Value { origin: None, ..rendered })
}
