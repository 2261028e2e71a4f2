//! Whom a TLS connection trusts, and whom it claims to be.

use super::{error::UNSUPPORTED_ALGORITHM, verifier::Verifier};
use anyhow::{Context, Result, ensure};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, crypto::ring};
use std::sync::{Arc, LazyLock};

pub use super::verifier::{Objection, Trust};

pub type Certificate = CertificateDer<'static>;

/// A client certificate and its key, in PEM.
#[derive(Clone, PartialEq)]
pub struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

/// From `SSL_CERT_FILE` and `SSL_CERT_DIR`, else the system's store. An empty root has none. They are read once.
pub fn system_roots() -> Vec<Certificate> {
    static ROOTS: LazyLock<Vec<Certificate>> = LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    ROOTS.clone()
}

pub fn certificates(pem: &[u8]) -> Result<Vec<Certificate>> {
    let certificates: Vec<Certificate> = CertificateDer::pem_slice_iter(pem).filter_map(Result::ok).collect();
    ensure!(!certificates.is_empty(), "it holds no PEM certificate");
    Ok(certificates)
}

pub fn client(trust: Trust, identity: Option<&Identity>) -> Result<ClientConfig> {
    client_with(trust, identity, None)
}

/// With `objection`, a handshake ends well even with a server that is not trusted, so the caller must look there.
pub fn client_with(trust: Trust, identity: Option<&Identity>, objection: Option<Objection>) -> Result<ClientConfig> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc-rs is 0.7 MB larger")]
    let provider = Arc::new(ring::default_provider());
    let verifier = Verifier::new(trust, provider.signature_verification_algorithms, objection);
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let Some(identity) = identity else { return Ok(builder.with_no_client_auth()) };
    let key = PrivateKeyDer::from_pem_slice(&identity.key).ok().context("the client key is not a PEM private key")?;
    let key = provider.key_provider.load_private_key(key).ok();
    let key =
        key.with_context(|| format!("the client key is damaged, or of a type that we lack: {UNSUPPORTED_ALGORITHM}"))?;
    let chain = certificates(&identity.certificate).context("the client certificate")?;
    // Not `with_client_auth_cert`, which refuses the X.509 v1 certificates that the API server accepts.
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key)))))
}
