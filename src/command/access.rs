//! The ways to the cluster and to URLs. Making them reads files, so it is done off the thread that waits.

use super::configuration::{Configuration, read_in_time};
use crate::cluster::client::Client;
use crate::cluster::config::{Cluster, identity::Identity, service_account};
use crate::config::{environment::Environment, files, references};
use crate::model::{probe::Probe, target::Target};
use crate::net::tls::{self, Certificate};
use crate::probe;
use anyhow::{Context, Result};
use tokio::time::Instant;

pub struct Access {
    /// `None` if every target is a URL.
    pub client: Option<Client>,
    /// The kubeconfig's or the Pod's.
    pub namespace: Option<String>,
    pub identity: Identity,
    pub prober: probe::Network,
    /// Whether we run in a Pod of the cluster that we wait on.
    pub is_inside: bool,
}

pub async fn read(configuration: &Configuration, environment: &Environment, started: Instant) -> Result<Access> {
    let variables = references::read(&configuration.targets)?;
    let needs_roots = configuration.targets.iter().filter_map(Target::probe).any(Probe::may_verify_tls);
    let needs_cluster = configuration.targets.iter().any(|target| target.query().is_some());
    let (environment, context) = (environment.clone(), configuration.context.clone());
    read_in_time(configuration.settings.timeout, started, move || {
        let (environment, context) = (&environment, context.as_deref());
        let cluster = needs_cluster.then(|| Cluster::find(environment, context)).transpose()?;
        cluster.iter().for_each(|cluster| cluster.warn_if_kubectl_differs(environment));
        let config = cluster.as_ref().map(|cluster| &cluster.config);
        let roots = needs_roots.then(|| probe_roots(cluster.as_ref(), environment, context)).transpose()?;
        Ok(Access {
            namespace: config.map(|config| config.default_namespace.clone()),
            identity: config.map(|config| Identity::of(config, environment)).unwrap_or_default(),
            prober: probe::Network::new(roots.unwrap_or_default(), variables)?,
            is_inside: cluster.as_ref().is_some_and(|cluster| cluster.is_service_account),
            client: cluster.map(Client::new).transpose()?,
        })
    })
    .await
}

/// `SSL_CERT_FILE`, else the system's roots, plus the cluster's CA if there is a cluster.
fn probe_roots(
    cluster: Option<&Cluster>,
    environment: &Environment,
    context: Option<&str>,
) -> Result<Vec<Certificate>> {
    let mut roots = match &environment.ssl_cert_file {
        Some(path) => files::read(path).and_then(|pem| tls::certificates(&pem)).context("SSL_CERT_FILE")?,
        None => tls::system_roots(),
    };
    roots.extend(match cluster {
        Some(cluster) => cluster.authority(),
        None => Cluster::find(environment, context)
            .map(|found| found.authority())
            .or_else(|_| service_account::authority())
            .unwrap_or_default(),
    });
    Ok(roots)
}
