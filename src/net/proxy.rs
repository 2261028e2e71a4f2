//! Reaches a server through an HTTP, HTTPS or SOCKS5 proxy.

use super::dial::{Dialer, Stream};
use super::{Error, http::USER_AGENT, url::Url};
use bytes::Bytes;
use http::{Request, Uri, header};
use http_body_util::Empty;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::proxy::SocksV5;
use rustls::ClientConfig;
use std::{sync::Arc, time::Duration};
use tower::{BoxError, ServiceExt, service_fn};

pub const SCHEMES: [&str; 4] = ["http", "https", "socks5", "socks5h"];

/// `tls` is for the connection to an `https://` proxy.
pub fn dialer(proxy: Url, tls: Arc<ClientConfig>, timeout: Duration) -> Dialer {
    Dialer::new(service_fn(move |server: Uri| {
        let (proxy, tls) = (proxy.clone(), tls.clone());
        async move {
            let opened = open(&proxy, tls, timeout, server).await;
            let blame = |cause| Error::Proxy { proxy: proxy.to_string(), cause: Box::new(cause) };
            opened.map_err(|error| blame(Error::root_of(&*error)).into())
        }
    }))
}

async fn open(proxy: &Url, tls: Arc<ClientConfig>, timeout: Duration, server: Uri) -> Result<Stream, BoxError> {
    let tcp = service_fn(move |uri| super::dial::connect(uri, timeout));
    if proxy.scheme.starts_with("socks5") {
        let mut socks = SocksV5::new(proxy.uri(), tcp);
        if let Some((user, password)) = proxy.credentials.clone() {
            socks = socks.with_auth(user, password);
        }
        return Ok(Stream::Http(socks.oneshot(server).await?));
    }
    tunnel(HttpsConnector::from((tcp, tls)).oneshot(proxy.uri()).await?, proxy, &server).await
}

/// Not hyper-util's `Tunnel`, which drops the status of a refusal: that is all that tells a rule from an outage.
async fn tunnel(stream: Stream, proxy: &Url, server: &Uri) -> Result<Stream, BoxError> {
    let usual_port = if server.scheme_str() == Some("http") { 80 } else { 443 };
    let address = format!("{}:{}", server.host().unwrap_or_default(), server.port_u16().unwrap_or(usual_port));
    let mut request = Request::connect(&address).header(header::HOST, &address).header(header::USER_AGENT, USER_AGENT);
    if let Some(authorization) = proxy.basic_authorization() {
        request = request.header(header::PROXY_AUTHORIZATION, authorization);
    }
    let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
    tokio::spawn(connection.with_upgrades());
    let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
    if !response.status().is_success() {
        return Err(Error::Other(format!("it answered {}", response.status())).into());
    }
    Ok(hyper::upgrade::on(response).await?.downcast().map_err(|_| "the tunnel did not open")?.io)
}
