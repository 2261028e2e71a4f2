//! Finds out whether the API server could call each webhook of a configuration. No admission request is sent.

use crate::cluster::reader::{PAGE_SIZE, Reader, Selection};
use crate::cluster::{api::Api, error::Error};
use crate::k8s::object::Fields;
use crate::k8s::resource::Resource;
use crate::model::verdict::Verdict;
use crate::net::tls;
use crate::plan::{SERVICE_NAME_LABEL, permission::Permission};
use crate::probe;
use crate::readiness::{endpoints, reduce};
use crate::text::count;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

/// Where the API server sends a webhook's requests. Many webhooks of a configuration share one.
#[derive(PartialEq)]
struct Backend {
    /// The namespace and the name of its Service, unless it has a URL.
    service: Option<(String, String)>,
    url: String,
    /// Empty, or a placeholder such as one line break, until it is injected.
    ca_bundle: Vec<u8>,
}

/// Each distinct backend, after the name of the first webhook that has it.
fn backends(configuration: &Value) -> Vec<(String, Backend)> {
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

pub async fn examine(configuration: &Value, reader: &Reader<'_, impl Api>, is_inside: bool) -> Result<Verdict, Error> {
    let backends = backends(configuration);
    if backends.is_empty() {
        return Ok(Verdict::pending("it has no webhooks yet"));
    }
    for (name, backend) in &backends {
        if let Some(obstacle) = obstacle(backend, reader, is_inside).await? {
            return Ok(Verdict::pending(format!("webhook {name}: {obstacle}")));
        }
    }
    let skipped_tls = !is_inside && backends.iter().any(|(_, backend)| backend.service.is_some());
    let tls = if skipped_tls { "; the port and TLS are checked only from inside a Pod" } else { "" };
    Ok(Verdict::ready(format!("{} serving{tls}", count(backends.len(), "webhook backend"))))
}

async fn obstacle(backend: &Backend, reader: &Reader<'_, impl Api>, is_inside: bool) -> Result<Option<String>, Error> {
    let roots = match tls::certificates(&backend.ca_bundle) {
        Ok(roots) => roots,
        // As in the API server. No public authority signs for a Service's name.
        Err(_) if backend.service.is_none() && backend.ca_bundle.is_empty() => tls::system_roots(),
        Err(_) => return Ok(Some("it has no CA bundle yet".into())),
    };
    if let Some((namespace, name)) = &backend.service {
        let verdict = endpoints_of(namespace, name, reader).await?;
        if !verdict.is_ready() {
            return Ok(Some(format!("service/{name} in namespace {namespace} has {}", verdict.reason)));
        } else if !is_inside {
            return Ok(None);
        }
    }
    Ok(probe::handshake(&backend.url, roots).await.err().map(|error| format!("{error:#}")))
}

async fn endpoints_of(namespace: &str, service: &str, reader: &Reader<'_, impl Api>) -> Result<Verdict, Error> {
    let (resource, labels) = (Resource::builtin("EndpointSlice"), format!("{SERVICE_NAME_LABEL}={service}"));
    let selection = Selection { labels: &labels, ..Selection::of(&resource, Some(namespace)) };
    let mut slices = Vec::new();
    match reader.list(selection, Some(PAGE_SIZE), &mut |seen| slices.extend(reduce::slice(&seen.object))).await {
        Err(error) if error.is_forbidden() => {
            return Err(Error::MissingRule(format!("missing {}", Permission::on_webhook_endpoints())));
        }
        listed => listed?,
    };
    // A Pod that lacks the Service's named port is listed all the same, in a slice with no ports.
    let with_ports: Vec<_> = slices.iter().map(|slice| &slice.endpoints).filter(|it| !it.ports.is_empty()).collect();
    Ok(endpoints::verdict(&with_ports, &[], None))
}
