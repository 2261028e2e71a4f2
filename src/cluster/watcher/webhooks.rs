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
use futures_util::future::try_join_all;
use serde_json::Value;
use std::time::Duration;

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

/// How a configuration is examined.
#[derive(Clone, Copy)]
pub struct Vantage {
    pub is_inside: bool,
    /// How long a handshake may take.
    pub patience: Duration,
}

pub async fn examine(configuration: &Value, reader: &Reader<'_, impl Api>, vantage: Vantage) -> Result<Verdict, Error> {
    let backends = backends(configuration);
    if backends.is_empty() {
        return Ok(Verdict::pending("it has no webhooks yet"));
    }
    let findings = try_join_all(backends.iter().map(|(_, backend)| examine_one(backend, reader, vantage))).await?;
    let mut skipped_tls = false;
    for ((name, _), finding) in backends.iter().zip(findings) {
        match finding {
            Finding::Obstacle(obstacle) => return Ok(Verdict::pending(format!("webhook {name}: {obstacle}"))),
            Finding::HasEndpoints => skipped_tls = true,
            Finding::Answers => {}
        }
    }
    let tls = if skipped_tls { "; behind endpoints, the port and TLS are checked only from inside a Pod" } else { "" };
    Ok(Verdict::ready(format!("{} serving{tls}", count(backends.len(), "webhook backend"))))
}

enum Finding {
    Answers,
    /// It cannot be reached from here.
    HasEndpoints,
    Obstacle(String),
}

async fn examine_one(backend: &Backend, reader: &Reader<'_, impl Api>, vantage: Vantage) -> Result<Finding, Error> {
    let roots = match tls::certificates(&backend.ca_bundle) {
        Ok(roots) => roots,
        // As in the API server. No public authority signs for a Service's name.
        Err(_) if backend.service.is_none() && backend.ca_bundle.is_empty() => tls::system_roots(),
        Err(_) => return Ok(Finding::Obstacle("it has no CA bundle yet".into())),
    };
    let mut host = None;
    if let Some((namespace, name)) = &backend.service {
        match route(namespace, name, reader).await? {
            Route::Closed(why) => return Ok(Finding::Obstacle(why)),
            Route::Endpoints if !vantage.is_inside => return Ok(Finding::HasEndpoints),
            Route::Endpoints => {}
            Route::External(name) => host = Some(name),
        }
    }
    match probe::handshake(&backend.url, host.as_deref(), roots, vantage.patience).await {
        Ok(_) => Ok(Finding::Answers),
        Err(error) => Ok(Finding::Obstacle(format!("{error:#}"))),
    }
}

/// Where a Service's name leads.
enum Route {
    Endpoints,
    /// To this host, which must still show a certificate for the Service's name.
    External(String),
    Closed(String),
}

/// Follows k8s.io/apiserver/pkg/util/proxy/proxy.go, ResolveCluster. An ExternalName may be another Service's name.
async fn route(namespace: &str, name: &str, reader: &Reader<'_, impl Api>) -> Result<Route, Error> {
    const MOST_ALIASES: usize = 3;
    let (services, mut namespace, mut name) = (Resource::builtin("Service"), namespace.to_owned(), name.to_owned());
    for _ in 0..MOST_ALIASES {
        let verdict = endpoints_of(&namespace, &name, reader).await?;
        if verdict.is_ready() {
            return Ok(Route::Endpoints);
        }
        let why = format!("service/{name} in namespace {namespace} has {}", verdict.reason);
        let service = match reader.get(Selection::of(&services, Some(&namespace)), &name).await {
            Err(error) if error.is_forbidden() => {
                let rule = Permission::on_webhook_services();
                return Ok(Route::Closed(format!("{why}; if it is an ExternalName, add {rule}")));
            }
            service => service?.unwrap_or_default().object,
        };
        let host = service.text("spec.externalName").trim_end_matches('.');
        match host.split('.').collect::<Vec<&str>>()[..] {
            _ if service.text("spec.type") != "ExternalName" => return Ok(Route::Closed(why)),
            [other, its_namespace, "svc", ..] => (namespace, name) = (its_namespace.into(), other.into()),
            _ => return Ok(Route::External(host.into())),
        }
    }
    Ok(Route::Closed("its Service's ExternalName leads from one alias to another".into()))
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
