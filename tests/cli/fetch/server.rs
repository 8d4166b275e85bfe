//! A small HTTP server on loopback, with or without TLS, that says what a test tells it to.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use rcgen::{CertifiedKey, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

static IDENTITY: LazyLock<CertifiedKey<KeyPair>> =
    LazyLock::new(|| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());

/// It stops listening when it is dropped.
pub struct Server {
    /// Such as `127.0.0.1:40123`, which is also a valid name for a registry.
    pub host: String,
    scheme: &'static str,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    /// By path. A path that ends in `*` stands for all that start with the rest.
    routes: Mutex<BTreeMap<String, Arc<Handler>>>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
    is_stopped: AtomicBool,
}

type Handler = dyn Fn(&Request) -> Reply + Send + Sync;

#[derive(Clone, Debug)]
pub struct Request {
    /// With its query.
    pub target: String,
    pub authorization: Option<String>,
    pub accepts_gzip: bool,
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
    /// The `Content-Length` that it claims.
    length: usize,
    /// It keeps the connection open and silent after its body.
    stalls: bool,
}

pub fn certificate() -> String {
    IDENTITY.cert.pem()
}

impl Server {
    pub fn http() -> Self {
        Self::start("http", serve)
    }

    pub fn tls() -> Self {
        Self::tls_as(&IDENTITY)
    }

    pub fn tls_as(identity: &CertifiedKey<KeyPair>) -> Self {
        #[allow(deprecated)]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(cryptography)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], key.into())
            .unwrap();

        let config = Arc::new(config);
        Self::start("https", move |stream, state| {
            serve(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream), state)
        })
    }

    /// A proxy that connects every tunnel to `target`, whichever host is asked for.
    pub fn proxy_to(target: &Server) -> Self {
        let target = target.host.clone();
        Self::start("http", move |mut client, state| {
            let request = read_request(&mut client)?;
            state.requests.lock().unwrap().push(request);
            let mut upstream = TcpStream::connect(&target)?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;

            let (mut from, mut to) = (client.try_clone()?, upstream.try_clone()?);
            thread::spawn(move || io::copy(&mut from, &mut to));
            io::copy(&mut upstream, &mut client).map(drop)
        })
    }

    fn start(
        scheme: &'static str,
        connected: impl Fn(TcpStream, &State) -> io::Result<()> + Clone + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let state = Arc::new(State::default());

        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.is_stopped.load(SeqCst) {
                    break;
                }
                shared.connections.fetch_add(1, SeqCst);
                let (state, connected) = (shared.clone(), connected.clone());
                thread::spawn(move || connected(stream, &state));
            }
        });
        Self { host, scheme, state }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.host)
    }

    pub fn handle(&self, path: &str, handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        self.state.routes.lock().unwrap().insert(path.into(), Arc::new(handler));
    }

    pub fn reply(&self, path: &str, reply: Reply) {
        self.reply_in_turn(path, vec![reply]);
    }

    /// The last reply is repeated.
    pub fn reply_in_turn(&self, path: &str, replies: Vec<Reply>) {
        let turn = AtomicUsize::new(0);
        self.handle(path, move |_| {
            replies[turn.fetch_add(1, SeqCst).min(replies.len() - 1)].clone()
        });
    }

    /// The requests since this was last asked.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.requests.lock().unwrap())
    }

    pub fn take_targets(&self) -> Vec<String> {
        self.take_requests().into_iter().map(|request| request.target).collect()
    }

    pub fn connections(&self) -> usize {
        self.state.connections.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.is_stopped.store(true, SeqCst);
        _ = TcpStream::connect(&self.host);
    }
}

fn serve(mut stream: impl Read + Write, state: &State) -> io::Result<()> {
    let request = read_request(&mut stream)?;
    state.requests.lock().unwrap().push(request.clone());

    let path = request.target.split('?').next().unwrap();
    let fits = |route: &str| {
        route.strip_suffix('*').map_or(route == path, |start| path.starts_with(start))
    };
    let routes = state.routes.lock().unwrap().clone();
    let handler = routes.iter().rfind(|(route, _)| fits(route));
    let reply = handler.map_or_else(|| Reply::status(404), |(_, handler)| handler(&request));

    let Reply { status, headers, length, .. } = &reply;
    let head = format!(
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
    );
    stream.write_all(&[head.as_bytes(), &reply.body].concat())?;
    stream.flush()?;
    if reply.stalls {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}

fn read_request(stream: &mut impl Read) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = Vec::new();
    for line in reader.by_ref().lines() {
        match line? {
            line if line.is_empty() => break,
            line => lines.push(line),
        }
    }

    let target = lines.first().and_then(|line| line.split(' ').nth(1));
    let target = target.ok_or(io::ErrorKind::UnexpectedEof)?.to_owned();
    let header = |name: &str| {
        let mut pairs = lines.iter().filter_map(|line| line.split_once(": "));
        pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned())
    };

    let mut body = vec![0; header("Content-Length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let accepts_gzip = header("Accept-Encoding").is_some_and(|names| names.contains("gzip"));
    Ok(Request { target, authorization: header("Authorization"), accepts_gzip, body })
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, headers: String::new(), body: Vec::new(), length: 0, stalls: false }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self { length: body.len(), body, ..Self::status(200) }
    }

    pub fn json(value: serde_json::Value) -> Self {
        Self::ok(value.to_string()).header("Content-Type", "application/json")
    }

    pub fn redirect(url: &str) -> Self {
        Self::status(302).header("Location", url)
    }

    /// Says where a module is.
    pub fn location(source: &str) -> Self {
        Self::status(204).header("X-Terraform-Get", source)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn claiming(self, length: usize) -> Self {
        Self { length, ..self }
    }

    /// It ends after half of its body.
    pub fn cut(mut self) -> Self {
        self.body.truncate(self.length / 2);
        self
    }

    /// It falls silent after half of its body.
    pub fn stalling(self) -> Self {
        Self { stalls: true, ..self.cut() }
    }
}
