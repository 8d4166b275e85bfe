//! Tokens and host overrides, from where Terraform finds them.
//!
//! <https://developer.hashicorp.com/terraform/cli/config/config-file>

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use regex::Regex;

use super::error::cause;
use crate::terraform::normal_host;

/// It has no `Debug`, so that no token is printed by accident.
#[derive(Default)]
pub struct CliConfig {
    tokens: BTreeMap<String, String>,
    /// For each host that has a `services` override, the URL of each service.
    services: BTreeMap<String, BTreeMap<String, String>>,
    pub problems: Vec<String>,
}

impl CliConfig {
    pub fn load() -> Self {
        let mut config = Self::default();

        let variables = ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"];
        match variables.iter().filter_map(env::var_os).find(|path| !path.is_empty()) {
            // A file that is named stands in for all the others.
            Some(path) => config.add_file(path.as_ref()),
            None => {
                for path in usual_files() {
                    config.add_file(&path);
                }
            }
        }

        // The environment wins. It spells a hyphen as two underscores, and a dot as one.
        for (name, token) in env::vars_os() {
            let host = name.to_str().and_then(|name| name.strip_prefix("TF_TOKEN_"));
            if let (Some(host), Some(token)) = (host, token.to_str()) {
                config.add_token(&host.replace("__", "-").replace('_', "."), token);
            }
        }
        config
    }

    pub fn token(&self, host: &str) -> Option<&str> {
        self.tokens.get(host).map(String::as_str)
    }

    pub fn is_overridden(&self, host: &str) -> bool {
        self.services.contains_key(host)
    }

    pub fn modules_service(&self, host: &str) -> Option<&str> {
        self.services.get(host)?.get("modules.v1").map(String::as_str)
    }

    /// An empty token is what CI gives for a secret that it withholds.
    fn add_token(&mut self, host: &str, token: &str) {
        if !token.trim().is_empty() {
            self.tokens.insert(normal_host(host), token.trim().into());
        }
    }

    fn add_file(&mut self, path: &Path) {
        let unbalanced = || io::Error::other("its brackets or quotes do not match");
        let read = fs::read_to_string(path).and_then(|text| strings(&text).ok_or_else(unbalanced));
        let found = read.unwrap_or_else(|error| {
            let (path, cause) = (path.display(), cause(error));
            self.problems.push(format!("Terraform's configuration in {path} is not used: {cause}"));
            Vec::new()
        });

        for (keys, value) in found {
            match keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["credentials", host, "token"] => self.add_token(host, &value),
                ["host", host, "services", service] => {
                    self.services
                        .entry(normal_host(host))
                        .or_default()
                        .insert(service.into(), value);
                }
                _ => {}
            }
        }
    }
}

/// The user's own file, and then those in Terraform's folder, such as `credentials.tfrc.json`.
fn usual_files() -> Vec<PathBuf> {
    let (home, file, folder) = if cfg!(windows) {
        (env::var_os("APPDATA").map(PathBuf::from), "terraform.rc", "terraform.d")
    } else {
        (etcetera::home_dir().ok(), ".terraformrc", ".terraform.d")
    };
    let Some(home) = home else { return Vec::new() };

    let entries = fs::read_dir(home.join(folder)).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.to_string_lossy().trim_end_matches(".json").ends_with(".tfrc"));
    files.sort();

    files.insert(0, home.join(file));
    files.retain(|path| path.is_file());
    files
}

/// Each value in a file, with the names, labels and keys that lead to it. `None` if the file is
/// not well formed.
///
/// These files are JSON or HCL 1, in which a block and an object are the same thing and a name
/// may be quoted. The parser of templates takes neither.
pub fn strings(text: &str) -> Option<Vec<(Vec<String>, String)>> {
    const DEEPEST: usize = 32;
    let tokens = Regex::new(r#"#.*|//.*|(?s:/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|[\w.-]+|\S"#).ok()?;

    let mut found = Vec::new();
    let mut keys: Vec<String> = Vec::new();
    // For each open bracket, how many of the keys lead to it.
    let mut open: Vec<usize> = Vec::new();
    let mut expects_value = false;
    for token in tokens.find_iter(text.trim_start_matches('\u{feff}')).map(|token| token.as_str()) {
        if ["#", "//", "/*"].iter().any(|start| token.starts_with(start)) {
            continue;
        }

        match token {
            "\"" => return None,
            "=" | ":" => {}
            "{" | "[" => open.push(keys.len()),
            "}" | "]" | "," => {
                if token != "," {
                    open.pop()?;
                }
                keys.truncate(open.last().copied().unwrap_or(0));
            }
            word => {
                let word =
                    serde_json::from_str(word).unwrap_or_else(|_| word.trim_matches('"').into());
                if expects_value {
                    found.push((keys.clone(), word));
                    keys.truncate(open.last().copied().unwrap_or(0));
                } else {
                    keys.push(word);
                }
            }
        }
        expects_value = matches!(token, "=" | ":");
        if keys.len() > DEEPEST {
            return None;
        }
    }

    if open.is_empty() { Some(found) } else { None }
}
