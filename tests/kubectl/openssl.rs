//! Certificates and signatures that rcgen and ring cannot make.

use std::process::Command;

use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};

use crate::support::*;

pub const P256: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";
pub const P384: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-384";
pub const P521: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-521";
pub const RSA: &str = "-newkey rsa:2048";

pub const CA: &str = "-subj /CN=authority -addext basicConstraints=critical,CA:TRUE";
pub const SERVER: &str = "-subj /CN=server -addext subjectAltName=IP:127.0.0.1";
pub const ADMIN: &str = "-subj /O=system:masters/CN=admin -addext extendedKeyUsage=clientAuth";

/// Runs openssl in a folder that holds `files`, and returns its output.
pub fn openssl(args: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let run = Command::new("openssl").args(args.split_whitespace()).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "openssl {args}: {}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

/// `options` are those of `openssl req`. With no issuer, the certificate signs itself.
pub fn certify(options: &[&str], issuer: Option<&Identity>) -> Identity {
    let args = format!("req -x509 -config /dev/null -nodes -keyout - {}", options.join(" "));
    let output = match issuer {
        Some(Identity { certificate, key }) => {
            openssl(&(args + " -CA ca -CAkey key"), &[("ca", certificate.as_bytes()), ("key", key.as_bytes())])
        }
        None => openssl(&args, &[]),
    };
    let both = String::from_utf8(output).unwrap();
    let (key, certificate) = both.split_at(both.find("-----BEGIN CERTIFICATE").unwrap());
    Identity { certificate: certificate.into(), key: key.into() }
}

/// An X.509 v1 certificate, which is what OpenSSL before 3.2 makes when given no extensions.
pub fn certify_v1(key: &str, subject: &str, issuer: Option<&Identity>) -> Identity {
    let help = Command::new("openssl").args(["req", "-help"]).output().unwrap();
    let has_flag = String::from_utf8_lossy(&[help.stdout, help.stderr].concat()).contains("-x509v1");
    let identity = certify(&[key, "-subj", subject, if has_flag { "-x509v1" } else { "" }], issuer);
    let text = openssl("x509 -in certificate -noout -text", &[("certificate", identity.certificate.as_bytes())]);
    assert_contains(&String::from_utf8_lossy(&text), &["Version: 1 "]);
    identity
}

/// A P-521 key as PEM, with which rustls can serve.
#[derive(Clone, Debug)]
pub struct P521Key(pub String);

impl SigningKey for P521Key {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        offered.contains(&self.scheme()).then(|| Box::new(self.clone()) as _)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        SignatureAlgorithm::ECDSA
    }
}

impl Signer for P521Key {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        Ok(openssl("dgst -sha512 -sign key message", &[("key", self.0.as_bytes()), ("message", message)]))
    }

    fn scheme(&self) -> SignatureScheme {
        SignatureScheme::ECDSA_NISTP521_SHA512
    }
}
