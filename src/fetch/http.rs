//! One GET, with its redirects, retries, limits and credentials.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, thread};

use flate2::bufread::MultiGzDecoder;
use percent_encoding::percent_decode_str;
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Timeout};

use super::cli_config::CliConfig;
use super::error::{Error, Fault, Hint, cause};
use super::netrc::{Netrc, basic_authorization};
use super::{archive, proxy, reply};
use crate::limits;
use crate::source::lock;

const FIRST_RETRY_WAIT: Duration = Duration::from_millis(400);

pub struct Client {
    pub config: CliConfig,
    /// How long a host may send nothing.
    pub silence: Duration,
    netrc: Netrc,
    tls: TlsConfig,
    /// By the variable that names their proxy.
    agents: Mutex<BTreeMap<Option<&'static str>, Agent>>,
}

/// What a request is for, which decides its credentials and how large the reply may be.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// The protocol of the registry of this name. Only these requests carry tokens, as in
    /// Terraform, so that a template cannot aim one at a URL of its choice.
    Registry(&'a str),
    Page,
    /// The body goes to this file, and not into the reply.
    Archive(&'a File),
}

pub struct Reply {
    /// Where it came from, after redirects.
    pub url: String,
    /// Its `X-Terraform-Get`.
    pub location: Option<String>,
    pub body: Vec<u8>,
}

/// What one attempt comes to, unless it fails for good.
enum Step {
    Done(Reply),
    Redirect(String),
    /// With the wait that the host has asked for.
    Retry(Fault, Option<Duration>),
}

/// Whom a request goes to, read by the same parser that sends it.
#[derive(PartialEq)]
struct Destination {
    is_secure: bool,
    /// With its port, unless that is the usual one.
    host: String,
}

impl Client {
    pub fn new(config: CliConfig) -> Self {
        let system = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<_> =
            system.iter().map(|der| Certificate::from_der(der).to_owned()).collect();

        // ring lacks post-quantum key exchange. The alternative takes far longer to build, and the
        // commit hook builds from source.
        #[allow(deprecated)]
        let cryptography = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(cryptography))
            .root_certs(RootCerts::new_with_certs(&roots))
            .build();

        let seconds =
            env::var("TF_REGISTRY_CLIENT_TIMEOUT").ok().and_then(|text| text.parse().ok());
        let silence = match seconds {
            Some(0) | None => limits::FETCH_SILENCE,
            Some(seconds) => Duration::from_secs(seconds).min(limits::FETCH_TIME),
        };
        Self { config, silence, netrc: Netrc::load(), tls, agents: Mutex::default() }
    }

    /// Redirects are followed here and not by ureq, so that each gets its own credentials.
    pub fn get(&self, url: &str, purpose: Purpose) -> Result<Reply, Error> {
        let mut url = reply::encoded(url);
        let mut redirects = 0;
        let mut attempts = 1;
        loop {
            match self.attempt(&url, purpose).map_err(|fault| fault.at(&url))? {
                Step::Done(reply) => return Ok(reply),
                Step::Redirect(_) if redirects == limits::REDIRECTS => {
                    return Err(Fault::TooManyRedirects.at(&url));
                }
                Step::Redirect(location) => {
                    url = reply::resolve(&url, &location).ok_or_else(|| Fault::BadUrl.at(&url))?;
                    redirects += 1;
                }
                Step::Retry(fault, wait) => {
                    let wait = wait.unwrap_or(FIRST_RETRY_WAIT * attempts);
                    if attempts == limits::FETCH_ATTEMPTS || wait > limits::RETRY_WAIT {
                        return Err(fault.at(&url));
                    }
                    thread::sleep(wait);
                    attempts += 1;
                }
            }
        }
    }

    fn attempt(&self, url: &str, purpose: Purpose) -> Result<Step, Fault> {
        let uri: Uri = url.parse().map_err(|_| Fault::BadUrl)?;
        let destination = Destination::of(&uri).ok_or(Fault::BadUrl)?;
        let proxy = proxy::variable_for(&uri);

        log::debug!("asking {} for {}", destination.host, uri.path());

        // Coder's registry serves a module only to a client that accepts gzip.
        let mut request = self.agent(proxy)?.get(&uri).header("Accept-Encoding", "gzip");
        let authorization = match purpose {
            Purpose::Registry(_) => self.authorization(&destination, purpose).or(login_in(&uri)),
            _ => login_in(&uri).or(self.authorization(&destination, purpose)),
        };
        if let Some(authorization) = &authorization {
            request = request.header("Authorization", authorization);
        }

        let step = request.call().and_then(|response| read(response, url, purpose));
        match step {
            Ok(step) => Ok(step),
            Err(ureq::Error::StatusCode(status)) => {
                let status = StatusCode::from_u16(status).unwrap_or_default();
                if !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
                    return Err(Fault::Status(status));
                }
                Err(Fault::Denied { status, hint: self.hint(purpose, authorization.is_some()) })
            }
            Err(error) => match (self.fault(error), proxy) {
                (Fault::Cut, _) => Ok(Step::Retry(Fault::Cut, None)),
                (Fault::Unreachable(cause), Some(variable)) => {
                    Err(Fault::Proxy { variable, cause })
                }
                (fault, _) => Err(fault),
            },
        }
    }

    fn authorization(&self, destination: &Destination, purpose: Purpose) -> Option<String> {
        let Purpose::Registry(registry) = purpose else {
            if !destination.is_secure {
                return None;
            }
            return self.netrc.authorization(&destination.host);
        };

        // The user's own override says where the registry is, and may say so for plain HTTP.
        let service = self.config.modules_service(registry).and_then(|url| url.parse().ok());
        let is_override =
            service.and_then(|uri| Destination::of(&uri)).as_ref() == Some(destination);
        let is_own_host = destination.is_secure && destination.host == registry;
        if !is_override && !is_own_host {
            return None;
        }
        Some(format!("Bearer {}", self.config.token(registry)?))
    }

    fn hint(&self, purpose: Purpose, was_authorized: bool) -> Hint {
        match purpose {
            Purpose::Registry(host) if was_authorized => Hint::BadToken(host.into()),
            Purpose::Registry(host) if self.config.token(host).is_some() => {
                Hint::WithheldToken(host.into())
            }
            Purpose::Registry(host) => Hint::NoToken(host.into()),
            Purpose::Page | Purpose::Archive(_) => Hint::Netrc,
        }
    }

    fn agent(&self, proxy_variable: Option<&'static str>) -> Result<Agent, Fault> {
        let mut agents = lock(&self.agents);
        if let Some(agent) = agents.get(&proxy_variable) {
            return Ok(agent.clone());
        }

        let config = Agent::config_builder()
            .user_agent(concat!("orderlint/", env!("CARGO_PKG_VERSION")))
            .tls_config(self.tls.clone())
            .proxy(proxy_variable.map(proxy::read).transpose()?)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(limits::FETCH_TIME))
            .timeout_resolve(Some(self.silence))
            .timeout_connect(Some(self.silence))
            .timeout_per_read(Some(self.silence))
            .timeout_per_write(Some(self.silence))
            .build();
        Ok(agents.entry(proxy_variable).or_insert(config.new_agent()).clone())
    }

    fn fault(&self, error: ureq::Error) -> Fault {
        match error {
            ureq::Error::Timeout(Timeout::Global) => Fault::Slow,
            ureq::Error::Timeout(_) => Fault::Silent(self.silence.as_secs()),
            ureq::Error::BodyExceedsLimit(most) => Fault::TooLarge(most),
            ureq::Error::Protocol(_) => Fault::Unexpected("HTTP"),
            ureq::Error::Rustls(error) => tls_fault(&error),
            // Their own messages may quote the URL.
            ureq::Error::BadUri(_) => Fault::BadUrl,
            ureq::Error::Http(_) => Fault::Unreachable("its token is not fit for a header".into()),
            ureq::Error::Io(error) => {
                if let Some(tls) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
                    return tls_fault(tls);
                }
                match error.kind() {
                    ErrorKind::UnexpectedEof
                    | ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::BrokenPipe => Fault::Cut,
                    ErrorKind::InvalidInput => Fault::Unexpected("whole gzip data"),
                    _ => Fault::Unreachable(cause(error)),
                }
            }
            other => Fault::Unreachable(other.to_string()),
        }
    }
}

