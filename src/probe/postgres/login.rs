//! PostgreSQL's start-up exchange, as far as our credentials take us.

use super::message::{parse_message, read_error};
use super::password_file;
use crate::net::certificate::Fields;
use crate::probe::attempt::{self, Attempt};
use crate::probe::url::{Binding, Demands};
use crate::probe::wire::{self, Wire};
use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, SCRAM_SHA_256_PLUS, ScramSha256};
use postgres_protocol::message::{backend::Message, frontend};

pub struct Login<'a> {
    user: &'a str,
    database: &'a str,
    pub password: Option<String>,
    pub demands: &'a Demands,
}

pub enum Reply {
    Admitted {
        was_asked: bool,
        is_standby: bool,
    },
    /// It asks for credentials, and we have none.
    Challenged,
    Refused {
        code: String,
        message: String,
    },
}

impl<'a> Login<'a> {
    pub async fn of(attempt: &Attempt<'a>) -> Result<Self> {
        let (given, url) = (&attempt.request.connection, attempt.url);
        // The role that nearly every server has. Another would leave an error in its log.
        let user = given.user.as_deref().unwrap_or("postgres");
        let database = given.database.as_deref().unwrap_or(user);
        let mut password = given.password.clone();
        if let (None, Some(path)) = (&password, &given.postgres.password_file) {
            let file = attempt::read(path).await?;
            password = password_file::find(
                &String::from_utf8_lossy(&file),
                [&url.host, &url.port.to_string(), database, user],
            );
            ensure!(password.is_some(), "the password file has no line for this host, port, database and user");
        }
        Ok(Login { user, database, password, demands: &given.postgres })
    }

    pub async fn exchange(&self, wire: &mut Wire) -> Result<Reply> {
        let mut out = BytesMut::new();
        let parameters = [("user", self.user), ("database", self.database), ("application_name", "readygate")];
        let options = self.demands.options.as_deref().map(|options| ("options", options));
        frontend::startup_message(parameters.into_iter().chain(options), &mut out)?;
        wire.send(&out).await?;
        let (mut was_asked, mut is_admitted, mut is_standby) = (false, false, false);
        loop {
            match wire.receive(parse_message).await? {
                Message::ErrorResponse(error) => {
                    return read_error(&error).map(|(code, message)| Reply::Refused { code, message });
                }
                Message::NoticeResponse(_) => {}
                Message::AuthenticationOk => {
                    if !was_asked {
                        self.allow("none", false)?;
                    }
                    is_admitted = true;
                }
                // The database is looked for only now, so an error may still come.
                Message::ParameterStatus(status) if is_admitted => {
                    is_standby |= status.name()? == "in_hot_standby" && status.value()? == "on"
                }
                Message::BackendKeyData(_) if is_admitted => {}
                Message::ReadyForQuery(_) if is_admitted => return Ok(Reply::Admitted { was_asked, is_standby }),
                challenge => {
                    if let Some(reply) = self.answer(wire, challenge).await? {
                        return Ok(reply);
                    }
                    was_asked = true;
                }
            }
        }
    }

    /// This comes before anything is made of the password.
    fn allow(&self, method: &str, is_bound: bool) -> Result<()> {
        let asks = || format!("the server's way to log in is {method}");
        ensure!(!self.demands.banned_methods.contains(&method), "{}, which require_auth rules out", asks());
        ensure!(
            is_bound || self.demands.binding != Binding::Require,
            "{}, without the channel_binding that is required",
            asks()
        );
        Ok(())
    }

    /// A reply ends the login.
    async fn answer(&self, wire: &mut Wire, challenge: Message) -> Result<Option<Reply>> {
        let mut binding = None;
        let method = match &challenge {
            Message::AuthenticationCleartextPassword => "password",
            Message::AuthenticationMd5Password(_) => "md5",
            Message::AuthenticationSasl(body) if body.mechanisms().any(|it| Ok(it.starts_with(SCRAM_SHA_256)))? => {
                if self.demands.binding != Binding::Disable
                    && body.mechanisms().any(|it| Ok(it == SCRAM_SHA_256_PLUS))?
                {
                    binding = channel_binding(wire);
                }
                "scram-sha-256"
            }
            Message::AuthenticationSasl(_) => "oauth",
            Message::AuthenticationGss => "gss",
            Message::AuthenticationSspi => "sspi",
            _ => bail!(wire::not("PostgreSQL")),
        };
        self.allow(method, binding.is_some())?;
        // The server logs nothing if we hang up here.
        let Some(password) = self.password.as_ref().map(String::as_bytes) else { return Ok(Some(Reply::Challenged)) };
        let mut out = BytesMut::new();
        match challenge {
            Message::AuthenticationCleartextPassword => frontend::password_message(password, &mut out)?,
            Message::AuthenticationMd5Password(body) => {
                frontend::password_message(md5_hash(self.user.as_bytes(), password, body.salt()).as_bytes(), &mut out)?
            }
            _ if method == "scram-sha-256" => return scram(wire, password, binding).await.context("cannot log in"),
            _ => bail!("the server's way to log in is {method}, which we lack"),
        }
        wire.send(&out).await?;
        Ok(None)
    }
}

fn channel_binding(wire: &Wire) -> Option<Vec<u8>> {
    Fields::of(wire.tls()?.peer_certificates()?.first()?)?.channel_binding()
}

/// It ends only with a refusal, or with the server's proof that it knows the password too.
async fn scram(wire: &mut Wire, password: &[u8], binding: Option<Vec<u8>>) -> Result<Option<Reply>> {
    let (mechanism, binding) = match binding {
        Some(hash) => (SCRAM_SHA_256_PLUS, ChannelBinding::tls_server_end_point(hash)),
        None => (SCRAM_SHA_256, ChannelBinding::unsupported()),
    };
    let (mut scram, mut out) = (ScramSha256::new(password, binding), BytesMut::new());
    frontend::sasl_initial_response(mechanism, scram.message(), &mut out)?;
    loop {
        wire.send(&out.split()).await?;
        match wire.receive(parse_message).await? {
            Message::AuthenticationSaslContinue(body) => {
                scram.update(body.data())?;
                frontend::sasl_response(scram.message(), &mut out)?;
            }
            Message::AuthenticationSaslFinal(body) => return Ok(scram.finish(body.data()).map(|()| None)?),
            Message::ErrorResponse(error) => {
                return read_error(&error).map(|(code, message)| Some(Reply::Refused { code, message }));
            }
            Message::NoticeResponse(_) => {}
            _ => bail!("the server broke off SCRAM"),
        }
    }
}
