//! Why a connection failed, in words for people. The libraries' own are often debug dumps.

use rustls::{AlertDescription, CertificateError};
use std::error::Error as StdError;

pub const UNSUPPORTED_ALGORITHM: &str = "P-521 keys and ECDSA with SHA-512 are not supported; use P-256, P-384 or RSA";

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot resolve {host}: {cause}")]
    Resolve { host: String, cause: String },
    #[error("cannot connect to {address}: {cause}")]
    Connect { address: String, cause: String },
    #[error("proxy {proxy}: {cause}")]
    Proxy { proxy: String, cause: Box<Error> },
    #[error("TLS: {}", describe_tls(.0))]
    Tls(rustls::Error),
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// The cause at the root of `error`, less the wrappers that hyper, tower and kube add.
    pub fn root_of(error: &(dyn StdError + 'static)) -> Self {
        if let Some(ours) = error.downcast_ref::<Error>() {
            return ours.clone();
        }
        if let Some(tls) = error.downcast_ref::<rustls::Error>() {
            return Error::Tls(tls.clone());
        }
        // The `source` of an `io::Error` skips the error that it wraps.
        let wrapped = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
        match (wrapped, error.source()) {
            (Some(wrapped), _) => Error::root_of(wrapped),
            (None, Some(source)) => Error::root_of(source),
            (None, None) => Error::Other(describe_io(&error.to_string())),
        }
    }

    /// Whether the peer's certificate needs an algorithm that we lack, which no retry will change.
    pub fn is_unsupported(&self) -> bool {
        match self {
            Error::Tls(rustls::Error::InvalidCertificate(error)) => is_unsupported(error),
            Error::Proxy { cause, .. } => cause.is_unsupported(),
            _ => false,
        }
    }
}

fn is_unsupported(error: &CertificateError) -> bool {
    matches!(
        error,
        CertificateError::UnsupportedSignatureAlgorithmContext { .. }
            | CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext { .. }
    )
}

/// Drops the error numbers and manual links, and puts what hyper and rustls say of a stream in plain words.
fn describe_io(text: &str) -> String {
    match text.split(" (os error").next().unwrap_or_default().to_lowercase().as_str() {
        "tls handshake eof" => "the connection was closed during the TLS handshake".into(),
        "connection closed before message completed" => "the connection was closed with no answer".into(),
        "invalid http version parsed" => {
            "the answer is not HTTP; does this port serve TLS, or another protocol?".into()
        }
        words if words.contains("close_notify") => "the connection was closed".into(),
        words => words.into(),
    }
}

fn describe_tls(error: &rustls::Error) -> String {
    match error {
        rustls::Error::InvalidCertificate(error) => format!("the server's certificate {}", describe_certificate(error)),
        rustls::Error::InvalidMessage(_) => "the answer is not TLS; does this port serve plain HTTP?".into(),
        rustls::Error::AlertReceived(AlertDescription::CertificateRequired) => {
            "the server demands a client certificate".into()
        }
        rustls::Error::AlertReceived(alert) => format!("the server refused the handshake: {}", in_words(alert)),
        other => format!("the handshake failed: {}", in_words(other)),
    }
}

fn describe_certificate(error: &CertificateError) -> String {
    let time = |at: &rustls::pki_types::UnixTime| {
        let at = i64::try_from(at.as_secs()).ok().and_then(|at| k8s_openapi::jiff::Timestamp::from_second(at).ok());
        at.map(|at| at.to_string()).unwrap_or_default()
    };
    match error {
        CertificateError::UnknownIssuer => "is signed by an unknown authority".into(),
        CertificateError::BadSignature => "is not signed by the trusted authority that it names".into(),
        CertificateError::ExpiredContext { not_after, .. } => format!("expired at {}", time(not_after)),
        CertificateError::NotValidYetContext { not_before, .. } => format!("is not valid until {}", time(not_before)),
        CertificateError::NotValidForNameContext { expected, presented } => {
            // Each is such as `DnsName("db")` or `IpAddress(10.0.0.1)`.
            let names: Vec<&str> = presented.iter().filter_map(|name| name.split(['(', ')']).nth(1)).collect();
            let names = crate::text::some_of(&names, 5).replace('"', "");
            format!("is not for {}, but for {}", expected.to_str(), if names.is_empty() { "no name" } else { &names })
        }
        error if is_unsupported(error) => format!("needs an algorithm that we lack: {UNSUPPORTED_ALGORITHM}"),
        CertificateError::Other(other) => match in_words(&other.0).as_str() {
            "ca used as end entity" => "is an authority's, and not one that we trust".into(),
            "unsupported cert version" => "is X.509 v1, which names no host and so cannot be verified".into(),
            words => format!("is not valid: {words}"),
        },
        other => format!("is not valid: {}", in_words(other)),
    }
}

/// For rare errors: the names in `PeerIncompatible(NoKxGroupsInCommon)` as "peer incompatible no kx groups in common".
fn in_words(error: &dyn std::fmt::Debug) -> String {
    let (mut words, mut follows_lower_case) = (String::new(), false);
    for c in format!("{error:?}").chars().take_while(|c| *c != '{') {
        if c.is_ascii_uppercase() && follows_lower_case {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        follows_lower_case = c.is_ascii_lowercase();
    }
    words.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_tls_error_is_put_in_words_through_any_wrappers() {
        let error = rustls::Error::PeerIncompatible(rustls::PeerIncompatible::NoKxGroupsInCommon);
        let wrapped = std::io::Error::other(std::io::Error::other(error));
        let expected = "TLS: the handshake failed: peer incompatible no kx groups in common";
        assert_eq!(Error::root_of(&wrapped).to_string(), expected);
    }
}
