//! Finds the cluster: `--kubeconfig` or `KUBECONFIG`, else the Pod's service account, else `~/.kube/config`.

pub mod identity;
mod kubeconfig;
mod kubeconfig_file;
mod proxy;
pub mod service_account;

use crate::config::environment::Environment;
use crate::model::url::Url;
use crate::net::tls::Certificate;
use anyhow::{Context, Result, bail};
use std::path::PathBuf;

pub struct Cluster {
    pub config: kube::Config,
    pub server: Url,
    /// In place of `config.proxy_url`: kube has no exemption for loopback, and reads `NO_PROXY` in its own way.
    pub proxy: Option<Url>,
    pub is_service_account: bool,
}

impl Cluster {
    pub fn find(environment: &Environment, context: Option<&str>) -> Result<Self> {
        if let Some((source, paths)) = &environment.kubeconfig {
            return Cluster::from_kubeconfig(paths, context, environment).context(*source);
        }
        let is_in_pod = environment.service_host.is_some() && context.is_none();
        if is_in_pod && service_account::is_mounted(environment) {
            let (server, config) = service_account::load(environment).context("the Pod's service account")?;
            return Ok(Cluster { config, server, proxy: None, is_service_account: true });
        }
        match home_kubeconfig(environment) {
            Some(path) => Cluster::from_kubeconfig(&[path], context, environment),
            None if is_in_pod => bail!(
                "this Pod has no service account token in {}: is automountServiceAccountToken false?",
                service_account::FOLDER
            ),
            None => bail!("no cluster: KUBECONFIG is not set, this is not a Pod, and there is no ~/.kube/config"),
        }
    }

    fn from_kubeconfig(paths: &[PathBuf], context: Option<&str>, environment: &Environment) -> Result<Self> {
        let mut selected = kubeconfig::select(paths, context)?;
        // As in kubectl. `default` would let `deleted` pass in the wrong namespace.
        if selected.namespace.is_none()
            && environment.service_port.is_some()
            && service_account::is_mounted(environment)
        {
            selected.namespace = environment.pod_namespace.clone().or_else(|| service_account::namespace().ok());
        }
        let server = selected.server()?;
        let proxy = proxy::find(selected.cluster.proxy_url.as_deref(), &server, environment).context("the proxy")?;
        Ok(Cluster { config: selected.resolve(&server)?, server, proxy, is_service_account: false })
    }

    /// kubectl takes `~/.kube/config` before the service account, so the two of us may be in different clusters.
    pub fn warn_if_kubectl_differs(&self, environment: &Environment) {
        if let Some(path) = home_kubeconfig(environment).filter(|_| self.is_service_account) {
            let path = path.display();
            tracing::warn!(
                "using the Pod's service account, where kubectl would use {path}; to use that, set KUBECONFIG"
            );
        }
    }

    /// Empty if the system's roots are to be trusted.
    pub fn authority(&self) -> Vec<Certificate> {
        self.config.root_cert.iter().flatten().cloned().map(Certificate::from).collect()
    }
}

fn home_kubeconfig(environment: &Environment) -> Option<PathBuf> {
    environment.home.as_ref().map(|home| home.join(".kube/config")).filter(|path| path.exists())
}
