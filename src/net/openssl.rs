//! Two things that databases' clients accept, as OpenSSL does, and rustls does not.

use super::certificate::{DNS_NAME, Fields, IP_ADDRESS};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, Error};

/// An X.509 v1 certificate, as `openssl x509 -req` long made them. A root must have signed it itself.
pub fn verify_v1(
    leaf: &Fields,
    roots: &[CertificateDer],
    algorithms: &WebPkiSupportedAlgorithms,
    time: UnixTime,
) -> Result<(), Error> {
    let (not_before, not_after) = leaf.validity.clone().into_inner();
    if time < not_before {
        return Err(CertificateError::NotValidYetContext { time, not_before }.into());
    }
    if time > not_after {
        return Err(CertificateError::ExpiredContext { time, not_after }.into());
    }
    let roots = roots.iter().filter_map(|root| Fields::of(root));
    let mut issuers = roots.filter(|root| root.subject == leaf.issuer && !root.constrains_names());
    if !issuers.any(|issuer| leaf.is_signed_by(&issuer, algorithms.all)) {
        return Err(CertificateError::UnknownIssuer.into());
    }
    Ok(())
}

/// The common name counts if there is no alternative name of the kind that is asked for. rustls does not hold it to an
/// authority's constraints, so there must be none.
pub fn has_common_name(
    leaf: &Fields,
    name: &ServerName,
    intermediates: &[CertificateDer],
    roots: &[CertificateDer],
) -> bool {
    let is_dns = matches!(name, ServerName::DnsName(_));
    let Some(common_name) = leaf.common_name() else { return false };
    let intermediates: Vec<Fields> = intermediates.iter().filter_map(|it| Fields::of(it)).collect();
    let is_in_chain = |root: &Fields| intermediates.iter().chain([leaf]).any(|it| it.issuer == root.subject);
    if leaf.has_alternative_name(if is_dns { DNS_NAME } else { IP_ADDRESS })
        || intermediates.iter().any(Fields::constrains_names)
        || roots.iter().filter_map(|root| Fields::of(root)).any(|root| root.constrains_names() && is_in_chain(&root))
    {
        return false;
    }
    let name = name.to_str();
    match (common_name.strip_prefix("*."), name.split_once('.')) {
        (Some(wanted), Some((_, parent))) if is_dns => wanted.eq_ignore_ascii_case(parent),
        _ => common_name.eq_ignore_ascii_case(&name),
    }
}
