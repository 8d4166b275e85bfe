//! Logins for plain downloads, from `.netrc`, where Terraform takes them from.
//!
//! <https://github.com/hashicorp/go-getter/blob/main/netrc.go>

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use base64::Engine;

use crate::terraform::normal_host;

/// The logins by host. The `default` entry is left out: any host that a template names would get
/// it.
#[derive(Default)]
pub struct Netrc(BTreeMap<String, Login>);

#[derive(Default)]
struct Login {
    name: String,
    password: String,
}

impl Netrc {
    pub fn load() -> Self {
        let name = if cfg!(windows) { "_netrc" } else { ".netrc" };
        let named = env::var_os("NETRC").map(PathBuf::from);
        let path = named.or_else(|| Some(etcetera::home_dir().ok()?.join(name)));
        parse(&path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default())
    }

    pub fn authorization(&self, host: &str) -> Option<String> {
        let Login { name, password } = self.0.get(host)?;
        Some(basic_authorization(name, password))
    }
}

pub fn basic_authorization(name: &str, password: &str) -> String {
    format!(
        "Basic {}",
        base64::engine::general_purpose::STANDARD.encode(format!("{name}:{password}"))
    )
}

pub fn parse(text: &str) -> Netrc {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines = lines.filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace);

    let mut entries: Vec<(&str, Login)> = Vec::new();
    while let Some(word) = words.next() {
        match (word, entries.last_mut()) {
            ("default", _) => entries.push(("", Login::default())),
            ("machine", _) => entries.push((words.next().unwrap_or_default(), Login::default())),
            ("login", Some((_, login))) => login.name = words.next().unwrap_or_default().into(),
            ("password", Some((_, login))) => {
                login.password = words.next().unwrap_or_default().into();
            }
            _ => {}
        }
    }

    // The first entry for a host wins.
    let named = entries.into_iter().rev().filter(|(host, _)| !host.is_empty());
    Netrc(named.map(|(host, login)| (normal_host(host), login)).collect())
}
