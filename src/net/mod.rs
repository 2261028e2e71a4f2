//! Dialling, proxies, TLS and HTTP/1.1, shared by the cluster's client and the probes.

pub mod certificate;
pub mod connections;
pub mod dial;
pub mod dns;
mod error;
pub mod gzip;
pub mod http;
pub mod nss;
mod openssl;
pub mod proxy;
pub mod tls;
pub mod url;
mod verifier;

pub use error::Error;
