//! `grpc://` and `grpcs://`: hold when the standard health service, grpc.health.v1, says SERVING.

use super::attempt::{self, Attempt};
use super::url::{Secrets, is_tls};
use super::{exchange, wire};
use crate::model::verdict::Verdict;
use crate::net;
use crate::net::url::decode;
use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use h2::client::SendRequest;
use http::{HeaderMap, Request, header};
use rustls::ClientConfig;

/// A message comes after a byte that says whether it is compressed, and its length.
const PREFIX_BYTES: usize = 5;
/// Protobuf's tags for field 1: the request's `service`, which is text, and the response's `status`, a number.
const SERVICE_TAG: u8 = 0x0a;
const STATUS_TAG: u8 = 0x08;

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let mut tls = None::<ClientConfig>;
    if is_tls(attempt.url.scheme) {
        tls.insert(attempt.tls(&attempt.options.tls).await?).alpn_protocols = vec![b"h2".to_vec()];
    }
    let wire = attempt::connect(attempt.url, tls).await?;
    call(attempt, exchange::http2_client(wire.into_stream()?).await.map_err(in_words)?).await
}

async fn call(attempt: &Attempt<'_>, mut client: SendRequest<Bytes>) -> Result<Verdict> {
    let Attempt { url, request: given, .. } = attempt;
    let mut headers = given.headers.clone();
    let host = headers.remove(header::HOST);
    let authority = host.as_ref().and_then(|host| host.to_str().ok()).unwrap_or(&url.authority);
    let scheme = if is_tls(url.scheme) { "https" } else { "http" };
    let mut request = Request::post(format!("{scheme}://{authority}/grpc.health.v1.Health/Check"))
        .header(header::CONTENT_TYPE, "application/grpc")
        .header(header::TE, "trailers")
        .header(header::USER_AGENT, net::http::USER_AGENT)
        .body(())?;
    request.headers_mut().extend(headers);
    let (response, mut body) = client.send_request(request, false).map_err(in_words)?;
    // A server may answer before it has read the request.
    let _ = body.send_data(check_request(&url.name()).into(), true);

    let (head, mut body) = response.await.map_err(in_words)?.into_parts();
    ensure!(head.status.is_success(), "HTTP {}", head.status);
    let mut message = Vec::new();
    while let Some(chunk) = body.data().await {
        message.extend(chunk.map_err(in_words)?);
        ensure!(message.len() < 1024, wire::not("gRPC"));
    }
    // An error may come in the headers alone.
    check_status(&body.trailers().await.map_err(in_words)?.unwrap_or(head.headers), &attempt.secrets())?;
    let unchecked = if url.credentials.is_some() { "; the credentials were not checked" } else { "" };
    Ok(match parse_status(&message)? {
        1 => Verdict::ready(format!("SERVING{unchecked}")),
        2 => Verdict::pending("NOT_SERVING"),
        3 => Verdict::pending("SERVICE_UNKNOWN"),
        _ => Verdict::pending("UNKNOWN"),
    })
}

fn check_request(service: &str) -> Vec<u8> {
    let (mut message, mut length) = (vec![SERVICE_TAG], service.len());
    // Seven bits at a time, lowest first.
    while length >= 0x80 {
        message.push(length as u8 | 0x80);
        length >>= 7;
    }
    message.push(length as u8);
    message.extend(service.as_bytes());
    [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat()
}

fn check_status(trailers: &HeaderMap, secrets: &Secrets) -> Result<()> {
    let text = |name: &str| trailers.get(name).and_then(|value| value.to_str().ok());
    let message = secrets.hide(&decode(text("grpc-message").unwrap_or_default()));
    match text("grpc-status").with_context(|| wire::not("gRPC"))? {
        "0" => Ok(()),
        "5" => bail!("the server knows no such service"),
        "12" => bail!("the server has no health service, grpc.health.v1.Health"),
        "7" | "16" => bail!("the server demands other credentials, which a header can carry: {message}"),
        code => bail!("gRPC status {code}: {message}"),
    }
}

pub fn parse_status(response: &[u8]) -> Result<u8> {
    match response.split_first_chunk::<PREFIX_BYTES>() {
        // Protobuf leaves out a field that is 0.
        Some(([0, 0, 0, 0, 0], [])) => Ok(0),
        Some(([0, length @ ..], message @ [STATUS_TAG, status, ..]))
            if u32::from_be_bytes(*length) as usize == message.len() =>
        {
            Ok(*status)
        }
        _ => bail!("the answer is not that of gRPC's health service"),
    }
}

fn in_words(error: h2::Error) -> anyhow::Error {
    match error.get_io() {
        Some(error) => net::Error::root_of(error).into(),
        None if error.is_remote() => anyhow!("the server refused the call: {error}"),
        None => anyhow!(wire::not("gRPC")),
    }
}
