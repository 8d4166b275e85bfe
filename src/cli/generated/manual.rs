//! The man page: one for every command, from the command line's definition and the table of codes.

use clap::{Arg, Command};
use roff::{Inline, Roff, bold, italic, roman};

use crate::diagnostic::{Code, Level};

const DESCRIPTION: &[&str] = &[
    "A Coder template orders its `coder_script` resources with the rules of `coder_script_order` data sources. \
     orderlint reads the template's HCL and reports what the provider or Coder would reject, also where that takes \
     other parameter values than the defaults. It uses no network, runs no other program, and writes only with \
     `--fix`.",
    "An error means that Terraform or Coder refuses the template in a start that a user can ask for, or that a file \
     could not be read. A warning rests on an assumption, or marks something legal that is almost surely a mistake. \
     A note says what could not be checked, or gives advice.",
    "A folder is searched for templates, skipping hidden, git-ignored and linked folders. A file stands for the \
     templates that contain it, call its module or read it.",
];

const EXIT_STATUS: &[(&str, &str)] = &[
    ("0", "There are no errors."),
    ("1", "There are errors or, with `--strict`, warnings."),
    (
        "2",
        "It could not run: bad usage or configuration, a missing path, or a folder with no template.",
    ),
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("NO_COLOR", "If not empty, `--color auto` gives no colour."),
    ("TERM", "If `dumb`, there is no line of progress, and `--color auto` gives no colour."),
    ("TF_DATA_DIR", "Where Terraform keeps downloaded modules, in place of `.terraform`."),
    ("TF_VAR_*", "Not read, because Coder does not upload them. Use `--var`."),
];

const FILES: &[(&str, &str)] = &[
    ("*.tf, *.tf.json", "A folder of these is a template, unless another calls it as a module."),
    (
        "terraform.tfvars, *.auto.tfvars",
        "A template's variables. Each may also be JSON, with `.json` added.",
    ),
    (
        ".orderlint.toml",
        "Levels, excluded paths, values and module paths. It is found upward from each template.",
    ),
    (".terraform/modules/modules.json", "Lists the modules that `terraform init` has downloaded."),
    (".terraform.lock.hcl", "Gives the version of the Coder provider."),
];

const EXAMPLES: &[(&str, &str)] = &[
    ("orderlint", "Check every template under the working directory."),
    (
        "orderlint --no-explore --param docker=false web",
        "Check one start of the template in the folder web.",
    ),
    ("orderlint --format sarif > orderlint.sarif", "Write a report for GitHub code scanning."),
    ("orderlint graph web", "Show what waits for what."),
];

pub fn page(command: Command) -> String {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let is_common = |argument: &&Arg| {
        argument.is_global_set() || ["help", "version"].contains(&argument.get_id().as_str())
    };
    let commands = || command.get_subcommands().filter(|command| !command.is_hide_set());
    let mut page = Roff::new();
    page.control(
        "TH",
        [
            "ORDERLINT",
            "1",
            "\"\"",
            concat!("orderlint ", env!("CARGO_PKG_VERSION")),
            "User Commands",
        ],
    );
    // Options and codes must not be hyphenated or spread out.
    page.control("nh", []).control("ad", ["l"]);
    page.control("SH", ["NAME"])
        .text([roman(format!("orderlint - {}", env!("CARGO_PKG_DESCRIPTION")))]);

    page.control("SH", ["SYNOPSIS"]);
    for command in commands() {
        let name = if command.get_name() == "check" { "[check]" } else { command.get_name() };
        let has_options = command
            .get_arguments()
            .any(|argument| !argument.is_positional() && !is_common(&argument));
        let mut line = vec![bold(format!("orderlint {name}"))];
        line.extend(has_options.then(|| roman(" [OPTIONS]")));
        line.extend(
            command
                .get_positionals()
                .flat_map(|argument| [roman(" "), italic(placeholder(argument))]),
        );
        page.text(line).control("br", []);
    }
    page.control("SH", ["DESCRIPTION"]);
    for (index, paragraph) in DESCRIPTION.iter().enumerate() {
        if index > 0 {
            page.control("PP", []);
        }
        page.text(prose(paragraph));
    }
    page.control("SH", ["OPTIONS"]);
    command.get_arguments().filter(is_common).for_each(|argument| describe(&mut page, argument));
    page.control("SH", ["COMMANDS"]);
    for command in commands() {
        let about = command
            .get_long_about()
            .or(command.get_about())
            .map(ToString::to_string)
            .unwrap_or_default();
        page.control("SS", [format!("orderlint {}", command.get_name()).as_str()])
            .text(prose(&sentence(&about)));
        let own = command
            .get_arguments()
            .filter(|argument| !argument.is_hide_set() && !is_common(argument));
        own.for_each(|argument| describe(&mut page, argument));
    }
    codes(&mut page);
    for (title, entries) in [
        ("EXIT STATUS", EXIT_STATUS),
        ("ENVIRONMENT", ENVIRONMENT),
        ("FILES", FILES),
        ("EXAMPLES", EXAMPLES),
    ] {
        page.control("SH", [title]);
        entries.iter().for_each(|&(term, text)| entry(&mut page, vec![bold(term)], text));
    }
    page.render()
}

