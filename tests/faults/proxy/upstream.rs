//! The proxy's line to the real API server.

use std::io;

use ureq::Body;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::Request;
use crate::support::{Cluster, crypto_provider};

pub struct Upstream {
    server: String,
    agent: ureq::Agent,
}

impl Upstream {
    pub fn new(cluster: &Cluster) -> Upstream {
        let authority = Certificate::from_pem(&std::fs::read(cluster.file("ca.crt")).unwrap()).unwrap();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(crypto_provider())
            .root_certs(RootCerts::new_with_certs(&[authority]))
            .build();
        let config = ureq::Agent::config_builder().tls_config(tls).proxy(None).http_status_as_error(false);
        Upstream { server: cluster.server.clone(), agent: config.build().new_agent() }
    }

    pub fn get(&self, request: &Request) -> io::Result<Response<Body>> {
        let mut forwarded = self.agent.get(format!("{}{}", self.server, request.uri()));
        // Faults edit the answer as text, so it must not be compressed.
        for (name, value) in
            request.headers.iter().filter(|(name, _)| !["host", "accept-encoding"].contains(&name.as_str()))
        {
            forwarded = forwarded.header(name, value);
        }
        forwarded.call().map_err(ureq::Error::into_io)
    }
}
