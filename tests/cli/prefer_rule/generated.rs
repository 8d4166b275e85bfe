//! Generated templates have the same waits after the fix as before it.

use proptest::prelude::*;

use super::*;

/// How a script completes its unit `U`, and what a rule must then require. `WAIT` is its `want`s
/// and its `start`.
const SHAPES: &[(&str, Option<&str>)] = &[
    ("trap 'SYNC complete U' EXIT\nWAIT\nmake", Some("completion")),
    (
        "set -e\nend() {\n  rm -f x\n  SYNC complete U\n}\ntrap end EXIT\nWAIT\nmake",
        Some("completion"),
    ),
    ("WAIT\nmake\nSYNC complete U", Some("completion")),
    ("set -e\nWAIT\nmake\nSYNC complete U", Some("success")),
    ("WAIT\nmake && SYNC complete U", Some("success")),
    ("WAIT\nSYNC complete U\nmake", None),
];

#[derive(Clone, Copy, Debug)]
enum Wants {
    OneCall,
    CallEach,
    Loop,
    Conditional,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Heredoc,
    Quoted,
    File,
}

#[derive(Clone, Debug)]
struct Generated {
    shape: usize,
    /// A bit for each earlier script.
    needs: u8,
    wants: Wants,
    form: Form,
}

fn scripts() -> impl Strategy<Value = Vec<Generated>> {
    let wants = prop::sample::select(
        &[Wants::OneCall, Wants::CallEach, Wants::Loop, Wants::Conditional][..],
    );
    let forms = prop::sample::select(&[Form::Heredoc, Form::Quoted, Form::File][..]);
    let one = (0..SHAPES.len(), any::<u8>(), wants, forms);
    prop::collection::vec(
        one.prop_map(|(shape, needs, wants, form)| Generated { shape, needs, wants, form }),
        2..6,
    )
}

impl Generated {
    fn lines(&self, index: usize) -> String {
        let earlier = (0..index).filter(|other| self.needs & (1 << other) != 0);
        let needs: Vec<String> = earlier.map(|other| format!("s{other}")).collect();
        let all = needs.join(" ");

        let wants = match self.wants {
            _ if needs.is_empty() => String::new(),
            Wants::OneCall => format!("SYNC want U {all}\n"),
            Wants::CallEach => needs.iter().map(|need| format!("SYNC want U {need}\n")).collect(),
            Wants::Loop => format!("for need in {all}; do\n  SYNC want U \"$need\"\ndone\n"),
            Wants::Conditional => format!("[ -f x ] && SYNC want U {all}\n"),
        };
        let lines = SHAPES[self.shape].0.replace("WAIT", &(wants + "SYNC start U"));
        spelled(&lines.replace('U', &format!("s{index}")))
    }
}

fn template(scripts: &[Generated]) -> Project {
    let mut project = Project::empty();
    let mut main = AGENT.to_owned();
    for (index, one) in scripts.iter().enumerate() {
        let (name, lines) = (format!("s{index}"), one.lines(index));
        let value = match one.form {
            Form::Heredoc => heredoc(&lines),
            Form::Quoted => format!("{lines:?}"),
            Form::File => {
                project = project.file(&name, &lines);
                format!("file(\"{name}\")")
            }
        };
        main += &script(&name, &format!("script = {value}"));
    }
    project.file("main.tf", main)
}

/// Who waits for whom, directly or not, by rules or by units.
fn waits(project: &Project) -> BTreeSet<(String, String)> {
    let by_units = edges(project, "sync_dependencies", "unit");
    let direct = edges(project, "dependencies", "requires").into_iter().chain(by_units);
    let mut all: BTreeSet<_> = direct.map(|[run, after, _]| (run, after)).collect();

    loop {
        let onward = |(run, via): &(String, String)| {
            let from_there = all.iter().filter(|(from, _)| from == via);
            from_there.map(|(_, after)| (run.clone(), after.clone())).collect::<Vec<_>>()
        };
        let longer: Vec<_> = all.iter().flat_map(onward).filter(|way| !all.contains(way)).collect();
        if longer.is_empty() {
            return all;
        }
        all.extend(longer);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_waits_stay_the_same(scripts in scripts()) {
        let project = template(&scripts);
        let generated = |name: &str| &scripts[name[1..].parse::<usize>().unwrap()];
        let before = waits(&project);

        let fixed = fix(&project);
        prop_assert_eq!(waits(&project), before, "{}", fixed);

        for [_, after, requires] in edges(&project, "dependencies", "requires") {
            prop_assert_eq!(SHAPES[generated(&after).shape].1, Some(requires.as_str()), "{}", fixed);
        }
        // A loop has one `want` for all its units, so one that must stay keeps the others.
        for [run, after, _] in edges(&project, "sync_dependencies", "unit") {
            let may_stay = matches!(generated(&run).wants, Wants::Conditional | Wants::Loop);
            prop_assert!(may_stay || SHAPES[generated(&after).shape].1.is_none(), "{}", fixed);
        }
    }
}
