//! The man page. clap_mangen would write a page for each command, so its sections are gathered
//! into one, with the codes and the hand-written sections beside this file.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::diagnostic::Code;

const OPENING: &str = include_str!("opening.roff");
const CLOSING: &str = include_str!("closing.roff");

pub fn page(cli: Command) -> String {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    // An empty date must be in quotes, or the fields after it move up.
    let man = Man::new(cli.clone()).title("ORDERLINT").date("\"\"").manual("User Commands");

    let mut page = rendered(|out| man.render_title(out));
    // Options and codes must not be hyphenated or spread out.
    page += ".nh\n.ad l\n";
    page += &rendered(|out| man.render_name_section(out));
    page += OPENING;
    page += &examples(&cli);
    for command in cli.get_subcommands() {
        page += &describe(command);
    }
    page + &codes() + CLOSING
}

fn describe(command: &Command) -> String {
    let man = Man::new(command.clone());
    let mut sections = rendered(|out| man.render_synopsis_section(out));
    sections += &rendered(|out| man.render_description_section(out));
    sections += &examples(command);
    sections += &rendered(|out| man.render_options_section(out));

    let name = command.get_name().to_uppercase();
    format!(".SH \"ORDERLINT {name}\"\n{}", sections.replace("\n.SH ", "\n.SS "))
}

fn examples(command: &Command) -> String {
    let mut section = Roff::new();
    section.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in command.get_before_help().unwrap().to_string().lines() {
        section.text([roman(line.strip_prefix("  ").unwrap())]);
    }
    section.control("fi", []).render()
}

fn codes() -> String {
    let mut section = Roff::new();
    section.control("SH", ["CODES"]);
    for code in Code::all() {
        let level = format!(" ({})", code.level().name());
        section.control("TP", []).text([bold(code.name()), roman(level)]);
        section.text([roman(code.summary().replace('`', ""))]);
    }
    section.render()
}

fn rendered(render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    render(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
