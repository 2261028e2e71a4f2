//! The address of a URL target or a proxy. It prints without its credentials.

use crate::text::quote;
use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use http::Uri;
use percent_encoding::percent_decode_str;
use std::{fmt, net::IpAddr};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Url {
    pub scheme: &'static str,
    /// Without the brackets of an IPv6 address.
    pub host: String,
    pub port: u16,
    /// Host and port as they were written.
    pub authority: String,
    /// With the query; empty if there is neither.
    pub path: String,
    pub credentials: Option<(String, String)>,
    /// The credentials have a colon, though the password may be empty.
    pub states_password: bool,
    /// The Unix socket to connect to, in place of the host.
    pub socket: Option<String>,
    /// The address to connect to, while the host is only the name for TLS.
    pub dialled: Option<IpAddr>,
    /// `http://me:12?34@db` is a valid URL of the host `me`, and is used as one. But it may be a slip for a password
    /// with a `?` or a `#`, so only this is printed of it: what follows the `@`.
    after_stray_at: Option<String>,
}

/// A URL's text, cut up but not checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub scheme: &'a str,
    pub user_info: Option<&'a str>,
    pub authority: &'a str,
    /// The path, the query and the fragment.
    pub rest: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://")?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (user_info, authority) = authority.rsplit_once('@').map_or((None, authority), |(u, host)| (Some(u), host));
        Some(Parts { scheme, user_info, authority, rest })
    }
}

fn usual_port(scheme: &str) -> Option<u16> {
    Some(match scheme {
        "http" => 80,
        "https" | "grpcs" => 443,
        "socks5" | "socks5h" => 1080,
        "postgres" | "postgresql" => 5432,
        "mysql" => 3306,
        "redis" | "rediss" => 6379,
        "mongodb" => 27017,
        "amqp" => 5672,
        "amqps" => 5671,
        "dns" => 0,
        _ => return None,
    })
}

pub fn decode(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

impl Url {
    pub fn parse(text: &str, schemes: &[&'static str]) -> Result<Self> {
        let shown = quote(text);
        let Some(parts) = Parts::of(text) else {
            bail!("{shown} is not a URL: start it with one of {}://", schemes.join("://, "));
        };
        let Some(&scheme) = schemes.iter().find(|known| known.eq_ignore_ascii_case(parts.scheme)) else {
            bail!("{shown} has an unknown scheme: {}", crate::text::suggest(parts.scheme, schemes));
        };
        Url::of(scheme, parts, &shown)
    }

    /// An error calls it `shown`, and repeats no part of it.
    pub fn of(scheme: &'static str, Parts { user_info, authority, rest, .. }: Parts, shown: &str) -> Result<Self> {
        // In `?to=me@example.com`, the @ is plainly part of a value.
        let may_end_a_password =
            rest.starts_with(['?', '#']) && rest.split('=').next().unwrap_or_default().contains('@');
        let after_stray_at = rest.rsplit_once('@').filter(|_| may_end_a_password).map(|(_, after)| after.to_owned());
        let path = rest.split('#').next().unwrap_or_default();
        // Only then may what looks like the host be a piece of a password.
        let hint = if rest.contains('@') { " (/ ? # in a password need %-escapes)" } else { "" };
        // What looks like the end of a password would be printed as part of the path.
        let before_query = path.split('?').next().unwrap_or_default();
        ensure!(
            !before_query.replace("/@", "").contains('@'),
            "{shown} has an @ after a /: write / in a password as %2F, and @ in a path as %40"
        );
        ensure!(!authority.is_empty(), "{shown} has no host");
        let origin = format!("http://{authority}");
        let uri: Uri = origin.parse().ok().with_context(|| format!("{shown} has no valid host and port{hint}"))?;
        let is_valid = format!("{origin}{path}").parse::<Uri>().is_ok();
        ensure!(is_valid, "{shown} is not a valid URL: spaces and the like in its path or query need %-escapes");
        let host = uri.host().filter(|host| !host.is_empty()).with_context(|| format!("{shown} has no host"))?;
        let port = match authority.get(host.len()..).unwrap_or_default() {
            "" => usual_port(scheme).with_context(|| format!("{shown} needs a port, as in {scheme}://HOST:5432"))?,
            _ => uri.port_u16().filter(|port| *port > 0).with_context(|| format!("{shown} has no valid port{hint}"))?,
        };
        let credentials = user_info.map(|info| info.split_once(':').unwrap_or((info, "")));
        Ok(Url {
            scheme,
            host: host.trim_matches(['[', ']']).to_owned(),
            port,
            authority: authority.to_owned(),
            path: path.to_owned(),
            credentials: credentials.map(|(user, password)| (decode(user), decode(password))),
            states_password: user_info.is_some_and(|info| info.contains(':')),
            socket: None,
            dialled: None,
            // With no colon before it, it ends no password.
            after_stray_at: after_stray_at.filter(|_| user_info.is_some() || authority != host),
        })
    }

    /// A file or a socket on this machine.
    pub fn local(scheme: &'static str, path: String) -> Self {
        Url { scheme, path, ..Url::default() }
    }

    pub fn may_hold_a_stray_password(&self) -> bool {
        self.after_stray_at.is_some()
    }

    /// The path as a name, such as a database's: decoded, and without its first slash or the query.
    pub fn name(&self) -> String {
        decode(self.path.split('?').next().unwrap_or_default().trim_start_matches('/'))
    }

    /// The last value that the query gives `name`, in any letter case.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = self.path.split_once('?')?.1.split('&').filter_map(|pair| pair.split_once('='));
        pairs.rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| decode(value))
    }

    pub fn user(&self) -> Option<&str> {
        self.credentials.as_ref().map(|(user, _)| user.as_str()).filter(|user| !user.is_empty())
    }

    pub fn password(&self) -> Option<&str> {
        self.credentials.as_ref().map(|(_, password)| password.as_str()).filter(|password| !password.is_empty())
    }

    /// What to request. It is not to be printed.
    pub fn address(&self) -> String {
        format!("{}://{}{}", self.scheme, self.authority, self.path)
    }

    /// `message` without our port, if that may be the start of a password.
    pub fn hide_port_in(&self, message: &str) -> String {
        match self.after_stray_at {
            Some(_) => message.replace(&format!(":{}", self.port), ":***"),
            None => message.to_owned(),
        }
    }

    /// Where to connect: the scheme, the host and the port.
    pub fn uri(&self) -> Uri {
        let host = self.dialled.map_or_else(|| self.host.clone(), |address| address.to_string());
        let host = if host.contains(':') { format!("[{host}]") } else { host };
        format!("{}://{host}:{}", self.scheme, self.port).parse().unwrap_or_default()
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    pub fn basic_authorization(&self) -> Option<String> {
        self.credentials.as_ref().map(|(user, password)| basic_authorization(user, password))
    }
}

pub fn basic_authorization(user: &str, password: &str) -> String {
    format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))
}

