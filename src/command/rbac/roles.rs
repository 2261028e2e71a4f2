//! Prints permissions as Roles and bindings, one of each for a namespace.

use super::Account;
use crate::plan::permission::{Permission, rule_line};
use std::collections::{BTreeMap, BTreeSet};

const NOTICE: &str =
    "# Applying this replaces what was printed for this account before: give it the targets of all its gates.\n";
const NAMED_NOTICE: &str = "# Applying this replaces the Roles and bindings that have this name.\n";

/// Each is a group, a resource, a name and a verb.
type Grants<'a> = BTreeSet<(&'a str, &'a str, Option<&'a str>, &'a str)>;

pub fn print(permissions: &[Permission], account: &Account, home: &str) -> String {
    let mut by_namespace: BTreeMap<Option<&str>, Grants> = BTreeMap::new();
    for Permission { namespace, group, resource, name, verbs } in permissions {
        let grants = verbs.iter().map(|verb| (group.as_str(), resource.as_str(), name.as_deref(), *verb));
        by_namespace.entry(namespace.as_deref()).or_default().extend(grants);
    }
    let none = Grants::new();
    let cluster_wide = by_namespace.get(&None).unwrap_or(&none);
    let roles: Vec<String> = by_namespace
        .iter()
        .map(|(namespace, wanted)| (namespace, rules(wanted, if namespace.is_some() { cluster_wide } else { &none })))
        .filter(|(_, rules)| !rules.is_empty())
        .map(|(namespace, rules)| role_and_binding(*namespace, &rules, account, home))
        .collect();
    if roles.is_empty() {
        "# These targets need no permissions.\n".into()
    } else {
        format!("{}{}", if account.role_name.is_some() { NAMED_NOTICE } else { NOTICE }, roles.join("---\n"))
    }
}

/// One rule for each resource and set of verbs, less what a wider rule already grants.
fn rules(wanted: &Grants, cluster_wide: &Grants) -> Vec<String> {
    let mut verbs_of: BTreeMap<(&str, &str, Option<&str>), BTreeSet<&str>> = BTreeMap::new();
    for &(group, resource, name, verb) in wanted {
        let for_any_name = (group, resource, None, verb);
        let is_covered = cluster_wide.contains(&for_any_name)
            || cluster_wide.contains(&(group, resource, name, verb))
            || name.is_some() && wanted.contains(&for_any_name);
        if !is_covered {
            verbs_of.entry((group, resource, name)).or_default().insert(verb);
        }
    }
    let mut names_of: BTreeMap<(&str, &str, bool, Vec<&str>), Vec<&str>> = BTreeMap::new();
    for ((group, resource, name), verbs) in verbs_of {
        names_of.entry((group, resource, name.is_some(), verbs.into_iter().collect())).or_default().extend(name);
    }
    names_of.iter().map(|((group, resource, _, verbs), names)| rule_line(group, resource, names, verbs)).collect()
}

fn role_and_binding(namespace: Option<&str>, rules: &[String], account: &Account, account_namespace: &str) -> String {
    let account_name = &account.name;
    // Outside its own namespace, an account's name alone could be another's.
    let name = match namespace {
        _ if let Some(name) = &account.role_name => format!("\"{name}\""),
        Some(namespace) if namespace == account_namespace => format!("readygate-{account_name}"),
        _ => format!("readygate-{account_namespace}.{account_name}"),
    };
    let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
    let place = namespace.map(|namespace| format!("  namespace: \"{namespace}\"\n")).unwrap_or_default();
    let head = |kind: &str| {
        format!("apiVersion: rbac.authorization.k8s.io/v1\nkind: {kind}\nmetadata:\n  name: {name}\n{place}")
    };
    let rules: String = rules.iter().map(|rule| format!("  - {rule}\n")).collect();
    format!(
        "{}rules:\n{rules}---\n{}\
         roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: {kind}, name: {name}}}\n\
         subjects:\n  - {{kind: ServiceAccount, name: \"{account_name}\", namespace: \"{account_namespace}\"}}\n",
        head(kind),
        head(&format!("{kind}Binding"))
    )
}
