//! `readygate rbac`: the least Roles and bindings, printed from the plan that the watches follow.

mod permissions;
mod roles;

use crate::cluster::config::Cluster;
use crate::config::{environment::Environment, settings::Settings};
use crate::model::target::Target;
use crate::plan::{Location, Plan};
use crate::{k8s::names::is_dns_subdomain, text::quote};
use anyhow::{Context, Result, ensure};

/// Kubernetes' own, which `kubectl apply` would replace.
const TAKEN_NAMES: [&str; 4] = ["admin", "cluster-admin", "edit", "view"];

pub struct Account {
    name: String,
    namespace: Option<String>,
    /// From any `-n`, a target's too.
    flag_namespace: Option<String>,
    role_name: Option<String>,
}

impl Account {
    pub fn parse(account: Option<&str>, role_name: Option<String>, flag_namespace: Option<&str>) -> Result<Self> {
        if let Some(name) = &role_name {
            ensure!(is_dns_subdomain(name), "--name: {} is not a name of a-z, 0-9, '-' and '.'", quote(name));
            ensure!(!TAKEN_NAMES.contains(&name.as_str()), "--name: {name} is one of Kubernetes' own ClusterRoles");
        }
        let account =
            account.context("rbac needs --service-account NAME")?.trim_start_matches("system:serviceaccount:");
        let (namespace, name) = account.split_once(['/', ':']).map_or((None, account), |(ns, name)| (Some(ns), name));
        for part in namespace.into_iter().chain([name]) {
            ensure!(is_dns_subdomain(part), "--service-account: {} is not an account's name", quote(account));
        }
        Ok(Account {
            name: name.into(),
            namespace: namespace.map(Into::into),
            flag_namespace: flag_namespace.map(Into::into),
            role_name,
        })
    }
}

pub fn run(targets: Vec<Target>, account: Account, settings: &Settings, environment: &Environment) -> Result<String> {
    let namespace = match settings.namespace.clone().or(account.namespace.clone()).or(account.flag_namespace.clone()) {
        Some(namespace) => namespace,
        // No cluster is needed, but a context that was asked for must exist.
        None => match Cluster::find(environment) {
            Err(_) if environment.flags.context.is_none() => "default".into(),
            cluster => cluster?.config.default_namespace,
        },
    };
    let home = account.namespace.clone().unwrap_or(namespace.clone());
    // Which node it will be makes no difference to the rules.
    let plan = Plan::new(targets, &Location { namespace, node: Some(String::new()) })?;
    let plan = Plan { patience: settings.patience(), ..plan };
    permissions::warn_of_guesses(&plan);
    let permissions = permissions::of(&plan, settings, &home)?;
    Ok(roles::print(&permissions, &account, &home))
}
