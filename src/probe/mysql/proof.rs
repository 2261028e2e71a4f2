//! What each of the plugins for passwords takes as proof.

use anyhow::{Context, Result};
use ed25519_dalek::{VerifyingKey, hazmat};
use ring::digest::{self, Algorithm, SHA1_FOR_LEGACY_USE_ONLY as SHA1, SHA256, SHA512};
use rsa::pkcs8::DecodePublicKey;
use rustls::pki_types::{SubjectPublicKeyInfoDer, pem::PemObject};

fn hash(algorithm: &'static Algorithm, parts: &[&[u8]]) -> Vec<u8> {
    digest::digest(algorithm, &parts.concat()).as_ref().to_vec()
}

fn xor(bytes: &[u8], mask: &[u8]) -> Vec<u8> {
    bytes.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect()
}

pub fn native(password: &[u8], salt: &[u8]) -> Vec<u8> {
    let once = hash(&SHA1, &[password]);
    xor(&once, &hash(&SHA1, &[salt, &hash(&SHA1, &[&once])]))
}

pub fn cached_sha2(password: &[u8], salt: &[u8]) -> Vec<u8> {
    let once = hash(&SHA256, &[password]);
    xor(&once, &hash(&SHA256, &[&hash(&SHA256, &[&once]), salt]))
}

/// The password takes the place of the seed, whatever its length.
pub fn ed25519(password: &[u8], salt: &[u8]) -> Result<Vec<u8>> {
    let key = hazmat::ExpandedSecretKey::from_bytes(hash(&SHA512, &[password])[..].try_into()?);
    Ok(hazmat::raw_sign::<sha2::Sha512>(&key, salt, &VerifyingKey::from(&key)).to_bytes().into())
}

/// The password itself, for the owner of the RSA key in `pem`.
pub fn encrypted(password: &[u8], salt: &[u8], pem: &[u8]) -> Result<Vec<u8>> {
    const UNUSABLE: &str = "the password cannot be encrypted with the server's public key";
    let key = SubjectPublicKeyInfoDer::from_pem_slice(pem).ok().context(UNUSABLE)?;
    let key = rsa::PublicKey::from_public_key_der(&key).ok().context(UNUSABLE)?;
    let masked = xor(&[password, &[0]].concat(), salt);
    key.oaep_encrypt_with_rng::<sha1::Sha1, _>(&mut rand::rng(), &masked).ok().context(UNUSABLE)
}
