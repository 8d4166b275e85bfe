//! Why a module could not be had. No message holds a token, a URL's user or its query.

use std::io;

use crate::limits;
use crate::source::ReadError;
use crate::terraform::{SourceError, Version};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{host} {fault}")]
    Host { host: String, fault: Fault },
    #[error("the registry has no version that fits{}", newest_is(.0.as_ref()))]
    NoVersion(Option<Version>),
    #[error("{0}")]
    NoModule(String),
    #[error("{0}; `terraform init` or --module-path can supply it")]
    Source(SourceError),
    #[error("its `source` is not a known string")]
    UnknownSource,
    #[error("its `version` is not a known version constraint")]
    UnknownVersion,
    #[error("the `host` block for {0} in Terraform's configuration has no URL for `modules.v1`")]
    NoOverride(String),
    #[error("git cannot be run: {0}")]
    NoGit(String),
    #[error("the system names no cache folder; set ORDERLINT_CACHE_DIR")]
    NoCache,
    #[error("the cache in {folder} cannot be written: {cause}")]
    Unwritable { folder: String, cause: String },
    #[error("one run fetches at most {} modules", limits::FETCHED_MODULES)]
    TooManyModules,
}

/// What a host did, as the rest of a sentence that starts with its name.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("answered {0}")]
    Status(ureq::http::StatusCode),
    #[error("answered {status}; {hint}")]
    Denied { status: ureq::http::StatusCode, hint: Hint },
    #[error("cannot be reached: {0}")]
    Unreachable(String),
    #[error("cannot be reached through the proxy in {variable}: {cause}")]
    Proxy { variable: &'static str, cause: String },
    #[error("is not trusted: {0}")]
    Untrusted(String),
    #[error("timed out: it sent nothing for {0} s")]
    Silent(u64),
    #[error("timed out: it took more than {} s", limits::FETCH_TIME.as_secs())]
    Slow,
    #[error("cut the download short")]
    Cut,
    #[error("sent more than {} MiB", .0 >> 20)]
    TooLarge(u64),
    #[error("redirected more than {} times", limits::REDIRECTS)]
    TooManyRedirects,
    #[error("cannot be asked for an address that is no HTTP URL")]
    BadUrl,
    #[error("sent a reply that is not {0}")]
    Unexpected(&'static str),
    #[error("has no module registry")]
    NoRegistry,
    #[error("did not say where the module is")]
    NoLocation,
    #[error("gave a location that cannot be fetched: {0}")]
    BadLocation(SourceError),
    #[error("sent an archive that does not match its `checksum`")]
    WrongChecksum,
    #[error("sent a package that is refused: {0}")]
    Refused(PackageError),
    #[error("failed in git: {0}")]
    Git(String),
}

/// What to do about a host that denies access.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Hint {
    #[error("set TF_TOKEN_{}, or run `terraform login {}`", .0.replace('-', "__").replace('.', "_"), .0)]
    NoToken(String),
    #[error("the token for {0} was not accepted")]
    BadToken(String),
    #[error("the token for {0} goes only to that host, over HTTPS, unless a `host` block says so")]
    WithheldToken(String),
    #[error("over HTTPS, a download takes its login from .netrc")]
    Netrc,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum PackageError {
    #[error("its entry {0} would land outside its folder")]
    Outside(String),
    #[error("its link {0} leads outside its folder")]
    LinkOutside(String),
    #[error("its files are larger than {} MiB", limits::PACKAGE_BYTES >> 20)]
    TooLarge,
    #[error("it has more than {} entries", limits::PACKAGE_ENTRIES)]
    TooManyEntries,
    #[error("its folders are nested more than {} deep", limits::PACKAGE_DEPTH)]
    TooDeep,
    #[error("it has more than {} submodules", limits::SUBMODULES)]
    TooManySubmodules,
    #[error("its submodule {0} has no git URL")]
    BadSubmodule(String),
    #[error("the disk has no room for it")]
    NoRoom,
    #[error("it is not a whole {0} archive")]
    Damaged(&'static str),
}

impl Fault {
    /// Blames the host of `url`.
    pub fn at(self, url: &str) -> Error {
        let host = match crate::terraform::host_and_path(url).0 {
            "" => "the repository",
            host => host,
        };
        Error::Host { host: host.into(), fault: self }
    }
}

/// An error of the system, in the words that reading a file would use.
pub fn cause(error: io::Error) -> String {
    ReadError::from(error).to_string()
}

fn newest_is(version: Option<&Version>) -> String {
    version.map(|version| format!(" (its newest is {version})")).unwrap_or_default()
}
