//! HTTP/1.1 clients, over hyper-util and hyper-rustls.

use super::dial::{Dialer, Stream};
use bytes::Bytes;
use http::Uri;
use http_body_util::{BodyExt, Empty};
use hyper::body::Body;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::{ClientConfig, pki_types::ServerName};
use std::time::Duration;
use tower::{BoxError, util::BoxCloneSyncService};

pub const USER_AGENT: &str = concat!("readygate/", env!("CARGO_PKG_VERSION"));
/// Each watch has a connection, so its buffer is kept small.
const READ_BUFFER_BYTES: usize = 64 << 10;

pub type Connector = BoxCloneSyncService<Uri, MaybeHttpsStream<Stream>, BoxError>;
/// We only ever send GET, so no request has a body.
pub type Client = legacy::Client<Connector, Empty<Bytes>>;

/// Adds TLS for `https://` URLs. The certificate must bear `server_name`, else the URL's host.
pub fn connector(dialer: Dialer, tls: ClientConfig, server_name: Option<ServerName<'static>>) -> Connector {
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = server_name {
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    Connector::new(builder.enable_http1().wrap_connector(dialer))
}

/// A connection is used again only within `keep_idle` of its last answer; with `None`, never.
pub fn client(connector: Connector, keep_idle: Option<Duration>) -> Client {
    legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(keep_idle)
        .pool_max_idle_per_host(if keep_idle.is_some() { usize::MAX } else { 0 })
        .http1_max_buf_size(READ_BUFFER_BYTES)
        .build(connector)
}

/// The next bytes of `body`, or `None` at its proper end. A body that is cut short is an error.
pub async fn next_chunk<B: Body<Data = Bytes> + Unpin>(body: &mut B) -> Result<Option<Bytes>, B::Error> {
    while let Some(frame) = body.frame().await {
        if let Ok(data) = frame?.into_data() {
            return Ok(Some(data));
        }
    }
    Ok(None)
}
