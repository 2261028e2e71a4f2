//! Sets a wait going: makes the plan and starts the watchers and probes.

use super::{access::Access, job_logs::JobLogs, searches::Searches, wait::Wait};
use crate::cluster::{config::identity::Identity, inquiry, watcher};
use crate::explain::Explainer;
use crate::gate::{Gate, Policy, waiter::Waiter};
use crate::net::connections::Connections;
use crate::plan::{Location, Plan, feed};
use crate::{cluster::client::Client, config::settings::Settings, model::target::Target};
use crate::{probe, report};
use anyhow::{Context, Result};
use std::rc::Rc;
use tokio::{task::spawn_local, time::Instant};

pub fn start(targets: Vec<Target>, settings: Settings, access: Access, started: Instant) -> Result<Wait> {
    let Identity { pod, node } = access.identity;
    let cluster = access.client.as_ref().map(Client::cluster);
    let is_inside = cluster.is_some_and(|cluster| cluster.is_service_account);
    let namespace = settings.namespace.clone().or(cluster.map(|cluster| cluster.config.default_namespace.clone()));
    let plan = Plan::new(targets, &Location { namespace: namespace.unwrap_or_default(), node })?;
    let plan = Rc::new(Plan { patience: settings.patience(), output: settings.output.clone(), ..plan });

    let (client, prober) = (access.client.map(Rc::new), Rc::new(access.prober));
    let lists_once = settings.timeout.is_some_and(|timeout| timeout.is_zero());
    let options = watcher::Options {
        watch_timeout: settings.watch_timeout,
        lists_once,
        keep_labels: settings.report.is_some(),
        own_pod: pod.clone(),
        is_inside,
    };
    let connections = Rc::new(Connections::for_views(plan.views.len()));
    let shared = watcher::Shared::new(plan.clone(), options, connections.clone());
    let (feed, desk, inbox) = feed::channel(plan.views.len());
    for scope in plan.scopes() {
        let feed = feed.for_views(&scope.views);
        spawn_local(watcher::run(client.clone().context("no cluster")?, shared.clone(), scope, feed));
    }
    if let Some(client) = client.clone() {
        spawn_local(inquiry::run(client, shared, desk));
    }
    let shared = probe::Shared { plan: plan.clone(), connections, interval: settings.probe_interval };
    for view in plan.url_views() {
        spawn_local(probe::run(prober.clone(), shared.clone(), view, feed.for_views(&[view])));
    }

    let gate = Gate::new(plan.clone(), Policy { stable_for: settings.stable_for, fail_fast: settings.fail_fast });
    let explainer = Explainer {
        client: client.clone(),
        prober,
        plan,
        level: settings.explain,
        follows_logs: settings.follow_logs,
        own_pod: pod,
    };
    Ok(Wait {
        waiter: Waiter::new(gate, inbox, started, settings.timeout),
        searches: Searches::new(explainer, started, settings.deadline(), report::is_live()),
        logs: client.clone().filter(|_| settings.follow_logs).map(|client| JobLogs::new(client, lists_once)),
        client,
        settings,
    })
}
