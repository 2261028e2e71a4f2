//! PostgreSQL's start-up exchange, as far as our credentials take us.

use crate::net::url::Url;
use crate::probe::wire::{self, Wire};
use anyhow::{Context, Result, bail, ensure};
use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::{ErrorResponseBody, Header, Message};
use postgres_protocol::message::frontend;

pub struct Login {
    user: String,
    database: String,
    pub password: Option<String>,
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

impl Login {
    pub fn of(url: &Url) -> Self {
        let given = |name: &str, otherwise: Option<&str>| {
            url.parameter(name).or(otherwise.map(str::to_owned)).filter(|value| !value.is_empty())
        };
        // The role that nearly every server has. Another would leave an error in its log.
        let user = given("user", url.user()).unwrap_or("postgres".into());
        let database = given("dbname", Some(&url.name())).unwrap_or(user.clone());
        Login { user, database, password: given("password", url.password()) }
    }

    pub async fn begin(&self, mut wire: Wire) -> Result<Reply> {
        let reply = self.exchange(&mut wire).await;
        wire.close().await;
        reply
    }

    async fn exchange(&self, wire: &mut Wire) -> Result<Reply> {
        let mut out = BytesMut::new();
        let parameters = [("user", &*self.user), ("database", &self.database), ("application_name", "readygate")];
        frontend::startup_message(parameters, &mut out)?;
        let (mut scram, mut was_asked, mut is_admitted, mut is_standby) = (None, false, false, false);
        loop {
            wire.send(&out.split()).await?;
            match wire.receive(parse_message).await? {
                Message::ErrorResponse(error) => return refusal(&error),
                Message::NoticeResponse(_) => {}
                Message::AuthenticationOk => is_admitted = true,
                // The database is looked for only now, so an error may still come.
                Message::ParameterStatus(status) if is_admitted => {
                    is_standby |= status.name()? == "in_hot_standby" && status.value()? == "on"
                }
                Message::BackendKeyData(_) if is_admitted => {}
                Message::ReadyForQuery(_) if is_admitted => break,
                challenge => {
                    ensure!(is_challenge(&challenge), wire::not("PostgreSQL"));
                    // The server logs nothing if we hang up here.
                    let Some(password) = &self.password else { return Ok(Reply::Challenged) };
                    self.answer(challenge, password.as_bytes(), &mut scram, &mut out).context("cannot log in")?;
                    was_asked = true;
                }
            }
        }
        frontend::terminate(&mut out);
        let _ = wire.send(&out).await;
        Ok(Reply::Admitted { was_asked, is_standby })
    }

    fn answer(
        &self,
        challenge: Message,
        password: &[u8],
        scram: &mut Option<ScramSha256>,
        out: &mut BytesMut,
    ) -> Result<()> {
        match (challenge, scram) {
            (Message::AuthenticationCleartextPassword, _) => frontend::password_message(password, out)?,
            (Message::AuthenticationMd5Password(body), _) => {
                frontend::password_message(md5_hash(self.user.as_bytes(), password, body.salt()).as_bytes(), out)?
            }
            (Message::AuthenticationSasl(body), scram @ None)
                if body.mechanisms().any(|it| Ok(it == SCRAM_SHA_256))? =>
            {
                let scram = scram.insert(ScramSha256::new(password, ChannelBinding::unsupported()));
                frontend::sasl_initial_response(SCRAM_SHA_256, scram.message(), out)?
            }
            (Message::AuthenticationSaslContinue(body), Some(scram)) => {
                scram.update(body.data())?;
                frontend::sasl_response(scram.message(), out)?
            }
            (Message::AuthenticationSaslFinal(body), Some(scram)) => scram.finish(body.data())?,
            _ => bail!("the server asks for a method that we lack, such as GSSAPI"),
        }
        Ok(())
    }
}

fn is_challenge(message: &Message) -> bool {
    use Message::*;
    matches!(
        message,
        AuthenticationCleartextPassword
            | AuthenticationMd5Password(_)
            | AuthenticationSasl(_)
            | AuthenticationSaslContinue(_)
            | AuthenticationSaslFinal(_)
            | AuthenticationGss
            | AuthenticationSspi
    )
}

fn refusal(error: &ErrorResponseBody) -> Result<Reply> {
    let field = |kind: u8| {
        let found = error.fields().find(|field| Ok(field.type_() == kind)).ok().flatten();
        found.map(|field| String::from_utf8_lossy(field.value_bytes()).into_owned())
    };
    let code = field(b'C').filter(|code| code.len() == 5).with_context(|| wire::not("PostgreSQL"))?;
    Ok(Reply::Refused { code, message: field(b'M').unwrap_or_default() })
}

pub fn parse_message(bytes: &mut BytesMut) -> Result<Option<Message>> {
    let other = || wire::not("PostgreSQL");
    // The crate would reserve whatever length is declared.
    let Some(header) = Header::parse(bytes).ok().with_context(other)? else { return Ok(None) };
    ensure!((header.len() as usize) < wire::MAX_BYTES, other());
    Message::parse(bytes).ok().with_context(other)
}
