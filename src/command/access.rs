//! The ways to the cluster and to URLs. Making them reads files, so it is done off the thread that waits.

use crate::cluster::client::Client;
use crate::cluster::config::{Cluster, identity::Identity, service_account};
use crate::config::{environment::Environment, references, variables::Variables};
use crate::model::target::Target;
use crate::net::tls::{self, Certificate};
use crate::{input::files, probe};
use anyhow::{Context, Result};

/// What the targets need in order to be reached.
pub struct Needs {
    cluster: bool,
    roots: bool,
    references: probe::url::Values,
}

pub struct Access {
    /// `None` if every target is a URL.
    pub client: Option<Client>,
    pub identity: Identity,
    pub prober: probe::Network,
}

impl Needs {
    pub fn of(targets: &[Target], variables: &Variables) -> Result<Self> {
        let references = references::read(targets, variables)?;
        Ok(Needs {
            cluster: targets.iter().any(|target| target.query().is_some()),
            roots: targets.iter().filter_map(Target::probe).any(|probe| probe.may_verify_tls(&references)),
            references,
        })
    }
}

pub fn read(needs: Needs, environment: &Environment) -> Result<Access> {
    let cluster = if needs.cluster { Some(Cluster::find(environment)?) } else { None };
    let roots = if needs.roots { probe_roots(cluster.as_ref(), environment)? } else { Vec::new() };
    Ok(Access {
        identity: cluster.as_ref().map(|cluster| Identity::of(&cluster.config, environment)).unwrap_or_default(),
        prober: probe::Network::new(roots, needs.references)?,
        client: cluster.map(Client::new).transpose()?,
    })
}

/// `SSL_CERT_FILE`, else the system's roots, plus the cluster's CA if there is a cluster.
fn probe_roots(cluster: Option<&Cluster>, environment: &Environment) -> Result<Vec<Certificate>> {
    let mut roots = match &environment.ssl_cert_file {
        Some(path) => files::read(path).and_then(|pem| tls::certificates(&pem)).context("SSL_CERT_FILE")?,
        None => tls::system_roots(),
    };
    roots.extend(match cluster {
        Some(cluster) => cluster.authority(),
        None => Cluster::find(environment)
            .map(|found| found.authority())
            .or_else(|_| service_account::authority())
            .unwrap_or_default(),
    });
    Ok(roots)
}
