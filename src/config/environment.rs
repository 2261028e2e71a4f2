//! The variables that say where we run. An empty one counts as unset.

use super::command_line::CommandLine;
use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct Environment {
    /// `KUBECONFIG` or `--kubeconfig`, if one is given, and its files.
    pub kubeconfig: Option<(&'static str, Vec<PathBuf>)>,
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
}

impl Environment {
    pub fn read() -> Self {
        let listed = std::env::var_os("KUBECONFIG").filter(|paths| !paths.to_string_lossy().trim().is_empty());
        let files = |listed| std::env::split_paths(listed).filter(|path| !path.as_os_str().is_empty()).collect();
        Environment {
            kubeconfig: listed.as_ref().map(|listed| ("KUBECONFIG", files(listed))),
            home: var("HOME").map(PathBuf::from),
            service_host: var("KUBERNETES_SERVICE_HOST"),
            service_port: var("KUBERNETES_SERVICE_PORT"),
            pod_name: var("POD_NAME"),
            pod_namespace: var("POD_NAMESPACE"),
            wait_namespace: var("WAIT_NAMESPACE"),
            node_name: var("NODE_NAME"),
            ssl_cert_file: var("SSL_CERT_FILE").map(PathBuf::from),
            https_proxy: var("HTTPS_PROXY").or_else(|| var("https_proxy")),
            http_proxy: var("HTTP_PROXY").or_else(|| var("http_proxy")),
            no_proxy: var("NO_PROXY").or_else(|| var("no_proxy")),
            is_dumb_terminal: var("TERM").as_deref() == Some("dumb"),
            no_color: var("NO_COLOR").is_some(),
        }
    }

    pub fn overridden_by(self, line: &CommandLine) -> Self {
        // As in kubectl, the flag names one file, even if its name holds a colon.
        let kubeconfig = line.kubeconfig.as_ref().map(|path| ("--kubeconfig", vec![PathBuf::from(path)]));
        Environment {
            kubeconfig: kubeconfig.or(self.kubeconfig),
            wait_namespace: line.namespace.clone().or(self.wait_namespace),
            ..self
        }
    }
}

fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