fn read(mut response: Response<Body>, url: &str, purpose: Purpose) -> Result<Step, ureq::Error> {
    let status = response.status();
    let header = |name: &str| {
        let value = String::from_utf8_lossy(response.headers().get(name)?.as_bytes());
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };

    if status.is_redirection()
        && let Some(location) = header("Location")
    {
        return Ok(Step::Redirect(location));
    }
    if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
        let seconds = header("Retry-After").and_then(|seconds| seconds.parse().ok());
        return Ok(Step::Retry(Fault::Status(status), seconds.map(Duration::from_secs)));
    }
    if !status.is_success() {
        return Err(ureq::Error::StatusCode(status.as_u16()));
    }

    let location = header("X-Terraform-Get");
    let is_encoded =
        header("Content-Encoding").is_some_and(|name| name.to_lowercase().ends_with("gzip"));

    let mut body = Vec::new();
    if let Purpose::Archive(mut file) = purpose {
        // An earlier attempt may have left a part.
        file.set_len(0)?;
        file.rewind()?;
        copy_body(response.body_mut(), is_encoded, limits::ARCHIVE_BYTES, &mut file)?;
    } else {
        copy_body(response.body_mut(), is_encoded, limits::REPLY_BYTES, &mut body)?;
    }
    Ok(Step::Done(Reply { url: url.into(), location, body }))
}

