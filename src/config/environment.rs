//! The variables and the flags that say where we run.

use super::{connection::Connection, settings::Settings, variables::Variables};
use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct Environment {
    pub flags: Connection,
    /// The files that `KUBECONFIG` lists, if it is set.
    pub kubeconfig: Option<Vec<PathBuf>>,
    pub home: Option<PathBuf>,
    pub service_host: Option<String>,
    pub service_port: Option<String>,
    pub pod_name: Option<String>,
    pub pod_namespace: Option<String>,
    /// Stands in for a Pod's namespace where nothing else tells it.
    pub wait_namespace: Option<String>,
    pub node_name: Option<String>,
    pub ssl_cert_file: Option<PathBuf>,
    pub https_proxy: Option<String>,
    pub http_proxy: Option<String>,
    pub no_proxy: Option<String>,
    pub is_dumb_terminal: bool,
    pub no_color: bool,
    pub is_on_github: bool,
    pub step_summary: Option<PathBuf>,
}

impl Environment {
    pub fn of(variables: &Variables, flags: Connection, settings: &Settings) -> Self {
        let var = |name: &str| Some(variables.get(name).ok()??.trim().to_owned());
        let listed = variables
            .values
            .get(std::ffi::OsStr::new("KUBECONFIG"))
            .filter(|it| !it.to_string_lossy().trim().is_empty());
        Environment {
            flags,
            kubeconfig: listed.map(|paths| std::env::split_paths(paths).collect()),
            home: var("HOME").map(PathBuf::from),
            service_host: var("KUBERNETES_SERVICE_HOST"),
            service_port: var("KUBERNETES_SERVICE_PORT"),
            pod_name: var("POD_NAME"),
            pod_namespace: var("POD_NAMESPACE"),
            wait_namespace: settings.namespace.clone(),
            node_name: var("NODE_NAME"),
            ssl_cert_file: var("SSL_CERT_FILE").map(PathBuf::from),
            https_proxy: var("HTTPS_PROXY").or_else(|| var("https_proxy")),
            http_proxy: var("HTTP_PROXY").or_else(|| var("http_proxy")),
            no_proxy: var("NO_PROXY").or_else(|| var("no_proxy")),
            is_dumb_terminal: var("TERM").as_deref() == Some("dumb"),
            no_color: var("NO_COLOR").is_some(),
            is_on_github: var("GITHUB_ACTIONS").as_deref() == Some("true"),
            step_summary: var("GITHUB_STEP_SUMMARY").map(PathBuf::from),
        }
    }
}
