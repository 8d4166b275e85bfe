//! `orderlint compare`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::values::Values;
use super::{Outcome, Session, Status, fetch, print};
use crate::diagnostic::BuildKind;
use crate::query::compare::{self, Compared, Revision};
use crate::report::compare::{Comparison, json, markdown, text};
use crate::workspace::{Settings, Workspace};

#[derive(Args)]
pub struct Arguments {
    /// The git revision or the folder to compare with, such as `origin/main`
    #[arg(value_name = "BASE")]
    base: String,
    /// Folders to search for templates, or files whose templates to compare
    #[arg(value_name = "PATH", default_value = ".", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// How to print the changes
    #[arg(long, default_value = "text")]
    format: Format,
    /// Exit with 1 if the order has changed, or if files differ that could not be compared
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    values: Values,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

/// The old side, and the real folders that stand for each other.
struct Base {
    workspace: Workspace,
    root: PathBuf,
    new_root: PathBuf,
}

pub fn run(session: &mut Session, arguments: Arguments) -> Outcome<Status> {
    let Arguments { paths, values, .. } = &arguments;
    let flags = values.settings(&session.workspace)?;
    if flags.build == Some(BuildKind::Stop) {
        let message =
            "Coder resolves both orders when a workspace starts, so leave out `--build stop`";
        return Err(message.into());
    }

    let base = open_base(&session.workspace, &arguments, &flags)?;
    let new = Revision { workspace: &session.workspace, flags, root: base.new_root };
    let flags = values.settings(&base.workspace)?;
    let old = Revision { workspace: &base.workspace, flags, root: base.root };

    if values.fetch {
        let old_paths = old.paths_like(&new, paths);
        fetch::before_reading(old.workspace, &old_paths, &old.flags, session.color);
        fetch::before_reading(new.workspace, paths, &new.flags, session.color);
    }

    let templates = compare::compare(&old, &new, paths)?;
    let comparison = Comparison { base: &arguments.base, templates: &templates };
    print(|out| match arguments.format {
        Format::Text => text::write(out, &comparison, session.palette),
        Format::Markdown => out.write_all(markdown::document(&comparison).as_bytes()),
        Format::Json => json::write(out, &comparison),
    })?;

    let fails = arguments.exit_code && !templates.iter().all(Compared::is_surely_same);
    Ok(if fails { Status::Faults } else { Status::Clean })
}

/// A name that is both a revision and a folder means the revision, and `./NAME` the folder.
fn open_base(here: &Workspace, arguments: &Arguments, flags: &Settings) -> Result<Base, String> {
    let Arguments { base, paths, .. } = arguments;
    let revision = match here.repository(&here.directory) {
        Some(root) => match here.at_revision(base, flags) {
            Ok(workspace) => Ok(Base { workspace, new_root: root.clone(), root }),
            Err(error) => Err(error.to_string()),
        },
        None => Err(format!(
            "`{base}` is no folder, and there is no git repository here to find a revision in; run \
             this inside one, or name a folder to compare with"
        )),
    };

    if revision.is_err() && Path::new(base).is_dir() {
        return open_folder(here, base, paths)
            .map_err(|error| format!("cannot read {base}: {error}"));
    }
    revision
}

/// The folder stands for the working directory, so paths are looked up in both. If it does not have
/// the only path, as in `orderlint compare old new`, it stands for that one.
fn open_folder(here: &Workspace, folder: &str, paths: &[PathBuf]) -> std::io::Result<Base> {
    let root = dunce::canonicalize(folder)?;

    let mut new_root = here.directory.clone();
    if let [only] = paths
        && only.is_dir()
    {
        let only = dunce::canonicalize(only)?;
        if !only.strip_prefix(&new_root).is_ok_and(|relative| root.join(relative).exists()) {
            new_root = only;
        }
    }
    Ok(Base { workspace: Workspace::new(&here.directory)?, root, new_root })
}
