//! Other ways into the shared API server, so that no case needs a control plane of its own.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};

use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore, ServerConfig, SupportedProtocolVersion};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy, copy_bidirectional, sink, split};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::openssl::P521Key;
use crate::support::*;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Serves each connection to `address` for as long as the tests run. Returns the port.
pub fn listen<F>(address: &str, serve: impl Fn(TcpStream) -> F + Send + 'static) -> u16
where
    F: Future<Output: Send> + Send + 'static,
{
    let listener = RUNTIME.block_on(TcpListener::bind(address)).unwrap();
    let port = listener.local_addr().unwrap().port();
    RUNTIME.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let _ = stream.set_nodelay(true);
            tokio::spawn(serve(stream));
        }
    });
    port
}

/// `name` is `ca`, `server` or `admin`.
pub fn clusters_identity(name: &str) -> Identity {
    let read = |extension| Cluster::shared().read(&format!("{name}.{extension}"));
    Identity { certificate: read("crt"), key: read("key") }
}

/// A TLS server with any certificate, however odd. Tokens pass through it; client certificates cannot.
pub struct Front {
    pub identity: Identity,
    pub version: &'static SupportedProtocolVersion,
    pub demands_client_certificate: bool,
    /// Requests that are not under this path find nothing.
    pub prefix: &'static str,
}

impl Front {
    pub fn new(identity: &Identity) -> Front {
        let version = &rustls::version::TLS13;
        Front { identity: identity.clone(), version, demands_client_certificate: false, prefix: "" }
    }

    /// Returns a URL for the API server.
    pub fn start(&self) -> String {
        let (acceptor, prefix) = (self.acceptor(), self.prefix);
        let port = listen("127.0.0.1:0", move |client| forward(acceptor.clone(), client, prefix));
        format!("https://127.0.0.1:{port}{prefix}")
    }

    /// Returns an `https://` URL for the plain server at the URL `plain`.
    pub fn start_before(&self, plain: &str) -> String {
        let (acceptor, goal) = (self.acceptor(), plain.trim_start_matches("http://").parse::<SocketAddr>().unwrap());
        let port = listen("127.0.0.1:0", move |client| {
            let handshake = acceptor.accept(client);
            async move { copy_bidirectional(&mut handshake.await?, &mut TcpStream::connect(goal).await?).await }
        });
        format!("https://127.0.0.1:{port}")
    }

    fn acceptor(&self) -> TlsAcceptor {
        let key = crypto_provider().key_provider.load_private_key(self.identity.key_der());
        let key = key.unwrap_or_else(|_| Arc::new(P521Key(self.identity.key.clone())));
        let clients = match self.demands_client_certificate {
            true => WebPkiClientVerifier::builder_with_provider(clusters_roots(), crypto_provider()).build().unwrap(),
            false => WebPkiClientVerifier::no_client_auth(),
        };
        let config = ServerConfig::builder_with_provider(crypto_provider())
            .with_protocol_versions(&[self.version])
            .unwrap()
            .with_client_cert_verifier(clients)
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(self.identity.chain(), key))));
        Arc::new(config).into()
    }
}

fn clusters_roots() -> Arc<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(clusters_identity("ca").chain());
    Arc::new(roots)
}

async fn forward(acceptor: TlsAcceptor, client: TcpStream, prefix: &str) -> io::Result<()> {
    let (from_client, mut to_client) = match acceptor.accept(client).into_fallible().await {
        Ok(client) => split(client),
        // Closing now could reset the connection before the client has read the alert.
        Err((_, mut client)) => return copy(&mut client, &mut sink()).await.map(drop),
    };
    let config = ClientConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions().unwrap();
    let connector = TlsConnector::from(Arc::new(config.with_root_certificates(clusters_roots()).with_no_client_auth()));
    let address = Cluster::shared().address();
    let server = TcpStream::connect(address).await?;
    server.set_nodelay(true)?;
    let (mut from_server, mut to_server) = split(connector.connect(address.ip().into(), server).await?);
    // Every request is a GET, so there are only lines.
    let requests = async {
        let mut lines = BufReader::new(from_client).lines();
        while let Some(mut line) = lines.next_line().await? {
            if let Some(rest) = line.strip_prefix("GET ") {
                line = format!("GET {}", rest.strip_prefix(prefix).unwrap_or("/nothing HTTP/1.1"));
            }
            to_server.write_all(format!("{line}\r\n").as_bytes()).await?;
        }
        Ok(())
    };
    tokio::select! {
        result = requests => result,
        result = copy(&mut from_server, &mut to_client) => result.map(drop),
    }
}
