//! Verifies a server's certificate as kubectl does. That differs from rustls in what it takes for a trusted one.

use super::{certificate::Fields, openssl};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug)]
pub enum Trust {
    Roots(Vec<CertificateDer<'static>>),
    /// The same, as a database's client has it: a common name or X.509 v1 will do.
    Database(Vec<CertificateDer<'static>>),
    /// As that, whatever name the certificate bears: PostgreSQL's `verify-ca`.
    Issuers(Vec<CertificateDer<'static>>),
    /// Whoever has the key of the certificate that it shows, which channel binding counts on.
    KeyHolder,
    /// A kubeconfig's `insecure-skip-tls-verify`, or a target's `insecure`.
    Anyone,
}

/// Why the server is not to be trusted, though the handshake was let through.
pub type Objection = Arc<OnceLock<Error>>;

/// We cannot verify this scheme, but offer it last. A server that has nothing else then shows its certificate, and we
/// can name the trouble; otherwise it would only say "handshake failure".
const P521: SignatureScheme = SignatureScheme::ECDSA_NISTP521_SHA512;

#[derive(Debug)]
pub struct Verifier {
    trust: Trust,
    anchors: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
    /// If set, a failure is put here, and the handshake goes on.
    objection: Option<Objection>,
}

impl Trust {
    fn roots(&self) -> Option<&[CertificateDer<'static>]> {
        match self {
            Trust::Roots(roots) | Trust::Database(roots) | Trust::Issuers(roots) => Some(roots),
            Trust::KeyHolder | Trust::Anyone => None,
        }
    }
}

impl Verifier {
    pub fn new(trust: Trust, algorithms: WebPkiSupportedAlgorithms, objection: Option<Objection>) -> Self {
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(trust.roots().unwrap_or_default().iter().cloned());
        Verifier { trust, anchors, algorithms, objection }
    }

    fn raise(&self, verified: Result<(), Error>) -> Result<(), Error> {
        match (verified, &self.objection) {
            (Err(error), Some(objection)) => _ = objection.set(error),
            (verified, _) => verified?,
        }
        Ok(())
    }

    fn verify_certificate(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        now: UnixTime,
    ) -> Result<(), Error> {
        let Some(roots) = self.trust.roots() else { return Ok(()) };
        let lenient = if matches!(self.trust, Trust::Roots(_)) { None } else { Fields::of(leaf) };
        let (chain, named) = match &lenient {
            Some(fields) if fields.is_v1 => {
                let presented = Vec::from_iter(fields.common_name().map(|name| format!("CommonName({name})")));
                let unnamed = CertificateError::NotValidForNameContext { expected: name.to_owned(), presented };
                (openssl::verify_v1(fields, roots, &self.algorithms, now), Err(unnamed.into()))
            }
            _ => {
                let (parsed, algorithms) = (&leaf.try_into()?, self.algorithms.all);
                let chain =
                    verify_server_cert_signed_by_trust_anchor(parsed, &self.anchors, intermediates, now, algorithms);
                (chain, verify_server_name(parsed, name))
            }
        };
        match chain {
            // A server may show the very certificate that we were told to trust, whoever issued it.
            Err(Error::InvalidCertificate(error)) if is_about_issuer(&error) && roots.contains(leaf) => {}
            chain => chain?,
        }
        let has_common_name = |fields| openssl::has_common_name(&fields, name, intermediates, roots);
        if matches!(self.trust, Trust::Issuers(_)) || lenient.is_some_and(has_common_name) { Ok(()) } else { named }
    }

    fn verify_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
        verify: impl FnOnce() -> Result<HandshakeSignatureValid, Error>,
    ) -> Result<(), Error> {
        if matches!(self.trust, Trust::Anyone) {
            // Owning a certificate that anyone could have made proves nothing.
            return Ok(());
        }
        if signed.scheme == P521 {
            let (signature_algorithm_id, supported_algorithms) = Default::default();
            let error =
                CertificateError::UnsupportedSignatureAlgorithmContext { signature_algorithm_id, supported_algorithms };
            return Err(error.into());
        }
        let Some(v1) = Fields::of(leaf).filter(|fields| fields.is_v1) else { return verify().map(drop) };
        let of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = of_scheme.flat_map(|(_, algorithms)| *algorithms);
        if !algorithms.any(|algorithm| v1.has_signed(*algorithm, message, signed.signature())) {
            return Err(CertificateError::BadSignature.into());
        }
        Ok(())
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
        self.raise(self.verify_certificate(leaf, intermediates, name, now))?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let verify = || verify_tls12_signature(message, leaf, signed, &self.algorithms);
        self.raise(self.verify_signature(message, leaf, signed, verify))?;
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let verify = || verify_tls13_signature(message, leaf, signed, &self.algorithms);
        self.raise(self.verify_signature(message, leaf, signed, verify))?;
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes().into_iter().chain([P521]).collect()
    }
}
