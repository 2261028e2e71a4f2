//! Sets a wait going: finds the cluster, makes the plan and starts a task for each view.

use super::{configuration::Configuration, searches::Searches, wait::Wait};
use crate::cluster::config::{Cluster, identity::Identity, service_account};
use crate::cluster::{client::Client, watcher};
use crate::config::{environment::Environment, files};
use crate::explain::Explainer;
use crate::gate::{Gate, Policy, waiter::Waiter};
use crate::model::feed;
use crate::net::tls::{self, Certificate};
use crate::plan::{Location, Plan, Source};
use crate::probe;
use anyhow::{Context, Result};
use std::rc::Rc;
use tokio::{task::spawn_local, time::Instant};

pub fn start(configuration: Configuration, environment: &Environment, started: Instant) -> Result<Wait> {
    let Configuration { settings, targets, context } = configuration;
    let needs_cluster = targets.iter().any(|target| target.query().is_some());
    let cluster = needs_cluster.then(|| Cluster::find(environment, context.as_deref())).transpose()?;
    cluster.iter().for_each(|cluster| cluster.warn_if_kubectl_differs(environment));
    let config = cluster.as_ref().map(|cluster| &cluster.config);
    let Identity { pod, node } = config.map(|config| Identity::of(config, environment)).unwrap_or_default();
    let namespace = settings.namespace.clone().or(config.map(|config| config.default_namespace.clone()));
    let plan = Rc::new(Plan::new(targets, &Location { namespace: namespace.unwrap_or_default(), node })?);

    let needs_roots = plan.views.iter().any(|view| matches!(&view.source, Source::Url(url) if url.scheme == "https"));
    let roots = needs_roots.then(|| probe_roots(cluster.as_ref(), environment, context.as_deref())).transpose()?;
    let prober = Rc::new(probe::Network::new(roots.unwrap_or_default())?);
    let client = cluster.map(Client::new).transpose()?.map(Rc::new);
    let options = watcher::Options {
        watch_timeout: settings.watch_timeout,
        lists_once: settings.timeout.is_some_and(|timeout| timeout.is_zero()),
        keep_labels: settings.wants_report,
        own_pod: pod.clone(),
    };
    let shared = watcher::Shared::new(plan.clone(), options);
    let (feeds, inbox) = feed::channel(plan.views.len());
    for (view, feed) in plan.views.iter().zip(feeds) {
        match &view.source {
            Source::Url(url) => spawn_local(probe::run(prober.clone(), plan.clone(), url.clone(), feed)),
            Source::Cluster(read) => {
                spawn_local(watcher::run(client.clone().context("no cluster")?, shared.clone(), read.clone(), feed))
            }
        };
    }

    let gate = Gate::new(plan.clone(), Policy { stable_for: settings.stable_for, fail_fast: settings.fail_fast });
    let explainer = client.clone().map(|client| Explainer { client, plan, level: settings.explain, own_pod: pod });
    Ok(Wait {
        waiter: Waiter::new(gate, inbox, started, settings.timeout),
        searches: Searches::new(explainer, started, settings.timeout),
        client,
        settings,
    })
}

/// `SSL_CERT_FILE`, else the system's roots, plus the cluster's CA if there is a cluster.
fn probe_roots(
    cluster: Option<&Cluster>,
    environment: &Environment,
    context: Option<&str>,
) -> Result<Vec<Certificate>> {
    let mut roots = match &environment.ssl_cert_file {
        Some(path) => files::read(path).and_then(|pem| tls::certificates(&pem)).context("SSL_CERT_FILE")?,
        None => tls::system_roots(),
    };
    roots.extend(match cluster {
        Some(cluster) => cluster.authority(),
        None => Cluster::find(environment, context)
            .map(|found| found.authority())
            .or_else(|_| service_account::authority())
            .unwrap_or_default(),
    });
    Ok(roots)
}
