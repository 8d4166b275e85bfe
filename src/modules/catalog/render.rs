//! The facts of one release as the smallest Terraform module that has them.

use indexmap::{IndexMap, IndexSet};

use super::expression::{Expressions, text};

/// The argument by which a wrapped module is given script text that may make any sync call.
pub const UNSTATED_SCRIPT: &str = "unstated_script";

/// The arguments of a catalogued `coder_script` that list statements of its effects, and shell texts
/// that run its hooks in their folders. They stand apart from its `script`, so that only the search
/// for races evaluates the inputs that they rest on.
pub const EFFECTS: &str = "effects";
pub const HOOKS: &str = "hooks";

/// One line: `KIND WORD... [if CONDITION]`.
struct Fact<'a> {
    kind: &'a str,
    words: Vec<&'a str>,
    /// As HCL.
    condition: Option<String>,
}

/// A fact that gives an argument a value.
struct Assignment<'a> {
    name: &'a str,
    /// As the catalogue writes it.
    value: &'a str,
    fact: &'a Fact<'a>,
}

/// Lines of text, by their condition. One that is unknown then hides only its own effects.
#[derive(Default)]
struct Effects(IndexMap<Option<String>, String>);

struct Renderer {
    expressions: Expressions,
}

/// `None` if a line is not one of the format's.
pub(super) fn module(title: &str, lines: &[&str]) -> Option<String> {
    let renderer = Renderer { expressions: Expressions::new(title) };
    let lines: Vec<String> = lines.iter().map(|line| escape_quoted_spaces(line)).collect();
    let facts: Vec<Fact> = lines.iter().map(|line| renderer.fact(line)).collect::<Option<_>>()?;

    let mut module = String::new();
    if lines.iter().any(|line| line.contains(" workspace.")) {
        module += "data \"coder_workspace\" \"me\" {}\n";
    }

    // A module that wraps this one says what the text does that it gives to a hook.
    let hooks = facts.iter().filter(|fact| matches!(fact.kind, "runs" | "may-run"));
    for hook in hooks.filter_map(Fact::first_word).collect::<IndexSet<_>>() {
        module += &format!(
            "variable \"{}_{EFFECTS}\" {{ default = null }}\n",
            hook.trim_matches(['{', '}'])
        );
    }

    let is_head = |fact: &Fact| {
        matches!(fact.kind, "input" | "script" | "app" | "parameter" | "wraps" | "output")
    };
    for group in facts.chunk_by(|_, next| !is_head(next)) {
        let (head, details) = group.split_first()?;
        module += &match head.kind {
            "input" => renderer.input(head)?,
            "script" => renderer.script(head, details)?,
            "app" => renderer.named(head, details, "resource \"coder_app\"", "slug")?,
            "parameter" => renderer.named(head, details, "data \"coder_parameter\"", "name")?,
            "wraps" => renderer.wraps(head, details)?,
            "output" => renderer.output(head, details)?,
            _ => return None,
        };
    }
    Some(module)
}

/// After this, every space parts two words. HCL turns the escapes back into spaces.
fn escape_quoted_spaces(line: &str) -> String {
    let stretches = line.split('"').enumerate().map(|(position, stretch)| match position % 2 {
        0 => stretch.to_owned(),
        _ => stretch.replace(' ', "\\u0020"),
    });
    stretches.collect::<Vec<_>>().join("\"")
}

/// Text of an effect, in which `$(NAME)` is a variable of the environment.
fn word(written: &str) -> Option<String> {
    let mut pieces = written.split("$(");
    let mut word = text(pieces.next()?)?;
    for piece in pieces {
        let (name, rest) = piece.split_once(')')?;
        word += &format!("$${{{name}}}{}", text(rest)?);
    }
    Some(word)
}

impl Effects {
    fn add(&mut self, fact: &Fact, line: String) {
        *self.0.entry(fact.condition.clone()).or_default() += &(line + "\\n");
    }

    fn elements(&self) -> String {
        let element = |(condition, text): (&Option<String>, &String)| match condition {
            Some(condition) => format!("{condition} ? \"{text}\" : null,"),
            None => format!("\"{text}\","),
        };
        self.0.iter().map(element).collect()
    }
}

impl<'a> Fact<'a> {
    fn first_word(&self) -> Option<&'a str> {
        self.words.first().copied()
    }

    fn holds(&self) -> &str {
        self.condition.as_deref().unwrap_or("true")
    }
}

