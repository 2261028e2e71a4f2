//! Dialling, proxies, TLS and HTTP/1.1, shared by the cluster's client and the probes.

pub mod connections;
pub mod dial;
pub mod dns;
mod error;
pub mod gzip;
pub mod http;
pub mod proxy;
pub mod tls;
pub mod url;
mod verifier;

pub use error::Error;
