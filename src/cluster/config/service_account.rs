//! What the kubelet gives a Pod to reach its cluster.

use crate::config::{environment::Environment, files};
use crate::model::url::Url;
use crate::net::tls::{self, Certificate};
use anyhow::{Context, Result, ensure};
use std::path::Path;

pub const FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub fn is_mounted(environment: &Environment) -> bool {
    environment.service_host.is_some() && Path::new(FOLDER).join("token").exists()
}

pub fn namespace() -> Result<String> {
    let namespace = files::read_text(Path::new(FOLDER).join("namespace"))?.trim().to_owned();
    ensure!(!namespace.is_empty(), "its namespace file is empty");
    Ok(namespace)
}

/// The cluster's CA, which a Pod may have been given without a token.
pub fn authority() -> Result<Vec<Certificate>> {
    tls::certificates(&files::read(Path::new(FOLDER).join("ca.crt"))?).context("ca.crt")
}

/// Not `Config::incluster`, which demands the namespace file. A volume that projects its own token often has none.
pub fn load(environment: &Environment) -> Result<(Url, kube::Config)> {
    let host = environment.service_host.as_deref().unwrap_or_default().trim_matches(['[', ']']);
    let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
    let port = environment.service_port.as_deref().unwrap_or("443");
    let server = Url::parse(&format!("https://{host}:{port}"), &["https"]).context("KUBERNETES_SERVICE_HOST")?;
    let mut config = kube::Config::new(server.uri());
    // Never `default` by guess: `deleted` would pass in the wrong namespace.
    let stand_in = environment.pod_namespace.clone().or(environment.wait_namespace.clone());
    config.default_namespace = namespace().or_else(|error| stand_in.ok_or(error))?;
    config.root_cert = Some(authority()?.iter().map(|certificate| certificate.to_vec()).collect());
    config.auth_info.token_file = Some(format!("{FOLDER}/token"));
    Ok((server, config))
}
