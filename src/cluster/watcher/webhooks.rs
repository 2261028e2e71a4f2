//! Finds out whether the API server could call each webhook of a configuration. No admission request is sent.

use crate::cluster::reader::{PAGE_SIZE, Reader, Selection};
use crate::cluster::{api::Api, error::Error};
use crate::model::text::count;
use crate::model::{resource::Resource, verdict::Verdict};
use crate::net::tls;
use crate::plan::{SERVICE_NAME_LABEL, permission::Permission};
use crate::probe;
use crate::readiness::webhooks::{self, Backend};
use crate::readiness::{endpoints, reduce};
use serde_json::Value;

/// Marks `configuration` with the verdict.
pub async fn examine(configuration: &mut Value, reader: &Reader<'_, impl Api>, is_inside: bool) -> Result<(), Error> {
    let backends = webhooks::backends(configuration);
    let skipped_tls = !is_inside && backends.iter().any(|(_, backend)| backend.service.is_some());
    let tls = if skipped_tls { "; the port and TLS are checked only from inside a Pod" } else { "" };
    let mut verdict = Verdict::ready(format!("{} serving{tls}", count(backends.len(), "webhook backend")));
    if backends.is_empty() {
        verdict = Verdict::pending("it has no webhooks yet");
    }
    for (name, backend) in &backends {
        if let Some(obstacle) = obstacle(backend, reader, is_inside).await? {
            verdict = Verdict::pending(format!("webhook {name}: {obstacle}"));
            break;
        }
    }
    webhooks::mark(configuration, &verdict);
    Ok(())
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
    match reader.list(selection, Some(PAGE_SIZE), &mut |slice| slices.extend(reduce::slice(&slice))).await {
        Err(error) if error.is_forbidden() => {
            return Err(Error::MissingRule(format!("missing {}", Permission::on_webhook_endpoints())));
        }
        listed => listed?,
    };
    // A Pod that lacks the Service's named port is listed all the same, in a slice with no ports.
    let with_ports: Vec<_> = slices.iter().map(|slice| &slice.endpoints).filter(|it| !it.ports.is_empty()).collect();
    Ok(endpoints::verdict(&with_ports, &[], None))
}
