//! `fileset`.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::file::{SYSTEM_STEPS, named_path, resolve, unread, with_slashes};
use super::{Arguments, Estimate, Returned, Stop};
use crate::eval::{Failure, Value};
use crate::limits;
use crate::source::{EntryKind, ReadError, normalize, relative};

const LONGEST_GLOB: usize = 256;
/// Compiling a pattern costs this much, and as much again for each few bytes of it.
const GLOB_STEPS: usize = 2_000;

pub(super) fn fileset(arguments: &Arguments) -> Returned {
    let base = named_path(arguments)?;
    let pattern = arguments[1].string()?;
    let (prefix, rest) = split_at_wildcard(&pattern);

    let top = match resolve(arguments, &base.join(prefix))? {
        Ok(top) => top,
        Err(ReadError::Missing) => return Ok(Value::set(Vec::new())),
        Err(error) => return Err(unread(arguments, &error)),
    };
    let glob = compile(arguments, rest)?;
    let depth = if rest.contains("**") { usize::MAX } else { rest.matches('/').count() + 1 };

    let names = matching_files(arguments, &top, depth, &glob)?;
    let from_base = |name: &String| with_slashes(&normalize(&Path::new(prefix).join(name)));
    Ok(Value::set(names.iter().map(from_base).collect()))
}

/// The folders that a pattern names outright, where the walk can start, and the rest.
fn split_at_wildcard(pattern: &str) -> (&str, &str) {
    let wildcard = pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len());
    let end = pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
    (pattern[..end].trim_start_matches('/'), &pattern[end..])
}

fn compile(arguments: &Arguments, pattern: &str) -> Returned<GlobSet> {
    let unsupported = || Stop::unsupported("this `fileset` pattern");
    // To Terraform only `^` negates a class.
    if pattern.len() >= LONGEST_GLOB || pattern.contains("[!") {
        return Err(unsupported());
    }
    arguments.pay(Estimate::steps(GLOB_STEPS * (1 + pattern.len() / 16)))?;

    let glob = GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build();
    let set = glob.and_then(|glob| GlobSetBuilder::new().add(glob).build());
    set.map_err(|_| unsupported())
}

/// Their paths from `top`.
fn matching_files(
    arguments: &Arguments,
    top: &Path,
    depth: usize,
    glob: &GlobSet,
) -> Returned<Vec<String>> {
    let context = arguments.evaluator.context;
    let mut names = Vec::new();
    for (seen, entry) in context.reader.walk(top, depth, &context.tree.area).enumerate() {
        if seen >= limits::FILESET_ENTRIES {
            let message = format!("`fileset` looks at more than {seen} files");
            return Err(Failure::limit(arguments.span, message).into());
        }
        arguments.pay(Estimate::steps(SYSTEM_STEPS))?;

        let unlisted =
            |_| unread(arguments, &ReadError::Failed("a folder in it cannot be listed".into()));
        let (entry, level) = entry.map_err(unlisted)?;
        if entry.kind == EntryKind::Link && level < depth && context.reader.is_folder(&entry.path) {
            return Err(Stop::unsupported("`fileset` through a linked folder"));
        }
        let name = relative(&entry.path, top);
        if !glob.is_match(&name) {
            continue;
        }

        arguments.pay(Estimate::steps(SYSTEM_STEPS * (2 + level)))?;
        let real = context.resolve(&entry.path);
        let real =
            real.map_err(|_| Stop::unsupported("`fileset` over a link that leads out of reach"))?;
        if context.reader.is_file(&real) {
            names.push(name);
        }
    }
    Ok(names)
}
