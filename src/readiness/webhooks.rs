//! `serving`: what a webhook configuration needs besides itself. The watcher finds that out, and marks the object.

use crate::model::object::Fields;
use crate::model::verdict::Verdict;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

/// The API server keeps no such field.
const MARK: &str = "readygate/serving";

/// Where the API server sends a webhook's requests. Many webhooks of a configuration share one.
#[derive(PartialEq)]
pub struct Backend {
    /// The namespace and the name of its Service, unless it has a URL.
    pub service: Option<(String, String)>,
    pub url: String,
    /// Empty, or a placeholder such as one line break, until it is injected.
    pub ca_bundle: Vec<u8>,
}

/// Each distinct backend, after the name of the first webhook that has it.
pub fn backends(configuration: &Value) -> Vec<(String, Backend)> {
    let mut backends: Vec<(String, Backend)> = Vec::new();
    for webhook in configuration.items("webhooks") {
        let client = webhook.at("clientConfig");
        let service = client.get("service").map(|it| (it.text("namespace").to_owned(), it.text("name").to_owned()));
        // k8s.io/apiserver/pkg/util/webhook/client.go: the certificate must bear this name.
        let url = match &service {
            Some((namespace, name)) => {
                format!("https://{name}.{namespace}.svc:{}", client.integer("service.port").unwrap_or(443))
            }
            None => client.text("url").splitn(4, '/').take(3).collect::<Vec<&str>>().join("/"),
        };
        let backend = Backend { service, url, ca_bundle: STANDARD.decode(client.text("caBundle")).unwrap_or_default() };
        if backends.iter().all(|(_, known)| *known != backend) {
            backends.push((webhook.text("name").to_owned(), backend));
        }
    }
    backends
}

pub fn mark(configuration: &mut Value, verdict: &Verdict) {
    if let Some(fields) = configuration.as_object_mut() {
        fields.insert(MARK.into(), json!({"holds": verdict.is_ready(), "reason": verdict.reason}));
    }
}

pub fn serving(configuration: &Value) -> Verdict {
    let mark = &configuration[MARK];
    match mark["reason"].as_str() {
        Some(reason) if mark["holds"] == true => Verdict::ready(reason.to_owned()),
        reason => Verdict::pending(reason.unwrap_or("only a wait can tell whether its webhooks serve").to_owned()),
    }
}
