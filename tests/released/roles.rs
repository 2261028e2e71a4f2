//! A Role that was applied once outlives upgrades of the image, so a gate must never come to need more.
//!
//! `NAME.LEVEL.roles` is what `readygate rbac --service-account gate` printed with `WAIT_NAMESPACE=shop` and
//! `WAIT_EXPLAIN=LEVEL`. A level that added nothing has no file.

use std::collections::BTreeSet;

use crate::grants::{Grant, grants};
use crate::objects::{kubectl, name, parse_documents};
use crate::stored;
use crate::support::*;
use crate::targets::{FILES, beside};

const LEVELS: [&str; 3] = ["off", "pods", "logs"];

fn released(file: &str, level: &str) -> String {
    let downwards = LEVELS.into_iter().rev().skip_while(|other| *other != level);
    let mut candidates = downwards.map(|level| beside(file, &format!("{level}.roles")));
    stored::read(&candidates.find(|name| stored::path(name).exists()).expect("stored Roles"))
}

fn current(file: &str, level: &str) -> String {
    let rbac = Gate::command(&["rbac", "--service-account", "gate"]).env("WAIT_NAMESPACE", "shop");
    let targets = stored::path(&format!("targets/{file}"));
    rbac.env("WAIT_EXPLAIN", level).env("WAIT_FOR_FILE", targets).run().assert_code(0).stdout
}

fn granted(roles: &str) -> BTreeSet<Grant> {
    grants(&parse_documents(roles), "shop", "gate")
}

/// Under another name, applying the output would leave the old object behind.
fn names(roles: &str) -> BTreeSet<String> {
    let full_name = |object: &Value| format!("{} {} {}", object["kind"], object["metadata"]["namespace"], name(object));
    parse_documents(roles).iter().map(full_name).collect()
}

#[test]
fn rbac_prints_the_same_grants_under_the_same_names() {
    for file in FILES {
        for level in LEVELS {
            let (released, current) = (released(file, level), current(file, level));
            assert_eq!(granted(&current), granted(&released), "{file} at {level}");
            assert_eq!(names(&current), names(&released), "{file} at {level}");
        }
    }
}

/// In `plural.v1.group`, the `v1` may be a version or the start of the group, so a rule for each is allowed.
#[test]
fn an_ambiguous_kind_loses_no_grant() {
    for level in LEVELS {
        let (released, current) = (released("ambiguous.txt", level), current("ambiguous.txt", level));
        assert!(granted(&released).is_subset(&granted(&current)), "at {level}:\n{released}\nis now:\n{current}");
    }
}

/// Makes all of account.txt hold, but for its Deployment, which is returned.
fn all_but_the_deployment(ns: &Namespace, widgets: &Crd) -> Object {
    for number in 1..=12 {
        ns.create(config_map(&format!("c{number}")));
    }
    ns.create_with_status(job("migrate").labelled("step=migrate"), job_complete());
    ns.create(service("cache"));
    ns.create(endpoint_slice("cache-1", "cache", &[endpoint(1, true)]));
    ns.create_with_status(pod("web").labelled("app=web"), pod_ready());
    ns.create(secret("tls", json!({"key": "value"})));
    ns.create_with_status(widgets.object("main"), conditions(&[("Ready", "True")]));
    ns.create_with_status(deployment("db", 1), deployment_status(1, 1, 0))
}

#[test]
fn a_gate_passes_with_only_the_released_roles() {
    let widgets = Crd { kind: "Widget".into(), ..Crd::unique() }.installed(&Cluster::shared());
    for level in LEVELS {
        let ns = Namespace::new();
        let here = |text: String| text.replace("shop", &ns.name).replace("example.com", &widgets.group);
        let (account, roles) = (ns.account_named("gate"), here(released("account.txt", level)));
        kubectl(&["apply"], &roles).unwrap();
        for grant in grants(&parse_documents(&roles), &ns.name, "gate") {
            let is_allowed = || account.is_allowed(grant.namespace.as_deref(), &grant.rule()).then_some(());
            eventually("the Roles take effect", is_allowed);
        }
        let db = all_but_the_deployment(&ns, &widgets);
        let mut gate = account.gate(&here(stored::read("targets/account.txt"))).env("WAIT_EXPLAIN", level).start();
        gate.assert_waits("deployment/db");
        let outcome = gate.assert_passes_on(&db.set_status(deployment_status(1, 1, 1)));
        // A gate may get by in spite of a refusal, but then does less than it did.
        assert_lacks(&outcome.stderr.to_lowercase(), &["forbidden"]);
    }
}