/// `most` bounds what is sent, and what that comes to when it is decoded.
fn copy_body(
    body: &mut Body,
    is_encoded: bool,
    most: u64,
    sink: &mut dyn Write,
) -> Result<(), ureq::Error> {
    if body.content_length().is_some_and(|length| length > most) {
        return Err(ureq::Error::BodyExceedsLimit(most));
    }

    let mut sent = BufReader::new(body.with_config().limit(most).reader());
    let copied = if is_encoded && archive::is_gzip(&mut sent)? {
        io::copy(&mut MultiGzDecoder::new(sent).take(most + 1), sink)?
    } else {
        io::copy(&mut sent, sink)?
    };
    if copied > most { Err(ureq::Error::BodyExceedsLimit(most)) } else { Ok(()) }
}

/// ureq would send the user and the password of a URL as they are written, with their escapes.
fn login_in(uri: &Uri) -> Option<String> {
    let (login, _) = uri.authority()?.as_str().rsplit_once('@')?;
    let (name, password) = login.split_once(':').unwrap_or((login, ""));
    let [name, password] =
        [name, password].map(|part| percent_decode_str(part).decode_utf8_lossy());
    Some(basic_authorization(&name, &password))
}

fn tls_fault(error: &rustls::Error) -> Fault {
    let rustls::Error::InvalidCertificate(problem) = error else {
        return Fault::Unreachable(format!("TLS failed: {error}"));
    };

    Fault::Untrusted(match problem {
        rustls::CertificateError::UnknownIssuer => {
            "its certificate has an unknown issuer; SSL_CERT_FILE can name the certificates to trust".into()
        }
        // `openssl req -x509` makes such a certificate, and rustls has no name of its own for this.
        rustls::CertificateError::Other(other) if format!("{other:?}").contains("CaUsedAsEndEntity") => {
            "its certificate is marked as an authority's, which is refused for a server even if it is \
             trusted; make it again with `basicConstraints=CA:FALSE`, and name it in SSL_CERT_FILE"
                .into()
        }
        _ => error.to_string(),
    })
}

impl Destination {
    fn of(uri: &Uri) -> Option<Self> {
        let is_secure = match uri.scheme_str()? {
            "https" => true,
            "http" => false,
            _ => return None,
        };

        let mut host = uri.host()?.to_ascii_lowercase();
        let usual_port = if is_secure { 443 } else { 80 };
        if let Some(port) = uri.port_u16()
            && port != usual_port
        {
            host = format!("{host}:{port}");
        }
        Some(Self { is_secure, host })
    }
}
