//! Logs in by SCRAM (RFC 5802). PostgreSQL's crate for it has neither SHA-1 nor a place for the user's name.

use super::message::{Reply, ask};
use crate::probe::wire::Wire;
use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use bson::{Binary, rawdoc, spec::BinarySubtype};
use md5::{Digest, Md5};
use ring::{digest, hmac, pbkdf2};
use std::num::NonZeroU32;

pub const SHA_1: &str = "SCRAM-SHA-1";
pub const SHA_256: &str = "SCRAM-SHA-256";
/// The work is done on the thread that waits. Servers ask for 15,000.
const MOST_ITERATIONS: u32 = 500_000;
const MALFORMED: &str = "the server's part of SCRAM is not valid";

pub async fn log_in(wire: &mut Wire, mechanism: &str, database: &str, user: &str, password: &str) -> Result<()> {
    let (derivation, algorithm, password) = if mechanism == SHA_1 {
        let hex = Md5::digest(format!("{user}:mongo:{password}")).iter().map(|byte| format!("{byte:02x}")).collect();
        (pbkdf2::PBKDF2_HMAC_SHA1, hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, hex)
    } else {
        let prepared =
            stringprep::saslprep(password).ok().context("the password has a character that SCRAM forbids")?;
        (pbkdf2::PBKDF2_HMAC_SHA256, hmac::HMAC_SHA256, prepared.into_owned())
    };
    let nonce = STANDARD.encode(rand::random::<[u8; 24]>());
    let first = format!("n={},r={nonce}", user.replace('=', "=3D").replace(',', "=2C"));
    let opening = format!("n,,{first}");
    let reply =
        ask(wire, rawdoc! {"saslStart": 1, "mechanism": mechanism, "payload": binary(&opening), "$db": database})
            .await?;
    let id = reply.field("conversationId").and_then(|id| id.as_i32()).context(MALFORMED)?;
    let next = |text: &str| rawdoc! {"saslContinue": 1, "conversationId": id, "payload": binary(text), "$db": database};

    let challenge = payload(&reply).context(MALFORMED)?;
    let (nonces, salt, iterations) = read_challenge(challenge, &nonce).context(MALFORMED)?;
    let mut salted = vec![0; algorithm.digest_algorithm().output_len()];
    pbkdf2::derive(derivation, iterations, &salt, password.as_bytes(), &mut salted);
    let sign = |key: &[u8], text: &str| hmac::sign(&hmac::Key::new(algorithm, key), text.as_bytes()).as_ref().to_vec();
    let (last, key) = (format!("c=biws,r={nonces}"), sign(&salted, "Client Key"));
    let all = format!("{first},{challenge},{last}");
    let signature = sign(digest::digest(algorithm.digest_algorithm(), &key).as_ref(), &all);
    let proof: Vec<u8> = key.iter().zip(signature).map(|(key, signature)| key ^ signature).collect();

    let reply = ask(wire, next(&format!("{last},p={}", STANDARD.encode(proof)))).await?;
    let expected = format!("v={}", STANDARD.encode(sign(&sign(&salted, "Server Key"), &all)));
    ensure!(payload(&reply).and_then(|it| it.split(',').next()) == Some(&expected), MALFORMED);
    ensure!(reply.is_true("done") || ask(wire, next("")).await?.is_true("done"), MALFORMED);
    Ok(())
}

fn binary(text: &str) -> Binary {
    Binary { subtype: BinarySubtype::Generic, bytes: text.into() }
}

fn payload(reply: &Reply) -> Option<&str> {
    str::from_utf8(reply.field("payload")?.as_binary()?.bytes).ok()
}

fn read_challenge<'a>(challenge: &'a str, nonce: &str) -> Option<(&'a str, Vec<u8>, NonZeroU32)> {
    let field = |key: &str| challenge.split(',').find_map(|field| field.strip_prefix(key));
    let iterations = field("i=")?.parse().ok().filter(|count: &NonZeroU32| count.get() <= MOST_ITERATIONS)?;
    Some((field("r=").filter(|nonces| nonces.starts_with(nonce))?, STANDARD.decode(field("s=")?).ok()?, iterations))
}
