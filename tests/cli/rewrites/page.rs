//! The commands of `docs/adding-order.md` print what the page says.

use std::fs;

use crate::support::{Project, repository_root};

const EXAMPLE: &str = "examples/racing/main.tf";

#[test]
fn the_page_goes_from_the_racing_example_to_an_ordered_one() {
    let read = |name: &str| fs::read_to_string(repository_root().join(name)).unwrap();
    let page = read("docs/adding-order.md").replace('\r', "");
    let project = Project::empty().file(EXAMPLE, read(EXAMPLE).replace('\r', ""));

    // A block of `sh` is one command, and each line of the blocks after it is a line that it
    // prints.
    let mut printed = String::new();
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, content) = block.split_once('\n').unwrap();
        if language == "sh" {
            let arguments = content.strip_prefix("orderlint ").unwrap().split_whitespace();
            let output = project.run(&Vec::from_iter(arguments));
            printed = output.stdout + &output.stderr;
            commands += 1;
        } else if language != "hcl" {
            for line in content.lines().map(str::trim_end) {
                assert!(printed.lines().any(|own| own.trim_end() == line), "{line}\n\n{printed}");
            }
        }
    }

    assert_eq!(commands, 3);
    assert_eq!(project.check(&["--advice", "--allow", "no-timeout"]).codes(), [""; 0]);
}
