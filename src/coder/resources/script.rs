//! What the provider and the agent refuse in a `coder_script`.
//! <https://github.com/coder/terraform-provider-coder/blob/main/provider/script.go>

use super::{Block, Check, Judged, Stage, cron, known};
use crate::diagnostic::Code;
use crate::diagnostic::words::{clip, quote};
use crate::eval::{Kind, Type, Value};
use crate::terraform::Version;

pub(super) const CHECKS: &[Check] = &[
    Check::new(Stage::Validate, timeout),
    Check::since(Version::new(0, 13, 0), Stage::Validate, schedule),
    Check::new(Stage::Start, named_schedule),
    Check::new(Stage::Start, blocks_login),
    Check {
        stage: Stage::Start,
        judge: runs,
        since: None,
        yields_to: Some(Code::UnorderableScript),
    },
];

fn timeout(script: &Block) -> Judged<()> {
    let (value, place) = script.compared("timeout", &Value::from(1))?;
    if value.as_str().is_some() && value.convert(&Type::Number).is_err() {
        let help = "write it in seconds, as in `timeout = 300`";
        return place.refuse("has a `timeout` that is no number", help);
    }

    match known(value.convert(&Type::Number))?.kind {
        Kind::Number(seconds) if *seconds.decimal() < 1 => {
            let help = "leave `timeout` out, or make it `null`, for no limit";
            place.refuse("has a `timeout` below 1", help)
        }
        _ => Ok(()),
    }
}

fn schedule(script: &Block) -> Judged<()> {
    let argument = script.argument("cron")?;
    let Some(Err(reason)) = argument.text.as_deref().map(cron::parse) else { return Ok(()) };

    let help = match argument.or_empty() {
        "" => "leave `cron` out, or make it `null`, for no schedule",
        _ => "the fields are second, minute, hour, day of the month, month and day of the week",
    };
    argument.place.refuse(format!("has a `cron` that the provider refuses: {reason}"), help)
}

/// The agent's parser takes no descriptor, and it schedules every script before it runs any.
/// <https://github.com/coder/coder/blob/main/agent/agentscripts/agentscripts.go>
fn named_schedule(script: &Block) -> Judged<()> {
    let argument = script.argument("cron")?;
    let Ok(Some(descriptor)) = cron::parse(argument.or_empty()) else { return Ok(()) };

    let predicate = format!(
        "has the `cron` {}, which the agent refuses, so it runs none of its scripts",
        quote(&clip(descriptor))
    );
    let help = match cron::fields_for(descriptor) {
        Some(fields) => format!("write `cron = \"{fields}\"`"),
        None => "write six fields, such as \"0 */15 * * * *\" for every 15 minutes".into(),
    };
    argument.place.refuse(predicate, help)
}

fn blocks_login(script: &Block) -> Judged<()> {
    if script.body.value("start_blocks_login").is_none() || script.flag("run_on_start")?.0 {
        return Ok(());
    }
    let (blocks, place) = script.flag("start_blocks_login")?;
    if !blocks || matches!(never_runs(script), Ok(true)) {
        return Ok(());
    }
    place.refuse(
        "has `start_blocks_login` without `run_on_start`, so the start fails",
        "remove `start_blocks_login`, or give it the same condition as `run_on_start`",
    )
}

fn runs(script: &Block) -> Judged<()> {
    // The catalogue does not hold `cron`.
    let node = script.build.template.tree().node(script.instance.node);
    if node.provenance.is_catalogued || !never_runs(script)? {
        return Ok(());
    }

    let help = match script.body.value("run_on_start") {
        Some(flag) if !flag.is_written_out() => {
            "to make the script optional, write `run_on_start = true` and `count = CONDITION ? 1 : 0`"
        }
        _ => "set one of them, or leave the script out with `count = 0`",
    };
    let predicate = "has none of `run_on_start`, `run_on_stop` and `cron`, so the start fails";
    script.flag("run_on_start")?.1.refuse(predicate, help)
}

fn never_runs(script: &Block) -> Judged<bool> {
    Ok(!script.flag("run_on_start")?.0
        && !script.flag("run_on_stop")?.0
        && script.argument("cron")?.text.is_none())
}
