//! Real bash and dash judge what we claim of generated scripts.
//!
//! `JUDGE_SEEDS=1000..6000 cargo test --all-features judge -- --nocapture` judges other scripts.

mod generator;
mod run;
mod syntax;

use std::ops::Range;
use std::path::Path;

use generator::Generator;
use orderlint::dev::claims::{Claim, Claims, claims};
use run::{Run, World, run};

const WORLDS: [World; 4] = [
    World { yes: "012", failing: "-", from_env: "x", settings: "", unseen: "" },
    World { yes: "-", failing: "-", from_env: "", settings: "a=y b=", unseen: "c=x; set +e" },
    World { yes: "1", failing: "1", from_env: "x y", settings: "c=xy", unseen: "exit 0" },
    World { yes: "02", failing: "2", from_env: "", settings: "a=", unseen: "exec >log 2>&1" },
];

#[derive(Default, Debug)]
struct Tally {
    scripts: usize,
    /// Runs that did not fail, which are those that the claims are about.
    judged_runs: usize,
    /// The numbered commands, by what we say of each.
    sure: usize,
    impossible: usize,
    may: usize,
    never_end: usize,
    hold_output: usize,
    edited: usize,
}

fn seeds() -> Range<u64> {
    let seeds = std::env::var("JUDGE_SEEDS").unwrap_or("0..200".into());
    let (first, end) = seeds.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn no_shell_contradicts_a_claim() {
    let programs = tempfile::tempdir().unwrap();
    run::install(programs.path());

    let mut tally = Tally::default();
    let mut faults = Vec::new();
    for seed in seeds() {
        let script = Generator::new(seed).script();
        if let Err(fault) = judge(programs.path(), &script, &mut tally) {
            faults.push((script.len(), format!("seed {seed}: {fault}\n{script}")));
        }
    }

    println!("{tally:?}");
    faults.sort();
    let shortest: Vec<&str> = faults.iter().take(5).map(|(_, fault)| fault.as_str()).collect();
    assert!(faults.is_empty(), "{} faults. The shortest:\n{}", faults.len(), shortest.join("\n"));

    // To say "may" of everything would pass too.
    assert!(tally.sure + tally.impossible > tally.may / 2, "{tally:?}");
    assert!(tally.never_end > 0 && tally.hold_output > 0 && tally.edited > 0, "{tally:?}");
}

fn judge(programs: &Path, script: &str, tally: &mut Tally) -> Result<(), String> {
    let claims = claims(script);
    if let Some(error) = &claims.syntax_error {
        return Err(format!("refused: {error}"));
    }
    tally.add(&claims);

    for (index, world) in WORLDS.iter().enumerate() {
        let ran = run(programs, script, world);
        let fault = |fault: String| format!("in world {index}, {fault} (status {:?})", ran.status);

        if !ran.is_failing && ran.status.is_none_or(|status| status == 0) {
            tally.judged_runs += 1;
            judge_run(script, &claims, &ran).map_err(fault)?;
        }

        // Jobs run in no fixed order, and their files may clash.
        let edited =
            claims.without_sync_calls.as_ref().filter(|_| !has_job(script) && index % 2 == 1);
        if let Some(edited) = edited {
            let again = run(programs, edited, world);
            let others = |run: &Run| {
                run.calls.iter().filter(|call| call[0] != "coder").cloned().collect::<Vec<_>>()
            };
            if again.status != ran.status || others(&again) != others(&ran) {
                return Err(fault(format!("removing the sync calls changes it to\n{edited}")));
            }
        }
    }
    Ok(())
}

fn judge_run(script: &str, claims: &Claims, ran: &Run) -> Result<(), String> {
    // A job that `set -e` ends has failed, as a script would have.
    let may_have_failed = ran.has_failed_work || script.contains(">&-");
    let may_have_failed_job = may_have_failed && script.contains("set -e") && has_job(script);

    // `wait` hides the status of such a job.
    let may_hide_failure = may_have_failed_job && ran.has_failed_work && script.contains("\nwait");
    if claims.never_ends && ran.status.is_some() && !may_hide_failure {
        return Err("it has ended".into());
    }
    if claims.holds_output && ran.status.is_some() && !ran.is_output_open && !may_have_failed_job {
        return Err("nothing holds its output".into());
    }

    // Text that we did not follow may run any command again, with any words, or never end.
    let is_unfollowed = |claim: &Claim| {
        let mut words = claim.words.iter().flatten();
        words.next().is_some_and(|first| ["bash", "sh", "."].contains(&first.as_str()))
            && words.any(|word| word.contains("file"))
            && !claim.is_followed
            && !claim.is_blocked
    };
    let has_unfollowed_text = !claims.is_read || claims.commands.iter().any(is_unfollowed);
    let is_held_up =
        |claim: &Claim| has_unfollowed_text && (ran.status.is_none() || claim.is_background);

    let logged = claims.commands.iter().filter(|claim| number(&claim.words).is_some());
    for claim in logged.filter(|claim| claim.is_sure && !ran.is_cut) {
        let is_excused = (claim.is_background && may_have_failed_job) || is_held_up(claim);
        if !is_excused && !ran.calls.iter().any(|call| fits(claim, call)) {
            return Err(format!("{:?} has not run", claim.words));
        }
    }

    if has_unfollowed_text {
        return Ok(());
    }
    for call in &ran.calls {
        if !claims.commands.iter().any(|claim| !claim.is_blocked && fits(claim, call))
            && !may_have_failed_job
        {
            return Err(format!("{call:?} has run"));
        }
    }
    Ok(())
}

fn has_job(script: &str) -> bool {
    script.contains(" &\n") || script.contains(" &'")
}

/// The number of a command that runs log.
fn number(words: &[Option<String>]) -> Option<&str> {
    match words.first()?.as_deref()? {
        "work" | "ask" | "code-server" => words.get(1)?.as_deref(),
        "coder" => words.get(4)?.as_deref(),
        _ => None,
    }
}

fn fits(claim: &Claim, call: &[String]) -> bool {
    let is_counted = if claim.is_whole {
        call.len() == claim.words.len()
    } else {
        call.len() >= claim.words.len()
    };
    let is_same = |(claimed, logged): (&Option<String>, &String)| {
        claimed.as_ref().is_none_or(|claimed| claimed == logged)
    };
    number(&claim.words).is_some() && is_counted && claim.words.iter().zip(call).all(is_same)
}

impl Tally {
    fn add(&mut self, claims: &Claims) {
        let mut numbers: Vec<&str> =
            claims.commands.iter().filter_map(|claim| number(&claim.words)).collect();
        numbers.sort_unstable();
        numbers.dedup();

        for wanted in numbers {
            let mut all =
                claims.commands.iter().filter(|claim| number(&claim.words) == Some(wanted));
            let count =
                match (all.clone().any(|claim| claim.is_sure), all.all(|claim| claim.is_blocked)) {
                    (true, _) => &mut self.sure,
                    (_, true) => &mut self.impossible,
                    _ => &mut self.may,
                };
            *count += 1;
        }
        self.scripts += 1;
        self.never_end += usize::from(claims.never_ends);
        self.hold_output += usize::from(claims.holds_output);
        self.edited += usize::from(claims.without_sync_calls.is_some());
    }
}
