//! What a host's replies mean. Nothing here connects.

use std::collections::BTreeMap;

use iri_string::types::{UriAbsoluteStr, UriReferenceStr};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::bytes::Regex;
use serde_json::Value;

use super::error::Fault;
use crate::terraform::{Package, RemoteSource, SourceError, Version, scheme};

/// The versions of a module, each with its spelling in the URL of its download.
pub type Offers = BTreeMap<Version, String>;

/// What hosts and people write into URLs, though it may not stand there.
const UNFIT: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// The base URL of the modules, from the discovery document at `url`.
pub fn modules_service(url: &str, body: &[u8]) -> Result<String, Fault> {
    let document: Value =
        serde_json::from_slice(body).map_err(|_| Fault::Unexpected("a discovery document"))?;
    let service = document["modules.v1"].as_str().ok_or(Fault::NoRegistry)?;
    resolve(url, service).ok_or(Fault::BadUrl)
}

/// Like Terraform, it passes over versions that it cannot read.
pub fn versions(body: &[u8]) -> Result<Offers, Fault> {
    let document: Value = serde_json::from_slice(body).unwrap_or_default();
    let listed = document["modules"][0]["versions"].as_array();
    let listed = listed.ok_or(Fault::Unexpected("a list of versions"))?;

    let mut offers = Offers::new();
    for text in listed.iter().filter_map(|entry| entry["version"].as_str()) {
        let Some(version) = Version::parse(text) else { continue };

        // Terraform asks for `v1.2` as `1.2.0`, and keeps what follows a `+`.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-".contains(c);
        let spelling = match text.split_once('+') {
            Some((_, build)) if build.chars().all(is_plain) => format!("{version}+{build}"),
            Some(_) => continue,
            None => version.to_string(),
        };
        offers.entry(version).or_insert(spelling);
    }
    Ok(offers)
}

/// Some registries give a download's location in the body, and not in `X-Terraform-Get`.
pub fn location_in_json(body: &[u8]) -> Option<String> {
    let document: Value = serde_json::from_slice(body).ok()?;
    Some(document["location"].as_str()?.into())
}

/// The content of a page's `<meta name="terraform-get">`.
pub fn location_in_page(body: &[u8]) -> Option<String> {
    let tags = Regex::new(r"(?i-u)<meta\s[^>]*>").ok()?;
    let is_ours = Regex::new(r#"(?i-u)\sname\s*=\s*["']?terraform-get["'\s/>]"#).ok()?;
    let content = Regex::new(r#"(?i-u)\scontent\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#).ok()?;

    let tag = tags.find_iter(body).find(|tag| is_ours.is_match(tag.as_bytes()))?;
    let (_, [location]) = content.captures(tag.as_bytes())?.extract();
    Some(String::from_utf8_lossy(location).replace("&amp;", "&"))
}

/// The source that the reply from `url` has named.
pub fn source_at(url: &str, location: &str) -> Result<RemoteSource, Fault> {
    let is_relative = ["/", "./", "../"].iter().any(|start| location.starts_with(start));
    let source = if is_relative {
        RemoteSource::parse(&resolve(url, location).ok_or(Fault::BadUrl)?)
    } else {
        RemoteSource::parse(location)
    };

    match source.map_err(Fault::BadLocation)? {
        RemoteSource { package: Package::Registry(_), .. } => {
            Err(Fault::BadLocation(SourceError::RegistryAgain))
        }
        source => Ok(source),
    }
}

/// The HTTP URL that `reference` means on the page at `base`.
pub fn resolve(base: &str, reference: &str) -> Option<String> {
    let base = encoded(base.split('?').next()?);
    let reference = encoded(reference);
    let resolved =
        UriReferenceStr::new(&reference).ok()?.resolve_against(UriAbsoluteStr::new(&base).ok()?);

    Some(resolved.to_string())
        .filter(|url| matches!(scheme(url).as_deref(), Some("http" | "https")))
}

/// A URL as it can be sent: without its fragment, and with no character that is not allowed.
pub fn encoded(url: &str) -> String {
    utf8_percent_encode(url.split('#').next().unwrap_or(url), UNFIT).to_string()
}
