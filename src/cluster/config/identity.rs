//! Which Pod we are, and on which node, from the downward API or from our token.

use crate::cluster::auth::bearer_token;
use crate::config::environment::Environment;
use crate::k8s::object::Fields;
use crate::readiness::own_pod::PodName;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::Value;

#[derive(Default)]
pub struct Identity {
    pub pod: Option<PodName>,
    pub node: Option<String>,
}

impl Identity {
    pub fn of(config: &kube::Config, environment: &Environment) -> Self {
        let Environment { pod_name, pod_namespace, node_name, .. } = environment.clone();
        let claims =
            bearer_token(&config.auth_info).ok().flatten().and_then(|token| claims(&token)).unwrap_or_default();
        let claim = |path: &str| Some(claims["kubernetes.io"].text(path).to_owned()).filter(|value| !value.is_empty());
        let namespace = pod_namespace.filter(|_| pod_name.is_some()).or(claim("namespace"));
        let namespace = namespace.unwrap_or_else(|| config.default_namespace.clone());
        Identity {
            pod: pod_name.or(claim("pod.name")).map(|name| PodName { namespace, name }),
            node: node_name.or(claim("node.name")),
        }
    }
}

/// The server checks the signature; we only read.
fn claims(token: &str) -> Option<Value> {
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}
