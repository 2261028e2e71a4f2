//! The built-in kinds that are neither workloads nor Services.

use base64::{Engine, engine::general_purpose::STANDARD};
use readygate::k8s::builtins;

use crate::support::*;

#[track_caller]
fn assert_waits_for(ns: &Namespace, kind: &str, object: &Object, ready_status: Value) {
    let mut gate = ns.gate(&format!("{kind}/{}", object.name())).start();
    gate.assert_waits(object.name());
    gate.assert_passes_on(&object.set_status(ready_status));
}

#[test]
fn an_ingress_needs_a_load_balancer_entry() {
    let ns = Namespace::new();
    let spec = json!({"spec": {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}});
    let ingress = ns.create(manifest("networking.k8s.io/v1", "Ingress", "web", spec));
    assert_waits_for(&ns, "ing", &ingress, json!({"loadBalancer": {"ingress": [{"hostname": "lb.example.com"}]}}));
}

#[test]
fn a_claim_is_ready_when_bound_and_failed_when_lost() {
    let ns = Namespace::new();
    let spec = json!({"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}});
    let claim = ns.create(manifest("v1", "PersistentVolumeClaim", "data", spec));
    assert_waits_for(&ns, "pvc", &claim, json!({"phase": "Bound"}));
    claim.set_status(json!({"phase": "Lost"}));
    assert_contains(&ns.gate("pvc/data").run().assert_failed().reasons(), &["Lost"]);
}

#[test]
fn a_volume_is_ready_when_available_or_bound() {
    let ns = Namespace::new();
    let spec = json!({"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}});
    let volume = ns.cluster.create(manifest("v1", "PersistentVolume", &unique("volume"), json!({"spec": spec})));
    assert_waits_for(&ns, "pv", &volume, json!({"phase": "Available"}));
    assert_waits_for(&ns, "pv", &volume.set_status(json!({"phase": "Released"})), json!({"phase": "Bound"}));
    volume.set_status(json!({"phase": "Failed"}));
    ns.gate(&format!("pv/{}", volume.name())).run().assert_failed();
}

#[test]
fn a_disruption_budget_must_be_observed_met_and_in_sync() {
    let ns = Namespace::new();
    let budget = ns.create(manifest("policy/v1", "PodDisruptionBudget", "db", json!({"spec": {"minAvailable": 2}})));
    ns.gate("pdb/db").look().assert_pending();
    budget.set_status(json!({"observedGeneration": CURRENT, "desiredHealthy": 2, "currentHealthy": 1}));
    assert_waits_for(&ns, "pdb", &budget, json!({"currentHealthy": 2}));
    budget.set_status(json!({"conditions": [condition("DisruptionAllowed", "False", "SyncFailed")]}));
    ns.gate("pdb/db").look().assert_pending();
}

#[test]
fn an_autoscaler_must_be_able_and_active_unless_disabled() {
    let ns = Namespace::new();
    let spec =
        json!({"maxReplicas": 3, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}});
    let autoscaler = ns.create(manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", json!({"spec": spec})));
    let status = |active: &str, reason: &str| json!({"conditions": [condition("AbleToScale", "True", "ReadyForNewScale"), condition("ScalingActive", active, reason)]});
    assert_waits_for(&ns, "hpa", &autoscaler, status("True", "ValidMetricFound"));
    autoscaler.set_status(status("False", "FailedGetResourceMetric"));
    assert_waits_for(&ns, "hpa", &autoscaler, status("False", "ScalingDisabled"));
}

#[test]
fn a_node_must_be_ready() {
    let ns = Namespace::new();
    let node = ns.cluster.create(manifest("v1", "Node", &unique("node"), json!({})));
    assert_waits_for(
        &ns,
        "node",
        &node.set_status(conditions(&[("Ready", "Unknown")])),
        conditions(&[("Ready", "True")]),
    );
}

#[test]
fn a_namespace_must_be_active() {
    let (ns, name) = (Namespace::new(), unique("later"));
    let mut gate = ns.gate(&format!("ns/{name}")).start();
    gate.assert_waits(&name);
    let later = ns.cluster.create(manifest("v1", "Namespace", &name, json!({})));
    gate.assert_passes_on(&later);
    later.delete();
    ns.gate(&format!("ns/{name}")).look().assert_pending();
}

#[test]
fn a_local_api_service_is_available() {
    Namespace::new().gate("apiservice/v1.apps").run().assert_ready();
}

#[test]
fn a_definition_is_ready_when_established_and_failed_when_its_names_are_taken() {
    let (ns, crd) = (Namespace::new(), Crd::unique());
    let mut gate = ns.gate(&format!("crd/{}", crd.full_name())).start();
    gate.assert_waits(&crd.full_name());
    crd.install(&ns.cluster);
    gate.assert_passes();

    let rival = format!("rivals.{}", crd.group);
    ns.cluster
        .create(crd.definition().with(json!({"metadata": {"name": rival}, "spec": {"names": {"plural": "rivals"}}})));
    ns.gate(&format!("crd/{rival}")).run().assert_failed();
}

#[test]
fn the_remaining_kinds_are_ready_on_existence() {
    let ns = Namespace::new();
    let schedule = json!({"spec": {"schedule": "@daily", "jobTemplate": {"spec": job("x")["spec"]}}});
    let mut gate = ns.gate("cm/x\nsecret/x\nsa/x\ncj/x\nrole/x\nlease/x").start();
    gate.assert_waits("lease/x");
    ns.create(manifest("batch/v1", "CronJob", "x", schedule));
    for (api_version, kind) in [
        ("v1", "ConfigMap"),
        ("v1", "Secret"),
        ("v1", "ServiceAccount"),
        ("rbac.authorization.k8s.io/v1", "Role"),
        ("coordination.k8s.io/v1", "Lease"),
    ] {
        ns.create(manifest(api_version, kind, "x", json!({})));
    }
    assert_eq!(gate.assert_passes().objects().len(), 6);
}

#[test]
fn every_kind_that_the_server_can_watch_can_be_listed_by_its_plural() {
    let ns = Namespace::new();
    let listing = ns.cluster.kubectl().args(["api-resources", "--verbs=list,watch", "--output=name"]).output().unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let built_in = listing.lines().filter(|name| !name.ends_with(".example.com") && !name.contains("flinkoperator"));
    let targets: Vec<_> = built_in.map(|name| format!("{name}/no-such-object --for=delete")).collect();
    assert!(targets.len() > 40, "{listing}");
    assert_eq!(ns.gate(&targets.join("\n")).run().assert_ready().targets().len(), targets.len());
}

#[test]
fn an_established_definition_outlives_a_clash_of_short_names() {
    let ns = Namespace::new();
    let first = Crd { short_names: vec![unique("short")], ..Crd::unique() }.installed(&ns.cluster);
    let second = Crd::new(&unique("Gadget"), &first.group).install(&ns.cluster);
    second.patch(json!({"spec": {"names": {"shortNames": first.short_names}}}));
    eventually("the clash is noticed", || {
        second.reload().json.to_string().contains("ShortNamesConflict").then_some(())
    });
    let outcome = ns.gate(&format!("crd/{}", second.name())).run().assert_ready();
    assert_contains(&outcome.warnings(), &["ShortNamesConflict"]);
}

#[test]
fn a_signing_request_is_ready_when_issued_and_failed_when_denied() {
    let ns = Namespace::new();
    let key = rcgen::KeyPair::generate().unwrap();
    let pem = rcgen::CertificateParams::default().serialize_request(&key).unwrap().pem().unwrap();
    let spec = json!({"request": STANDARD.encode(pem), "signerName": "example.com/test", "usages": ["client auth"]});
    let decided = |decision: &str| {
        let request = manifest("certificates.k8s.io/v1", "CertificateSigningRequest", &unique("csr"), json!({}));
        let request = ns.cluster.create(request.with_spec(spec.clone()));
        let target = format!("csr/{}", request.name());
        assert_contains(&ns.gate(&target).look().assert_pending().reasons(), &["not approved"]);
        let status = json!({"status": conditions(&[(decision, "True")])});
        ns.cluster.call("PATCH", &format!("{}/approval", request.path()), Some(&status));
        (request, target)
    };
    assert_contains(&ns.gate(&decided("Denied").1).run().assert_failed().reasons(), &["Denied"]);
    let issued = json!({"certificate": STANDARD.encode(ns.cluster.read("ca.crt"))});
    assert_waits_for(&ns, "csr", &decided("Approved").0, issued);
    let (request, target) = decided("Approved");
    request.set_status(conditions(&[("Approved", "True"), ("Failed", "True")]));
    ns.gate(&target).run().assert_failed();
}

#[test]
fn a_volume_attachment_must_be_attached() {
    let ns = Namespace::new();
    let spec = json!({"attacher": "csi.example.com", "nodeName": "node", "source": {"persistentVolumeName": "data"}});
    let attachment = manifest("storage.k8s.io/v1", "VolumeAttachment", &unique("attachment"), json!({"spec": spec}));
    let attachment = ns.cluster.create(attachment).set_status(json!({"attachError": {"message": "no such disk"}}));
    let outcome = ns.gate(&format!("volumeattachment/{}", attachment.name())).look().assert_pending();
    assert_contains(&outcome.reasons(), &["not attached: no such disk"]);
    assert_waits_for(&ns, "volumeattachment", &attachment, json!({"attached": true, "attachError": null}));
}

#[test]
fn a_resource_claim_must_be_allocated() {
    let ns = Namespace::new();
    let spec = json!({"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}});
    let claim = ns.create(manifest("resource.k8s.io/v1", "ResourceClaim", "gpu", json!({"spec": spec})));
    let result = json!({"request": "gpu", "driver": "gpu.example.com", "pool": "node", "device": "gpu-0"});
    assert_waits_for(&ns, "resourceclaim", &claim, json!({"allocation": {"devices": {"results": [result]}}}));
}

#[test]
fn a_quota_must_be_in_force_as_it_is_written() {
    let ns = Namespace::new();
    let quota = ns.create(manifest("v1", "ResourceQuota", "pods", json!({"spec": {"hard": {"cpu": "1000m"}}})));
    assert_waits_for(&ns, "quota", &quota, json!({"hard": {"cpu": "1"}, "used": {"cpu": "0"}}));
    assert_waits_for(
        &ns,
        "quota",
        &quota.patch(json!({"spec": {"hard": {"cpu": "2"}}})),
        json!({"hard": {"cpu": "2"}}),
    );
}

#[test]
fn a_flow_schema_waits_for_its_priority_level() {
    let (ns, name) = (Namespace::new(), unique("flow"));
    let flow_control = |kind: &str, spec: Value| {
        ns.cluster.create(manifest("flowcontrol.apiserver.k8s.io/v1", kind, &name, json!({"spec": spec})))
    };
    flow_control("FlowSchema", json!({"priorityLevelConfiguration": {"name": name}}));
    let mut gate = ns.gate(&format!("flowschema,prioritylevelconfiguration/{name}")).start();
    gate.assert_waits(&name);
    let mut alone = ns.gate(&format!("flowschema/{name}")).start();
    alone.wait_for_reason(&name, "pending", "Dangling is True");
    let limited = json!({"nominalConcurrencyShares": 1, "limitResponse": {"type": "Reject"}});
    flow_control("PriorityLevelConfiguration", json!({"type": "Limited", "limited": limited}));
    alone.assert_passes();
    gate.assert_passes();
}

#[test]
fn a_service_range_must_be_ready_and_an_address_need_only_exist() {
    let ns = Namespace::new();
    let networking = |kind: &str, name: &str, spec: Value| {
        ns.cluster.create(manifest("networking.k8s.io/v1", kind, name, json!({"spec": spec})))
    };
    let range = networking("ServiceCIDR", &unique("range"), json!({"cidrs": ["2001:db8::/112"]}));
    assert_waits_for(&ns, "servicecidr", &range, conditions(&[("Ready", "True")]));
    let parent = json!({"parentRef": {"group": "example.com", "resource": "widgets", "name": "a"}});
    ns.gate("ip/2001:db8::1").start().assert_passes_on(&networking("IPAddress", "2001:db8::1", parent));
}

#[test]
fn the_table_has_every_kind_that_the_server_can_watch() {
    let listing =
        Cluster::shared().kubectl().args(["api-resources", "--verbs=watch", "--output=name"]).output().unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let names = listing.lines().map(|name| name.split_once('.').unwrap_or((name, "")));
    let built_in: Vec<_> = names.filter(|(_, group)| builtins::is_builtin_group(group)).collect();
    assert!(built_in.len() > 50, "{listing}");
    for (plural, group) in built_in.into_iter().filter(|(_, group)| *group != "events.k8s.io") {
        assert!(builtins::find(plural, Some(group)).is_some(), "{plural}.{group}");
    }
}

#[test]
fn two_spellings_of_one_kind_count_each_object_once() {
    let ns = Namespace::new();
    let crd = Crd { status_subresource: false, ..Crd::unique() }.installed(&ns.cluster);
    let both = format!("{},{} --all --min-objects=2", crd.kind, crd.full_name());
    ns.create(crd.object("a"));
    assert_eq!(ns.gate(&both).look().assert_pending().object_names(), ["a"]);
    let event = json!({"involvedObject": {"namespace": ns.name}});
    ns.create(manifest("v1", "Event", "a", event));
    let outcome = ns.gate("events,events.events.k8s.io --all --min-objects=2").look().assert_pending();
    assert_eq!(outcome.object_names(), ["a"]);
    assert_eq!(ns.gate(&both).start().assert_passes_on(&ns.create(crd.object("b"))).object_names(), ["a", "b"]);
}
