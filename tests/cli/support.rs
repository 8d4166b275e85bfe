//! Running the binary on files that a test writes.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A scratch folder. It is outside any git repository until `git` is called.
pub struct Project(tempfile::TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub const AGENT: &str = "resource \"coder_agent\" \"main\" {}\n";

/// A start script on the main agent. `extra` are more arguments, one a line.
pub fn script(name: &str, extra: &str) -> String {
    let agent = if extra.contains("agent_id") { "" } else { "  agent_id = coder_agent.main.id\n" };
    let phase = if extra.contains("run_on_") { "" } else { "  run_on_start = true\n" };
    let extra: String = extra.lines().map(|line| format!("  {line}\n")).collect();
    format!("resource \"coder_script\" \"{name}\" {{\n{agent}{phase}{extra}}}\n")
}

/// The agent and a start script for each name.
pub fn scripts(names: &[&str]) -> String {
    names.iter().fold(AGENT.to_owned(), |text, name| text + &script(name, ""))
}

/// A data source with one rule. `run` and `after` are HCL, and `after` may be followed by more
/// arguments.
pub fn order(name: &str, run: &str, after: &str) -> String {
    format!(
        "data \"coder_script_order\" \"{name}\" {{\n  rule {{\n    run   = {run}\n    after = {after}\n  }}\n}}\n"
    )
}

pub fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_orderlint"));
    command.current_dir(folder).args(arguments).env_remove("TF_DATA_DIR").env_remove("NO_COLOR");
    // Nothing makes this folder, so no test sees the modules that its user has fetched.
    command.env("ORDERLINT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-cache"));
    command
}

pub fn finish(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that does not read its input may have ended already.
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).expect("the output is not UTF-8");
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    Output {
        status: output.status.code().unwrap_or_else(|| panic!("killed by a signal: {stderr}")),
        stdout,
        stderr,
    }
}

pub fn run_in(folder: &Path, arguments: &[&str]) -> Output {
    finish(&mut command(folder, arguments), b"")
}

impl Project {
    pub fn empty() -> Self {
        // The default prefix is a dot, and hidden folders are not searched.
        Self(tempfile::Builder::new().prefix("project").tempdir().unwrap())
    }

    /// A project with one file, `main.tf`.
    pub fn with(main: impl AsRef<[u8]>) -> Self {
        Self::empty().file("main.tf", main)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Makes `folder` a git repository, as far as orderlint can tell.
    pub fn git(self, folder: &str) -> Self {
        self.file(&format!("./{folder}/.git/HEAD"), "ref: refs/heads/main\n")
    }

    #[cfg(unix)]
    pub fn link(self, name: &str, target: &str) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        run_in(self.0.path(), arguments)
    }

    /// `check --format json` with more arguments.
    pub fn check(&self, arguments: &[&str]) -> Output {
        self.run(&[&["check", "--format", "json"], arguments].concat())
    }
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        self.json()["diagnostics"].as_array().unwrap().clone()
    }

    /// Each diagnostic of a JSON report as `severity[code]`.
    pub fn codes(&self) -> Vec<String> {
        self.diagnostics()
            .iter()
            .map(|found| format!("{}[{}]", text(&found["severity"]), text(&found["code"])))
            .collect()
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