impl Renderer {
    fn fact<'a>(&self, line: &'a str) -> Option<Fact<'a>> {
        let (statement, condition) = match line.split_once(" if ") {
            Some((statement, condition)) => {
                (statement, Some(self.expressions.condition(condition)?))
            }
            None => (line, None),
        };
        let mut words = statement.split(' ');
        Some(Fact { kind: words.next()?, words: words.collect(), condition })
    }

    fn input(&self, fact: &Fact) -> Option<String> {
        let mut words = fact.words.iter().copied();
        let mut block = format!("variable \"{}\" {{\n", words.next()?);
        while let Some(word) = words.next() {
            block += &match word {
                "string" | "number" | "bool" => format!("type = {word}\n"),
                "default" => format!("default = {}\n", self.expressions.value(words.next()?)?),
                "never-null" => "nullable = false\n".into(),
                "sensitive" => "sensitive = true\n".into(),
                _ => return None,
            };
        }
        Some(block + "}\n")
    }

    /// The name of a block, and the argument that gives it its instances.
    fn instances<'a>(&self, head: &Fact<'a>) -> Option<(&'a str, String)> {
        let word = head.words.first()?;
        Some(match word.split_once('[') {
            None => (word, String::new()),
            Some((name, "0]")) => (name, format!("count = {} ? 1 : 0\n", head.holds())),
            Some((name, "*]")) => {
                (name, format!("count = {} ? {} : 0\n", head.holds(), self.expressions.unknown))
            }
            Some((name, "\"*\"]")) => (name, format!("for_each = {}\n", self.expressions.unknown)),
            Some(_) => return None,
        })
    }

    /// Arguments, each with the value of the first of its facts that holds.
    fn arguments(&self, assignments: &[Assignment]) -> Option<String> {
        let mut values: IndexMap<&str, String> = IndexMap::new();
        for &Assignment { name, value, fact } in assignments.iter().rev() {
            let value = self.expressions.value(value)?;
            let otherwise = values.entry(name).or_insert_with(|| self.expressions.unknown.clone());
            *otherwise = match &fact.condition {
                Some(condition) => format!("{condition} ? {value} : ({otherwise})"),
                None => value,
            };
        }
        Some(values.iter().map(|(name, value)| format!("{name} = {value}\n")).collect())
    }

    fn script(&self, head: &Fact, details: &[Fact]) -> Option<String> {
        let (name, mut body) = self.instances(head)?;
        let mut script = String::new();
        let mut assignments = Vec::new();
        let (mut effects, mut hooks) = (Effects::default(), Effects::default());
        let mut given_effects = String::new();

        for fact in details {
            if let ("runs" | "may-run", [hook, ..]) = (fact.kind, &fact.words[..]) {
                given_effects += &format!("var.{}_{EFFECTS},", hook.trim_matches(['{', '}']));
            }
            match (fact.kind, &fact.words[..]) {
                ("effect", words) => effects.add(fact, word(&words.join("\\t"))?),
                ("hook", [hook, folder]) => {
                    hooks.add(fact, format!("(cd '{}'; {})", word(folder)?, self.run(hook)?));
                }
                ("phase", [phase @ ("start" | "stop")]) => {
                    body += &format!("run_on_{phase} = {}\n", fact.holds())
                }
                ("blocks-login", []) => body += &format!("start_blocks_login = {}\n", fact.holds()),
                ("agent", [value]) => {
                    assignments.push(Assignment { name: "agent_id", value, fact })
                }
                ("named", [value]) => {
                    assignments.push(Assignment { name: "display_name", value, fact })
                }
                ("timeout", [value]) => {
                    assignments.push(Assignment { name: "timeout", value, fact })
                }
                (kind, _) => {
                    let mut line = self.command(fact)? + "\\n";
                    if let Some(condition) = &fact.condition {
                        line = format!("%{{if {condition}}}{line}%{{endif}}");
                    }
                    // A trap is set before anything can fail.
                    script.insert_str(if kind == "sync-on-exit" { 0 } else { script.len() }, &line);
                }
            }
        }

        body += &self.arguments(&assignments)?;
        body += &format!("{EFFECTS} = [{}{given_effects}]\n", effects.elements());
        if !hooks.0.is_empty() {
            body += &format!("{HOOKS} = [{}]\n", hooks.elements());
        }
        Some(format!("resource \"coder_script\" \"{name}\" {{\n{body}script = \"{script}\"\n}}\n"))
    }

    /// An app or a parameter. `name` is the argument that names it.
    fn named(&self, head: &Fact, details: &[Fact], header: &str, name: &str) -> Option<String> {
        let (label, instances) = self.instances(head)?;
        let mut assignments = Vec::new();
        for fact in details {
            let ("named", [value]) = (fact.kind, &fact.words[..]) else { return None };
            assignments.push(Assignment { name, value, fact });
        }
        Some(format!("{header} \"{label}\" {{\n{instances}{}}}\n", self.arguments(&assignments)?))
    }

    /// Shell text that the reader takes to mean what a fact says. It is never run.
    fn command(&self, fact: &Fact) -> Option<String> {
        let call = || Some(format!("coder exp sync {}", text(&fact.words.join(" "))?));
        let perhaps = |command: String| format!("if $CONDITION; then {command}; fi");

        Some(match (fact.kind, &fact.words[..]) {
            ("sync" | "may-sync", ["?"]) => format!("${{{}}}", self.expressions.unknown),
            ("sync", _) => call()?,
            ("may-sync", _) => perhaps(call()?),
            ("sync-on-exit", _) => format!("trap '{}' EXIT", call()?),
            ("works", []) => "$WORK".into(),
            ("works", ["or-exits"]) => "$WORK || exit 1".into(),
            ("runs", words) => self.hook(words)?,
            ("may-run", words) => perhaps(self.hook(words)?),
            _ => return None,
        })
    }

    /// Runs an input as a file, so that its first line counts.
    fn run(&self, hook: &str) -> Option<String> {
        Some(format!(
            "<(echo '${{orderlint::hook({})}}' | base64 -d)",
            self.expressions.value(hook)?
        ))
    }

    /// Its folder is a matter of effects, and is not known here.
    fn hook(&self, words: &[&str]) -> Option<String> {
        let run = format!("(cd $FOLDER; {})", self.run(words.first()?)?);
        match words[1..] {
            [] => Some(run),
            ["detached"] => Some(format!("{{ {run} >/dev/null 2>&1 & }}")),
            _ => None,
        }
    }

    fn wraps(&self, head: &Fact, details: &[Fact]) -> Option<String> {
        let (name, mut body) = self.instances(head)?;
        body += &match head.words[1..] {
            ["?"] => "source = \"?\"\n".into(),
            [module] => format!("source = \"registry.coder.com/{module}/coder\"\n"),
            [module, version] => {
                format!("source = \"registry.coder.com/{module}/coder\"\nversion = \"{version}\"\n")
            }
            _ => return None,
        };

        let mut assignments = Vec::new();
        let mut effects: IndexMap<&str, Effects> = IndexMap::new();
        for fact in details {
            match (fact.kind, &fact.words[..]) {
                ("pass", [name, value]) => assignments.push(Assignment { name, value, fact }),
                ("sync", ["?"]) => {
                    assignments.push(Assignment { name: UNSTATED_SCRIPT, value: "?", fact })
                }
                ("in", [hook, "effect", words @ ..]) => {
                    effects.entry(hook).or_default().add(fact, word(&words.join("\\t"))?)
                }
                _ => return None,
            }
        }

        body += &self.arguments(&assignments)?;
        for (hook, effects) in effects {
            body += &format!("{hook}_{EFFECTS} = [{}]\n", effects.elements());
        }
        Some(format!("module \"{name}\" {{\n{body}}}\n"))
    }

    fn output(&self, head: &Fact, details: &[Fact]) -> Option<String> {
        let list = |fact: &Fact| {
            let list = match (fact.kind, &fact.words[..]) {
                ("unit", [unit]) => format!("[\"{}\"]", text(unit)?),
                ("units", [list]) => self.expressions.value(list)?,
                _ => return None,
            };
            Some(match &fact.condition {
                Some(condition) => format!("{condition} ? {list} : []"),
                None => list,
            })
        };

        let value = if details.first()?.kind == "value" {
            let assignment =
                |fact| Some(Assignment { name: "value", value: Fact::first_word(fact)?, fact });
            self.arguments(&details.iter().map(assignment).collect::<Option<Vec<_>>>()?)?
        } else {
            let lists: Vec<String> = details.iter().map(list).collect::<Option<_>>()?;
            format!("value = concat({})\n", lists.join(", "))
        };
        Some(format!("output \"{}\" {{\n{value}}}\n", head.words.first()?))
    }
}
