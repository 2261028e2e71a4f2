//! From kubeconfig files to a `kube::Config`. Only the entries in use are decoded, so no other can spoil the file.

use super::kubeconfig_file;
use crate::config::connection::Connection;
use crate::input::files;
use crate::k8s::object::Fields;
use crate::net::url::Url;
use crate::text::{quote, suggest};
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use kube::config::{AuthInfo, Cluster, Context, Kubeconfig, KubeconfigError};
use kube::config::{NamedAuthInfo, NamedCluster, NamedContext};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::PathBuf;

const EXEC_EXTENSION: &str = "client.authentication.k8s.io/exec";

/// What one context refers to.
pub struct Selected {
    pub context: Option<String>,
    /// It has no server if the files name none.
    pub cluster: Cluster,
    /// An error if the context names a user that is not there, which matters only if credentials are to be sent.
    pub user: Result<AuthInfo>,
    pub namespace: Option<String>,
}

/// As in kubectl, the first file to give a name wins.
pub fn select(paths: &[PathBuf], flags: &Connection) -> Result<Selected> {
    let files: Vec<Value> = paths.iter().map(|path| kubeconfig_file::read(path)).collect::<Result<_>>()?;
    let name = flags.context.as_deref().or(files.iter().find_map(|file| file["current-context"].as_str()));
    let context = name.map_or(Ok(&Value::Null), |name| entry(&files, "context", name))?;
    let cluster = match flags.cluster.as_deref().unwrap_or(context.text("cluster")) {
        "" => Cluster::default(),
        name => decode(entry(&files, "cluster", name)?, "cluster")?,
    };
    let user = match (&flags.user, context.text("user")) {
        (Some(name), _) => Ok(decode(entry(&files, "user", name)?, "user")?),
        (None, "") => Ok(AuthInfo::default()),
        (None, name) => entry(&files, "user", name).and_then(|user| decode(user, "user")),
    };
    let namespace = context["namespace"].as_str().map(str::to_owned);
    Ok(Selected { context: name.map(str::to_owned), cluster, user, namespace })
}

/// The body of the context, cluster or user called `name`.
fn entry<'a>(files: &'a [Value], section: &str, name: &str) -> Result<&'a Value> {
    let entries = || files.iter().flat_map(|file| file.items(&format!("{section}s")));
    let Some(found) = entries().find(|entry| entry["name"] == name) else {
        let names: Vec<&str> = entries().filter_map(|entry| entry["name"].as_str()).collect();
        let hint = if names.is_empty() { "there are none".to_owned() } else { suggest(name, &names) };
        bail!("there is no {section} {}: {hint}", quote(name));
    };
    Ok(&found[section])
}

fn decode<T: DeserializeOwned + Default>(entry: &Value, section: &str) -> Result<T> {
    let mut entry = entry.clone();
    if let Some(Value::Array(extensions)) = entry.get_mut("extensions") {
        extensions.retain(|named| named["name"] == EXEC_EXTENSION && !named["extension"].is_null());
    }
    // serde's own words can quote a value, and the value can be a token.
    let decoded: Option<T> = serde_json::from_value(entry)
        .map_err(|_| anyhow!("the {section} in use has a field that is missing or of the wrong type"))?;
    Ok(decoded.unwrap_or_default())
}

impl Selected {
    /// k8s.io/client-go/tools/clientcmd/client_config.go, getCluster and getAuthInfo.
    pub fn override_with(&mut self, flags: &Connection) -> Result<()> {
        let Connection { server, token, certificate_authority, insecure_skip_tls_verify, as_user, as_group, .. } =
            flags;
        if server.is_some() {
            (self.cluster.server, self.cluster.tls_server_name) = (server.clone(), None);
        }
        if certificate_authority.is_some() || *insecure_skip_tls_verify {
            let is_one = certificate_authority.is_none() || !insecure_skip_tls_verify;
            ensure!(is_one, "--insecure-skip-tls-verify verifies nothing, so it takes no --certificate-authority");
            self.cluster.certificate_authority = certificate_authority.clone();
            self.cluster.certificate_authority_data = None;
            self.cluster.insecure_skip_tls_verify = Some(*insecure_skip_tls_verify);
        }
        if token.is_some() && self.user.is_err() {
            self.user = Ok(AuthInfo::default());
        }
        let Ok(user) = &mut self.user else { return Ok(()) };
        if let Some(token) = token {
            (user.token, user.token_file) = (Some(token.as_str().into()), None);
        }
        user.impersonate = as_user.clone().or(user.impersonate.take());
        if !as_group.is_empty() {
            ensure!(user.impersonate.is_some(), "--as-group needs --as");
            user.impersonate_groups = Some(as_group.clone());
        }
        Ok(())
    }

