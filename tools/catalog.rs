//! Rebuilds the catalogue of registry modules, or verifies it. See `docs/development.md`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::{Parser, ValueEnum};
use orderlint::dev::catalog;

const CATALOGUE: &str = "src/modules/catalog/modules.txt";

#[derive(Parser)]
struct Arguments {
    task: Task,
    /// Clones of coder/registry and coder/modules, with their tags
    #[arg(required = true)]
    clones: Vec<PathBuf>,
    /// Take this module alone, such as coder/git-clone. `build` then prints its entries
    #[arg(long, value_name = "MODULE")]
    only: Vec<String>,
}

#[derive(Clone, ValueEnum)]
enum Task {
    /// Write src/modules/catalog/modules.txt
    Build,
    /// Compare it with the source of every release
    Verify,
}

fn main() -> ExitCode {
    run(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (scratch, path) = (root.join("target/catalog"), root.join(CATALOGUE));
    fs::create_dir_all(&scratch)?;

    let mut clones = catalog::Clones::unpack(&arguments.clones, &scratch)?;
    clones.only = arguments.only.clone();
    match arguments.task {
        Task::Build => {
            let built = catalog::build(&clones);
            if !clones.only.is_empty() {
                print!("{}", built.text);
                return Ok(ExitCode::SUCCESS);
            }
            fs::write(path, built.text)?;
            built.left_out.iter().for_each(|release| println!("left out: {release}"));
            println!(
                "wrote {} releases to {CATALOGUE}, and left out {}",
                built.releases,
                built.left_out.len()
            );
            Ok(ExitCode::SUCCESS)
        }
        Task::Verify => {
            let totals = catalog::verify(fs::read_to_string(path)?.leak(), &clones)?;
            totals.maybe.iter().for_each(|call| println!("maybe: {call}"));
            totals.wrong.iter().for_each(|call| println!("wrong: {call}"));
            totals.other_effects.iter().for_each(|call| println!("other effects: {call}"));
            let (maybe, wrong) = (totals.maybe.len(), totals.wrong.len());
            let same = totals.calls - totals.refused - maybe - wrong;
            println!(
                "{} releases, {} calls: {same} the same, {maybe} maybe, {wrong} wrong, {} refused by the real module",
                totals.releases, totals.calls, totals.refused
            );
            let agreeing = totals.effect_calls - totals.other_effects.len();
            println!("{agreeing} of {} ordinary calls have the same effects", totals.effect_calls);
            Ok(ExitCode::from(u8::from(wrong > 0)))
        }
    }
}
