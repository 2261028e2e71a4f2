//! One HTTP request on a connection of its own, in HTTP/2 if the server chooses that, and else in HTTP/1.1.

use super::wire::{self, Wire};
use crate::net::{self, dial::Stream};
use anyhow::Result;
use bytes::Bytes;
use h2::{RecvStream, client::SendRequest};
use http::{HeaderValue, Request, Response, Uri, header};
use http_body_util::Empty;
use hyper::body::Body as _;
use hyper_rustls::MaybeHttpsStream;
use hyper_util::rt::TokioIo;

pub const PROTOCOLS: [&[u8]; 2] = [b"h2", b"http/1.1"];
/// HTTP/2 forbids these.
const OF_A_CONNECTION: [&str; 6] =
    ["connection", "keep-alive", "proxy-connection", "te", "transfer-encoding", "upgrade"];

pub enum Incoming {
    Http1(hyper::body::Incoming),
    Http2(RecvStream),
}

pub async fn send(wire: Wire, request: Request<()>) -> Result<Response<Incoming>> {
    let is_http2 = wire.tls().is_some_and(|tls| tls.alpn_protocol() == Some(b"h2"));
    if is_http2 { in_http2(wire, request).await } else { in_http1(wire, request).await }
}

async fn in_http1(wire: Wire, mut request: Request<()>) -> Result<Response<Incoming>> {
    let uri = std::mem::take(request.uri_mut());
    let usual_port = if wire.tls().is_some() { ":443" } else { ":80" };
    let host = uri.authority().map_or("", |it| it.as_str().trim_end_matches(usual_port));
    request.headers_mut().entry(header::HOST).or_insert(HeaderValue::try_from(host)?);
    *request.uri_mut() = uri.query().map_or(uri.path().into(), |query| format!("{}?{query}", uri.path())).parse()?;
    // As the cluster's client has it, so that hyper's code is linked once.
    let stream: MaybeHttpsStream<Stream> = MaybeHttpsStream::Http(wire.into_stream()?.into_inner());
    let mut builder = hyper::client::conn::http1::Builder::new();
    let (mut client, connection) = builder.max_buf_size(wire::MAX_BYTES).handshake(stream).await.map_err(in_words)?;
    tokio::spawn(connection.with_upgrades());
    let answer = client.send_request(request.map(|()| Empty::<Bytes>::new())).await.map_err(in_words)?;
    Ok(answer.map(Incoming::Http1))
}

async fn in_http2(wire: Wire, mut request: Request<()>) -> Result<Response<Incoming>> {
    if let Some(host) = request.headers_mut().remove(header::HOST) {
        let mut parts = request.uri().clone().into_parts();
        parts.authority = Some(host.as_bytes().try_into()?);
        *request.uri_mut() = Uri::from_parts(parts)?;
    }
    OF_A_CONNECTION.into_iter().for_each(|name| drop(request.headers_mut().remove(name)));
    let mut client = http2_client(wire.into_stream()?).await.map_err(in_words)?;
    let (answer, _) = client.send_request(request, true).map_err(in_words)?;
    Ok(answer.await.map_err(in_words)?.map(Incoming::Http2))
}

/// The connection ends once the client and its streams are dropped.
pub async fn http2_client(stream: TokioIo<Stream>) -> Result<SendRequest<Bytes>, h2::Error> {
    let mut builder = h2::client::Builder::new();
    builder.max_header_list_size(wire::MAX_BYTES as u32).enable_push(false);
    let (client, connection) = builder.handshake(stream).await?;
    tokio::spawn(connection);
    client.ready().await
}

impl Incoming {
    /// 0 if it is not stated.
    pub fn stated_length(&self) -> u64 {
        match self {
            Incoming::Http1(body) => body.size_hint().lower(),
            Incoming::Http2(_) => 0,
        }
    }

    /// `None` at the body's proper end.
    pub async fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        match self {
            Incoming::Http1(body) => Ok(net::http::next_chunk(body).await.map_err(in_words)?),
            Incoming::Http2(body) => {
                let Some(chunk) = body.data().await.transpose().map_err(in_words)? else { return Ok(None) };
                body.flow_control().release_capacity(chunk.len())?;
                Ok(Some(chunk))
            }
        }
    }
}

fn in_words(error: impl std::error::Error + 'static) -> net::Error {
    net::Error::root_of(&error)
}
