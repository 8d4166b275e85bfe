//! What a module's `source` means, if it is not a local path.
//!
//! <https://developer.hashicorp.com/terraform/language/modules/sources>

mod floating;

use percent_encoding::percent_decode_str;

pub use floating::{looks_like_commit, source_floats};

use crate::source::descend;

const DEFAULT_REGISTRY: &str = "registry.terraform.io";

/// A module, as a folder in something that is downloaded whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RemoteSource {
    pub package: Package,
    /// What follows `//`, without `.` and `..`. It is empty for the top of the package.
    pub folder: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Package {
    Registry(RegistryAddress),
    Git {
        url: String,
        reference: Option<String>,
    },
    Archive {
        url: String,
        format: ArchiveFormat,
        checksum: Option<String>,
    },
    /// A URL that answers `terraform-get=1` with another source.
    Redirection {
        url: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegistryAddress {
    /// In lower case, with its port unless that is 443.
    pub host: String,
    pub namespace: String,
    pub name: String,
    pub system: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ArchiveFormat {
    TarGz,
    Zip,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SourceError {
    #[error("it is not a registry address, a git repository or an HTTP URL")]
    Unsupported,
    #[error("only tar.gz and zip archives can be fetched")]
    UnsupportedArchive,
    #[error("its port is no number; in a password, write `?`, `#` and `/` as %3F, %23 and %2F")]
    NoPort,
    #[error("its address is not a git URL")]
    NoGitUrl,
    #[error("its `ref` is not the name of a branch, a tag or a commit")]
    NoGitReference,
    #[error("its folder after `//` leads out of the package")]
    LeavesPackage,
    #[error("it is a registry address again")]
    RegistryAgain,
}

impl RemoteSource {
    pub fn parse(source: &str) -> Result<Self, SourceError> {
        let (address, folder, query) = split_source(source);
        let (package, leading) = parse_package(address, query)?;

        let folder = descend(leading.split('/').chain(folder.split(['/', '\\'])));
        Ok(Self { package, folder: folder.ok_or(SourceError::LeavesPackage)? })
    }

    /// A short name for messages: that of its folder, or else that of its package.
    pub fn name(&self) -> String {
        match self.folder.rsplit('/').next() {
            Some(folder) if !folder.is_empty() && !folder.contains('*') => folder.into(),
            _ => self.package.name(),
        }
    }
}

/// A source's address, its folder after `//`, and its query.
pub fn split_source(source: &str) -> (&str, &str, &str) {
    let (path, query) = source.split_once('?').unwrap_or((source, ""));
    let after_scheme = path.find("://").map_or(0, |at| at + "://".len());
    match path[after_scheme..].find("//") {
        Some(at) => (&path[..after_scheme + at], &path[after_scheme + at + 2..], query),
        None => (path, "", query),
    }
}

/// Also gives the folders that a shorthand such as `github.com/a/b/c` has after the repository.
fn parse_package<'a>(address: &'a str, query: &str) -> Result<(Package, &'a str), SourceError> {
    if query.is_empty()
        && let Some(registry) = RegistryAddress::parse(address)
    {
        return Ok((Package::Registry(registry), ""));
    }

    let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric());
    let (method, address) = match address.split_once("::") {
        Some((method, rest)) if is_word(method) => (method, rest),
        _ => ("", address),
    };
    // What follows the colon may be the start of a password, which must not be shown as a host.
    let after_host = host_and_path(address).0.rsplit(']').next().unwrap_or_default();
    let port = after_host.split_once(':').map_or("", |(_, port)| port);
    if address.contains("://") && !port.chars().all(|digit| digit.is_ascii_digit()) {
        return Err(SourceError::NoPort);
    }

    let is_http = matches!(scheme(address).as_deref(), Some("http" | "https"));
    if is_http && matches!(method, "" | "http" | "https") {
        return Ok((http_package(address, query)?, ""));
    }
    if !matches!(method, "" | "git") {
        return Err(SourceError::Unsupported);
    }

    let parts: Vec<&str> = address.splitn(4, '/').collect();
    if let [host @ ("github.com" | "bitbucket.org"), owner, name, ref folder @ ..] = parts[..] {
        let url = format!("https://{host}/{owner}/{}.git", name.trim_end_matches(".git"));
        return Ok((git_package(url, query)?, folder.first().copied().unwrap_or_default()));
    }
    if let Some((host, path)) = address.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        let url = format!("ssh://git@{host}/{}", path.trim_start_matches('/'));
        return Ok((git_package(url, query)?, ""));
    }
    if method == "git" || scheme(address).as_deref() == Some("git") {
        return Ok((git_package(address.into(), query)?, ""));
    }
    Err(SourceError::Unsupported)
}

pub fn scheme(url: &str) -> Option<String> {
    Some(url.split_once("://")?.0.to_ascii_lowercase())
}

fn parameter(query: &str, name: &str) -> Option<String> {
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    if value.is_empty() {
        return None;
    }
    Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
}

fn http_package(address: &str, query: &str) -> Result<Package, SourceError> {
    // These two are instructions to the client, and the server never sees them.
    let is_for_server = |pair: &&str| {
        !pair.is_empty() && !pair.starts_with("archive=") && !pair.starts_with("checksum=")
    };
    let pairs: Vec<&str> = query.split('&').filter(is_for_server).collect();
    let url =
        if pairs.is_empty() { address.into() } else { format!("{address}?{}", pairs.join("&")) };

    let name = match parameter(query, "archive") {
        Some(kind) => format!(".{kind}"),
        None => host_and_path(address).1.into(),
    };
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let format = if ends_in(&[".tar.gz", ".tgz"]) {
        ArchiveFormat::TarGz
    } else if ends_in(&[".zip"]) {
        ArchiveFormat::Zip
    } else if ends_in(&[".tar", ".gz", ".bz2", ".tbz2", ".xz", ".txz", ".zst"]) {
        return Err(SourceError::UnsupportedArchive);
    } else {
        return Ok(Package::Redirection { url });
    };
    Ok(Package::Archive { url, format, checksum: parameter(query, "checksum") })
}

fn git_package(url: String, query: &str) -> Result<Package, SourceError> {
    if !is_git_url(&url) {
        return Err(SourceError::NoGitUrl);
    }

    // Git would read these as an option, or as a refspec that does more than name one commit.
    let is_special = |c: char| c.is_control() || " :*?[\\^~".contains(c);
    let reference = parameter(query, "ref");
    if reference
        .as_ref()
        .is_some_and(|name| name.starts_with(['-', '+']) || name.contains(is_special))
    {
        return Err(SourceError::NoGitReference);
    }
    Ok(Package::Git { url, reference })
}

/// Whether git takes `url` for a repository, and neither git nor ssh takes a part of it for an
/// option or for the name of a program, as in `ext::COMMAND`.
pub fn is_git_url(url: &str) -> bool {
    if url.contains(char::is_control) {
        return false;
    }

    let authority = match url.split_once("://") {
        Some(("file", _)) => return true,
        Some(("http" | "https" | "ssh" | "git", rest)) => rest.split('/').next().unwrap_or(rest),
        Some(_) => return false,
        None if url.starts_with('/') => return true,
        None => match url.split_once(':') {
            Some((authority, path)) if !path.starts_with([':', '-']) => authority,
            _ => return false,
        },
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let is_plain = |text: &str, others: &str| {
        !text.starts_with(['-', '%'])
            && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
    };
    // Only ssh gets the user as an argument.
    !host.is_empty()
        && is_plain(host, "-._:[]")
        && (matches!(scheme(url).as_deref(), Some("http" | "https")) || is_plain(user, "-._"))
}

/// The host of a URL, with its port and without its user, and its path without the query.
pub fn host_and_path(url: &str) -> (&str, &str) {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    let (rest, separator) = url.split_once("://").map_or((url, ':'), |(_, rest)| (rest, '/'));
    let (authority, path) = rest.split_once(separator).unwrap_or((rest, ""));
    (authority.rsplit('@').next().unwrap_or(authority), path)
}

/// A host name as Terraform compares it.
pub fn normal_host(host: &str) -> String {
    host.strip_suffix(":443").unwrap_or(host).to_ascii_lowercase()
}

impl RegistryAddress {
    fn parse(address: &str) -> Option<Self> {
        let parts: Vec<&str> = address.split('/').collect();
        let (host, namespace, name, system) = match parts[..] {
            [namespace, name, system] => (DEFAULT_REGISTRY, namespace, name, system),
            ["github.com" | "bitbucket.org", ..] => return None,
            [host, namespace, name, system] => (host, namespace, name, system),
            _ => return None,
        };

        let is_name = |text: &str, others: &str| {
            text.starts_with(|c: char| c.is_ascii_alphanumeric())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
        };
        let (domain, port) = host.split_once(':').unwrap_or((host, "443"));
        let is_host = is_name(domain, "-.") && domain.contains('.') && port.parse::<u16>().is_ok();
        if !is_host || ![namespace, name, system].iter().all(|part| is_name(part, "-_")) {
            return None;
        }
        Some(Self {
            host: normal_host(host),
            namespace: namespace.into(),
            name: name.into(),
            system: system.into(),
        })
    }
}

impl Package {
    /// A short name for messages, such as `git-clone`, `acme/kit` or a repository's name.
    pub fn name(&self) -> String {
        match self {
            Self::Registry(address) if matches!(&*address.namespace, "coder" | "modules") => {
                address.name.clone()
            }
            Self::Registry(address) => format!("{}/{}", address.namespace, address.name),
            Self::Git { url, .. } | Self::Archive { url, .. } | Self::Redirection { url } => {
                let (host, path) = host_and_path(url);
                let last = path.rsplit('/').find(|part| !part.is_empty());
                last.unwrap_or(host).trim_end_matches(".git").into()
            }
        }
    }
}

/// Leaves out a URL's user and query, where passwords and signatures stand.
impl std::fmt::Display for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Registry(RegistryAddress { host, namespace, name, system }) => {
                write!(f, "{host}/{namespace}/{name}/{system}")
            }
            Self::Git { url, reference: Some(reference) } => {
                let (host, path) = host_and_path(url);
                write!(f, "{host}/{path}?ref={reference}")
            }
            Self::Git { url, .. } | Self::Archive { url, .. } | Self::Redirection { url } => {
                let (host, path) = host_and_path(url);
                write!(f, "{host}/{path}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(source: &str) -> Package {
        RemoteSource::parse(source).unwrap().package
    }

    #[test]
    fn shorthands_mean_their_long_forms() {
        for (short, long) in [
            ("acme/a/aws//sub", "Registry.Terraform.io:443/acme/a/aws//./x/../sub/"),
            ("github.com/a/b/c?ref=v1", "git::https://github.com/a/b.git//c?depth=1&ref=v1"),
            ("bitbucket.org/a/b.git", "git::https://bitbucket.org/a/b.git"),
            ("git@github.com:a/b.git", "git::ssh://git@github.com/a/b.git"),
            ("https://h.io/a.zip//x", "https::https://h.io/a.zip//x?archive=zip"),
        ] {
            assert_eq!(RemoteSource::parse(short), Ok(RemoteSource::parse(long).unwrap()));
        }
    }

    #[test]
    fn a_package_is_shown_without_secrets() {
        let shown = package("https://me:pw@h.io/a.zip?signature=abc").to_string();
        assert_eq!(shown, "h.io/a.zip");

        for source in [
            "git::https://me:pw?1@h.io/a.git",
            "https://me:pw#1@h.io/a.zip",
            "https://me:p/w@h.io/a",
        ] {
            assert_eq!(RemoteSource::parse(source), Err(SourceError::NoPort));
        }
    }
}