    /// As in kubectl, a bare address is plain HTTP, and a query is dropped.
    pub fn server(&self) -> Result<Url> {
        let server = self.cluster.server.as_deref().context("the cluster has no server")?;
        let scheme = if server.contains("://") { "" } else { "http://" };
        let mut url = Url::parse(&format!("{scheme}{server}"), &["https", "http"])?;
        url.path.truncate(url.path.find('?').unwrap_or(url.path.len()));
        Ok(url)
    }

    pub fn resolve(self, server: &Url) -> Result<kube::Config> {
        let Selected { mut cluster, user, namespace, .. } = self;
        let names_scheme = cluster.server.as_ref().is_some_and(|written| written.contains("://"));
        let user = match server.scheme {
            "https" => user?,
            // Such as a local tunnel, or `kubectl proxy`, which needs no user.
            _ if server.is_loopback() && names_scheme => user.unwrap_or_default(),
            // As in kubectl, credentials do not cross a network in the clear.
            _ => without_credentials(user.unwrap_or_default()),
        };
        if cluster.insecure_skip_tls_verify == Some(true) {
            (cluster.certificate_authority, cluster.certificate_authority_data) = (None, None);
        }
        // kube would read it with no bound on its size, and more than once.
        if let Some(file) =
            cluster.certificate_authority.take().filter(|_| cluster.certificate_authority_data.is_none())
        {
            let pem = files::read(file).context("the certificate authority")?;
            cluster.certificate_authority_data = Some(STANDARD.encode(pem));
        }
        cluster.server = Some(server.to_string());
        // The proxy is ours to choose. With none here, kube would read HTTPS_PROXY, and fail on one that we do not use.
        let proxy_url = cluster.proxy_url.replace("http://unused".into());

        let name = String::new;
        let context = Context { cluster: name(), user: Some(name()), namespace, ..Context::default() };
        let kubeconfig = Kubeconfig {
            current_context: Some(name()),
            contexts: vec![NamedContext { context: Some(context), ..NamedContext::default() }],
            clusters: vec![NamedCluster { cluster: Some(cluster), ..NamedCluster::default() }],
            auth_infos: vec![NamedAuthInfo { auth_info: Some(user), ..NamedAuthInfo::default() }],
            ..Kubeconfig::default()
        };
        let mut config = kube::Config::try_from(kubeconfig).map_err(describe)?;
        config.proxy_url = None;
        if let Some(for_plugin) = config.auth_info.exec.as_mut().and_then(|exec| exec.cluster.as_mut()) {
            for_plugin.proxy_url = proxy_url;
        }
        let has_empty_authority = config.root_cert.as_ref().is_some_and(Vec::is_empty);
        ensure!(!has_empty_authority, "the certificate authority: it holds no PEM certificate");
        Ok(config)
    }
}

fn without_credentials(user: AuthInfo) -> AuthInfo {
    let AuthInfo { impersonate, impersonate_uid, impersonate_groups, impersonate_user_extra, .. } = user;
    AuthInfo { impersonate, impersonate_uid, impersonate_groups, impersonate_user_extra, ..AuthInfo::default() }
}

/// Showing a `KubeconfigError` itself would link the error renderer of kube's YAML parser.
fn describe(error: KubeconfigError) -> anyhow::Error {
    match error {
        KubeconfigError::LoadCertificateAuthority(cause) => anyhow!("the certificate authority: {cause}"),
        KubeconfigError::ParseCertificates(_) => anyhow!("the certificate authority: it is not valid PEM"),
        _ => anyhow!("the cluster's server is not a valid URL"),
    }
}
