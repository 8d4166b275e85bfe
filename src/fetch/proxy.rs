//! Which proxy a request goes through.
//!
//! ureq's own reading of the environment takes one proxy for both schemes, and knows neither
//! subdomains nor networks in `NO_PROXY`. Terraform and git know all three.
//!
//! <https://pkg.go.dev/golang.org/x/net/http/httpproxy#Config>

use std::env;
use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::error::Fault;

/// The variable that names the proxy for `uri`, if it is to have one.
pub fn variable_for(uri: &Uri) -> Option<&'static str> {
    let (variables, usual_port) = match uri.scheme_str() {
        Some("https") => (["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"], 443),
        _ => (["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"], 80),
    };

    let host = uri.host()?.trim_matches(['[', ']']).to_ascii_lowercase();
    let port = uri.port_u16().unwrap_or(usual_port);
    let exceptions = value("NO_PROXY").or_else(|| value("no_proxy")).unwrap_or_default();
    if exceptions.split(',').any(|entry| covers(&entry.trim().to_ascii_lowercase(), &host, port)) {
        return None;
    }
    variables.into_iter().find(|variable| value(variable).is_some())
}

pub fn read(variable: &'static str) -> Result<Proxy, Fault> {
    match Proxy::new(&value(variable).unwrap_or_default()) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(proxy)
        }
        _ => Err(Fault::Proxy { variable, cause: "it is not the URL of an HTTP proxy".into() }),
    }
}

fn value(variable: &str) -> Option<String> {
    env::var(variable).ok().filter(|value| !value.is_empty())
}

/// Whether an entry of `NO_PROXY` stands for this host.
fn covers(entry: &str, host: &str, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    if let Some((network, bits)) = entry.split_once('/') {
        return is_in_network(host, network, bits).unwrap_or(false);
    }

    let name = entry.strip_suffix(&format!(":{port}")).unwrap_or(entry);
    let name = name.trim_start_matches(['*', '.']).trim_matches(['[', ']']);
    !name.is_empty() && (host == name || host.ends_with(&format!(".{name}")))
}

fn is_in_network(host: &str, network: &str, bits: &str) -> Option<bool> {
    let common_bits = match (host.parse().ok()?, network.parse().ok()?) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(common_bits >= bits.parse().ok()?)
}

#[test]
fn an_exception_covers_subdomains_ports_and_networks() {
    let name = |entry| covers(entry, "git.corp.test", 443);
    assert_eq!(["*", "corp.test", ".corp.test", "*.test", "corp.test:443"].map(name), [true; 5]);
    assert_eq!(["", "orp.test", "corp.test:8443", "10.0.0.0/8"].map(name), [false; 4]);

    let address = |entry| covers(entry, "127.1.2.3", 80);
    assert_eq!(["127.0.0.0/8", "127.1.2.3", "127.2.0.0/16"].map(address), [true, true, false]);
}
