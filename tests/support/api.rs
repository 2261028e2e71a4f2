//! An administrator's client for the test cluster. It speaks HTTP directly, since kubectl is slow to start.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{CURRENT, Manifest, PATIENCE};

/// A control plane that `scripts/cluster/with-control-plane` started. That script's header lists the files in `folder`.
#[derive(Clone)]
pub struct Cluster {
    pub folder: PathBuf,
    pub server: String,
    pub admin_token: String,
    agent: ureq::Agent,
}

impl Cluster {
    /// The cluster that all tests share. The user's own KUBECONFIG is never read.
    pub fn shared() -> Cluster {
        static SHARED: OnceLock<Cluster> = OnceLock::new();
        let folder = std::env::var_os("READYGATE_TEST_CLUSTER")
            .expect("this test needs a cluster: run scripts/test, or scripts/cluster/with-control-plane cargo test");
        SHARED.get_or_init(|| Cluster::at(folder)).clone()
    }

    /// The cluster described by `server`, `ca.crt` and `admin.token` in `folder`.
    pub fn at(folder: impl Into<PathBuf>) -> Cluster {
        let folder = folder.into();
        let read = |name: &str| {
            std::fs::read_to_string(folder.join(name))
                .unwrap_or_else(|error| panic!("{} is no test cluster: {name}: {error}", folder.display()))
        };
        let ca = Certificate::from_pem(read("ca.crt").as_bytes()).unwrap();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&[ca]))
            .unversioned_rustls_crypto_provider(crypto_provider())
            .build();
        let agent = ureq::Agent::config_builder()
            .tls_config(tls)
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE))
            .build()
            .new_agent();
        Cluster { server: read("server").trim().into(), admin_token: read("admin.token").trim().into(), folder, agent }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.file(name)).unwrap()
    }

    pub fn address(&self) -> SocketAddr {
        ([127, 0, 0, 1], self.port()).into()
    }

    pub fn port(&self) -> u16 {
        self.server.rsplit(':').next().unwrap().parse().unwrap()
    }

    /// One request, with its status code and body. PATCH bodies are merge patches.
    pub fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<(u16, Value), ureq::Error> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.server))
            .header("Authorization", format!("Bearer {}", self.admin_token))
            .header("Content-Type", content_type);
        let mut response = match body {
            Some(body) => self.agent.run(request.body(body.to_string())?)?,
            None => self.agent.run(request.body(())?)?,
        };
        let text = response.body_mut().read_to_string()?;
        Ok((response.status().as_u16(), serde_json::from_str(&text).unwrap_or(Value::String(text))))
    }

    /// A request that must succeed.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Value {
        match self.send(method, path, body) {
            Ok((200..300, answer)) => answer,
            Ok((code, answer)) => panic!("{method} {path}: {code}: {}", answer.get("message").unwrap_or(&answer)),
            Err(error) => panic!("{method} {path}: {error}"),
        }
    }

    /// Creates `manifest` in the namespace that it names, or with none.
    #[track_caller]
    pub fn create(&self, manifest: Value) -> Object {
        Object { json: self.call("POST", &collection_path(&manifest), Some(&manifest)), cluster: self.clone() }
    }

    /// The real kubectl, as an administrator.
    pub fn kubectl(&self) -> Command {
        let mut kubectl = Command::new("kubectl");
        kubectl.env("KUBECONFIG", self.file("kubeconfig")).env("KUBECACHEDIR", self.file("kubectl-cache"));
        kubectl
    }
}

#[allow(deprecated, reason = "ring is the provider that the project builds with")]
pub fn crypto_provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn collection_path(manifest: &Value) -> String {
    let api_version = manifest["apiVersion"].as_str().expect("a manifest has an apiVersion");
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let plural = plural_of(manifest["kind"].as_str().expect("a manifest has a kind"));
    match manifest["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
        None => format!("/{root}/{api_version}/{plural}"),
    }
}

pub fn plural_of(kind: &str) -> String {
    match kind.to_lowercase() {
        kind if kind == "endpoints" => kind,
        kind if kind.ends_with('s') => kind + "es",
        kind if kind.ends_with("cy") || kind.ends_with("ty") || kind.ends_with("ry") => {
            format!("{}ies", &kind[..kind.len() - 1])
        }
        kind => kind + "s",
    }
}

/// An object as the server last returned it. Each write returns the newer version.
#[derive(Clone)]
pub struct Object {
    pub json: Value,
    cluster: Cluster,
}

impl Object {
    pub fn name(&self) -> &str {
        self.metadata("name")
    }

    pub fn uid(&self) -> &str {
        self.metadata("uid")
    }

    pub fn resource_version(&self) -> &str {
        self.metadata("resourceVersion")
    }

    fn metadata(&self, key: &str) -> &str {
        self.json["metadata"][key].as_str().unwrap_or_else(|| panic!("no {key} in {}", self.json))
    }

    pub fn path(&self) -> String {
        format!("{}/{}", collection_path(&self.json), self.name())
    }

    #[track_caller]
    fn call(&self, method: &str, suffix: &str, body: Option<&Value>) -> Object {
        Object { json: self.cluster.call(method, &(self.path() + suffix), body), cluster: self.cluster.clone() }
    }

    #[track_caller]
    pub fn reload(&self) -> Object {
        self.call("GET", "", None)
    }

    #[track_caller]
    pub fn patch(&self, merge_patch: Value) -> Object {
        self.call("PATCH", "", Some(&merge_patch))
    }

    /// Merges `status` in, as the object's controller would. `"observedGeneration": CURRENT` takes the live generation.
    #[track_caller]
    pub fn set_status(&self, mut status: Value) -> Object {
        if status["observedGeneration"] == CURRENT {
            status["observedGeneration"] = self.reload().json["metadata"]["generation"].clone();
        }
        self.call("PATCH", "/status", Some(&json!({"status": status})))
    }

    /// Deletes with no grace period. An object with a finalizer stays, terminating, until `drop_finalizers`.
    #[track_caller]
    pub fn delete(&self) {
        self.call("DELETE", "", Some(&json!({"gracePeriodSeconds": 0, "propagationPolicy": "Background"})));
    }

    #[track_caller]
    pub fn drop_finalizers(&self) {
        self.patch(json!({"metadata": {"finalizers": null}}));
    }
}

pub trait Owned {
    fn owned_by(self, owner: &Object) -> Self;
}

impl Owned for Value {
    fn owned_by(self, owner: &Object) -> Value {
        self.with(json!({"metadata": {"ownerReferences": [{
            "apiVersion": owner.json["apiVersion"], "kind": owner.json["kind"],
            "name": owner.name(), "uid": owner.uid(), "controller": true,
        }]}}))
    }
}
