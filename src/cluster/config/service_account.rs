//! What the kubelet gives a Pod to reach its cluster.

use super::kubeconfig::Selected;
use crate::net::tls::{self, Certificate};
use crate::{config::environment::Environment, input::files};
use anyhow::{Context, Result, ensure};
use kube::config::{AuthInfo, Cluster};
use std::path::Path;

pub const FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub fn is_mounted(environment: &Environment) -> bool {
    environment.service_host.is_some() && Path::new(FOLDER).join("token").exists()
}

/// As in client-go, the variable comes first.
pub fn namespace(environment: &Environment) -> Result<String> {
    if let Some(namespace) = &environment.pod_namespace {
        return Ok(namespace.clone());
    }
    let namespace = files::read_text(Path::new(FOLDER).join("namespace"))?.trim().to_owned();
    ensure!(!namespace.is_empty(), "its namespace file is empty");
    Ok(namespace)
}

/// The cluster's CA, which a Pod may have been given without a token.
pub fn authority() -> Result<Vec<Certificate>> {
    tls::certificates(&files::read(Path::new(FOLDER).join("ca.crt"))?).context("ca.crt")
}

/// Puts the Pod's cluster and account in the place of a kubeconfig's.
///
/// Not `Config::incluster`, which demands the namespace file. A volume that projects its own token often has none.
pub fn select(selected: &mut Selected, environment: &Environment) -> Result<()> {
    let host = environment.service_host.as_deref().unwrap_or_default().trim_matches(['[', ']']);
    let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
    let server = format!("https://{host}:{}", environment.service_port.as_deref().unwrap_or("443"));
    let certificate_authority = Some(format!("{FOLDER}/ca.crt"));
    selected.cluster = Cluster { server: Some(server), certificate_authority, ..Cluster::default() };
    selected.user = Ok(AuthInfo { token_file: Some(format!("{FOLDER}/token")), ..AuthInfo::default() });
    if selected.namespace.is_none() {
        // Never `default` by guess: `deleted` would pass in the wrong namespace.
        let stand_in = environment.wait_namespace.clone();
        selected.namespace = Some(namespace(environment).or_else(|error| stand_in.ok_or(error))?);
    }
    Ok(())
}
