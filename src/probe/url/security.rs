//! What a connection string asks of TLS, in each protocol's words.

use super::parameters::Parameters;
use crate::model::probe::TlsOptions;
use anyhow::{Result, ensure};

/// libpq's modes, weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: [(&str, Mode); 6] = [
    ("disable disabled false 0 off", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer preferred", Mode::Prefer),
    ("require required no-verify skip-verify trust", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full verify-identity", Mode::VerifyFull),
];

#[derive(Clone, Default)]
pub struct Security {
    /// `None` if the URL does not say.
    pub mode: Option<Mode>,
    pub files: TlsOptions,
    pub needs_tls_1_3: bool,
}

impl Security {
    /// The target's own keys win over the URL.
    pub fn under(&self, keys: &TlsOptions) -> Security {
        let files = TlsOptions {
            ca_file: keys.ca_file.clone().or(self.files.ca_file.clone()),
            cert_file: keys.cert_file.clone().or(self.files.cert_file.clone()),
            key_file: keys.key_file.clone().or(self.files.key_file.clone()),
            insecure: keys.insecure || self.files.insecure && keys.ca_file.is_none(),
        };
        Security { mode: self.mode.or(keys.ca_file.as_ref().map(|_| Mode::VerifyFull)), files, ..*self }
    }

    fn at_least(&mut self, mode: Mode, is_asked: bool) {
        self.mode = self.mode.max(is_asked.then_some(mode));
    }

    pub fn of_postgres(query: &mut Parameters) -> Result<Self> {
        let mode = query.choice("sslmode", &MODES)?.max(on_or_mode(query, "ssl", Mode::Require)?);
        let mut security =
            Security { mode, files: files(query, ["sslrootcert", "sslcert", "sslkey"]), ..Self::default() };
        security.at_least(Mode::Require, query.is_on("requiressl")?);
        // Anyone can get a certificate from a public authority, so libpq allows these roots no weaker mode.
        let trusts_system = security.files.ca_file.take_if(|path| path == "system").is_some();
        security.at_least(Mode::VerifyFull, trusts_system || is_strict(query)?);
        if query.choice("sslcertmode", &[("allow", true), ("disable", false)])? == Some(false) {
            security.files.cert_file = None;
        }
        let versions = [("TLSv1.2 TLSv1.1 TLSv1", false), ("TLSv1.3", true)];
        security.needs_tls_1_3 = query.choice("ssl_min_protocol_version", &versions)? == Some(true);
        query.choice("ssl_max_protocol_version", &[("TLSv1.3", ())])?;
        let factories = "org.postgresql.ssl.LibPQFactory org.postgresql.ssl.NonValidatingFactory \
                         org.postgresql.ssl.DefaultJavaSSLFactory";
        query.choice("sslfactory", &[(factories, ())])?;
        query.take("sslsni sslcompression sslpassword sslkeylogfile");
        Ok(security)
    }

    pub fn of_mysql(query: &mut Parameters) -> Result<Self> {
        let mut files = files(query, ["ssl-ca serverSslCert", "ssl-cert", "ssl-key"]);
        files.insecure = query.is_on("trustServerCertificate")?;
        let stated = query.choice("ssl-mode", &MODES)?.max(on_or_mode(query, "tls", Mode::VerifyFull)?);
        let mut older = on_or_mode(query, "ssl useSSL", Mode::Require)?;
        if query.is_on("ssl_disabled")? {
            older = Some(Mode::Disable);
        }
        let mut security = Security { mode: older, files, ..Self::default() };
        security.at_least(Mode::Require, query.is_on("requireSSL")?);
        let verifies = query.switch("verifyServerCertificate ssl_verify_cert")?;
        let verifies = verifies.unwrap_or(security.files.ca_file.is_some());
        security.at_least(Mode::VerifyCa, verifies && older != Some(Mode::Disable));
        // As in the drivers, a mode overrules the older switches.
        security.mode = stated.or(security.mode);
        let checks_name = query.is_on("ssl_verify_identity ssl_check_hostname ssl-verify-server-cert")?;
        security.at_least(Mode::VerifyFull, checks_name | is_strict(query)?);
        if security.mode < Some(Mode::VerifyCa) {
            security.files.ca_file = None;
        }
        if let Some(versions) = query.take("tls-version tlsVersions enabledTLSProtocols enabledSslProtocolSuites") {
            security.needs_tls_1_3 = !versions.contains("1.2");
            ensure!(versions.contains("1.2") || versions.contains("1.3"), "only versions of TLS before 1.2");
        }
        Ok(security)
    }

    pub fn of_mongodb(query: &mut Parameters) -> Result<Self> {
        let mut files = files(query, ["tlsCAFile ssl_ca_certs", "tlsCertificateKeyFile ssl_certfile", "ssl_keyfile"]);
        files.insecure = query.is_on("tlsInsecure")? | query.is_on("tlsAllowInvalidCertificates")? | trusts_all(query)?;
        let takes_any_name = query.is_on("tlsAllowInvalidHostnames sslInvalidHostNameAllowed")?;
        let mode = match query.switch("tls ssl")? {
            Some(false) => Some(Mode::Disable),
            _ if takes_any_name => Some(Mode::VerifyCa),
            is_on => (is_on.is_some() || files.is_set()).then_some(Mode::VerifyFull),
        };
        query.take("tlsDisableOCSPEndpointCheck tlsDisableCertificateRevocationCheck");
        Ok(Security { mode, files, ..Self::default() })
    }

    /// In redis-py's words, and in those of RabbitMQ's own client.
    pub fn of_redis_or_amqp(query: &mut Parameters, is_tls: bool) -> Result<Self> {
        let mut files = files(query, ["ssl_ca_certs cacertfile", "ssl_certfile certfile", "ssl_keyfile keyfile"]);
        files.insecure = trusts_all(query)? | query.is_on("skip_verify")?;
        let is_tls = query.is_on("ssl tls")? || is_tls;
        let on = if query.switch("ssl_check_hostname")? == Some(false) { Mode::VerifyCa } else { Mode::VerifyFull };
        Ok(Security { mode: Some(if is_tls { on } else { Mode::Disable }), files, ..Self::default() })
    }
}

fn files(query: &mut Parameters, names: [&str; 3]) -> TlsOptions {
    let [ca_file, cert_file, key_file] = names.map(|names| query.take(names));
    TlsOptions { ca_file, cert_file, key_file, insecure: false }
}

/// A switch, to which some drivers give a mode instead.
fn on_or_mode(query: &mut Parameters, names: &str, on: Mode) -> Result<Option<Mode>> {
    query.choice(names, &[&[("true 1 on", on)], &MODES[..]].concat())
}

/// Prisma's.
fn is_strict(query: &mut Parameters) -> Result<bool> {
    Ok(query.choice("sslaccept", &[("strict", true), ("accept_invalid_certs", false)])? == Some(true))
}

fn trusts_all(query: &mut Parameters) -> Result<bool> {
    let choices =
        [("required CERT_REQUIRED optional CERT_OPTIONAL verify_peer", false), ("none CERT_NONE verify_none", true)];
    Ok(query.choice("ssl_cert_reqs verify", &choices)? == Some(true))
}