impl fmt::Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.after_stray_at {
            Some(after) => write!(out, "{}://***@{after}", self.scheme),
            None => out.write_str(&self.address()),
        }
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMES: [&str; 3] = ["tcp", "http", "https"];

    #[test]
    fn credentials_are_decoded_and_not_printed() {
        let url = Url::parse("HTTPS://me:p%40ss@[::1]/health?full=1#top", &SCHEMES).unwrap();
        assert_eq!((url.host.as_str(), url.port), ("::1", 443));
        assert_eq!(url.credentials, Some(("me".into(), "p@ss".into())));
        assert_eq!(url.to_string(), "https://[::1]/health?full=1");
    }

    #[test]
    fn errors_never_repeat_a_password() {
        for text in [
            "tcp://me:hunter2@db",
            "http://me:hunter2/x@db",
            "ftp://me:hunter2@db",
            "http://me:12/hunter2@db",
            "http://me:hunter2@db:99999",
            "http://me:x?hunter2@db",
        ] {
            assert!(!format!("{:#}", Url::parse(text, &SCHEMES).unwrap_err()).contains("hunter2"), "{text}");
        }
    }

    #[test]
    fn an_at_sign_in_a_query_is_sent_but_not_shown_if_it_may_end_a_password() {
        for (text, address, shown) in [
            ("http://me:12?hunter2@db/x", "http://me:12?hunter2@db/x", "http://***@db/x"),
            ("http://me:12#hunter2@db", "http://me:12", "http://***@db"),
            ("http://me:p@ss?word@db", "http://ss?word@db", "http://***@db"),
            ("http://db?me@example.com", "http://db?me@example.com", "http://db?me@example.com"),
            ("http://db:80?to=me@example.com", "http://db:80?to=me@example.com", "http://db:80?to=me@example.com"),
        ] {
            let url = Url::parse(text, &SCHEMES).unwrap();
            assert_eq!((url.address(), url.to_string()), (address.into(), shown.into()));
        }
    }

    #[test]
    fn a_value_that_helm_left_empty_is_refused() {
        for text in ["tcp://:5432", "tcp://db:", "http://db:/x", "http:///x", "tcp://db:0"] {
            assert!(Url::parse(text, &SCHEMES).is_err(), "{text}");
        }
    }
}
