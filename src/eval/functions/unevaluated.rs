//! Functions of which we know only the type of the result, and that it waits for their arguments.

use super::gives::{BOOL, NUMBER, STRING, STRINGS};
use super::{Arguments, Function, MANY, Needs, Returned, Stop, function};
use crate::eval::{Cause, Unknown};

pub(super) fn find(name: &str) -> Option<Function> {
    use Needs::{All, Structure};
    Some(match name {
        "timestamp" | "uuid" => function(All, 0..=0, STRING, after_apply),
        "bcrypt" => function(All, 1..=2, STRING, after_apply),
        "plantimestamp" => function(All, 0..=0, STRING, unevaluated),
        "base64gzip" | "cidrnetmask" | "yamlencode" => function(All, 1..=1, STRING, unevaluated),
        "cidrhost" | "formatdate" | "rsadecrypt" | "textdecodebase64" | "textencodebase64"
        | "timeadd" | "uuidv5" => function(All, 2..=2, STRING, unevaluated),
        "cidrsubnet" => function(All, 3..=3, STRING, unevaluated),
        "cidrsubnets" => function(All, 1..=MANY, STRINGS, unevaluated),
        "timecmp" => function(All, 2..=2, NUMBER, unevaluated),
        "issensitive" => function(Structure, 1..=1, BOOL, unevaluated),
        _ => return None,
    })
}

fn unevaluated(arguments: &Arguments) -> Returned {
    let reason = format!("orderlint does not evaluate `{}()`", arguments.name);
    Err(Stop::Unknown(Cause::at(arguments.span, reason).into()))
}

fn after_apply(arguments: &Arguments) -> Returned {
    let reason = format!("`{}()` is known only after apply", arguments.name);
    Err(Stop::Unknown(Unknown { is_after_apply: true, ..Cause::at(arguments.span, reason).into() }))
}
