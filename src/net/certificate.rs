//! The fields of a certificate that rustls does not show, or will not read because it is X.509 v1.

use der::asn1::{AnyRef, BitStringRef, GeneralizedTime, UtcTime};
use der::{Decode, Encode, Reader, SliceReader, Tag, Tagged};
use ring::digest;
use rustls::pki_types::{SignatureVerificationAlgorithm, UnixTime};
use std::ops::RangeInclusive;

const COMMON_NAME: &[u8] = &[0x55, 4, 3];
const ALTERNATIVE_NAMES: &[u8] = &[0x55, 0x1d, 0x11];
const NAME_CONSTRAINTS: &[u8] = &[0x55, 0x1d, 0x1e];
/// All but the last byte of the ids of RSA's and ECDSA's signatures.
const WITH_RSA: &[u8] = &[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 1];
const WITH_ECDSA: &[u8] = &[0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3];
/// The tags of alternative names.
pub const DNS_NAME: u32 = 2;
pub const IP_ADDRESS: u32 = 7;

/// Each slice is the content of its field, without the tag and the length.
pub struct Fields<'a> {
    pub is_v1: bool,
    pub issuer: &'a [u8],
    pub subject: &'a [u8],
    pub validity: RangeInclusive<UnixTime>,
    key_algorithm: &'a [u8],
    key: &'a [u8],
    extensions: Vec<AnyRef<'a>>,
    signed: AnyRef<'a>,
    signature_algorithm: &'a [u8],
    signature: &'a [u8],
    whole: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn of(whole: &'a [u8]) -> Option<Self> {
        let [signed, signature_algorithm, signature] = items(only(whole)?)?[..] else { return None };
        let fields = items(signed.value())?;
        // Only later versions state theirs, before the serial number.
        let is_v1 = fields.first()?.tag() == Tag::Integer;
        let [_, _, issuer, validity, subject, key, rest @ ..] = &fields[usize::from(!is_v1)..] else { return None };
        let [not_before, not_after] = items(validity.value())?[..] else { return None };
        let [key_algorithm, key] = items(key.value())?[..] else { return None };
        let extensions = match rest.iter().find(|field| field.tag().number().value() == 3) {
            Some(extensions) => items(only(extensions.value())?)?,
            None => Vec::new(),
        };
        Some(Fields {
            is_v1: is_v1 && rest.is_empty(),
            issuer: issuer.value(),
            subject: subject.value(),
            validity: time(not_before)?..=time(not_after)?,
            key_algorithm: key_algorithm.value(),
            key: bits(key)?,
            extensions,
            signed,
            signature_algorithm: signature_algorithm.value(),
            signature: bits(signature)?,
            whole,
        })
    }

    pub fn common_name(&self) -> Option<&'a str> {
        let attributes = items(self.subject)?.into_iter().filter_map(|set| items(set.value())).flatten();
        str::from_utf8(value_of(COMMON_NAME, attributes)?).ok()
    }

    pub fn has_alternative_name(&self, tag: u32) -> bool {
        let Some(names) = value_of(ALTERNATIVE_NAMES, self.extensions.iter().copied()) else { return false };
        only(names).and_then(items).is_none_or(|names| names.iter().any(|name| name.tag().number().value() == tag))
    }

    pub fn constrains_names(&self) -> bool {
        value_of(NAME_CONSTRAINTS, self.extensions.iter().copied()).is_some()
    }

    /// Whether its key made `signature`.
    pub fn has_signed(&self, algorithm: &dyn SignatureVerificationAlgorithm, message: &[u8], signature: &[u8]) -> bool {
        *algorithm.public_key_alg_id() == *self.key_algorithm
            && algorithm.verify_signature(self.key, message, signature).is_ok()
    }

    pub fn is_signed_by(&self, issuer: &Fields, algorithms: &[&dyn SignatureVerificationAlgorithm]) -> bool {
        let Ok(message) = self.signed.to_der() else { return false };
        let mut named = algorithms.iter().filter(|it| *it.signature_alg_id() == *self.signature_algorithm);
        named.any(|algorithm| issuer.has_signed(*algorithm, &message, self.signature))
    }

    /// RFC 5929's `tls-server-end-point`, which not every kind of signature has.
    pub fn channel_binding(&self) -> Option<Vec<u8>> {
        let algorithm = match items(self.signature_algorithm)?.first()?.value().split_last()? {
            (4 | 5 | 11, WITH_RSA) | (2, WITH_ECDSA) => &digest::SHA256,
            (12, WITH_RSA) | (3, WITH_ECDSA) => &digest::SHA384,
            (13, WITH_RSA) | (4, WITH_ECDSA) => &digest::SHA512,
            _ => return None,
        };
        Some(digest::digest(algorithm, self.whole).as_ref().to_vec())
    }
}

fn items(content: &[u8]) -> Option<Vec<AnyRef<'_>>> {
    let (mut reader, mut items) = (SliceReader::new(content).ok()?, Vec::new());
    while !reader.is_finished() {
        items.push(AnyRef::decode(&mut reader).ok()?);
    }
    Some(items)
}

fn only(content: &[u8]) -> Option<&[u8]> {
    AnyRef::from_der(content).ok().map(AnyRef::value)
}

/// Attributes and extensions alike begin with an id, and end with a value.
fn value_of<'a>(id: &[u8], entries: impl Iterator<Item = AnyRef<'a>>) -> Option<&'a [u8]> {
    let mut entries = entries.filter_map(|entry| items(entry.value()));
    entries.find(|entry| entry.first().is_some_and(|first| first.value() == id))?.pop().map(AnyRef::value)
}

fn bits(field: AnyRef<'_>) -> Option<&[u8]> {
    field.decode_as::<BitStringRef>().ok()?.as_bytes()
}

fn time(field: AnyRef) -> Option<UnixTime> {
    Some(UnixTime::since_unix_epoch(match field.tag() {
        Tag::UtcTime => field.decode_as::<UtcTime>().ok()?.to_unix_duration(),
        _ => field.decode_as::<GeneralizedTime>().ok()?.to_unix_duration(),
    }))
}
