//! `NAME.roles` is what `readygate rbac` prints for each line of `NAME.args`.
//!
//! Those in applied/ were printed by earlier versions, and are inputs: never rewrite them. A Role that was applied once
//! outlives upgrades of the image, so the same gate must still pass under it.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::compare::assert_same_or_update;
use crate::files::{self, beside, command};
use crate::grants::grants;
use crate::objects::{kubectl, parse_documents};
use crate::support::*;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The Roles of the account `shop/gate`.
#[track_caller]
pub fn rbac(line: &str) -> String {
    let gate = command(&["rbac", "--service-account", "gate"]).env("WAIT_NAMESPACE", "shop");
    gate.args(&words(line)).run().assert_code(0).stdout
}

#[test]
fn rbac_prints_each_file() {
    for file in files::inputs("roles", &["args"]) {
        let printed: String = files::read(&file).lines().map(|line| format!("### {line}\n{}", rbac(line))).collect();
        assert_same_or_update(&beside(&file, "roles"), &printed);
    }
}

/// Makes all that the gates of applied/ wait for hold, but for their Deployment, which is returned with its old Pod.
fn all_but_the_deployment(ns: &Namespace, widgets: &Crd) -> (Object, Object) {
    for number in 1..=12 {
        ns.create(config_map(&format!("c{number}")));
    }
    ns.create_with_status(job("migrate").labelled("step=migrate"), job_complete());
    ns.create(service("bypassed"));
    ns.create(service("cache"));
    ns.create(endpoint_slice("cache-1", "cache", &[endpoint(1, true)]));
    ns.create_with_status(pod("web").labelled("app=web"), pod_ready());
    ns.create(secret("tls", json!({"key": "value"})));
    ns.create_with_status(widgets.object("main"), conditions(&[("Ready", "True")]));

    // It has no rules, so it is never called.
    let service = json!({"namespace": ns.name, "name": "cache", "port": 80});
    let client = json!({"service": service, "caBundle": STANDARD.encode(Authority::new().pem())});
    let webhook = json!({"name": "a.example.com", "clientConfig": client, "admissionReviewVersions": ["v1"], "sideEffects": "None"});
    let (version, kind) = ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration");
    ns.cluster.create(manifest(version, kind, &ns.name, json!({"webhooks": [webhook]})));

    // A stuck Pod of an old revision fails nothing, but only its owner shows that.
    let revision = |number: &str| json!({"metadata": {"annotations": {"deployment.kubernetes.io/revision": number}}});
    let db = ns.create_with_status(deployment("db", 1).with(revision("2")), deployment_status(1, 1, 0));
    let old = ns.create(replica_set("db", 0).labelled("app=db").with(revision("1")).owned_by(&db));
    (db, ns.create_with_status(pod("db-old").labelled("app=db").owned_by(&old), pod_crashing(1)))
}

#[test]
fn a_gate_passes_under_roles_that_an_earlier_version_printed() {
    let widgets = Crd { kind: "Widget".into(), ..Crd::unique() }.installed(&Cluster::shared());
    for file in files::inputs("roles/applied", &["args"]) {
        let ns = Namespace::new();
        let here = |text: String| text.replace("shop", &ns.name).replace("example.com", &widgets.group);
        let (account, roles) = (ns.account_named("gate"), here(files::read(&beside(&file, "roles"))));
        kubectl(&["apply"], &roles).unwrap();
        for grant in grants(&parse_documents(&roles), &ns.name, "gate") {
            let is_allowed = || account.is_allowed(grant.namespace.as_deref(), &grant.rule()).then_some(());
            eventually("the Roles take effect", is_allowed);
        }
        let ((db, old), line) = (all_but_the_deployment(&ns, &widgets), files::read(&file));
        let mut gate = files::with_edited_copies(account.gate(""), here).args(&words(&line)).start();
        gate.assert_waits("deployment/db");
        if line.contains("--fail-stuck-after") {
            account.wait_for_requests(1, "list", "replicasets");
            gate.assert_still_running();
        }
        old.delete();
        let outcome = gate.assert_passes_on(&db.set_status(deployment_status(1, 1, 1)));
        // A gate may get by in spite of a refusal, but then does less than it did.
        assert_lacks(&outcome.stderr.to_lowercase(), &["forbidden"]);
    }
}