fn codes(page: &mut Roff) {
    page.control("SH", ["CODES"])
        .text(prose("`orderlint explain` CODE gives the cause, the fix and an example."));
    let levels = [
        (Level::Error, "Errors"),
        (Level::Warning, "Warnings"),
        (Level::Note, "Notes"),
        (Level::Advice, "Advice"),
    ];
    for (level, title) in levels {
        page.control("SS", [title]);
        let codes = Code::all().filter(|code| code.level() == level);
        codes.for_each(|code| entry(page, vec![bold(code.name())], code.summary()));
    }
}

fn describe(page: &mut Roff, argument: &Arg) {
    let takes_values = argument.get_action().takes_values();
    let short = argument.get_short().map(|short| format!("-{short}"));
    let flags: Vec<_> =
        short.into_iter().chain(argument.get_long().map(|long| format!("--{long}"))).collect();
    let term = match (argument.is_positional(), takes_values) {
        (true, _) => vec![italic(value_name(argument))],
        (false, true) => vec![bold(flags.join(", ")), roman(" "), italic(value_name(argument))],
        (false, false) => vec![bold(flags.join(", "))],
    };
    let mut text: Vec<_> = argument
        .get_long_help()
        .or(argument.get_help())
        .iter()
        .map(|help| sentence(&help.to_string()))
        .collect();
    let values: Vec<_> = argument
        .get_possible_values()
        .iter()
        .map(|value| format!("`{}`", value.get_name()))
        .collect();
    if takes_values && !values.is_empty() && !argument.is_hide_possible_values_set() {
        text.push(format!("One of {}.", values.join(", ")));
    }
    if let (true, [default]) = (takes_values, argument.get_default_values()) {
        text.push(format!("[default: {}]", default.display()));
    }
    entry(page, term, &text.join(" "));
}

fn value_name(argument: &Arg) -> String {
    let name = argument.get_value_names().and_then(<[_]>::first);
    name.map_or_else(|| argument.get_id().as_str().to_uppercase(), ToString::to_string)
}

/// Such as `[PATH]...`.
fn placeholder(argument: &Arg) -> String {
    let name = value_name(argument);
    let more = if argument.get_num_args().is_some_and(|range| range.max_values() > 1) {
        "..."
    } else {
        ""
    };
    if argument.is_required_set() { format!("{name}{more}") } else { format!("[{name}]{more}") }
}

fn entry(page: &mut Roff, term: Vec<Inline>, text: &str) {
    page.control("TP", []).text(term).text(prose(text));
}

/// clap drops the full stop from a help text.
fn sentence(text: &str) -> String {
    if text.ends_with(['.', ']']) { text.into() } else { format!("{text}.") }
}

/// Sets Markdown code spans in bold.
fn prose(text: &str) -> Vec<Inline> {
    let parts =
        text.split('`').zip([false, true].into_iter().cycle()).filter(|(part, _)| !part.is_empty());
    parts.map(|(part, is_code)| if is_code { bold(part) } else { roman(part) }).collect()
}
