//! Verifies a server's certificate as kubectl does. That differs from rustls in what it takes for a trusted one.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

#[derive(Clone)]
pub enum Trust {
    Roots(Vec<CertificateDer<'static>>),
    /// The same, whatever name the certificate bears: PostgreSQL's `verify-ca`.
    Issuers(Vec<CertificateDer<'static>>),
    /// A kubeconfig's `insecure-skip-tls-verify`, or a target's `insecure`.
    Anyone,
}

/// We cannot verify this scheme, but offer it last. A server that has nothing else then shows its certificate, and we
/// can name the trouble; otherwise it would only say "handshake failure".
const P521: SignatureScheme = SignatureScheme::ECDSA_NISTP521_SHA512;

#[derive(Debug)]
pub struct Verifier {
    /// `None` trusts anyone.
    roots: Option<Vec<CertificateDer<'static>>>,
    anchors: RootCertStore,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(trust: Trust, algorithms: WebPkiSupportedAlgorithms) -> Self {
        let (roots, checks_name) = match trust {
            Trust::Roots(roots) => (Some(roots), true),
            Trust::Issuers(roots) => (Some(roots), false),
            Trust::Anyone => (None, false),
        };
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(roots.iter().flatten().cloned());
        Verifier { roots, anchors, checks_name, algorithms }
    }

    fn verify_signature(
        &self,
        signed: &DigitallySignedStruct,
        verify: impl FnOnce() -> Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.roots.is_none() {
            // Owning a certificate that anyone could have made proves nothing, and rustls cannot read an X.509 v1 one.
            return Ok(HandshakeSignatureValid::assertion());
        }
        if signed.scheme == P521 {
            let (signature_algorithm_id, supported_algorithms) = Default::default();
            let error =
                CertificateError::UnsupportedSignatureAlgorithmContext { signature_algorithm_id, supported_algorithms };
            return Err(error.into());
        }
        verify()
    }
}

/// Whether `error` is about who issued a certificate, and not about its dates or its purpose, which are checked first.
fn is_about_issuer(error: &CertificateError) -> bool {
    matches!(
        error,
        CertificateError::UnknownIssuer
            | CertificateError::BadSignature
            | CertificateError::UnsupportedSignatureAlgorithmContext { .. }
            // It is marked as an authority.
            | CertificateError::Other(_)
    )
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let parsed = leaf.try_into()?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &self.anchors, intermediates, now, self.algorithms.all)
        {
            // A server may show the very certificate that we were told to trust, whoever issued it.
            Err(Error::InvalidCertificate(error)) if is_about_issuer(&error) && roots.contains(leaf) => {}
            chain => chain?,
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_signature(signed, || verify_tls12_signature(message, leaf, signed, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_signature(signed, || verify_tls13_signature(message, leaf, signed, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes().into_iter().chain([P521]).collect()
    }
}
