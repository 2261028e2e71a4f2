//! MySQL's handshake. It is always finished: after `max_connect_errors` that were broken off, the server blocks the host,
//! and with it the application in our Pod. A login that is refused does not count.

use super::packet::{Channel, EOF, Greeting, OK, Refusal, until_zero};
use super::proof;
use crate::probe::wire::{self, Wire};
use anyhow::{Result, anyhow, bail};
use rustls::ClientConfig;
use std::time::Duration;

/// CLIENT_LONG_PASSWORD, CLIENT_PROTOCOL_41, CLIENT_TRANSACTIONS, CLIENT_SECURE_CONNECTION and CLIENT_PLUGIN_AUTH. With no
/// CLIENT_MULTI_STATEMENTS, a query is one statement.
const CAPABILITIES: u32 = 0x1 | 0x200 | 0x2000 | 0x8000 | 0x8_0000;
const WITH_DATABASE: u32 = 0x8;
const WITH_TLS: u32 = 0x800;
const UTF8MB4: u8 = 45;
const QUIT: u8 = 0x01;
const MORE_DATA: u8 = 0x01;
/// What caching_sha2_password says of a proof.
const IS_CACHED: u8 = 3;
const SEND_PASSWORD: u8 = 4;
const NATIVE: &str = "mysql_native_password";
const CACHING_SHA2: &str = "caching_sha2_password";
const LEAVE_WITHIN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Login<'a> {
    pub user: &'a str,
    pub password: &'a [u8],
    pub database: Option<&'a str>,
    /// The connection has TLS, or is a Unix socket.
    pub is_private: bool,
    pub may_fetch_key: bool,
}

/// The server has greeted on `wire`.
pub fn channel(wire: Wire) -> Channel {
    Channel { wire, next: 1 }
}

fn head(has_tls: bool, has_database: bool) -> Vec<u8> {
    let capabilities = CAPABILITIES | (u32::from(has_tls) * WITH_TLS) | (u32::from(has_database) * WITH_DATABASE);
    [&capabilities.to_le_bytes()[..], &(1u32 << 24).to_le_bytes(), &[UTF8MB4], &[0; 23]].concat()
}

/// MySQL takes the capabilities from here, so they must be those of the login that follows.
pub async fn secure(mut channel: Channel, tls: ClientConfig, host: &str, has_database: bool) -> Result<Channel> {
    channel.send(&head(true, has_database)).await?;
    Ok(Channel { wire: channel.wire.secured(tls, host).await?, next: channel.next })
}

/// Finishes the handshake with a login that is refused. Its name is new each time, since refusals in one name can lock an
/// account, and make connection_control keep each connection open for longer than the last.
pub async fn leave(mut channel: Channel, greeting: &Greeting, has_database: bool) {
    let user = format!("readygate{:07x}", fastrand::u32(..1 << 28));
    let login = Login { user: &user, database: has_database.then_some(""), ..Login::default() };
    let refused = async {
        if let Ok(Ok(())) = login.exchange(&mut channel, greeting).await {
            quit(channel).await;
        }
    };
    let _ = tokio::time::timeout(LEAVE_WITHIN, refused).await;
}

pub async fn quit(mut channel: Channel) {
    let _ = channel.command(QUIT, "").await;
    channel.wire.close().await;
}

impl Login<'_> {
    pub async fn exchange(&self, channel: &mut Channel, greeting: &Greeting) -> Result<Result<(), Refusal>> {
        let mut plugin = if greeting.plugin == CACHING_SHA2 { CACHING_SHA2 } else { NATIVE }.to_owned();
        let mut salt = greeting.salt.clone();
        let proof = self.first_proof(&plugin, &salt)?;
        let database = self.database.map(|name| format!("{name}\0")).unwrap_or_default();
        let head = head(channel.wire.tls().is_some(), self.database.is_some());
        let rest =
            [self.user.as_bytes(), &[0, proof.len() as u8], &proof, database.as_bytes(), plugin.as_bytes(), &[0]];
        channel.send(&[head, rest.concat()].concat()).await?;
        // Why we gave a wrong answer, which says more than the refusal that follows.
        let mut trouble = None;
        loop {
            let payload = match channel.receive().await? {
                Ok(payload) => payload,
                Err(refusal) => return trouble.map_or(Ok(Err(refusal)), Err),
            };
            let answer = match &payload[..] {
                [OK, ..] => return Ok(Ok(())),
                // The account has another plugin. For a user that it does not know, the server makes one up.
                [EOF, switch @ ..] => {
                    let (name, data) = until_zero(switch);
                    (plugin, salt) = (name, data.to_vec());
                    self.first_proof(&plugin, &salt)
                }
                [MORE_DATA, IS_CACHED] if plugin == CACHING_SHA2 => continue,
                [MORE_DATA, SEND_PASSWORD] if plugin == CACHING_SHA2 => self.password_or_ask_for_key(2),
                [MORE_DATA, key @ ..] if key.starts_with(b"-----") && self.may_fetch_key => {
                    proof::encrypted(self.password, short(&salt), key)
                }
                _ if trouble.is_some() || self.password.is_empty() => Ok(wrong_proof(&plugin)),
                _ => bail!(wire::not("MySQL")),
            };
            let answer = answer.unwrap_or_else(|error| {
                trouble = Some(error);
                wrong_proof(&plugin)
            });
            channel.send(&answer).await?;
        }
    }

    fn first_proof(&self, plugin: &str, salt: &[u8]) -> Result<Vec<u8>> {
        match plugin {
            "client_ed25519" => proof::ed25519(self.password, salt),
            _ if self.password.is_empty() => Ok(wrong_proof(plugin)),
            NATIVE => Ok(proof::native(self.password, short(salt))),
            CACHING_SHA2 => Ok(proof::cached_sha2(self.password, short(salt))),
            "sha256_password" => self.password_or_ask_for_key(1),
            "mysql_clear_password" | "dialog" if self.is_private => Ok([self.password, &[0]].concat()),
            "mysql_clear_password" | "dialog" => bail!("the server asks for the password in clear text, with no TLS"),
            _ => bail!("the server's way to log in is {plugin}, which we lack"),
        }
    }

    fn password_or_ask_for_key(&self, request: u8) -> Result<Vec<u8>> {
        match (self.is_private, self.may_fetch_key) {
            (true, _) => Ok([self.password, &[0]].concat()),
            (false, true) => Ok(vec![request]),
            (false, false) => {
                Err(anyhow!("the login needs TLS or the server's public key, and the URL allows neither"))
            }
        }
    }
}

/// Without the zero that follows it in a switch.
fn short(salt: &[u8]) -> &[u8] {
    salt.get(..20).unwrap_or(salt)
}

/// Most plugins take an empty proof for an empty password, but these two for a broken handshake.
fn wrong_proof(plugin: &str) -> Vec<u8> {
    if matches!(plugin, "client_ed25519" | "parsec") { vec![1; 64] } else { Vec::new() }
}
