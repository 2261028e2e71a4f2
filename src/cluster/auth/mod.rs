//! The credentials for each request, kept current as tokens rotate.
//!
//! kube's own auth layer is not used: it lets a hung plugin outlive us, and links a regex engine.

mod plugin;

use super::error::Error;
use crate::input::files;
use crate::net::{tls::Identity, url::basic_authorization};
use crate::text::quote;
use anyhow::{Context, Result, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use http::HeaderValue;
use kube::config::AuthInfo;
use plugin::Plugin;
use secrecy::ExposeSecret;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use tokio::time::{Instant, timeout};
use tokio::{sync::Mutex, task::spawn_blocking};

/// However many watches ask, the plugin runs no more often than this.
const PLUGIN_INTERVAL: Duration = Duration::from_secs(1);
const READ_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Credentials {
    pub authorization: Option<HeaderValue>,
    pub identity: Option<Identity>,
}

pub struct Authenticator {
    user: Arc<AuthInfo>,
    turn_to_read: Arc<Mutex<()>>,
    /// The kubeconfig's own client certificate.
    pub identity: Option<Identity>,
    /// As in kubectl, a plugin is used only where there are no other credentials.
    plugin: Option<Plugin>,
    issued: Mutex<Option<Issued>>,
}

/// What the plugin's last run came to.
struct Issued {
    credentials: Result<Credentials, Error>,
    at: Instant,
    expires: Option<SystemTime>,
}

impl Authenticator {
    pub fn new(user: &AuthInfo) -> Result<Self> {
        let identity = identity(user)?;
        let has_others = authorization(user)?.is_some() || identity.is_some();
        let plugin = user.exec.clone().filter(|_| !has_others).map(Plugin::new).transpose()?;
        Ok(Authenticator {
            user: Arc::new(user.clone()),
            turn_to_read: Arc::default(),
            identity,
            plugin,
            issued: Mutex::new(None),
        })
    }

    pub async fn credentials(&self) -> Result<Credentials, Error> {
        let Some(plugin) = &self.plugin else {
            let authorization = self.authorization().await.map_err(retryable)?;
            return Ok(Credentials { authorization, identity: self.identity.clone() });
        };
        let mut issued = self.issued.lock().await;
        if let Some(usable) = issued.as_ref().filter(|issued| issued.is_usable()) {
            return usable.credentials.clone();
        }
        let answer = plugin.run().await;
        let expires = answer.as_ref().ok().and_then(|answer| answer.expires);
        let credentials = answer.and_then(|answer| {
            let authorization = answer.token.map(bearer).transpose().map_err(retryable)?;
            Ok(Credentials { authorization, identity: answer.identity })
        });
        issued.insert(Issued { credentials, at: Instant::now(), expires }).credentials.clone()
    }

    async fn authorization(&self) -> Result<Option<HeaderValue>> {
        let Some(file) = &self.user.token_file else { return authorization(&self.user) };
        let reading = async {
            // The thread holds the turn, so a read that never ends costs one thread and not one a request.
            let (turn, user) = (self.turn_to_read.clone().lock_owned().await, self.user.clone());
            spawn_blocking(move || (authorization(&user), turn).0).await?
        };
        timeout(READ_TIMEOUT, reading).await.ok().with_context(|| format!("no answer from the token file {file}"))?
    }

    /// The server answered 401, so the plugin must run again.
    pub fn expire(&self) {
        if let Ok(Some(issued)) = self.issued.try_lock().as_deref_mut() {
            issued.expires = Some(SystemTime::UNIX_EPOCH);
        }
    }

    pub fn has_plugin(&self) -> bool {
        self.plugin.is_some()
    }

    /// The plugin's command, while it runs.
    pub fn running_plugin(&self) -> Option<&str> {
        self.plugin.as_ref().filter(|_| self.issued.try_lock().is_err()).map(|plugin| plugin.command.as_str())
    }
}

impl Issued {
    fn is_usable(&self) -> bool {
        let is_valid = self.credentials.is_ok() && self.expires.is_none_or(|at| SystemTime::now() < at);
        is_valid || self.at.elapsed() < PLUGIN_INTERVAL
    }
}

fn retryable(error: anyhow::Error) -> Error {
    Error::Credentials(format!("{error:#}"))
}

/// A token file is read each time, since the kubelet replaces it.
pub fn bearer_token(user: &AuthInfo) -> Result<Option<String>> {
    let provided = user.auth_provider.as_ref().map(|provider| {
        let token = provider.config.get("id-token").map(String::as_str);
        token.with_context(|| {
            format!("the auth-provider {} is not supported; use an exec plugin", quote(&provider.name))
        })
    });
    let inline = user.token.as_ref().map(ExposeSecret::expose_secret).or(provided.transpose()?);
    let inline = inline.map(str::trim).filter(|token| !token.is_empty());
    match user.token_file.as_ref().map(files::read_text) {
        Some(Ok(token)) => Ok(Some(token.trim().to_owned())),
        Some(Err(error)) if inline.is_none() => Err(error),
        _ => Ok(inline.map(str::to_owned)),
    }
}

fn bearer(token: String) -> Result<HeaderValue> {
    HeaderValue::try_from(format!("Bearer {token}")).context("the token has characters that cannot be sent")
}

fn authorization(user: &AuthInfo) -> Result<Option<HeaderValue>> {
    match (bearer_token(user)?, &user.username, &user.password) {
        (Some(token), ..) => bearer(token).map(Some),
        (None, Some(name), Some(password)) => Ok(Some(basic_authorization(name, password.expose_secret()).try_into()?)),
        _ => Ok(None),
    }
}

fn identity(user: &AuthInfo) -> Result<Option<Identity>> {
    let certificate = data_or_file(user.client_certificate_data.as_deref(), user.client_certificate.as_deref());
    let key = data_or_file(user.client_key_data.as_ref().map(ExposeSecret::expose_secret), user.client_key.as_deref());
    match (certificate.context("the client certificate")?, key.context("the client key")?) {
        (Some(certificate), Some(key)) => Ok(Some(Identity { certificate, key })),
        (None, None) => Ok(None),
        _ => bail!("a client certificate and a client key must be given together"),
    }
}

fn data_or_file(data: Option<&str>, file: Option<&str>) -> Result<Option<Vec<u8>>> {
    match data {
        Some(data) => STANDARD.decode(data).ok().context("it is not base64").map(Some),
        None => file.map(files::read).transpose(),
    }
}
