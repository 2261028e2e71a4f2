//! `mongodb://`: holds when the server answers `hello`, and is a primary or knows of one.

use super::attempt::{self, Attempt};
use super::wire;
use crate::model::{probe::TlsOptions, verdict::Verdict};
use anyhow::{Context, Result, bail, ensure};
use bson::{RawBsonRef, RawDocument, rawdoc};
use bytes::BytesMut;

const OP_MSG: u32 = 2013;
const REQUEST_ID: u32 = 1;
/// The length, two ids, the operation, the flags, and a byte that says that one document follows.
const HEAD_BYTES: usize = 21;

pub struct Hello {
    is_primary: bool,
    knows_primary: bool,
    /// It was started with `--replSet`, but the set has not been initiated.
    awaits_initiation: bool,
    set: Option<String>,
}

pub async fn probe(attempt: &Attempt<'_>) -> Result<Verdict> {
    let Attempt { url, options, .. } = attempt;
    let is_on = |names: &[&str]| names.iter().any(|name| url.parameter(name).as_deref() == Some("true"));
    let tls = TlsOptions {
        ca_file: options.tls.ca_file.clone().or(url.parameter("tlsCAFile")),
        cert_file: options.tls.cert_file.clone().or(url.parameter("tlsCertificateKeyFile")),
        insecure: options.tls.insecure || is_on(&["tlsInsecure", "tlsAllowInvalidCertificates"]),
        ..options.tls.clone()
    };
    let tls = if tls.is_set() || is_on(&["tls", "ssl"]) { Some(attempt.tls(&tls).await?) } else { None };
    let mut wire = attempt::connect(url, tls).await?;
    let command = rawdoc! {"hello": 1, "$db": "admin"}.into_bytes();
    let head = [(HEAD_BYTES + command.len()) as u32, REQUEST_ID, 0, OP_MSG, 0].map(u32::to_le_bytes).concat();
    wire.send(&[&head[..], &[0], &command].concat()).await?;
    let hello = wire.receive(parse_hello).await?;
    wire.close().await;

    let unchecked = if url.credentials.is_some() { "; the credentials were not checked" } else { "" };
    Ok(match url.parameter("replicaSet") {
        _ if hello.awaits_initiation => Verdict::pending("its replica set has not been initiated"),
        Some(wanted) if hello.set.as_ref() != Some(&wanted) => {
            Verdict::pending(format!("it is not in the replica set {wanted}"))
        }
        _ if hello.is_primary => Verdict::ready(format!("it is a primary{unchecked}")),
        _ if hello.knows_primary => Verdict::ready(format!("it knows of a primary{unchecked}")),
        _ => Verdict::pending("its replica set has no primary"),
    })
}

pub fn parse_hello(bytes: &mut BytesMut) -> Result<Option<Hello>> {
    let word = |at: usize| bytes.get(4 * at..)?.first_chunk().copied().map(u32::from_le_bytes);
    let Some(length) = word(0).map(|length| length as usize) else { return Ok(None) };
    ensure!((HEAD_BYTES..wire::MAX_BYTES).contains(&length), wire::not("MongoDB"));
    let Some(document) = bytes.get(HEAD_BYTES..length) else { return Ok(None) };
    ensure!(word(2) == Some(REQUEST_ID) && word(3) == Some(OP_MSG), wire::not("MongoDB"));
    let reply = RawDocument::from_bytes(document).ok().with_context(|| wire::not("MongoDB"))?;
    let field = |name: &str| reply.get(name).ok().flatten();
    let text = |name: &str| field(name).and_then(RawBsonRef::as_str);
    let Some(is_primary) = field("isWritablePrimary").and_then(RawBsonRef::as_bool) else {
        bail!(text("errmsg").map_or_else(|| wire::not("MongoDB"), |error| format!("hello failed: {error}")));
    };
    Ok(Some(Hello {
        is_primary,
        // One that has just been elected names itself before it takes writes.
        knows_primary: text("primary").is_some_and(|primary| Some(primary) != text("me")),
        awaits_initiation: field("isreplicaset").is_some(),
        set: text("setName").map(str::to_owned),
    }))
}
