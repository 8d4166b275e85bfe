//! Seeded, harmless scripts. Each command that a run logs has a number of its own.

pub struct Generator {
    seed: u64,
    commands: usize,
    is_bash: bool,
    /// The functions that are defined so far. A function calls only earlier ones.
    functions: usize,
    loops: usize,
    is_in_function: bool,
    /// Text inside single quotes can have no more of them.
    is_quoted: bool,
    writes_no_file: bool,
}

const VARIABLES: [&str; 3] = ["a", "b", "c"];
const VALUES: [&str; 6] = ["x", "y", "xy", "\"\"", "\"x y\"", "1"];

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            seed: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1,
            commands: 0,
            is_bash: !seed.is_multiple_of(3),
            functions: 0,
            loops: 0,
            is_in_function: false,
            is_quoted: false,
            writes_no_file: false,
        }
    }

    pub fn script(&mut self) -> String {
        let mut lines = vec![if self.is_bash { "#!/bin/bash" } else { "#!/bin/sh" }.to_owned()];
        if self.roll(3) == 0 {
            lines.push("set -e".into());
        }
        for name in &VARIABLES[..self.roll(4)] {
            lines.push(format!("{name}={}", self.pick(&VALUES)));
        }
        for _ in 0..self.roll(3) {
            lines.push(self.function());
        }
        lines.push(self.sync());
        for _ in 0..2 + self.roll(5) {
            lines.push(self.statement(3));
        }
        if self.roll(4) == 0 {
            lines.push(self.job(2));
        }
        lines.join("\n") + "\n"
    }

    /// xorshift64*
    pub fn roll(&mut self, sides: usize) -> usize {
        self.seed ^= self.seed >> 12;
        self.seed ^= self.seed << 25;
        self.seed ^= self.seed >> 27;
        (self.seed.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 33) as usize % sides
    }

    pub fn pick(&mut self, all: &[&'static str]) -> &'static str {
        all[self.roll(all.len())]
    }

    fn number(&mut self) -> usize {
        self.commands += 1;
        self.commands
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&VARIABLES)
    }

    fn word(&mut self) -> String {
        let name = self.variable();
        match self.roll(14) {
            0..=3 => format!("\"${name}\""),
            4 | 5 => format!("${name}"),
            6 => format!("\"${{{name}:-z}}\""),
            7 => format!("${{{name}:+\"p q\"}}"),
            8 => format!("\"${{{name}{}}}\"", self.pick(&["#x", "%y", "%%[xy]*", "##* ", "-u"])),
            9 => format!("\"$(echo ${name} k)\""),
            10 => self.pick(&["\"$1\"", "\"$@\"", "$#", "\"$?\"", "\"$FROM_ENV\""]).into(),
            11 if self.is_bash => self.pick(&["\"${a/x/z}\"", "\"${b[@]}\"", "${#c}"]).into(),
            _ => self.pick(&VALUES).into(),
        }
    }

    fn work(&mut self) -> String {
        let wrapper = match self.roll(8) {
            0 => self.pick(&[
                "sudo ",
                "sudo -iu me ",
                "env V=1 ",
                "timeout 9 ",
                "nice -n1 ",
                "command ",
            ]),
            _ => "",
        };
        format!("{wrapper}work {} {}", self.number(), self.word())
    }

    fn sync(&mut self) -> String {
        let verb = self.pick(&["start", "complete"]);
        format!("coder exp sync {verb} {}", self.number())
    }

    fn server(&mut self) -> String {
        let wrapper = self.pick(&["", "", "", "nohup ", "timeout 9 ", "exec "]);
        format!("{wrapper}code-server {}{}", self.number(), self.redirection())
    }

    fn redirection(&mut self) -> &'static str {
        let both = if self.is_bash { " &>log" } else { " 2>&1 >log" };
        self.pick(&["", "", " >log 2>&1", " >log 2>&1", " >/dev/null", " 2>log", " >&- 2>&-", both])
    }

    fn test(&mut self, depth: usize) -> String {
        let (name, value) = (self.variable(), self.pick(&VALUES));
        match self.roll(16) {
            0..=3 => format!("ask {} {}", self.number(), self.roll(3)),
            4 | 5 => format!("[ \"${name}\" {} {value} ]", self.pick(&["=", "!="])),
            6 => format!("[ {} {} ]", self.pick(&["-n", "-z"]), self.word()),
            7 => "[ -n \"$FROM_ENV\" ]".into(),
            8 if self.is_bash => {
                let pattern = self.pick(&["x*", "?", "[!x]*", "\"x*\"", "$b", "*y || -z $c"]);
                format!("[[ ${name} == {pattern} ]]")
            }
            9 => self.pick(&["true", "false", "[ $? -ne 0 ]"]).into(),
            10 => self.work(),
            11 if depth > 0 => format!("! {{ {}; }}", self.test(depth - 1)),
            12 if depth > 0 => {
                let operator = self.pick(&["&&", "||"]);
                format!("{} {operator} {}", self.test(depth - 1), self.test(depth - 1))
            }
            13 if depth > 0 => format!("( {}\n)", self.block(depth - 1)),
            _ => self.call(),
        }
    }

    fn call(&mut self) -> String {
        if self.functions == 0 || self.is_quoted {
            return self.work();
        }
        format!("f{} {}", self.roll(self.functions), self.word())
    }

    fn function(&mut self) -> String {
        self.is_in_function = true;
        let mut bodies = [self.block(2), self.block(1)]
            .map(|body| format!("f{}() {{\n{body}\n}}", self.functions));
        if self.roll(3) == 0 {
            bodies[0] = bodies[0].replacen('\n', &format!("\nlocal {}=y\n", self.variable()), 1);
        }
        self.is_in_function = false;

        let [first, second] = bodies;
        let text = match self.roll(5) {
            0 => format!("if {}; then {first}; else {second}; fi", self.test(0)),
            _ => first,
        };
        self.functions += 1;
        text
    }

    fn block(&mut self, depth: usize) -> String {
        let statements: Vec<String> =
            (0..1 + self.roll(3)).map(|_| self.statement(depth)).collect();
        statements.join("\n")
    }

    /// A block that another process runs, where no loop or function is around it.
    fn apart(&mut self, depth: usize) -> String {
        let outer = (std::mem::take(&mut self.loops), std::mem::take(&mut self.is_in_function));
        let text = self.block(depth);
        (self.loops, self.is_in_function) = outer;
        text
    }

    fn quoted(&mut self, depth: usize) -> String {
        self.is_quoted = true;
        let text = self.apart(depth);
        self.is_quoted = false;
        format!("'{text}'")
    }

    fn body(&mut self, depth: usize) -> String {
        self.loops += 1;
        let text = self.block(depth);
        self.loops -= 1;
        text
    }

    fn jump(&mut self) -> &'static str {
        match self.roll(6) {
            0..=2 if self.loops > 0 => self.pick(&["break", "break", "continue", "break 2"]),
            0..=3 if self.is_in_function => self.pick(&["return", "return 0", "return 1"]),
            _ => self.pick(&["exit", "exit 0", "exit 1", "exit 1"]),
        }
    }

    fn simple(&mut self) -> String {
        let name = self.variable();
        match self.roll(24) {
            0..=6 => self.work(),
            7 | 8 => self.sync(),
            9..=11 => format!("{name}={}", self.word()),
            12 => format!("{} {name}", self.pick(&["export", "export", "unset"])),
            13 => format!("{name}=$({})", self.work()),
            14 => self.pick(&["set -e", "set +e", "set -- x y", "set -a", "exec >log 2>&1"]).into(),
            15 if self.is_bash => {
                self.pick(&["set -o pipefail", "b+=(x y)", "a+=y", "((c++))"]).into()
            }
            16 => format!("{name}={} {}", self.word(), self.call()),
            17 => self.server(),
            18 => {
                self.pick(&["wait", "wait $!", ". ./settings.env", ". ./unseen", "echo k"]).into()
            }
            19 => format!(": $(({name} = 1)) \"${{{}:=d}}\"", self.variable()),
            _ => self.call() + self.redirection(),
        }
    }

    fn job(&mut self, depth: usize) -> String {
        // Two rounds of a loop could start jobs that race for one file.
        let outer = std::mem::replace(&mut self.writes_no_file, true);
        let job = match self.roll(9) {
            0..=2 => self.server(),
            3 => format!("cd . && {}", self.server()),
            4 => format!("( {}\n{} ){}", self.work(), self.server(), self.redirection()),
            5 => format!("{{ {}\n{}\n}}{}", self.apart(0), self.server(), self.redirection()),
            6 => format!("code-server {} 2>&1 | tee log{}", self.number(), self.redirection()),
            7 => format!("while true; do tick {}; done{}", self.number(), self.redirection()),
            _ => format!("{{ {}\n}}", self.apart(depth)),
        };
        self.writes_no_file = outer;
        job + " &"
    }

    fn statement(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.roll(5) < 3) else {
            return self.simple();
        };
        let name = self.variable();

        match self.roll(26) {
            0..=2 => format!("if {}; then\n{}\nfi", self.test(depth), self.block(depth)),
            3 | 4 => {
                let (test, first, second) =
                    (self.test(depth), self.block(depth), self.block(depth));
                format!("if {test}; then\n{first}\nelse\n{second}\nfi")
            }
            5..=7 => format!("{} {} {}", self.test(depth), self.pick(&["&&", "||"]), self.jump()),
            8 | 9 => format!("{} {} {}", self.test(depth), self.pick(&["&&", "||"]), self.simple()),
            10 => {
                let pattern = self.pick(&["x", "x*", "?", "\"\"|y", "[xy]"]);
                let (word, first, second) = (self.word(), self.block(depth), self.block(depth));
                format!("case {word} in\n{pattern}) {first}\n;;\n*y*) {second}\n;;\nesac")
            }
            11 => format!(
                "for {name} in {} {}; do\n{}\ndone",
                self.word(),
                self.word(),
                self.body(depth)
            ),
            12 | 13 => {
                let (keyword, test) = (self.pick(&["while", "until"]), self.test(0));
                format!("{keyword} {test}; do\ntick {}\n{}\ndone", self.number(), self.body(depth))
            }
            14 => format!("while true; do\ntick {}\n{}\ndone", self.number(), self.body(depth)),
            15 => format!(
                "printf \"x\\ny\\n\" | while read -r {name}; do\n{}\ndone",
                self.apart(depth)
            ),
            16 => format!("( {}\n){}", self.apart(depth), self.redirection()),
            17 => format!("{{ {}\n}}{}", self.block(depth), self.redirection()),
            18 => format!("{{ {}\n}} | {}", self.apart(depth), self.pick(&["cat", "tee log"])),
            19 => self.job(depth),
            _ if self.is_quoted => self.simple(),
            20 => self.trap(),
            21 => format!("{} {}", self.shell(" -c"), self.quoted(depth)),
            22 => format!("eval {}", self.quoted(depth)),
            23 => "trap - EXIT".into(),
            _ if self.writes_no_file => self.simple(),
            _ => self.written_file(depth),
        }
    }

    /// A trap that exits or never ends hides the script's status, so it reports that first.
    fn trap(&mut self) -> String {
        let mut action = self.quoted(0);
        if ["code-server", "wait", "unseen"].iter().any(|word| action.contains(word)) {
            action.insert_str(1, "ending $?\n");
        }
        format!("trap {action} {}", self.pick(&["EXIT", "EXIT", "TERM", "0 INT"]))
    }

    fn shell(&mut self, flag: &str) -> String {
        let wrapper = self.pick(&["", "", "sudo ", "timeout 9 ", "a=y "]);
        format!("{wrapper}{}{flag}", if self.is_bash { "bash" } else { "sh" })
    }

    fn written_file(&mut self, depth: usize) -> String {
        let file = format!("file{}", self.number());
        self.writes_no_file = true;
        let text = self.quoted(depth);
        self.writes_no_file = false;

        let change = match self.roll(6) {
            0 => format!("mv {file} moved && cp moved ./{file}\n"),
            1 => format!("sed -i 1,99d {file}\n"),
            2 => format!("{} && echo exit >{file}\n", self.test(0)),
            _ => String::new(),
        };
        let runner = if self.roll(2) == 0 { ".".into() } else { self.shell("") };
        format!("cat >{file} <<'END'\n{}\nEND\n{change}{runner} ./{file}", text.trim_matches('\''))
    }
}
