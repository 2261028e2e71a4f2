//! Finds the cluster in client-go's order: the kubeconfig with the flags laid over it, else the Pod's service account.

pub mod identity;
mod kubeconfig;
mod kubeconfig_file;
mod proxy;
pub mod service_account;

use crate::config::environment::Environment;
use crate::net::{tls::Certificate, url::Url};
use crate::text::secrets;
use anyhow::{Context, Result, ensure};
use std::{path::PathBuf, time::Duration};

const ACCOUNT: &str = "the Pod's service account";

pub struct Cluster {
    pub config: kube::Config,
    pub server: Url,
    /// In place of `config.proxy_url`: kube has no exemption for loopback, and reads `NO_PROXY` in its own way.
    pub proxy: Option<Url>,
    pub is_service_account: bool,
    pub context: Option<String>,
    pub request_timeout: Option<Duration>,
}

impl Cluster {
    /// k8s.io/client-go/tools/clientcmd/merged_client_builder.go, ClientConfig and Namespace.
    pub fn find(environment: &Environment) -> Result<Self> {
        let (flags, (source, paths)) = (&environment.flags, kubeconfig_files(environment));
        let mut selected = kubeconfig::select(&paths, flags).context(source)?;
        let is_service_account = selected.cluster.server.is_none() && flags.server.is_none();
        let is_in_pod = service_account::is_mounted(environment);
        if is_service_account {
            ensure!(is_in_pod, why_no_cluster(source, &paths, environment));
            service_account::select(&mut selected, environment).context(ACCOUNT)?;
        } else if selected.namespace.is_none() && is_in_pod && environment.service_port.is_some() {
            selected.namespace = service_account::namespace(environment).ok();
        }
        selected.override_with(flags)?;

        let source = if is_service_account {
            ACCOUNT
        } else if flags.server.is_some() {
            "the cluster"
        } else {
            source
        };
        let (server, context) = (selected.server().context(source)?, selected.context.clone());
        // A Pod's proxy is for the world outside, and seldom exempts the address of its own cluster.
        let proxy_url = selected.cluster.proxy_url.as_deref();
        let proxy = if is_service_account {
            None
        } else {
            proxy::find(proxy_url, &server, environment).context("the proxy")?
        };
        let config = selected.resolve(&server).context(source)?;
        Ok(Cluster { config, server, proxy, is_service_account, context, request_timeout: flags.request_timeout })
    }

    /// "https://10.0.0.1 (context prod)".
    pub fn describe(&self) -> String {
        match &self.context {
            _ if self.is_service_account => format!("{} ({ACCOUNT})", self.server),
            Some(context) => format!("{} (context {context})", self.server),
            None => format!("{} (no context)", self.server),
        }
    }

    /// Empty if the system's roots are to be trusted.
    pub fn authority(&self) -> Vec<Certificate> {
        self.config.root_cert.iter().flatten().cloned().map(Certificate::from).collect()
    }
}

/// With where they were named. As in kubectl, only the flag's file has to exist.
fn kubeconfig_files(environment: &Environment) -> (&'static str, Vec<PathBuf>) {
    let (source, paths) = match (&environment.flags.kubeconfig, &environment.kubeconfig) {
        (Some(path), _) => return ("--kubeconfig", vec![path.into()]),
        (None, Some(paths)) => ("KUBECONFIG", paths.clone()),
        (None, None) => ("~/.kube/config", environment.home.iter().map(|home| home.join(".kube/config")).collect()),
    };
    (source, paths.into_iter().filter(|path| path.exists()).collect())
}

fn why_no_cluster(source: &str, paths: &[PathBuf], environment: &Environment) -> String {
    let folder = service_account::FOLDER;
    match &environment.kubeconfig {
        _ if !paths.is_empty() => {
            format!("{source}: there is no current-context with a cluster's server; give --context")
        }
        Some(listed) => format!("KUBECONFIG: there is no file {}", secrets::path(&listed[0].to_string_lossy())),
        None if environment.service_host.is_some() => {
            format!("this Pod has no service account token in {folder}: is automountServiceAccountToken false?")
        }
        None => "no cluster: KUBECONFIG is not set, this is not a Pod, and there is no ~/.kube/config".into(),
    }
}
