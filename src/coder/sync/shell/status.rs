//! Whether a command succeeds, for the few that guard sync calls.

use super::expand::Field;
use super::flow::Status;

pub fn of(program: &str, arguments: &[Field]) -> Status {
    match program {
        "true" | ":" | "echo" | "printf" | "cd" | "mkdir" | "sleep" | "set" | "trap" => Some(true),
        "false" => Some(false),
        // The agent puts `coder` on the path of every script.
        "command" | "which" | "type" | "hash" => {
            arguments.last().filter(|name| name.is("coder")).map(|_| true)
        }
        "test" => test(arguments),
        "[" | "[[" => test(arguments.split_last()?.1),
        _ => None,
    }
}

fn test(words: &[Field]) -> Status {
    if words.len() > 4 || !words.iter().all(Field::is_known) {
        return None;
    }
    let texts: Vec<String> = words.iter().map(Field::text).collect();
    match texts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        ["!", ..] => test(&words[1..]).map(|holds| !holds),
        ["-n", text] | [text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        _ => None,
    }
}
