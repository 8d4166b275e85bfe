//! `orderlint fetch` and `--fetch`, against servers that the tests start on loopback.
//!
//! Each command runs with an empty environment and a home and a cache of its own. Every host in a
//! template is one of these servers, or is overridden to be one.

mod archives;
mod cache;
mod credentials;
mod failures;
#[cfg(unix)]
mod git;
mod registry;
mod server;
mod terraform;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use walkdir::WalkDir;

use crate::support::{Output, Project, finish, order, script, scripts, text};
use server::{Reply, Server};

const CLEAN: [&str; 0] = [];
const PROVEN: [&str; 1] = ["error[unorderable-script]"];
const ASSUMED: [&str; 1] = ["warning[unorderable-script]"];
const UNCHECKED: [&str; 1] = ["note[unchecked]"];

/// A home, a cache, and a repository in `work`.
struct User {
    project: Project,
    environment: Vec<(String, String)>,
}

impl User {
    /// The user of a template that has a rule about `module.it`.
    fn calling(source: &str, version: &str) -> Self {
        let project = Project::empty().git("work").file("home/roots.pem", server::certificate());
        let user = Self { project, environment: Vec::new() };
        user.call(source, version);
        user
    }

    fn call(&self, source: &str, version: &str) {
        let call = call("it", source, version).replace("var.agent_id", "coder_agent.main.id");
        let rule = order("o", r#"["coder_script.a"]"#, r#"["module.it"]"#);
        self.write("work/main.tf", scripts(&["a"]) + &call + &rule);
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.project.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The text of a path, for the environment.
    fn path(&self, name: &str) -> String {
        self.project.path(name).display().to_string()
    }

    fn set(&mut self, variable: &str, value: &str) {
        self.environment.push((variable.into(), value.into()));
    }

    /// Writes Terraform's configuration with a `host` block that leads `host` to `server`.
    fn override_host(&self, host: &str, server: &Server) {
        let url = server.url("/v1/");
        let block =
            format!("host \"{host}\" {{\n  services = {{ \"modules.v1\" = \"{url}\" }}\n}}\n");
        self.write(if cfg!(windows) { "home/terraform.rc" } else { "home/.terraformrc" }, block);
    }

    fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.project.path("work")).env_clear();
        for variable in ["PATH", "SYSTEMROOT"] {
            command.envs(std::env::var_os(variable).map(|value| (variable, value)));
        }

        command.envs(["HOME", "USERPROFILE", "APPDATA"].map(|name| (name, self.path("home"))));
        command.env("ORDERLINT_CACHE_DIR", self.path("cache"));
        command.env("SSL_CERT_FILE", self.path("home/roots.pem"));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(self.environment.iter().cloned());
        command
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_orderlint"));
        command.args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        finish(&mut self.command(arguments), b"")
    }

    fn check(&self, arguments: &[&str]) -> Output {
        self.run(&[&["--format", "json"], arguments].concat())
    }

    fn codes(&self) -> Vec<String> {
        self.check(&[]).codes()
    }

    /// The message and the help of the first finding.
    fn message(&self) -> String {
        let found = &self.check(&[]).diagnostics()[0];
        format!("{}; {}", text(&found["message"]), text(&found["help"]))
    }

    /// Fetches, which has to succeed, and gives what is printed.
    #[track_caller]
    fn fetch(&self) -> String {
        let output = self.run(&["fetch"]);
        assert_eq!((output.status, output.stderr.as_str()), (0, ""));
        output.stdout
    }

    /// Fetches, which has to fail with these words, and gives all that is said.
    #[track_caller]
    fn fails(&self, words: &str) -> String {
        let output = self.run(&["fetch"]);
        assert_eq!(output.status, 2, "{}{}", output.stdout, output.stderr);
        assert_has(&output.stderr, words);
        output.stderr
    }

    fn cached_files(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.project.path("cache")).into_iter().flatten();
        entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path()).collect()
    }

    fn cache_holds(&self, secret: &str) -> bool {
        self.cached_files().iter().any(|file| {
            let content = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
            content.contains(secret) || file.to_string_lossy().contains(secret)
        })
    }
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}

/// A call as a module would write it.
fn call(name: &str, source: &str, version: &str) -> String {
    let version =
        if version.is_empty() { String::new() } else { format!("  version = {version:?}\n") };
    format!("module \"{name}\" {{\n  source = {source:?}\n{version}  agent_id = var.agent_id\n}}\n")
}

/// A module that a rule can order.
fn sound_module() -> String {
    format!("variable \"agent_id\" {{}}\n{}", script("s", "agent_id = var.agent_id"))
}

/// A module whose script runs in both phases, so a finding shows that it was read.
fn faulty_module() -> String {
    sound_module().replace("run_on_start = true", "run_on_start = true\n  run_on_stop = true")
}

/// A module that only calls another.
fn wrapper(source: &str, version: &str) -> String {
    format!("variable \"agent_id\" {{}}\n{}", call("inner", source, version))
}

/// Each entry is a name and a content. A content of `-> TARGET` makes a link.
fn tar_gz(entries: &[(&str, &str)]) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut builder = tar::Builder::new(gzip);
    for (name, content) in entries {
        // The name is set as bytes, since the library would refuse a bad one.
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_mode(0o644);

        let mut body = content.as_bytes();
        if let Some(target) = content.strip_prefix("-> ") {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name_literal(target).unwrap();
            body = b"";
        }
        header.set_size(body.len() as u64);
        header.set_cksum();
        builder.append(&header, body).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// Takes what `tar_gz` takes.
fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ::zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = ::zip::write::SimpleFileOptions::default();
    for (name, content) in entries {
        if let Some(target) = content.strip_prefix("-> ") {
            writer.add_symlink(name, target, options).unwrap();
        } else {
            writer.start_file(name, options).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

/// An archive of one module.
fn package(main: &str) -> Reply {
    Reply::ok(tar_gz(&[("main.tf", main)]))
}

impl Server {
    /// Makes this a registry with `acme/NAME/coder`. Each release is a version and its `main.tf`.
    /// Gives the module's source.
    fn publish(&self, name: &str, releases: &[(&str, &str)]) -> String {
        self.reply("/.well-known/terraform.json", Reply::json(json!({"modules.v1": "/v1/"})));

        let versions: Vec<_> = releases.iter().map(|(it, _)| json!({"version": it})).collect();
        let list = json!({"modules": [{"versions": versions}]});
        self.reply(&format!("/v1/acme/{name}/coder/versions"), Reply::json(list));

        for (version, main) in releases {
            let version = version.trim_start_matches('v');
            let archive = format!("/files/{name}-{version}.tar.gz");
            self.reply(
                &format!("/v1/acme/{name}/coder/{version}/download"),
                Reply::location(&archive),
            );
            self.reply(&archive, package(main));
        }
        format!("{}/acme/{name}/coder", self.host)
    }
}

const VERSIONS: &str = "/v1/acme/kit/coder/versions";
const DOWNLOAD: &str = "/v1/acme/kit/coder/1.0.0/download";
const ARCHIVE: &str = "/files/kit-1.0.0.tar.gz";

/// A registry over TLS with one faulty release at the paths above, and a user who calls it.
fn one_release() -> (Server, User) {
    let server = Server::tls();
    let source = server.publish("kit", &[("1.0.0", &faulty_module())]);
    (server, User::calling(&source, "1.0.0"))
}
