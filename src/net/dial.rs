//! Opens TCP connections.

use super::{Error, dns};
use http::Uri;
use hyper_rustls::MaybeHttpsStream;
use hyper_util::client::legacy::connect::{HttpConnector, dns::Name};
use hyper_util::rt::TokioIo;
use std::time::Duration;
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt, service_fn};

/// A connection on which to speak to a server. It is TLS already if it goes through an `https://` proxy.
pub type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;
pub type Dialer = BoxCloneSyncService<Uri, Stream, BoxError>;

/// The look-up has `timeout`. Then the addresses share as much again, so that one which is silent does not hide the next.
pub fn direct(timeout: Duration) -> Dialer {
    Dialer::new(service_fn(move |uri| async move { Ok(MaybeHttpsStream::Http(connect(uri, timeout).await?)) }))
}

pub async fn connect(uri: Uri, timeout: Duration) -> Result<TokioIo<TcpStream>, Error> {
    let resolve = move |name: Name| async move { dns::resolve(name.to_string(), timeout).await.map(Vec::into_iter) };
    let mut connector = HttpConnector::new_with_resolver(service_fn(resolve));
    connector.enforce_http(false);
    connector.set_connect_timeout(Some(timeout));
    // Nagle's algorithm would hold a request back behind the last handshake message.
    connector.set_nodelay(true);
    let address = uri.authority().map(ToString::to_string).unwrap_or_default();
    connector.oneshot(uri).await.map_err(|error| match Error::root_of(&error) {
        unresolved @ Error::Resolve { .. } => unresolved,
        cause => Error::Connect { address, cause: cause.to_string().replace("deadline has elapsed", "timed out") },
    })
}
